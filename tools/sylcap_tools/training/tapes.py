"""Records the corpora on tapes: clips end to end, trimmed and levelled, as Opus with a list of the clips beside it.

An hour takes 6 MB, and training needs nothing else of the corpora, so the work folder is easily taken to a GPU.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile
from tqdm import tqdm

from sylcap.errors import SylcapError
from sylcap.features import FRAME, RATE, Floats
from sylcap_tools.corpora import Clip, read_corpus, write_manifest
from sylcap_tools.training.recipes import SceneRecipe, Source

_CLIPS_PER_TAPE = 200
_LONGEST, _SHORTEST_PIECE = 600, 200  # frames. A longer clip is left out if it has a text, and else cut in pieces.
_MARGIN = 6  # frames of quiet that stay at either end
_LOUDNESS = 0.05
_OPUS = ["-c:a", "libopus", "-b:a", "14k", "-compression_level", "3", "-frame_duration", "60", "-f", "ogg"]


@dataclass(frozen=True)
class Take:
    frames: int
    text: str
    held_out: bool
    speaker: str = ""


@dataclass(frozen=True)
class Tape:
    path: Path  # of the list; the files that belong with it differ in their suffix
    corpus: str
    takes: list[Take]

    @cached_property
    def edges(self) -> np.ndarray:
        """The first frame of each take, and the end of the last."""
        return np.cumsum([0, *(take.frames for take in self.takes)])

    def frames(self) -> np.ndarray:
        """The samples in 16 bits, a frame a row. They are decoded once, and mapped from disk."""
        if not (cache := self.path.with_suffix(".samples.npy")).exists():
            samples, _ = soundfile.read(self.path.with_suffix(".opus"), dtype="float32")
            samples = np.resize(samples.clip(-1, 1) * 32767, (self.edges[-1], FRAME))
            save_array(cache, samples.astype(np.int16))
        return np.load(cache, mmap_mode="c")

    def clip(self, take: int) -> Floats:
        return self.frames()[slice(*self.edges[take : take + 2])].ravel() / np.float32(32767)


def save_array(path: Path, array: np.ndarray) -> None:
    np.save(partial := path.with_suffix(".partial.npy"), array)
    partial.replace(path)


def load_tapes(work: Path) -> list[Tape]:
    lists = {path: json.loads(path.read_text()) for path in sorted((work / "tapes").glob("*.json"))}
    if not lists:
        raise SylcapError(f"{work} holds no tapes; run `sylcap-tools scenes` first")
    return [Tape(path, entry["corpus"], [Take(**take) for take in entry["takes"]]) for path, entry in lists.items()]


def decode_tapes(tapes: list[Tape]) -> None:
    with ThreadPoolExecutor() as pool:
        for _ in tqdm(pool.map(Tape.frames, tapes), "decoding", len(tapes), delay=2):
            pass


def record_tapes(plan: SceneRecipe, data: Path, work: Path, jobs: int) -> None:
    """Writes the tapes that `work` still lacks, and a manifest of each corpus's held-out speakers."""
    if not shutil.which("ffmpeg"):
        raise SylcapError("ffmpeg writes the tapes; install it (sudo apt install ffmpeg)")
    (work / "tapes").mkdir(parents=True, exist_ok=True)
    missing = []
    for source in [*plan.speech, *(Source(corpus, language="") for corpus in plan.noise)]:
        clips = [clip for clip in read_corpus(data / source.corpus) if not any(map(clip.path.match, source.leave_out))]
        name, share = source.corpus.replace("/", "-").replace(".", "-"), plan.held_out if source.language else 0
        apart = {*source.held_out} or {clip.speaker for clip in clips if clip.is_held_out(share)}
        if held_out := [clip for clip in clips if clip.text and clip.speaker in apart]:
            write_manifest(work / f"held-out-{name}.tsv", held_out)
        for kind, chosen in (("text", [c for c in clips if c.text]), ("audio", [c for c in clips if not c.text])):
            for start in range(0, len(chosen), _CLIPS_PER_TAPE):
                if not (path := work / "tapes" / f"{name}-{kind}-{start}.json").exists():
                    missing.append((path, source.corpus, chosen[start : start + _CLIPS_PER_TAPE], apart))
    with ThreadPoolExecutor(jobs) as pool:
        for _ in tqdm(pool.map(lambda tape: _record(*tape), missing), "tapes", len(missing)):
            pass


def _record(path: Path, corpus: str, clips: list[Clip], held_out: set[str]) -> None:
    pieces = [(clip, piece) for clip in clips for piece in _pieces(clip)]
    if not pieces:
        return
    command = ["ffmpeg", "-v", "error", "-y", "-f", "f32le", "-ar", str(RATE), "-i", "-", *_OPUS]
    samples = b"".join(piece.tobytes() for _, piece in pieces)
    subprocess.run([*command, path.with_suffix(".opus").resolve()], input=samples, check=True)
    takes = [asdict(Take(len(piece), clip.text, clip.speaker in held_out, clip.speaker)) for clip, piece in pieces]
    (partial := path.with_suffix(".partial")).write_text(json.dumps({"corpus": corpus, "takes": takes}))
    partial.replace(path)  # last, so that an interrupted tape is made again


def _pieces(clip: Clip) -> Iterator[Floats]:
    """A frame a row, without the quiet at either end, which costs training time and teaches little."""
    samples = clip.load()
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    while len(frames):
        cut = len(frames)
        if cut > _LONGEST and not clip.text:
            power = np.convolve(frames[_SHORTEST_PIECE:_LONGEST].var(axis=1), np.ones(_MARGIN), "valid")
            cut = _SHORTEST_PIECE + int(power.argmin()) + _MARGIN // 2
        piece, frames = frames[:cut], frames[cut:]
        power = piece.var(axis=1)
        loud = np.flatnonzero(power > np.percentile(power, 95) * 10**-2.5)
        if len(loud) and len(piece := piece[max(0, loud[0] - _MARGIN) : loud[-1] + 1 + _MARGIN]) <= _LONGEST:
            yield ((piece - piece.mean()) * (_LOUDNESS / piece.std())).clip(-1, 1)
