"""What the wearer cannot hear for themselves: that someone speaks, a loud sound, a dead microphone, a weak battery."""

import time
from collections import deque
from collections.abc import Iterator
from math import inf, log10

import numpy as np

from sylcap.board import Board
from sylcap.captioner import Captioner
from sylcap.events import Notice, NoticeKind, State, Status
from sylcap.language.pack import units_of

_STATUS_EVERY_S = 0.23
_MUTED_AFTER_S = 3.0
_POWER_EVERY_S = 10.0
_HOLD_S = 2.0  # how long a passing state stays up, so that it can be read
CLIPPED, CLIPPED_SHARE = 0.98, 0.005
_SPEECH_HOLD_S = 0.7  # which is also how long a sound is given to turn into words
# Levels are in dB below full scale. A sound is loud if it stands out from the room, or is loud in any room.
_FLOOR, _AUDIBLE, _LOUD, _STANDS_OUT = -70.0, -50.0, -22.0, 20.0
_ROOM_RISE_PER_S = 0.5
_REPEAT_S: dict[NoticeKind, float] = {"sound": 20.0, "too-loud": 60.0, "low-power": 300.0}
_MESSAGES: dict[NoticeKind, str] = {
    "sound": "loud sound",
    "too-loud": "too loud for the microphone",
    "low-power": "power is low",
}


class Senses:
    def __init__(self, captioner: Captioner, board: Board | None = None) -> None:
        self._captioner, self._board = captioner, board or Board()
        self.silent_s = 0.0
        self._power, self._clipped, self._samples = 0.0, 0, 0
        self._room_db, self._loud_at = _LOUD, deque[float](maxlen=round((_HOLD_S + _SPEECH_HOLD_S) / _STATUS_EVERY_S))
        self._reported_at = self._spoke_at = self._clipped_at = self._gap_at = self._power_read_at = -inf
        self._low_power, self._noticed_at = False, dict[NoticeKind, float]()

    @property
    def muted(self) -> bool:
        return self.silent_s >= _MUTED_AFTER_S

    def gap(self) -> None:
        self._gap_at = self._captioner.seconds

    def hear(self, samples: np.ndarray, seconds: float) -> Status | None:
        """Takes what the captioner has just been fed. There is a status about four times a second."""
        self.silent_s = 0 if samples.any() else self.silent_s + seconds
        bounded = np.fmin(np.fmax(samples, -1), 1)  # unlike clip, these do away with NaN
        self._power = max(self._power, float(bounded.var(axis=0).max()))
        self._clipped += int(np.count_nonzero(abs(bounded) > CLIPPED))
        self._samples += samples.size
        if (now := self._captioner.seconds) < self._reported_at + _STATUS_EVERY_S:
            return None
        level = max(_FLOOR, 10 * log10(self._power + 1e-12))
        self._room_db = min(level, self._room_db + _ROOM_RISE_PER_S * min(1, now - self._reported_at))
        if level > min(_LOUD, max(_AUDIBLE, self._room_db + _STANDS_OUT)):
            self._loud_at.append(now)
        if self._clipped > CLIPPED_SHARE * self._samples:
            self._clipped_at = now
        if self._captioner.speaking:
            self._spoke_at = now
        self._reported_at, self._power, self._clipped, self._samples = now, 0.0, 0, 0
        return self.status(self._state(now), 1 - level / _FLOOR)

    def _state(self, now: float) -> State:
        if self.muted:
            return "muted"
        if now < self._gap_at + _HOLD_S:
            return "gap"
        if now < self._clipped_at + _HOLD_S:
            return "too-loud"
        if now < self._spoke_at + _SPEECH_HOLD_S:
            return "speech"
        since = max(self._spoke_at + _SPEECH_HOLD_S, now - _SPEECH_HOLD_S - _HOLD_S)
        return "sound" if any(since < at <= now - _SPEECH_HOLD_S for at in self._loud_at) else "listening"

    def status(self, state: State, level: float = 0.0) -> Status:
        if time.monotonic() > self._power_read_at + _POWER_EVERY_S:
            self._power_read_at, self._low_power = time.monotonic(), self._board.is_low_on_power()
        captioner = self._captioner
        units, lang = units_of(captioner.setup.ngram), captioner.pack.folder.name
        return Status(
            round(captioner.seconds, 3), state, round(level, 2), self._low_power, units, lang, captioner.pack.say
        )

    def notices(self, status: Status) -> Iterator[Notice]:
        """What in `status` is worth a line among the captions, unless it had one lately."""
        for kind, repeat_s in _REPEAT_S.items():
            present = status.low_power if kind == "low-power" else status.state == kind
            if present and status.at > self._noticed_at.get(kind, -inf) + repeat_s:
                self._noticed_at[kind] = status.at
                yield Notice(status.at, kind, status.say(_MESSAGES[kind]))
