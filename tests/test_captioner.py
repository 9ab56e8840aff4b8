import json
import threading
import tracemalloc
from itertools import groupby, pairwise

import jiwer
import numpy as np
import pytest
import soundfile
import soxr
from conftest import SAMPLE_TEXT, SENTENCE_TEXT, SHARED, caption, final_text

from sylcap import Captioner, SylcapError
from sylcap.audio.convert import Converter
from sylcap.features import RATE


def noise(seconds, level):
    return np.random.default_rng(0).normal(0, level, int(seconds * RATE)).astype(np.float32)


def assert_contract(events):
    lines = [list(line) for _, line in groupby(events, lambda event: event.line)]
    assert [line[0].line for line in lines] == list(range(len(lines)))
    assert all([event.final for event in line] == [False] * (len(line) - 1) + [True] for line in lines)
    assert all(before.at <= after.at for before, after in pairwise(events))
    assert all(0 <= event.start <= event.end <= event.at for event in events)


def test_the_sample_is_captioned_in_sentences(speech):
    events = caption(speech)
    assert_contract(events)
    assert [event.text for event in events if event.final] == [
        "Good morning",
        "These words appear on the screen as I say them",
        "Would you like a cup of coffee before we go",
        "I think the train to London will be here in ten minutes",
    ]
    assert next(event for event in events if event.final).phones == ("ɡ", "ʊ", "d", "m", "ɔ", "ɹ", "n", "ɪ", "ŋ")
    assert sum(not event.final for event in events) > 15


def test_the_draft_alone_is_close(speech):
    assert jiwer.wer(SAMPLE_TEXT, final_text(caption(speech, review="off"))) < 0.15


@pytest.mark.parametrize("units", ["syllables", "phones"])
def test_respelled_lines_sound_out_to_their_phones(speech, units):
    captioner = Captioner(units=units)
    events = captioner.feed(speech) + captioner.flush()
    assert_contract(events)
    assert all(captioner.sound_out(event.text) == event.phones for event in events)
    assert ("mor-ning" if units == "syllables" else "m-aw-r-n-i-ng") in final_text(events)


@pytest.mark.parametrize("rate", [RATE, 44_100])
@pytest.mark.parametrize("sizes", [[1], [159], [1600], [0, 7, 5000, 0, 641]])
def test_any_block_size_gives_the_same_events(speech, sizes, rate):
    samples = soxr.resample(speech[: 3 * RATE], RATE, rate)
    captioner = Captioner(rate=rate)
    cuts = np.cumsum(np.resize(sizes, len(samples)))
    events = [event for block in np.split(samples, cuts[cuts < len(samples)]) for event in captioner.feed(block)]
    assert events + captioner.flush() == caption(samples, rate=rate) != []


def test_memory_follows_neither_the_block_nor_the_stream(sentence):
    captioner, peaks = Captioner(review="off"), []
    for repeats in (3, 12):
        block = np.tile((sentence * 32767).astype(np.int16), repeats)
        tracemalloc.start()
        assert captioner.feed(block)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 300_000  # the events themselves; as floats, the block would take 2 MB


@pytest.mark.parametrize("rate", [8000, 22_050, 44_100, 48_000])
def test_other_rates_give_the_same_text(sentence, rate):
    assert final_text(caption(soxr.resample(sentence, RATE, rate), rate=rate)) == SENTENCE_TEXT


@pytest.mark.parametrize("rate", [44_100, 48_000])
def test_a_12_khz_tone_does_not_alias(rate):
    tone = np.sin(2 * np.pi * 12_000 * np.arange(rate) / rate)
    assert abs(np.concatenate(list(Converter(rate, 160).feed(tone)))[1000:]).max() < 1e-3


WIRINGS = {
    "quiet on an offset, 32-bit": lambda x: ((x * 10 ** (-30 / 20) + 0.05) * 2**31).astype(np.int32),
    "left dead": lambda x: np.column_stack([0 * x, x]),
    "right dead, on an offset": lambda x: np.column_stack([x, 0 * x + 0.3]),
    "right is minus left": lambda x: np.column_stack([x, -x]),
    "both near full scale": lambda x: (np.column_stack([x, x]) / abs(x).max() * 32767).astype(np.int16),
    "unsigned": lambda x: (x * 32767 + 32768).astype(np.uint16),
    "floats at integer scale": lambda x: x * 32767,
}


@pytest.mark.parametrize("wiring", WIRINGS)
def test_any_wiring_gives_the_same_text(speech, wiring):
    assert final_text(caption(WIRINGS[wiring](speech))) == SAMPLE_TEXT


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 1e30])
def test_speech_after_broken_samples_is_captioned(sentence, bad):
    before = noise(1, 1e-3)
    before[[0, 5000]] = before[8000:9000] = bad
    assert final_text(caption(np.concatenate([before, sentence]))) == SENTENCE_TEXT


