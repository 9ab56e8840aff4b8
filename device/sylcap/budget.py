"""Chooses the richest installed set-up that fits a memory budget. Sizes are in MiB."""

import os
from dataclasses import dataclass
from itertools import product
from math import ceil, floor
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, get_args

from sylcap.acoustics import MODEL_FILE, WEIGHTS_FILE
from sylcap.board import Board
from sylcap.errors import BudgetError, DownloadError, ModelError
from sylcap.language.pack import COVERS_FILE, Shelf, units_of
from sylcap.memory import MIB
from sylcap.settings import Settings, Units
from sylcap.whisper.installed import MANIFEST_FILE, VOCABULARY_FILE, folder_of, read_manifest

# The most that each part was seen to take beyond its files, with some room. `sylcap profile` checks their sum.
IMPORTS_MB = 28.0  # the heap of Python and the libraries
MICROPHONE_MB = 5.0  # PortAudio, with ALSA's plug-ins
PAGE_MB, PINS_MB = 1.0, 0.5  # beyond their imports
_TALKER_MB, CORRECTION_MB = 0.15, 0.0015  # for each that is stored
_RECALL_MB = 2.5  # for the lines that the page keeps to be corrected, and the search for their choices
_ACCENT_MB = 2.7  # beyond the cover lexicon
PANEL_MB = {"ssd1306": 3.5, "sh1106": 3.5, "st7789": 4.5}
_CODE_MB = 21.0  # the pages of those libraries that keep running
_SEARCH_MB = 3.0  # with the wearer's words
_WORKING_MB = {"draft": 7.0, "review": 9.5, "voice": 0.3}  # the review's is for the longest line


_BACKGROUND_MB = 3.0  # for the draft and the review to work at the same time


class _Cost(NamedTuple):
    mb: float  # beyond the phonetic review's
    reviews: float  # processor time of the whole review, as a multiple of the packaged review model's


_WHISPERS = {"whisper-small": _Cost(330.0, 20.0), "whisper-base": _Cost(90.0, 4.0)}  # the richest first
SHARES_ENCODER = "whisper-base"  # with the packaged review
_MOST_THREADS = 3  # a board has four cores, and the draft needs one
_MOST_LOAD = 0.7  # of those threads


@dataclass(frozen=True)
class Setup:
    ngram: str  # its name in the pack
    review: bool
    peak_mb: float
    taken_mb: float = IMPORTS_MB  # the part of that which is not the captioner's
    whisper: str | None = None
    background: bool = False  # the review runs beside the draft
    talkers: bool | None = None  # whether they are followed; None if that was not wanted
    enrolled: int = 0  # the talkers that room was kept for

    def __str__(self) -> str:
        review = f"{'with' if self.review else 'without'} {self.whisper or 'the review'}"
        return f"{self.ngram}, {review}" + ", and with no room to tell talkers apart" * (self.talkers is False)


def review_threads() -> int:
    """For a review by Whisper. The phonetic one alone has one."""
    return max(1, min(_MOST_THREADS, (os.cpu_count() or 1) - 1))


def keeps_up(whisper: str) -> bool:
    """Whether it is downloaded, and the board is fast enough for it by an estimate made then."""
    try:
        manifest = read_manifest(whisper)
    except DownloadError:
        return True  # so that loading it tells the wearer
    return bool(manifest and manifest.board_factor * _WHISPERS[whisper].reviews < _MOST_LOAD * review_threads())


def _why_not(whisper: str, settings: Settings, shelf: Shelf) -> str | None:
    if not (folder_of(whisper) / MANIFEST_FILE).exists():
        return f"run `sylcap download {whisper}` first"
    if settings.units not in (None, "words") or "words" not in map(units_of, shelf.description.search):
        return "it writes only words"
    if not (shelf.folder / VOCABULARY_FILE).exists():
        return f"{shelf.folder} has no {VOCABULARY_FILE}"
    review = settings.models / "review" / MODEL_FILE  # its metadata names its encoder
    if not review.is_file() or (whisper == SHARES_ENCODER and f"openai/{whisper}".encode() not in review.read_bytes()):
        return f"{review} is missing, or was not exported for it"
    return None


def _talker_choices(settings: Settings) -> list[bool | None]:
    """By default they are the first thing to go, since words matter more."""
    if settings.talkers is None and (settings.models / "voice").is_dir():
        return [True, False]
    return [settings.talkers or None]


def _accent_mb(settings: Settings) -> float:
    """What words cost more in an accent."""
    return _ACCENT_MB + size_mb(settings.models / settings.lang.lower() / COVERS_FILE)


