"""Runs Whisper's decoder on a tree of tokens, so that rival readings and guesses share one batch and one cache."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sylcap.acoustics import MODEL_FILE, checksum, open_session
from sylcap.errors import DownloadError
from sylcap.features import Floats
from sylcap.whisper.installed import POSITIONS_FILE, TOKENS_FILE, VOCABULARY_FILE, folder_of, read_manifest, token_rows
from sylcap.whisper.vocabulary import Vocabulary

_KEPT = 12  # of the tokens that may follow each one
_LEAST_LOGP = -11.0
_MASKED = -1e4


@dataclass(eq=False, slots=True)
class Node:
    token: int
    parent: "Node | None"
    rows: list[int] | None = None  # once it has been read: its place in the cache, after those of its ancestors
    following: dict[int, float] | None = None  # the likeliest next tokens, best first
    children: dict[int, "Node"] = field(default_factory=dict)

    def then(self, *tokens: int) -> "Node":
        node = self
        for token in tokens:
            node = node.children.get(token) or node.children.setdefault(token, Node(token, node))
        return node


class Decoder:
    def __init__(self, model: str, pack: Path, threads: int) -> None:
        folder, manifest, vocabulary = folder_of(model), read_manifest(model), Vocabulary(pack / VOCABULARY_FILE)
        if not manifest:
            raise DownloadError(f"{folder} is gone; run `sylcap download {model}` again")
        for name, crc in manifest.crc32.items():
            if not (folder / name).is_file() or checksum(folder / name) != crc:
                raise DownloadError(f"{folder / name} is damaged; run `sylcap download {model}` again")
        self._row, self.vocabulary = token_rows(manifest.width), vocabulary
        self._positions = np.fromfile(folder / POSITIONS_FILE, "<f4").reshape(-1, manifest.width)
        self._tokens = (folder / TOKENS_FILE).open("rb")  # a row is read when it is needed, and so is not resident
        output, scale = np.empty((manifest.width, len(vocabulary.tokens)), np.int8), []
        for first in range(0, len(vocabulary.tokens), 256):
            rows = self._rows(vocabulary.tokens[first : first + 256].tolist())
            output[:, first : first + 256] = rows["values"].T
            scale.append(rows["scale"].copy())
        given = {"output.weight_quantized": output, "output.weight_scale": np.concatenate(scale)}
        self._read = open_session(folder / "read" / MODEL_FILE, threads, given)
        del output, given
        self._listen = open_session(folder / "listen" / MODEL_FILE, threads)
        self.hears_mel = self._listen.get_inputs()[0].name == "mel"  # or else what the review's encoder made of it
        self._ports = [port.name for port in self._read.get_inputs()]

    def _rows(self, tokens: Iterable[int]) -> np.ndarray:
        size, file = self._row.itemsize, self._tokens.fileno()
        return np.frombuffer(b"".join([os.pread(file, size, token * size) for token in tokens]), self._row)

    def listen(self, sound: Floats) -> Node:
        """Starts a phrase. Returns the end of the prompt, from which its readings grow."""
        self._heard = self._listen.run(None, {self._listen.get_inputs()[0].name: sound[None]})
        self._cache, self._cached = [heard[:, :, :0] for heard in self._heard], 0
        first, *rest = self.vocabulary.prompt
        return Node(first, None).then(*rest)

    def read(self, nodes: Iterable[Node]) -> None:
        """Finds what may follow each node, in one run. A node that is passed over once cannot be asked for later."""
        wanted, new = [node for node in dict.fromkeys(nodes) if node.following is None], list[Node]()

        def place(node: Node) -> list[int]:
            if node.rows is None:
                node.rows = [*(place(node.parent) if node.parent else []), self._cached + len(new)]
                new.append(node)
            return node.rows

        chosen = np.array([place(node)[-1] - self._cached for node in wanted])
        mask = np.full((len(new), self._cached + len(new)), _MASKED, np.float32)
        for row, node in zip(mask, new, strict=True):
            row[place(node)] = 0
        rows = self._rows(node.token for node in new)
        x = rows["values"] * rows["scale"][:, None] + self._positions[[len(place(node)) - 1 for node in new]]
        given = [x[None], mask, chosen, *self._cache, *self._heard]
        logp, *self._cache = self._read.run(None, dict(zip(self._ports, given, strict=True)))
        self._cached += len(new)
        for node, row in zip(wanted, logp[0], strict=True):
            likely = np.flatnonzero(row > _LEAST_LOGP)
            best = likely[np.argsort(-row[likely])[:_KEPT]]
            node.following = dict(zip(self.vocabulary.tokens[best].tolist(), row[best].tolist(), strict=True))

    def forget(self) -> None:
        """Frees the phrase."""
        self._heard = self._cache = []
