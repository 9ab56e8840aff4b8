"""N-grams with their units' names: from text, and in and out of ARPA and the device's own files."""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sylcap.config import plain
from sylcap.errors import SylcapError
from sylcap.language.arrays import map_arrays
from sylcap.language.lexicon import Lexicon
from sylcap.language.ngram import BOUNDARY, UNKNOWN
from sylcap.phones import phone_of, starts_word
from sylcap_tools.language.backoff import BackoffModel, Level, check_size, estimate, keys_of
from sylcap_tools.language.files import read_lines
from sylcap_tools.language.texts import read_numbered

_SPECIAL = {"</s>": BOUNDARY, "<unk>": UNKNOWN, "<UNK>": UNKNOWN, "<s>": BOUNDARY}
_FIRST_NAMES = ["</s>", "<unk>"]
_NEVER = -100.0  # log10; what KenLM gives to <unk> in a file that lacks it


@dataclass(frozen=True)
class Named:
    model: BackoffModel
    names: list[str]

    def save(self, path: Path) -> None:
        if path.suffix.lower() == ".ngram":
            self.model.save(path, names=np.frombuffer("\n".join(self.names).encode(), np.uint8))
        else:
            partial = path.with_name(path.name + ".partial")
            with partial.open("w", encoding="utf-8") as file:
                file.writelines(_arpa_lines(self))
            partial.replace(path)

    def score(self, path: Path) -> list[float]:
        """The log10 probability of each line of a text, with its end."""
        stream, names = read_numbered(path, _units)
        numbers = {name: number for number, name in enumerate(self.names)}
        units = np.append(BOUNDARY, np.array([numbers.get(name, UNKNOWN) for name in names])[stream])
        sentence = np.cumsum(units[:-1] == BOUNDARY) - 1
        lengths = np.arange(len(sentence)) - np.flatnonzero(units[:-1] == BOUNDARY)[sentence] + 2
        lengths, logs = lengths.clip(max=len(self.model.levels)), np.zeros(len(sentence))
        for order in np.unique(lengths).tolist():
            ends = np.flatnonzero(lengths == order)
            keys = keys_of(units[ends[:, None] + np.arange(2 - order, 2)], self.model.size)
            logs[ends] = np.log10(self.model.probability(keys, order))
        return np.bincount(sentence, logs).tolist()


def is_model(path: Path) -> bool:
    return path.name.lower().endswith((".arpa", ".arpa.gz", ".arpa.xz", ".ngram"))


def load(path: Path) -> Named:
    return _read_device_file(path) if path.suffix.lower() == ".ngram" else _read_arpa(path)


def _units(line: str) -> list[str]:
    return [unit for unit in plain(line).split() if unit not in ("<s>", "</s>")]


def from_text(paths: Sequence[Path], order: int, vocabulary: int | None) -> Named:
    """Units are whatever stands between spaces. Beyond the `vocabulary` most frequent, they are <unk>."""
    texts = [read_numbered(path, _units) for path in paths]
    counts: dict[str, int] = {}
    for stream, names in texts:
        for name, times in zip(names, np.bincount(stream, minlength=1).tolist(), strict=True):
            counts[name] = counts.get(name, 0) + times
    kept = sorted((name for name in counts if name not in _SPECIAL), key=counts.__getitem__, reverse=True)[:vocabulary]
    if not kept:
        raise SylcapError(f"{paths[0]}: no text")
    numbers = _SPECIAL | {name: number for number, name in enumerate(kept, len(_FIRST_NAMES))}
    streams = [np.array([numbers.get(name, UNKNOWN) for name in names], np.int32)[stream] for stream, names in texts]
    return Named(estimate(np.concatenate([[BOUNDARY], *streams]), len(kept) + 2, order), _FIRST_NAMES + kept)


