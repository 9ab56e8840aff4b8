"""Reports of `sylcap profile --json`, side by side."""

import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from sylcap.config import read_text
from sylcap.display.formats import printable
from sylcap.errors import SylcapError
from sylcap.profiling.report import Report

_SINGLE = ("startup_s", "peak_mb", "real_time_factor", "temperature_c")
_STACKED = {"memory_mb": "Peak memory, MiB", "cpu": "CPU, s per s of audio"}
_SPREAD = {"chunk_ms": "Time per chunk, ms", "word_delay_ms": "Word delay, ms", "final_delay_ms": "Until final, ms"}


def _load(path: Path) -> tuple[Report, dict[str, float]]:
    """A report, and its figures by name."""
    try:
        keys = json.loads(read_text(path))
        report = Report(**{name: keys[name] for name in Report.__dataclass_fields__})
        figures = {name: float(value) for name in _SINGLE if (value := getattr(report, name)) is not None}
        for group in _STACKED | _SPREAD:
            figures |= {f"{group}: {name}": float(value) for name, value in (getattr(report, group) or {}).items()}
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise SylcapError(f"{path}: not a report of `sylcap profile --json`") from error
    return report, figures


def compare(paths: list[Path], plot: Path | None) -> str:
    """A table with a column for each report, and its ratio to the first."""
    reports, figures = zip(*map(_load, paths), strict=True)
    lines = [f"{n}: {path}: {it.board}; {it.setup}" for n, (path, it) in enumerate(zip(paths, reports, strict=True), 1)]
    lines += ["", " " * 34 + "".join(f"{number:>18}" for number in range(1, len(paths) + 1))]
    for name in dict.fromkeys(name for each in figures for name in each):
        cells = [f"{each[name]:.4g}" if name in each else "-" for each in figures]
        for index, each in enumerate(figures[1:], 1):
            if name in each and figures[0].get(name):
                cells[index] += f" (x{each[name] / figures[0][name]:.2f})"
        lines.append(f"{name:<34}" + "".join(f"{cell:>18}" for cell in cells))
    if plot:
        _plot([path.stem.replace("$", r"\$") for path in paths], list(reports), plot)
    return "\n".join(map(printable, lines))


def _plot(labels: list[str], reports: list[Report], path: Path) -> None:
    figure = Figure(figsize=(13, 4), dpi=80, layout="constrained")
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise SylcapError(f"{path}: name the plot .png, .svg or .pdf")
    places = np.arange(len(reports))
    for axes, (group, title) in zip(figure.subplots(1, 5), (_STACKED | _SPREAD).items(), strict=True):
        parts, below = [getattr(report, group) or {} for report in reports], np.zeros(len(reports))
        for index, name in enumerate(dict.fromkeys(name for part in parts for name in part)):
            heights = [part.get(name, 0) for part in parts]
            if group in _STACKED:
                axes.bar(places, heights, bottom=below, label=name)
                below += heights
            else:
                axes.bar(places + (index - 1.5) / 5, heights, 1 / 5, label=name)
        axes.set_xticks(places, labels)
        axes.set_title(title)
        if any(parts):
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), fontsize="small")
    figure.savefig(path)
