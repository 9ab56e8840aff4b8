"""Keeps the last lines in memory with their phone scores, so that the wearer can correct them."""

import threading
from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from sylcap.accents.contrasts import heard_sounds
from sylcap.captioner import Captioner
from sylcap.choices import Choice, alternatives, bare, edges
from sylcap.config import plain
from sylcap.errors import WordError
from sylcap.events import Caption
from sylcap.evidence import Evidence
from sylcap.features import Floats
from sylcap.language.guess import Guesser
from sylcap.language.pack import Pack
from sylcap.language.spelling import Phones
from sylcap.lines import Passage
from sylcap.talkers.adaptation import Lesson, directions, in_bytes
from sylcap.wearer.corrections import Correction
from sylcap.wearer.words import Entry
from sylcap.wording import Word, in_accent

LINES = 60
_TEACHING_LINES = 12  # the newest also keep the encoder's frames, if their talker is enrolled
_STEP = 0.1  # nats, so that a score fits a byte
_LEAST_HEARD, _LEAST_ALIKE = 4, 0.4  # phones, and likeness to the letters, for a new word to keep how it sounded


@dataclass
class _Line:
    words: list[Word]
    shown: list[str]  # a text for each word
    start: int
    costs: np.ndarray
    directions: np.ndarray | None
    state: Hashable
    before: str
    talker: str | None
    accent: str | None
    pack: tuple[Path, str]  # tells whether the language or the units have changed since

    def scores(self) -> Floats:
        return self.costs * np.float32(-_STEP)


@dataclass(frozen=True)
class Option:
    """A text that could stand in place of a line's words from `first` up to `end`."""

    first: int
    end: int
    text: str


