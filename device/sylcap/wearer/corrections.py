"""The wearer's corrections, a file each, so that undoing one is removing its file."""

import json
import os
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from sylcap.errors import StoreError
from sylcap.phones import TOKEN_COUNT
from sylcap.talkers.adaptation import Lesson
from sylcap.wearer import store
from sylcap.wearer.words import Entry, check_ways

FORMAT = 1
MOST_CORRECTIONS = 1000  # all are read again after each change


@dataclass(frozen=True)
class Correction:
    lang: str
    before: str  # the word before it, if there was one
    shown: str
    right: str
    after: str
    said: dict[str, list[str]]  # pronunciations, with spaces, of the words in it that the pack lacks
    talker: str | None = None  # the id of the profile of whoever said it, which `lesson` teaches
    lesson: Lesson | None = None
    id: str = field(default="", compare=False)  # once it is stored; later ones sort later


def _parse(content: dict[str, Any]) -> Correction:
    texts = [content[key] for key in ("lang", "before", "shown", "right", "after")]
    check_ways(tuple(way.split()) for ways in content["said"].values() for way in ways)
    lesson = content["lesson"] and Lesson(
        store.unpack_array(content["lesson"]["directions"], "|i1", 2),
        store.unpack_array(content["lesson"]["errors"], "<f2", 2),
    )
    if not all(isinstance(text, str) for text in texts) or not all(content["said"].values()):
        raise ValueError("not text")
    if not re.fullmatch(r"\d{11}-\w+", content["id"]):
        raise ValueError("not a file's name")
    if lesson and lesson.errors.shape != (len(lesson.directions), TOKEN_COUNT):
        raise ValueError("not a lesson")
    lang, before, shown, right, after = texts
    said = {Entry.typed(word).name: ways for word, ways in content["said"].items()}
    return Correction(lang, before, shown, right, after, said, content["talker"], lesson, content["id"])


class CorrectionList:
    def __init__(self) -> None:
        self.path = store.folder("data") / "corrections"

    def ids(self) -> list[str]:
        return sorted(path.stem for path in self.path.glob("[0-9]*.json"))

    def load(self, complain: Callable[[str], None]) -> Iterator[Correction]:
        """Oldest first, and one at a time. A file that cannot be read is named, and does not keep the others out."""
        return store.read_records(self.path, FORMAT, _parse, complain)

    def last(self) -> Correction | None:
        return next((store.read_record(self.path / f"{id}.json", FORMAT, _parse) for id in self.ids()[-1:]), None)

    def add(self, correction: Correction) -> Correction:
        if len(ids := self.ids()) >= MOST_CORRECTIONS:
            raise StoreError(f"there can be {MOST_CORRECTIONS} corrections; undo some with `sylcap corrections`")
        # The clock of a board with no battery may have gone back.
        number = max([int(time.time()), *(int(last[:11]) + 1 for last in ids[-1:] if last[:11].isdecimal())])
        self._save(correction := replace(correction, id=f"{number:011}-{os.urandom(3).hex()}"))
        return correction

    def _save(self, correction: Correction) -> None:
        lesson = correction.lesson and {key: store.pack_array(it) for key, it in vars(correction.lesson).items()}
        content = {"format": FORMAT} | vars(correction) | {"lesson": lesson}
        store.make_private(self.path.parent)
        store.write_whole(self.path / f"{correction.id}.json", json.dumps(content, ensure_ascii=False) + "\n")

    def undo(self, id: str) -> None:
        store.remove(self.path / f"{id}.json")

    def forget_talker(self, talker: str) -> None:
        """Keeps the words, but not what they taught of that voice."""
        for correction in self.load(lambda _: None):
            if correction.talker == talker:
                self._save(replace(correction, talker=None, lesson=None))
