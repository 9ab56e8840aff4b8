"""Phonetized speech or text, as a file and as tokens.

In a file, each line is an utterance of IPA phones, with `|` between two words and `#` for a pause:
`ð ə | k æ t # s æ t`. As tokens it is bytes, with a BOUNDARY after each utterance.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from sylcap.errors import SylcapError
from sylcap.language.ngram import BOUNDARY
from sylcap.phones import PHONES, phone_of, starts_word, token_of, tokens_of_word
from sylcap_tools.language.files import read_lines
from sylcap_tools.language.pronounce import Pronunciation

SUFFIX = ".phones"
PAUSE = 255

_TYPED = {"g": "ɡ"}  # keyboards have no IPA g
_OTHER_PRONUNCIATION = 0.3  # how often text is taken to be said with any of a word's pronunciations, not the first


def read_phonetic(path: Path) -> Iterator[bytes]:
    """The tokens of each line that is not blank."""
    for number, line in enumerate(read_lines(path), 1):
        tokens, first = bytearray(), True
        for symbol in line.lower().replace("|", " | ").replace("#", " # ").split():
            if (symbol := _TYPED.get(symbol, symbol)) in PHONES:
                tokens.append(token_of(symbol, first))
            elif symbol == "#":
                tokens.append(PAUSE)
            elif symbol != "|":
                raise SylcapError(f"{path}, line {number}: {symbol!r} is not one of the phones {' '.join(PHONES)}")
            first = symbol in ("|", "#")
        if tokens:
            yield bytes(tokens)


def write_phonetic(tokens: bytes) -> str:
    symbols = ("#" if token == PAUSE else "| " * starts_word(token) + phone_of(token) for token in tokens)
    return " ".join(symbols).replace("# |", "#").strip("|# ")


def expand(table: Sequence[Sequence[int]], rows: np.ndarray, kind: type) -> np.ndarray:
    """The `rows` of `table`, end to end."""
    items: np.ndarray = np.array([*chain(*table)], kind)
    lengths = np.array([*map(len, table)])
    ends, parts = np.cumsum(lengths), []
    for block in np.array_split(rows, len(rows) // 1_000_000 + 1):  # the indices are eight times the size of the items
        shifts = np.repeat(ends[block] - np.cumsum(lengths[block]), lengths[block])
        parts.append(items[shifts + np.arange(len(shifts))])
    return np.concatenate(parts)


def say(words: np.ndarray, lexicon: Sequence[Sequence[Pronunciation]]) -> bytes:
    """The tokens of a stream of word numbers. Word 0 is BOUNDARY, and one with no pronunciation becomes a pause."""
    sayings: list[list[tuple[int, ...]]] = [
        [(BOUNDARY,)],
        *([*map(tokens_of_word, variants)] or [(PAUSE,)] for variants in lexicon[1:]),
    ]
    counts, random = np.array([*map(len, sayings)]), np.random.default_rng(0)
    variant = random.integers(counts[words]) * (random.random(len(words)) < _OTHER_PRONUNCIATION)
    return expand([*chain(*sayings)], (np.cumsum(counts) - counts)[words] + variant, np.uint8).tobytes()
