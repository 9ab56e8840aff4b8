"""Hears a finished phrase whole: with the review model and the n-gram, and then with any decoder of Whisper's."""

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from sylcap.acoustics import Review
from sylcap.budget import Setup, review_threads
from sylcap.features import MELS_PER_FRAME, SILENCE, MelBuffer, level_phrase
from sylcap.language.pack import Pack
from sylcap.lines import Heard, Pace, hear
from sylcap.settings import Settings
from sylcap.stopwatch import Stopwatch
from sylcap.talkers.adaptation import adapt, warp
from sylcap.wearer.talkers import Profile
from sylcap.wording import Phrase

if TYPE_CHECKING:
    from sylcap.whisper.joint import Writer

CONTEXT = 25  # frames before a line that the review hears too
# Whisper also reads the words in those, so it needs them whole; and it expects some silence after the last one.
_WHISPER_CONTEXT, _WHISPER_SILENCE = 80, 32
_WHISPER_PACE = Pace(
    longest=156, margin=18, pause=18, shortest_pause=10, still_speaking=9
)  # it gains from whole clauses
_DRAFT_SHARE = 0.2  # the two models err in different places, so the weaker still helps
_NICENESS = 10


class Reviewer:
    def __init__(self, settings: Settings, setup: Setup, stopwatch: Stopwatch) -> None:
        self.whisper, self._stopwatch = setup.whisper, stopwatch
        self._threads = review_threads() if setup.whisper else 1
        self.model = Review(settings.models / "review", self._threads)
        self._writer: Writer | None = None
        self._turn = threading.Lock()  # a job that was given up may still be running
        self.context, self.pace = (_WHISPER_CONTEXT, _WHISPER_PACE) if setup.whisper else (CONTEXT, Pace())

    def use(self, pack: Pack, whisper: bool) -> None:
        """Whisper's decoder is loaded when it is first wanted, and kept for as long as the language is."""
        with self._turn:
            decoder = self._writer.decoder if self._writer and self._writer.pack.folder == pack.folder else None
            self._writer = None
            if decoder or (whisper and self.whisper):
                from sylcap.whisper.decoder import Decoder  # only now, since imports cost memory
                from sylcap.whisper.joint import Writer

                self._writer = Writer(decoder or Decoder(self.whisper or "", pack.folder, self._threads), pack)

    def job(
        self, phrase: Phrase, audio: MelBuffer, pack: Pack, whisper: bool, talker: Profile | None
    ) -> Callable[[], Heard]:
        """The review of `phrase`, which any thread may run. Nothing else may change `pack` meanwhile."""
        writer, earliest = self._writer if whisper else None, max(audio.start, phrase.start - self.context)
        phrase, first = phrase.from_whole_words(earliest) if writer else (phrase, earliest)
        mel = warp(audio.between(first, phrase.end + 2), talker.warp if talker else 0)
        span = slice(phrase.start - first, phrase.end - first)
        weights = talker.weights_for(self.model.checksum, pack.folder.name) if talker else None
        if writer:
            mel = np.pad(mel, ((0, _WHISPER_SILENCE * MELS_PER_FRAME), (0, 0)), constant_values=SILENCE)

        def run() -> Heard:
            with self._turn:
                with self._stopwatch.stage("review"):
                    logp, *encoded = self.model.hear(mel)
                    logp = pack.restrict(logp[span])
                    logp = (1 - _DRAFT_SHARE) * logp + _DRAFT_SHARE * phrase.scores
                    logp -= np.logaddexp.reduce(logp, axis=1, keepdims=True)
                    frames = encoded[1][span] if self.model.checksum else None
                    logp = logp if weights is None or frames is None else adapt(logp, frames, weights)
                with self._stopwatch.stage("search"):
                    heard = hear(phrase, logp, pack, pack.weights.review, self.pace)._replace(frames=frames)
                if not writer or not heard.words:  # so Whisper is never asked about noise
                    return heard
                with self._stopwatch.stage("whisper"):
                    sound = level_phrase(mel) if writer.decoder.hears_mel else encoded[0]
                    return heard._replace(words=writer.write(phrase, sound, logp, heard.words, heard.finished))

        return run


class Background(threading.Thread):
    """A review that runs beside the draft, and yields the processor to it."""

    def __init__(self, job: Callable[[], Heard]) -> None:
        super().__init__()
        self._job = job
        self._outcome: Heard | Exception
        self.start()

    def run(self) -> None:
        os.nice(_NICENESS)  # on Linux, for this thread alone
        try:
            self._outcome = self._job()
        except Exception as error:  # raised again in the caption loop, so that it cannot pass in silence
            self._outcome = error

    def __call__(self, wait: bool) -> Heard | None:
        if not wait and self.is_alive():
            return None
        self.join()
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome
