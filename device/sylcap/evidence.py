"""How well written words fit a phrase's phone scores.

A fit is an array: for each number of frames, the score of the best CTC path that has said the words by then. Scores
count from the best token of each frame, so a fit's maximum says how much the words cost, whatever may follow them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sylcap.features import Floats
from sylcap.language.spelling import Phones
from sylcap.phones import BLANK, token_of

WORST_FIT = 2.0  # nats a phone, below the model's own best path; beyond it, a text is not what was said

_FLOOR = 9.0  # no one frame may cost more, since the phone model is sometimes sure and wrong
_OTHER_EDGE = 2.0  # the cost of hearing a word start where the text has none, or the reverse


@dataclass(frozen=True)
class Placed:
    phones: Phones
    start: int
    end: int
    spans: tuple[tuple[int, int], ...] = ()  # each phone's first frame, and the one after its last


@dataclass(frozen=True)
class Found:
    first: int  # the number of the first word
    words: list[Placed]
    cost: float

    @property
    def fits(self) -> bool:
        """Or else the words are not what was said."""
        return self.cost < WORST_FIT * sum(len(word.phones) for word in self.words)


class Evidence:
    def __init__(self, logp: Floats) -> None:
        inner, first = logp[:, 1::2], logp[:, 2::2]
        eased = logp.astype(np.float64)
        eased[:, 1::2], eased[:, 2::2] = np.maximum(inner, first - _OTHER_EDGE), np.maximum(first, inner - _OTHER_EDGE)
        costs = np.maximum(eased - eased.max(axis=1, keepdims=True), -_FLOOR)
        # With running sums, a token's best stretch of frames is a running maximum, and no loop over frames is needed.
        self._sums = np.pad(costs, ((1, 0), (0, 0))).cumsum(axis=0).T.copy()
        self.nothing = self._sums[BLANK]

    def _phone(self, fit: np.ndarray, phone: str, first: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The new fit, and the two arrays whose maxima chose the phone's last frame and its first."""
        sums = self._sums[token_of(phone, first)]
        began, ended = fit - sums, sums - self.nothing
        ended[1:] += np.maximum.accumulate(began[:-1])
        ended[0] = -np.inf
        return self.nothing + np.maximum.accumulate(ended), ended, began

    def _say(self, fit: np.ndarray, phones: Phones) -> np.ndarray:
        for index, phone in enumerate(phones):
            fit = self._phone(fit, phone, index == 0)[0]
        return fit

    def extend(self, fit: np.ndarray, ways: Sequence[Phones]) -> np.ndarray:
        """The fit after one more word, said in the best of `ways`."""
        return self._say(fit, ways[0]) if len(ways) == 1 else np.max([self._say(fit, way) for way in ways], axis=0)

    def place(self, fit: np.ndarray, ways: Sequence[Phones], by: int) -> Placed:
        """How and when the word after `fit` was said, if it was over by frame `by`."""
        phones, choices = max(ways, key=lambda way: self._say(fit, way)[by]), []
        for index, phone in enumerate(phones):
            fit, ended, began = self._phone(fit, phone, index == 0)
            choices.append((ended, began))
        spans = []
        for ended, began in reversed(choices):
            end = max(1, int(ended[: by + 1].argmax()))
            spans.append((by := int(began[:end].argmax()), end))
        return Placed(phones, by, spans[0][0] + 1 if spans else by, tuple(spans[::-1]))

    def find(self, words: Sequence[Sequence[Phones]], first: int = 0, jump: float = np.inf) -> "Found":
        """The words that fill the phrase, each as its ways to say it.

        With a cost to `jump`, they are the best run of `words`, which costs that much unless it starts at `first`.
        """
        fit, fits, openings, ends = self.nothing - np.inf, [], [], [-np.inf]
        for index, ways in enumerate(words):
            openings.append(self.nothing - (jump if index != first else 0))
            fits.append(np.maximum(fit, openings[-1]))
            ends.append((fit := self.extend(fits[-1], ways))[-1])
        index = end = len(words) if jump == np.inf else int(np.argmax(ends))
        placed, by = list[Placed](), len(self.nothing) - 1
        while ends[end] > -np.inf and index and (not placed or fits[index][by] > openings[index][by]):
            placed.append(self.place(fits[index := index - 1], words[index], by))
            by = placed[-1].start
        return Found(index, placed[::-1], -float(ends[end]))
