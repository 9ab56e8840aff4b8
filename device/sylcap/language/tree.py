"""Builds the lexicon tree: in the tools for a pack, and on the board for the wearer's words."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import log
from typing import Any

import numpy as np

from sylcap.language.lexicon import ROOT
from sylcap.phones import starts_word

_LATER_VARIANT = log(0.5)  # a dictionary lists the usual pronunciation first


@dataclass(frozen=True)
class Unit:
    variants: Sequence[Sequence[int]] = ()  # as tokens; none for BOUNDARY and UNKNOWN
    written: str = ""


def lexicon_arrays(units: Sequence[Unit], unigram_logp: Sequence[float]) -> dict[str, Any]:
    """Units that start a word must come before those that cannot."""
    # Level by level, and in plain arrays, since on the board this runs inside the budget.
    ways = sorted(
        (bytes(tokens), number, _LATER_VARIANT * bool(rank))
        for number, unit in enumerate(units)
        for rank, tokens in enumerate(unit.variants)
    )
    token, parents, best, endings = array("B", [0]), array("I"), array("f", [0]), array("I", [0])
    ended, level, length = [], {b"": ROOT}, 0
    while ways:
        above, level, longer, length = level, {}, [], length + 1
        for prefix, group in groupby(ways, lambda way, length=length: way[0][:length]):  # type: ignore[misc]
            level[prefix], below = len(token), [*group]
            here = sum(len(tokens) == length for tokens, _, _ in below)  # they sort first
            token.append(prefix[-1])
            parents.append(above[prefix[:-1]])
            best.append(max(unigram_logp[number] for _, number, _ in below))
            endings.append(here)
            ended += below[:here]
            longer += below[here:]
        ways = longer
    inner = [number for number, unit in enumerate(units) if unit.variants and not starts_word(unit.variants[0][0])]
    return {
        "token": np.asarray(token),
        "first_child": (1 + np.searchsorted(parents, np.arange(len(token) + 1))).astype(np.uint32),
        "best_logp": np.asarray(best),
        "first_unit": _offsets(endings),
        "units": np.array([number for _, number, _ in ended], np.uint32),
        "unit_logp": np.array([logp for _, _, logp in ended], np.float32),
        "first_inner": np.array([min(inner, default=len(units))], np.uint32),
        **letter_arrays([unit.written.encode() for unit in units]),
    }


def letter_arrays(texts: Sequence[bytes]) -> dict[str, np.ndarray]:
    """The texts end to end, and where each starts."""
    return {"letters": np.frombuffer(b"".join(texts), np.uint8), "first_letter": _offsets([*map(len, texts)])}


def _offsets(lengths: Sequence[int]) -> np.ndarray:
    return np.cumsum([0, *lengths]).astype(np.uint32)