def fixed_mb(models: Path, review: bool, taken_mb: float = IMPORTS_MB, voice: bool = False) -> float:
    """The peak of a captioner, but for its lexicon and n-gram. `taken_mb` is for all that is not the captioner's."""
    total = taken_mb + _CODE_MB + _SEARCH_MB
    for name in ["draft", *["review"] * review, *["voice"] * voice]:
        # The graph is copied as it is parsed, but the weights are replaced one by one with their packed form.
        total += _WORKING_MB[name] + 2 * size_mb(models / name / MODEL_FILE) + size_mb(models / name / WEIGHTS_FILE)
    return total


def size_mb(path: Path) -> float:
    return path.stat().st_size / MIB if path.is_file() else 0.0  # loading it will name what is missing


def setups(
    settings: Settings, taken_mb: float = IMPORTS_MB, background: bool = False, enrolled: int = 0
) -> list[Setup]:
    """What is installed and agrees with `settings`, richest first: by units, then the review, then by size.

    Talkers who are `enrolled` may cost a smaller n-gram, but never the review or words.
    """
    shelf = Shelf(settings.models, settings.lang)
    names = [name for name in shelf.description.search if settings.units in (None, units_of(name))]
    if not names:
        raise ModelError(f"{shelf.folder} has no {settings.units}; it has: {', '.join(shelf.description.search)}")
    if settings.review in _WHISPERS and (cause := _why_not(settings.review, settings, shelf)):
        raise ModelError(f"{settings.review} cannot review: {cause}")
    reviews: list[str] = [settings.review]
    if settings.review == "auto":
        reviews = [name for name in _WHISPERS if keeps_up(name) and not _why_not(name, settings, shelf)]
        reviews += ["phonetic", "off"] if (settings.models / "review").is_dir() else ["off"]
    names.sort(key=lambda name: -sum(map(size_mb, shelf.files(name))))
    found = []
    besides = [True, False] if background else [False]
    for review, beside, name, talkers in product(reviews, besides, names, _talker_choices(settings)):
        whisper, reviewed = review if review in _WHISPERS else None, review != "off"
        peak = fixed_mb(settings.models, reviewed, taken_mb, bool(talkers))
        peak += sum(map(size_mb, shelf.files(name)))
        words, profiles = units_of(name) == "words", enrolled if talkers else 0
        peak += _accent_mb(settings) * bool(profiles or (words and settings.has_accent)) + _TALKER_MB * profiles
        peak += _RECALL_MB * (words and settings.has_page)
        peak += _BACKGROUND_MB * beside + (_WHISPERS[whisper].mb if whisper else 0)
        # New words may wait for the phonetic review, if that is what makes it fit, but never for Whisper.
        if (words and beside == background) if whisper else (reviewed or not beside):
            rank = get_args(Units).index(units_of(name)), reviews.index(review), -profiles
            found.append((rank, Setup(name, reviewed, peak, taken_mb, whisper, beside, talkers, profiles)))
    return [setup for _, setup in sorted(found, key=itemgetter(0))]


def budget_mb(settings: Settings, board: Board | None = None) -> float:
    """A control group's limit binds even a budget that was asked for, since passing it ends the process."""
    board = board or Board()
    return min(settings.memory or board.available_mb(), board.limit_mb())


def choose(
    settings: Settings,
    taken_mb: float = IMPORTS_MB,
    board: Board | None = None,
    background: bool = False,
    enrolled: int = 0,
) -> Setup:
    budget, candidates = budget_mb(settings, board), setups(settings, taken_mb, background, enrolled)
    for setup in candidates:
        if setup.peak_mb <= budget:
            return setup
    smallest = min(candidates, key=lambda setup: setup.peak_mb)
    source = "" if budget == settings.memory else ", which is all that this system leaves to Sylcap"
    # The heap varies a little from run to run, and the figure given here must work in the next one.
    raise BudgetError(
        f"nothing fits in {floor(budget)} MiB{source}; the smallest budget that would do is "
        f"--memory {ceil(smallest.peak_mb + 0.5)} ({smallest})"
    )


def choose_again(settings: Settings, old: Setup, whisper: str | None) -> Setup:
    """For other units or another language. The models stay, but `whisper` is left out where it cannot serve."""
    serves = whisper and not _why_not(whisper, settings, Shelf(settings.models, settings.lang))
    review = whisper if serves else "phonetic" if old.review else "off"
    settings = settings.override(review=review, talkers=bool(old.talkers))
    return choose(settings, old.taken_mb, background=old.background, enrolled=old.enrolled)
