"""The `sylcap` command line."""

import argparse
import io
import os
import sys
from dataclasses import fields
from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import get_args

from sylcap import __version__
from sylcap.display.formats import printable
from sylcap.errors import SylcapError
from sylcap.settings import WHISPERS, Format, PanelKind, ReviewChoice, Settings, Units


def add_pack_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--lang", help="the language (default: en)")
    command.add_argument("--models", metavar="DIR", help="a folder to use instead of the packaged models")


def add_model_options(command: argparse.ArgumentParser) -> None:
    add_pack_options(command)
    command.add_argument("--accent", metavar="NAME", help="such as en-GB or fr-CA, or auto (default: the dictionary's)")
    command.add_argument(
        "--talkers", action=argparse.BooleanOptionalAction, help="mark changes of talker, and name the enrolled"
    )
    command.add_argument("--units", choices=get_args(Units), help="what to show (default: words, where they fit)")
    command.add_argument("--review", choices=get_args(ReviewChoice), help="how lines are corrected (default: auto)")
    command.add_argument("--memory", metavar="MB", help="the most memory to take (default: what is available)")


def with_flags(settings: Settings, arguments: argparse.Namespace) -> Settings:
    return settings.override(**{field.name: getattr(arguments, field.name, None) for field in fields(Settings)})


def _run(arguments: argparse.Namespace) -> None:
    pausing = arguments.command in ("pause", "resume")  # which must work even if the settings file is broken
    settings = Settings() if pausing else with_flags(Settings.load(arguments.config), arguments)
    import_module(f"sylcap.commands.{'pause' if pausing else arguments.command}").run(settings, arguments)


def _add_displays(caption: argparse.ArgumentParser) -> None:
    switch = argparse.BooleanOptionalAction
    caption.add_argument("--web", action=switch, help="serve a page of captions; --listen opens it to a phone")
    caption.add_argument("--panel", choices=get_args(PanelKind), help="draw on a small panel")
    caption.add_argument("--panel-preview", type=Path, metavar="PNG", help="draw the panel in a file instead")
    caption.add_argument("--button", metavar="GPIO", help="the pause button's pin")
    caption.add_argument("--motor", metavar="GPIO", help="the vibration motor's pin")
    caption.add_argument("--name", help="the wearer's, which is recognised and buzzes")
    caption.add_argument("--history", metavar="DAYS", help="store final lines for this long (default: off)")
    caption.add_argument("--confidence", action=switch, help="mark doubtful words with (?)")


def _add_words(words: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    actions = words.add_subparsers(required=True, metavar="ACTION", dest="action")
    add = actions.add_parser("add", help="add words; a running captioner takes them at once")
    add.add_argument("names", nargs="*", metavar="NAME", help="as it is to be shown")
    add.add_argument("--sounds-like", metavar="TEXT", help="ordinary words or a respelling (default: a guess)")
    add.add_argument("--file", help="one NAME, or NAME = SOUNDS LIKE, a line; - for standard input")
    listing = actions.add_parser("list", help="show each word and how it is taken to be said")
    remove = actions.add_parser("remove", help="remove words")
    remove.add_argument("names", nargs="+", metavar="NAME")
    for action in (add, listing):
        add_pack_options(action)
    return [add, listing, remove]


def _add_history(history: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    actions = history.add_subparsers(required=True, metavar="ACTION", dest="action")
    export = actions.add_parser("export", help="print the stored lines")
    export.add_argument("--format", dest="style", choices=["text", "srt", "vtt"], default="text", help="default: text")
    export.add_argument("--since", type=date, metavar="DATE", help="as in 2027-01-31 or '2027-01-31 14:00'")
    return [export, actions.add_parser("clear", help="delete every stored line")]


def _add_enroll(enroll: argparse.ArgumentParser) -> None:
    enroll.add_argument("talker", metavar="NAME", help="as it is to be shown")
    enroll.add_argument("file", nargs="?", metavar="FILE", help="a recording of them, or - (default: the microphone)")
    enroll.add_argument("--text", type=Path, metavar="FILE", help="what they read (default: the packaged phrases)")
    again = enroll.add_mutually_exclusive_group()
    again.add_argument("--add", action="store_true", help="learn more of a talker who is enrolled")
    again.add_argument("--replace", action="store_true", help="start their profile afresh")
    add_pack_options(enroll)
    enroll.add_argument("--accent", metavar="NAME", help="their accent, if it is not to be decided from the vowels")
    enroll.add_argument("--memory", metavar="MB", help="the most memory to take (default: what is available)")


def _add_talkers(talkers: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    actions = talkers.add_subparsers(required=True, metavar="ACTION", dest="action")
    remove = actions.add_parser("remove", help="delete their profiles")
    remove.add_argument("names", nargs="+", metavar="NAME")
    return [actions.add_parser("list", help="show each with their accent"), remove]


def _add_corrections(corrections: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    actions = corrections.add_subparsers(required=True, metavar="ACTION", dest="action")
    listing = actions.add_parser("list", help="show them, oldest first")
    undo = actions.add_parser("undo", help="take back some, and all that was learnt from them")
    undo.add_argument("numbers", nargs="*", type=int, metavar="NUMBER", help="as listed (default: the last)")
    return [listing, undo, actions.add_parser("clear", help="take back every one")]


def date(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone()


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

    doctor = commands.add_parser("doctor", help="try the microphone, the models and the wiring, and say what to fix")
    download = commands.add_parser("download", help="get a Whisper model, for better lines with punctuation")
    download.add_argument("model", choices=WHISPERS)
    download.add_argument(
        "folder",
        nargs="?",
        type=Path,
        help="with OpenAI's model.safetensors (default: get it from huggingface.co)",
    )
    link = commands.add_parser("link", help="show the page's address, and its QR code")
    link.add_argument("--new", action="store_true", help="make a new secret, which shuts out every phone")
    commands.add_parser("pause", help="close the microphone until `resume`").set_defaults(paused=True)
    commands.add_parser("resume", help="open the microphone again").set_defaults(paused=False)
    words = _add_words(commands.add_parser("words", help="add, list or remove names and words of your own"))
    history = _add_history(commands.add_parser("history", help="export or clear stored captions"))
    _add_enroll(enroll := commands.add_parser("enroll", help="learn a talker's voice and accent from a few phrases"))
    talkers = _add_talkers(commands.add_parser("talkers", help="list or remove enrolled talkers"))
    corrections = _add_corrections(commands.add_parser("corrections", help="list or undo those made on the page"))

    _add_displays(caption)
    for command in (caption, link):
        command.add_argument("--listen", metavar="WHERE", help="'network', or an address; with or without :PORT")
    for command in (caption, profile, enroll):
        command.add_argument("--rate", type=int, metavar="HZ", default=16_000, help="of raw samples (default: 16000)")
    for command in (caption, profile, doctor):
        add_model_options(command)
    for command in (caption, profile, doctor, enroll):
        command.add_argument("--microphone", metavar="NAME", help="part of its name (default: the system's)")
    for command in (caption, profile, doctor, download, link, enroll, *words, *history, *talkers, *corrections):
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
