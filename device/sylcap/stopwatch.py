"""Processor time, stage by stage."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self.spent_s: dict[str, float] = defaultdict(float)
        self._total_s = 0.0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time in a stage within this one counts for that stage alone."""
        began = time.thread_time() - self._total_s
        yield
        own = time.thread_time() - self._total_s - began
        self.spent_s[name] += own
        self._total_s += own
