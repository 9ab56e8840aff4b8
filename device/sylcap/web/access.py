"""Where the page is, and who may read it."""

import fcntl
import ipaddress
import os
import re
import socket
import struct
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from hmac import compare_digest

from sylcap.errors import SettingsError
from sylcap.wearer import store

PORT = 8765

_SECRET_BYTES = 15  # 20 characters, so that the link fits a QR code that a 64-pixel panel can show at double size
_GET_ADDRESS = 0x8915  # SIOCGIFADDR


def secret(new: bool = False) -> str:
    """It is stored, so that a phone's bookmark goes on working after a restart."""
    path = store.folder("state") / "secret"
    with suppress(OSError):
        if not new and re.fullmatch(r"[\w-]{20,}", stored := path.read_text("ascii", "replace").strip(), re.ASCII):
            return stored
    store.write_whole(path, made := urlsafe_b64encode(os.urandom(_SECRET_BYTES)).decode())
    return made


def _own_addresses() -> list[str]:
    """Of this machine's interfaces but loopback, wireless ones first. It sends nothing."""
    found = []
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        for _, name in sorted(socket.if_nameindex(), key=lambda interface: not interface[1].startswith("wl")):
            with suppress(OSError):  # it has no address yet
                found.append(
                    socket.inet_ntoa(fcntl.ioctl(probe, _GET_ADDRESS, struct.pack("256s", name.encode()))[20:24])
                )
    return [address for address in found if not address.startswith("127.")]


@dataclass(frozen=True)
class Access:
    host: str
    port: int

    @staticmethod
    def parse(listen: str | None) -> "Access":
        """`listen` is "network", "localhost" or an IPv4 address, with or without ":PORT"; or a port alone."""
        text = (listen or "").lower()
        host, _, port = (f":{text}" if text.isdigit() else text).partition(":")
        host = {"": "127.0.0.1", "localhost": "127.0.0.1", "network": "0.0.0.0"}.get(host, host)
        with suppress(ValueError):
            if 0 <= (number := int(port or PORT)) < 1 << 16:
                return Access(str(ipaddress.IPv4Address(host)), number)
        raise SettingsError(
            f"listen: {listen!r} is not 'network', 'localhost' or an IPv4 address, with or without :PORT"
        )

    @property
    def is_local(self) -> bool:
        return self.host.startswith("127.")

    def links(self, with_secret: bool = True) -> list[str]:
        """The secret comes after the #, which a browser keeps to itself until the page hands it over."""
        hosts = _own_addresses() if self.host == "0.0.0.0" else [self.host]
        ending = f"#{secret()}" if with_secret and not self.is_local else ""
        return [f"http://{host}:{self.port}/{ending}" for host in hosts]

    def is_own_page(self, headers: Mapping[str, str]) -> bool:
        """Another site may aim a name of its own at this address, or send requests here from its own page."""
        host = headers.get("Host", "").lower()
        name, machine = re.sub(r":\d+$", "", host), socket.gethostname().lower()
        if self.is_local:
            known = name in ("localhost", self.host)
        else:
            known = name in ("localhost", machine, f"{machine}.local") or bool(re.fullmatch(r"\d+(\.\d+){3}", name))
        return known and headers.get("Origin", f"http://{host}").lower() == f"http://{host}"

    def admits(self, headers: Mapping[str, str]) -> bool:
        """A page from elsewhere cannot set this header without asking first, and is never answered when it asks."""
        given = headers.get("X-Sylcap")
        return given is not None and (
            self.is_local or compare_digest(given.encode(errors="replace"), secret().encode())
        )
