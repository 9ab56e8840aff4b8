"""Tells systemd that the caption loop is still turning (sd_notify). It is a display, so only the loop can feed it."""

import socket
import time
from contextlib import suppress
from math import inf

from sylcap.events import Event

_EVERY_S = 1.0


class Watchdog:
    def __init__(self, address: str) -> None:
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._fed_at = -inf
        self._send(b"READY=1")

    def show(self, event: Event) -> None:
        if time.monotonic() >= self._fed_at + _EVERY_S:
            self._fed_at = time.monotonic()
            self._send(b"WATCHDOG=1")

    def close(self) -> None:
        self._socket.close()

    def _send(self, message: bytes) -> None:
        with suppress(OSError):  # if systemd does not hear, it restarts Sylcap, which is what it is for
            self._socket.sendto(message, self._address)