@pytest.mark.parametrize(("level", "wait_s"), [(1, 0.5), (1e9, 3.5)])
def test_quiet_speech_after_a_knock_is_captioned(sentence, level, wait_s):
    samples = np.concatenate([noise(1, 1e-5), noise(0.03, level / 3), noise(wait_s, 1e-5), sentence / 30])
    assert final_text(caption(samples)) == SENTENCE_TEXT


@pytest.mark.parametrize("offset", range(0, 3840, 550))
def test_the_last_word_is_there_at_any_chunk_offset(sentence, offset):
    assert final_text(caption(np.concatenate([np.zeros(offset), sentence]))).endswith("ten minutes")


@pytest.mark.parametrize("level", [0, 3e-4])
@pytest.mark.parametrize("quiet_s", [0, 3, 60])
def test_the_first_word_is_there_after_any_quiet(sentence, quiet_s, level):
    events = caption(np.concatenate([noise(quiet_s, level), sentence]))
    assert final_text(events) == SENTENCE_TEXT
    assert events[-1].start == pytest.approx(quiet_s, abs=0.2)


@pytest.mark.parametrize("sound", ["zeros", "hiss", "hum"])
def test_ten_minutes_without_speech_show_nothing(sound):
    hum = sum(0.05 / n * np.sin(2 * np.pi * 50 * n * np.arange(RATE) / RATE) for n in (1, 2, 3, 5))
    assert caption(np.tile(hum, 600) if sound == "hum" else noise(600, 0.02 * (sound == "hiss"))) == []


def test_speech_with_no_pause_is_cut_without_losing_or_doubling_words(sentence):
    events = caption(np.tile(sentence, 14))  # long enough for the draft's positions to wrap
    assert_contract(events)
    assert jiwer.wer(" ".join([SENTENCE_TEXT] * 14), final_text(events)) < 0.02
    assert max(event.end - event.start for event in events) < 7


def test_a_steady_room_does_not_run_the_draft_and_a_faint_voice_wakes_it(sentence, monkeypatch):
    captioner, runs = Captioner(), []
    session = captioner.draft._session
    monkeypatch.setattr(session, "run", lambda *given, run=session.run: runs.append(1) or run(*given))
    room = np.random.default_rng(0).normal(0, 1e-3, 60 * RATE + len(sentence)).astype(np.float32)
    assert (captioner.feed(room[: 60 * RATE]), len(runs) < 25) == ([], True)
    events = captioner.feed(room[60 * RATE :] + sentence * 3e-3 / sentence.std()) + captioner.flush()
    assert final_text(events).startswith("i think the train")


def test_new_words_appear_while_a_review_is_held_up_and_none_is_lost(speech, monkeypatch):
    captioner, go = Captioner(background=True), threading.Event()
    hear = captioner.review.model.hear
    monkeypatch.setattr(captioner.review.model, "hear", lambda mel: go.wait(60) and hear(mel))
    events = captioner.feed(speech)
    go.set()
    assert not any(event.final for event in events)
    assert "train to London" in events[-1].text
    assert captioner.behind_s > 5
    assert final_text(captioner.flush()) == SAMPLE_TEXT


def test_a_review_that_fails_in_the_background_is_not_silent(sentence, monkeypatch):
    captioner = Captioner(background=True)
    monkeypatch.setattr(captioner.review.model, "hear", lambda mel: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        captioner.feed(sentence) + captioner.flush()


def test_feeding_goes_on_after_a_flush(sentence):
    captioner = Captioner()
    events = captioner.flush() + captioner.feed(sentence) + captioner.flush(gap_s=10, rate=48_000)
    events += captioner.feed(soxr.resample(sentence, RATE, 48_000)) + captioner.flush() + captioner.flush()
    assert_contract(events)
    assert final_text(events) == f"{SENTENCE_TEXT} {SENTENCE_TEXT}"
    assert events[-1].start == pytest.approx(len(sentence) / RATE + 10, abs=0.2)


@pytest.mark.parametrize("samples", [b"\0\1", "text", np.zeros((2, 9000)), np.zeros((2, 2, 2)), None])
def test_what_is_not_audio_is_refused(samples):
    with pytest.raises(SylcapError, match="samples must be"):
        Captioner(review="off").feed(samples)


@pytest.mark.skipif(not (SHARED / "streams").is_dir(), reason="needs the recordings in ../shared")
@pytest.mark.parametrize(("stream", "most_errors"), [("en-clean", 0.17), ("en-turns", 0.2)])
def test_real_speech_gives_the_right_words(stream, most_errors):
    utterances = json.loads((SHARED / f"streams/{stream}.json").read_text())["utterances"][:12]
    samples, rate = soundfile.read(SHARED / f"streams/{stream}.opus", dtype="float32")
    events = caption(samples[: int(utterances[-1]["end"] * rate)], rate=rate)
    assert_contract(events)
    assert jiwer.wer(" ".join(utterance["text"] for utterance in utterances), final_text(events)) < most_errors
