"""Reads text into arrays of words, and learns which words take a capital."""

import gzip
import lzma
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import IO, Any
from unicodedata import normalize

import numpy as np
from tqdm import tqdm

from sylcap.errors import SylcapError
from sylcap.language.ngram import BOUNDARY
from sylcap_tools.language.pronounce import Pronouncer

_CAPITAL_SHARE = 0.7  # a word that is capitalised this often inside sentences is a name
_OPENERS: dict[str, Callable[..., IO[Any]]] = {".xz": lzma.open, ".gz": gzip.open}


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, plain, .xz or .gz, with a progress bar."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig") as lines:
            yield from (normalize("NFC", line) for line in tqdm(lines, path.name, unit=" lines", leave=False))
    except (UnicodeDecodeError, lzma.LZMAError, gzip.BadGzipFile, EOFError) as error:
        raise SylcapError(f"{path}: not UTF-8 text, plain or compressed with xz or gzip") from error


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
        """The words of a file as they are said, numbered."""
        written, forms = read_numbered(path, self._pronouncer.words)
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
