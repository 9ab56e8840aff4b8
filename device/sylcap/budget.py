"""Chooses the richest installed set-up that fits a memory budget. Sizes are in MiB."""

from dataclasses import dataclass
from math import ceil, floor
from pathlib import Path
from typing import get_args

from sylcap.acoustics import MODEL_FILE, WEIGHTS_FILE
from sylcap.board import Board
from sylcap.errors import BudgetError, ModelError
from sylcap.language.pack import Shelf, units_of
from sylcap.memory import MIB
from sylcap.settings import Settings, Units

# The most that each part was seen to take beyond its files, with some room. `sylcap profile` checks their sum.
IMPORTS_MB = 28.0  # the heap of Python and the libraries
MICROPHONE_MB = 5.0  # PortAudio, with ALSA's plug-ins
PAGE_MB, PINS_MB = 1.0, 0.5  # beyond their imports
PANEL_MB = {"ssd1306": 3.5, "sh1106": 3.5, "st7789": 5.0}
_CODE_MB = 21.0  # the pages of those libraries that keep running
_SEARCH_MB = 3.0  # with the wearer's words
_WORKING_MB = {"draft": 7.0, "review": 9.5}  # the review's is for the longest line


@dataclass(frozen=True)
class Setup:
    ngram: str  # its name in the pack
    review: bool
    peak_mb: float
    taken_mb: float = IMPORTS_MB  # the part of that which is not the captioner's

    def __str__(self) -> str:
        return f"{self.ngram}, {'with' if self.review else 'without'} the review"


def fixed_mb(models: Path, review: bool, taken_mb: float = IMPORTS_MB) -> float:
    """The peak of a captioner, but for its lexicon and n-gram. `taken_mb` is for all that is not the captioner's."""
    total = taken_mb + _CODE_MB + _SEARCH_MB
    for name in ("draft", "review") if review else ("draft",):
        # The graph is copied as it is parsed, but the weights are replaced one by one with their packed form.
        total += _WORKING_MB[name] + 2 * size_mb(models / name / MODEL_FILE) + size_mb(models / name / WEIGHTS_FILE)
    return total


def size_mb(path: Path) -> float:
    return path.stat().st_size / MIB if path.is_file() else 0.0  # loading it will name what is missing


def setups(settings: Settings, taken_mb: float = IMPORTS_MB) -> list[Setup]:
    """What is installed and agrees with `settings`, richest first: by units, then the review, then by size."""
    shelf = Shelf(settings.models, settings.lang)
    names = [name for name in shelf.description.search if settings.units in (None, units_of(name))]
    if not names:
        raise ModelError(f"{shelf.folder} has no {settings.units}; it has: {', '.join(shelf.description.search)}")
    installed = (settings.models / "review").is_dir()
    reviews = {"off": [False], "phonetic": [True], "auto": [True, False] if installed else [False]}[settings.review]
    found = [
        Setup(
            name, review, fixed_mb(settings.models, review, taken_mb) + sum(map(size_mb, shelf.files(name))), taken_mb
        )
        for name in names
        for review in reviews
    ]
    return sorted(found, key=lambda it: (get_args(Units).index(units_of(it.ngram)), not it.review, -it.peak_mb))


def budget_mb(settings: Settings, board: Board | None = None) -> float:
    """A control group's limit binds even a budget that was asked for, since passing it ends the process."""
    board = board or Board()
    return min(settings.memory or board.available_mb(), board.limit_mb())


def choose(settings: Settings, taken_mb: float = IMPORTS_MB, board: Board | None = None) -> Setup:
    budget, candidates = budget_mb(settings, board), setups(settings, taken_mb)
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
