"""Fills the packaged weightless graphs from OpenAI's checkpoint, with numpy alone."""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from sylcap.acoustics import MODEL_FILE, WEIGHTS_FILE, checksum
from sylcap.errors import ModelError
from sylcap.features import Floats
from sylcap.settings import PACKAGED_MODELS
from sylcap.wearer import store
from sylcap.whisper.checkpoint import Checkpoint
from sylcap.whisper.installed import FORMAT, MANIFEST_FILE, POSITIONS_FILE, TOKENS_FILE, Manifest, token_rows

LAYOUT_FILE = "layout.json"
EMBEDDING = "decoder.embed_tokens.weight"

_PEAK = 63  # seven bits, as in the packaged models
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Layout:
    """What stands beside the weightless graphs."""

    revision: str  # of the checkpoint that is downloaded
    sha256: str
    size: int
    embedding: list[int]  # its shape, which tells one Whisper from another
    graphs: dict[str, dict[str, int]]  # for each graph, where each tensor starts in its weights

    @staticmethod
    def of(name: str) -> "Layout":
        return Layout(**json.loads((PACKAGED_MODELS / name / LAYOUT_FILE).read_bytes()))


def _quantized(matrix: Floats) -> tuple[np.ndarray, Floats]:
    """With a scale for each column."""
    scale = np.maximum(abs(matrix).max(axis=0), np.float32(1e-12)) / _PEAK
    return np.rint(matrix / scale).astype(np.int8), scale


def _tensor(checkpoint: Checkpoint, name: str) -> np.ndarray:
    stem, _, ending = name.rpartition("_")
    if ending in ("quantized", "scale"):
        return _quantized(checkpoint.weight(stem))[ending == "scale"]
    return checkpoint.weight(name)


def convert(
    name: str, source: Path, out: Path, time_board: Callable[[], float], progress: Callable[[float], None]
) -> None:
    """Writes the model in the new folder `out`."""
    layout, checkpoint = Layout.of(name), Checkpoint(source)
    if checkpoint.shape(EMBEDDING) != layout.embedding:
        raise ModelError(f"{source} is not openai/{name}, but a Whisper of another size or for English alone")
    count, width = layout.embedding
    done, steps = 0, sum(map(len, layout.graphs.values()))
    for graph, offsets in layout.graphs.items():
        (out / graph).mkdir(parents=True)
        shutil.copyfile(PACKAGED_MODELS / name / graph / MODEL_FILE, out / graph / MODEL_FILE)
        with (out / graph / WEIGHTS_FILE).open("wb") as file:
            for tensor, offset in offsets.items():
                file.seek(offset)
                file.write(_tensor(checkpoint, tensor).tobytes())
                progress((done := done + 1) / steps)
    with (out / TOKENS_FILE).open("wb") as file:
        for first in range(0, count, _ROWS_AT_ONCE):
            values, scale = _quantized(checkpoint.rows(EMBEDDING, first, _ROWS_AT_ONCE).T)
            rows = np.empty(len(scale), token_rows(width))
            rows["scale"], rows["values"] = scale, values.T
            file.write(rows.tobytes())
    (out / POSITIONS_FILE).write_bytes(checkpoint.rows("decoder.embed_positions.weight").tobytes())
    sums = {str(path.relative_to(out)): checksum(path) for path in out.rglob("*.*")}
    store.write_whole(out / MANIFEST_FILE, json.dumps(asdict(Manifest(FORMAT, width, sums, time_board()))))
    os.sync()
