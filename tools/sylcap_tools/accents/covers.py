"""Puts cover symbols in a dictionary's pronunciations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from sylcap import config
from sylcap.accents.rules import Accent
from sylcap.errors import SylcapError
from sylcap.language.lexicon import MOST_ACCENTS
from sylcap.language.pack import installed_accents
from sylcap.phones import VOWELS
from sylcap_tools.language.pronounce import Pronunciation, espeak

SYMBOLS_FILE = "covers.yaml"

_GUIDE_VOWEL = re.compile("j?[aeiouAEIOUV03@]")


@dataclass(frozen=True)
class Symbol:
    guide: list[str] = field(default_factory=list)
    spelt: str = ""
    where: str = ""


@dataclass(frozen=True)
class Symbols:
    """The keys of covers.yaml."""

    base: str
    symbols: dict[str, Symbol]
    guide_voice: str | None = None
    heard_words: int = 5000  # the rarer ones are listened for only as the dictionary says them
    british_words: Path | None = None  # a spelling dictionary
    respelt: dict[str, str] = field(default_factory=dict)


class Coverer:
    def __init__(self, pack: Path) -> None:
        self.table = table = config.load(Symbols, pack / SYMBOLS_FILE)
        self.accents = [Accent(pack, name) for name in installed_accents(pack)]
        self.base = base = Accent(pack, table.base)
        if len(self.accents) > MOST_ACCENTS:
            raise SylcapError(f"{pack} has more than {MOST_ACCENTS} accents")
        for accent in self.accents:
            if odd := accent.symbols.keys() ^ table.symbols.keys():
                raise SylcapError(f"{accent.name} and {SYMBOLS_FILE} differ in the symbol {min(odd)}")
        self._finders = {
            name: base.finder(" ".join(base.symbols[name]), it.where) for name, it in table.symbols.items()
        }

    def cover(self, lexicon: Mapping[str, Sequence[Pronunciation]]) -> dict[str, list[Pronunciation]]:
        voice, words = self.table.guide_voice, [*lexicon]
        guides = espeak(words, voice, "-x") if voice else [""] * len(words)
        return {
            word: [self._cover(word, way, guide) for way in lexicon[word]]
            for word, guide in zip(words, guides, strict=True)
        }

    def _cover(self, word: str, way: Pronunciation, guide: str) -> Pronunciation:
        form, vowels, encoded = [*way], _guide_vowels(way, guide), self.base.encode_word(way)
        for name, symbol in self.table.symbols.items():
            for found in self._finders[name].finditer(encoded):
                place = found.start() - 1
                fits = not symbol.guide or not {*symbol.guide}.isdisjoint(vowels.get(place, ()))
                if fits and form[place] == way[place] and re.search(symbol.spelt, word):
                    form[place] = name
        return tuple(form)


def _guide_vowels(way: Pronunciation, guide: str) -> dict[int, tuple[str, str]]:
    """For the places of `way` that hold a vowel, the guide's vowel there: alone, and with any j before it."""
    sounds = [sound for sound in re.split("[_ ]", re.sub("[',%=;]", "", guide)) if sound and sound[0] != "r"]
    places = [place for place, phone in enumerate(way) if phone not in ("ɹ", "j")]
    kept = [index for index, sound in enumerate(sounds) if sound != "j"]
    shapes = [way[place] in VOWELS for place in places], [bool(_GUIDE_VOWEL.match(sounds[index])) for index in kept]
    return {
        places[block.a + step]: (sounds[index], "".join(sounds[max(0, index - 1) : index + 1]))
        for block in Levenshtein.opcodes(*shapes).as_matching_blocks()
        for step, index in enumerate(kept[block.b : block.b + block.size])
    }
