"""The wearer's own words, as a second small lexicon that the search walks beside the pack's."""

from collections.abc import Container, Hashable, Mapping, Sequence
from math import log

from sylcap.language.lexicon import Lexicon
from sylcap.language.ngram import UNKNOWN, LanguageModel
from sylcap.language.spelling import Phones
from sylcap.language.tree import Unit, lexicon_arrays
from sylcap.phones import starts_word, tokens_of_word

# An own word is as likely as any unknown word would be there, but never less than this,
_LEAST_LOGP = -6.0
_BONUS = 1.5  # plus this,
_COST_PER_WORD = 0.5  # less this much of the logarithm of their number,
_SHORT, _COST_PER_PHONE = 5, 1.5  # and less for each phone that it is short: such words match by chance
_TYPED_COST = 2.5


class OwnWords(Lexicon):
    def __init__(self, words: Mapping[str, Sequence[Phones]], model: LanguageModel, typed: Container[str] = ()) -> None:
        """Units count from 1, so that the search can tell them from the pack's by their sign.

        Those that were only `typed` as a correction are less expected than those that were added.
        """
        units = [Unit(), *(Unit([bytes(tokens_of_word(way)) for way in ways], name) for name, ways in words.items())]
        shared = _COST_PER_WORD * log(len(words)) - _BONUS
        self._costs = [0.0] + [
            shared + _COST_PER_PHONE * max(0, _SHORT - len(ways[0])) + _TYPED_COST * (name in typed)
            for name, ways in words.items()
        ]
        arrays = lexicon_arrays(units, [_LEAST_LOGP - cost for cost in self._costs])
        super().__init__({name: memoryview(array) for name, array in arrays.items()})
        self._model = model
        self.find = self._find

    def _find(self, token: int, start: int, end: int, /) -> int:
        """The phone models often hear a word start in the middle of a name that they never met."""
        return self.open_tokens.find(token - (start > 1 and starts_word(token)), start, end)

    def score(self, state: Hashable, unit: int) -> tuple[float, Hashable]:
        logp, following = self._model.score(state, UNKNOWN)
        return max(logp, _LEAST_LOGP) - self._costs[unit], following
