"""Back-off n-grams on the workstation: estimation, mixing, pruning, and the device's file.

An n-gram is one integer: its units are the digits, in base `size`, with the oldest first.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm, trange

from sylcap.errors import SylcapError
from sylcap.language.arrays import save_arrays
from sylcap.language.ngram import BOUNDARY, UNKNOWN

_CONTEXT_BYTES, _LEAF_BYTES = 6, 1  # per node in the device's file, besides its unit
_TABLE_BYTES = 2400  # its header, and the values that its scores stand for
_OUTLIER = -40.0  # nats; ARPA files write -99 for what cannot happen
_TINY = 1e-12


class TooSmall(SylcapError):
    """No pruning reaches the size."""


class Level:
    def __init__(self, keys: np.ndarray, p: np.ndarray, backoff: np.ndarray | None = None) -> None:
        """`keys` are sorted."""
        self.keys, self.p, self.backoff = keys, p, np.ones(len(keys)) if backoff is None else backoff

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of `keys` are here, and the rows of those that are."""
        rows = np.searchsorted(self.keys, keys)
        found = np.append(self.keys, -1)[rows] == keys
        return found, rows[found]


def most_units(order: int) -> int:
    return int(2 ** (63 / order) - 1e-3)


def check_size(size: int, order: int) -> None:
    if order < 2:
        raise SylcapError("an n-gram's order is 2 or more")
    if size > most_units(order):
        raise SylcapError(f"order {order} holds at most {most_units(order):,} units, not {size:,}; lower one of them")


def keys_of(ngrams: np.ndarray, size: int) -> np.ndarray:
    return ngrams @ size ** np.arange(ngrams.shape[1])[::-1]


def _distinct(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_counts=True)[0]  # asking for counts makes numpy sort, which beats its hash table here


