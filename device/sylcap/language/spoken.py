"""How any written word is said, with its digits and hyphens, and which of the n-gram's units it stands for."""

from functools import lru_cache

from sylcap.errors import WordError
from sylcap.language.guess import Guesser
from sylcap.language.numbers import NUMBER, readings
from sylcap.language.pack import Pack
from sylcap.language.spelling import Phones

_REMEMBERED = 2000


class Spoken:
    def __init__(self, pack: Pack) -> None:
        self._pack, self._guesser = pack, Guesser(pack)
        self.ways, self.units = lru_cache(_REMEMBERED)(self._ways), lru_cache(_REMEMBERED)(self._units)

    def _in_words(self, text: str) -> str:
        """A sign may stand alone, as in "10 %"."""
        return " ".join(self._pack.symbols.get(part, part) if part not in ".," else part for part in text.split())

    def _units(self, word: str) -> list[int]:
        said = NUMBER.sub(lambda found: f" {readings(found, self._guesser.lang, self._pack.symbols)[0]} ", word)
        return [*map(self._pack.lexicon.unit_written, self._guesser.parts(self._in_words(said)))]

    def _ways(self, word: str, guess: bool) -> list[Phones]:
        """Without `guess`, only what is quick to find."""
        if found := NUMBER.search(word):
            start, end = word[: found.start()], word[found.end() :]
            said = readings(found, self._guesser.lang, self._pack.symbols)
            return [way for text in said for way in self.ways(f"{start} {text} {end}", guess)[:2]][:8]
        try:
            return self._guesser.guess(self._in_words(word), from_letters=guess)[:4]
        except WordError:
            return []
