"""Runs a captioner under the clock."""

import os
import threading
import time
from array import array
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from sylcap import budget, memory
from sylcap.audio.files import Recording, open_recording
from sylcap.board import Board
from sylcap.captioner import Captioner
from sylcap.controls import Controls
from sylcap.errors import AudioError
from sylcap.events import Caption
from sylcap.features import RATE, Floats
from sylcap.language.pack import Shelf
from sylcap.live import caption_recording
from sylcap.profiling.report import Report, Spread, Verdict
from sylcap.settings import SAMPLE, Settings
from sylcap.shedding import SHED_AT_S

# A file keeps the processor's caches warm. Paced by a microphone, the same work was seen to take up to twice as long.
_COMFORTABLE, _BARELY = 0.5, 0.9
_SENSORS_EVERY_S = 2.0
_QUIET = 0.01


class TimedCaptioner(Captioner):
    """Delays are those of a live run on this board: a chunk waits for its last sample, and for the chunk before it."""

    def __init__(self, settings: Settings, setup: budget.Setup, rate: int = RATE) -> None:
        self.taken_mb = memory.heap_mb()
        super().__init__(settings, rate=rate, setup=setup)
        self._startup_s = _process_age_s()
        self._first_caption_s: float | None = None
        self._busy_s = self._clock_s = self._worst_lag_s = self._shown_until_s = self._heard_s = self._sensed_at = 0.0
        self._chunks, self._word_delays, self._final_delays = array("f"), array("f"), array("f")
        self._temperature_c: float | None = None
        self._throttling: list[str] | None = None

    def feed(self, samples: ArrayLike) -> list[Caption]:
        began, before = time.perf_counter(), self.seconds
        with self.stopwatch.stage("audio"):
            events = super().feed(samples)
        self._busy_s += time.perf_counter() - began
        self._heard_s += self.seconds - before
        if began > self._sensed_at + _SENSORS_EVERY_S:
            self._sense()
        return events

    def _hear(self, chunk: Floats, last: bool = False) -> list[Caption]:
        began = time.perf_counter()
        events = super()._hear(chunk, last)
        self._chunks.append(spent := time.perf_counter() - began)
        self._clock_s = max(self._clock_s, self.seconds) + spent
        self._worst_lag_s = max(self._worst_lag_s, self._clock_s - self.seconds)
        for event in events:
            self._first_caption_s = self._first_caption_s or _process_age_s()
            if event.final:
                self._final_delays.append(self._clock_s - event.end)
            elif event.end > self._shown_until_s:
                self._word_delays.append(self._clock_s - event.end)
            self._shown_until_s = event.end
        return events

    def _sense(self) -> None:
        board, self._sensed_at = Board(), time.perf_counter()
        if (temperature := board.temperature_c()) is not None:
            self._temperature_c = max(temperature, self._temperature_c or temperature)
        if (causes := board.throttling()) is not None:
            self._throttling = sorted({*causes, *(self._throttling or [])})

    def verdict(self) -> Verdict:
        factor = self._busy_s / self._heard_s
        if factor > _BARELY or self._worst_lag_s >= SHED_AT_S:
            text = "falls behind"
        else:
            text = "keeps up" if factor <= _COMFORTABLE else "only just keeps up"
        return Verdict(str(self.setup), round(self.setup.peak_mb, 1), round(factor, 4), text)

    def report(self) -> Report:
        if not self._heard_s or not (chunk_ms := _spread(self._chunks)):
            raise AudioError("no audio came, so there is nothing to profile")
        self._sense()
        peak, board, verdict = memory.peak_mb(), Board(), self.verdict()
        files = Shelf(self.settings.models, self.settings.lang).files(self.setup.ngram)
        parts = {"python and libraries": self.taken_mb, **self.loaded_mb}
        parts["lexicon and n-gram"] = sum(map(budget.size_mb, files))
        parts["code and working"] = peak - sum(parts.values())
        return Report(
            board=board.name(),
            board_mb=board.total_mb(),
            setup=str(self.setup),
            audio_s=round(self._heard_s, 2),
            startup_s=self._startup_s,
            first_caption_s=self._first_caption_s,
            peak_mb=round(peak, 1),
            memory_mb={name: round(mb, 1) for name, mb in parts.items()},
            cpu={name: round(seconds / self._heard_s, 5) for name, seconds in self.stopwatch.spent_s.items()},
            real_time_factor=verdict.real_time_factor or 0.0,
            chunk_ms=chunk_ms,
            word_delay_ms=_spread(self._word_delays),
            final_delay_ms=_spread(self._final_delays),
            temperature_c=self._temperature_c,
            throttling=self._throttling,
            setups=[verdict],
        )


def _spread(seconds: array) -> Spread | None:
    if not seconds:
        return None
    ranked = np.sort(seconds)  # numpy's percentile imports more memory than it is worth here
    shares = {"median": 0.5, "p95": 0.95, "p99": 0.99, "worst": 1}
    return {name: round(1000 * float(ranked[round(share * (len(ranked) - 1))]), 1) for name, share in shares.items()}


def _process_age_s() -> float:
    ticks = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
    return round(time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK"), 3)


def workout() -> Recording:
    """The sample, and then the same without its pauses, which gives the longest lines that there can be."""

    def blocks() -> Iterator[np.ndarray]:
        for pauses in (True, False):
            with open_recording(str(SAMPLE)) as sample:
                yield from (block for block in sample.blocks if pauses or abs(block).max() > _QUIET)

    return Recording(RATE, blocks())


def try_setups(settings: Settings, known: Verdict, taken_mb: float, stop: threading.Event) -> list[Verdict]:
    """A verdict on each installed set-up, from the workout. One that is over the budget is not loaded."""
    verdicts, most_mb = [], budget.budget_mb(settings)
    for setup in budget.setups(settings, taken_mb):
        if setup.talkers is False and str(setup) != known.setup:  # it hardly differs from the one before
            continue
        verdict = (
            known if str(setup) == known.setup else Verdict(str(setup), round(setup.peak_mb, 1), None, "not tried")
        )
        if verdict is not known and setup.peak_mb > most_mb:
            verdict.verdict = f"does not fit in {most_mb:.0f} MiB"
        elif verdict is not known and not stop.is_set():
            captioner = TimedCaptioner(settings, setup)
            deque(caption_recording(captioner, workout(), Controls(stop)), maxlen=0)
            verdict = captioner.verdict()
            del captioner
            memory.release()
        verdicts.append(verdict)
    return verdicts
