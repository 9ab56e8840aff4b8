"""What the wearer asks of a running captioner: from the page, the button, a signal or another process."""

import threading
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from sylcap.captioner import Captioner
from sylcap.errors import SylcapError
from sylcap.events import Event, Notice
from sylcap.language.guess import Guesser
from sylcap.settings import save_choices
from sylcap.wearer import pause, store
from sylcap.wearer.corrections import CorrectionList
from sylcap.wearer.talkers import TalkerList
from sylcap.wearer.words import Entry, WordList


class Controls:
    """Any thread may ask. The caption loop carries it out, in `attend`.

    With `words`, it also follows the wearer's stored talkers and corrections.
    """

    def __init__(
        self,
        stop: threading.Event | None = None,
        words: WordList | None = None,
        lasting_pause: bool = False,
        settings_file: Path | None = None,
    ) -> None:
        self.stop = stop or threading.Event()
        self._words, self._lasting_pause, self._settings_file = words, lasting_pause, settings_file
        self.paused = self._stored_pause = lasting_pause and pause.is_paused()
        self._talkers, self._corrections = TalkerList(), CorrectionList()
        self._stamps: dict[tuple[Path, ...], object] = {}
        self._switches, self._complaints = deque[dict[str, str]](maxlen=8), deque[str](maxlen=8)
        self._pausing = threading.RLock()

    def set_paused(self, paused: bool) -> None:
        """It takes effect even if it cannot be stored."""
        with self._pausing:
            self.paused = paused
            try:
                if self._lasting_pause:
                    pause.set_paused(paused)
                    self._stored_pause = paused
            except SylcapError as error:
                self.complain(f"this will not outlast a restart: {error}")

    def toggle_pause(self) -> None:
        with self._pausing:
            self.set_paused(not self.paused)

    def switch(self, **choices: str) -> None:
        self._switches.append(choices)

    def complain(self, message: str) -> None:
        """Tells the wearer of a fault in something other than hearing."""
        self._complaints.append(message)

    def attend(self, captioner: Captioner) -> Iterator[Event]:
        if self._lasting_pause and self._pausing.acquire(blocking=False):
            if (stored := pause.is_paused()) != self._stored_pause:
                self.paused = self._stored_pause = stored
            self._pausing.release()
        while self._switches:
            yield from captioner.flush()
            self._stamps.clear()
            try:
                captioner.switch(**(choices := self._switches.popleft()))
                if self._settings_file:
                    save_choices(self._settings_file, choices)
            except SylcapError as error:
                self.complain(str(error))
        self._tell_problem(captioner)
        if self._words and self._has_changed(self._words.path):
            self._load_words(self._words, captioner)
        if self._words and self._has_changed(self._talkers.path, self._corrections.path):
            captioner.set_learnt(self._talkers.load(self.complain), self._corrections.load(self.complain))
            self._tell_problem(captioner)
        while self._complaints:
            yield Notice(round(captioner.seconds, 3), "problem", captioner.pack.say(self._complaints.popleft()))

    def _has_changed(self, *paths: Path) -> bool:
        before, self._stamps[paths] = self._stamps.get(paths), [*map(store.stamp, paths)]
        return before != self._stamps[paths]

    def _tell_problem(self, captioner: Captioner) -> None:
        if captioner.problem:
            self.complain(captioner.problem)
            captioner.problem = None

    def _load_words(self, words: WordList, captioner: Captioner) -> None:
        """The wearer's name is one of their words, whether they have added it or not."""
        guesser, own = Guesser(captioner.pack), {}
        try:
            entries = words.load()
        except SylcapError as error:
            entries = []
            self.complain(f"your words are not in use: {error}")
        named = {name.casefold(): Entry(name) for name in captioner.settings.names}
        for entry in (named | {entry.key: entry for entry in entries}).values():
            try:
                own[entry.name] = entry.pronounced(guesser).ways(guesser.lang)
            except SylcapError as error:
                self.complain(str(error))
        captioner.set_words(own)
