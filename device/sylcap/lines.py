"""Keeps the open line: shows the draft of it, decides where it ends, and has it reviewed. Times are in frames."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sylcap.features import Floats
from sylcap.language.ngram import BOUNDARY
from sylcap.language.pack import Pack, Weights
from sylcap.mending import mend
from sylcap.phones import BLANK, TOKEN_COUNT
from sylcap.search import Search
from sylcap.wording import SPEECH, Phrase, Word, in_accent, mark_unclear, spell, unsure_words, write_line

if TYPE_CHECKING:
    from sylcap.talkers.following import Follower
    from sylcap.talkers.turns import Print
    from sylcap.wearer.talkers import Profile

_MOST_OVER = 6  # a review hears no more than this beyond the longest line, however far behind it is
_LATENESS = 15  # a cut this much later is as good as one in a gap that is a frame wider
_LEAD = 12  # kept before the first sound, in case the draft heard it late
_AGREEMENT = 0.2  # a draft word is shown once this share of the search believes in it
_BREATH = 10  # a pause this long says nothing about the end of a sentence;
_SENTENCE_PAUSE = 4.0  # each such length beyond it outweighs one nat of the n-gram's doubt
_LEAST_STOP = -3.0  # the n-gram's score for the end of a sentence, below which a line's last full stop is dropped
_MARKS = {".": 3.0, "?": 3.0, "!": 3.0, ",": 1.5}  # how much better a cut is after each
_REMEMBERED = 24  # words


class Pace(NamedTuple):
    """When lines end."""

    longest: int = 112  # a line is cut by now, even if nobody has paused,
    margin: int = 12  # but not this near to the newest audio, whose words may yet change
    pause: int = 14  # ends a line that has just begun; the pause needed shrinks as the line grows,
    shortest_pause: int = 6  # to this
    still_speaking: int = 6  # speech this recent may be the start of a word


@dataclass(frozen=True)
class Passage:
    """All that is known of a final line."""

    words: list[Word]
    start: int
    scores: Floats
    frames: Floats | None  # the review encoder's
    state: Hashable  # the language model's, before it
    before: str  # the last word of the line before, if the sentence goes on
    voice: "Print | None" = None
    talker: "Profile | None" = None  # the likely one,
    name: str | None = None  # and their name, if that is sure
    turn: bool = False


@dataclass(frozen=True)
class Line:
    final: bool
    start: int
    end: int
    text: str
    phones: tuple[str, ...]
    unsure: tuple[int, ...]
    accent: str | None
    passage: Passage | None


class Heard(NamedTuple):
    scores: Floats
    words: list[Word]
    finished: bool  # or else speech goes on, and the last words may be wrong
    pack: Pack
    frames: Floats | None = None


Pending = Callable[[bool], Heard | None]  # a review's result, or None until it is ready; it waits if it is told to


def _is_finished(phrase: Phrase, scores: Floats, pace: Pace) -> bool:
    return phrase.last or bool((scores[-pace.still_speaking :, BLANK] >= SPEECH).all())


def _conclude(search: Search, phrase: Phrase, scores: Floats, pack: Pack, pace: Pace) -> Heard:
    finished = _is_finished(phrase, scores, pace)
    return Heard(scores, spell(mend(search.best(finished), phrase, finished, pack), pack), finished, pack)


def hear(phrase: Phrase, scores: Floats, pack: Pack, weights: Weights, pace: Pace) -> Heard:
    (search := Search(pack.lexicon, pack.model, weights, phrase.state, phrase.start, pack.own)).feed(scores)
    return _conclude(search, phrase, scores, pack, pace)


class Lines:
    """While a review runs, its line stays open and grows. What lies beyond the review's cut then opens the next."""

    def __init__(self, pack: Pack, confidence: bool, pace: Pace, follower: "Follower") -> None:
        self._pack, self._confidence, self._pace, self._follower = pack, confidence, pace, follower
        self._scores = np.zeros((0, TOKEN_COUNT), np.float32)  # from `start` on; the review's where it has run
        self.start = 0  # nothing before this frame is still open
        self._search: Search | None = None  # None until someone speaks
        self._state = pack.model.start
        self._before: tuple[Word, ...] = ()  # the last final words
        self._starts_sentence = True
        self._sentence: tuple[int, ...] = ()  # its last final units
        self._shown: list[Word] = []
        self._pending: Pending | None = None

    def feed(self, logp: Floats, review: Callable[[Phrase], Pending] | None, last: bool = False) -> list[Line]:
        """Takes the draft's next scores, and returns the changes. `last` ends the line, since no more will come."""
        self._scores = np.concatenate([self._scores, logp])
        if self._search:
            self._search.feed(logp)
        lines, start, self._pending = [], -1, self._pending if review else None
        while (search := self._search or self._open()) and start != self.start:
            if not self._pending and (
                last
                or len(self._scores) >= self._pace.longest
                or (start < 0 and (self._has_paused() or self._is_interrupted()))
            ):
                self._pending = self._close(search, review, last)
            if not self._pending or not (heard := self._pending(last)):
                break
            start, self._pending = self.start if not last else -1, None
            lines += self._settle(heard)
        return lines + self._show(spell(search.agreed(_AGREEMENT), self._pack)) if search else lines

    @property
    def behind(self) -> int:
        """How far the open line has outgrown the longest, for want of its review."""
        return max(0, len(self._scores) - self._pace.longest)

    @property
    def is_open(self) -> bool:
        return self._search is not None

    def reconsider(self) -> None:
        """Decodes the open line again, since the wearer's words have changed."""
        if self._search:
            self._search = self._decode(self._pack.weights.draft)

    def _speech(self) -> np.ndarray:
        """For each open frame, whether it may be speech."""
        return self._scores[:, BLANK] < SPEECH

    def _has_paused(self) -> bool:
        needed = np.interp(len(self._scores), [0, self._pace.longest], [self._pace.pause, self._pace.shortest_pause])
        return not self._speech()[-round(needed) :].any()

    def _is_interrupted(self) -> bool:
        return self._follower.has_changed(self._shown, self.start, self.start + len(self._scores))

    def _drop(self, frames: int) -> None:
        self._scores, self.start = self._scores[frames:], self.start + frames

    def _decode(self, weights: Weights) -> Search:
        search = Search(self._pack.lexicon, self._pack.model, weights, self._state, self.start, self._pack.own)
        search.feed(self._scores)
        return search

    def _open(self) -> Search | None:
        """Starts a line at the first sound of speech, if there is one, and forgets the quiet before it."""
        speech = np.flatnonzero(self._speech())
        first = self.start + int(speech[0] if len(speech) else len(self._scores))
        self._drop(max(0, first - self.start - _LEAD))
        if len(speech):
            last = self._before[-1] if self._before else None
            self._starts_sentence = not last or last.text[-1] in ".?!" or self._break(self._state, first - last.end) > 0
            if self._starts_sentence:
                self._state, self._sentence = self._pack.model.start, ()
            self._search = self._decode(self._pack.weights.draft)
        return self._search

    def _break(self, state: Hashable, gap: int) -> float:
        """Positive where a sentence has probably ended, from the words so far and the pause after them."""
        return (gap - _BREATH) / _SENTENCE_PAUSE + self._pack.model.score(state, BOUNDARY)[0]

    def _show(self, words: list[Word]) -> list[Line]:
        # A word that has only lost its majority stays up until another takes its place: that is calmer to read.
        if [word.text for word in words] == [word.text for word in self._shown[: len(words)]]:
            return []
        self._shown = words
        return [self._line(words, self._pack, final=False)]

    def _close(self, search: Search, review: Callable[[Phrase], Pending] | None, last: bool) -> Pending:
        scores = self._scores[: self._pace.longest + _MOST_OVER]
        whole = len(scores) == len(self._scores)
        phrase = Phrase(self.start, scores, self._state, self._before, last and whole, self._sentence)
        if review:
            return review(phrase)
        if not whole:
            return lambda _: hear(phrase, scores, self._pack, self._pack.weights.draft, self._pace)
        return lambda _: _conclude(search, phrase, scores, self._pack, self._pace)

    def _settle(self, heard: Heard) -> list[Line]:
        # The review's scores also start the next line, so speech that only the review heard is not lost.
        end, self._scores = (
            self.start + len(heard.scores),
            np.concatenate([heard.scores, self._scores[len(heard.scores) :]]),
        )
        cut = end if heard.finished else self._choose_cut(heard.words, end)
        if cut == self.start:  # what the draft took for a pause was not one
            self._search = self._decode(self._pack.weights.draft)
            return []
        cut = min(cut, self._follower.change(heard.words, self.start, end) or cut)
        words = [word for word in heard.words if word.start < cut]
        words = mark_unclear(words, self._scores[: cut - self.start], self.start, self._state, self._pack.unclear)
        if words and words[-1].text.endswith(".") and words[-1].end == heard.words[-1].end:
            words[-1] = self._without_false_stop(words[-1])
        lines = [self._line(words, heard.pack, final=True)] if words or self._shown else []
        if words:
            length, before = cut - self.start, "" if self._starts_sentence else self._before[-1].text
            frames = None if heard.frames is None else heard.frames[:length]
            passage = Passage(words, self.start, self._scores[:length], frames, self._state, before)
            lines = [replace(lines[0], passage=self._follower.settle(passage, end, self._pack))]
            self._state, self._before = words[-1].state, (*self._before, *words)[-_REMEMBERED:]
            self._sentence = (*self._sentence, *(unit for word in words for unit in word.units))[-_REMEMBERED:]
        self._drop(cut - self.start)
        self._search, self._shown = None, []
        return lines

    def _without_false_stop(self, word: Word) -> Word:
        """Whisper ends whatever it hears with a full stop, even where the talker only drew breath."""
        likely = self._pack.model.score(word.state, BOUNDARY)[0] > _LEAST_STOP
        return word if likely else replace(word, text=word.text[:-1])

    def _choose_cut(self, words: list[Word], end: int) -> int:
        """Between words, where the gap is wide and a sentence could end; late rather than early."""
        earliest = max(self.start, end - self._pace.longest // 2)  # so that what is left over stays short
        onsets = np.flatnonzero(self._speech()[: end - self.start]) + self.start
        last_onset = [int(onset) for onset in onsets if words and onset >= words[-1].end][:1] or [end]
        cuts = []
        for word, following in zip(words, [word.start for word in words[1:]] + last_onset, strict=False):
            gap, cut = following - word.end, (word.end + following + 1) // 2
            if cut >= earliest and (cut <= end - self._pace.margin or gap >= self._pace.still_speaking):
                ending = min(self._break(word.state, gap), 0) / 2 + _MARKS.get(word.text[-1], 0)
                cuts.append((min(gap, 3) + ending + cut / _LATENESS, cut))
        return max(cuts)[1] if cuts else max([earliest] + [word.end for word in words if word.start < earliest])

    def _line(self, words: list[Word], pack: Pack, final: bool) -> Line:
        span, shown = words or self._shown, in_accent(words, pack)
        text, phones = write_line(shown, self._starts_sentence), tuple(phone for it in shown for phone in it.phones)
        unsure = unsure_words(words, self._scores, self.start) if final and self._confidence else ()
        return Line(final, span[0].start, span[-1].end, text, phones, unsure, pack.accent, None)
