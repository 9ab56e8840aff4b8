"""The lexicon: a tree of phone tokens, with the units (words, syllables or phones) that end at each node."""

import zlib
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

ROOT = 0


def _hash(word: str) -> int:
    return zlib.crc32(word.lower().encode(errors="ignore")) >> 2


class Lexicon:
    """Nodes are numbered level by level, so that each one's children, and its units, are one run of an array."""

    def __init__(self, arrays: dict[str, Any]) -> None:
        self.token = bytes(arrays["token"])
        self.find: Callable[[int, int, int], int] = self.token.find  # the quickest way to look through some children
        self.first_child, self.first_unit, self.units = arrays["first_child"], arrays["first_unit"], arrays["units"]
        self.unit_logp = arrays["unit_logp"]  # of saying the unit in this way
        self.best_logp = arrays["best_logp"]  # the best unigram at or below each node, to rank unfinished units
        self.first_inner: int = arrays["first_inner"][0]  # units from here on cannot start a word
        self._letters, self._first_letter = arrays["letters"], arrays["first_letter"]
        self.size = len(self._first_letter) - 1

    def written(self, unit: int) -> str:
        """How a word is written. Syllables and phones have no spelling of their own, and give ''."""
        return str(self._letters[self._first_letter[unit] : self._first_letter[unit + 1]], "utf-8")

    @cached_property
    def _index(self) -> np.ndarray:
        """Each unit's number under a hash of its letters, in order: eight bytes a unit, unlike a dict."""
        keys = (_hash(self.written(unit)) << 32 | unit for unit in range(self.size))
        return np.sort(np.fromiter(keys, np.int64, self.size))

    def units_written(self, word: str) -> list[int]:
        """In any letter case."""
        first, last = self._index.searchsorted([_hash(word) << 32, _hash(word) + 1 << 32]) if word else (0, 0)
        units = (self._index[first:last] & 0xFFFFFFFF).tolist()
        return [unit for unit in units if self.written(unit).lower() == word.lower()]

    def ways_to_say(self, word: str) -> list[tuple[int, ...]]:
        """The tokens of each pronunciation of `word`, the usual one first."""
        return [*map(self.path, self.nodes_of(word))]

    def nodes_of(self, word: str) -> list[int]:
        entries = [entry for unit in self.units_written(word) for entry in np.flatnonzero(np.equal(self.units, unit))]
        entries.sort(key=lambda entry: -self.unit_logp[entry])
        return [bisect_right(self.first_unit, entry) - 1 for entry in entries]

    def words_at(self, node: int) -> list[tuple[int, float]]:
        """Those that can be said as the path to `node` is, each with the score of that way to say it."""
        entries = slice(*self.first_unit[node : node + 2])
        return [
            pair for pair in zip(self.units[entries], self.unit_logp[entries], strict=True) if self.written(pair[0])
        ]

    def path(self, node: int) -> tuple[int, ...]:
        """The tokens that lead from the root to `node`."""
        tokens = []
        while node != ROOT:
            tokens.append(self.token[node])
            node = bisect_right(self.first_child, node) - 1
        return tuple(reversed(tokens))
