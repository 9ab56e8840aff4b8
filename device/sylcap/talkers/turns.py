"""Decides from the voice model's vectors where the talker changes, and whether they are enrolled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from sylcap.features import Floats
from sylcap.wearer.talkers import Profile
from sylcap.wording import Word

_HALF_SURE = 10  # frames, whose print is half the voice and half chance
_REMEMBERED = 250  # frames of a turn; older ones fade, since people move
_SHORTEST = 8  # a line with fewer frames is nobody's new turn
_SHORTEST_SIDE = 18  # of a change inside a line
_GAP = 2  # narrower ones are many, and seldom between talkers, so they wait for the end of the line
_EDGE = 3  # frames of a word that lie outside the spotting of its phones
# Likenesses, tuned on held-out talkers. A line has many places for a change, so each must be surer.
_CHANGE, _CHANGE_INSIDE = 0.64, 0.42
_SURE, _LIKELY, _STILL_LIKELY, _LEAD = 0.98, 0.87, 0.72, 0.04  # a wrong name harms more than a wrong profile


@dataclass(frozen=True)
class Print:
    """The sum of the voice model's vectors over some speech."""

    total: np.ndarray
    frames: float

    @staticmethod
    def of(vectors: Floats) -> "Print":
        return Print(vectors.sum(axis=0), len(vectors))

    def __add__(self, other: "Print") -> "Print":
        return Print(self.total + other.total, self.frames + other.frames)

    def faded(self) -> "Print":
        share = min(1, _REMEMBERED / self.frames)
        return Print(self.total * share, self.frames * share)

    def likeness(self, other: "Print") -> float:
        """About 1 for one voice and 0 for two, however short the speech: a cosine, over what chance leaves of it."""
        one, two = ((it.total**2).sum() * it.frames / (it.frames + _HALF_SURE) for it in (self, other))
        return float((self.total * other.total).sum() / ((one * two) ** 0.5 + 1e-9))  # `@` would bring in BLAS


def spoken(vectors: Floats, start: int, words: Sequence[Word]) -> Print:
    """Of `words`, where `vectors` begin at frame `start`."""
    return Print.of(vectors[max(0, words[0].start - start - _EDGE) : words[-1].end - start + _EDGE])


def _places(words: Sequence[Word]) -> Iterator[tuple[int, Word, Word]]:
    """Where there is enough speech on both sides to compare: the number of words before, and the two neighbours."""
    for index, (left, right) in enumerate(pairwise(words), 1):
        if min(left.end - words[0].start, words[-1].end - right.start) >= _SHORTEST_SIDE:
            yield index, left, right


def last_gap(words: Sequence[Word]) -> int:
    """The frame that ends the last gap in which another talker may have taken over, or 0."""
    return max((right.start for _, left, right in _places(words) if right.start - left.end >= _GAP), default=0)


def change_inside(vectors: Floats, start: int, words: Sequence[Word]) -> int | None:
    """The frame between two of `words` at which another talker takes over, if one does."""
    likeness = {
        (left.end + right.start + 1) // 2: spoken(vectors, start, words[:index]).likeness(
            spoken(vectors, start, words[index:])
        )
        for index, left, right in _places(words)
    }
    return min(likeness, key=likeness.__getitem__) if min(likeness.values(), default=1) < _CHANGE_INSIDE else None


@dataclass(frozen=True)
class Turn:
    """Who has been speaking."""

    voice: Print | None = None
    talker: Profile | None = None  # likely enough for their profile to be used,
    is_sure: bool = False  # and sure enough for their name to be shown
    is_new: bool = False  # the last line began it, or was the first of it to be named

    def after(self, line: Print, enrolled: Sequence[Profile]) -> "Turn":
        if line.frames < _SHORTEST:
            return replace(self, is_new=False)
        changed = self.voice is not None and self.voice.likeness(line) < _CHANGE
        voice = line if changed or not self.voice else self.voice.faded() + line
        talker = recognise(line, enrolled) or recognise(voice, enrolled, None if changed else self.talker)
        if talker and self.talker:  # which is surer than any comparison of two lines
            changed = talker.id != self.talker.id
        voice, was_sure = line if changed else voice, self.is_sure and not changed
        is_sure = talker is not None and _likeness(voice, talker) >= (_LIKELY if was_sure else _SURE)
        return Turn(voice, talker, is_sure, changed or (is_sure and not was_sure))


def _likeness(voice: Print, profile: Profile) -> float:
    return voice.likeness(Print(profile.voiceprint, profile.frames))


def recognise(voice: Print, enrolled: Sequence[Profile], so_far: Profile | None = None) -> Profile | None:
    """Nobody, if two are about as alike."""
    scores = [_likeness(voice, profile) for profile in enrolled]
    best, second, *_ = [*sorted(scores, reverse=True), -1.0, -1.0]
    if best < _STILL_LIKELY or best < second + _LEAD:
        return None
    talker = enrolled[scores.index(best)]
    return talker if best >= _LIKELY or (so_far and so_far.id == talker.id) else None
