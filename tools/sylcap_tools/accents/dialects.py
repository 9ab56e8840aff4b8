"""Biadsy's experiment: five dialect recognisers, trained and tested on the same cuts."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import norm

from sylcap.errors import SylcapError
from sylcap.features import FRAME_S
from sylcap_tools.accents.acoustic import Fmllr, GmmUbm
from sylcap_tools.accents.cuts import Cut, Cutter
from sylcap_tools.accents.encoder import EncoderStates
from sylcap_tools.accents.labels import Labelled
from sylcap_tools.accents.phonotactic import Discriminative, Prlm
from sylcap_tools.bench.detection import equal_error, error_curve
from sylcap_tools.tables import table

LENGTHS_S = (3, 10, 30)

_RESAMPLES = 500
_TICKS = np.array([1, 2, 5, 10, 20, 40, 60])


class _System(Protocol):
    def scores(self, cuts: Sequence[Cut]) -> np.ndarray:
        """For each cut and each dialect; higher is likelier."""


class _Trials:
    """Each dialect is detected against the rest. With two, that is one task."""

    def __init__(self, scores: np.ndarray, cuts: Sequence[Cut], dialects: Sequence[str]) -> None:
        self._dialects, self._speakers = (
            np.array([getattr(cut, key) for cut in cuts]) for key in ("dialect", "speaker")
        )
        self.tasks = [
            (scores[:, index] - np.delete(scores, index, axis=1).max(axis=1), self._dialects == name)
            for index, name in enumerate(dialects)
            if name in self._dialects
        ][len(dialects) == 2 :]

    def _rate(self, rows: np.ndarray | slice) -> float:
        return 100 * float(np.mean([equal_error(scores[rows], targets[rows]) for scores, targets in self.tasks]))

    def __str__(self) -> str:
        """With the middle 95% of a bootstrap over each dialect's speakers."""
        random, groups = np.random.default_rng(0), []
        for name in np.unique(self._dialects):
            speakers = np.unique(self._speakers[own := self._dialects == name])
            groups.append([np.flatnonzero(own & (self._speakers == speaker)) for speaker in speakers])
        draws = [
            self._rate(
                np.concatenate([own[index] for own in groups for index in random.integers(len(own), size=len(own))])
            )
            for _ in range(_RESAMPLES)
        ]
        return "{:.1f} ({:.1f} to {:.1f})".format(self._rate(slice(None)), *np.percentile(draws, [2.5, 97.5]))


def compare(cutter: Cutter, training: Labelled, testing: Labelled, minutes: float, plot: Path | None) -> Iterator[str]:
    dialects = [name for name in training if name in testing]
    if len(dialects) < 2:
        raise SylcapError("training and testing need two dialects in common; name them with --labels")
    tested = {clip.talker for name in dialects for clip in testing[name]}
    training = {name: [clip for clip in training[name] if clip.talker not in tested] for name in dialects}
    cuts = cutter.for_training(training, minutes)
    tests = cutter.for_testing({name: testing[name] for name in dialects}, LENGTHS_S)
    tests = {length: own for length, own in tests.items() if len({cut.dialect for cut in own}) > 1}
    if not tests:
        raise SylcapError("the test speakers have too little speech")
    fmllr = Fmllr(cuts)
    discriminative = Discriminative(cuts, dialects, fmllr)
    systems: dict[str, Callable[[], _System]] = {
        "PRLM": lambda: Prlm(cuts, dialects),
        "GMM-UBM": lambda: GmmUbm(cuts, dialects),
        "GMM-UBM, fMLLR": lambda: GmmUbm(cuts, dialects, fmllr),
        "Discriminative phonotactics": lambda: discriminative,
        "Encoder states": lambda: EncoderStates(cuts, dialects, cutter.pack.spelling.phones),
    }
    trials = {}
    for name, build in systems.items():
        system = build()
        trials[name] = [_Trials(system.scores(own), own, dialects) for own in tests.values()]
    for title, own in {"Training": cuts, **{f"Test, {length} s": own for length, own in tests.items()}}.items():
        speakers = ", ".join(f"{len({cut.speaker for cut in own if cut.dialect == name})} {name}" for name in dialects)
        mean_s = np.mean([len(cut.logp) for cut in own]) * FRAME_S
        yield f"{title}: {len(own)} cuts of {mean_s:.1f} s; speakers: {speakers}"
    yield ""
    yield table(
        ["Equal error rate, %", *(f"{length} s" for length in tests)], ([name, *row] for name, row in trials.items())
    )
    yield ""
    phones = ([kind, f"{100 * accuracy:.1f}", count] for kind, accuracy, count in discriminative.best_phones(10))
    yield table(["Phone in context", "Balanced accuracy, %", "Instances"], phones)
    if plot:
        _det_curves(trials, [*tests]).savefig(plot)


def _det_curves(trials: dict[str, list[_Trials]], lengths_s: Sequence[float]) -> Figure:
    figure, limits = (
        Figure(figsize=(4 * max(2, len(lengths_s)), 4.3), dpi=80, layout="constrained"),
        norm.ppf([0.007, 0.7]),
    )
    for column, axes in enumerate(figure.subplots(1, len(lengths_s), squeeze=False)[0]):
        for colour, (name, row) in enumerate(trials.items()):
            for number, task in enumerate(row[column].tasks):
                axes.plot(
                    *norm.ppf(np.clip(error_curve(*task), 1e-3, 0.999)), f"C{colour}", label=None if number else name
                )
        axes.plot(limits, limits, "k:", linewidth=0.5)
        axes.set(title=f"{lengths_s[column]} s", xlabel="False alarms, %", ylabel="Misses, %", xlim=limits, ylim=limits)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(norm.ppf(_TICKS / 100), _TICKS)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(trials))
    return figure
