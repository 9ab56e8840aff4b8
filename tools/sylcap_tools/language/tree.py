"""Writes the lexicon tree that `sylcap.language.lexicon.Lexicon` maps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from pathlib import Path

import numpy as np

from sylcap.language.arrays import save_arrays
from sylcap.phones import starts_word

Tokens = tuple[int, ...]

_LATER_VARIANT = log(0.5)  # a dictionary lists the usual pronunciation first


@dataclass(frozen=True)
class Unit:
    variants: Sequence[Tokens] = ()  # none for BOUNDARY and UNKNOWN
    written: str = ""


def save_lexicon(path: Path, units: Sequence[Unit], unigram_logp: Sequence[float]) -> None:
    """Units that start a word must come before those that cannot."""
    ending: dict[Tokens, list[tuple[int, float]]] = defaultdict(list)
    best: dict[Tokens, float] = {(): 0.0}
    for number, (unit, logp) in enumerate(zip(units, unigram_logp, strict=True)):
        for rank, tokens in enumerate(unit.variants):
            ending[tokens].append((number, _LATER_VARIANT * bool(rank)))
            for length in range(1, len(tokens) + 1):
                best[tokens[:length]] = max(best.get(tokens[:length], logp), logp)
    nodes = sorted(best, key=lambda tokens: (len(tokens), tokens))
    index = {tokens: number for number, tokens in enumerate(nodes)}
    entries = [entry for tokens in nodes for entry in ending[tokens]]
    letters = [unit.written.encode() for unit in units]
    inner = [number for number, unit in enumerate(units) if unit.variants and not starts_word(unit.variants[0][0])]
    parents = [index[tokens[:-1]] for tokens in nodes[1:]]
    arrays = {
        "token": np.array([tokens[-1] if tokens else 0 for tokens in nodes], np.uint8),
        "first_child": (1 + np.searchsorted(parents, np.arange(len(nodes) + 1))).astype(np.uint32),
        "best_logp": np.array([best[tokens] for tokens in nodes], np.float32),
        "first_unit": _offsets([len(ending[tokens]) for tokens in nodes]),
        "units": np.array([number for number, _ in entries], np.uint32),
        "unit_logp": np.array([logp for _, logp in entries], np.float32),
        "first_inner": np.array([min(inner, default=len(units))], np.uint32),
        "letters": np.frombuffer(b"".join(letters), np.uint8),
        "first_letter": _offsets([len(written) for written in letters]),
    }
    save_arrays(path, arrays)


def _offsets(lengths: list[int]) -> np.ndarray:
    return np.cumsum([0, *lengths]).astype(np.uint32)
