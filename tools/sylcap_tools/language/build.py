"""Builds a language pack's lexicons and n-grams, as its recipe says."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
from tqdm import tqdm
from whisper_normalizer.english import EnglishSpellingNormalizer

from sylcap import config
from sylcap.errors import SylcapError
from sylcap.language.arrays import map_arrays, save_arrays
from sylcap.language.grammar import GRAMMAR_FILE
from sylcap.language.guess import LETTERS_FILE
from sylcap.language.lexicon import Lexicon
from sylcap.language.messages import MESSAGES_FILE
from sylcap.language.ngram import BOUNDARY, UNKNOWN, Ngram
from sylcap.language.pack import PACK_FILE, PHRASES_FILE, load_description
from sylcap.language.tree import Unit, lexicon_arrays
from sylcap.phones import tokens_of_word
from sylcap.whisper.installed import VOCABULARY_FILE
from sylcap_tools.accents.build import build_accents
from sylcap_tools.accents.covers import SYMBOLS_FILE
from sylcap_tools.grammar.build import write_grammar
from sylcap_tools.grammar.homophones import expand, held_out_lines
from sylcap_tools.grammar.readings import readings_of
from sylcap_tools.grammar.rules import RULES_FILE, Rules
from sylcap_tools.language import arpa, phonetic
from sylcap_tools.language.backoff import BackoffModel, estimate, from_ngrams, mix, most_units
from sylcap_tools.language.inventory import Inventory, Pieces, each_phone, splitter
from sylcap_tools.language.letters import learn_letters
from sylcap_tools.language.lexique import read_lexique
from sylcap_tools.language.pronounce import Pronunciation, pronouncer
from sylcap_tools.language.recipes import UNKNOWN_SHARE, PackRecipe, Size
from sylcap_tools.language.sphinx import SphinxTrigram
from sylcap_tools.language.texts import Texts
from sylcap_tools.language.tokens import write_tokens

Material = Literal["all", "text", "aligned"]

_SPECIAL = [Unit(), Unit()]  # BOUNDARY and UNKNOWN
_LEAST_COUNT = 4  # for a word that is not in the dictionary: rarer ones are mostly misprints
_LEAST_JOINED = 40  # for one that follows a hyphen, since it always has a homophone without one
_TUNING_WORDS = 300_000  # for a grammar; more gained nothing


def build_pack(recipe_path: Path, text_folder: Path, out: Path) -> None:
    builder = Builder(recipe_path, text_folder)
    recipe = builder.recipe
    out.mkdir(parents=True, exist_ok=True)
    if not out.samefile(recipe_path.parent):
        description = builder.description
        if recipe.small_words or "words-small" not in description.search:
            shutil.copy(recipe_path.with_name(PACK_FILE), out)
        else:
            search = {name: passes for name, passes in description.search.items() if name != "words-small"}
            config.save(replace(description, search=search), out / PACK_FILE)
        builder.copy_messages(out)
    builder.write_letters(out)
    if recipe.whisper_language:
        write_tokens(builder.words, recipe.whisper_language, out / VOCABULARY_FILE)
    builder.write_pieces(out, "syllables", recipe.syllables)
    builder.write_pieces(out, "phones", recipe.phones)
    builder.write_words(out, "words", recipe.words)
    if cut := recipe.small_words:
        builder.write_words(out, "words-small", replace(recipe.words, megabytes=cut.megabytes, units=cut.units))
    builder.write_grammar(out)
    if recipe_path.with_name(SYMBOLS_FILE).exists():
        build_accents(recipe_path.parent, out, builder.speaker)


class Builder:
    """Reads a recipe's sources once, and then writes models of any size from them."""

    def __init__(self, recipe_path: Path, text_folder: Path) -> None:
        self.recipe = recipe = config.load(PackRecipe, recipe_path)
        self._text_folder, rules_path = text_folder, recipe_path.with_name(RULES_FILE)
        self._messages, self._grammar = recipe_path.with_name(MESSAGES_FILE), b""
        self._rules = Rules(rules_path) if rules_path.exists() else None
        self.description = load_description(recipe_path.with_name(PACK_FILE))
        self._spelling = self.description.spelling()
        self.speaker = pronouncer(recipe.language, text_folder / recipe.lexique if recipe.lexique else None)
        self._listed = defaultdict(set)
        for form in config.read_text(recipe.word_list).split() if recipe.word_list else []:
            self._listed[form.lower()].add(form)
        respelt = EnglishSpellingNormalizer().mapping if recipe.spelling else {}
        self._texts = Texts(self.speaker, {uk: us for uk, us in respelt.items() if us.isalpha()}, recipe.held_out)
        # Each kind of source, with its weight: plain text, aligned speech, and word n-grams made elsewhere.
        self._written: list[tuple[np.ndarray, float]] = []
        self.aligned: list[tuple[bytes, float]] = []
        self._ready: list[tuple[list[str], list[np.ndarray], list[np.ndarray], float]] = []
        for source in tqdm(recipe.sources, "reading"):
            self._read([text_folder / name for name in source.files], source.weight, recipe_path)
        if not self._written:
            raise SylcapError(f"{recipe_path}: at least one source must be plain text")
        if recipe.pocketsphinx_weight:
            sphinx = SphinxTrigram()
            self._ready.append((sphinx.words, sphinx.ngrams, sphinx.p, recipe.pocketsphinx_weight))
        self._lexicon = self._choose_vocabulary()
        self._units = {word: number for number, word in enumerate(self._lexicon, len(_SPECIAL))}
        unit_of = np.array([BOUNDARY] + [self._units.get(word, UNKNOWN) for word in self._texts.words[1:]], np.int32)
        self._written = [(unit_of[stream], weight) for stream, weight in self._written]
        self.words, self._sounds = [*self._lexicon], [[], [], *self._lexicon.values()]
        self._last_cut: tuple[object, Pieces, list[float]] | None = None

    def _read(self, paths: list[Path], weight: float, recipe_path: Path) -> None:
        kinds = {"ready" if arpa.is_model(path) else phonetic.SUFFIX in path.suffixes for path in paths}
        if len(kinds) != 1 or (kinds == {"ready"} and len(paths) > 1) or not weight > 0:
            raise SylcapError(f"{recipe_path}: a source has a weight above 0, and plain texts, .phones or one n-gram")
        if kinds == {"ready"}:
            model = (named := arpa.load(paths[0])).model
            ngrams = [model.ngrams(order) for order in range(1, len(model.levels) + 1)]
            self._ready.append((named.names, ngrams, [level.p for level in model.levels], weight))
            return
        if kinds == {True}:
            edge = bytes([BOUNDARY])
            length = len(tokens := edge.join([b"", *chain(*map(phonetic.read_phonetic, paths)), b""]))
            self.aligned.append((tokens, weight))
        else:
            length = len(stream := np.concatenate([[BOUNDARY], *map(self._texts.read, paths)], dtype=np.int32))
            self._written.append((stream, weight))
        if length < 2:
            raise SylcapError(f"{recipe_path}: every source needs some text")

    def _choose_vocabulary(self) -> dict[str, list[Pronunciation]]:
        """The likeliest words under the recipe's weights, in that order, with their pronunciations."""
        recipe, speaker, phones = self.recipe, self.speaker, set(self._spelling.phones)
        ready = [([*map(self._texts.number, names)], p[0] * weight) for names, _, p, weight in self._ready]
        words = self._texts.words
        counts = [(np.bincount(stream, minlength=len(words)), weight) for stream, weight in self._written]
        p = sum(weight * times / times.sum() for times, weight in counts)
        p += sum(np.bincount(numbers, unigrams, len(words)) for numbers, unigrams in ready)
        least = [_LEAST_JOINED if word.startswith("-") else _LEAST_COUNT for word in words]
        frequent = np.sum([times for times, _ in counts], axis=0) >= least
        ranked = [
            word
            for number in np.argsort(-p, kind="stable")
            if ((word := words[number]) in speaker.known or frequent[number])
            and speaker.is_word(word)
            and word not in recipe.leave_out
        ][: recipe.words.units]
        lexicon = speaker.pronounce(ranked)
        return {word: lexicon[word] for word in ranked if word in lexicon and phones.issuperset(chain(*lexicon[word]))}

    @cached_property
    def _word_model(self) -> BackoffModel:
        size, shape = len(self._sounds), self.recipe.words
        streams = tqdm([stream[: shape.most_words] for stream, _ in self._written], "words", leave=False)
        models = [estimate(stream, size, shape.order) for stream in streams]
        units = self._units | {"<s>": BOUNDARY, "</s>": BOUNDARY}
        for names, ngrams, p, _ in self._ready:
            models.append(from_ngrams(ngrams, p, np.array([units.get(name.lower(), UNKNOWN) for name in names]), size))
        return mix(models, [weight for _, weight in self._written] + [weight for *_, weight in self._ready])

    @cached_property
    def _unknown(self) -> tuple[list[Unit], BackoffModel]:
        """Unknown words sound like rare ones, so their model learns from the vocabulary, each word once."""
        shape, words = self.recipe.unknown, np.arange(len(_SPECIAL), len(self._sounds))
        each_word = np.append(BOUNDARY, np.column_stack([words, np.full(len(words), BOUNDARY)]))
        pieces = Pieces([phonetic.say(each_word, self._sounds)], splitter("within-words", self._spelling))
        return self._piece_model(pieces, [1], shape)

    def _piece_model(self, pieces: Pieces, weights: Sequence[float], shape: Size) -> tuple[list[Unit], BackoffModel]:
        most = min(shape.units, most_units(shape.order) - len(_SPECIAL))
        inventory = Inventory(pieces, self._spelling.phones, shape.max_phones, shape.min_count, most)
        streams = tqdm(pieces.streams, "estimating", leave=False)
        model = mix([estimate(inventory.say(stream), len(inventory.units), shape.order) for stream in streams], weights)
        return [Unit([tuple(unit)] if unit else []) for unit in inventory.units], model.pruned(shape.megabytes * 1e6)

    def copy_messages(self, out: Path) -> None:
        """And the phrases that a talker reads to enrol."""
        for path in filter(Path.exists, (self._messages, self._messages.with_name(PHRASES_FILE))):
            shutil.copy(path, out)

    def write_letters(self, out: Path) -> None:
        """It learns from the whole dictionary, whose rarer words are mostly names."""
        words = self._lexicon | self.speaker.known
        entries = ((word, phones) for word, variants in words.items() for phones in variants)
        learn_letters(entries, self.recipe.letters_megabytes).save(out / LETTERS_FILE)

    def write_words(self, out: Path, name: str, shape: Size) -> None:
        """The vocabulary is the likeliest `shape.units` words."""
        model, (syllables, unknown) = self._word_model, self._unknown
        if (size := len(_SPECIAL) + shape.units) < model.size:
            ngrams = [model.ngrams(order) for order in range(1, len(model.levels) + 1)]
            unit_of = np.where(np.arange(model.size) < size, np.arange(model.size), UNKNOWN)
            model = from_ngrams(ngrams, [level.p for level in model.levels], unit_of, size)
        model = model.pruned(shape.megabytes * 1e6)
        known = [
            Unit([*map(tokens_of_word, variants)], self._write(word))
            for word, variants in [*self._lexicon.items()][: shape.units]
        ]
        unknown.save(out / "unknown.ngram")
        unigrams = np.concatenate([model.levels[0].p, unknown.levels[0].p * UNKNOWN_SHARE])
        _save(out, name, model, [*_SPECIAL, *known, *syllables], unigrams)

    def write_grammar(self, out: Path) -> None:
        """If the recipe has rules beside it. They are tuned once, against the first "words" that `out` holds."""
        (path := out / GRAMMAR_FILE).unlink(missing_ok=True)
        if self._rules and not self._grammar:
            lexicon, model = Lexicon(map_arrays(out / "words.lexicon")), Ngram(out / "words.ngram")
            entries = read_lexique(self.speaker.lexique) if self.speaker.lexique else []
            readings = readings_of([*map(self._write, self.words)], entries, self._rules)
            tuning = expand(held_out_lines(self.recipe, self._text_folder, False), self.speaker, lexicon, _TUNING_WORDS)
            write_grammar(path, self._rules, readings, self._written, model, tuning)
            self._grammar = path.read_bytes()
        elif self._rules:
            path.write_bytes(self._grammar)

    def _write(self, word: str) -> str:
        return self._texts.written(word, self._listed[word] if self._listed else None)

    def write_pieces(self, out: Path, name: str, shape: Size, material: Material = "all") -> None:
        """`name` is "syllables" or "phones"."""
        cut = (name, shape.syllabification, shape.most_words, material)
        if not self._last_cut or self._last_cut[0] != cut:
            written = self._written if material != "aligned" else []
            sources = [(phonetic.say(stream[: shape.most_words], self._sounds), weight) for stream, weight in written]
            sources += self.aligned if material != "text" else []
            split = each_phone if name == "phones" else splitter(shape.syllabification, self._spelling)
            streams = tqdm([tokens for tokens, _ in sources], "splitting", leave=False)
            self._last_cut = cut, Pieces(streams, split), [weight for _, weight in sources]
        units, model = self._piece_model(*self._last_cut[1:], shape)
        _save(out, name, model, units, model.levels[0].p)


def _save(out: Path, name: str, model: BackoffModel, units: list[Unit], unigrams: np.ndarray) -> None:
    model.save(out / f"{name}.ngram")
    save_arrays(out / f"{name}.lexicon", lexicon_arrays(units, np.log(unigrams).tolist()))
