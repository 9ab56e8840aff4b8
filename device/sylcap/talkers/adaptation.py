"""The two ways in which a talker's profile changes what the review hears: a warp before it, and a layer after it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sylcap.features import BAND_EDGES, BANDS, Floats
from sylcap.phones import BLANK, tokens_of_word

if TYPE_CHECKING:
    from sylcap.evidence import Placed

_RATE = 0.6  # of learning; each line is seen once
_LESSON_FRAMES = 6  # small enough to store, and no worse than all of them
_BYTE = 400  # scales a part of a direction to a signed byte

_BARKS = 26.81 * BAND_EDGES[1:-1] / (1960 + BAND_EDGES[1:-1])  # Traunmüller's scale, but for a constant


def warp(mel: Floats, barks: float) -> Floats:
    """Log-mel rows as they would be if the voice's resonances were that much lower."""
    if not barks:
        return mel
    below, share = np.divmod(np.interp(_BARKS + barks, _BARKS, np.arange(BANDS)), 1)
    lower, upper = mel[:, below.astype(int)], mel[:, np.minimum(below.astype(int) + 1, BANDS - 1)]
    return lower + share.astype(np.float32) * (upper - lower)


def directions(frames: Floats) -> Floats:
    """The encoder's frames of one line, without what they all share, which is mostly the room and the microphone."""
    centred = frames - frames.mean(axis=0)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6)


def in_bytes(towards: Floats) -> np.ndarray:
    return (towards * _BYTE).round().clip(-127, 127).astype(np.int8)


def adapt(logp: Floats, frames: Floats, weights: np.ndarray) -> Floats:
    scores = logp + directions(frames) @ weights.astype(np.float32)
    return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)


@dataclass(frozen=True)
class Lesson:
    """One step down the gradient of the cross-entropy: the frames that were most wrong, and their errors."""

    directions: np.ndarray  # in signed bytes
    errors: np.ndarray

    @staticmethod
    def of(logp: Floats, towards: np.ndarray, said: list["Placed"], sure: slice = slice(None)) -> "Lesson":
        """`towards` is the frames' directions in bytes, and `said` the words that were really spoken in them.

        Only the frames in `sure` are learnt from.
        """
        targets, errors = np.full(len(logp), BLANK), np.exp(logp)
        for word in said:
            for token, (first, end) in zip(tokens_of_word(word.phones), word.spans, strict=True):
                targets[first:end] = token
        errors[np.arange(len(logp)), targets] -= 1
        worst = np.arange(len(logp))[sure][np.argsort(errors[sure].min(axis=1))[:_LESSON_FRAMES]]
        return Lesson(towards[worst], errors[worst].astype(np.float16))

    def change(self) -> Floats:
        """What it adds to a talker's weights."""
        return self.directions.T.astype(np.float32) @ (self.errors.astype(np.float32) * (-_RATE / _BYTE))
