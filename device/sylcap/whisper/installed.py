"""What `sylcap download` leaves on the board: for each model, a folder that appears whole or not at all.

whisper.json            {"format": 1, "width": n, "crc32": {file: n}, "board_factor": x}
listen/, read/          model.onnx and model.weights
tokens.weights          a row for each token: its scale as a float, and its embedding in int8
positions.weights       a row of floats for each position
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sylcap.errors import DownloadError, StoreError
from sylcap.wearer import store

FORMAT = 1
MANIFEST_FILE, TOKENS_FILE, POSITIONS_FILE = "whisper.json", "tokens.weights", "positions.weights"
VOCABULARY_FILE = "whisper.tokens"  # in a language pack


@dataclass(frozen=True)
class Manifest:
    format: int
    width: int
    crc32: dict[str, str]
    board_factor: float  # the packaged review's real-time factor, on the board that downloaded


def folder_of(name: str) -> Path:
    return store.folder("data") / name


def token_rows(width: int) -> np.dtype:
    return np.dtype([("scale", "<f4"), ("values", "i1", width)])


def read_manifest(name: str) -> Manifest | None:
    """None if that model has not been downloaded."""
    if not (path := folder_of(name) / MANIFEST_FILE).exists():
        return None
    try:
        return Manifest(**store.parse_versioned(path.read_bytes(), path, FORMAT))
    except (TypeError, StoreError, OSError) as error:
        raise DownloadError(f"{path} is damaged or from a newer Sylcap; run `sylcap download {name}` again") from error
