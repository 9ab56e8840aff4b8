"""Whisper base, converted from OpenAI's own weights, as the review."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch
from conftest import SAMPLE_TEXT, SENTENCE_TEXT, SYLCAP, caption, final_text, small_whisper, sylcap, tools
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError
from hypothesis import given
from hypothesis import strategies as st
from transformers import WhisperForConditionalGeneration

from sylcap import Captioner, Settings, SylcapError
from sylcap.budget import choose
from sylcap.evidence import Evidence
from sylcap.features import RATE, LogMel
from sylcap.language.numbers import NUMBER, readings
from sylcap.phones import BLANK, TOKEN_COUNT, tokens_of_word
from sylcap.settings import PACKAGED_MODELS, WHISPERS
from sylcap.whisper.installed import MANIFEST_FILE, folder_of

BASE = "whisper-base"


@pytest.fixture(scope="module")
def original():
    try:
        return Path([hf_hub_download(f"openai/{BASE}", name) for name in ("config.json", "model.safetensors")][1])
    except LocalEntryNotFoundError:
        if os.environ.get("CI"):
            raise
        pytest.skip("needs huggingface.co, once")


@pytest.fixture(scope="module")
def converted(original, tmp_path_factory):
    home = tmp_path_factory.mktemp("converted")
    program = "import sys, sylcap.cli as c; sys.modules['torch'] = sys.modules['onnx'] = None; sys.exit(c.main())"
    command = [sys.executable, "-c", program, "download", BASE, original.parent]
    subprocess.run(command, env=os.environ | {"XDG_DATA_HOME": str(home), "XDG_CONFIG_HOME": str(home)}, check=True)
    return home / "sylcap" / BASE


@pytest.fixture
def base(converted):
    return shutil.copytree(converted, folder_of(BASE))


def spoken(events):
    return " ".join(re.findall(r"\w+", final_text(events))).replace("10", "ten")


def test_lines_gain_capitals_marks_and_digits(base):
    result = sylcap("caption", "--sample", "--review", BASE, "--memory", 256)
    assert result.stdout.splitlines()[2:] == [
        "Would you like a cup of coffee before we go?",
        "I think the train to London will be here in 10 minutes.",
    ]


@torch.no_grad()
def test_a_tree_of_tokens_scores_as_openais_decoder_does(base, original, sentence):
    review = Captioner(review=BASE).review
    decoder, encoded = review._writer.decoder, review.model.hear(LogMel().feed(np.pad(sentence, 8000))[:400])[1]
    model, vocabulary = WhisperForConditionalGeneration.from_pretrained(original.parent), decoder.vocabulary
    root, texts = decoder.listen(encoded), [b" I think", b" I think the train to", b" We hope the"]
    for batch in (texts[:1], texts[1:]):
        decoder.read(root.then(*vocabulary.encode(text)) for text in batch)
    for tokens in map(vocabulary.encode, texts):
        given = torch.tensor([vocabulary.prompt + tokens])
        logits = model(encoder_outputs=[torch.tensor(encoded[None])], decoder_input_ids=given).logits[0, -1]
        theirs = dict(zip(vocabulary.tokens, logits[vocabulary.tokens.astype(int)].log_softmax(0), strict=True))
        token, logp = next(iter(root.then(*tokens).following.items()))
        assert token == max(theirs, key=theirs.get)
        assert logp == pytest.approx(float(theirs[token]), abs=0.3)


def test_what_whisper_imagines_is_vetoed_by_the_phones(base, speech, sentence, monkeypatch):
    captioner = Captioner(review=BASE)
    decoder, other = captioner.review._writer.decoder, captioner.review.model.hear(LogMel().feed(speech)[:800])[1]
    listen = decoder.listen
    monkeypatch.setattr(decoder, "listen", lambda _: listen(other))  # so it is sure of words that nobody said
    assert spoken(captioner.feed(sentence) + captioner.flush()) == SENTENCE_TEXT


def test_noise_gives_nothing_and_a_short_word_is_not_drawn_out(base, speech):
    noise = np.random.default_rng(0).normal(0, 0.05, 20 * RATE) * np.repeat(np.arange(40) % 3, RATE // 2)
    assert final_text(caption(noise, review=BASE)) == ""
    assert spoken(caption(np.pad(speech[: int(1.3 * RATE)], (0, 3 * RATE)), review=BASE)) == "good morning"


def test_words_at_a_line_break_are_neither_lost_nor_doubled(base, sentence):
    events = caption(np.tile(sentence, 6), review=BASE)
    assert sum(event.final for event in events) > 2
    assert spoken(events) == " ".join([SENTENCE_TEXT] * 6)


@pytest.mark.parametrize("name", ["Kalindra", "Çal Yndra", "李明", "Kal!!" + "a" * 50])
def test_the_wearers_words_survive(base, greeting, name):
    captioner = Captioner(review=BASE)
    captioner.set_words({name: "ku-lin-dru"})
    assert f"friend {name.lower()}" in final_text(captioner.feed(greeting) + captioner.flush()).replace(",", "")


def test_switching_to_syllables_and_back(base, speech):
    captioner = Captioner(review=BASE)
    captioner.switch(units="syllables")
    assert "mor-ning" in final_text(captioner.feed(speech) + captioner.flush())
    captioner.switch(units="words")
    assert final_text(captioner.feed(speech) + captioner.flush()).endswith("10 minutes.")


def test_auto_goes_by_what_is_downloaded_fits_and_keeps_up(converted):
    def chosen(**choices):
        return choose(Settings().override(**choices)).whisper

    with pytest.raises(SylcapError, match="run `sylcap download whisper-base` first"):
        chosen(review=BASE)
    path = shutil.copytree(converted, folder_of(BASE)) / MANIFEST_FILE
    for factor, expected in ((0.02, BASE), (2.0, None)):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"board_factor": factor}))
        assert (chosen(memory=256), chosen(memory=128), chosen(review=BASE)) == (expected, None, BASE)
    with pytest.raises(SylcapError, match="only words"):
        chosen(review=BASE, units="phones")


@pytest.mark.parametrize("name", ["read/model.weights", "tokens.weights", MANIFEST_FILE])
def test_a_damaged_download_is_named_and_does_not_stop_the_default_captions(base, name):
    (base / name).write_bytes((base / name).read_bytes()[:-9])
    assert "run `sylcap download whisper-base` again" in sylcap("caption", "--sample", "--review", BASE).stderr
    result = sylcap("caption", "--sample")
    assert " ".join(result.stdout.split()).lower() == SAMPLE_TEXT
    assert "run `sylcap download whisper-base` again" in result.stderr


def test_a_download_goes_on_after_a_break_and_is_checked(original):
    content, starts = original.read_bytes(), []

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            starts.append(start := int(re.search(r"\d+", self.headers["Range"])[0]))
            self.send_response(206)
            self.end_headers()
            self.wfile.write(
                [content[:5000], bytes(len(content) - start), content[:5000], content[start:]][len(starts) - 1]
            )

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{site.server_port}"}
        for message in ("run this again to go on", "is not OpenAI's", "run this again to go on", "is in"):
            assert not folder_of(BASE).exists()
            assert message in sylcap("download", BASE, env=environment).stderr
        site.shutdown()
    assert starts == [0, 5000, 0, 5000]
    assert [path.name for path in folder_of(BASE).parent.iterdir()] == [BASE]


def test_a_wrong_folder_is_named_and_spares_what_was_there(base, tmp_path):
    small_whisper(tmp_path / "other")
    for folder, message in (("absent", "No such file"), ("other", "is not openai/whisper-base")):
        result = sylcap("download", BASE, tmp_path / folder)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert message in result.stderr
    assert Captioner(review=BASE).rewriting


@pytest.mark.parametrize("name", WHISPERS)
def test_the_packaged_graphs_are_weightless(name):
    assert 0 < sum(path.stat().st_size for path in (PACKAGED_MODELS / name).rglob("*.onnx")) < 1e6


def test_on_a_crowded_processor_whisper_is_shed_before_any_audio_and_comes_back(base, pulse, tmp_path, sentence):
    soundfile.write(talk := tmp_path / "talk.wav", np.tile(sentence, 60), RATE)
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    command = [*one_core, *SYLCAP, "caption", "--microphone", "lapel", "--review", BASE, "--format", "jsonl"]
    with ExitStack() as stack:

        def start(command, **options):
            stack.callback((process := stack.enter_context(subprocess.Popen(command, **options))).kill)
            return process

        events = map(json.loads, start(command, env=pulse, stdout=subprocess.PIPE).stdout)
        notices = (event["notice"] for event in events if event.get("notice") not in (None, "muted", "listening"))
        next(events)
        player = start(["paplay", talk], env=pulse)
        stack.callback((timer := threading.Timer(170, stack.close)).cancel)
        timer.start()
        crowd = [start([*one_core, "sh", "-c", "while :; do :; done"]) for _ in range(5)]
        assert next(notices) == "review-off"
        for process in crowd:
            process.kill()
        assert next(notice for notice in notices if notice != "review-off") == "review-on"
        assert any(re.search(r"[.,\d]", event["text"]) for event in events if event.get("final"))
        player.kill()


def test_the_bench_runs_it_beside_faster_whisper(base, corpus):
    engines = ["sylcap", "sylcap-whisper-base", "faster-whisper-base"]
    figures = json.loads(tools("bench", corpus, "--minutes", 0.15, "--json", "--engines", *engines).stdout)
    assert [figures[engine]["word_errors"] for engine in engines] == [0, 0, 0]
    assert sorted(engines, key=lambda engine: figures[engine]["peak_mb"]) == engines


@given(st.lists(st.lists(st.sampled_from("ptkiu"), min_size=1, max_size=4), min_size=1, max_size=5), st.randoms())
def test_spoken_words_cost_nothing_and_are_placed_where_they_were_said(words, random):
    frames, starts = [], []
    for word in words:
        for index, token in enumerate(tokens_of_word(word)):
            frames += [BLANK] * random.randint(1, 3)
            starts += [len(frames)] * (index == 0)
            frames.append(token)
    evidence = Evidence(np.where(np.arange(TOKEN_COUNT) == np.array(frames)[:, None], 0, -30).astype(np.float32))
    fits, by = [evidence.nothing], len(frames)
    for word in words:
        fits.append(evidence.extend(fits[-1], [("m", "m"), tuple(word)]))
    assert fits[-1][-1] == 0 > max(fits[-2][-1], evidence.extend(fits[-1], [("m",)])[-1])
    for word, fit, start in reversed([*zip(words, fits, starts, strict=False)]):
        placed = evidence.place(fit, [("m", "m"), tuple(word)], by)
        assert (placed.phones, placed.start) == (tuple(word), start)
        by = start


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("1984", "nineteen eighty-four"),
        ("101", "one zero one"),
        ("100", "hundred"),
        ("21st", "twenty-first"),
        ("2.5%", "two point five percent"),
        ("$3.50", "three dollars fifty"),
    ],
)
def test_digits_are_read_out(written, said):
    symbols = {".": "point", "%": "percent", "$": "dollars"}
    assert said.split() in map(str.split, readings(NUMBER.fullmatch(written), "en", symbols))
