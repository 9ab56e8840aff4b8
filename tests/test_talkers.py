"""Changes of talker, enrolment, and what a profile does."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from conftest import SAMPLE, SAMPLE_TEXT, SYLCAP, caption, final_text, line, spoken, sylcap
from hypothesis import given
from hypothesis import strategies as st

from sylcap import Captioner
from sylcap.display.formats import marked
from sylcap.evidence import Evidence
from sylcap.features import BAND_EDGES, BANDS
from sylcap.phones import BLANK, TOKEN_COUNT, tokens_of_word
from sylcap.settings import PACKAGED_MODELS
from sylcap.talkers.adaptation import Lesson, adapt, directions, in_bytes, warp
from sylcap.talkers.turns import Print, recognise
from sylcap.wearer import store
from sylcap.wearer.corrections import CorrectionList
from sylcap.wearer.talkers import MOST_TALKERS, TalkerList

PHRASES = (PACKAGED_MODELS / "en/phrases.txt").read_text()
STORED = Path(__file__).with_name("stored") / "talkers-1"
OTHER = "We can meet at the station after lunch"


def recording(folder, samples):
    soundfile.write(path := folder / "talk.wav", samples, 16_000)
    return path


def finals(events):
    return [event for event in events if event.final and event.text]


@pytest.fixture
def stored():
    """A profile of the sample's voice, and two corrections, as format 1 has them."""
    shutil.copytree(STORED, store.folder("data"))
    return TalkerList().get("anna")


def test_a_new_talker_gets_a_dash_and_the_same_one_does_not(speech, tmp_path):
    samples = np.concatenate([speech, spoken(OTHER, "en-us"), speech])
    assert [event.turn for event in finals(caption(samples))] == [False] * 4 + [True, True] + [False] * 3
    rows = sylcap("caption", recording(tmp_path, samples)).stdout.splitlines()
    assert [row for row in rows if row.startswith("-")] == [f"- {OTHER}", "- Good morning"]
    assert "- " not in sylcap("caption", tmp_path / "talk.wav", "--no-talkers").stdout


def test_a_talker_who_cuts_in_starts_a_new_line(sentence):
    other = np.trim_zeros(spoken("see you at the station", "en-us").round(2))
    samples = np.concatenate([sentence[-28_000:], other])
    assert len(finals(caption(samples, talkers=False))) == 1
    first, second = finals(caption(samples))
    assert first.text.endswith("ten minutes") and second.turn and second.text.endswith("the station")


def test_a_line_ends_soon_after_another_talker_cuts_in(sentence):
    other = np.trim_zeros(spoken("see you at the station when the next train leaves for the coast", "en-us").round(2))
    first, *_ = finals(caption(np.concatenate([sentence[-28_000:], other])))
    assert first.text.endswith("ten minutes") and first.at - first.end < 2


@pytest.mark.parametrize(
    ("voice", "accent"),
    [
        ("en-us", "en-US"),
        ("en-gb-x-rp", "en-GB"),
        ("en-gb-x-gbclan", "en-GB-north"),
        ("en-gb-scotland", "en-GB-scotland"),
    ],
)
def test_the_vowels_tell_the_accent(tmp_path, voice, accent):
    result = sylcap("enroll", "Tom", recording(tmp_path, spoken(PHRASES, voice)))
    assert result.stdout.split("\t")[:2] == ["Tom", accent], result.stderr


