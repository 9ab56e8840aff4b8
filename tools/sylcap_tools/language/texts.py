"""Reads text into arrays of words, and learns which words take a capital."""

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from sylcap.language.ngram import BOUNDARY
from sylcap_tools.language.files import read_lines
from sylcap_tools.language.pronounce import Pronouncer

_CAPITAL_SHARE = 0.7  # a word that is capitalised this often inside sentences is a name


def lot_of(line: str) -> float:
    """From 0 to 1, and the same wherever the sentence stands."""
    return zlib.crc32(line.strip().encode()) / 2**32


def read_numbered(path: Path, split: Callable[[str], list[str]]) -> tuple[np.ndarray, list[str]]:
    """A file of one sentence a line as numbers, with a BOUNDARY after each sentence; and the word of each number."""
    numbers, text = defaultdict(count(1).__next__, {"</s>": BOUNDARY}), array("i")
    for line in read_lines(path):
        if words := split(line):
            text.extend(map(numbers.__getitem__, words))
            text.append(BOUNDARY)
    return np.array(text, np.int32), list(numbers)


class Texts:
    """Numbers each lower-case word that it meets, from 1; BOUNDARY is 0."""

    def __init__(self, pronouncer: Pronouncer, respelt: dict[str, str], held_out: float = 0) -> None:
        self._pronouncer, self._respelt, self._held_out = pronouncer, respelt, held_out
        self._numbers = defaultdict(count(1).__next__, {"</s>": BOUNDARY})
        self._forms: dict[str, Counter[str]] = defaultdict(Counter)

    @property
    def words(self) -> list[str]:
        return list(self._numbers)

    def number(self, word: str) -> int:
        return self._numbers[self._respelt.get(word.lower(), word.lower())]

    def _words_of(self, line: str) -> list[str]:
        return self._pronouncer.words(line) if lot_of(line) >= self._held_out else []

    def read(self, path: Path) -> np.ndarray:
        """The words of a file as they are said, numbered."""
        written, forms = read_numbered(path, self._words_of)
        inside = np.bincount(written[1:][written[:-1] != BOUNDARY], minlength=len(forms))
        for form, times in zip(forms, inside.tolist(), strict=True):
            self._forms[form.lower()][form] += times
        return np.array([self.number(form) for form in forms], np.int32)[written]

    def written(self, word: str, listed: set[str] | None) -> str:
        """`word` in its usual letter case. `listed` holds its forms in the spelling dictionary, if there is one."""
        forms = self._forms[word]
        if listed is None and not forms:
            return word
        listed = listed or set()
        stem, apostrophe, ending = word.partition("'")
        capitals = Counter(
            {form: times for form, times in forms.items() if form != word and form.endswith(apostrophe + ending)}
        )
        if word in listed and len(listed) == 1 and capitals.total() <= 0.95 * forms.total() + 20:
            return word
        if listed and word not in listed:
            return max(sorted(listed, reverse=True), key=forms.__getitem__)
        if capitals.total() > _CAPITAL_SHARE * forms.total():
            return capitals.most_common(1)[0][0]
        return word if listed or forms.total() else stem.capitalize() + apostrophe + ending
