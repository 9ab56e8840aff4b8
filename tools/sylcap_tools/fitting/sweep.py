"""Orosanu and Jouvet's experiment: the three units, and the syllables under each of the two filters."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import get_args

from matplotlib.figure import Figure
from tqdm import tqdm

from sylcap_tools.fitting.trials import Outcome, Trial, Workshop
from sylcap_tools.language.inventory import Syllabification

_PROFILED_S = 60


@dataclass(frozen=True)
class Row:
    series: str  # what varies
    value: str
    outcome: Outcome
    cpu: float
    peak_mb: float


def _plan(workshop: Workshop, max_phones: Sequence[int], min_counts: Sequence[int]) -> Iterator[tuple[str, str, Trial]]:
    recipe = workshop.builder.recipe
    base, unfiltered = Trial("syllables", recipe.syllables, False), {"max_phones": 99, "min_count": 1, "units": 10**6}
    for units in ("phones", "words", "syllables"):
        yield "units", units, Trial(units, getattr(recipe, units), False)
    for series, values in (("max_phones", max_phones), ("min_count", min_counts)):
        for value in sorted(values):
            yield series, str(value), replace(base, size=replace(base.size, **unfiltered | {series: value}))  # type: ignore[arg-type]
    for method in get_args(Syllabification):
        if method != base.size.syllabification:
            yield "syllabification", method, replace(base, size=replace(base.size, syllabification=method))
    if workshop.builder.aligned:
        yield "material", "text", replace(base, material="text")
        yield "material", "aligned", replace(base, material="aligned")


def sweep(
    workshop: Workshop, max_phones: Sequence[int], min_counts: Sequence[int], reviews: Sequence[bool], out: Path
) -> str:
    """Writes sweep.md, sweep.json and the plots in `out`, and returns the table."""
    out.mkdir(parents=True, exist_ok=True)
    rows = []
    for series, value, shape in tqdm([*_plan(workshop, max_phones, min_counts)], "sweep"):
        for trial in (replace(shape, review=review) for review in reviews):
            outcome, report = workshop.run(trial), workshop.profile(trial, _PROFILED_S)
            rows.append(Row(series, value, outcome, sum(report.cpu.values()), report.peak_mb))
            (out / "sweep.json").write_text(json.dumps([*map(asdict, rows)], indent=1))  # kept if it is interrupted
    (out / "sweep.md").write_text(table := _table(rows), encoding="utf-8")
    for series, title in (("max_phones", "Most phones in a syllable"), ("min_count", "Least count"), ("units", "Unit")):
        _plot([row for row in rows if row.series == series], title).savefig(out / f"{series.replace('_', '-')}.png")
    return table


def _table(rows: list[Row]) -> str:
    lines = ["| Set-up | Review | Inventory | N-gram, MB | Phone errors, % | CPU | Peak MiB |", "|---" * 7 + "|"]
    for row in sorted(rows, key=lambda row: row.outcome.trial.review):
        outcome = row.outcome
        name = row.value if row.series == "units" else f"syllables, {row.series} {row.value}"
        lines.append(
            f"| {name} | {'on' if outcome.trial.review else 'off'} | {outcome.inventory:,} "
            f"| {outcome.ngram_bytes / 1e6:.1f} | {outcome.errors['phones']} | {row.cpu:.3f} | {row.peak_mb:.0f} |"
        )
    return "\n".join(lines) + "\n"


def _plot(rows: list[Row], title: str) -> Figure:
    figure = Figure(figsize=(13, 2.8), dpi=80, layout="constrained")
    errors, *others = figure.subplots(1, 5)
    errors.set(title="Phone errors, % (95% interval)", xlabel=title)
    for review in sorted({row.outcome.trial.review for row in rows}):
        series = [row for row in rows if row.outcome.trial.review == review]
        if series[0].series == "units":
            series.sort(key=lambda row: row.outcome.inventory)
        values, rates = [row.value for row in series], [row.outcome.errors["phones"] for row in series]
        errors.plot(values, [rate.errors for rate in rates], "o-", label="with the review" if review else "draft alone")
        errors.fill_between(values, [rate.low for rate in rates], [rate.high for rate in rates], alpha=0.15)
        panels: dict[str, list[float]] = {
            "Inventory": [row.outcome.inventory for row in series],
            "N-gram, MB": [row.outcome.ngram_bytes / 1e6 for row in series],
            "CPU, s per s": [row.cpu for row in series],
            "Peak memory, MiB": [row.peak_mb for row in series],
        }
        for axes, (name, heights) in zip(others, panels.items(), strict=True):
            axes.plot(values, heights, "o-")
            axes.set(title=name, xlabel=title, ylim=(0, 1.1 * max(heights)))
    errors.legend()
    return figure
