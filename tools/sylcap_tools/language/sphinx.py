"""The general US English trigram that comes with PocketSphinx, as one more source for a pack.

Its binary file is read directly, because PocketSphinx crashes when asked to write this model as ARPA. The file is a
trie from each word back to the words before it, in bit fields, with probabilities as indices into tables.
"""

from pathlib import Path

import numpy as np
import pocketsphinx

from sylcap.language.ngram import UNKNOWN
from sylcap_tools.language.backoff import BackoffModel, Level

MODEL = Path(pocketsphinx.get_model_path("en-us/en-us.lm.bin"))

_HEADER = len("Trie Language Model") + 1
_TABLE_BITS = 16
_LOG_BASE = 1.0001


class SphinxTrigram:
    def __init__(self) -> None:
        data = MODEL.read_bytes()
        unigrams, bigrams, trigrams, _ = np.frombuffer(data, "<u4", 4, _HEADER).tolist()
        tables = np.frombuffer(data, "<f4", 3 << _TABLE_BITS, at := _HEADER + 16).reshape(3, -1)
        first = np.frombuffer(
            data, [("p", "<f4"), ("backoff", "<f4"), ("next", "<u4")], unigrams + 1, at := at + tables.nbytes
        )
        widths = [unigrams.bit_length(), _TABLE_BITS, _TABLE_BITS, trigrams.bit_length()]
        (word2, _, p2, next2), at = _bit_fields(data, at + first.nbytes, bigrams + 1, widths)
        (word3, p3), at = _bit_fields(data, at, trigrams + 1, widths[:2])
        self.words = data[at + 4 :].decode().split("\0")[:unigrams]

        last = np.repeat(np.arange(unigrams), np.diff(first["next"]))
        pairs = np.column_stack([word2[: len(last)], last])
        suffix = np.repeat(np.arange(len(pairs)), np.diff(next2[: len(pairs) + 1]))
        self.ngrams = [np.arange(unigrams)[:, None], pairs, np.column_stack([word3[: len(suffix)], pairs[suffix]])]
        logs = (first["p"][:-1], tables[0][p2[: len(pairs)]], tables[2][p3[: len(suffix)]])
        self.p = [_LOG_BASE ** values.astype(float) for values in logs]

    def model(self, units: dict[str, int], size: int) -> BackoffModel:
        """The n-grams of the words in `units`. The unigrams of the others go to UNKNOWN."""
        unit_of = np.array([units.get(word, UNKNOWN) for word in self.words])
        levels = [Level(np.arange(size), np.bincount(unit_of, self.p[0], size) + 1e-10)]
        for ngrams, p in zip(self.ngrams[1:], self.p[1:], strict=True):
            keys = unit_of[ngrams] @ size ** np.arange(ngrams.shape[1])[::-1]
            rows = np.flatnonzero((unit_of[ngrams] != UNKNOWN).all(axis=1) & (ngrams[:, -1] != self.words.index("<s>")))
            rows = rows[np.unique(keys[rows], return_index=True)[1]]
            rows = rows[levels[-1].find(keys[rows] // size)[0]]
            levels.append(Level(keys[rows], p[rows]))
        return BackoffModel(levels).normalised()


def _bit_fields(data: bytes, at: int, count: int, widths: list[int]) -> tuple[list[np.ndarray], int]:
    """The columns of `count` packed records that start at byte `at`, and the byte after them."""
    size = (count * sum(widths) + 7) // 8
    from_each_byte = np.ndarray(size, "<i8", data, at, strides=(1,))
    bits, columns = np.arange(count) * sum(widths), []
    for width in widths:
        columns.append((from_each_byte[bits >> 3] >> (bits & 7)) & ((1 << width) - 1))
        bits += width
    return columns, at + size + 8
