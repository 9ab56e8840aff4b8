"""Reads OpenAI's Whisper weights a tensor at a time, under the names and shapes that Sylcap's networks use."""

import json
from math import prod
from pathlib import Path

import numpy as np

from sylcap.errors import ModelError
from sylcap.features import Floats

CHECKPOINT_FILE = "model.safetensors"

_LONGEST_HEADER = 1 << 22
_TYPES: dict[str, np.dtype] = {"F32": np.dtype("<f4"), "F16": np.dtype("<f2")}
_OUTER = {"first": ["conv1"], "second": ["conv2"], "norm": ["layer_norm"]}
# Where one of ours has several, they stand side by side.
_IN_LAYER = {
    "attention_norm": ["self_attn_layer_norm"],
    "query_key_value": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "attended": ["self_attn.out_proj"],
    "cross_norm": ["encoder_attn_layer_norm"],
    "cross_query": ["encoder_attn.q_proj"],
    "cross_key_value": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "cross_attended": ["encoder_attn.out_proj"],
    "norm": ["final_layer_norm"],
    "up": ["fc1"],
    "down": ["fc2"],
}


class Checkpoint:
    """The file is read and not mapped, since a mapped gigabyte would count as memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                self._table = json.loads(file.read(min(int.from_bytes(file.read(8), "little"), _LONGEST_HEADER)))
                self._start = file.tell()
            self._table.pop("__metadata__", None)
            if self._start + max(entry["data_offsets"][1] for entry in self._table.values()) > path.stat().st_size:
                raise ValueError("cut short")
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"{path} is cut short, or is not a safetensors file") from error

    def shape(self, name: str) -> list[int]:
        if (entry := self._table.get(f"model.{name}")) is None or entry["dtype"] not in _TYPES:
            raise ModelError(f"{self.path} is not one of OpenAI's Whisper models: it has no {name} of floats")
        return entry["shape"]

    def rows(self, name: str, first: int = 0, most: int | None = None) -> Floats:
        """Part of one of OpenAI's tensors, or all of it."""
        (count, *rest), entry = self.shape(name), self._table[f"model.{name}"]
        kind, count = _TYPES[entry["dtype"]], min(count - first, most or count)
        offset = self._start + entry["data_offsets"][0] + first * prod(rest) * kind.itemsize
        return (
            np.fromfile(self.path, kind, count * prod(rest), offset=offset).astype("f", copy=False).reshape(-1, *rest)
        )

    def weight(self, name: str) -> Floats:
        """One of ours, such as "encoder.layers.0.up.weight". A matrix has a row for each input."""
        *place, part, kind = name.split(".")
        pieces = []
        for theirs in (_IN_LAYER if len(place) > 1 else _OUTER)[part]:
            stem = ".".join([*place, theirs])
            if kind == "bias" and theirs.endswith("k_proj"):  # keys have none
                pieces.append(np.zeros(self.shape(f"{stem}.weight")[0], np.float32))
            else:
                tensor = self.rows(f"{stem}.{kind}")
                pieces.append(tensor if tensor.ndim == 1 else tensor.T.reshape(-1, len(tensor)))
        return np.concatenate(pieces, axis=-1)
