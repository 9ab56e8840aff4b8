"""Follows who is speaking and in which accent, line by line, and sets the pack for them."""

from collections.abc import Sequence
from dataclasses import replace

from sylcap.accents.choice import AccentChoice
from sylcap.acoustics import Voice
from sylcap.features import Floats, MelBuffer
from sylcap.language.pack import Pack
from sylcap.learning import Learnt
from sylcap.lines import Passage
from sylcap.stopwatch import Stopwatch
from sylcap.talkers.turns import Print, Turn, change_inside, last_gap, spoken
from sylcap.wearer.talkers import Profile
from sylcap.wording import Phrase, Word


class Follower:
    def __init__(self, voice: Voice | None, mel: MelBuffer, stopwatch: Stopwatch) -> None:
        self.voice, self._mel, self._stopwatch = voice, mel, stopwatch
        self.learnt: Learnt
        self.accents: AccentChoice
        self._turn = Turn()
        self._heard: tuple[tuple[int, int], Floats] | None = None
        self._asked = 0  # the last gap in an open line at which a change was looked for

    def restart(self) -> None:
        """Frames count from zero again, but the same talker may go on."""
        self._heard, self._asked = None, 0

    def use(self, learnt: Learnt, pack: Pack) -> None:
        current, self.learnt = self._turn.talker, learnt
        talker = next((it for it in learnt.talkers if current and it.id == current.id), None)
        self._turn = replace(self._turn, talker=talker, is_sure=self._turn.is_sure and bool(talker))
        self._set_language(pack, talker)

    def _set(self, pack: Pack, talker: Profile | None) -> None:
        self.accents.set(pack, talker)
        self._set_language(pack, talker)

    def _set_language(self, pack: Pack, talker: Profile | None) -> None:
        pack.model = self.learnt.model_for(talker)
        pack.own = pack.own and pack.own.said_by(talker.id if talker else None)

    def _vectors(self, start: int, end: int) -> Floats:
        assert self.voice
        if not self._heard or self._heard[0] != (start, end):
            with self._stopwatch.stage("talkers"):
                self._heard = (start, end), self.voice.hear(self._mel.between(start, end))
        return self._heard[1]

    def expect(self, phrase: Phrase, pack: Pack) -> Profile | None:
        """The enrolled talker of a phrase that is about to be reviewed. `pack` is set for them."""
        if not self.voice or not self.learnt.talkers or not len(speech := phrase.speech()):
            return None
        vectors = self._vectors(phrase.start, phrase.end)[speech[0] : speech[-1] + 1]
        talker = self._turn.after(Print.of(vectors), self.learnt.talkers).talker
        self._set(pack, talker)
        return talker

    def change(self, words: Sequence[Word], start: int, end: int) -> int | None:
        """Where another talker takes over in a phrase."""
        return change_inside(self._vectors(start, end), start, words) if self.voice and words else None

    def has_changed(self, shown: Sequence[Word], start: int, end: int) -> bool:
        """Whether another talker has taken over in the open line. It listens only once for each gap between words."""
        if not self.voice or (gap := last_gap(shown)) <= self._asked:
            return False
        self._asked = gap
        return self.change(shown, start, end) is not None

    def settle(self, line: Passage, end: int, pack: Pack) -> Passage:
        """Tells whose a final line is, and sets `pack` for the next. Its phrase went on to `end`."""
        voice = None
        if self.voice:
            voice = spoken(self._vectors(line.start, end), line.start, line.words)
            self._turn = self._turn.after(voice, self.learnt.talkers)
        with self._stopwatch.stage("talkers"):
            self.accents.hear(line, self._turn.is_new)
            self._set(pack, talker := self._turn.talker)
        name = talker.name if talker and self._turn.is_sure else None
        return replace(line, talker=talker, name=name, turn=self._turn.is_new, voice=voice)
