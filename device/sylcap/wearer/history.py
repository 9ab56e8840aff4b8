"""Final lines, kept on the board for as long as the wearer chose.

Each run writes one file for each hour, named for the Unix time of its first line. The file's first line is
`{"format": 1, "keep_s": n}`, and each later one is `{"start": t, "end": t, "text": "..."}`, with `turn` and `talker` if
it begins a turn. A file appears whole with its first line, and is only ever added to, so a power cut can tear only its
last line, which is then passed over.
"""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path

from sylcap.errors import StoreError
from sylcap.events import Caption, Event
from sylcap.wearer import store

FORMAT = 1
DAY_S = 86_400

_FILE_S = 3600
_PURGE_EVERY_S = 600


def _folder() -> Path:
    return store.folder("data") / "history"


def _files() -> list[Path]:
    return sorted(_folder().glob("[0-9]*.jsonl"))


def _keep_s(path: Path, days: float) -> float:
    """A file is kept as long as was promised when it was written, or as the setting now says, if that is shorter."""
    with path.open("rb") as file:
        keep_s = store.parse_versioned(file.readline(), path, FORMAT).get("keep_s")
    if not isinstance(keep_s, int | float):
        raise store.damaged(path)
    return min(keep_s, days * DAY_S or inf)


def _lines(path: Path) -> Iterator[Caption]:
    for row in path.read_bytes().splitlines()[1:]:
        with suppress(ValueError, KeyError, TypeError):
            line = json.loads(row)
            caption = Caption(line["end"], 0, True, float(line["start"]), float(line["end"]), str(line["text"]), ())
            yield replace(caption, turn=bool(line.get("turn")), talker=line.get("talker"))


def purge(days: float) -> None:
    """Removes the files whose every line is past its time. It leaves alone those that it cannot read."""
    for path in _files():
        with suppress(StoreError, OSError, ValueError):
            oldest = time.time() - _keep_s(path, days)
            if int(path.name.partition("-")[0]) < oldest and all(line.start < oldest for line in _lines(path)):
                path.unlink()


def read(days: float, complain: Callable[[str], None]) -> Iterator[Caption]:
    """Every line that is still within its time, with Unix times."""
    purge(days)
    for path in _files():
        try:
            oldest = time.time() - _keep_s(path, days)
            yield from (line for line in _lines(path) if line.start >= oldest)
        except StoreError as error:
            complain(str(error))


def clear() -> None:
    for path in _files():
        path.unlink()


class History:
    """A display that stores final lines. With `days` at 0 it stores nothing, and only lets old lines expire."""

    def __init__(self, days: float, complain: Callable[[str], None]) -> None:
        self._days, self._complain = days, complain
        self._path: Path | None = None
        self._began, self._file_began, self._purged_at, self._failing = time.time(), 0.0, -inf, False

    def show(self, event: Event) -> None:
        if time.monotonic() > self._purged_at + _PURGE_EVERY_S:
            self._purged_at = time.monotonic()
            purge(self._days)
        if self._days and isinstance(event, Caption) and event.final and event.text:
            try:
                self._store(event)
                self._failing = False
            except (OSError, StoreError) as error:
                if not self._failing:
                    self._complain(f"history is not being saved: {error}")
                self._path, self._failing = None, True

    def _store(self, caption: Caption) -> None:
        # A file runs ahead of the clock; and the clock of a board with no battery jumps when it finds a network.
        origin = max(self._began, time.time() - caption.at)
        start, end = round(origin + caption.start, 2), round(origin + caption.end, 2)
        turn = {"turn": True, "talker": caption.talker} if caption.turn else {}
        row = json.dumps({"start": start, "end": end, "text": caption.text} | turn, ensure_ascii=False) + "\n"
        if self._path and start < self._file_began + _FILE_S and self._path.exists():
            with open(self._path, "a", encoding="utf-8", opener=store.open_private) as file:
                file.write(row)
        else:
            store.make_private(_folder().parent)
            self._path, self._file_began = _folder() / f"{int(start):011}-{os.urandom(3).hex()}.jsonl", start
            store.write_whole(self._path, json.dumps({"format": FORMAT, "keep_s": self._days * DAY_S}) + "\n" + row)
