"""Builds a language pack's lexicons and n-grams, as its recipe says."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Literal

import numpy as np
from tqdm import tqdm
from whisper_normalizer.english import EnglishSpellingNormalizer

from sylcap import config
from sylcap.errors import SylcapError
from sylcap.language.ngram import BOUNDARY, UNKNOWN
from sylcap.language.pack import PACK_FILE, Description
from sylcap.language.spelling import Spelling
from sylcap.phones import starts_word, token_of, tokens_of_word
from sylcap_tools.language.backoff import BackoffModel, estimate, mix
from sylcap_tools.language.pronounce import Pronunciation, pronouncer
from sylcap_tools.language.sphinx import SphinxTrigram
from sylcap_tools.language.texts import Texts
from sylcap_tools.language.tree import Tokens, Unit, save_lexicon

_SPECIAL = [Unit(), Unit()]  # BOUNDARY and UNKNOWN
_LEAST_COUNT = 4  # for a word that is not in the dictionary: rarer ones are mostly misprints
_OTHER_PRONUNCIATION = 0.3  # how often text is taken to be said with any of a word's pronunciations, not the first
_UNKNOWN_SHARE = 0.005  # of running words, for ranking unfinished syllables against unfinished words


@dataclass(frozen=True)
class Source:
    weight: float
    files: list[str]  # under --text


@dataclass(frozen=True)
class Size:
    order: int
    megabytes: float
    units: int = 60_000  # the most that the vocabulary holds
    most_words: int = 10**9  # read from each source


@dataclass(frozen=True)
class PackRecipe:
    language: str  # in pronunciation.yaml
    sources: list[Source]
    words: Size
    syllables: Size
    phones: Size
    unknown: Size  # how words are made of syllables
    pocketsphinx_weight: float = 0.0
    spelling: Literal["american"] | None = None
    word_list: Path | None = None  # a spelling dictionary, for capitals
    leave_out: list[str] = field(default_factory=list)


def build_pack(recipe_path: Path, text_folder: Path, out: Path) -> None:
    recipe = config.load(PackRecipe, recipe_path)
    description = config.load(Description, recipe_path.with_name(PACK_FILE))
    spelling = Spelling(description.letters, description.onsets)
    listed = defaultdict(set)
    for form in config.read_text(recipe.word_list).split() if recipe.word_list else []:
        listed[form.lower()].add(form)
    out.mkdir(parents=True, exist_ok=True)
    if not out.samefile(recipe_path.parent):
        shutil.copy(recipe_path.with_name(PACK_FILE), out)

    respelt = EnglishSpellingNormalizer().mapping if recipe.spelling else {}
    texts = Texts(pronouncer(recipe.language), {uk: us for uk, us in respelt.items() if us.isalpha()})
    streams = [
        np.concatenate([[BOUNDARY], *(texts.read(text_folder / name) for name in source.files)])
        for source in tqdm(recipe.sources, "reading")
    ]
    if not streams or min(map(len, streams)) < 2:
        raise SylcapError(f"{recipe_path}: every source needs some text")
    sphinx = SphinxTrigram() if recipe.pocketsphinx_weight else None
    lexicon = _choose_vocabulary(recipe, texts, streams, sphinx, set(spelling.phones))
    units = {"<s>": BOUNDARY, "</s>": BOUNDARY} | {word: number for number, word in enumerate(lexicon, len(_SPECIAL))}
    unit_of = np.array([units.get(word, UNKNOWN) for word in texts.words])
    streams = [unit_of[stream] for stream in streams]
    weights, size = [source.weight for source in recipe.sources], len(_SPECIAL) + len(lexicon)

    others = [(sphinx.model(units, size), recipe.pocketsphinx_weight)] if sphinx else []
    words = _ngram(
        out / "words.ngram", [s[: recipe.words.most_words] for s in streams], weights, size, recipe.words, others
    )
    by_syllable = [[_syllables(phones, spelling) for phones in variants] for variants in lexicon.values()]
    by_phone: list[list[list[Tokens]]] = [
        [[(token,) for token in tokens_of_word(phones)] for phones in variants] for variants in lexicon.values()
    ]
    frequencies = words.levels[0].p[len(_SPECIAL) :]
    for name, shape, split in (("syllables", recipe.syllables, by_syllable), ("phones", recipe.phones, by_phone)):
        pieces = _Pieces(split, frequencies, spelling, shape.units)
        spoken = [pieces.say(stream[: shape.most_words]) for stream in streams]
        model = _ngram(out / f"{name}.ngram", spoken, weights, len(pieces.units), shape)
        save_lexicon(out / f"{name}.lexicon", pieces.units, np.log(model.levels[0].p).tolist())

    # Unknown words sound like rare ones, so their model learns from the vocabulary, each word once.
    pieces = _Pieces(by_syllable, np.ones(len(lexicon)), spelling, recipe.unknown.units)
    each_word = np.append(BOUNDARY, np.column_stack([np.arange(len(_SPECIAL), size), np.full(len(lexicon), BOUNDARY)]))
    unknown = _ngram(out / "unknown.ngram", [pieces.say(each_word)], [1], len(pieces.units), recipe.unknown)
    known = [
        Unit([*map(tokens_of_word, variants)], texts.written(word, listed[word])) for word, variants in lexicon.items()
    ]
    logp = np.log(np.concatenate([words.levels[0].p, unknown.levels[0].p * _UNKNOWN_SHARE]))
    save_lexicon(out / "words.lexicon", [*_SPECIAL, *known, *pieces.units], logp.tolist())


def _choose_vocabulary(
    recipe: PackRecipe, texts: Texts, streams: list[np.ndarray], sphinx: SphinxTrigram | None, phones: set[str]
) -> dict[str, list[Pronunciation]]:
    """The likeliest words under the recipe's weights, in that order, with their pronunciations."""
    speaker = pronouncer(recipe.language)
    general = [texts.number(word) for word in sphinx.words] if sphinx else []
    words = texts.words
    counts = [np.bincount(stream, minlength=len(words)) for stream in streams]
    p = sum(source.weight * times / times.sum() for source, times in zip(recipe.sources, counts, strict=True))
    if sphinx:
        p += recipe.pocketsphinx_weight * np.bincount(general, sphinx.p[0], len(words))
    frequent = np.sum(counts, axis=0) >= _LEAST_COUNT
    ranked = [
        word
        for number in np.argsort(-p, kind="stable")
        if ((word := words[number]) in speaker.known or frequent[number])
        and [word] == [said.lower() for said in speaker.words(word)]
        and word not in recipe.leave_out
    ][: recipe.words.units]
    lexicon = speaker.pronounce(ranked)
    return {word: lexicon[word] for word in ranked if word in lexicon and phones.issuperset(chain(*lexicon[word]))}


