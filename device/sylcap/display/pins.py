"""The pause button and the vibration motor, through gpiozero."""

import re
import time
import warnings
from collections.abc import Callable, Sequence
from math import inf
from typing import Any

import gpiozero

from sylcap.errors import SylcapError
from sylcap.events import Caption, Event, Notice, Status

# Seconds on, seconds off, and how many times. They differ enough to be told apart through a pocket.
SPEECH, NAME, FAULT = (0.15, 0.1, 1), (0.15, 0.15, 2), (0.6, 0.25, 3)

_LONG_QUIET_S = 30.0
_FAULT_EVERY_S = 60.0
_BOUNCE_S = 0.05


def _claim(kind: Any, pin: int, **options: float) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # one for each pin library that gpiozero tries and finds absent
            return kind(pin, **options)
    except Exception as error:  # each of those libraries has errors of its own
        advice = "it needs lgpio, the gpio group, and a pin that nothing else uses"
        raise SylcapError(f"GPIO {pin}: {error}; {advice}") from error


class Button:
    """Between the pin and ground."""

    def __init__(self, pin: int, pressed: Callable[[], None]) -> None:
        self._button = _claim(gpiozero.Button, pin, bounce_time=_BOUNCE_S)
        self._button.when_pressed = pressed

    def close(self) -> None:
        self._button.close()


class Motor:
    """Buzzes for the wearer's name, for speech after a long quiet, and for a fault, again while that lasts."""

    def __init__(self, pin: int, names: Sequence[str]) -> None:
        self._motor = _claim(gpiozero.DigitalOutputDevice, pin)
        self._name = (
            re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", re.IGNORECASE) if names else None
        )
        self._spoke_at, self._named_in = 0.0, -1
        self._faults: dict[str, float] = {}  # when each was last buzzed for
        self._busy_until = -inf

    def show(self, event: Event) -> None:
        if isinstance(event, Caption) and event.text:
            quiet_s, self._spoke_at = event.start - self._spoke_at, event.end
            if self._name and event.line != self._named_in and self._name.search(event.text):
                self._named_in = event.line
                self.buzz(NAME)
            elif quiet_s >= _LONG_QUIET_S and time.monotonic() > self._busy_until:
                self.buzz(SPEECH)
        elif isinstance(event, Status) and (event.state in ("lost", "muted", "gap") or event.low_power):
            self._fault(event.state if event.state in ("lost", "muted", "gap") else "low-power")
        elif isinstance(event, Notice) and event.notice == "problem":
            self._fault(event.notice)
        elif isinstance(event, Notice) and event.notice == "listening":  # so the next loss is news again
            self._faults = {fault: at for fault, at in self._faults.items() if fault not in ("lost", "muted")}

    def _fault(self, fault: str) -> None:
        if time.monotonic() > self._faults.get(fault, -inf) + _FAULT_EVERY_S * (5 if fault == "low-power" else 1):
            self._faults[fault] = time.monotonic()
            self.buzz(FAULT)

    def buzz(self, pattern: tuple[float, float, int], wait: bool = False) -> None:
        on_s, off_s, times = pattern
        self._busy_until = time.monotonic() + (on_s + off_s) * times
        self._motor.blink(on_s, off_s, times, background=not wait)

    def close(self) -> None:
        self._motor.close()
