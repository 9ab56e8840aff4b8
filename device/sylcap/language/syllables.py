"""Splits phone tokens into syllables: one vowel each, and the longest allowed onset before it.

Tokens are bytes, so that one regular expression serves a word on the board and a hundred million phones in the tools.
"""

import re
from collections.abc import Iterable, Sequence

from sylcap.phones import PHONES, VOWELS, token_of

Onset = Sequence[Iterable[str]]  # for each of its places, the phones that may stand there

_CONSONANTS = [phone for phone in PHONES if phone not in VOWELS]
_GLIDES, _LIQUIDS = ("j", "w", "ɥ"), ("l", "ɹ", "ʁ")
_OBSTRUENTS = [phone for phone in _CONSONANTS if phone not in (*_GLIDES, *_LIQUIDS, "m", "n", "ɲ", "ŋ")]

# Orosanu and Jouvet split V V, V xV, Vx xV and Vxx xV.
# But a glide keeps the consonant before it, and a liquid an obstruent.
CLASS_ONSETS: list[Onset] = [
    [_CONSONANTS],
    [_CONSONANTS, _GLIDES],
    [_OBSTRUENTS, _LIQUIDS],
    [_OBSTRUENTS, _LIQUIDS, _GLIDES],
]


def _one_of(phones: Iterable[str], may_start_word: bool) -> str:
    tokens = {token_of(phone, first) for phone in phones for first in (False, may_start_word)}
    return "[" + "".join(f"\\x{token:02x}" for token in sorted(tokens)) + "]"


class Syllabifier:
    def __init__(self, onsets: Iterable[Onset], across_words: bool) -> None:
        first_consonant, first_vowel = _one_of(_CONSONANTS, True), _one_of(VOWELS, True)
        consonant, vowel, phone = (_one_of(phones, across_words) for phones in (_CONSONANTS, VOWELS, PHONES))
        onset = "|".join("".join(_one_of(place, across_words) for place in places) for places in onsets)
        coda = f"{consonant}*?(?:(?!{phone})|(?=(?:{onset})?{vowel}))"
        syllable = f"(?:{first_consonant}{consonant}*{vowel}|{first_vowel}){coda}"
        self._pattern = re.compile(f"{syllable}|{first_consonant}{consonant}*|.".encode(), re.DOTALL)

    def split(self, tokens: bytes) -> list[bytes]:
        """A byte that is no phone, such as a pause, is a boundary and comes out alone. So does a run with no vowel."""
        return self._pattern.findall(tokens)