def _ngram(
    path: Path,
    streams: list[np.ndarray],
    weights: Sequence[float],
    size: int,
    shape: Size,
    others: Sequence[tuple[BackoffModel, float]] = (),
) -> BackoffModel:
    models = [estimate(stream, size, shape.order) for stream in tqdm(streams, path.name)]
    model = mix(models + [other for other, _ in others], [*weights, *(weight for _, weight in others)])
    model = model.pruned(shape.megabytes * 1e6)
    model.save(path)
    tqdm.write(f"{path.name}: {' + '.join(f'{len(level.keys):,}' for level in model.levels)} n-grams")
    return model


def _syllables(phones: Pronunciation, spelling: Spelling) -> list[Tokens]:
    tokens = tokens_of_word(phones)
    return [tokens[start:end] for start, end in pairwise(accumulate(map(len, spelling.syllabify(phones)), initial=0))]


class _Pieces:
    """An inventory of parts of words. It holds every single phone, so that no sequence of sounds is impossible."""

    def __init__(self, split: list[list[list[Tokens]]], frequencies: np.ndarray, spelling: Spelling, most: int) -> None:
        """`split` has, for each word and each of its pronunciations, the pieces."""
        totals: dict[Tokens, float] = defaultdict(
            float, {(token_of(phone, first),): np.inf for phone in spelling.phones for first in (True, False)}
        )
        singles = len(totals)
        for variants, frequency in zip(split, frequencies.tolist(), strict=True):
            for piece in chain(*variants):
                totals[piece] += frequency
        kept = sorted(totals, key=totals.__getitem__, reverse=True)[: max(most, singles)]
        kept.sort(key=lambda piece: not starts_word(piece[0]))
        self.units = [*_SPECIAL, *(Unit([piece]) for piece in kept)]
        numbers = {piece: number for number, piece in enumerate(kept, len(_SPECIAL))}

        def cover(piece: Tokens) -> list[int]:
            length = next(length for length in range(len(piece), 0, -1) if piece[:length] in numbers)
            return [numbers[piece[:length]], *(cover(piece[length:]) if length < len(piece) else [])]

        sayings = [[BOUNDARY], [UNKNOWN], *([*chain(*map(cover, pieces))] for pieces in chain(*split))]
        self._pieces, self._lengths = np.array([*chain(*sayings)]), np.array([*map(len, sayings)])
        self._variants = np.array([1, 1, *map(len, split)])

    def say(self, words: np.ndarray) -> np.ndarray:
        """A stream of words as a stream of pieces."""
        random = np.random.default_rng(0)
        variant = random.integers(self._variants[words]) * (random.random(len(words)) < _OTHER_PRONUNCIATION)
        sayings = (np.cumsum(self._variants) - self._variants)[words] + variant
        lengths = self._lengths[sayings]
        shifts = np.cumsum(self._lengths)[sayings] - np.cumsum(lengths)
        return self._pieces[np.repeat(shifts, lengths) + np.arange(lengths.sum())]
