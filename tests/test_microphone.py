"""The microphone through real PortAudio, on a private PulseAudio server; and hardware faults, with a fake device."""

import json
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest
import soxr
from conftest import SAMPLE, SAMPLE_TEXT, SENTENCE_TEXT, SYLCAP, final_text

from sylcap import Captioner
from sylcap.audio.microphone import QUEUE_S, Microphone
from sylcap.controls import Controls
from sylcap.events import Notice
from sylcap.features import RATE
from sylcap.live import caption_microphone
from sylcap.shedding import Shedder


@pytest.fixture
def listen(pulse):
    processes = []

    def listen(name):
        command = [*SYLCAP, "caption", "--microphone", name, "--format", "jsonl"]
        processes.append(process := subprocess.Popen(command, env=pulse, stdout=subprocess.PIPE))
        watchdog = threading.Timer(60, process.kill)
        watchdog.daemon = True
        watchdog.start()
        return process, map(json.loads, process.stdout)

    yield listen
    for process in processes:
        with process:
            process.kill()


def test_captions_from_a_real_microphone(pulse, listen):
    process, events = listen("lapel")
    assert next(events)["message"] == "listening to Lapel_Mic"
    assert next(events)["message"] == "microphone is muted"
    subprocess.run(["paplay", SAMPLE], env=pulse, check=True)
    process.send_signal(signal.SIGINT)
    events = list(events)
    assert process.wait() == 0
    assert events[0]["message"] == "microphone is on again"
    assert " ".join(event["text"] for event in events if event.get("final")).lower() == SAMPLE_TEXT


def test_a_name_that_matches_nothing_lists_what_there_is(listen):
    process, events = listen("studio")
    notice = next(events)
    process.terminate()
    assert (notice["notice"], process.wait()) == ("lost", 0)
    assert "'studio'" in notice["message"]
    assert "'Lapel_Mic'" in notice["message"]


class FakePortAudio:
    """A 48 kHz device that plays `samples` in one burst each time that it is opened, and then stops calling back."""

    PortAudioError = type("PortAudioError", (Exception,), {})
    default = SimpleNamespace(device=(0, 0))

    def __init__(self, samples):
        self.samples = soxr.resample(samples, RATE, 48_000)[:, None]
        self.restarts, self.listed_after, self.closed = 0, 0, threading.Event()
        self.closed.set()

    def _terminate(self):
        self.restarts += 1

    def _initialize(self):
        if self.restarts < self.listed_after - 1:
            raise self.PortAudioError("no sound server yet")

    def query_devices(self):
        device = {"name": "USB", "index": self.restarts, "max_input_channels": 1, "default_samplerate": 48_000.0}
        return [device] if self.restarts >= self.listed_after else []

    def InputStream(self, rate, size, index, channels, callback):
        assert (rate, index, channels) == (48_000, self.restarts, 1)

        def play(samples):
            for start in range(0, len(samples), size):
                callback(samples[start : start + size], size, None, SimpleNamespace(input_overflow=False))

        self.play = play
        return SimpleNamespace(start=lambda: play(self.samples), close=self.closed.wait)


def run_until(monkeypatch, device, enough, captioner=None):
    monkeypatch.setitem(sys.modules, "sounddevice", device)
    stop, events, microphone = threading.Event(), [], Microphone()
    for event in caption_microphone(captioner or Captioner(), microphone, Controls(stop)):
        events.append(event)
        if enough([event.notice for event in events if isinstance(event, Notice)]):
            stop.set()
    return events, [event.notice for event in events if isinstance(event, Notice)], microphone


def test_absent_then_plugged_then_unplugged_then_plugged_again(monkeypatch, sentence):
    device = FakePortAudio(sentence)
    device.listed_after = 3
    events, notices, _ = run_until(monkeypatch, device, lambda notices: notices.count("lost") == 5)
    waiting = ["lost"] * 3  # no microphone, no sound server, no microphone
    assert [notice for notice in notices if "review" not in notice] == waiting + ["listening", "lost"] * 2
    assert final_text(events).count("ten minutes") == 2


def test_a_driver_that_never_closes_does_not_hang(monkeypatch, sentence):
    device = FakePortAudio(sentence[: RATE // 2])
    device.closed.clear()
    _, notices, microphone = run_until(monkeypatch, device, lambda notices: "lost" in notices)
    assert (notices, microphone.close()) == (["listening", "lost"], False)
    device.closed.set()


def test_a_long_stall_sheds_the_review_shows_a_gap_and_keeps_the_newest_audio(monkeypatch, sentence):
    device = FakePortAudio(np.concatenate([np.full(int(3 * QUEUE_S * RATE), 1e-4, np.float32), sentence]))
    events, notices, _ = run_until(monkeypatch, device, lambda notices: "lost" in notices)
    assert notices == ["listening", "review-off", "gap", "lost"]
    assert final_text(events).endswith(SENTENCE_TEXT[-20:])
    assert events[-1].at == pytest.approx(len(device.samples) / 48_000, abs=0.1)


def test_a_board_that_is_always_too_slow_for_whisper_mostly_keeps_the_phonetic_review():
    setup = SimpleNamespace(review=True, whisper="whisper-base")
    captioner = SimpleNamespace(setup=setup, reviewing=True, rewriting=True, seconds=0, behind_s=0)
    shedder, phonetic_s, tries, stuck_until = Shedder(captioner), 0, 0, 0
    for captioner.seconds in range(3600):
        stuck_until = captioner.seconds + 3 if captioner.rewriting else stuck_until  # a job outlasts its shedding
        captioner.behind_s = captioner.behind_s + 1 if captioner.seconds < stuck_until and captioner.reviewing else 0
        tries += (shedder.attend(0) or [""])[0] == "review-off"
        phonetic_s += captioner.reviewing
    assert 10 < tries < 20
    assert phonetic_s > 3300


def test_the_review_comes_back_once_the_backlog_is_gone(monkeypatch):
    hiss = np.random.default_rng(0).normal(0, 1e-3, 5 * RATE).astype(np.float32)
    device, captioner = FakePortAudio(hiss), Captioner()
    feed = captioner.feed

    def feed_and_record_more(samples):
        if captioner.seconds > 4.9:
            device.play(device.samples[: len(samples)])
        return feed(samples)

    monkeypatch.setattr(captioner, "feed", feed_and_record_more)
    _, notices, _ = run_until(monkeypatch, device, lambda notices: "review-on" in notices, captioner)
    assert (notices, captioner.reviewing) == (["listening", "review-off", "review-on"], True)
