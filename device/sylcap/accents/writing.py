"""Gives the search's words an accent's spelling, vocabulary and IPA."""

import re

from sylcap.accents.covers import Covers
from sylcap.accents.rules import Accent
from sylcap.language.lexicon import Lexicon
from sylcap.language.spelling import Phones
from sylcap.phones import phone_of

_REMEMBERED = 200  # words; the open line is written again and again


class Writing:
    def __init__(self, lexicon: Lexicon, covers: Covers, accent: Accent, british: bool, joins: bool) -> None:
        self._lexicon, self._covers, self.accent, self._british, self._joins = lexicon, covers, accent, british, joins
        self._remembered: dict[tuple[str, Phones], tuple[str, Phones]] = {}

    def write(self, text: str, phones: Phones) -> tuple[str, Phones]:
        """`phones` are as the models heard the word. With no `text`, only the accent's sound changes are made."""
        if not (written := self._remembered.get((text, phones))):
            if len(self._remembered) > _REMEMBERED:
                self._remembered.clear()
            written = self._remembered[text, phones] = self._write(text, phones)
        return written

    def _write(self, text: str, phones: Phones) -> tuple[str, Phones]:
        form: list[str] = []
        for part in self._lexicon.parts(text, self._joins):
            entry = self._covers[self._lexicon.unit_written(part)]
            listed = entry.forms or [(tuple(map(phone_of, way)), "") for way in self._lexicon.ways_to_say(part)]
            own = [(it, "") for it in self.accent.forms(part, [])]
            # A word that was heard as the dictionary has it is still given in this accent.
            ways = [
                (way, it, word)
                for it, word in [*own, *listed]
                for way in (self.accent.heard(it), *[self._covers.base.expand(it)] * (not word))
                if way == phones[: len(way)]
            ]
            way, said, word = max(ways, key=lambda found: len(found[0]), default=((), (), ""))
            form, phones = [*form, *(own[0][0] if own and ways and not word else said)], phones[len(way) :]
            if other := word or entry.respelt * self._british:
                text = _swap(text, part, other)
        return text, self.accent.say([*form, *phones])


def _swap(text: str, old: str, new: str) -> str:
    def in_its_case(found: re.Match[str]) -> str:
        return new[0].upper() + new[1:] if found[0].istitle() else new

    return re.sub(rf"(?i)(?<!\w){re.escape(old)}(?!\w)", in_its_case, text, count=1)
