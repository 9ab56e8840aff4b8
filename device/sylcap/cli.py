"""The `sylcap` command line."""

import argparse
import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import TextIO, get_args

from sylcap import __version__
from sylcap.audio.files import open_recording
from sylcap.audio.microphone import Microphone
from sylcap.captioner import Captioner
from sylcap.display.formats import Display, JsonLines, Srt, Text, Vtt, printable
from sylcap.display.terminal import Terminal
from sylcap.errors import SylcapError
from sylcap.events import Event
from sylcap.features import RATE
from sylcap.live import caption_microphone, caption_recording
from sylcap.settings import PACKAGED_MODELS, Format, ReviewChoice, Settings, Units

_DISPLAYS: dict[str, Callable[[TextIO], Display]] = {
    "live": Terminal,
    "text": Text,
    "jsonl": JsonLines,
    "srt": Srt,
    "vtt": Vtt,
}


def _caption(arguments: argparse.Namespace) -> None:
    flags = {field.name: getattr(arguments, field.name) for field in fields(Settings)}
    settings = Settings.load(arguments.config).override(**flags)
    stop = threading.Event()
    if (name := str(PACKAGED_MODELS / "sample.ogg") if arguments.sample else arguments.file) is not None:
        with open_recording(name, arguments.rate) as recording:
            _show(caption_recording(Captioner(settings, rate=recording.rate), recording, stop), settings, stop)
        return
    microphone = Microphone(settings.microphone)
    try:
        _show(caption_microphone(Captioner(settings), microphone, stop), settings, stop)
    finally:
        if not microphone.close():
            os._exit(1)  # PortAudio's own exit handler would wait for the stuck device for ever


def _show(events: Iterator[Event], settings: Settings, stop: threading.Event) -> None:
    def finish(number: int, _frame: object) -> None:
        """The first signal lets the open line become final; a second one ends the process at once."""
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, finish)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    display = _DISPLAYS[settings.format or ("live" if sys.stdout.isatty() else "text")](sys.stdout)
    for event in events:
        display.show(event)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("sylcap", description="Live captions, offline.")
    parser.add_argument("--version", action="version", version=__version__)
    caption = parser.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "caption", help="caption the microphone, a file or a pipe"
    )
    caption.set_defaults(run=_caption)
    source = caption.add_mutually_exclusive_group()
    source.add_argument(
        "file", nargs="?", metavar="FILE", help="WAV, FLAC, MP3 or Ogg, or - for a pipe (default: the microphone)"
    )
    source.add_argument("--sample", action="store_true", help="caption the short packaged sample")
    caption.add_argument("--lang", help="the language (default: en)")
    caption.add_argument("--units", choices=get_args(Units), help="what to show (default: words)")
    caption.add_argument("--review", choices=get_args(ReviewChoice), help="how lines are corrected (default: auto)")
    caption.add_argument("--format", choices=get_args(Format), help="default: live on a terminal, otherwise text")
    caption.add_argument("--microphone", metavar="NAME", help="part of the microphone's name (default: the system's)")
    caption.add_argument(
        "--rate", type=int, default=RATE, metavar="HZ", help="of raw samples in a pipe (default: 16000)"
    )
    caption.add_argument("--models", metavar="DIR", help="a folder to use instead of the packaged models")
    caption.add_argument("--config", metavar="FILE", help="settings (default: ~/.config/sylcap/settings.yaml)")
    return parser


def run_command(parser: argparse.ArgumentParser) -> int:
    """Runs the chosen subcommand, and turns what the user can put right into one line and an exit status."""
    arguments = parser.parse_args()
    try:
        arguments.run(arguments)
    except BrokenPipeError:  # the reader has left, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (SylcapError, OSError) as error:
        print(f"{parser.prog}: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def main() -> int:
    return run_command(_parser())
