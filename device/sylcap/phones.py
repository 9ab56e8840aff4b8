"""The one IPA inventory that every language shares, and how the phone models number it.

Token 0 is the CTC blank. Each phone then has two tokens: one for inside a word, and the next for the start of a
word. So the models also hear where words begin, which tells "a nice" from "an ice" and puts spaces between syllables.
"""

from collections.abc import Iterable

_VOWELS = "ɑ æ ʌ ə ɔ aʊ aɪ ɛ ɝ eɪ ɪ i oʊ ɔɪ ʊ u a e o y ø œ ɑ̃ ɛ̃ ɔ̃ œ̃"
_CONSONANTS = "b tʃ d ð f ɡ h dʒ k l m n ŋ p ɹ s ʃ t θ v w j z ʒ ɥ ɲ ʁ"

VOWELS = frozenset(_VOWELS.split())
PHONES = (*_VOWELS.split(), *_CONSONANTS.split())
BLANK = 0
TOKEN_COUNT = 1 + 2 * len(PHONES)

_INDEX = {phone: index for index, phone in enumerate(PHONES)}


def token_of(phone: str, starts_word: bool = False) -> int:
    return 1 + 2 * _INDEX[phone] + starts_word


def tokens_of_word(phones: Iterable[str]) -> tuple[int, ...]:
    return tuple(token_of(phone, index == 0) for index, phone in enumerate(phones))


def phone_of(token: int) -> str:
    return PHONES[(token - 1) // 2]


def starts_word(token: int) -> bool:
    return token % 2 == 0
