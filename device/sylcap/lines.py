"""Keeps the open line: shows the draft of it, decides where it ends, and has it reviewed. Times are in frames."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import pairwise
from math import log

import numpy as np

from sylcap.features import Floats
from sylcap.language.ngram import BOUNDARY
from sylcap.language.pack import Pack, Weights
from sylcap.phones import BLANK, TOKEN_COUNT
from sylcap.search import Search
from sylcap.wording import Word, mark_unclear, spell, write_line

Reviewer = Callable[[int, int], Floats]  # the review's scores, from one frame up to another

LONGEST = 150  # a line is cut by now, even if nobody has paused
_SHORTEST_CUT = 60  # and no nearer to its start than this,
_CUT_MARGIN = 15  # nor to the newest audio, whose words may yet change
_PAUSE = 18  # ends a line that has just begun; the pause needed shrinks as the line grows,
_SHORTEST_PAUSE = 8  # to this
_LEAD = 12  # kept before the first sound, in case the draft heard it late
_SPEECH = log(0.6)  # a frame whose blank is less likely than this may be speech
_AGREEMENT = 0.6  # a draft word is shown once this share of the search believes in it
_SENTENCE_PAUSE = 4.0  # each nat against the end of a sentence takes this much pause to outweigh


@dataclass(frozen=True)
class Line:
    final: bool
    start: int
    end: int
    text: str
    phones: tuple[str, ...]


class Lines:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._scores = np.zeros((0, TOKEN_COUNT), np.float32)  # the draft's, from `start` on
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
        elif not self._open():
            return []
        assert self._search
        length = len(self._scores)
        pause = length - 1 - self._speech_frames()[-1]
        if last or pause >= np.interp(length, [0, LONGEST], [_PAUSE, _SHORTEST_PAUSE]):
            return self._close(review, paused=True)
        if length >= LONGEST:
            return self._close(review, paused=False) + self.feed(logp[:0], review)
        return self._show(spell(self._search.agreed(_AGREEMENT), self._pack))

    def _speech_frames(self) -> np.ndarray:
        return np.flatnonzero(self._scores[:, BLANK] < _SPEECH)

    def _drop(self, frames: int) -> None:
        self._scores, self.start = self._scores[frames:], self.start + frames

    def _decode(self, logp: Floats, weights: Weights) -> Search:
        search = Search(self._pack.lexicon, self._pack.model, weights, self._state, self.start)
        search.feed(logp)
        return search

    def _open(self) -> bool:
        speech = self._speech_frames()
        first = int(speech[0]) if len(speech) else len(self._scores)
        if len(speech):
            self._starts_sentence = (
                self._last_end is None or self._break(self._state, self.start + first - self._last_end) > 0
            )
            if self._starts_sentence:
                self._state = self._pack.model.start
        self._drop(max(0, first - _LEAD))
        if len(speech):
            self._search = self._decode(self._scores, self._pack.weights.draft)
        return bool(len(speech))

    def _break(self, state: Hashable, gap: int) -> float:
        """Positive where a sentence has probably ended, from the words so far and the pause after them."""
        return (gap - _SHORTEST_PAUSE) / _SENTENCE_PAUSE + self._pack.model.score(state, BOUNDARY)[0]

    def _show(self, words: list[Word]) -> list[Line]:
        # A word that has only lost its majority stays up until another takes its place: that is calmer to read.
        if [word.text for word in words] == [word.text for word in self._shown[: len(words)]]:
            return []
        self._shown = words
        return [self._line(words, final=False)]

    def _close(self, review: Reviewer | None, paused: bool) -> list[Line]:
        assert self._search
        logp, search, end = self._scores, self._search, self.start + len(self._scores)
        if review:
            logp = review(self.start, end)
            search = self._decode(logp, self._pack.weights.review)
        words = spell(search.best(finished=paused), self._pack)
        cut = end if paused else self._choose_cut(words, end)
        words = [word for word in words if word.start < cut]
        words = mark_unclear(words, logp[: cut - self.start], self.start, self._state, self._pack.unclear)
        lines = [self._line(words, final=True)] if words or self._shown else []
        if words:
            self._state, self._last_end = words[-1].state, words[-1].end
        self._drop(cut - self.start)
        self._search, self._shown = None, []
        return lines

    def _choose_cut(self, words: list[Word], end: int) -> int:
        """Between words, where the gap is wide and a sentence could end; late rather than early."""
        latest = end - _CUT_MARGIN
        cuts = [
            (min(after.start - before.end, 3) + self._break(before.state, after.start - before.end) / 2 + cut / 25, cut)
            for before, after in pairwise(words)
            if self.start + _SHORTEST_CUT <= (cut := (before.end + after.start + 1) // 2) <= latest
        ]
        return max(cuts)[1] if cuts else max([latest] + [word.end for word in words if word.start < latest])

    def _line(self, words: list[Word], final: bool) -> Line:
        span = words or self._shown
        phones = tuple(phone for word in words for phone in word.phones)
        return Line(final, span[0].start, span[-1].end, write_line(words, self._starts_sentence), phones)
