"""The YAML recipe that stands beside a language pack."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from sylcap_tools.language.inventory import Syllabification

UNKNOWN_SHARE = 0.005  # of running words, for ranking unfinished syllables against unfinished words


@dataclass(frozen=True)
class Source:
    weight: float
    files: list[str]  # under --text: plain text; or .phones, for syllables and phones; or one ARPA file, for words


@dataclass(frozen=True)
class Size:
    order: int
    megabytes: float  # of the n-gram's file
    units: int = 60_000  # the most that the vocabulary holds
    most_words: int = 10**9  # read from each source of plain text
    max_phones: int = 99  # in a syllable
    min_count: int = 1  # of a syllable, over all the sources
    syllabification: Syllabification = "within-words"


@dataclass(frozen=True)
class Cut:
    """A smaller word model, made from the large one."""

    megabytes: float
    units: int


@dataclass(frozen=True)
class PackRecipe:
    language: str  # in pronunciation.yaml
    sources: list[Source]
    words: Size
    syllables: Size
    phones: Size
    unknown: Size  # how words are made of syllables
    small_words: Cut | None = None
    letters_megabytes: float = 1.2  # of the model that guesses how a new word is said
    whisper_language: str | None = None  # Whisper's code for it; without one, the pack has no review by Whisper
    pocketsphinx_weight: float = 0.0
    spelling: Literal["american"] | None = None
    word_list: Path | None = None  # a spelling dictionary, for capitals
    lexique: str | None = None  # the file of Lexique383, from --text, for a language whose dictionary that is
    held_out: float = 0.0  # the share of the sentences that only tune and test the grammar pass
    leave_out: list[str] = field(default_factory=list)
