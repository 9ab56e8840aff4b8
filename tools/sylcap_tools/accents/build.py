"""Adds to a pack's word lexicons how each accent is heard to say each word, and writes the cover lexicon."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import log
from pathlib import Path

from whisper_normalizer.english import EnglishSpellingNormalizer

from sylcap import config
from sylcap.accents.covers import Entry, cover_arrays
from sylcap.accents.rules import Accent
from sylcap.language.arrays import map_arrays, save_arrays
from sylcap.language.lexicon import DICTIONARY, STANDS_IN, Lexicon, accent_bit
from sylcap.language.ngram import Ngram
from sylcap.language.pack import ACCENTS_FOLDER, COVERS_FILE
from sylcap.language.tree import Unit, lexicon_arrays
from sylcap.phones import phone_of, tokens_of_word
from sylcap_tools.accents.covers import SYMBOLS_FILE, Coverer, Symbols
from sylcap_tools.language.pronounce import Pronouncer, Pronunciation, listed_ways
from sylcap_tools.language.recipes import UNKNOWN_SHARE


def build_accents(source: Path, pack: Path, speaker: Pronouncer) -> None:
    """`source` holds the accents' files. What an earlier run added is replaced."""
    coverer, unknown = Coverer(source), Ngram(pack / "unknown.ngram")
    paths = sorted(pack.glob("words*.lexicon"), key=lambda path: -Ngram(path.with_suffix(".ngram")).size)
    words: list[Unit] = []
    for path in paths:  # a smaller vocabulary is the start of a larger one
        lexicon, model = Lexicon(map_arrays(path)), Ngram(path.with_suffix(".ngram"))
        units = [Unit(ways, lexicon.written(unit)) for unit, ways in enumerate(listed_ways(lexicon))]
        if not words:
            words, entries = _accented(units[: model.size], coverer, speaker)
            save_arrays(pack / COVERS_FILE, cover_arrays(entries, coverer.base))
        unigrams = [model.score((), unit)[0] for unit in range(model.size)]
        unigrams += [unknown.score((), unit)[0] + log(UNKNOWN_SHARE) for unit in range(unknown.size)]
        names = [accent.name for accent in coverer.accents]
        save_arrays(path, lexicon_arrays([*words[: model.size], *units[model.size :]], unigrams, names))
    if not pack.samefile(source):
        shutil.copytree(source / ACCENTS_FOLDER, pack / ACCENTS_FOLDER, dirs_exist_ok=True)
        shutil.copy(source / SYMBOLS_FILE, pack)


def _accented(units: Sequence[Unit], coverer: Coverer, speaker: Pronouncer) -> tuple[list[Unit], list[Entry]]:
    ways = {unit.written.lower(): [tuple(map(phone_of, way)) for way in unit.variants] for unit in units}
    instead: dict[str, list[tuple[Accent, str]]] = defaultdict(list)
    for accent in coverer.accents:
        for word, usual in accent.description.vocabulary.items():
            instead[usual.lower()].append((accent, word))
    own = speaker.pronounce(word.lower() for pairs in instead.values() for _, word in pairs)
    forms = coverer.cover({word: said for word, said in (own | ways).items() if word})
    forms[""] = []
    spellings, accented, entries = _spellings(coverer.table), [], []
    for rank, unit in enumerate(units):
        word = unit.written.lower()
        others = [(accent, other, form) for accent, other in instead[word] for form in forms.get(other.lower(), [])]
        bits: dict[Pronunciation, int] = dict.fromkeys(ways[word], DICTIONARY)
        for index, accent in enumerate(coverer.accents):
            is_heard = rank < coverer.table.heard_words or word in accent.description.words
            said = [*map(accent.heard, accent.forms(word, forms[word]))] if is_heard else ways[word]
            own_words = [accent.heard(form) for owner, _, form in others if owner is accent]
            for way in filter(None, [*said, *own_words]):
                bits[way] = bits.get(way, 0) | accent_bit(index) | STANDS_IN * (way in own_words)
        accented.append(replace(unit, variants=[*map(tokens_of_word, bits)], accents=[*bits.values()]))
        covered = [(form, "") for form in forms[word]] if forms[word] != ways[word] or others else []
        entries.append(Entry(spellings.get(word, ""), [*covered, *dict.fromkeys((form, it) for _, it, form in others)]))
    return accented, entries


def _spellings(table: Symbols) -> dict[str, str]:
    """The British spellings of the words that have no other there: colour, but not tyre or cheque."""
    listed = {*config.read_text(table.british_words).split()} if table.british_words else set()
    pairs = sorted(EnglishSpellingNormalizer().mapping.items(), reverse=True)
    return {us: uk for uk, us in pairs if uk in listed and us not in listed} | table.respelt
