"""What the page shows and does: a display with any number of viewers, none of whom can hold up the captions."""

import os
import threading
from collections.abc import Generator
from itertools import islice
from typing import Any

from sylcap.captioner import Captioner
from sylcap.controls import Controls
from sylcap.display.layout import Layout
from sylcap.errors import SettingsError, WordError
from sylcap.events import Event
from sylcap.language.guess import Guesser
from sylcap.language.pack import Shelf, installed_languages, units_of
from sylcap.recall import Option
from sylcap.wearer.words import Entry, WordList
from sylcap.web.correcting import Correcting

_SCROLLBACK = 300  # lines that a viewer gets on joining; the page itself keeps all that it has seen
_MOST_VIEWERS = 6  # the oldest makes way, since a phone that walks off says no goodbye
_SILENCE_S = 10.0  # with no event for this long the stream ends, and the page says that it is cut off

Message = dict[str, Any]


class Page:
    def __init__(self, captioner: Captioner, controls: Controls) -> None:
        self._captioner, self._controls, self._words = captioner, controls, WordList()
        self._layout, self._changed = Layout(_SCROLLBACK), threading.Condition()
        self._run, self._version, self._closed = os.urandom(4).hex(), 0, False
        self._viewers: list[object] = []
        self._correcting = Correcting(captioner)

    @property
    def is_watched(self) -> bool:
        return bool(self._viewers)

    def show(self, event: Event) -> None:
        with self._changed:
            self._layout.take(event)
            self._wake()

    def _wake(self) -> None:
        with self._changed:
            self._version += 1
            self._changed.notify_all()

    def close(self) -> None:
        """Gives the viewers a moment to take the last lines."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._viewers, timeout=0.5)

    def watch(self, run: str, count: int) -> Generator[Message, None, None]:
        """The changes for a viewer who has the first `count` lines of `run`. A slow one skips drafts, never lines."""
        viewer, version, count, folder = object(), -1, count if run == self._run else 0, None
        edited: dict[int, str] = {}
        with self._changed:
            self._viewers = [*self._viewers, viewer][-_MOST_VIEWERS:]
        try:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda seen=version: self._version != seen or self._closed, _SILENCE_S)  # type: ignore[misc]
                    if self._version == version or viewer not in self._viewers:
                        return
                    message, version, count = self._message(count), self._version, self._layout.count
                if folder != (pack := self._captioner.pack).folder:
                    message["language"], folder = {"lang": pack.folder.name, "table": pack.say.table}, pack.folder
                if edited != self._correcting.edited:
                    message["edited"] = edited = self._correcting.edited
                yield message
        finally:
            with self._changed:
                self._viewers = [other for other in self._viewers if other is not viewer]
                self._changed.notify_all()

    def _message(self, count: int) -> Message:
        layout = self._layout
        new = max(0, layout.count - count)
        lines = [*map(vars, islice(reversed(layout.settled), new))][::-1]
        status = layout.status and {key: value for key, value in vars(layout.status).items() if key != "say"}
        missed = bool(count) and new > len(lines)
        return {
            "run": self._run,
            "count": layout.count,
            "missed": missed,
            "lines": lines,
            "open": layout.open,
            "status": status and status | {"label": layout.label(), "alarming": layout.alarming()},
        }

    def say(self, english: str) -> str:
        return self._captioner.pack.say(english)

    def choices(self) -> Message:
        settings = self._captioner.settings
        units = dict.fromkeys(map(units_of, Shelf(settings.models, settings.lang).description.search))
        return {"units": [*units], "lang": installed_languages(settings.models)}

    def act(self, action: str, request: Message) -> Message:
        match action, request:
            case "pause", {"paused": bool(paused)}:
                self._controls.set_paused(paused)
            case "units" | "lang", {"value": str(value)} if value in self.choices()[action]:
                self._controls.switch(**{action: value})
            case "words", {"name": str(name), "sounds_like": str(sounds_like)}:
                pack = self._captioner.pack
                (entry,) = self._words.add([Entry.typed(name, sounds_like)], guesser := Guesser(pack))
                return {"name": entry.name, "said": pack.spelling.respell_word(entry.ways(guesser.lang)[0])}
            case "alternatives" | "correct", {"run": str(run)} if run != self._run:
                raise WordError("that line is too old to correct")
            case "alternatives", {"line": int(line), "place": int(place), "text": str(text)}:
                return self._correcting.choices(line, place, text)
            case "correct", {
                "line": int(line),
                "first": int(first),
                "end": int(end),
                "text": str(text),
                "was": str(was),
            }:
                self._correcting.correct(line, Option(first, end, text), was)
                self._wake()
            case "undo", {}:
                undone = self._correcting.undo()
                self._wake()
                return undone
            case _:
                raise SettingsError("that is not something that the page can ask for")
        return {}
