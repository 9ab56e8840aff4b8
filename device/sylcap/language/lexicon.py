"""The lexicon: a tree of phone tokens, with the units (words, syllables or phones) that end at each node."""

from bisect import bisect_right
from pathlib import Path

from sylcap.language.arrays import map_arrays

ROOT = 0


class Lexicon:
    """Nodes are numbered level by level, so that each one's children, and its units, are one run of an array."""

    def __init__(self, path: Path) -> None:
        arrays = map_arrays(path)
        self.token = bytes(arrays["token"])  # bytes.find is the quickest way to look through a node's children
        self.first_child, self.first_unit, self.units = arrays["first_child"], arrays["first_unit"], arrays["units"]
        self.unit_logp = arrays["unit_logp"]  # of saying the unit in this way
        self.best_logp = arrays["best_logp"]  # the best unigram at or below each node, to rank unfinished units
        self.first_inner: int = arrays["first_inner"][0]  # units from here on cannot start a word
        self._letters, self._first_letter = arrays["letters"], arrays["first_letter"]
        self.size = len(self._first_letter) - 1

    def written(self, unit: int) -> str:
        """How a word is written. Syllables and phones have no spelling of their own, and give ''."""
        return str(self._letters[self._first_letter[unit] : self._first_letter[unit + 1]], "utf-8")

    def path(self, node: int) -> tuple[int, ...]:
        """The tokens that lead from the root to `node`."""
        tokens = []
        while node != ROOT:
            tokens.append(self.token[node])
            node = bisect_right(self.first_child, node) - 1
        return tuple(reversed(tokens))
