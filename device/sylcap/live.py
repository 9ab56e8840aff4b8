"""Runs a captioner on a recording or a microphone, and tells the wearer whenever it cannot hear."""

import threading
import time
from collections.abc import Iterator

from sylcap.audio.files import Recording
from sylcap.audio.microphone import QUEUE_S, Block, Microphone, MicrophoneLost
from sylcap.captioner import Captioner
from sylcap.errors import AudioError
from sylcap.events import Event, Notice, NoticeKind

_RETRY_S = 1.0
_MUTED_AFTER_S = 3.0
SHED_AT_S = QUEUE_S / 2  # of backlog: the review goes well before any audio does
_CAUGHT_UP_S = 0.3
_RESTORE_AFTER_S = 10.0  # of keeping up


def caption_recording(captioner: Captioner, recording: Recording, stop: threading.Event) -> Iterator[Event]:
    """Captions until the audio ends or `stop` is set. What came before any damage is captioned in full."""
    try:
        for block in recording.blocks:
            yield from captioner.feed(block)
            if stop.is_set():
                break
    except AudioError:
        yield from captioner.flush()
        raise
    yield from captioner.flush()


def caption_microphone(captioner: Captioner, microphone: Microphone, stop: threading.Event) -> Iterator[Event]:
    """Captions until `stop` is set, waiting for the microphone whenever it is absent."""
    watch = _Watch(captioner)
    complaint, lost_at = "", time.monotonic()
    while not stop.is_set():
        try:
            microphone.open()
            block = microphone.read()
            yield from captioner.flush(gap_s=time.monotonic() - lost_at if complaint else 0, rate=microphone.rate)
            complaint = ""
            yield watch.notice("listening", f"listening to {microphone.name}")
            watch.silent_s = 0
            while not stop.is_set():
                yield from watch.hear(block)
                block = microphone.read()
        except MicrophoneLost as error:
            lost_at = lost_at if complaint else time.monotonic()
            yield from captioner.flush()
            if complaint != str(error):
                complaint = str(error)
                yield watch.notice("lost", f"{complaint}; trying again")
            stop.wait(_RETRY_S)
    yield from captioner.flush()


class _Watch:
    """Feeds the captioner, and watches for dropped audio, a muted microphone and a processor that falls behind."""

    def __init__(self, captioner: Captioner) -> None:
        self._captioner = captioner
        self._has_review = captioner.reviewing
        self._behind_at = 0.0
        self.silent_s = 0.0

    def notice(self, kind: NoticeKind, message: str) -> Notice:
        return Notice(round(self._captioner.seconds, 3), kind, message)

    def hear(self, block: Block) -> Iterator[Event]:
        captioner = self._captioner
        if block.backlog_s > _CAUGHT_UP_S:
            self._behind_at = captioner.seconds
        if captioner.reviewing and block.backlog_s >= SHED_AT_S:
            captioner.reviewing = False
            yield self.notice("review-off", "falling behind; captions are less accurate for now")
        elif self._has_review and not captioner.reviewing and captioner.seconds - self._behind_at > _RESTORE_AFTER_S:
            captioner.reviewing = True
            yield self.notice("review-on", "caught up; captions are at full accuracy again")
        if block.dropped_s:
            yield from captioner.flush(gap_s=block.dropped_s)
            yield self.notice("gap", f"{block.dropped_s:.2g} s of sound was missed")
        before = captioner.seconds
        yield from captioner.feed(block.samples)
        was_muted = self.silent_s >= _MUTED_AFTER_S
        self.silent_s = 0 if block.samples.any() else self.silent_s + captioner.seconds - before
        if was_muted != (self.silent_s >= _MUTED_AFTER_S):
            yield (
                self.notice("listening", "microphone is on again")
                if was_muted
                else self.notice("muted", "microphone is muted")
            )
