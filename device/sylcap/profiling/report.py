"""A profile, and how it reads. Its fields are the keys of `sylcap profile --json`."""

from dataclasses import dataclass

from sylcap.display.formats import printable

Spread = dict[str, float]  # median, p95, p99 and worst


@dataclass
class Verdict:
    setup: str
    estimate_mb: float
    real_time_factor: float | None  # None if it was not run
    verdict: str


@dataclass
class Report:
    board: str
    board_mb: float | None
    setup: str
    audio_s: float
    startup_s: float  # from the start of the process until the models were loaded
    first_caption_s: float | None  # and until the first caption
    peak_mb: float
    memory_mb: dict[str, float]  # they add up to the peak
    cpu: dict[str, float]  # processor seconds per second of audio, for each stage
    real_time_factor: float  # the same by the wall clock, for all stages
    chunk_ms: Spread
    word_delay_ms: Spread | None
    final_delay_ms: Spread | None
    temperature_c: float | None
    throttling: list[str] | None
    setups: list[Verdict]


def describe(report: Report) -> str:
    def spread(times: Spread | None) -> str:
        return ", ".join(f"{name} {ms:.0f}" for name, ms in times.items()) + " ms" if times else "no speech was heard"

    first = f"; first caption at {report.first_caption_s:.2f} s" if report.first_caption_s else ""
    throttling = "not reported" if report.throttling is None else ", ".join(report.throttling) or "none"
    rows = [
        ("Board", report.board + (f", {report.board_mb:.0f} MiB" if report.board_mb else "")),
        ("Set-up", f"{report.setup}, on {report.audio_s:.0f} s of audio"),
        ("Start-up", f"{report.startup_s:.2f} s{first}"),
        ("Peak memory", f"{report.peak_mb:.1f} MiB"),
        *((f"  {name}", f"{mb:.1f}") for name, mb in report.memory_mb.items()),
        ("CPU", f"{sum(report.cpu.values()):.4f} s per second of audio"),
        *((f"  {name}", f"{seconds:.4f}") for name, seconds in report.cpu.items()),
        ("Real-time factor", f"{report.real_time_factor:.3f}"),
        ("Time per chunk", spread(report.chunk_ms)),
        ("Word delay", spread(report.word_delay_ms)),
        ("Delay until final", spread(report.final_delay_ms)),
        ("Temperature", "not reported" if report.temperature_c is None else f"{report.temperature_c:.0f} °C at most"),
        ("Throttling", throttling),
    ]
    lines = [f"{title:<24}{text}" for title, text in rows] + ["", f"{'Set-up':<34}{'MiB':>5}{'Factor':>8}  Verdict"]
    for tried in report.setups:
        factor = "-" if tried.real_time_factor is None else f"{tried.real_time_factor:.3f}"
        lines.append(f"{tried.setup:<34}{tried.estimate_mb:>5.0f}{factor:>8}  {tried.verdict}")
    return "\n".join(map(printable, lines))
