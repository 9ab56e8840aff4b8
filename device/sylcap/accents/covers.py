"""The one lexicon that all of a language's accents share, with cover symbols where they differ: pass is p BATH s.

Each word of the n-gram has a record, empty if no accent differs in it. A record is its other spelling and then its
forms, with a zero byte between them. A form is a byte for each symbol. If it is how an accent's own word for the same
thing is said, a byte 1 and that word follow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sylcap.accents.rules import Accent
from sylcap.language.arrays import map_arrays
from sylcap.language.pack import COVERS_FILE
from sylcap.language.spelling import Phones
from sylcap.language.tree import letter_arrays
from sylcap.phones import PHONES


@dataclass(frozen=True)
class Entry:
    respelt: str = ""
    forms: Sequence[tuple[Phones, str]] = ()  # each with the word that it stands in for this one, if it does


def cover_arrays(entries: Sequence[Entry], base: Accent) -> dict[str, Any]:
    names = [base.name, "", *PHONES, *base.symbols]  # the first two bytes are taken
    codes = {name: code for code, name in enumerate(names)}

    def record(entry: Entry) -> bytes:
        forms = (bytes(codes[it] for it in form) + f"\1{word}".encode() * bool(word) for form, word in entry.forms)
        return b"\0".join([entry.respelt.encode(), *forms])

    return {"names": np.frombuffer(" ".join(names).encode(), np.uint8), **letter_arrays([*map(record, entries)])}


class Covers:
    def __init__(self, pack: Path) -> None:
        arrays = map_arrays(pack / COVERS_FILE)
        self._records, self._first = arrays["letters"], arrays["first_letter"]
        self._names = str(arrays["names"], "utf-8").split(" ")
        self.base = Accent(pack, self._names[0])  # the dictionary's

    def __getitem__(self, unit: int) -> Entry:
        if unit + 1 >= len(self._first):
            return Entry()
        respelt, *forms = bytes(self._records[self._first[unit] : self._first[unit + 1]]).split(b"\0")
        parts = (form.partition(b"\1") for form in forms)
        return Entry(
            respelt.decode(), [(tuple(self._names[it] for it in form), word.decode()) for form, _, word in parts]
        )
