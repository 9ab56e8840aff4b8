"""`sylcap profile`."""

import argparse
import json
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext
from dataclasses import asdict

from sylcap import budget, memory
from sylcap.audio.files import open_recording
from sylcap.commands.running import choose_setup, stop_on_signals, using_microphone
from sylcap.controls import Controls
from sylcap.display.formats import Text
from sylcap.errors import SettingsError
from sylcap.events import Event, Notice
from sylcap.live import caption_microphone, caption_recording
from sylcap.profiling.measure import TimedCaptioner, try_setups, workout
from sylcap.profiling.report import Report, describe
from sylcap.settings import Settings
from sylcap.wearer import pause


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    if (live := arguments.live is not None) and not 0 < arguments.live <= threading.TIMEOUT_MAX:
        raise SettingsError("--live takes a number of seconds above 0")
    if live and pause.is_paused():
        raise SettingsError("Sylcap is paused, so the microphone stays off: run `sylcap resume`")
    to_come_mb = budget.MICROPHONE_MB * live
    with ExitStack() as stack:
        if live:
            microphone = stack.enter_context(using_microphone(settings))
            captioner = TimedCaptioner(settings, choose_setup(settings, to_come_mb))
            timer = threading.Timer(arguments.live, (stop := stop_on_signals()).set)
            timer.daemon = True
            timer.start()
            _drain(caption_microphone(captioner, microphone, Controls(stop)))
        else:
            source = (
                nullcontext(workout()) if arguments.file is None else open_recording(arguments.file, arguments.rate)
            )
            recording = stack.enter_context(source)
            captioner = TimedCaptioner(settings, choose_setup(settings), recording.rate)
            _drain(caption_recording(captioner, recording, Controls(stop := stop_on_signals())))
        report, taken_mb = captioner.report(), captioner.taken_mb + to_come_mb
        del captioner
        memory.release()
        if not arguments.quick:
            print("sylcap: trying the other set-ups", file=sys.stderr, flush=True)
            stop.clear()
            report.setups = try_setups(settings, report.setups[0], taken_mb, stop)
        _print(report, arguments.json)


def _drain(events: Iterator[Event]) -> None:
    notices = Text(sys.stderr)
    for event in events:
        if isinstance(event, Notice):
            notices.show(event)


def _print(report: Report, as_json: bool) -> None:
    print(json.dumps(asdict(report), indent=2) if as_json else describe(report))
