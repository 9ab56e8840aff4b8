import io
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import settings

from sylcap import Caption, Captioner
from sylcap.events import Status
from sylcap.settings import SAMPLE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SAMPLE_TEXT = (
    "good morning these words appear on the screen as i say them would you like a cup of coffee before we go "
    "i think the train to london will be here in ten minutes"
)
SENTENCE_TEXT = SAMPLE_TEXT[SAMPLE_TEXT.index("i think") :]
SHARED = Path(__file__).parents[2] / "shared"
SYLCAP = [sys.executable, "-m", "sylcap"]


def final_text(events):
    return " ".join(event.text for event in events if getattr(event, "final", False) and event.text).lower()


def caption(samples, **options):
    captioner = Captioner(**options)
    return captioner.feed(samples) + captioner.flush()


def line(text, final=True, start=1.0, end=2.0, number=0):
    return Caption(end, number, final, start, end, text, ())


def status(state, low_power=False):
    return Status(0.0, state, 0.5, low_power, "words", "en")


def until(condition, most_s=30):
    """Waits for something that another thread or process is to bring about, and returns it."""
    deadline = time.monotonic() + most_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def sylcap(*arguments, **options):
    return subprocess.run(
        [*SYLCAP, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=120, **options
    )


@pytest.fixture(autouse=True)
def no_user_files(tmp_path, monkeypatch):
    for kind in ("config", "data", "state"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(tmp_path / kind))


@pytest.fixture(scope="session")
def speech():
    samples = soundfile.read(SAMPLE, dtype="float32")[0]
    samples.flags.writeable = False
    return samples


@pytest.fixture(scope="session")
def sentence(speech):
    """The sample's last sentence, from just before its first sound to the end of its last."""
    loud = (abs(speech) > 0.01).nonzero()[0]
    start = loud[1:][loud[1:] - loud[:-1] > 12_000][-1]
    return speech[start - 400 : loud[-1]]


def spoken(text, voice, silence=16_000):
    wave = subprocess.check_output(["espeak-ng", "-v", voice, "-s", "140", "--stdout", " ".join(text.split())])
    samples, rate = soundfile.read(io.BytesIO(wave), dtype="float32")
    return np.pad(soxr.resample(samples, rate, 16_000), (4000, silence))


@pytest.fixture(scope="session")
def greeting():
    return spoken("This is my friend Kalindra", "en-us", 32_000)


def need(program):
    if not shutil.which(program) and not os.environ.get("CI"):
        pytest.skip(f"needs {program}")


@pytest.fixture
def pulse(tmp_path_factory):
    """The environment of a machine whose microphone, 'Lapel_Mic', hears whatever is played."""
    from sylcap_tools.bench.room import room

    need("pulseaudio")
    with room(tmp_path_factory.mktemp("pa")) as environment:
        yield environment


def small_whisper(folder):
    """Saves a Whisper with random weights in `folder`, and returns it."""
    import torch
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    torch.manual_seed(0)
    shape = {"encoder_layers": 3, "encoder_attention_heads": 2, "encoder_ffn_dim": 128, "max_source_positions": 200}
    rest = {"decoder_layers": 1, "decoder_attention_heads": 2, "decoder_ffn_dim": 8}
    model = WhisperForConditionalGeneration(WhisperConfig(d_model=32, init_std=0.1, **shape, **rest)).eval()
    model.save_pretrained(folder)
    return model


@pytest.fixture
def corpus(tmp_path, sentence):
    (folder := tmp_path / "data/talk").mkdir(parents=True)
    soundfile.write(folder / "a.wav", np.pad(sentence, 3000), 16_000)
    rows = [f"a.wav\t{SENTENCE_TEXT}\t{speaker}\n" for speaker in range(12)]
    (folder / "manifest.tsv").write_text("path\ttext\tspeaker\n" + "".join(rows) + "a.wav\t\t\n")
    return folder


def tools(*arguments, launcher=(), status=0):
    command = [sys.executable, *launcher, "-m", "sylcap_tools", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
    assert result.returncode == status, result.stderr[-3000:]
    return result
