"""Opens the displays that the settings ask for. Each one's library is imported only then, since imports cost memory."""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Protocol, TextIO

from sylcap import budget
from sylcap.captioner import Captioner
from sylcap.controls import Controls
from sylcap.display.formats import FORMATS, Display
from sylcap.display.terminal import Terminal
from sylcap.errors import SettingsError, SylcapError
from sylcap.events import Event
from sylcap.settings import Settings
from sylcap.wearer.history import History

if TYPE_CHECKING:
    from sylcap.web.access import Access


class _Closable(Display, Protocol):
    def close(self) -> None: ...


def import_for_board(name: str) -> ModuleType:
    try:
        return import_module(f"sylcap.display.{name}")
    except ModuleNotFoundError as error:
        raise SettingsError(f"{error.name} is missing; in Sylcap's folder run: pip install '.[board]'") from error


def print_link(access: "Access", output: TextIO) -> None:
    private = "JOURNAL_STREAM" not in os.environ or output.isatty()  # the system's log is no place for the secret
    links = access.links(with_secret=private)
    for place in links or [f"port {access.port}, once there is a network; `sylcap link` will show it"]:
        print(f"sylcap: the page is at {place}", file=output, flush=True)
    if links and not access.is_local and output.isatty():
        import_module("sylcap.web.codes").print_code(links[0], output)


class Displays(ExitStack):
    """Imports and checks come first, so that the budget sees them; `start` follows once the captioner is loaded."""

    def __init__(self, settings: Settings, preview: Path | None) -> None:
        super().__init__()
        self._settings, self._preview = settings, preview
        self._all: list[Display] = []
        self._server, self._kind = None, settings.panel or "ssd1306"
        self.working_mb = 0.0
        if settings.panel or preview:
            self._panel = import_for_board("panel")
            self.working_mb += budget.PANEL_MB[self._kind]
        if preview:
            import_module("PIL.PngImagePlugin")
        if settings.button is not None or settings.motor is not None:
            self._pins = import_for_board("pins")
            self.working_mb += budget.PINS_MB
        if settings.has_page:
            from sylcap.web.access import Access
            from sylcap.web.server import Server

            self._server = self.enter_context(Server(Access.parse(settings.listen)))
            self.working_mb += budget.PAGE_MB
            if not self._server.access.is_local:
                self._server.access.links()  # makes the secret, or says why it cannot
                if settings.panel or preview or sys.stderr.isatty():
                    self._codes = import_module("sylcap.web.codes")

    def start(self, captioner: Captioner, controls: Controls) -> None:
        settings = self._settings
        if self._server:
            from sylcap.web.page import Page

            self._server.start(page := Page(captioner, controls))
            self._add(page)
            print_link(self._server.access, sys.stderr)
        if settings.panel or self._preview:
            kind = self._kind
            screen = self._panel.Preview(kind, self._preview) if self._preview else self._panel.Wired(kind)
            self._add(self._panel.Panel(kind, screen, controls.complain, self._code))
        if (motor := settings.motor) is not None:
            self._claim_pin("motor", lambda: self._add(self._pins.Motor(motor, settings.names)), controls)
        if (button := settings.button) is not None:
            self._claim_pin(
                "button", lambda: self.callback(self._pins.Button(button, controls.toggle_pause).close), controls
            )
        if address := os.environ.get("NOTIFY_SOCKET"):
            self._add(import_module("sylcap.display.watchdog").Watchdog(address))
        self._all.append(History(settings.history, controls.complain))
        if (style := settings.format or ("live" if sys.stdout.isatty() else "text")) == "live":
            self._add(Terminal(sys.stdout))
        else:
            self._all.append(FORMATS[style](sys.stdout))

    def show(self, event: Event) -> None:
        for display in self._all:
            display.show(event)

    def _add(self, display: _Closable) -> None:
        self._all.append(display)
        self.callback(display.close)

    def _claim_pin(self, part: str, claim: Callable[[], object], controls: Controls) -> None:
        """Captions matter more than either part, so they go on without it."""
        try:
            claim()
        except SylcapError as error:
            controls.complain(f"the {part} does not work: {error}")

    def _code(self) -> tuple[bytes, ...] | None:
        server = self._server
        if not server or server.access.is_local or server.page.is_watched:
            return None
        try:
            return next(map(self._codes.matrix, server.access.links()), None)
        except SylcapError:
            return None
