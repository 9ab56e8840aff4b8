"""Follows who is speaking and in which accent, line by line, and sets the pack for them."""

from collections.abc import Sequence
from dataclasses import replace

from sylcap.accents.choice import AccentChoice
from sylcap.acoustics import Voice
from sylcap.features import Floats, MelBuffer
from sylcap.language.pack import Pack
from sylcap.lines import Passage
from sylcap.stopwatch import Stopwatch
from sylcap.talkers.turns import Print, Turn, change_inside, spoken
from sylcap.wearer.talkers import Profile
from sylcap.wording import Phrase, Word


class Follower:
    def __init__(self, voice: Voice | None, mel: MelBuffer, stopwatch: Stopwatch) -> None:
        self.voice, self._mel, self._stopwatch = voice, mel, stopwatch
        self.enrolled: Sequence[Profile] = ()
        self.accents: AccentChoice
        self._turn = Turn()
        self._heard: tuple[tuple[int, int], Floats] | None = None

    def restart(self) -> None:
        """Frames count from zero again, but the same talker may go on."""
        self._heard = None

    def enrol(self, profiles: Sequence[Profile]) -> None:
        current, self.enrolled = self._turn.talker, profiles
        self._turn = replace(self._turn, talker=next((it for it in profiles if current and it.id == current.id), None))

    def _vectors(self, start: int, end: int) -> Floats:
        assert self.voice
        if not self._heard or self._heard[0] != (start, end):
            with self._stopwatch.stage("talkers"):
                self._heard = (start, end), self.voice.hear(self._mel.between(start, end))
        return self._heard[1]

    def expect(self, phrase: Phrase, pack: Pack) -> Profile | None:
        """The enrolled talker of a phrase that is about to be reviewed. `pack` is set to their accent."""
        if not self.voice or not self.enrolled or not len(speech := phrase.speech()):
            return None
        vectors = self._vectors(phrase.start, phrase.end)[speech[0] : speech[-1] + 1]
        talker = self._turn.after(Print.of(vectors), self.enrolled).talker
        self.accents.set(pack, talker)
        return talker

    def change(self, words: Sequence[Word], start: int, end: int) -> int | None:
        """Where another talker takes over in a phrase."""
        return change_inside(self._vectors(start, end), start, words) if self.voice and words else None

    def settle(self, line: Passage, end: int, pack: Pack) -> Passage:
        """Tells whose a final line is, and sets `pack` for the next. Its phrase went on to `end`."""
        voice = None
        if self.voice:
            voice = spoken(self._vectors(line.start, end), line.start, line.words)
            self._turn = self._turn.after(voice, self.enrolled)
        with self._stopwatch.stage("talkers"):
            self.accents.hear(line, self._turn.is_new)
            self.accents.set(pack, self._turn.talker)
        return replace(line, talker=self._turn.talker, turn=self._turn.is_new, voice=voice)
