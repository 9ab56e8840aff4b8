"""Inventories of syllables or phones: counted in phonetized speech, and pruned by length and count."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Literal

import numpy as np

from sylcap.language.ngram import BOUNDARY, UNKNOWN
from sylcap.language.spelling import Spelling
from sylcap.language.syllables import CLASS_ONSETS, Syllabifier
from sylcap.phones import starts_word, token_of
from sylcap_tools.language.phonetic import PAUSE, expand

Syllabification = Literal["within-words", "across-words"]
Splitter = Callable[[bytes], list[bytes]]

_MARKS = [bytes([BOUNDARY]), bytes([PAUSE])]
_BLOCK = re.compile(rb".{1,1000000}[^\0]*", re.DOTALL)  # whole utterances, a few at a time

ACROSS_WORDS = Syllabifier(CLASS_ONSETS, across_words=True)
each_phone: Splitter = re.compile(rb".", re.DOTALL).findall


def splitter(method: Syllabification, spelling: Spelling) -> Splitter:
    return (ACROSS_WORDS if method == "across-words" else spelling.syllabifier).split


class Pieces:
    """Streams of tokens, cut up. Each distinct piece has a number and a count."""

    def __init__(self, streams: Iterable[bytes], split: Splitter) -> None:
        numbers = defaultdict(count(len(_MARKS)).__next__, {mark: number for number, mark in enumerate(_MARKS)})
        self.streams = []
        for stream in streams:
            cut = array("i")
            for block in _BLOCK.finditer(stream):
                cut.extend(map(numbers.__getitem__, split(block[0])))
            self.streams.append(np.frombuffer(cut, np.int32))
        self.tokens = list(numbers)
        self.counts = sum(np.bincount(stream, minlength=len(numbers)) for stream in self.streams)


class Inventory:
    """The pieces that pass both filters, and every single phone, so that no sequence of sounds is impossible."""

    def __init__(self, pieces: Pieces, phones: Sequence[str], max_phones: int, min_count: int, most: int) -> None:
        singles = [bytes([token_of(phone, first)]) for phone in phones for first in (True, False)]
        allowed = set(b"".join(singles))
        frequent = [
            piece
            for number in np.argsort(np.negative(pieces.counts), kind="stable")[: np.sum(pieces.counts >= min_count)]
            if 1 < len(piece := pieces.tokens[number]) <= max_phones and allowed.issuperset(piece)
        ]
        kept = sorted((singles + frequent)[: max(most, len(singles))], key=lambda piece: not starts_word(piece[0]))
        self.units = [b"", b"", *kept]  # BOUNDARY and UNKNOWN have no sound
        self._numbers = {piece: number for number, piece in enumerate(self.units) if piece}
        self._covers = [[BOUNDARY], [], *map(self.cover, pieces.tokens[len(_MARKS) :])]

    def cover(self, piece: bytes) -> list[int]:
        """The units that say `piece`: itself or, if it was pruned, the longest that fit. A foreign phone is UNKNOWN."""
        units = []
        while piece:
            length = next((length for length in range(len(piece), 1, -1) if piece[:length] in self._numbers), 1)
            units.append(self._numbers.get(piece[:length], UNKNOWN))
            piece = piece[length:]
        return units

    def say(self, stream: np.ndarray) -> np.ndarray:
        """A stream of pieces as a stream of units."""
        return expand(self._covers, stream, np.int32)
