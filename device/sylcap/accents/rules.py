"""An accent's file: what each cover symbol stands for, the sound changes that follow, and its own words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from sylcap import config
from sylcap.errors import ModelError
from sylcap.language.pack import ACCENTS_FOLDER
from sylcap.language.spelling import Phones
from sylcap.phones import PHONES, VOWELS

_RULE = re.compile(r"([^>/]+)>([^>/]*)(?:/(.*))?")


@dataclass(frozen=True)
class Description:
    """The keys of the file. With `like`, it holds only what differs from that accent; `rules` are never inherited."""

    title: str
    symbols: dict[str, str]
    like: str = ""
    rules: list[str] = field(default_factory=list)
    heard_as: dict[str, str] = field(default_factory=dict)  # its phones that the models lack, as those that they score
    spelling: Literal["british"] | None = None
    words: dict[str, str] = field(default_factory=dict)  # pronunciations that no rule gives
    vocabulary: dict[str, str] = field(default_factory=dict)  # its words, each with the one that the n-gram knows


def _describe(path: Path) -> Description:
    own = config.load(Description, path)
    if not own.like:
        return own
    if (like := config.load(Description, path.with_stem(own.like))).like:
        raise ModelError(f"{path}: it cannot be like {own.like}, which is itself like another accent")
    tables = {key: getattr(like, key) | getattr(own, key) for key in ("symbols", "heard_as", "words", "vocabulary")}
    return replace(own, spelling=own.spelling or like.spelling, **tables)


class Accent:
    def __init__(self, pack: Path, name: str) -> None:
        self.name, self._path = name, pack / ACCENTS_FOLDER / f"{name}.yaml"
        self.description = described = _describe(self._path)
        self.symbols = {symbol: tuple(phones.split()) for symbol, phones in described.symbols.items()}
        self._heard = {phone: (phone,) for phone in PHONES} | {
            a: tuple(b.split()) for a, b in described.heard_as.items()
        }
        if foreign := {*" ".join(described.heard_as.values()).split()} - {*PHONES}:
            raise ModelError(f"{self._path}: heard_as: {min(foreign)!r} is not one of Sylcap's phones")
        # Each phone is one character to the regular expressions, and # is the edge of the word.
        self._letters = {phone: chr(0x100 + index) for index, phone in enumerate(self._heard)} | {"#": "#"}
        self._phones = {letter: phone for phone, letter in self._letters.items()}
        self.vowels = {phone for phone, heard in self._heard.items() if VOWELS.intersection(heard)}
        self._encode(" ".join(described.symbols.values()).split())
        self._rules = [*map(self._compile, described.rules)]

    def _encode(self, phones: Iterable[str]) -> str:
        try:
            return "".join(self._letters[phone] for phone in phones)
        except KeyError as error:
            raise ModelError(f"{self._path}: {error} is not a phone, nor listed in 'symbols' or 'heard_as'") from None

    def _pattern(self, items: str) -> str:
        classes = {"V": self.vowels, "C": self._heard.keys() - self.vowels}
        return "".join(
            f"[{''.join(self._encode(classes.get(one, [one])) for one in item.rstrip('*').split('|'))}]"
            + "*" * item.endswith("*")
            for item in items.split()
        )

    def finder(self, phones: str, where: str) -> re.Pattern[str]:
        """Finds `phones` in an encoded word, where what is around them is as in "t|d _ V"."""
        before, blank, after = (where.strip() or "_").partition("_")
        if not blank or "*" in before:
            raise ModelError(f"{self._path}: {where.strip()!r} needs a _ for the sound itself, and no * before that")
        return re.compile(f"(?<={self._pattern(before)}){self._pattern(phones)}(?={self._pattern(after)})")

    def encode_word(self, phones: Iterable[str]) -> str:
        return f"#{self._encode(phones)}#"

    def _compile(self, rule: str) -> tuple[re.Pattern[str], str]:
        if not (parts := _RULE.fullmatch(rule)):
            raise ModelError(f"{self._path}: {rule!r} is not a rule such as 't > ts / _ i|y'")
        return self.finder(parts[1], parts[3] or ""), self._encode(parts[2].split())

    def forms(self, word: str, listed: Iterable[Phones]) -> list[Phones]:
        """The lexicon's forms of a lower-case word, unless this accent has its own."""
        return [tuple(own.split())] if (own := self.description.words.get(word)) else [*listed]

    def expand(self, form: Iterable[str]) -> Phones:
        """A pronunciation with each cover symbol replaced by this accent's phones."""
        return tuple(phone for symbol in form for phone in self.symbols.get(symbol, (symbol,)))

    def say(self, form: Iterable[str]) -> Phones:
        """How this accent says a word of the lexicon, in IPA."""
        word = self.encode_word(self.expand(form))
        for pattern, replacement in self._rules:
            word = pattern.sub(replacement, word)
        return tuple(self._phones[letter] for letter in word[1:-1])

    def heard(self, form: Iterable[str]) -> Phones:
        """The same, in the phones that the models score."""
        return tuple(heard for phone in self.say(form) for heard in self._heard[phone])
