"""From the search's units to the words that a person reads."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import log

import numpy as np

from sylcap.features import Floats
from sylcap.language.ngram import UNKNOWN
from sylcap.language.pack import Pack
from sylcap.phones import BLANK, PHONES, phone_of, starts_word, token_of
from sylcap.search import Step

SPEECH = log(0.6)  # a frame whose blank is less likely than this may be speech

_LEAST_CONFIDENCE = 0.3  # sounds less sure than this, on average, are not worth reading
_ONSET = 6  # frames by which a word may outlast the spotting of its first and last phones
_HARDLY_HEARD = 0.1  # on held-out speakers, about half of the words that it marks are wrong
_MISSED_PHONES = 4.0  # this much speech where the search found nothing is shown as unclear


@dataclass(frozen=True)
class Word:
    text: str
    phones: tuple[str, ...]
    start: int  # frames
    end: int
    state: Hashable  # the language model's, after it
    known: bool = True  # false if it is respelled from its sounds
    own: bool = False  # one of the wearer's
    punctuated: bool = False  # it has its capitals and marks already
    units: tuple[int, ...] = ()  # the word model's, if the search found it


@dataclass(frozen=True)
class Phrase:
    """A stretch of frames to be written, and what came before it."""

    start: int
    scores: Floats  # the draft's
    state: Hashable
    before: tuple[Word, ...]  # the last final words
    last: bool  # no more audio will come
    sentence: tuple[int, ...] = ()  # the last units of the sentence that it goes on with

    @property
    def end(self) -> int:
        return self.start + len(self.scores)

    def speech(self) -> np.ndarray:
        """The numbers of the frames that may be speech, counted from its start."""
        return np.flatnonzero(self.scores[:, BLANK] < SPEECH)

    def from_whole_words(self, earliest: int) -> tuple["Phrase", int]:
        """A frame from `earliest` on that is between words, and this phrase with only the words after that frame."""
        ends = [word.end for word in self.before]
        for index, word in enumerate(self.before):
            edge = max(word.start - _ONSET, (ends[index - 1] + word.start) // 2 if index else 0)
            if edge >= earliest:
                return replace(self, before=tuple(word for word in self.before[index:] if word.known)), edge
        return replace(self, before=()), max(earliest, min(self.start, max(ends, default=0) + _ONSET))


def spell(steps: list[Step], pack: Pack) -> list[Word]:
    """Known words as they are written, and syllables and phones joined into respelled words."""
    words: list[Word] = []
    for step in steps:
        lexicon = pack.own if pack.own and step.unit < 0 else pack.lexicon
        tokens, text = lexicon.path(abs(step.node)), lexicon.written(abs(step.unit))
        # A syllable may run across words. Its frames are then shared out by the count of phones.
        edges = [0, *(index for index in range(1, len(tokens)) if starts_word(tokens[index]) and not text), len(tokens)]
        if pack.linked and len(edges) > 2:  # or it is kept whole, and starts the next word
            tokens, edges = (token_of(phone_of(tokens[0]), starts_word=True), *tokens[1:]), [0, len(tokens)]
        for first, last in pairwise(edges):
            start, end = (step.start + (step.end - step.start) * edge // len(tokens) for edge in (first, last))
            phones = tuple(map(phone_of, tokens[first:last]))
            if words and not starts_word(tokens[first]):
                opening = words.pop()
                phones, start = opening.phones + phones, opening.start
            unit = step.unit if text and step.unit > 0 else UNKNOWN
            words.append(Word(text, phones, start, end, step.state, bool(text), own=step.unit < 0, units=(unit,)))
    words = [word if word.known else replace(word, text=_respell(word.phones, pack)) for word in words]
    return _joined(words) if pack.joins else words


def _joined(words: list[Word]) -> list[Word]:
    joined: list[Word] = []
    for word in words:
        if joined and (joined[-1].text.endswith("'") or word.text.startswith("-")):
            first = joined.pop()
            text, phones, units = first.text + word.text, first.phones + word.phones, first.units + word.units
            word = Word(
                text, phones, first.start, word.end, word.state, first.known and word.known, word.own, units=units
            )
        joined.append(word)
    return joined


def _respell(phones: tuple[str, ...], pack: Pack) -> str:
    return pack.spelling.respell(zip(phones)) if pack.units == "phones" else pack.spelling.respell_word(phones)


def _pooled(logp: Floats) -> Floats:
    """Each phone's probability. Doubt about where a word starts is no doubt about its sounds."""
    return np.exp(logp[:, 1::2]) + np.exp(logp[:, 2::2])


def unsure_words(words: list[Word], logp: Floats, first: int) -> tuple[int, ...]:
    """Where in the line's text the words are that have a phone that was hardly heard."""
    heard, unsure, position = _pooled(logp), list[int](), 0
    for word in words:
        peaks = heard[max(0, word.start - first) : word.end - first].max(axis=0, initial=0)
        length = len(word.text.split(" "))
        if min((peaks[PHONES.index(phone)] for phone in word.phones), default=1) < _HARDLY_HEARD:
            unsure += range(position, position + length)
        position += length
    return tuple(unsure)


def mark_unclear(words: list[Word], logp: Floats, first: int, state: Hashable, label: str) -> list[Word]:
    """Puts `label` where `logp`, which starts at frame `first`, has speech but no words that can be trusted."""
    speech = 1 - np.exp(logp[:, BLANK])
    surest = _pooled(logp).max(axis=1)

    def unclear(start: int, end: int, state: Hashable) -> Word:
        return Word(label, (), start, end, state, known=False)

    def doubtful(start: int, end: int) -> bool:
        span = slice(start - first, end - first)
        return bool((surest[span] * speech[span]).sum() < _LEAST_CONFIDENCE * speech[span].sum())

    def missed(start: int, end: int, state: Hashable) -> list[Word]:
        stretch = speech[start - first : end - first]
        spoken = np.flatnonzero(stretch > 0.2)
        if stretch[spoken].sum() < _MISSED_PHONES:
            return []
        return [unclear(start + int(spoken[0]), start + int(spoken[-1]) + 1, state)]

    all_doubtful = len(words) > 2 and doubtful(words[0].start, words[-1].end)
    marked, end = [], first
    for word in words:
        lost = all_doubtful or (not word.known and doubtful(word.start, word.end))
        marked += [*missed(end, word.start, state), unclear(word.start, word.end, word.state) if lost else word]
        end, state = word.end, word.state
    merged: list[Word] = []
    for word in marked + missed(end, first + len(logp), state):
        if merged and word.text == merged[-1].text == label:
            word = replace(word, start=merged.pop().start)
        merged.append(word)
    return merged


def in_accent(words: Sequence[Word], pack: Pack) -> list[Word]:
    """As they are shown. Their phones are then the accent's, and no longer all among those that the models score."""
    shown = []
    for word in words:
        if pack.writing and word.known:
            text, phones = pack.writing.write("" if word.own else word.text, word.phones)
            word = replace(word, text=text or word.text, phones=phones)
        shown.append(word)
    return shown


def write_line(words: list[Word], starts_sentence: bool) -> str:
    text = " ".join(word.text for word in words)
    return text[:1].upper() + text[1:] if starts_sentence and not any(word.punctuated for word in words) else text