def test_an_enrolled_talker_is_named_in_their_accent_and_nobody_else_is(tmp_path, speech):
    skipping = "".join(PHRASES.splitlines(keepends=True)[index] for index in (0, 1, 1, 2, 4, 5, 6, 7))
    assert sylcap("enroll", "<Tom>", recording(tmp_path, spoken(skipping, "en-gb-x-rp"))).returncode == 0
    (file,) = TalkerList().path.iterdir()
    assert file.stat().st_mode & 0o077 == 0 and file.stat().st_size < 200_000 and "bath" not in file.read_text()
    path = recording(tmp_path, np.concatenate([speech, spoken("We are in the town centre", "en-gb-x-rp"), speech]))
    rows = sylcap("caption", path, "--history", "1").stdout.splitlines()
    assert rows[4:6] == ["- <Tom>: We are in the town centre", "- Good morning"]
    assert " ".join(rows[:4]).lower() == SAMPLE_TEXT
    assert "- <Tom>: We are" in sylcap("history", "export").stdout
    assert (
        "- &lt;Tom&gt;: We are in the town center"
        in sylcap("caption", path, "--accent", "en-US", "--format", "vtt").stdout
    )
    assert sylcap("talkers", "remove", "<tom>").returncode == 0
    assert sylcap("talkers", "list").stdout == "" and not file.exists()


def test_enrolling_again_loses_nothing_unless_asked(tmp_path, stored):
    (text := tmp_path / "text.txt").write_text("\ufeff" + SAMPLE_TEXT.upper().replace(" I ", "\r\nI "))
    assert "enrolled already" in sylcap("enroll", "ANNA", SAMPLE, "--text", text).stderr
    assert "were from the text" in sylcap("enroll", "Anna", SAMPLE, "--replace").stderr
    assert TalkerList().get("Anna").id == stored.id
    assert sylcap("enroll", "Anna", SAMPLE, "--text", text, "--add").stdout.endswith(f"{2 * stored.words} words\n")
    assert TalkerList().get("Anna").id == stored.id
    assert "\ten-GB\t" in sylcap("enroll", "Anna", SAMPLE, "--text", text, "--replace", "--accent", "en-gb").stdout
    assert [it.lesson for it in CorrectionList().load(pytest.fail)] == [None, None]


@pytest.mark.parametrize(
    ("text", "cause"), [("too short", "needs 20"), ("word " * 20_001, "more than 20,000"), (None, "No such file")]
)
def test_a_text_that_cannot_serve_is_refused(tmp_path, text, cause):
    if text:
        (tmp_path / "text.txt").write_text(text)
    result = sylcap("enroll", "Anna", SAMPLE, "--text", tmp_path / "text.txt")
    assert result.returncode == 1 and cause in result.stderr and len(TalkerList()) == 0


