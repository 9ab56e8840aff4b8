"""On a processor that falls behind, gives up the costliest stage first, and takes it back once there is time."""

from dataclasses import dataclass
from math import inf

from sylcap.audio.microphone import QUEUE_S
from sylcap.captioner import Captioner
from sylcap.events import NoticeKind

SHED_AT_S = QUEUE_S / 2  # behind: the review goes well before any audio does

_CAUGHT_UP_S = 0.3
_WORSE_S = 1.0  # a second stage goes if the first was not enough to stop this much more
_FIRST_WAIT_S, _LONGEST_WAIT_S = 10.0, 320.0  # of keeping up. It doubles whenever a stage comes back and soon fails,
_SOON_S = 60.0  # so that a board that is always too slow is not always changing


@dataclass
class _Stage:
    wait_s: float = _FIRST_WAIT_S
    restored_at: float = -inf


class Shedder:
    def __init__(self, captioner: Captioner) -> None:
        self._captioner, self._stages = captioner, (_Stage(), _Stage())  # the phonetic review, and Whisper
        self._behind_at, self._shed_at_s = 0.0, SHED_AT_S

    def attend(self, backlog_s: float) -> tuple[NoticeKind, str] | None:
        """`backlog_s` is the audio that waits for the draft. Returns what to tell the wearer of any change."""
        captioner, now = self._captioner, self._captioner.seconds
        running = captioner.reviewing * (1 + captioner.rewriting)
        loaded = captioner.setup.review + bool(captioner.setup.whisper)
        if backlog_s > _CAUGHT_UP_S or captioner.behind_s > SHED_AT_S / 2:
            self._behind_at = now
        else:
            self._shed_at_s = SHED_AT_S
        if running and (behind_s := max(backlog_s, captioner.behind_s)) >= self._shed_at_s:
            stage = self._stages[running - 1]
            again = now < stage.restored_at + _SOON_S and self._shed_at_s == SHED_AT_S  # and not dragged down
            stage.wait_s = min(2 * stage.wait_s, _LONGEST_WAIT_S) if again else _FIRST_WAIT_S
            self._shed_at_s = behind_s + _WORSE_S
            captioner.reviewing, captioner.rewriting = running > 1, False
            return ("review-off", "falling behind; captions are less accurate for now") if running == loaded else None
        if running < loaded and now > self._behind_at + self._stages[running].wait_s:
            self._behind_at = self._stages[running].restored_at = now
            captioner.reviewing, captioner.rewriting = True, running > 0
            return ("review-on", "caught up; captions are at full accuracy again") if running + 1 == loaded else None
        return None
