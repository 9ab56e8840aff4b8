"""The page's choice list. It counts a line's words by their spaces, and names the word that it means."""

import threading
from collections import deque
from dataclasses import asdict
from typing import Any

from sylcap.captioner import Captioner
from sylcap.errors import WordError
from sylcap.recall import LINES, Option, Recall
from sylcap.wearer.corrections import CorrectionList


class Correcting:
    def __init__(self, captioner: Captioner) -> None:
        self._recall, self._stored, self._turn = Recall(captioner), CorrectionList(), threading.Lock()
        self._made = deque[tuple[str, int, Any]](maxlen=LINES)  # each correction, its line, and how that stood
        self.edited: dict[int, str] = {}  # replaced, never changed, so that a viewer can tell that it is new

    def _word(self, line: int, place: int, text: str) -> int:
        if (words := self._recall.words(line)) is None:
            raise WordError("that line is too old to correct")
        parts = [(index, part) for index, word in enumerate(words) for part in word.split(" ")]
        if not 0 <= place < len(parts) or parts[place][1] != text.removesuffix("(?)"):
            raise WordError("that word is not in the line")
        return parts[place][0]

    def choices(self, line: int, place: int, text: str) -> dict[str, Any]:
        with self._turn:
            index, words = self._word(line, place, text), self._recall.words(line) or []
            options = self._recall.choices(line, index)
        return {
            "word": {"first": index, "end": index + 1, "was": words[index]},
            "options": [asdict(it) | {"was": " ".join(words[it.first : it.end])} for it in options],
        }

    def correct(self, line: int, option: Option, was: str) -> None:
        """It is stored before it is shown, so that what the wearer sees corrected has been learnt."""
        with self._turn:
            if (words := self._recall.words(line)) and " ".join(words[option.first : option.end]) != was:
                raise WordError("that word is not in the line")
            if option.text.strip() == was:
                return
            correction = self._stored.add(self._recall.correction(line, option))
            self._made.append((correction.id, line, self._recall.change(line, option)))
            self._show(line)

    def undo(self) -> dict[str, str]:
        """The last correction, of this run or an earlier one."""
        with self._turn:
            if not (last := self._stored.last()):
                raise WordError("there is nothing to undo")
            self._stored.undo(last.id)
            ids = self._stored.ids()
            while self._made and self._made[-1][0] not in ids:
                _, line, old = self._made.pop()
                self._recall.restore(line, old)
                self._show(line)
        return {"shown": last.shown, "right": last.right}

    def _show(self, line: int) -> None:
        if (words := self._recall.words(line)) is not None:
            self.edited = dict([*(self.edited | {line: " ".join(words)}).items()][-LINES:])