class BackoffModel:
    """Every unit has a unigram, and every n-gram's context is itself an n-gram."""

    def __init__(self, levels: list[Level]) -> None:
        self.levels, self.size = levels, len(levels[0].keys)

    def ngrams(self, order: int) -> np.ndarray:
        """A row of units for each n-gram."""
        return (self.levels[order - 1].keys[:, None] // self.size ** np.arange(order)[::-1] % self.size).astype(
            np.int32
        )

    def probability(self, keys: np.ndarray, order: int) -> np.ndarray:
        """Of the last unit of each n-gram of length `order`, given the others."""
        if order == 1:
            return self.levels[0].p[keys]
        if order > len(self.levels):
            return self.probability(keys % self.size ** (order - 1), order - 1)
        p, level, contexts = np.empty(len(keys)), self.levels[order - 1], self.levels[order - 2]
        found, rows = level.find(keys)
        p[found] = level.p[rows]
        lower = self.probability(keys[~found] % self.size ** (order - 1), order - 1)
        known, rows = contexts.find(keys[~found] // self.size)
        lower[known] *= contexts.backoff[rows]
        p[~found] = lower
        return p

    def _leftovers(self, order: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each n-gram's context row and lower-order probability; what each context leaves unspent, at both orders."""
        level, contexts = self.levels[order - 1], self.levels[order - 2]
        rows = np.searchsorted(contexts.keys, level.keys // self.size)
        lower = self.probability(level.keys % self.size ** (order - 1), order - 1)
        left, left_lower = (np.maximum(1 - np.bincount(rows, p, len(contexts.keys)), _TINY) for p in (level.p, lower))
        return rows, lower, left, left_lower

    def normalised(self) -> "BackoffModel":
        """Sets the back-off weights so that each context's probabilities add up to one."""
        for order in range(2, len(self.levels) + 1):
            _, _, left, left_lower = self._leftovers(order)
            self.levels[order - 2].backoff = left / left_lower
        return self

    def pruned(self, most_bytes: float) -> "BackoffModel":
        """Drops the n-grams whose loss changes the model least (Stolcke's relative entropy), until its file fits."""
        unit_bytes = self._unit_type().itemsize
        costs = [unit_bytes + _CONTEXT_BYTES] * (len(self.levels) - 1) + [unit_bytes + _LEAF_BYTES]
        if (least := _TABLE_BYTES + costs[0] * self.size) > most_bytes:
            raise TooSmall(f"{self.size:,} units need {least / 1e6:.3g} MB for their unigrams alone")
        worth = [np.full(self.size, np.inf)]
        parents, joint = [], self.levels[0].p
        for order, level in enumerate(self.levels[1:], 2):
            rows, lower, left, left_lower = self._leftovers(order)
            before, after = (left / left_lower)[rows], (left[rows] + level.p) / (left_lower[rows] + lower)
            change = level.p * np.log(level.p / (lower * after)) + left[rows] * np.log(before / after)
            worth.append(joint[rows] * change)
            parents.append(rows)
            joint = joint[rows] * level.p
        worth = [values / cost for values, cost in zip(worth, costs, strict=True)]
        for order in range(len(parents), 0, -1):  # a context is worth as much as anything that needs it
            np.maximum.at(worth[order - 1], parents[order - 1], worth[order])
        ranked = [np.sort(values) for values in worth]
        low, high = 1e-20, 1.0
        for _ in range(60):
            middle = (low * high) ** 0.5
            size = sum(
                cost * (len(values) - values.searchsorted(middle)) for values, cost in zip(ranked, costs, strict=True)
            )
            low, high = (middle, high) if size + _TABLE_BYTES > most_bytes else (low, middle)
        kept = [
            Level(level.keys[values >= high], level.p[values >= high])
            for level, values in zip(self.levels, worth, strict=True)
        ]
        return BackoffModel(kept).normalised()

    def with_suffixes(self) -> "BackoffModel":
        """The same probabilities, with "b c" spelt out wherever "a b c" is: KenLM allows only a few to be missing."""
        levels = self.levels.copy()
        for order in range(len(levels) - 1, 1, -1):
            level, longer = levels[order - 1], levels[order].keys
            keys = _distinct(np.concatenate([level.keys, longer % self.size**order, longer // self.size]))
            levels[order - 1] = Level(keys, self.probability(keys, order))
            levels[order - 1].backoff[np.searchsorted(keys, level.keys)] = level.backoff
        return BackoffModel(levels)

    def _unit_type(self) -> np.dtype:
        return np.min_scalar_type(self.size - 1)

    @staticmethod
    def from_arrays(arrays: dict[str, Any]) -> "BackoffModel":
        """The reverse of `save`."""
        units, first_child = np.array(arrays["unit"], np.int64), np.array(arrays["first_child"], np.int64)
        p, backoff = (np.exp(np.array(arrays[f"{name}_values"], float))[arrays[name]] for name in ("logp", "backoff"))
        start, end = 0, first_child[0]
        levels = [Level(units[:end], p[:end], backoff[:end])]
        while start < len(backoff):
            parents = np.repeat(levels[-1].keys, np.diff(first_child[start : end + 1]))
            start, end = end, first_child[end]
            weights = backoff[start:end] if start < len(backoff) else None
            levels.append(Level(parents * first_child[0] + units[start:end], p[start:end], weights))
        return BackoffModel(levels)

    def save(self, path: Path, **more: np.ndarray) -> None:
        """Writes what `sylcap.language.ngram.Ngram` maps."""
        firsts = np.cumsum([len(level.keys) for level in self.levels])
        first_child = [
            first + np.searchsorted(children.keys, level.keys * self.size)
            for level, children, first in zip(self.levels, self.levels[1:], firsts, strict=False)
        ]
        logp, logp_values = _quantize(np.log(np.concatenate([level.p for level in self.levels])))
        backoff, backoff_values = _quantize(np.log(np.concatenate([level.backoff for level in self.levels[:-1]])))
        arrays = {
            "unit": np.concatenate([level.keys % self.size for level in self.levels]).astype(self._unit_type()),
            "first_child": np.concatenate([*first_child, firsts[-1:]]).astype(np.uint32),
        }
        scores = {"logp": logp, "logp_values": logp_values, "backoff": backoff, "backoff_values": backoff_values}
        save_arrays(path, arrays | scores | more)


def _quantize(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One byte each, in even steps. Zero stays exact, since it is the back-off of every context with no n-grams."""
    lowest = values[values > _OUTLIER].min(initial=0)
    step = max(values.max(initial=0) - lowest, _TINY) / 253
    first = np.round(lowest / step) - 1
    table = (np.arange(256) + first) * step
    table[0] = values.min()  # the outliers share one code, so that they do not widen the steps
    return np.where(values > _OUTLIER, np.round(values / step) - first, 0).astype(np.uint8), table.astype(np.float32)


def from_ngrams(ngrams: Sequence[np.ndarray], p: Sequence[np.ndarray], unit_of: np.ndarray, size: int) -> BackoffModel:
    """Another model's n-grams, renumbered by `unit_of`. What becomes UNKNOWN keeps only its unigram."""
    check_size(size, len(ngrams))
    levels = [Level(np.arange(size), np.bincount(unit_of, p[0], size) + 1e-10)]
    for old, probabilities in zip(ngrams[1:], p[1:], strict=True):
        keys, rows = keys_of(unit_of[old], size), np.flatnonzero((unit_of[old] != UNKNOWN).all(axis=1))
        rows = rows[np.unique(keys[rows], return_index=True)[1]]
        rows = rows[levels[-1].find(keys[rows] // size)[0]]
        levels.append(Level(keys[rows], probabilities[rows]))
    return BackoffModel(levels).normalised()


def estimate(units: np.ndarray, size: int, order: int) -> BackoffModel:
    """Interpolated modified Kneser-Ney. `units` has a BOUNDARY before and after each sentence, one between two."""
    check_size(size, order)
    units = units.astype(np.int64)
    keys, inside, tables = units, np.ones(len(units), bool), []
    for length in trange(2, order + 1, desc="counting", leave=False):
        inside = inside[:-1] & ((length == 2) | (units[length - 2 : -1] != BOUNDARY))
        keys = keys[:-1] * size + units[length - 1 :]
        tables.append(np.unique(keys[inside], return_counts=True))
    tables.insert(0, (np.arange(size), np.zeros(size, np.int64)))
    for length in range(1, order):  # below the top, count the distinct units before an n-gram, where it can have any
        keys, counts = tables[length - 1]
        suffixes, before = np.unique(tables[length][0] % size**length, return_counts=True)
        counts[np.searchsorted(keys, suffixes)] = before
    model = None
    for length, (keys, counts) in enumerate(tqdm(tables, "smoothing", leave=False), 1):
        discount = _discounts(counts)[np.minimum(counts, 3)]
        _, rows = np.unique(keys // size, return_inverse=True)
        totals = np.bincount(rows, counts)[rows]
        lower = model.probability(keys % size ** (length - 1), length - 1) if model else 1 / size
        level = Level(keys, (counts - discount + np.bincount(rows, discount)[rows] * lower) / totals)
        model = BackoffModel([*(model.levels if model else []), level])
    assert model
    return model.normalised()


def _discounts(counts: np.ndarray) -> np.ndarray:
    """For counts of 0, 1, 2, and 3 or more (Chen and Goodman), kept in range where the text is too small to tell."""
    seen, times = np.array([max(1, np.count_nonzero(counts == n)) for n in (1, 2, 3, 4)]), np.arange(1, 4)
    discounts = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    return np.append(0, discounts.clip(0.1 * times, 0.95 * times))


def mix(models: Sequence[BackoffModel], weights: Sequence[float]) -> BackoffModel:
    """One model with every n-gram of `models`, each at its weighted mean probability."""
    if len(models) == 1:
        return models[0]
    levels = []
    for order in range(1, max(len(model.levels) for model in models) + 1):
        keys = _distinct(
            np.concatenate([model.levels[order - 1].keys for model in models if order <= len(model.levels)])
        )
        p = np.zeros(len(keys))
        for model, weight in zip(models, weights, strict=True):
            p += weight / sum(weights) * model.probability(keys, order)
        levels.append(Level(keys, p))
    return BackoffModel(levels).normalised()
