"""Guesses how a new word is said: from the lexicon if it is there, and else from its letters."""

import unicodedata
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from heapq import nlargest
from itertools import chain, product

from sylcap.errors import SylcapError, WordError
from sylcap.language.arrays import map_arrays
from sylcap.language.ngram import BOUNDARY, Context, Ngram
from sylcap.language.pack import Pack
from sylcap.language.spelling import Phones
from sylcap.phones import phone_of

LETTERS_FILE = "letters.ngram"  # its units are a letter with its phones, named as "x k s" is

_WIDTH = 24
_MOST_WAYS = 6
_LEAST_LIKELY = 6.0  # nats below the best guess

_Way = tuple[float, Phones]


class Guesser:
    def __init__(self, pack: Pack) -> None:
        self._pack, self.lang = pack, pack.folder.name

    def parts(self, text: str) -> list[str]:
        return self._pack.lexicon.parts(text, self._pack.joins)

    def guess(self, text: str, respelled: bool = False, from_letters: bool = True) -> list[Phones]:
        """The likeliest pronunciations, best first. `respelled` text may also be as Sylcap sounds words out."""
        parts = self.parts(text)
        ways: list[Phones] = []
        if respelled and not all(map(self._pack.lexicon.ways_to_say, parts)):
            with suppress(SylcapError):
                ways.append(self._pack.spelling.sound_out(text))
        try:
            joined: list[_Way] = [(0.0, ())]
            for part in parts:
                known = [(0.0, tuple(map(phone_of, tokens))) for tokens in self._pack.lexicon.ways_to_say(part)]
                pairs = product(joined, known or (self._from_letters(part) if from_letters else []))
                joined = nlargest(_MOST_WAYS, ((a + b, x + y) for (a, x), (b, y) in pairs), key=lambda way: way[0])
            ways += [phones for _, phones in joined]
        except WordError:
            if not any(ways):
                raise
        if not any(ways):
            raise WordError(f"{text!r} has no sounds; spell what it sounds like")
        return [*dict.fromkeys(filter(None, ways))][:_MOST_WAYS]

    @cached_property
    def _letters(self) -> tuple[Ngram, dict[str, list[tuple[int, Phones]]]]:
        if not (path := self._pack.folder / LETTERS_FILE).exists():
            raise WordError(f"{self._pack.folder} cannot guess words; respell what it sounds like, as in kap-shun")
        sounds = defaultdict(list)
        for unit, name in enumerate(str(map_arrays(path)["names"], "utf-8").split("\n")):
            letter, *phones = name.split()
            sounds[letter].append((unit, tuple(phones)))
        return Ngram(path), dict(sounds)

    def _from_letters(self, word: str) -> list[_Way]:
        model, sounds = self._letters
        bare = chain(*(letter if letter in sounds else _without_accent(letter) for letter in word))
        beam: dict[tuple[Phones, Context], float] = {((), model.start): 0.0}
        for letter in bare:
            if letter not in sounds:
                raise WordError(f"cannot guess how {letter!r} is said in {word!r}; spell what it sounds like")
            grown = {}
            for ((phones, state), total), (unit, more) in product(reversed(beam.items()), sounds[letter]):
                logp, following = model.score(state, unit)
                grown[phones + more, following] = total + logp
            beam = dict(nlargest(_WIDTH, grown.items(), key=lambda item: item[1]))
        ranked = sorted(((total + model.score(state, BOUNDARY)[0], way) for (way, state), total in beam.items()))
        best = {way: total - ranked[-1][0] for total, way in ranked}
        return [(total, way) for way, total in best.items() if total > -_LEAST_LIKELY]


def _without_accent(letter: str) -> str:
    plain = {"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"}.get(letter, letter.casefold())
    return "".join(part for part in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(part))
