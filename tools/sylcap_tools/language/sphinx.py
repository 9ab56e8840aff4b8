"""The general US English trigram that comes with PocketSphinx, as one more source for a pack.

Its binary file is read directly, because PocketSphinx crashes when asked to write this model as ARPA. The file is a
trie from each word back to the words before it, in bit fields, with probabilities as indices into tables.
"""

from pathlib import Path

import numpy as np
import pocketsphinx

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
        start = self.words.index("<s>")
        for order in (1, 2):
            spoken = self.ngrams[order][:, -1] != start
            self.ngrams[order], self.p[order] = self.ngrams[order][spoken], self.p[order][spoken]


def _bit_fields(data: bytes, at: int, count: int, widths: list[int]) -> tuple[list[np.ndarray], int]:
    """The columns of `count` packed records that start at byte `at`, and the byte after them."""
    size = (count * sum(widths) + 7) // 8
    from_each_byte = np.ndarray(size, "<i8", data, at, strides=(1,))
    bits, columns = np.arange(count) * sum(widths), []
    for width in widths:
        columns.append((from_each_byte[bits >> 3] >> (bits & 7)) & ((1 << width) - 1))
        bits += width
    return columns, at + size + 8
