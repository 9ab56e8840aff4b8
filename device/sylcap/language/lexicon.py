"""The lexicon: a tree of phone tokens, with the units (words, syllables or phones) that end at each node."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Callable
from copy import copy
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from sylcap.language.ngram import UNKNOWN
from sylcap.phones import BLANK

ROOT = 0
DICTIONARY = 1  # the bit of the pronunciations that every accent keeps; the next bits are the accents'
MOST_ACCENTS = 6
STANDS_IN = 0x80  # marks an accent's own word, where it is a way to say the word that the n-gram knows

# The phone models learnt the dictionary's phones from talkers of all accents, and so mostly hear those.
_ACCENTED, _STANDING_IN = -3.5, -0.7


def accent_bit(index: int) -> int:
    return DICTIONARY << 1 + index


def _hash(word: str) -> int:
    return zlib.crc32(word.lower().encode(errors="ignore")) >> 2


class Lexicon:
    """Nodes are numbered level by level, so that each one's children, and its units, are one run of an array."""

    def __init__(self, arrays: dict[str, Any]) -> None:
        self.token, self._arrays = arrays["token"], arrays
        self.accents = str(arrays.get("accents", b""), "utf-8").split()
        self.open_tokens = self._open_tokens(DICTIONARY)
        self.find: Callable[[int, int, int], int] = self.open_tokens.find  # the quickest way through some children
        self.first_child, self.first_unit, self.units = arrays["first_child"], arrays["first_unit"], arrays["units"]
        self.unit_logp = arrays["unit_logp"]  # of saying the unit in this way
        self.best_logp = arrays["best_logp"]  # the best unigram at or below each node, to rank unfinished units
        self.first_inner: int = arrays["first_inner"][0]  # units from here on cannot start a word
        self._letters, self._first_letter = arrays["letters"], arrays["first_letter"]
        self.size = len(self._first_letter) - 1

    def _accented(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """The nodes or the entries that the dictionary does not have, and the bits of the accents that do."""
        places, bits = (self._arrays.get(name, []) for name in (f"accented_{kind}s", f"{kind}_accents"))
        return np.asarray(places, np.uint32), np.asarray(bits, np.uint8)

    def _open_tokens(self, bit: int) -> bytes:
        """The tokens, but a blank for each node that leads only to the pronunciations of other accents."""
        tokens, (nodes, bits) = np.array(self.token), self._accented("node")
        tokens[nodes[bits & bit == 0]] = BLANK
        return tokens.tobytes()

    def in_accent(self, name: str) -> "Lexicon":
        """The same tree, with that accent's pronunciations open beside the dictionary's."""
        bit, other, (entries, bits) = accent_bit(self.accents.index(name)), copy(self), self._accented("unit")
        logp = np.array(self._arrays["unit_logp"])
        logp[entries] = np.where(bits & bit, np.where(bits & STANDS_IN, _STANDING_IN, _ACCENTED), -inf)
        other.unit_logp, other.open_tokens = logp.data, self._open_tokens(bit)
        other.find, other._index = other.open_tokens.find, self._index
        return other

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

    def unit_written(self, word: str) -> int:
        """The one to give the n-gram, which is UNKNOWN for a word that it lacks."""
        return next(iter(self.units_written(word)), UNKNOWN)

    def parts(self, text: str, joins: bool) -> list[str]:
        """The words in `text`, as this would have them. Where it `joins`, they keep apostrophes and hyphens."""
        if not joins:
            return re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.lower())
        parts = []
        for pieces in (re.findall(r"-?[^\W_]+'?", word) for word in text.lower().split()):
            while pieces:
                runs = ["".join(pieces[:length]) for length in range(len(pieces), 0, -1)]
                known = next(filter(self.units_written, runs), None)
                parts.append(known or pieces[0].strip("-'"))
                pieces = pieces[len(runs) - runs.index(known) if known else 1 :]
        return parts

    def ways_to_say(self, word: str) -> list[tuple[int, ...]]:
        """The tokens of each pronunciation of `word`, the usual one first."""
        return [*map(self.path, self.nodes_of(word))]

    def nodes_of(self, word: str) -> list[int]:
        entries = [entry for unit in self.units_written(word) for entry in np.flatnonzero(np.equal(self.units, unit))]
        entries = [entry for entry in entries if self.unit_logp[entry] > -inf]
        entries.sort(key=lambda entry: -self.unit_logp[entry])
        return [bisect_right(self.first_unit, entry) - 1 for entry in entries]

    def words_at(self, node: int) -> list[tuple[int, float]]:
        """Those that can be said as the path to `node` is, each with the score of that way to say it."""
        entries = slice(*self.first_unit[node : node + 2])
        pairs = zip(self.units[entries], self.unit_logp[entries], strict=True)
        return [(unit, logp) for unit, logp in pairs if logp > -inf and self.written(unit)]

    def path(self, node: int) -> tuple[int, ...]:
        """The tokens that lead from the root to `node`."""
        tokens = []
        while node != ROOT:
            tokens.append(self.token[node])
            node = bisect_right(self.first_child, node) - 1
        return tuple(reversed(tokens))
