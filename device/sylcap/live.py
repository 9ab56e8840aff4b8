"""Runs a captioner on a recording or a microphone, and tells the wearer whenever it cannot hear."""

import gc
import time
from collections.abc import Iterator

import numpy as np

from sylcap.audio.files import Recording
from sylcap.audio.microphone import Block, Microphone, MicrophoneLost
from sylcap.captioner import Captioner
from sylcap.controls import Controls
from sylcap.errors import AudioError
from sylcap.events import Event, Notice, NoticeKind, State, Status
from sylcap.senses import Senses
from sylcap.shedding import Shedder

_TICK_S = 0.2  # how often the controls are attended to while there is no audio
_RETRY_S = 1.0
# Python keeps thousands of freed tuples of each length until a full collection, which this loop would never trigger.
# Over a day they come to 5 MiB.
_COLLECT_EVERY_S = 120


def caption_recording(captioner: Captioner, recording: Recording, controls: Controls) -> Iterator[Event]:
    """Captions until the audio ends or is stopped. What came before any damage is captioned in full.

    Like a talker, a recording does not wait for a pause to end.
    """
    loop, was_paused = _Loop(captioner, controls), False
    yield from controls.attend(captioner)
    try:
        for block in recording.blocks:
            if paused := controls.paused:
                yield from captioner.flush(gap_s=len(block) / recording.rate)
                yield from controls.attend(captioner)
                yield from [] if was_paused else [loop.notice("paused", "paused")]
                yield loop.senses.status("paused")
            else:
                yield from loop.feed(block)
            if controls.stop.is_set():
                break
            was_paused = paused
    except AudioError:
        yield from captioner.flush()
        raise
    yield from captioner.flush()


def caption_microphone(captioner: Captioner, microphone: Microphone, controls: Controls) -> Iterator[Event]:
    """Captions until it is stopped. It waits for the microphone whenever that is absent, and closes it in a pause."""
    loop = _Loop(captioner, controls)
    complaint, deaf_since = "", None
    yield from controls.attend(captioner)
    while not controls.stop.is_set():
        if controls.paused:
            closed, complaint, deaf_since = microphone.close(), "", deaf_since or time.monotonic()
            yield from captioner.flush()
            yield loop.notice("paused", "paused; the microphone is " + ("off" if closed else "stuck, and is ignored"))
            while controls.paused and not controls.stop.is_set():
                yield from loop.idle("paused")
            continue
        try:
            microphone.open()
            block = microphone.read()
            yield from captioner.flush(gap_s=time.monotonic() - deaf_since if deaf_since else 0, rate=microphone.rate)
            complaint, deaf_since, loop.senses.silent_s = "", None, 0
            yield loop.notice("listening", f"listening to {microphone.name}")
            while not controls.stop.is_set() and not controls.paused:
                yield from loop.hear(block)
                block = microphone.read()
        except MicrophoneLost as error:
            deaf_since = deaf_since or time.monotonic()
            yield from captioner.flush()
            if complaint != str(error):
                complaint = str(error)
                yield loop.notice("lost", f"{complaint}; trying again")
            for _ in range(round(_RETRY_S / _TICK_S)):
                yield from loop.idle("lost")
    yield from captioner.flush()


class _Loop:
    """Feeds the captioner, and watches for dropped audio, a muted microphone and a processor that falls behind."""

    def __init__(self, captioner: Captioner, controls: Controls) -> None:
        self._captioner, self._controls, self.senses = captioner, controls, Senses(captioner)
        self._shedder = Shedder(captioner)

    def notice(self, kind: NoticeKind, message: str) -> Notice:
        return Notice(round(self._captioner.seconds, 3), kind, self._captioner.pack.say(message))

    def idle(self, state: State) -> Iterator[Event]:
        yield (status := self.senses.status(state))
        yield from self.senses.notices(status)
        self._controls.stop.wait(_TICK_S)
        yield from self._controls.attend(self._captioner)

    def feed(self, samples: np.ndarray) -> Iterator[Event]:
        before = self._captioner.seconds
        yield from self._captioner.feed(samples)
        if before // _COLLECT_EVERY_S != self._captioner.seconds // _COLLECT_EVERY_S:
            gc.collect()
        if status := self.senses.hear(samples, self._captioner.seconds - before):
            yield status
            yield from self._controls.attend(self._captioner)

    def hear(self, block: Block) -> Iterator[Event]:
        captioner = self._captioner
        if change := self._shedder.attend(block.backlog_s):
            yield self.notice(*change)
        if block.dropped_s:
            yield from captioner.flush(gap_s=block.dropped_s)
            self.senses.gap()
            yield self.notice("gap", f"{block.dropped_s:.2g} s of sound was missed")
        was_muted = self.senses.muted
        for event in self.feed(block.samples):
            yield event
            if isinstance(event, Status):
                yield from self.senses.notices(event)
        if was_muted and not self.senses.muted:
            yield self.notice("listening", "microphone is on again")
        elif self.senses.muted and not was_muted:
            yield self.notice("muted", "microphone is muted")
