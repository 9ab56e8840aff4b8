"""`sylcap download`."""

import argparse
import fcntl
import os
import shutil
import sys
from collections import deque
from collections.abc import Callable

from sylcap import budget, memory
from sylcap.controls import Controls
from sylcap.errors import ModelError
from sylcap.live import caption_recording
from sylcap.profiling.measure import TimedCaptioner, workout
from sylcap.settings import Settings
from sylcap.wearer import store
from sylcap.whisper.checkpoint import CHECKPOINT_FILE
from sylcap.whisper.convert import Layout, convert
from sylcap.whisper.fetch import fetch
from sylcap.whisper.installed import folder_of

_BAR = 30  # characters
_CONVERTED_SHARE = 0.26  # of the checkpoint's size


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    name, folder = arguments.model, folder_of(arguments.model)
    store.make_private(folder.parent)
    work = folder.with_name(f".{name}")  # nothing here is used until it is whole
    work.mkdir(exist_ok=True)
    try:
        fcntl.flock(os.open(work, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise ModelError(f"{name} is being downloaded by another process") from None
    for left_over in ("new", "old"):
        shutil.rmtree(work / left_over, ignore_errors=True)
    source, size = arguments.folder or work, Layout.of(name).size
    source = source if source.is_file() else source / CHECKPOINT_FILE
    to_fetch = 0 if arguments.folder else size - (source.stat().st_size if source.exists() else 0)
    if (needed := to_fetch + _CONVERTED_SHARE * size) > shutil.disk_usage(work).free:
        raise ModelError(f"{name} needs {needed / 1e6:.0f} MB of free space in {folder.parent}")
    if not arguments.folder:
        fetch(name, source, _bar(f"downloading {size / 1e6:.0f} MB"))
    convert(name, source, work / "new", _time_the_board, _bar("converting"))
    if folder.exists():
        folder.rename(work / "old")
    (work / "new").rename(folder)
    shutil.rmtree(work)
    print(f"sylcap: {name} is in {folder}. {_verdict(name, settings)}", file=sys.stderr)


def _time_the_board() -> float:
    memory.release()
    captioner = TimedCaptioner(Settings(), budget.Setup("words-small", True, 0))
    deque(caption_recording(captioner, workout(), Controls()), maxlen=0)
    return captioner.stopwatch.spent_s["review"] / captioner.seconds


def _verdict(name: str, settings: Settings) -> str:
    setup = budget.setups(settings.override(review=name, units="words"))[-1]
    if not budget.keeps_up(name):
        return f"This board seems too slow for it, so it is used only with --review {name}."
    return f"`--review auto` uses it from a budget of about {setup.peak_mb + budget.MICROPHONE_MB:.0f} MiB."


def _bar(title: str) -> Callable[[float], None]:
    """A log gets a line for each quarter."""
    shown, steps = -1, 100 if sys.stderr.isatty() else 4

    def show(share: float) -> None:
        nonlocal shown
        if shown != (shown := int(share * steps)):
            end = "\r" if sys.stderr.isatty() and share < 1 else "\n"
            print(f"{title:<20}[{'#' * int(_BAR * share):<{_BAR}}] {share:4.0%}", end=end, file=sys.stderr, flush=True)

    return show
