"""Finds the most accurate set-up that a memory budget holds."""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from math import ceil
from pathlib import Path

from sylcap import budget
from sylcap.errors import BudgetError, SylcapError
from sylcap.memory import MIB
from sylcap_tools.fitting.trials import Outcome, Trial, Workshop
from sylcap_tools.language.backoff import TooSmall

RECORD = "fit.json"

_LEAST_GAIN = 0.01  # relative; for less, a larger or slower set-up is not worth having
_READERS_PREFER_WORDS = 2.0  # points of phone error by which syllables or phones must beat words
_LEAST_MB = 0.05
_CHECKED_S = 600
# A lexicon's size is known only once it is built, so the first try at filling the room goes by these.
_BYTES_PER_UNIT = {"words": 55, "syllables": 30, "phones": 30}


def room_mb(models: Path, review: bool, memory: int) -> float:
    """What the budget leaves for the lexicon and n-grams of a captioner with a microphone, in MB."""
    return (memory - budget.fixed_mb(models, review, budget.IMPORTS_MB + budget.MICROPHONE_MB)) * MIB / 1e6


def check(models: Path, memory: int, out: Path) -> None:
    """Refuses, before any slow work, what cannot succeed."""
    if (room := room_mb(models, False, memory)) < _LEAST_MB:
        raise BudgetError(
            f"nothing fits in {memory} MiB; the smallest budget that would do is {ceil(memory - room + 1)}"
        )
    if out.exists() and any(out.iterdir()):
        raise SylcapError(f"{out} is not empty; name a new folder")


def fit(workshop: Workshop, memory: int, units: Sequence[str], out: Path) -> dict[str, object]:
    """Writes the winner in `out`, and returns the record that is stored with it."""
    fitter, models = _Fitter(workshop, memory), workshop.folder
    reviews = [True, False] if (models / "review").is_dir() else [False]
    winners = []
    for unit in units:
        # The review gains more than any n-gram does, so the choice of models is made first.
        starts = [outcome for review in reviews if (outcome := fitter.start(unit, review))]
        if starts:
            winners.append(fitter.improve(min(starts, key=_errors)))
    winners.sort(key=lambda it: it.errors["phones"].errors + _READERS_PREFER_WORDS * (it.trial.units != "words"))
    for winner in winners:
        report = workshop.profile(winner.trial, _CHECKED_S, "--memory", str(memory))
        if report.peak_mb + budget.MICROPHONE_MB <= memory:
            record = {
                "memory": memory,
                "setup": report.setup,
                "peak_mb": report.peak_mb,
                "real_time_factor": report.real_time_factor,
                "winner": asdict(winner),
            }
            unused = None if winner.trial.review else shutil.ignore_patterns("review")
            shutil.copytree(models, out, ignore=unused, dirs_exist_ok=True)
            workshop.builder.write_letters(out / workshop.builder.recipe.language)
            trials = [asdict(outcome) for outcome in fitter.tried.values() if outcome]
            (out / RECORD).write_text(json.dumps(record | {"trials": trials}, indent=1))
            return record
    raise BudgetError(f"no set-up in {' or '.join(units)} fits in {memory} MiB")


def _errors(outcome: Outcome) -> float:
    return outcome.errors.get("words", outcome.errors["phones"]).errors


class _Fitter:
    """Changes one choice at a time, and keeps each change that is worth its cost."""

    def __init__(self, workshop: Workshop, memory: int) -> None:
        self._workshop, self._memory = workshop, memory
        self.tried: dict[Trial, Outcome | None] = {}

    def _run(self, trial: Trial, share: float = 1.0) -> Outcome | None:
        """Gives the n-gram `share` of the room that its lexicon leaves. None if there is no room."""
        workshop = self._workshop
        room = room_mb(workshop.folder, trial.review, self._memory)
        others = trial.size.units * _BYTES_PER_UNIT[trial.units] / 1e6 if trial.units != "phones" else 0.01
        others += workshop.builder.recipe.unknown.megabytes * (trial.units == "words")
        megabytes = share * max(room - others, room / 2)
        while megabytes >= _LEAST_MB / 2:
            trial = replace(trial, size=replace(trial.size, megabytes=round(megabytes, 3)))
            if trial in self.tried:
                return self.tried[trial]
            try:
                workshop.build(trial)
            except TooSmall:
                return None
            if (excess := sum(workshop.sizes()) / 1e6 - room) <= 0:
                self.tried[trial] = workshop.run(trial)
                return self.tried[trial]
            megabytes -= excess + 0.01
        return None

    def start(self, units: str, review: bool) -> Outcome | None:
        """The recipe's model, with no more units than leave two thirds of the room to the n-gram."""
        size = getattr(self._workshop.builder.recipe, units)
        most = int(room_mb(self._workshop.folder, review, self._memory) * 1e6 / 3 / _BYTES_PER_UNIT[units])
        return self._run(Trial(units, replace(size, units=min(size.units, most)), review)) if most > 0 else None

    def improve(self, best: Outcome) -> Outcome:
        for choice in ("units", "max_phones", "min_count"):
            for trial in [*self._neighbours(best.trial, choice)]:
                best = self._better(best, self._run(trial))
        halved = self._run(best.trial, share=0.5)
        best = halved if halved and _errors(halved) <= _errors(best) else best
        narrow, wide = (self._workshop.run(replace(best.trial, beam=beam)) for beam in (0.5, 2))
        self.tried |= {narrow.trial: narrow, wide.trial: wide}
        return self._better(self._better(narrow, best), wide)

    @staticmethod
    def _better(kept: Outcome, other: Outcome | None) -> Outcome:
        return other if other and _errors(other) < (1 - _LEAST_GAIN) * _errors(kept) else kept

    def _neighbours(self, trial: Trial, choice: str) -> Iterator[Trial]:
        size = trial.size
        values = {
            ("words", "units"): [size.units // 2, min(size.units * 3 // 2, self._workshop.builder.recipe.words.units)],
            ("syllables", "max_phones"): [4, 5],
            ("syllables", "min_count"): [size.min_count * 30, size.min_count * 300],
        }.get((trial.units, choice), [])
        for value in values:
            yield replace(trial, size=replace(size, **{choice: value}))  # type: ignore[arg-type]