def _arpa_lines(named: Named) -> Iterator[str]:
    """BOUNDARY is <s> before a unit and </s> otherwise; its unigram's back-off weight is that of <s>."""
    model, names = named.model.with_suffixes(), np.array(named.names, object)
    yield "\\data\\\n"
    yield from (f"ngram {order}={len(level.keys) + (order == 1)}\n" for order, level in enumerate(model.levels, 1))
    progress = tqdm(desc="writing", total=sum(len(level.keys) for level in model.levels), unit=" n-grams", leave=False)
    for order, level in enumerate(model.levels, 1):
        yield f"\n\\{order}-grams:\n"
        ngrams, backoffs = model.ngrams(order), np.log10(level.backoff)
        if order == 1:
            yield f"-99\t<s>\t{backoffs[BOUNDARY]:.7g}\n"
            backoffs[BOUNDARY] = 0
        for rows in np.array_split(np.arange(len(ngrams)), len(ngrams) // 100_000 + 1):
            words = names[ngrams[rows]]
            words[(ngrams[rows, 0] == BOUNDARY) & (order > 1), 0] = "<s>"
            columns = np.log10(level.p[rows]).tolist(), map(" ".join, words.tolist()), backoffs[rows].tolist()
            for logp, text, backoff in zip(*columns, strict=True):
                yield f"{logp:.7g}\t{text}\t{backoff:.7g}\n" if backoff else f"{logp:.7g}\t{text}\n"
            progress.update(len(rows))
    progress.close()
    yield "\n\\end\\\n"


def _read_arpa(path: Path) -> Named:
    lines = ((number, fields) for number, line in enumerate(read_lines(path), 1) if (fields := line.split()))
    number, fields = next(((number, fields) for number, fields in lines if fields == ["\\data\\"]), (0, []))
    counts = []
    for number, fields in lines:  # noqa: B007
        if not (declared := re.fullmatch(r"ngram\d+=(\d+)", "".join(fields))):
            break
        counts.append(int(declared[1]))
    if len(counts) < 2:
        raise SylcapError(f"{path}: not an ARPA file of order 2 or more")
    check_size(counts[0], len(counts))
    names, numbers, levels = _FIRST_NAMES.copy(), _SPECIAL.copy(), list[Level]()
    try:
        for order, wanted in enumerate(counts, 1):
            if fields != [f"\\{order}-grams:"]:
                raise ValueError(f"expected \\{order}-grams: here, going by the counts at the top")
            units, logs = array("i"), array("d")
            for number, fields in islice(lines, wanted):  # noqa: B007
                if not order < len(fields) <= order + 2:
                    raise ValueError(f"expected {wanted} lines of a probability, {order} words and perhaps a back-off")
                words, backoff = fields[1 : order + 1], float(fields[-1]) if len(fields) > order + 1 else 0.0
                if order == 1 and words[0] not in numbers:
                    numbers[words[0]] = len(names)
                    names.append(words[0])
                if order == 1 or not ("<s>" in words[1:] or "</s>" in words[:-1]):  # which no sentence can hold
                    units.extend(map(numbers.__getitem__, words) if words != ["<s>"] else [-1])
                    logs.extend((float(fields[0]), backoff))
            levels.append(_level(np.array(units).reshape(-1, order), np.array(logs).reshape(-1, 2), len(names), levels))
            number, fields = next(lines, (number, []))
        if fields != ["\\end\\"]:
            raise ValueError("expected \\end\\ here, going by the counts at the top")
    except KeyError as error:
        raise SylcapError(f"{path}, line {number}: {error} is not among the 1-grams") from error
    except ValueError as error:
        raise SylcapError(f"{path}, line {number}: {error}") from error
    return Named(BackoffModel(levels), names)


def _level(ngrams: np.ndarray, logs: np.ndarray, size: int, lower: list[Level]) -> Level:
    """`logs` has a log10 probability and back-off weight for each n-gram. Among the unigrams, <s> is -1."""
    if np.isnan(logs).any() or np.isposinf(logs).any():
        raise ValueError("a weight above is not a number")
    if not lower:
        unigrams = np.tile([_NEVER, 0], (size + 1, 1))
        unigrams[ngrams[:, 0]] = logs
        unigrams[BOUNDARY, 1] = unigrams[-1, 1]
        keys, logs = np.arange(size), unigrams[:-1]
    else:
        keys, rows = np.unique(keys_of(ngrams, size), return_index=True)
        logs = logs[rows]
        if not lower[-1].find(keys // size)[0].all():
            raise ValueError(f"the first words of a {len(lower) + 1}-gram above are not among the {len(lower)}-grams")
    p, backoff = 10 ** logs.clip(min=_NEVER).T
    return Level(keys, p, backoff)


def _read_device_file(path: Path) -> Named:
    """The names are in the file or, for a pack's n-gram, in the lexicon beside it."""
    arrays = map_arrays(path)
    model = BackoffModel.from_arrays(arrays)
    if "names" in arrays:
        return Named(model, str(arrays["names"], "utf-8").split("\n"))
    lexicon = Lexicon(map_arrays(path.with_suffix(".lexicon")))
    names = {}
    for node in range(len(lexicon.token)):
        for unit in lexicon.units[lexicon.first_unit[node] : lexicon.first_unit[node + 1]]:
            names[unit] = lexicon.written(unit) or "_".join(
                "|" * starts_word(token) + phone_of(token) for token in lexicon.path(node)
            )
    return Named(model, _FIRST_NAMES + [names[unit] for unit in range(len(_FIRST_NAMES), model.size)])
