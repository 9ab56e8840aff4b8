"""A language pack: a folder with pack.yaml, and a lexicon and an n-gram for each kind of unit."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sylcap import config
from sylcap.errors import ModelError
from sylcap.features import Floats
from sylcap.language.arrays import FORMAT
from sylcap.language.lexicon import Lexicon
from sylcap.language.ngram import LanguageModel, Ngram, OpenVocabulary
from sylcap.language.spelling import Spelling
from sylcap.phones import BLANK, TOKEN_COUNT, token_of
from sylcap.settings import Units

PACK_FILE = "pack.yaml"


@dataclass(frozen=True)
class Weights:
    """How one search weighs its evidence, and how hard it looks. Scores are in nats."""

    language: float  # of the n-gram, against the phone scores
    unit_bonus: float  # offsets what the n-gram charges for each unit
    beam: float  # hypotheses this far behind the best are dropped
    width: int  # and no more than this many are kept
    token_beam: float  # tokens this unlikely in a frame are not tried
    blank_cost: float = 0.0  # charged for each blank frame, against dropping phones


@dataclass(frozen=True)
class Passes:
    draft: Weights
    review: Weights


@dataclass(frozen=True)
class Description:
    """The keys of pack.yaml."""

    format: int
    unclear: str
    letters: dict[str, str]
    onsets: list[str]
    unknown_cost: float
    search: dict[str, Passes]


class Pack:
    def __init__(self, models: Path, lang: str, units: Units) -> None:
        installed = sorted(path.parent.name for path in models.glob(f"*/{PACK_FILE}"))
        if lang.lower() not in installed:
            raise ModelError(f"no pack for language {lang!r} in {models}; it has: {', '.join(installed) or 'none'}")
        folder = models / lang.lower()
        description = config.load(Description, folder / PACK_FILE)
        if description.format != FORMAT:
            raise ModelError(f"{folder} has format {description.format}, which needs a newer Sylcap")
        if units not in description.search:
            raise ModelError(f"{folder} has no {units}; it has: {', '.join(description.search)}")
        self.units, self.unclear, self.weights = units, description.unclear, description.search[units]
        self.spelling = Spelling(description.letters, description.onsets)
        self.lexicon = Lexicon(folder / f"{units}.lexicon")
        ngram = Ngram(folder / f"{units}.ngram")
        self.model: LanguageModel = ngram
        if units == "words":
            unknown = Ngram(folder / "unknown.ngram")
            self.model = OpenVocabulary(ngram, unknown, self.lexicon.first_inner, description.unknown_cost)
        self._foreign = np.full(TOKEN_COUNT, -np.inf, np.float32)
        self._foreign[[token_of(phone, first) for phone in self.spelling.phones for first in (False, True)]] = 0

    def restrict(self, logp: Floats) -> Floats:
        """Scores in which what the model gave to other languages' phones is shared out among this one's."""
        own = logp + self._foreign
        own += np.logaddexp.reduce(logp[:, 1:], axis=1, keepdims=True) - np.logaddexp.reduce(own, axis=1, keepdims=True)
        own[:, BLANK] = logp[:, BLANK]
        return own