class Recall:
    """Any thread may ask, while another captions. Lines are numbered as in events, and words as `words` lists them."""

    def __init__(self, captioner: Captioner) -> None:
        self._captioner, self._lines, self._lock = captioner, dict[int, _Line](), threading.Lock()
        self._offered: dict[tuple[int, Option], Choice] = {}
        captioner.listeners.append(self._keep)

    def _keep(self, caption: Caption, passage: Passage) -> None:
        pack, talker, frames = self._captioner.pack, passage.talker, passage.frames
        review = self._captioner.review.model.checksum if self._captioner.review else None
        teaches = (
            pack.units == "words"
            and talker
            and frames is not None
            and talker.weights_for(review, pack.folder.name) is not None
        )
        scores = passage.scores if pack.units == "words" else passage.scores[:0]
        tokens = iter(caption.text.split(" "))
        line = _Line(
            passage.words,
            [" ".join(next(tokens) for _ in word.text.split(" ")) for word in passage.words],
            passage.start,
            (scores / -_STEP).clip(0, 255).round().astype(np.uint8),
            in_bytes(directions(frames)) if teaches and frames is not None else None,
            passage.state,
            passage.before,
            talker.id if talker else None,
            caption.accent,
            (pack.folder, pack.name),
        )
        with self._lock:
            self._lines = dict([*self._lines.items(), (caption.line, line)][-LINES:])
            for old in [*self._lines.values()][:-_TEACHING_LINES]:
                old.directions = None

    def words(self, number: int) -> list[str] | None:
        """As they now stand, if the line is still kept."""
        return [*line.shown] if (line := self._lines.get(number)) else None

    def _find(self, number: int, first: int, end: int) -> tuple[_Line, Pack]:
        line, pack = self._lines.get(number), copy(self._captioner.pack)
        if not line or line.pack != (pack.folder, pack.name):
            raise WordError("that line is too old to correct")
        if pack.units != "words":
            raise WordError("only words can be corrected")
        if not 0 <= first < end <= len(line.words):
            raise WordError("that word is not in the line")
        pack.use_accent(line.accent)
        return line, pack

    def choices(self, number: int, index: int) -> list[Option]:
        """Up to nine other ways to hear a word, the likeliest first. Some also change a word beside it."""
        line, pack = self._find(number, index, index + 1)
        offered = {}
        for choice in alternatives(line.words, index, line.scores(), line.start, line.state, pack):
            text = " ".join(word.text for word in in_accent(choice.words, pack))
            offered[number, Option(choice.first, choice.end, text)] = choice
        self._offered = offered
        return [option for _, option in offered]

    def correction(self, number: int, option: Option) -> Correction:
        """What is to be learnt from a choice, or from any text that was typed. The line itself stays as it is."""
        line, pack = self._find(number, option.first, option.end)
        words, guesser = self._words(number, option, line, pack), Guesser(pack)
        frames = edges(line.words, line.start, len(line.costs))
        span = slice(frames[option.first], frames[option.end])
        scores, names = line.scores()[span], [bare(word.text) for word in words]
        said = [
            [word.phones] if word.phones else _guess(guesser, name) for word, name in zip(words, names, strict=True)
        ]
        found = Evidence(scores).find(said) if all(said) and len(scores) else None
        lesson = None
        if found and found.words and (towards := line.directions) is not None:
            lesson = Lesson.of(scores, towards[span], found.words)
        new = {}
        for index, name in enumerate(names):
            parts = pack.lexicon.parts(name, pack.joins)
            if words[index].known and not all(map(pack.lexicon.units_written, parts)) and not name[0].isdigit():
                place = found.words[index].spans if found and len(names) > 1 and found.words else [(0, len(scores))]
                new[name] = _with_heard(said[index], scores[place[0][0] : place[-1][1]], len(names) == 1)
        around = [line.before, *(word.text if word.known else "" for word in line.words), ""]
        return Correction(
            pack.folder.name,
            bare(around[option.first]),
            " ".join(line.shown[option.first : option.end]),
            " ".join(names),
            bare(around[option.end + 1]),
            {name: [*map(" ".join, known)] for name, known in new.items() if known},
            line.talker,
            lesson,
        )

    def _words(self, number: int, option: Option, line: _Line, pack: Pack) -> Sequence[Word]:
        if choice := self._offered.get((number, option)):
            return choice.words
        texts = [text for text in Entry.typed(option.text).name.split() if bare(text)] if plain(option.text) else []
        start, end = line.words[option.first].start, line.words[option.end - 1].end
        frames, state = (
            np.linspace(start, end, len(texts) + 1).round().astype(int).tolist(),
            line.words[option.end - 1].state,
        )
        return [Word(text, (), frames[index], frames[index + 1], state) for index, text in enumerate(texts)]

    def change(self, number: int, option: Option) -> tuple[list[Word], list[str]]:
        """Puts the option in the line. Returns what `restore` needs to take it out again."""
        line, pack = self._find(number, option.first, option.end)
        old, words = (line.words, line.shown), self._words(number, option, line, pack)
        shown = [word.text for word in (in_accent(words, pack) if (number, option) in self._offered else words)]
        if shown:  # the capital that starts a sentence stays, and so do the marks that follow
            was, first, last = line.shown[option.first : option.end], shown[0], shown[-1]
            if was[0][0].isupper() and (
                not line.before if option.first == 0 else line.shown[option.first - 1][-1] in ".?!"
            ):
                shown[0] = first[0].upper() + first[1:]
            shown[-1] += was[-1].rpartition(bare(was[-1]))[2] if bare(was[-1]) and last == bare(last) else ""
        line.words = [*line.words[: option.first], *words, *line.words[option.end :]]
        line.shown, self._offered = [*line.shown[: option.first], *shown, *line.shown[option.end :]], {}
        return old

    def restore(self, number: int, old: tuple[list[Word], list[str]]) -> None:
        if line := self._lines.get(number):
            (line.words, line.shown), self._offered = old, {}


def _guess(guesser: Guesser, word: str) -> list[Phones]:
    try:
        return guesser.guess(word)
    except WordError:  # digits, or another alphabet
        return []


def _with_heard(guesses: list[Phones], scores: Floats, alone: bool) -> list[Phones]:
    """A name is often said as no rule would guess. But what is nothing like it was a slip of the wearer's finger."""
    heard = tuple(phone for phone, _ in heard_sounds(scores))
    alike = max((SequenceMatcher(None, heard, guess).ratio() for guess in guesses), default=alone)
    return [*dict.fromkeys([*guesses, *[heard] * (len(heard) >= _LEAST_HEARD and alike >= _LEAST_ALIKE)])]
