"""What a captioner tells its displays."""

import json
from dataclasses import dataclass
from typing import Literal

NoticeKind = Literal["listening", "lost", "muted", "gap", "review-off", "review-on"]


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


@dataclass(frozen=True)
class Notice:
    """Something that the wearer cannot hear for themselves."""

    at: float
    notice: NoticeKind
    message: str


Event = Caption | Notice


def to_json(event: Event) -> str:
    return json.dumps(vars(event), ensure_ascii=False)
