"""A small panel, through luma. It is drawn in a thread of its own, since a frame takes up to 0.1 s on I2C."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from luma.core.device import dummy
from luma.core.error import Error as LumaError
from luma.core.interface import serial
from PIL import Image

from sylcap.display.picture import Picture
from sylcap.events import Caption, Event
from sylcap.settings import PanelKind

SHAPES = {"ssd1306": ((128, 64), "1"), "sh1106": ((128, 64), "1"), "st7789": ((240, 240), "RGB")}
FAULTS = (OSError, LumaError, ImportError)

_BACKLIGHT_PIN = 23  # luma's default, 18, is the clock of an I2S microphone
_STALLED_S = 5.0
_RETRY_S = 2.0

Code = tuple[bytes, ...]


class Screen(Protocol):
    def display(self, image: Image.Image) -> None: ...


class Wired:
    """A real panel. One that has lost power for a moment stays dark until it is set up again."""

    def __init__(self, kind: PanelKind, bus: Any = None) -> None:
        self._kind, self._bus = kind, bus
        self._device: Any = None

    def display(self, image: Image.Image) -> None:
        device, self._device = self._device or self._connect(), None
        device.display(image)
        self._device = device

    def _connect(self) -> Any:
        if self._kind == "st7789":
            from luma.lcd.device import st7789

            # Mode 3 also suits the boards that have no chip-select pin.
            self._bus = self._bus or serial.spi(bus_speed_hz=32_000_000, spi_mode=3, reset_release_time=0.15)
            return st7789(self._bus, gpio_LIGHT=_BACKLIGHT_PIN)
        from luma.oled import device

        self._bus = self._bus or serial.i2c()
        self._bus.command(0xE3)  # a no-op, to see if it answers: luma never frees a device that failed to start
        return getattr(device, self._kind)(self._bus)


class Preview:
    """luma's dummy device, whose picture is kept in a PNG file."""

    def __init__(self, kind: PanelKind, path: Path) -> None:
        size, mode = SHAPES[kind]
        self._device, self._path = dummy(*size, mode=mode), path

    def display(self, image: Image.Image) -> None:
        self._device.display(image)
        partial = self._path.with_name(f".{self._path.name}.png")  # for any other ending, Pillow loads every format
        self._device.image.save(partial, compress_level=1)
        partial.replace(self._path)


class Panel:
    def __init__(
        self, kind: PanelKind, screen: Screen, complain: Callable[[str], None], code: Callable[[], Code | None]
    ) -> None:
        """`code` gives the page's QR code while no phone is reading. It is shown when it hides no caption."""
        self._screen, self._complain, self._code = screen, complain, code
        self._picture, self._lock, self._changed = Picture(*SHAPES[kind]), threading.Lock(), threading.Event()
        self._heard_at, self._captioned, self._closing = time.monotonic(), False, False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def show(self, event: Event) -> None:
        with self._lock:
            before = self._picture.strip(), self._picture.layout.open, self._picture.layout.count
            self._picture.take(event)
            self._heard_at, self._captioned = time.monotonic(), self._captioned or isinstance(event, Caption)
            if before != (self._picture.strip(), self._picture.layout.open, self._picture.layout.count):
                self._changed.set()

    def close(self) -> None:
        self._closing = True
        self._changed.set()
        self._thread.join(_RETRY_S)

    def _run(self) -> None:
        drawn, failing, last = None, False, False
        while not last:
            self._changed.wait(_RETRY_S)
            self._changed.clear()
            with self._lock:
                last, strip, rows = self._closing, self._picture.strip(), self._picture.rows()
                status = self._picture.layout.status
            if time.monotonic() > self._heard_at + _STALLED_S:
                strip = (status.say("Stalled") if status else "Stalled", True, strip[2])
            code = self._code() if not self._captioned or (status and status.state == "paused") else None
            if (frame := (strip, rows, code)) != drawn:
                try:
                    picture = self._picture
                    self._screen.display(picture.draw_code(code, strip[0]) if code else picture.draw(strip, rows))
                    drawn, failing = frame, False
                except FAULTS as error:
                    if not failing:
                        self._complain(f"the panel does not work ({error}); trying again")
                    drawn, failing = None, True