def test_enrolling_from_the_microphone_ends_with_the_text(pulse, tmp_path):
    (text := tmp_path / "text.txt").write_text(SAMPLE_TEXT)
    command = [*SYLCAP, "enroll", "Anna", "--microphone", "lapel", "--text", text, "--memory", "128"]
    with subprocess.Popen(command, env=pulse, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any("listening to" in row for row in process.stderr)
        subprocess.run(["paplay", SAMPLE], env=pulse, check=True)
        assert process.communicate(timeout=60)[0].startswith("Anna\ten-US")


def test_format_1_opens_and_a_bad_file_keeps_no_other_out(stored):
    assert (stored.name, stored.accent, stored.words, stored.weights.shape) == ("Anna", "en-US", 34, (512, TOKEN_COUNT))
    corrections = [*CorrectionList().load(pytest.fail)]
    assert [(it.shown, it.right, it.talker) for it in corrections] == [
        ("coffee", "toffee", stored.id),
        ("London", "Lundin", stored.id),
    ]
    (bad := TalkerList().path / "0.json").write_text('{"format": 1, "name": 3}')
    (TalkerList().path / "1.json").write_text('{"format": 2}')
    result = sylcap("talkers", "list")
    assert result.stdout.startswith("Anna") and "0.json is damaged" in result.stderr and "newer" in result.stderr
    assert "Good morning" in sylcap("caption", SAMPLE).stdout and bad.exists()


def test_a_profile_from_other_models_is_kept_and_the_wearer_told(stored, speech):
    (captioner := Captioner()).set_learnt([replace(stored, voice_model="0")])
    assert "enrol again: Anna" in captioner.problem
    assert not any(event.talker for event in captioner.feed(speech))


def test_there_is_a_limit_to_talkers(stored):
    for number in range(MOST_TALKERS - 1):
        TalkerList().save(replace(stored, name=f"Talker {number}"))
    assert f"there can be {MOST_TALKERS} talkers" in sylcap("enroll", "Tom", SAMPLE).stderr


def test_two_voices_that_are_alike_get_no_name(stored):
    voice = Print(stored.voiceprint, stored.frames)
    assert recognise(voice, [stored]) is stored
    assert recognise(voice, [stored, replace(stored, name="Twin", id="2")]) is None


def test_weights_apply_to_their_talker_alone(tmp_path):
    sylcap("enroll", "Tom", recording(tmp_path, spoken(PHRASES, "en-us")))
    tom = TalkerList().get("Tom")
    garbling = replace(tom, weights=np.random.default_rng(0).normal(0, 9, tom.weights.shape))
    (captioner := Captioner()).set_learnt([garbling])
    assert final_text(captioner.feed(spoken(OTHER, "en-us")) + captioner.flush()) != OTHER.lower()
    assert final_text(captioner.feed(soundfile.read(SAMPLE)[0]) + captioner.flush()) == SAMPLE_TEXT


def scores_of(words):
    tokens = [token for word in words for phone in tokens_of_word(word) for token in (phone, BLANK)]
    return np.log(np.eye(TOKEN_COUNT, dtype=np.float32)[[BLANK, *tokens]] * 0.99 + 0.01 / TOKEN_COUNT)


@given(st.lists(st.sampled_from("pbtdkfsmn"), min_size=3, max_size=9, unique=True), st.data())
def test_a_line_is_found_in_its_text(onsets, data):
    words = [(onset, "æ", onset) for onset in onsets]
    first = data.draw(st.integers(0, len(words) - 1))
    said = words[first : data.draw(st.integers(first + 1, len(words)))]
    found = Evidence(scores_of(said)).find([[word] for word in words], 0, jump=3)
    assert found.fits and (found.first, [word.phones for word in found.words]) == (first, said)
    assert [start for word in found.words for start, _ in word.spans] == [*range(1, 6 * len(said), 2)]


def test_a_lesson_moves_the_scores_toward_what_was_said():
    logp = scores_of([("t", "æ", "t")])
    frames, right = np.random.default_rng(0).normal(size=(len(logp), 64)).astype("f"), tokens_of_word(("t", "ɑ", "t"))
    found = Evidence(logp).find([[("t", "ɑ", "t")]])
    change = Lesson.of(logp, in_bytes(directions(frames)), found.words).change()
    frame = found.words[0].spans[1][0]
    assert adapt(logp, frames, change)[frame, right[1]] > logp[frame, right[1]] + 0.5


@pytest.mark.parametrize("band", [15, 30, 55])
def test_a_warp_moves_each_resonance_by_the_same_barks(band):
    def barks(band):
        return 26.81 / (1 + 1960 / BAND_EDGES[band + 1])

    peak = -np.abs(np.arange(BANDS, dtype="f") - band)[None]
    assert barks(band) - barks(warp(peak, 1.0).argmax()) == pytest.approx(1, abs=0.2)


def test_a_name_is_shown_only_where_the_turn_begins():
    assert marked(replace(line("Hello"), turn=True, talker="Anna")) == "- Anna: Hello"
    assert marked(replace(line("Hello"), talker="Anna")) == "Hello"
    event = json.loads(sylcap("caption", SAMPLE, "--format", "jsonl").stdout.splitlines()[-1])
    assert event.keys() == {"at", "line", "final", "start", "end", "text", "phones"}


def test_enrolled_talkers_never_cost_the_review(stored):
    least = int(
        sylcap("caption", SAMPLE, "--units", "words", "--review", "phonetic", "--no-talkers", "--memory", 60)
        .stderr.split("--memory ")[1]
        .split()[0]
    )
    result = sylcap("caption", SAMPLE, "--memory", least)
    assert "with the review, and with no room" in result.stderr and "Anna" not in result.stdout
