"""Tells the accent from the review encoder's frames: of any speech, or more surely of a known text."""

from pathlib import Path
from typing import Any

import numpy as np

from sylcap.accents.contrasts import Contrasts, Tally, heard_sounds, rule_scores
from sylcap.accents.rules import Accent
from sylcap.errors import ModelError
from sylcap.features import Floats
from sylcap.language.arrays import map_arrays
from sylcap.language.pack import ACCENTS_FOLDER, installed_accents

RECOGNISER_FILE = f"{ACCENTS_FOLDER}/recogniser.arrays"

_SENTENCE = 50  # phones
_REGIONAL_LEAD = 0.25  # over the accent that it is like, which has far more speakers


def recogniser_arrays(checksum: str, dialects: list[str], heard: Contrasts, read: Contrasts, space: Floats) -> dict:
    texts = {"review": [checksum], "dialects": dialects, "heard_names": heard.names, "read_names": read.names}
    numbers = {
        f"{kind}_{part}": getattr(contrasts, part)
        for kind, contrasts in (("heard", heard), ("read", read))
        for part in ("usual", "weights", "biases")
    }
    return {name: np.frombuffer(" ".join(words).encode(), np.uint8) for name, words in texts.items()} | {
        name: np.float32(array) for name, array in (numbers | {"space": space}).items()
    }


def _words(array: Any) -> list[str]:
    return str(array, "utf-8").split()


def _contrasts(arrays: dict[str, Any], kind: str) -> Contrasts:
    usual = np.reshape(arrays[f"{kind}_usual"], (len(names := _words(arrays[f"{kind}_names"])), -1))
    weights = np.reshape(arrays[f"{kind}_weights"], (-1, *usual.shape))
    return Contrasts(names, usual, weights, np.asarray(arrays[f"{kind}_biases"]))


class Recogniser:
    def __init__(self, pack: Path, review_checksum: str | None) -> None:
        if not (pack / RECOGNISER_FILE).exists():
            raise ModelError("this language has no model for that")
        arrays = map_arrays(pack / RECOGNISER_FILE)
        if [review_checksum] != _words(arrays["review"]):
            raise ModelError("that needs the review that it was trained with")
        self._pack, self.dialects = pack, _words(arrays["dialects"])
        self.heard, self.read = _contrasts(arrays, "heard"), _contrasts(arrays, "read")
        self._space = np.reshape(arrays["space"], (self.read.usual.shape[1], -1))

    def evidence(self, logp: Floats, frames: Floats) -> dict[str, float]:
        """What one line says for each dialect, on a scale on which lines add up."""
        tally = self.heard.tally().add(heard_sounds(logp), frames)
        scores = self.heard.score(tally) * min(1, tally.counts.sum() / _SENTENCE)
        return dict(zip(self.dialects, scores.tolist(), strict=True))

    def decide(self, vowels: Tally, base: Accent) -> str:
        """The dialect by learnt contrasts between the vowels, and then among the accents like it by their rules."""
        dialect = self.dialects[int(self.read.score(vowels).argmax())]
        accents = [Accent(self._pack, name) for name in installed_accents(self._pack)]
        family = [accent for accent in accents if dialect in (accent.name, accent.description.like)]
        scores = rule_scores(vowels, self.read.usual, self._space, base, family)
        return max(scores, key=lambda name: scores[name] + _REGIONAL_LEAD * (name == dialect), default=dialect)
