"""Word errors as in Figure 3 of Brousseau and Fox: without homonyms, and then without unknown words too."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from sylcap.language.lexicon import Lexicon
from sylcap.phones import phone_of


class Forgiver:
    def __init__(self, lexicon: Lexicon, fold: Callable[[Iterable[str]], list[str]]) -> None:
        @cache
        def sounds(word: str) -> set[tuple[str, ...]]:
            return {tuple(fold(map(phone_of, tokens))) for tokens in lexicon.ways_to_say(word)}

        self._sounds = sounds

    def count(self, said: Sequence[str], shown: Sequence[str]) -> list[tuple[int, int]]:
        """For each of the two, the errors and the words that they are out of."""
        unknown = {word for word in said if word.replace("'", "").isalpha() and not self._sounds(word)}
        return [
            (self._distance(said, shown, left_out), sum(word not in left_out for word in said))
            for left_out in (set[str](), unknown)
        ]

    def _distance(self, said: Sequence[str], shown: Sequence[str], left_out: set[str]) -> int:
        """A word that is left out may be shown as one word or as none."""
        row = [*range(len(shown) + 1)]
        for word in said:
            cost = word not in left_out
            above, row = row, [row[0] + cost]
            for place, other in enumerate(shown):
                differs = cost and word != other and self._sounds(word).isdisjoint(self._sounds(other))
                row.append(min(above[place] + differs, above[place + 1] + cost, row[-1] + 1))
        return row[-1]
