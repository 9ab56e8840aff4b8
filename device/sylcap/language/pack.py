"""A language pack: a folder with pack.yaml, and a lexicon and an n-gram for each kind and size of unit."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from sylcap import config
from sylcap.errors import ModelError
from sylcap.features import Floats
from sylcap.language.arrays import check_format, map_arrays
from sylcap.language.grammar import GRAMMAR_FILE, Grammar
from sylcap.language.lexicon import Lexicon
from sylcap.language.messages import Messages
from sylcap.language.ngram import LanguageModel, Ngram, OpenVocabulary
from sylcap.language.own import OwnWords
from sylcap.language.spelling import Spelling
from sylcap.phones import BLANK, PHONES, TOKEN_COUNT, token_of
from sylcap.settings import Units

if TYPE_CHECKING:  # they are imported when an accent is first used, since imports cost memory
    from sylcap.accents.covers import Covers
    from sylcap.accents.rules import Accent
    from sylcap.accents.writing import Writing

PACK_FILE, ACCENTS_FOLDER, COVERS_FILE, PHRASES_FILE = "pack.yaml", "accents", "words.covers", "phrases.txt"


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
    symbols: dict[str, str] = field(default_factory=dict)
    endings: dict[str, str] = field(default_factory=dict)
    linked: bool = False
    joins: bool = False
    spaced_marks: str = ""

    def spelling(self) -> Spelling:
        return Spelling(self.letters, self.onsets, self.endings)


def units_of(name: str) -> str:
    """An n-gram is named for its units, and one of several has a suffix, as "words-small" has."""
    return name.partition("-")[0]


def installed_languages(models: Path) -> list[str]:
    return sorted(path.parent.name for path in models.glob(f"*/{PACK_FILE}"))


def installed_accents(pack: Path) -> list[str]:
    return sorted(path.stem for path in (pack / ACCENTS_FOLDER).glob("*.yaml"))


class Shelf:
    """What a pack's folder holds, before anything large is loaded."""

    def __init__(self, models: Path, lang: str) -> None:
        if lang.lower() not in (installed := installed_languages(models)):
            raise ModelError(f"no pack for language {lang!r} in {models}; it has: {', '.join(installed) or 'none'}")
        self.folder = models / lang.lower()
        self.description = load_description(self.folder / PACK_FILE)

    def files(self, name: str) -> list[Path]:
        """The lexicon, the n-gram and, for words, the n-gram of unknown words and any grammar."""
        more = ["unknown.ngram", *[GRAMMAR_FILE] * (self.folder / GRAMMAR_FILE).exists()] * (units_of(name) == "words")
        return [self.folder / file for file in (f"{name}.lexicon", f"{name}.ngram", *more)]


def load_description(path: Path) -> Description:
    keys = config.parse(path)
    if isinstance(keys, dict) and "format" in keys:  # first, since a newer pack may have keys that are unknown here
        check_format(path, config.convert(int, keys["format"], f"{path}: format"))
    description = config.convert(Description, keys, str(path))
    if not description.search or not {*map(units_of, description.search)} <= {*get_args(Units)}:
        raise ModelError(f"{path} is damaged: 'search' must name some of: {', '.join(get_args(Units))}")
    if foreign := {*" ".join([*description.letters, *description.onsets]).split()} - {*PHONES}:
        raise ModelError(f"{path} is damaged: {min(foreign)!r} is not one of Sylcap's phones")
    return description


class Pack:
    """One of a pack's n-grams, with all that the search needs beside it."""

    def __init__(self, models: Path, lang: str, name: str) -> None:
        shelf = Shelf(models, lang)
        description, (lexicon, ngram, *more) = shelf.description, shelf.files(name)
        self.units, self.unclear, self.weights = units_of(name), description.unclear, description.search[name]
        self.folder, self.name, self.symbols = shelf.folder, name, description.symbols
        self.spelling = description.spelling()
        self.linked, self.joins = description.linked, description.joins
        self.spaced_marks, self.say = description.spaced_marks, Messages(shelf.folder)
        self.lexicon = self._dictionary = Lexicon(map_arrays(lexicon))
        self.accent: str | None = None
        self.spelt_as: str | None = None  # an accent whose spelling holds in every accent
        self.writing: Writing | None = None
        self._loaded: dict[str, Any] = {}  # shared with every copy
        self.own: OwnWords | None = None
        ngrams = [Ngram(path) for path in (ngram, *more[:1])]
        if self.lexicon.size != sum(part.size for part in ngrams):
            raise ModelError(f"{lexicon} and {ngram.name} were not built together; build the pack again")
        self.model: LanguageModel
        self.model = self.uncorrected = (
            OpenVocabulary(ngrams[0], ngrams[1], self.lexicon.first_inner, description.unknown_cost)
            if more
            else ngrams[0]
        )
        self.grammar = Grammar(more[1], ngrams[0].size) if len(more) > 1 else None
        self._foreign = np.full(TOKEN_COUNT, -np.inf, np.float32)
        self._foreign[[token_of(phone, first) for phone in self.spelling.phones for first in (False, True)]] = 0

    @property
    def covers(self) -> "Covers":
        from sylcap.accents.covers import Covers

        if "" not in self._loaded:
            self._loaded[""] = Covers(self.folder)
        return self._loaded[""]

    def _rules(self, name: str) -> "Accent":
        from sylcap.accents.rules import Accent

        if name not in self._loaded:
            self._loaded[name] = Accent(self.folder, name)
        return self._loaded[name]

    def use_accent(self, name: str | None) -> None:
        """Syllables and phones are shown as they are heard, and so have no accent."""
        if self.units != "words" or name == self.accent:
            return
        self.lexicon, self.writing = self._dictionary, None
        if name:
            from sylcap.accents import writing

            if name not in self.lexicon.accents:
                raise ModelError(f"{self.folder} was built without {name}; run `sylcap-tools accents` on it")
            accent, british = self._rules(name), bool(self._rules(self.spelt_as or name).description.spelling)
            self.lexicon = self.lexicon.in_accent(name)
            self.writing = writing.Writing(self._dictionary, self.covers, accent, british, self.joins)
        self.accent = name

    def restrict(self, logp: Floats) -> Floats:
        """Scores in which what the model gave to other languages' phones is shared out among this one's."""
        own = logp + self._foreign
        own += np.logaddexp.reduce(logp[:, 1:], axis=1, keepdims=True) - np.logaddexp.reduce(own, axis=1, keepdims=True)
        own[:, BLANK] = logp[:, BLANK]
        return own
