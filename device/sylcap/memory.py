"""This process's resident memory: how much there is, and giving back what only start-up needed. Sizes are in MiB."""

import ctypes
import mmap
import re
from pathlib import Path

MIB = 1 << 20

_READ_ONLY_FILE = re.compile(rb"(\w+)-(\w+) r-.. \S+ \S+ \d+ +(/.*)")


def read_sizes(path: Path) -> dict[str, float]:
    """The sizes in one of the kernel's tables of 'Name: 123 kB'. A system without the table gives none."""
    text = path.read_text(errors="replace") if path.exists() else ""
    return {name: int(kb) / 1024 for name, kb in re.findall(r"^(\w+):\s+(\d+) kB", text, re.MULTILINE)}


def _status(name: str) -> float:
    return read_sizes(Path("/proc/self/status")).get(name, 0.0)


def resident_mb() -> float:
    return _status("VmRSS")


def peak_mb() -> float:
    return _status("VmHWM")


def heap_mb() -> float:
    """What is resident and is not a mapped file."""
    return _status("RssAnon")


def release(within: str = "") -> None:
    """Gives back free heap, and the pages of the read-only mapped files that have `within` in their path.

    Over half of the library code that start-up touches never runs again. What does run comes back from the page cache.
    """
    if not (maps := Path("/proc/self/smaps")).exists():
        return
    libc = ctypes.CDLL(None)
    with maps.open("rb") as lines:  # the whole table is up to 1 MiB, which would itself raise the peak
        for found in filter(None, map(_READ_ONLY_FILE.match, lines)):
            changed_kb = next(line for line in lines if line.startswith(b"Anonymous:")).split()[1]
            if changed_kb == b"0" and within.encode() in found[3]:  # pages that the loader has patched would be lost
                start, end = int(found[1], 16), int(found[2], 16)
                libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)
    if trim := getattr(libc, "malloc_trim", None):  # only glibc has it
        trim(0)
