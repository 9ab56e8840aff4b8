"""What Linux says about the board. Whatever a board does not report is None."""

import os
import platform
import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from pathlib import Path

from sylcap.memory import MIB, heap_mb, read_sizes

_LEFT_FOR_OTHERS = 0.15  # of the available memory
_LOW_BATTERY = 15  # percent
# The bits of a Raspberry Pi's `get_throttled` that tell of the present.
_THROTTLING = ("low voltage", "frequency capped", "throttled", "at the temperature limit")


@dataclass(frozen=True)
class Board:
    root: Path = Path("/")

    def _read(self, pattern: str) -> list[str]:
        return [text for path in sorted(self.root.glob(pattern)) if (text := _text(path))]

    def name(self) -> str:
        processors = re.findall(r"model name\s*: (.*)", _text(self.root / "proc/cpuinfo"))
        model = [*self._read("proc/device-tree/model"), *processors, "unknown board"][0]
        return f"{model} ({platform.machine()}, {os.cpu_count()} cores)"

    def total_mb(self) -> float | None:
        return read_sizes(self.root / "proc/meminfo").get("MemTotal")

    def available_mb(self) -> float:
        """What this process can grow to without crowding the others."""
        available = read_sizes(self.root / "proc/meminfo").get("MemAvailable", inf)
        return (1 - _LEFT_FOR_OTHERS) * available + heap_mb()

    def limit_mb(self) -> float:
        """What this process's control groups leave to it, once their other members have had their share."""
        rooms = [inf]
        for group in self._control_groups():
            sizes = [_text(group / name) for name in ("memory.max", "memory.high", "memory.limit_in_bytes")]
            used = re.search(r"^(?:anon|total_rss) (\d+)", _text(group / "memory.stat"), re.MULTILINE)
            others = max(0, int(int(used[1]) / MIB - heap_mb())) if used else 0
            rooms += [int(size) / MIB - others for size in sizes if size.isdigit()]
        return min(rooms)

    def _control_groups(self) -> Iterator[Path]:
        """Version 2 names no controller, and version 1 has a tree for each. A parent's limit binds its children."""
        memberships = _text(self.root / "proc/self/cgroup")
        for tree, path in re.findall(r"^\d+:(|memory):/(.*)", memberships, re.MULTILINE):
            yield from (self.root / "sys/fs/cgroup" / tree / group for group in (Path(path), *Path(path).parents))

    def temperature_c(self) -> float | None:
        return max((int(text) / 1000 for text in self._read("sys/class/thermal/thermal_zone*/temp")), default=None)

    def throttling(self) -> list[str] | None:
        """What is slowing the processor now."""
        masks = [int(text, 16) for text in self._read("sys/devices/platform/soc*/*firmware/get_throttled")]
        # The firmware's voltage alarm is also a sensor of its own, which is all that some kernels offer.
        masks += [int(text) for text in self._read("sys/class/hwmon/*/in0_lcrit_alarm")]
        return [cause for bit, cause in enumerate(_THROTTLING) if any(m >> bit & 1 for m in masks)] if masks else None

    def is_low_on_power(self) -> bool:
        """Whether the supply's voltage sags, or a battery that the kernel knows of is nearly flat."""
        for supply in self.root.glob("sys/class/power_supply/*"):
            scope, status, percent = (_text(supply / name) for name in ("scope", "status", "capacity"))
            if scope != "Device" and status == "Discharging" and percent.isdigit() and int(percent) <= _LOW_BATTERY:
                return True  # a "Device" is the battery of a mouse or a headset
        return _THROTTLING[0] in (self.throttling() or [])


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip("\0 \n")
    except OSError:  # absent, or a sensor that is switched off
        return ""
