"""Syllables, and how they are respelled for someone who knows no phonetics: k æ p ʃ ə n is "kap-shun"."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from sylcap.config import plain
from sylcap.errors import SylcapError
from sylcap.language.syllables import Syllabifier
from sylcap.phones import phone_of, tokens_of_word

Phones = tuple[str, ...]

_APART = "'"  # keeps letters from being read together: t h is "t'h", since "th" is θ


class Spelling:
    def __init__(self, letters: dict[str, str], onsets: Iterable[str], endings: dict[str, str] | None = None) -> None:
        """`letters` spells each phone, and some runs of phones. `onsets` may start a syllable. Spaces part phones.

        `endings` has other letters for a phone that ends a syllable.
        """
        self._endings = {tuple(phone.split()): spelling for phone, spelling in (endings or {}).items()}
        self._letters = {tuple(phones.split()): spelling for phones, spelling in letters.items()}
        spellings = [*self._letters.items(), *self._endings.items()]
        self._phones = {spelling: phones for phones, spelling in reversed(spellings)}
        self._longest_first = re.compile("|".join(map(re.escape, sorted(self._phones, key=len, reverse=True))))
        self._onsets = [[[phone] for phone in onset.split()] for onset in onsets]
        self.phones = [phones[0] for phones in self._letters if len(phones) == 1]

    @cached_property
    def syllabifier(self) -> Syllabifier:
        return Syllabifier(self._onsets, across_words=False)

    def syllabify(self, phones: Sequence[str]) -> list[Phones]:
        """The syllables of one word."""
        return [tuple(map(phone_of, tokens)) for tokens in self.syllabifier.split(bytes(tokens_of_word(phones)))]

    def respell(self, syllables: Iterable[Phones]) -> str:
        return "-".join(map(self._respell_syllable, syllables))

    def respell_word(self, phones: Sequence[str]) -> str:
        return self.respell(self.syllabify(phones))

    def _respell_syllable(self, phones: Phones) -> str:
        text, done = "", 0
        while done < len(phones):
            end = next(end for end in range(len(phones), done, -1) if phones[done:end] in self._letters)
            letters = self._endings.get(phones[done:]) or self._letters[phones[done:end]]
            text += (
                letters if self._read(text + letters) == self._read(text) + self._read(letters) else _APART + letters
            )
            done = end
        return text

    def _read(self, text: str) -> Phones:
        return tuple(phone for letters in self._longest_first.findall(text) for phone in self._phones[letters])

    def sound_out(self, text: str) -> Phones:
        """The phones of respelled text: the reverse of `respell`."""
        text = plain(text).lower()
        if stray := re.sub(rf"[-\s{_APART}]", "", self._longest_first.sub("", text)):
            raise SylcapError(f"{text!r} is not a respelling: {stray[0]!r} stands for no sound there")
        return self._read(text)
