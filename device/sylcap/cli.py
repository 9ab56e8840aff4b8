"""The `sylcap` command line."""

import argparse
import io
import os
import sys
from dataclasses import fields
from importlib import import_module
from typing import get_args

from sylcap import __version__
from sylcap.display.formats import printable
from sylcap.errors import SylcapError
from sylcap.settings import Format, ReviewChoice, Settings, Units


def add_model_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--lang", help="the language (default: en)")
    command.add_argument("--units", choices=get_args(Units), help="what to show (default: words, where they fit)")
    command.add_argument("--review", choices=get_args(ReviewChoice), help="how lines are corrected (default: auto)")
    command.add_argument("--memory", metavar="MB", help="the most memory to take (default: what is available)")
    command.add_argument("--models", metavar="DIR", help="a folder to use instead of the packaged models")


def with_flags(settings: Settings, arguments: argparse.Namespace) -> Settings:
    return settings.override(**{field.name: getattr(arguments, field.name, None) for field in fields(Settings)})


def _run(arguments: argparse.Namespace) -> None:
    settings = with_flags(Settings.load(arguments.config), arguments)
    import_module(f"sylcap.commands.{arguments.command}").run(settings, arguments)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("sylcap", description="Live captions, offline.")
    parser.add_argument("--version", action="version", version=__version__)
    parser.set_defaults(run=_run)
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    caption = commands.add_parser("caption", help="caption the microphone, a file or a pipe")
    profile = commands.add_parser("profile", help="measure memory, speed and delay, and say what this board can run")

    audio = "WAV, FLAC, MP3 or Ogg, or - for a pipe"
    source = caption.add_mutually_exclusive_group()
    source.add_argument("file", nargs="?", metavar="FILE", help=f"{audio} (default: the microphone)")
    source.add_argument("--sample", action="store_true", help="caption the short packaged sample")
    caption.add_argument("--format", choices=get_args(Format), help="default: live on a terminal, otherwise text")

    source = profile.add_mutually_exclusive_group()
    source.add_argument("file", nargs="?", metavar="FILE", help=f"{audio} (default: the packaged sample)")
    source.add_argument(
        "--live", nargs="?", type=float, const=30.0, metavar="SECONDS", help="listen to the microphone (default: 30 s)"
    )
    profile.add_argument("--json", action="store_true", help="print JSON")
    profile.add_argument("--quick", action="store_true", help="do not try the other set-ups")

    for command in (caption, profile):
        add_model_options(command)
        command.add_argument("--microphone", metavar="NAME", help="part of its name (default: the system's)")
        command.add_argument("--rate", type=int, metavar="HZ", default=16_000, help="of raw samples (default: 16000)")
        command.add_argument("--config", metavar="FILE", help="settings (default: ~/.config/sylcap/settings.yaml)")
    return parser


def run_command(parser: argparse.ArgumentParser) -> int:
    """Runs the chosen subcommand, and turns what the user can put right into one line and an exit status."""
    arguments = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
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
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its other threads would only spin, and take memory
    return run_command(_parser())
