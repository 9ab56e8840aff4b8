"""Processor time, stage by stage."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self.spent_s: dict[str, float] = defaultdict(float)
        self._counted = threading.local()  # each thread has a clock of its own

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time in a stage within this one counts for that stage alone."""
        counted = vars(self._counted)
        began = time.thread_time() - counted.setdefault("s", 0.0)
        yield
        own = time.thread_time() - counted["s"] - began
        self.spent_s[name] += own
        counted["s"] += own
