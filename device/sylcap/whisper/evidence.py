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

_FLOOR = 9.0  # no one frame may cost more, since the phone model is sometimes sure and wrong
_OTHER_EDGE = 2.0  # the cost of hearing a word start where the text has none, or the reverse


@dataclass(frozen=True)
class Placed:
    phones: Phones
    start: int
    end: int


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
        starts = []
        for ended, began in reversed(choices):
            starts.append(by := int(began[: max(1, ended[: by + 1].argmax())].argmax()))
        return Placed(phones, by, starts[0] + 1 if starts else by)
