"""Builds the lexicon tree: in the tools for a pack, and on the board for the wearer's words."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from math import inf, log
from operator import or_
from typing import Any

import numpy as np

from sylcap.language.lexicon import DICTIONARY, ROOT
from sylcap.phones import starts_word

_LATER_VARIANT = log(0.5)  # a dictionary lists the usual pronunciation first


@dataclass(frozen=True)
class Unit:
    variants: Sequence[Sequence[int]] = ()  # as tokens; none for BOUNDARY and UNKNOWN
    written: str = ""
    accents: Sequence[int] = ()  # for each variant, the bits of those who say it; by default, everyone


def lexicon_arrays(
    units: Sequence[Unit], unigram_logp: Sequence[float], accent_names: Sequence[str] = ()
) -> dict[str, Any]:
    """Units that start a word must come before those that cannot."""
    # Level by level, and in plain arrays, since on the board this runs inside the budget.
    ways = sorted(
        (bytes(tokens), number, _LATER_VARIANT * bool(rank), unit.accents[rank] if unit.accents else 0xFF)
        for number, unit in enumerate(units)
        for rank, tokens in enumerate(unit.variants)
    )
    token, parents, best, endings = array("B", [0]), array("I"), array("f", [0]), array("I", [0])
    ended, level, length, node_accents = [], {b"": ROOT}, 0, array("B", [0xFF])
    while ways:
        above, level, longer, length = level, {}, [], length + 1
        for prefix, group in groupby(ways, lambda way, length=length: way[0][:length]):  # type: ignore[misc]
            level[prefix], below = len(token), [*group]
            here = sum(len(way[0]) == length for way in below)  # they sort first
            token.append(prefix[-1])
            parents.append(above[prefix[:-1]])
            # An accent's variants do not change how the dictionary's are ranked.
            best.append(max((bits & DICTIONARY, unigram_logp[number]) for _, number, _, bits in below)[1])
            node_accents.append(reduce(or_, (way[3] for way in below)))
            endings.append(here)
            ended += below[:here]
            longer += below[here:]
        ways = longer
    inner = [number for number, unit in enumerate(units) if unit.variants and not starts_word(unit.variants[0][0])]
    accents: dict[str, Any] = {"accents": np.frombuffer(" ".join(accent_names).encode(), np.uint8)}
    for kind, bits in (("node", np.asarray(node_accents)), ("unit", np.array([way[3] for way in ended], np.uint8))):
        places = np.flatnonzero(bits & DICTIONARY == 0).astype(np.uint32)
        accents |= {f"accented_{kind}s": places, f"{kind}_accents": bits[places]}
    return (accents if accent_names else {}) | {
        "token": np.asarray(token),
        "first_child": (1 + np.searchsorted(parents, np.arange(len(token) + 1))).astype(np.uint32),
        "best_logp": np.asarray(best),
        "first_unit": _offsets(endings),
        "units": np.array([way[1] for way in ended], np.uint32),
        "unit_logp": np.array([logp if bits & DICTIONARY else -inf for _, _, logp, bits in ended], np.float32),
        "first_inner": np.array([min(inner, default=len(units))], np.uint32),
        **letter_arrays([unit.written.encode() for unit in units]),
    }


def letter_arrays(texts: Sequence[bytes]) -> dict[str, np.ndarray]:
    """The texts end to end, and where each starts."""
    return {"letters": np.frombuffer(b"".join(texts), np.uint8), "first_letter": _offsets([*map(len, texts)])}


def _offsets(lengths: Sequence[int]) -> np.ndarray:
    return np.cumsum([0, *lengths]).astype(np.uint32)
