"""Runs each captioner in a fresh process on the same stream, one after the other."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from sylcap.errors import SylcapError
from sylcap.features import RATE
from sylcap.settings import WHISPERS
from sylcap.whisper.installed import folder_of
from sylcap_tools.bench.score import Event, Figures, score
from sylcap_tools.bench.stream import SPHINX_LANGUAGE, Stream, join_clips
from sylcap_tools.corpora import read_corpus

_PACED_BLOCK_S, _BLOCK_S = 0.02, 1.0
_POLL_S = 0.05
_ROWS = {
    "word_errors": ("Word errors, %", ".1f"),
    "phone_errors": ("Phone errors, %", ".1f"),
    "delay_median_ms": ("Word delay, median, ms", ".0f"),
    "delay_mean_ms": ("Word delay, mean, ms", ".0f"),
    "final_delay_ms": ("Delay until final, mean, ms", ".0f"),
    "rewrites": ("Rewrites per word", ".2f"),
    "cpu": ("CPU, s per s of audio", ".3f"),
    "peak_mb": ("Peak memory, MiB", ".0f"),
    "seconds": ("Audio, s", ".0f"),
}


def apart(home: str, options: Sequence[str]) -> dict[str, str]:
    """The variables that keep the user's settings and words out of a run, and the run out of their history.

    A downloaded model is let in only if `options` name it.
    """
    for name in WHISPERS:
        if any(option.endswith(name) for option in options) and not (link := Path(home, "sylcap", name)).is_symlink():
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(folder_of(name))
    return {f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE")}


def bench(
    corpus: Path, engines: list[str], options: str, minutes: float, real_time: bool, other: str | None, lang: str
) -> dict[str, Figures]:
    """`other` is the command of another `sylcap`, such as one in an emulator."""
    caption = ["caption", "-", "--lang", lang, *shlex.split(options), "--format", "jsonl"]
    if "pocketsphinx" in engines and lang != SPHINX_LANGUAGE:
        raise SylcapError(f"PocketSphinx has no model of {lang!r}; name the others with --engines")
    stream, figures = join_clips(read_corpus(corpus), 60 * minutes, lang), {}
    for name in engines + ["other"] * bool(other):
        with tempfile.TemporaryDirectory() as home:
            command = [sys.executable, "-m", "sylcap", *caption]
            if name == "other":
                command = [*shlex.split(other or ""), *caption]
            elif name == "pocketsphinx":
                command[2:] = ["sylcap_tools.bench.peer"]
            elif name.startswith("faster-"):
                model = _for_faster_whisper(name.removeprefix("faster-"), home)
                command[2:] = [
                    "sylcap_tools.bench.whisper_peer",
                    model,
                    lang,
                    *(str(it.end) for it in stream.utterances),
                ]
            elif name != "sylcap":
                command += ["--review", name.removeprefix("sylcap-")]
            figures[name] = _measure(name, command, stream, real_time, home)
    return figures


def _for_faster_whisper(name: str, home: str) -> str:
    """OpenAI's weights, converted by its own tool."""
    from ctranslate2.converters import TransformersConverter

    converter = TransformersConverter(f"openai/{name}", copy_files=["tokenizer.json"])
    return converter.convert(f"{home}/model", quantization="int8")


def _measure(name: str, command: list[str], stream: Stream, real_time: bool, home: str) -> Figures:
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | apart(home, command)
    )
    events: list[Event] = []
    began = time.monotonic()

    def play() -> None:
        assert process.stdin
        block_s = _PACED_BLOCK_S if real_time else _BLOCK_S
        size = 2 * round(block_s * RATE)
        with suppress(BrokenPipeError), process.stdin:
            for start in tqdm(range(0, len(stream.samples), size), name, leave=False):
                if real_time:  # a block is handed over when its last sample would have been recorded
                    time.sleep(max(0, began + (start + size) / 2 / RATE - time.monotonic()))
                process.stdin.write(stream.samples[start : start + size])
                process.stdin.flush()

    def collect() -> None:
        assert process.stdout
        with process.stdout:
            for event in map(json.loads, process.stdout):
                if "line" in event:
                    events.append(event | {"at": time.monotonic() - began} if real_time else event)

    threads = [threading.Thread(target=job, daemon=True) for job in (play, collect)]
    for thread in threads:
        thread.start()
    peak_kb = 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        # Not the ru_maxrss of wait4: a child inherits that from this much larger process.
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak_kb = int(peak[1])
        time.sleep(_POLL_S)
    for thread in threads:
        thread.join()
    _, status, usage = ended
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SylcapError(f"{name} ended with status {process.returncode}")
    cost = {
        "cpu": (usage.ru_utime + usage.ru_stime) / stream.seconds,
        "peak_mb": peak_kb / 1024,
        "seconds": stream.seconds,
    }
    return score(stream.utterances, events, stream.lang) | cost


def format_table(figures: dict[str, Figures]) -> str:
    rows = [["", *figures]]
    for key, (title, style) in _ROWS.items():
        rows.append(
            [title, *("-" if engine[key] is None else format(engine[key], style) for engine in figures.values())]
        )
    width = max(12, *map(len, figures)) + 2
    return "\n".join(f"{title:<28}" + "".join(f"{cell:>{width}}" for cell in cells) for title, *cells in rows)
