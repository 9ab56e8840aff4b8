"""The worn device from end to end: sound in a room to words on a phone, and a long day."""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import soxr
from tqdm import tqdm

from sylcap.errors import SylcapError
from sylcap.features import RATE
from sylcap.memory import read_sizes
from sylcap_tools.bench.room import MICROPHONE, chromium, phone, room
from sylcap_tools.bench.run import apart
from sylcap_tools.bench.score import Figures, score
from sylcap_tools.bench.stream import Stream, join_clips
from sylcap_tools.corpora import Clip

_SETTLED_S = 600  # memory at the end is compared with memory after this much audio
_TAIL_S = 2.0
# Notes each change of the text as the browser is about to paint it.
_WATCH = """() => {
  const events = (window.events = []);
  const settled = document.getElementById("settled"), open = document.getElementById("open");
  let line = 0;
  new MutationObserver((changes) => {
    const added = changes.filter((change) => change.target === settled).flatMap((change) => [...change.addedNodes]);
    const fresh = added.filter((p) => !p.className).map((p) => ({ line: line++, final: true, text: p.textContent }));
    if (open.textContent) fresh.push({ line, final: false, text: open.textContent });
    requestAnimationFrame(() => events.push(...fresh.map((event) => ({ ...event, at: Date.now() / 1000 }))));
  }).observe(document.getElementById("captions"), { childList: true, subtree: true });
}"""


@contextmanager
def _captioning(
    options: list[str], environment: dict[str, str], **pipes: Any
) -> Iterator[tuple[subprocess.Popen, str]]:
    """A running `sylcap caption` with none of the user's files, and its page's address if it has one."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "sylcap", "caption", *options]
        with open(log := Path(home, "log"), "w") as said:
            process = subprocess.Popen(
                command, env=environment | apart(home, options), stdout=subprocess.DEVNULL, stderr=said, **pipes
            )
        try:
            if process.stdin:
                process.stdin.write(bytes(RATE))
                process.stdin.flush()
            while not (ready := re.search(r"at (http\S+)" if "--listen" in options else r"MiB()", log.read_text())):
                if process.poll() is not None:
                    raise SylcapError(log.read_text().strip())
                time.sleep(0.05)
            print(log.read_text().splitlines()[0], file=sys.stderr)
            yield process, ready[1]
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


def _displays(folder: str) -> list[str]:
    return ["--listen", "localhost:0", "--panel-preview", f"{folder}/panel.png"]


def _cpu_s(process: subprocess.Popen) -> float:
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _sizes(process: subprocess.Popen) -> dict[str, float]:
    if process.poll() is not None:
        raise SylcapError(f"sylcap ended with status {process.returncode}")
    return read_sizes(Path(f"/proc/{process.pid}/status"))


def bench_page(clips: list[Clip], options: str, minutes: float) -> Figures:
    """Two captioners hear the same sound at once: one bare, and one with the page open and a panel drawn."""
    stream, listening = join_clips(clips, 60 * minutes), [*shlex.split(options), "--microphone", MICROPHONE]
    with (
        tempfile.TemporaryDirectory() as folder,
        room(Path(folder)) as environment,
        chromium() as browser,
        _captioning(listening, environment) as (bare, _),
        _captioning(listening + _displays(folder), environment) as (worn, link),
    ):
        (page := phone(browser)).goto(link)
        page.wait_for_selector("[data-state=listening], [data-state=muted]")
        page.evaluate(_WATCH)
        before = [_cpu_s(bare), _cpu_s(worn)]
        began = _play(stream, environment)
        bare_cpu, cpu = ((_cpu_s(it) - spent) / stream.seconds for it, spent in zip((bare, worn), before, strict=True))
        events = [event | {"at": event["at"] - began} for event in page.evaluate("events")]
        costs = {"cpu": cpu, "cpu_without_displays": bare_cpu, "peak_mb": _sizes(worn)["VmHWM"]}
    return score(stream.utterances, events) | costs | {"seconds": stream.seconds}


def _play(stream: Stream, environment: dict[str, str]) -> float:
    """Returns when the first sample was handed over. Each later one is handed over at its own time, or just before."""
    command = ["pacat", "--raw", "--format=s16le", f"--rate={RATE}", "--channels=1", "--latency-msec=20"]
    size, samples = 2 * RATE // 100, stream.samples + bytes(int(2 * RATE * _TAIL_S))
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, bufsize=0) as player:
        assert player.stdin
        time.sleep(0.5)
        began = time.time()
        for start in tqdm(range(0, len(samples), size), "playing", leave=False):
            time.sleep(max(0, began + (start - 2 * size) / 2 / RATE - time.time()))
            player.stdin.write(samples[start : start + size])
    return began


def soak(clips: list[Clip], options: str, hours: float, displays: bool) -> Figures:
    """Pipes the clips in at 48 kHz, round and round with no pauses added, as fast as they are taken."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["-", "--rate", "48000", *shlex.split(options), *(_displays(folder) if displays else [])]
        with _captioning(arguments, dict(os.environ), stdin=subprocess.PIPE) as (process, link):
            assert process.stdin
            if link:
                threading.Thread(target=_read_page, args=(link,), daemon=True).start()
            total_s, fed_s, marks = 3600 * hours, 0.0, list[tuple[float, float, dict[str, float]]]()
            wanted = [min(_SETTLED_S, total_s / 2), max(total_s - _SETTLED_S, total_s / 2), total_s]
            with tqdm(desc="soaking", total=round(total_s), unit=" s", leave=False) as progress:
                for clip in cycle(clips):
                    samples = soxr.resample(clip.load(), RATE, 48_000).clip(-1, 1)
                    process.stdin.write((samples * 32767).astype("<i2").tobytes())
                    fed_s += len(samples) / 48_000
                    progress.update(int(min(fed_s, total_s)) - progress.n)
                    if fed_s >= wanted[len(marks)]:
                        marks.append((fed_s, _cpu_s(process), _sizes(process)))
                    if len(marks) == len(wanted):
                        break
    (early_s, early_cpu, early), (late_s, late_cpu, _), (end_s, end_cpu, end) = marks
    return {
        "hours": end_s / 3600,
        "peak_mb": end["VmHWM"],
        "resident_early_mb": early["VmRSS"],
        "resident_end_mb": end["VmRSS"],
        "heap_early_mb": early["RssAnon"],
        "heap_end_mb": end["RssAnon"],
        "cpu_early": early_cpu / early_s,
        "cpu_end": (end_cpu - late_cpu) / (end_s - late_s),
    }


def _read_page(link: str) -> None:
    with suppress(OSError), urlopen(Request(link + "captions", headers={"X-Sylcap": "local"})) as stream:
        while stream.read(1 << 14):
            pass
