"""What the commands that run a captioner share."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from math import ceil

from sylcap import budget, memory
from sylcap.audio.microphone import Microphone
from sylcap.errors import BudgetError
from sylcap.language.pack import units_of
from sylcap.settings import Settings
from sylcap.wearer.corrections import CorrectionList
from sylcap.wearer.talkers import TalkerList


def choose_setup(settings: Settings, still_to_come_mb: float = 0.0, background: bool = False) -> budget.Setup:
    """Chooses for the whole of this process, so call it once everything is imported."""
    memory.release()
    taken_mb = memory.heap_mb() + still_to_come_mb + budget.CORRECTION_MB * len(CorrectionList().ids())
    plain = budget.choose(settings, taken_mb, background=background)
    if settings.talkers is False or not (talkers := len(TalkerList())):
        return plain
    taken_mb += budget.TALKER_MB * talkers + budget.accent_mb(settings) * (not settings.has_accent)
    if settings.talkers:
        return budget.choose(settings, taken_mb, background=background)
    with suppress(BudgetError):  # enrolled talkers may cost a smaller n-gram, but never the review or words
        setup = budget.choose(settings, taken_mb, background=background)
        if setup.talkers and (setup.review, units_of(setup.ngram)) == (plain.review, units_of(plain.ngram)):
            return setup
    return replace(plain, talkers=plain.talkers and False)


def announce(setup: budget.Setup) -> None:
    print(f"sylcap: {setup}, in at most {ceil(setup.peak_mb)} MiB", file=sys.stderr, flush=True)


def stop_on_signals() -> threading.Event:
    """The first signal lets the open line become final; a second one ends the process at once."""
    stop = threading.Event()

    def finish(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, finish)
    return stop


@contextmanager
def using_microphone(settings: Settings) -> Iterator[Microphone]:
    microphone = Microphone(settings.microphone)
    try:
        yield microphone
    finally:
        if not microphone.close():
            sys.stdout.flush()
            os._exit(1)  # PortAudio's own exit handler would wait for the stuck device for ever
