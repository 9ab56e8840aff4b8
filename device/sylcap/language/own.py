"""The wearer's own words, as a second small lexicon that the search walks beside the pack's."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from copy import copy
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
# A word that was only typed as a correction costs more: in the voice whose line it was in, if that was nobody's known
# voice, and in any other. The last keeps four fifths of what such words gain, and hardly ever matches by chance.
_TYPED_COST, _ANYONES_COST, _ANOTHERS_COST = 2.5, 5.0, 7.5

Typed = Mapping[str, Collection[str | None]]  # the talkers in whose lines each was typed; None is one not enrolled


class OwnWords(Lexicon):
    def __init__(self, words: Mapping[str, Sequence[Phones]], model: LanguageModel, typed: Typed | None = None) -> None:
        """Units count from 1, so that the search can tell them from the pack's by their sign."""
        units = [Unit(), *(Unit([bytes(tokens_of_word(way)) for way in ways], name) for name, ways in words.items())]
        shared = _COST_PER_WORD * log(len(words)) - _BONUS
        self._typed = {unit: typed[name] for unit, name in enumerate(words, 1) if typed and name in typed}
        self._costs = self._least_costs = [0.0] + [
            shared + _COST_PER_PHONE * max(0, _SHORT - len(ways[0])) + _TYPED_COST * (unit in self._typed)
            for unit, ways in enumerate(words.values(), 1)
        ]
        arrays = lexicon_arrays(units, [_LEAST_LOGP - cost for cost in self._costs])
        super().__init__({name: memoryview(array) for name, array in arrays.items()})
        self._model = model
        self.find = self._find

    def said_by(self, talker: str | None) -> "OwnWords":
        """The same words, as likely as they are from that enrolled talker, or from anyone else."""
        other = copy(self)
        other._costs = [*self._least_costs]
        for unit, talkers in self._typed.items():
            if not talker or talker not in talkers:
                other._costs[unit] += (_ANYONES_COST if None in talkers else _ANOTHERS_COST) - _TYPED_COST
        return other

    def _find(self, token: int, start: int, end: int, /) -> int:
        """The phone models often hear a word start in the middle of a name that they never met."""
        return self.open_tokens.find(token - (start > 1 and starts_word(token)), start, end)

    def score(self, state: Hashable, unit: int) -> tuple[float, Hashable]:
        logp, following = self._model.score(state, UNKNOWN)
        return max(logp, _LEAST_LOGP) - self._costs[unit], following
