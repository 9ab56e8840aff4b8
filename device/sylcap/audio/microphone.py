"""The microphone, through PortAudio. Losing it is a normal state: the caller opens it again."""

import importlib
import queue
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from sylcap import memory
from sylcap.config import plain
from sylcap.errors import AudioError
from sylcap.features import FRAME_S

QUEUE_S = 6.0  # the furthest that captions may fall behind; older audio is dropped
_LOST_AFTER_S = 1.5
_CLOSE_TIMEOUT_S = 0.3


class MicrophoneLost(AudioError):
    """The microphone is absent, busy or has stopped. It may come back."""


@dataclass(frozen=True)
class Block:
    samples: np.ndarray
    dropped_s: float  # audio lost just before these samples
    backlog_s: float  # audio waiting behind them


class Microphone:
    def __init__(self, name: str | None = None) -> None:
        """`name` is any part of the device's name, in any letter case; None is the system's default."""
        self._sounddevice: Any = None
        self._wanted = name
        self._stream: Any = None
        self._closing: threading.Thread | None = None
        self.name, self.rate = "", 0

    def open(self) -> None:
        """Starts recording, at the device's own rate."""
        if not self.close():
            raise MicrophoneLost("the microphone has stopped")
        memory.release()  # ALSA tries each of its plug-ins, which for a moment takes more memory than the draft does
        sounddevice = self._start_portaudio()
        memory.release()
        blocks: queue.Queue[tuple[int, np.ndarray]] = queue.Queue(round(QUEUE_S / FRAME_S))
        count = 0

        def enqueue(samples: np.ndarray, _frames: int, _time: object, status: Any) -> None:
            nonlocal count
            count += 1 + bool(status.input_overflow)  # a skipped number is a gap
            if blocks.full():
                blocks.get_nowait()
            blocks.put_nowait((count, samples.copy()))

        self._blocks, self._count = blocks, 0
        try:
            device = self._find()
            self.name, self.rate = device["name"], round(device["default_samplerate"])
            self._stream = sounddevice.InputStream(
                self.rate,
                round(self.rate * FRAME_S),
                device["index"],
                min(2, device["max_input_channels"]),
                callback=enqueue,
            )
            self._stream.start()
        except sounddevice.PortAudioError as error:
            raise MicrophoneLost(f"the microphone is busy or absent ({error.args[0]})") from error

    def _start_portaudio(self) -> Any:
        """Starts it afresh, since it lists devices only as it starts."""
        try:
            if self._sounddevice:
                with suppress(self._sounddevice.PortAudioError):  # the last start may have failed
                    self._sounddevice._terminate()
                self._sounddevice._initialize()
            self._sounddevice = importlib.import_module("sounddevice")
        except OSError as error:
            raise AudioError("the microphone needs PortAudio: sudo apt install libportaudio2") from error
        except Exception as error:  # PortAudioError, which cannot be named while importing it is what fails
            raise MicrophoneLost(f"the sound system is not ready ({error})") from error
        return self._sounddevice

    def names(self) -> list[str]:
        """Of every microphone there is. Ask before `open`."""
        self._start_portaudio()
        return [device["name"] for device in self._inputs()]

    def _inputs(self) -> list[dict[str, Any]]:
        return [device for device in self._sounddevice.query_devices() if device["max_input_channels"]]

    def _find(self) -> dict[str, Any]:
        if not (inputs := self._inputs()):
            raise MicrophoneLost("no microphone found")
        if self._wanted is None:
            return next(
                (device for device in inputs if device["index"] == self._sounddevice.default.device[0]), inputs[0]
            )
        wanted = plain(self._wanted).casefold()
        if matches := [device for device in inputs if wanted in plain(device["name"]).casefold()]:
            return min(matches, key=lambda device: len(device["name"]))
        names = ", ".join(repr(device["name"]) for device in inputs)
        raise MicrophoneLost(f"no microphone has {self._wanted!r} in its name (found: {names})")

    def read(self) -> Block:
        try:
            count, samples = self._blocks.get(timeout=_LOST_AFTER_S)
            if self._blocks.qsize() >= self._blocks.maxsize - 2:  # one long gap loses fewer words than many short ones
                while self._blocks.qsize() > self._blocks.maxsize // 2:
                    count, samples = self._blocks.get_nowait()
        except queue.Empty:
            raise MicrophoneLost("the microphone has stopped") from None
        dropped, self._count = count - self._count - 1, count
        return Block(samples, dropped * FRAME_S, self._blocks.qsize() * FRAME_S)

    def close(self) -> bool:
        """Stops recording. False if the driver is stuck, as it can be for good once a device is unplugged."""
        if self._stream is not None:
            self._closing = threading.Thread(target=self._stream.close, daemon=True)
            self._stream = None
            self._closing.start()
        if self._closing:
            self._closing.join(_CLOSE_TIMEOUT_S)
        return not (self._closing and self._closing.is_alive())
