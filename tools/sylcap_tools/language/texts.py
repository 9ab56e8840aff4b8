"""Reads text into arrays of words, and learns which words take a capital."""

import lzma
from array import array
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sylcap.errors import SylcapError
from sylcap.language.ngram import BOUNDARY
from sylcap_tools.language.pronounce import Pronouncer

_CAPITAL_SHARE = 0.7  # a word that is capitalised this often inside sentences is a name


class Texts:
    """Numbers each lower-case word that it meets, from 1; BOUNDARY is 0."""

    def __init__(self, pronouncer: Pronouncer, respelt: dict[str, str]) -> None:
        self._pronouncer, self._respelt = pronouncer, respelt
        self._numbers = defaultdict(count(1).__next__, {"</s>": BOUNDARY})
        self._forms: dict[str, Counter[str]] = defaultdict(Counter)

    @property
    def words(self) -> list[str]:
        return list(self._numbers)

    def number(self, word: str) -> int:
        return self._numbers[self._respelt.get(word.lower(), word.lower())]

    def read(self, path: Path) -> np.ndarray:
        """A file of one sentence a line, plain or .xz, as word numbers with a BOUNDARY after each sentence."""
        forms = defaultdict(count(1).__next__, {"</s>": BOUNDARY})
        text = array("i")
        try:
            with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8-sig") as lines:
                for line in tqdm(lines, path.name, unit=" lines", leave=False):
                    if words := self._pronouncer.words(line):
                        text.extend(map(forms.__getitem__, words))
                        text.append(BOUNDARY)
        except (UnicodeDecodeError, lzma.LZMAError, EOFError) as error:
            raise SylcapError(f"{path}: not UTF-8 text, plain or compressed with xz") from error
        written = np.array(text, np.int32)
        inside = np.bincount(written[1:][written[:-1] != BOUNDARY], minlength=len(forms))
        for form, times in zip(forms, inside.tolist(), strict=True):
            self._forms[form.lower()][form] += times
        return np.array([self.number(form) for form in forms], np.int32)[written]

    def written(self, word: str, listed: set[str]) -> str:
        """`word` in its usual letter case. `listed` holds the forms that a spelling dictionary gives for it."""
        forms = self._forms[word]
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
