"""What the commands that run a captioner share."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil

from sylcap import budget, memory
from sylcap.audio.microphone import Microphone
from sylcap.settings import Settings
from sylcap.wearer.corrections import CorrectionList
from sylcap.wearer.talkers import TalkerList


def choose_setup(settings: Settings, still_to_come_mb: float = 0.0, background: bool = False) -> budget.Setup:
    """Chooses for the whole of this process, so call it once everything is imported."""
    memory.release()
    taken_mb = memory.heap_mb() + still_to_come_mb + budget.CORRECTION_MB * len(CorrectionList().ids())
    return budget.choose(settings, taken_mb, background=background, enrolled=len(TalkerList()))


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
