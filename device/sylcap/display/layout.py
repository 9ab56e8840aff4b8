"""The one layout of every live display: settled lines that never change, the open line under them, and a status."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from sylcap.display.formats import lead, marked, printable
from sylcap.events import Event, Notice, State, Status

LABELS: dict[State, str] = {
    "listening": "Listening",
    "speech": "Hearing speech",
    "sound": "Loud sound",
    "too-loud": "Too loud",
    "gap": "Missed some",
    "paused": "Paused",
    "muted": "Mic muted",
    "lost": "No microphone",
}
LOW_POWER = "Low power"
DEAF: frozenset[State] = frozenset({"gap", "paused", "muted", "lost"})  # speech is going uncaptioned


@dataclass(frozen=True)
class Settled:
    text: str
    notice: bool
    line: int | None = None  # a caption's number
    lead: str = ""  # the start of the text that is not what was said


class Layout:
    def __init__(self, kept: int) -> None:
        self.settled = deque[Settled](maxlen=kept)
        self.count = 0  # of all the lines that have ever settled
        self.open = ""
        self.status: Status | None = None

    def take(self, event: Event) -> Settled | None:
        """Returns the line that `event` settles, if it settles one."""
        if isinstance(event, Status):
            self.status = event
            return None
        if isinstance(event, Notice):
            line = Settled(f"[{printable(event.message)}]", notice=True)
        else:
            text = printable(marked(event))
            self.open = "" if event.final else text
            if not (event.final and text):
                return None
            line = Settled(text, notice=False, line=event.line, lead=printable(lead(event)))
        self.settled.append(line)
        self.count += 1
        return line

    def label(self) -> str:
        status = self.status
        return "" if not status else status.say(LABELS[status.state]) + f" · {status.say(LOW_POWER)}" * status.low_power

    def alarming(self) -> bool:
        return bool(self.status and (self.status.state in DEAF or self.status.low_power))


def wrap(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Fills each row in turn, so that a new word never moves an earlier one. Only a word wider than a row is split."""
    rows: list[str] = []
    for word in filter(None, text.split(" ")):  # a no-break space stays inside its word
        if rows and fits(longer := f"{rows[-1]} {word}"):
            rows[-1] = longer
            continue
        while word:
            length = next((length for length in range(len(word), 1, -1) if fits(word[:length])), 1)
            if length < len(word):
                length = word.rfind("-", 0, length) + 1 or length
            rows.append(word[:length])
            word = word[length:]
    return rows
