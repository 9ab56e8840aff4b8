"""What a captioner tells its displays."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

NoticeKind = Literal[
    "listening",
    "lost",
    "muted",
    "gap",
    "review-off",
    "review-on",
    "paused",
    "sound",
    "too-loud",
    "low-power",
    "problem",
]
State = Literal["listening", "speech", "sound", "too-loud", "gap", "paused", "muted", "lost"]


@dataclass(frozen=True)
class Caption:
    """A line as it now stands. Times are seconds from the start of the audio."""

    at: float  # how much audio had been taken in
    line: int  # counts up from 0
    final: bool  # each line ends with exactly one final event; its text is empty if the line was a false start
    start: float
    end: float
    text: str
    phones: tuple[str, ...]  # IPA
    unsure: tuple[int, ...] = ()  # with the `confidence` setting, which words of a final text are in doubt
    turn: bool = False  # on a final event, another talker has begun
    talker: str | None = None  # on a final event, the name of whoever is enrolled with this voice
    accent: str | None = None


@dataclass(frozen=True)
class Notice:
    """Something that the wearer cannot hear for themselves."""

    at: float
    notice: NoticeKind
    message: str


@dataclass(frozen=True)
class Status:
    """How things stand, several times a second. Only the live displays show it."""

    at: float
    state: State
    level: float  # of the sound, from 0 to 1
    low_power: bool
    units: str
    lang: str
    say: Callable[[str], str] = field(default=str, compare=False)  # puts a label in that language


Event = Caption | Notice | Status

_OPTIONAL = ("unsure", "turn", "talker", "accent")


def to_json(event: Caption | Notice) -> str:
    return json.dumps(
        {key: value for key, value in vars(event).items() if value or key not in _OPTIONAL}, ensure_ascii=False
    )
