"""Language models: a start state, and one scoring step. Scores are natural logarithms."""

from bisect import bisect_left
from collections.abc import Hashable
from math import inf
from pathlib import Path
from typing import Any, Protocol

from sylcap.language.arrays import map_arrays

BOUNDARY = 0  # the unit that stands between sentences: <s> as a context, </s> as a prediction
UNKNOWN = 1  # any word outside the vocabulary

Context = tuple[int, ...]


class LanguageModel(Protocol):
    @property
    def start(self) -> Hashable: ...

    def score(self, state: Any, unit: int) -> tuple[float, Hashable]: ...

    def is_between_words(self, state: Any) -> bool:
        """Whether the next unit must start one."""


class Ngram:
    """A back-off n-gram, stored as a trie whose nodes are numbered level by level; the unigram of unit `n` is node `n`.

    A state holds the nodes of the contexts that match the history, longest first.
    """

    def __init__(self, path: Path) -> None:
        self.arrays = arrays = map_arrays(path)  # a file may hold more, and mapping it again would count it twice
        self._unit, self._first_child = arrays["unit"], arrays["first_child"]
        self._logp, self._logp_values = arrays["logp"], arrays["logp_values"].tolist()
        self._backoff, self._backoff_values = arrays["backoff"], arrays["backoff_values"].tolist()
        self._contexts = len(self._backoff)  # the highest order's nodes come last, and are nobody's context
        self.size: int = self._first_child[0]
        self.start: Context = (BOUNDARY,)

    def score(self, state: Context, unit: int) -> tuple[float, Context]:
        units, first_child = self._unit, self._first_child
        logp, found, following = 0.0, None, []
        for context in state:
            end = first_child[context + 1]
            node = bisect_left(units, unit, first_child[context], end)
            if node < end and units[node] == unit:
                found = found or node
                if node < self._contexts and (
                    first_child[node] < first_child[node + 1] or self._backoff_values[self._backoff[node]]
                ):
                    following.append(node)
            elif not found:
                logp += self._backoff_values[self._backoff[context]]
        return logp + self._logp_values[self._logp[found or unit]], (*following, unit)

    def is_between_words(self, state: Context) -> bool:
        return False


class OpenVocabulary:
    """Words, and syllables for whatever is not one.

    Units are the words and then the syllables. A run of syllables is one UNKNOWN to the word model, and is scored
    by a model of how words are made of syllables, in which BOUNDARY is the edge of the word.
    """

    def __init__(self, words: Ngram, syllables: Ngram, first_inner: int, unknown_cost: float) -> None:
        """Units from `first_inner` on are the syllables that cannot start a word."""
        self._words, self._syllables = words, syllables
        self._first_inner, self._unknown_cost = first_inner, unknown_cost
        self.start: tuple[Context, Context | None] = (words.start, None)

    def is_between_words(self, state: tuple[Context, Context | None]) -> bool:
        return state[1] is None

    def score(self, state: tuple[Context, Context | None], unit: int) -> tuple[float, tuple[Context, Context | None]]:
        words, run = state
        syllable = unit - self._words.size
        if unit >= self._first_inner:
            if run is None:
                return -inf, state
            logp, run = self._syllables.score(run, syllable)
            return logp, (words, run)
        ending = self._syllables.score(run, BOUNDARY)[0] if run else 0.0
        if syllable < 0:
            logp, words = self._words.score(words, unit)
            return ending + logp, (words, None)
        logp, words = self._words.score(words, UNKNOWN)
        opening, run = self._syllables.score(self._syllables.start, syllable)
        return ending + logp + opening - self._unknown_cost, (words, run)
