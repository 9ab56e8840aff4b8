"""Learns a talker from their reading of a known text: first the accent, then the warp, then the weights."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from sylcap import budget
from sylcap.accents.reading import Text
from sylcap.accents.recogniser import Recogniser
from sylcap.acoustics import Review
from sylcap.captioner import Captioner
from sylcap.errors import AudioError, ModelError
from sylcap.events import Caption
from sylcap.evidence import Evidence, Found
from sylcap.features import Floats
from sylcap.lines import Passage
from sylcap.phones import TOKEN_COUNT
from sylcap.review import CONTEXT
from sylcap.settings import Settings
from sylcap.talkers.adaptation import Lesson, adapt, directions, in_bytes, warp
from sylcap.talkers.turns import Print
from sylcap.wearer.talkers import Profile

LEAST_WORDS = 20

_WARPS = (-1.0, -0.5, 0.5, 1.0)  # Barks
_WARP_GAIN = 0.04  # nats a phone that a warp must gain, since the review has learnt to bear most voices
_WARP_FRAMES = 750  # it is chosen on this much
_TEACHING_FIT = 1.0  # nats a phone; a line that fits worse may hold a misreading
_WORKING_MB = 8.0
_BEHIND, _AHEAD, _JUMP = 20, 80, 6.0  # words within which a reader may repeat or skip, and the nats that it costs


@dataclass(frozen=True)
class _Line:
    mel: Floats
    span: slice  # of its frames
    unwarped: tuple[Floats, Floats] | None = None  # its scores and frames, once it has been heard


def enrolling(settings: Settings, taken_mb: float = budget.IMPORTS_MB) -> tuple[Captioner, Review]:
    """A captioner that only cuts lines, and the review, together inside the budget."""
    settings = replace(settings, units="words", review="phonetic", accent=None, talkers=True, web=False)
    setup = budget.choose(settings, taken_mb + _WORKING_MB)
    return Captioner(settings, setup=replace(setup, review=False)), Review(settings.models / "review")


class Enrolment:
    """Listens to the lines that a captioner cuts. It holds half a minute of their features at most, and no samples."""

    def __init__(self, captioner: Captioner, review: Review, text: Text, earlier: Profile | None = None) -> None:
        """With an `earlier` profile it goes on from that."""
        self._captioner, self._review, self._text, self._earlier = captioner, review, text, earlier
        if not captioner.follower.voice or not review.checksum:
            raise ModelError(f"{captioner.settings.models} needs a voice model, and a review exported with its frames")
        self._voice_model, self._lang = captioner.follower.voice.checksum, captioner.pack.folder.name
        self._recogniser: Recogniser | None = None
        with suppress(ModelError):
            self._recogniser = Recogniser(captioner.pack.folder, review.checksum)
        self._vowels = self._recogniser.read.tally() if self._recogniser else None
        self._voice: Print | None = None
        self._weights = earlier.weights_for(review.checksum, self._lang) if earlier else None
        self._warp = earlier.warp if earlier else None
        self._waiting: list[tuple[_Line, Found]] = []
        self.place = self.words = self._spoken = 0  # in the text; that were found in it; and that were heard at all
        captioner.listeners[:] = [self._hear]

    @property
    def is_done(self) -> bool:
        """The last word or two may have been misheard."""
        return self.place >= len(self._text) - 2 and self.words >= len(self._text) / 2

    def _listen(self, line: _Line, barks: float) -> tuple[Floats, Floats]:
        if line.unwarped and not barks:
            return line.unwarped
        logp, _, frames = self._review.hear(warp(line.mel, barks))
        return self._captioner.pack.restrict(logp[line.span]), frames[line.span].copy()

    def _hear(self, caption: Caption, passage: Passage) -> None:
        audio, end = self._captioner.audio, passage.start + len(passage.scores)
        first = max(audio.start, passage.start - CONTEXT)
        line = _Line(audio.between(first, end + 2 * CONTEXT).copy(), slice(passage.start - first, end - first))
        logp, frames = self._listen(line, 0)
        line = replace(line, unwarped=(logp, frames))
        self._spoken += len(passage.words)
        start = max(0, self.place - _BEHIND)
        found = Evidence(logp).find(self._text.ways(start, self.place + _AHEAD), self.place - start, _JUMP)
        if not found.fits or not passage.voice:
            return
        self.place, self.words = start + found.first + len(found.words), self.words + len(found.words)
        self._voice = self._voice + passage.voice if self._voice else passage.voice
        if self._vowels:
            self._vowels.add(self._text.sounds(start + found.first, found.words), frames)
        if self._warp is None:
            self._waiting.append((line, found))
            if sum(len(waiting.mel) for waiting, _ in self._waiting) > 4 * _WARP_FRAMES:
                self._choose_warp()
        else:
            self._learn(*self._listen(line, self._warp), found)

    def _choose_warp(self) -> None:
        def fit(barks: float) -> float:
            return sum(_fit(self._listen(line, barks)[0], found) for line, found in self._waiting)

        phones = sum(len(word.phones) for _, found in self._waiting for word in found.words)
        fits = {0.0: fit(0) + _WARP_GAIN * phones}
        for barks in sorted(_WARPS, key=abs):  # a larger one is tried only where a smaller one has gained
            if abs(barks) == min(map(abs, _WARPS)) or max(fits, key=fits.__getitem__) * barks > 0:
                fits[barks] = fit(barks)
        self._warp = max(fits, key=fits.__getitem__)
        while self._waiting:
            line, found = self._waiting.pop(0)
            self._learn(*self._listen(line, self._warp), found)

    def _learn(self, logp: Floats, frames: Floats, found: Found) -> None:
        weights = np.zeros((frames.shape[1], TOKEN_COUNT), np.float32) if self._weights is None else self._weights
        if found.cost < _TEACHING_FIT * sum(len(word.phones) for word in found.words):
            inner = slice(found.words[0].end, found.words[-1].start)  # a line may have been cut inside a word
            lesson = Lesson.of(adapt(logp, frames, weights), in_bytes(directions(frames)), found.words, inner)
            weights = weights + lesson.change()
        self._weights = weights

    def profile(self, name: str, accent: str | None = None) -> Profile:
        """Call it once the captioner is flushed. `accent` is given only if it is not to be decided."""
        if self.words < max(LEAST_WORDS, self._spoken / 2) or not self._voice:
            raise AudioError(
                f"of {self._spoken} words that were heard, {self.words} were from the text; "
                f"enrolling needs {LEAST_WORDS}, and at least half"
            )
        if self._warp is None:
            self._choose_warp()
        earlier, voice = self._earlier, self._voice
        accent = accent or (earlier.accent if earlier and earlier.words > self.words else None)
        if not accent and self._recogniser and self._vowels:
            accent = self._recogniser.decide(self._vowels, self._captioner.pack.covers.base)
        if earlier and earlier.voice_model == self._voice_model:
            voice += Print(earlier.voiceprint, earlier.frames)
        assert self._warp is not None and self._weights is not None and self._review.checksum
        words = self.words + (earlier.words if earlier else 0)
        models = self._voice_model, self._weights.astype(np.float16), self._review.checksum
        profile = Profile(name, self._lang, accent, self._warp, words, voice.total, voice.frames, *models)
        return replace(profile, id=earlier.id) if earlier else profile


def _fit(logp: Floats, found: Found) -> float:
    return float(logp.max(axis=1).sum()) - Evidence(logp).find([[word.phones] for word in found.words]).cost
