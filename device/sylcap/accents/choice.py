"""Which accent the pack is set to: an enrolled talker's own, or else the one that was asked for or is recognised."""

import re
from typing import TYPE_CHECKING

from sylcap import config
from sylcap.errors import ModelError
from sylcap.language.pack import Pack, installed_accents, installed_languages
from sylcap.lines import Passage
from sylcap.settings import Settings
from sylcap.wearer.talkers import Profile

if TYPE_CHECKING:
    from sylcap.accents.recogniser import Recogniser

AUTO = "auto"

_KEPT = 0.8  # of the evidence, from one line of a turn to the next
_SURE = 1.5  # the lead in evidence that it takes to switch


def named_accent(settings: Settings) -> str | None:
    """The setting as its file is named, or "auto". An accent of another language waits for that language."""
    if not settings.accent or not settings.has_accent:
        return None
    accents = {lang: installed_accents(settings.models / lang) for lang in installed_languages(settings.models)}
    names = {name.lower(): name for own in accents.values() for name in own} | {AUTO: AUTO, "none": ""}
    name = names[config.choose(re.sub(r"(?i)(?<=^en.)uk", "gb", settings.accent), names, "accent")]
    return name if name in (AUTO, *accents.get(settings.lang.lower(), [])) else None


class AccentChoice:
    def __init__(self, settings: Settings, pack: Pack, review_checksum: str | None) -> None:
        self._accent = named_accent(settings)
        self._recogniser: Recogniser | None = None
        self._evidence: dict[str, float] = {}
        self.problem: str | None = None
        if self._accent == AUTO:
            from sylcap.accents import recogniser  # only now, since imports cost memory

            self._accent = None
            try:
                self._recogniser = recogniser.Recogniser(pack.folder, review_checksum)
            except ModelError as error:
                self.problem = f"accents are not being recognised: {error}"
        pack.spelt_as = self._accent  # the reader's, whoever speaks
        self.set(pack, None)

    def hear(self, line: Passage, new_talker: bool) -> None:
        if not self._recogniser or line.frames is None:
            return
        kept = 0 if new_talker else _KEPT
        self._evidence = evidence = {
            name: kept * self._evidence.get(name, 0) + score
            for name, score in self._recogniser.evidence(line.scores, line.frames).items()
        }
        best, usual = max(evidence, key=evidence.__getitem__), next(iter(evidence))
        current = self._accent if self._accent and not new_talker else usual
        self._accent = best if evidence[best] > evidence[current] + _SURE else current

    def set(self, pack: Pack, talker: Profile | None) -> None:
        pack.use_accent(talker.accent if talker and talker.accent in pack.lexicon.accents else self._accent)
