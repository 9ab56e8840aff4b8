"""An n-gram that has learnt from corrections: each right word is likelier, most of all beside the same neighbours."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise
from math import exp, log

from sylcap.language.ngram import UNKNOWN, Context, LanguageModel

_USES = 1 / 2500  # the share of running words that one correction vouches for
_TRUST = 0.6  # in that, since the n-gram's context already favours the word where it fits
_PAIR, _FEW_PAIRS = 0.3, 3  # the most that corrected pairs take of what follows a word, and how soon


class Corrected:
    def __init__(self, model: LanguageModel, runs: Sequence[Sequence[int]]) -> None:
        """Each of `runs` is the right units, between their two neighbours. `model` is one of words."""
        self._score, self.start, self.is_between_words = model.score, model.start, model.is_between_words
        counts = Counter(unit for run in runs for unit in run[1:-1] if unit > UNKNOWN)
        pairs = Counter(pair for run in runs for pair in pairwise(run) if min(pair) > UNKNOWN)
        firsts = Counter(first for first, _ in pairs.elements())
        self._pairs: dict[tuple[int, ...], float] = {
            pair: _PAIR * count / (firsts[pair[0]] + _FEW_PAIRS) for pair, count in pairs.items()
        }
        self._gains = {second: 1.0 for _, second in pairs} | {
            unit: (1 + _USES * count / exp(model.score(((), None), unit)[0])) ** _TRUST
            for unit, count in counts.items()
        }

    def score(self, state: tuple[Context, Context | None], unit: int) -> tuple[float, Hashable]:
        scored = self._score(state, unit)
        if unit not in self._gains:
            return scored
        likely = exp(scored[0]) * self._gains[unit] + self._pairs.get((*state[0][-1:], unit), 0)
        return min(0, log(likely)), scored[1]
