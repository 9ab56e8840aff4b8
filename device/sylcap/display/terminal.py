"""Live text in a terminal: settled lines scroll up, and the open line and the status are redrawn in place."""

import shutil
from itertools import zip_longest
from typing import TextIO
from unicodedata import east_asian_width

from sylcap.display.layout import Layout, wrap
from sylcap.events import Event

_BOLD, _PLAIN, _INVERSE = "\x1b[1m", "\x1b[0m", "\x1b[7m"
_DOUBLE_WIDTH = "\x1b#6"  # a terminal that lacks it shows the same short rows, at its usual size
_WIDE_ENOUGH = 72  # columns, for letters of double width

_Row = tuple[str, str]  # a style and a text


class Terminal:
    def __init__(self, output: TextIO) -> None:
        self._output, self._layout = output, Layout(kept=0)
        self._drawn: list[_Row] = []  # the rows that may still change; the cursor is at the start of the row below

    def show(self, event: Event) -> None:
        settled, layout = self._layout.take(event), self._layout
        kept = self._rows(settled.text, _PLAIN if settled.notice else _BOLD) if settled else []
        status = self._rows(layout.label() and f"({layout.label()})", _INVERSE if layout.alarming() else _PLAIN)
        self._draw(kept + self._rows(layout.open, _BOLD) + status)
        self._drawn = self._drawn[len(kept) :]

    def close(self) -> None:
        self._draw([])

    def _rows(self, text: str, style: str) -> list[_Row]:
        columns = shutil.get_terminal_size().columns
        if columns >= _WIDE_ENOUGH:
            columns, style = columns // 2, _DOUBLE_WIDTH + style
        return [(style, row) for row in wrap(text, lambda row: _width(row) < columns)]

    def _draw(self, rows: list[_Row]) -> None:
        """Writes only the rows that changed, and writes over them without clearing first, so that nothing flickers."""
        if rows != self._drawn:
            moves = [f"\x1b[{len(self._drawn)}A" * bool(self._drawn)]
            for new, old in zip_longest(rows, self._drawn[: len(rows)]):
                moves.append("\n" if new == old else f"\r{''.join(new)}{_PLAIN}\x1b[K\n")
            self._output.write("".join(moves) + "\x1b[J")
            self._output.flush()
            self._drawn = rows


def _width(text: str) -> int:
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)
