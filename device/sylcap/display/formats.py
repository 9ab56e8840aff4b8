"""The output formats that only ever append: text, JSON lines, SRT and WebVTT."""

import sys
import textwrap
from collections.abc import Callable
from typing import Protocol, TextIO

from sylcap.events import Caption, Event, Notice, Status, to_json

_SUBTITLE_WIDTH = 42


class Display(Protocol):
    def show(self, event: Event) -> None: ...


def printable(text: str) -> str:
    """Keeps a file's or a device's name from steering the terminal."""
    if text.isprintable():
        return text
    return "".join(sign if sign.isprintable() or sign == "\N{NO-BREAK SPACE}" else ascii(sign)[1:-1] for sign in text)


def lead(caption: Caption) -> str:
    """What stands before a line that begins a turn."""
    return "" if not caption.turn else f"- {caption.talker}: " if caption.talker else "- "


def marked(caption: Caption) -> str:
    """Its text, with any dash and name before it, and a mark after each word that is in doubt."""
    words = (word + "(?)" * (index in caption.unsure) for index, word in enumerate(caption.text.split(" ")))
    return lead(caption) + " ".join(words)


class JsonLines:
    def __init__(self, output: TextIO) -> None:
        self._output = output

    def show(self, event: Event) -> None:
        if not isinstance(event, Status):
            print(to_json(event), file=self._output, flush=True)


class Text:
    """Final lines only. Notices go to standard error."""

    def __init__(self, output: TextIO) -> None:
        self._output = output

    def show(self, event: Event) -> None:
        if isinstance(event, Notice):
            print(f"[{printable(event.message)}]", file=sys.stderr, flush=True)
        elif isinstance(event, Caption) and event.final and event.text:
            print(self._format(event), file=self._output, flush=True)

    def _format(self, caption: Caption) -> str:
        return marked(caption)


class Srt(Text):
    _decimal = ","

    def __init__(self, output: TextIO) -> None:
        super().__init__(output)
        self._count, self._end_ms = 0, 0

    def _format(self, caption: Caption) -> str:
        start_ms = max(round(caption.start * 1000), self._end_ms)  # players stack cues that overlap
        self._count, self._end_ms = self._count + 1, max(round(caption.end * 1000), start_ms + 1)
        rows = textwrap.fill(marked(caption), _SUBTITLE_WIDTH, break_on_hyphens=False)
        return f"{self._count}\n{self._clock(start_ms)} --> {self._clock(self._end_ms)}\n{self._escape(rows)}\n"

    def _clock(self, ms: int) -> str:
        return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{self._decimal}{ms % 1000:03}"

    def _escape(self, text: str) -> str:
        """SRT has no escapes, so what players read as mark-up becomes a look-alike."""
        return text.translate(str.maketrans("<>{}", "‹›()"))


class Vtt(Srt):
    _decimal = "."

    def __init__(self, output: TextIO) -> None:
        super().__init__(output)
        print("WEBVTT\n", file=output, flush=True)

    def _escape(self, text: str) -> str:
        from html import escape  # only now, since imports cost memory

        return escape(text, quote=False)


FORMATS: dict[str, Callable[[TextIO], Display]] = {"text": Text, "jsonl": JsonLines, "srt": Srt, "vtt": Vtt}
