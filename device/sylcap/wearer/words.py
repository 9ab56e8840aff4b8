"""The names and words that the wearer has added."""

import fcntl
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sylcap.config import plain
from sylcap.errors import WordError
from sylcap.language.guess import Guesser
from sylcap.language.spelling import Phones
from sylcap.phones import PHONES
from sylcap.wearer import store

FORMAT = 1
MOST_WORDS = 500  # each one is a chance of a false match, and their tree must fit every budget
LONGEST = 60  # characters


@dataclass(frozen=True)
class Entry:
    name: str  # as it is shown
    sounds_like: str = ""
    said: dict[str, list[str]] = field(default_factory=dict)  # for each language, pronunciations with spaces

    @staticmethod
    def typed(name: str, sounds_like: str = "") -> "Entry":
        name, sounds_like = plain(name), plain(sounds_like)
        if max(len(name), len(sounds_like)) > LONGEST:
            raise WordError(f"{name[:20]!r}... is longer than {LONGEST} characters")
        if not any(map(str.isalnum, name)) or not (name + sounds_like).isprintable():
            raise WordError(f"{name!r} is not a word")
        return Entry(name, sounds_like)

    @property
    def key(self) -> str:
        return self.name.casefold()

    def pronounced(self, guesser: Guesser) -> "Entry":
        if guesser.lang in self.said:
            return self
        ways = guesser.guess(self.sounds_like or self.name, respelled=bool(self.sounds_like))
        return replace(self, said=self.said | {guesser.lang: [*map(" ".join, ways)]})

    def ways(self, lang: str) -> list[Phones]:
        return [tuple(map(sys.intern, way.split())) for way in self.said.get(lang, [])]


def parse_list(text: str, source: str) -> list[Entry]:
    """One word a line. What it sounds like may follow a tab or `=`. A line that starts with `#` is a comment."""
    entries = []
    for number, line in enumerate(text.splitlines(), 1):
        if (line := line.strip().rstrip(",;\t ")) and not line.startswith("#"):
            name, *rest = (cell.strip().strip('"') for cell in re.split(r"\s*[\t=]\s*", line))
            try:
                if len(rest) > 1 or re.search("[,;]", line):
                    raise WordError("write one word a line, as NAME or NAME = SOUNDS LIKE")
                entries.append(Entry.typed(name, *rest))
            except WordError as error:
                raise WordError(f"{source}, line {number}: {error}") from error
    return entries


def check_ways(ways: Iterable[Phones]) -> None:
    if not all(way and {*way} <= {*PHONES} for way in ways):
        raise ValueError("not a pronunciation")


def _parse(content: dict[str, Any]) -> list[Entry]:
    entries = [replace(Entry.typed(row["name"], row["sounds_like"]), said=row["said"]) for row in content["words"]]
    check_ways(way for entry in entries for lang in entry.said for way in entry.ways(lang))
    return entries


class WordList:
    def __init__(self) -> None:
        self.path = store.folder("data") / "words.json"

    def load(self) -> list[Entry]:
        return store.read_record(self.path, FORMAT, _parse) if os.path.exists(self.path) else []

    def add(self, entries: Iterable[Entry], guesser: Guesser) -> list[Entry]:
        """Adds all of them or none. A word that is there already, in any letter case, is replaced."""
        new = {entry.key: entry for entry in entries}
        with self._editing() as known:
            if len(known.keys() | new.keys()) > MOST_WORDS:
                raise WordError(f"that would make more than {MOST_WORDS} words; remove some first")
            for key, entry in new.items():
                kept = known.get(key) if not entry.sounds_like else None  # a bare name does not erase how it sounds
                known[key] = (replace(kept, name=entry.name) if kept else entry).pronounced(guesser)
        return [known[key] for key in new]

    def remove(self, names: Iterable[str]) -> None:
        with self._editing() as known:
            for key, name in {plain(name).casefold(): name for name in names}.items():
                if not known.pop(key, None):
                    raise WordError(f"{name!r} is not among your words")

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Entry]]:
        """The page and the command line may both be editing, so they take turns."""
        store.make_private(self.path.parent)
        lock = os.open(self.path.parent, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield (known := {entry.key: entry for entry in self.load()})
            content = {"format": FORMAT, "words": [*map(asdict, known.values())]}
            store.write_whole(self.path, json.dumps(content, ensure_ascii=False, indent=1) + "\n")
        finally:
            os.close(lock)
