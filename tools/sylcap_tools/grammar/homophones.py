"""The experiment of Chanod and others: each word of a text stands for all that sound like it, and one is chosen."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain
from math import inf
from pathlib import Path
from random import Random

from tqdm import tqdm

from sylcap.errors import SylcapError
from sylcap.language.grammar import Choices
from sylcap.language.lexicon import Lexicon
from sylcap.language.ngram import BOUNDARY, UNKNOWN, LanguageModel
from sylcap.language.pack import Pack
from sylcap_tools.language.files import read_lines
from sylcap_tools.language.pronounce import Pronouncer
from sylcap_tools.language.recipes import PackRecipe
from sylcap_tools.language.texts import lot_of

_TESTED = 0.15  # of the held-out sentences; the rest tune the pass
_LINE = 12  # words, for the time that a line takes


@dataclass(frozen=True)
class Sentence:
    units: list[int]
    lattice: list[Choices]


def held_out_lines(recipe: PackRecipe, text_folder: Path, testing: bool) -> list[str]:
    """In a fixed random order, in which the sources have the shares that the recipe gives them until they run out."""
    split = recipe.held_out * _TESTED
    low, high = (0, split) if testing else (split, recipe.held_out)
    turns: dict[str, float] = {}
    for source in recipe.sources:
        every = chain(*(read_lines(text_folder / name) for name in source.files))
        lines = sorted({line.strip() for line in every if low <= lot_of(line) < high})
        Random(0).shuffle(lines)
        turns |= zip(lines, accumulate(len(line) / source.weight for line in lines), strict=True)
    return sorted(turns, key=turns.__getitem__)


def expand(lines: Iterable[str], speaker: Pronouncer, lexicon: Lexicon, most_words: int) -> list[Sentence]:
    """As in the paper, words are said apart, with no liaison. One that the lexicon lacks has no homophones."""

    @cache
    def look_up(word: str) -> tuple[int, Choices]:
        if not (units := lexicon.units_written(word)):
            return UNKNOWN, [(UNKNOWN, 0.0)]
        return units[0], lexicon.words_at(lexicon.nodes_of(word)[0])

    sentences = []
    for line in lines:
        if most_words > 0 and (words := [look_up(word.lower()) for word in speaker.words(line)]):
            sentences.append(Sentence([unit for unit, _ in words], [choices for _, choices in words]))
            most_words -= len(words)
    return sentences


def by_ngram(model: LanguageModel, lattice: Sequence[Choices]) -> list[int]:
    """The best path, exactly."""
    paths: dict[object, tuple[float, list[int]]] = {model.start: (0.0, [])}
    for choices in [*lattice, [(BOUNDARY, 0.0)]]:
        longer: dict[object, tuple[float, list[int]]] = {}
        for state, (total, units) in paths.items():
            for unit, own in choices:
                logp, following = model.score(state, unit)
                longer[following] = max(longer.get(following, (-inf, [])), (total + own + logp, [*units, unit]))
        paths = longer
    return max(paths.values())[1][:-1]


def experiment(pack: Pack, sentences: list[Sentence]) -> dict[str, float]:
    """Errors and shares are in percent."""
    if not pack.grammar or not sentences:
        raise SylcapError(f"{pack.folder} has no grammar" if sentences else "the text has no words")
    rows, spent_s = list[tuple[int, int, int, Choices]](), 0.0
    for sentence in tqdm(sentences, "homophones", leave=False):
        plain, start = by_ngram(pack.model, sentence.lattice), time.process_time()
        mended = pack.grammar.mend(pack.model, sentence.lattice, plain, ending=1)
        spent_s += time.process_time() - start
        rows += zip(sentence.units, plain, mended, sentence.lattice, strict=True)
    before, after = (sum(row[0] != row[column] for row in rows) for column in (1, 2))
    changes = [said == new for said, old, new, _ in rows if new != old]
    figures = {
        "words": len(rows),
        "homophones_per_word": sum(len(row[-1]) for row in rows) / len(rows),
        "errors_with_ngram": 100 * before / len(rows),
        "errors_with_grammar": 100 * after / len(rows),
        "errors_removed": 100 * (before - after) / max(1, before),
        "changes": len(changes),
        "changes_right": 100 * sum(changes) / max(1, len(changes)),
        f"ms_per_{_LINE}_words": 1000 * spent_s * _LINE / len(rows),
    }
    return {name: round(figure, 2) for name, figure in figures.items()}
