"""Keeps the open line: shows the draft of it, decides where it ends, and has it reviewed. Times are in frames."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from math import log

import numpy as np

from sylcap.features import Floats
from sylcap.language.ngram import BOUNDARY
from sylcap.language.pack import Pack, Weights
from sylcap.phones import BLANK, TOKEN_COUNT
from sylcap.search import Search
from sylcap.wording import Word, mark_unclear, spell, unsure_words, write_line

Reviewer = Callable[[int, int], Floats]  # the review's scores, from one frame up to another

LONGEST = 112  # a line is cut by now, even if nobody has paused
_CUT_MARGIN = 12  # but not this near to the newest audio, whose words may yet change
_LATENESS = 15  # a cut this much later is as good as one in a gap that is a frame wider
_STILL_SPEAKING = 6  # speech this recent may be the start of a word
_PAUSE = 14  # ends a line that has just begun; the pause needed shrinks as the line grows,
_SHORTEST_PAUSE = 6  # to this
_LEAD = 12  # kept before the first sound, in case the draft heard it late
_SPEECH = log(0.6)  # a frame whose blank is less likely than this may be speech
_AGREEMENT = 0.2  # a draft word is shown once this share of the search believes in it
_BREATH = 10  # a pause this long says nothing about the end of a sentence;
_SENTENCE_PAUSE = 4.0  # each such length beyond it outweighs one nat of the n-gram's doubt


@dataclass(frozen=True)
class Line:
    final: bool
    start: int
    end: int
    text: str
    phones: tuple[str, ...]
    unsure: tuple[int, ...]


class Lines:
    def __init__(self, pack: Pack, confidence: bool = False) -> None:
        self._pack, self._confidence = pack, confidence
        self._scores = np.zeros((0, TOKEN_COUNT), np.float32)  # from `start` on; the review's where it has run
        self.start = 0  # nothing before this frame is still open
        self._search: Search | None = None  # None until someone speaks
        self._state = pack.model.start
        self._last_end: int | None = None  # of the last final word
        self._starts_sentence = True
        self._shown: list[Word] = []

    def feed(self, logp: Floats, review: Reviewer | None, last: bool = False) -> list[Line]:
        """Takes the draft's next scores, and returns the changes. `last` ends the line, since no more will come."""
        self._scores = np.concatenate([self._scores, logp])
        if self._search:
            self._search.feed(logp)
        if not (search := self._search or self._open()):
            return []
        lines = []
        if last or self._has_paused() or len(self._scores) >= LONGEST:
            lines = self._close(search, review, last)
            if not (search := self._search or self._open()):
                return lines
        return lines + self._show(spell(search.agreed(_AGREEMENT), self._pack))

    @property
    def is_open(self) -> bool:
        return self._search is not None

    def reconsider(self) -> None:
        """Decodes the open line again, since the wearer's words have changed."""
        if self._search:
            self._search = self._decode(self._pack.weights.draft)

    def _speech(self) -> np.ndarray:
        """For each open frame, whether it may be speech."""
        return self._scores[:, BLANK] < _SPEECH

    def _has_paused(self) -> bool:
        needed = np.interp(len(self._scores), [0, LONGEST], [_PAUSE, _SHORTEST_PAUSE])
        return not self._speech()[-round(needed) :].any()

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
            self._starts_sentence = self._last_end is None or self._break(self._state, first - self._last_end) > 0
            if self._starts_sentence:
                self._state = self._pack.model.start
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
        return [self._line(words, final=False)]

    def _close(self, search: Search, review: Reviewer | None, last: bool) -> list[Line]:
        end = self.start + len(self._scores)
        if review:  # its scores also start the next line, so speech that only the review heard is not lost
            self._scores = review(self.start, end)
            search = self._decode(self._pack.weights.review)
        finished = last or not self._speech()[-_STILL_SPEAKING:].any()
        words = spell(search.best(finished), self._pack)
        cut = end if finished else self._choose_cut(words, end)
        if cut == self.start:  # what the draft took for a pause was not one
            self._search = self._decode(self._pack.weights.draft)
            return []
        words = [word for word in words if word.start < cut]
        words = mark_unclear(words, self._scores[: cut - self.start], self.start, self._state, self._pack.unclear)
        lines = [self._line(words, final=True)] if words or self._shown else []
        if words:
            self._state, self._last_end = words[-1].state, words[-1].end
        self._drop(cut - self.start)
        self._search, self._shown = None, []
        return lines

    def _choose_cut(self, words: list[Word], end: int) -> int:
        """Between words, where the gap is wide and a sentence could end; late rather than early."""
        earliest = max(self.start, end - LONGEST // 2)  # so that what is left over stays short
        onsets = np.flatnonzero(self._speech()) + self.start
        last_onset = [int(onset) for onset in onsets if words and onset >= words[-1].end][:1] or [end]
        cuts = []
        for word, following in zip(words, [word.start for word in words[1:]] + last_onset, strict=False):
            gap, cut = following - word.end, (word.end + following + 1) // 2
            if cut >= earliest and (cut <= end - _CUT_MARGIN or gap >= _STILL_SPEAKING):
                cuts.append((min(gap, 3) + min(self._break(word.state, gap), 0) / 2 + cut / _LATENESS, cut))
        return max(cuts)[1] if cuts else max([earliest] + [word.end for word in words if word.start < earliest])

    def _line(self, words: list[Word], final: bool) -> Line:
        span = words or self._shown
        phones = tuple(phone for word in words for phone in word.phones)
        unsure = unsure_words(words, self._scores, self.start) if final and self._confidence else ()
        return Line(final, span[0].start, span[-1].end, write_line(words, self._starts_sentence), phones, unsure)
