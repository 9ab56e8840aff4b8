"""Live text in a terminal: final lines scroll up, and the open line is redrawn in place."""

import shutil
import textwrap
from itertools import takewhile
from typing import TextIO

from sylcap.display.formats import printable
from sylcap.events import Event, Notice


class Terminal:
    def __init__(self, output: TextIO) -> None:
        self._output = output
        self._open = ""  # the open line as drawn, with the cursor at its end

    def show(self, event: Event) -> None:
        if isinstance(event, Notice):
            text = self._open
            self._draw(self._wrap(f"[{event.message}]"), keep=True)
            self._draw(text, keep=False)
        else:
            self._draw(self._wrap(event.text), keep=event.final)
        self._output.flush()

    def _wrap(self, text: str) -> str:
        return textwrap.fill(printable(text), max(2, shutil.get_terminal_size().columns) - 1, break_on_hyphens=False)

    def _draw(self, text: str, keep: bool) -> None:
        """Rewrites only from the first character that changed, so that the rest does not flicker."""
        same = "".join(
            old for old, _ in takewhile(lambda pair: pair[0] == pair[1], zip(self._open, text, strict=False))
        )
        if same != self._open:
            up, across = self._open.count("\n") - same.count("\n"), len(same.rpartition("\n")[2])
            self._output.write("\r" + f"\x1b[{up}A" * bool(up) + f"\x1b[{across}C" * bool(across) + "\x1b[J")
        self._output.write(text[len(same) :] + "\n" * (keep and bool(text)))
        self._open = "" if keep else text
