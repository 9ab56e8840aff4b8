"""`sylcap caption`."""

import argparse
import sys
from collections.abc import Callable, Iterator
from typing import TextIO

from sylcap.audio.files import open_recording
from sylcap.budget import MICROPHONE_MB
from sylcap.captioner import Captioner
from sylcap.commands.running import announce, choose_setup, stop_on_signals, using_microphone
from sylcap.display.formats import Display, JsonLines, Srt, Text, Vtt
from sylcap.display.terminal import Terminal
from sylcap.events import Event
from sylcap.live import caption_microphone, caption_recording
from sylcap.settings import SAMPLE, Settings

_DISPLAYS: dict[str, Callable[[TextIO], Display]] = {
    "live": Terminal,
    "text": Text,
    "jsonl": JsonLines,
    "srt": Srt,
    "vtt": Vtt,
}


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    if (name := str(SAMPLE) if arguments.sample else arguments.file) is not None:
        setup = choose_setup(settings)
        with open_recording(name, arguments.rate) as recording:
            captioner = Captioner(settings, rate=recording.rate, setup=setup)
            announce(setup)
            _show(caption_recording(captioner, recording, stop_on_signals()), settings)
    else:
        with using_microphone(settings) as microphone:
            captioner = Captioner(settings, setup=choose_setup(settings, MICROPHONE_MB))
            announce(captioner.setup)
            _show(caption_microphone(captioner, microphone, stop_on_signals()), settings)


def _show(events: Iterator[Event], settings: Settings) -> None:
    display = _DISPLAYS[settings.format or ("live" if sys.stdout.isatty() else "text")](sys.stdout)
    for event in events:
        display.show(event)
