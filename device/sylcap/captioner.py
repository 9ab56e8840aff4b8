"""The whole pipeline: samples, features, phone scores, lines, caption events."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from sylcap import budget
from sylcap.accents.choice import AccentChoice
from sylcap.acoustics import CHUNK, Draft, Voice
from sylcap.audio.convert import Converter, check_rate
from sylcap.errors import DownloadError
from sylcap.events import Caption
from sylcap.features import FRAME, FRAME_S, HOP, RATE, Floats, LogMel, MelBuffer
from sylcap.language.guess import Guesser
from sylcap.language.own import OwnWords
from sylcap.language.pack import Pack
from sylcap.language.spelling import Phones
from sylcap.learning import Learnt, learn
from sylcap.lines import Line, Lines, Pace, Passage, Pending
from sylcap.memory import heap_mb, release
from sylcap.review import CONTEXT, Background, Reviewer
from sylcap.settings import ReviewChoice, Settings, Units
from sylcap.stopwatch import Stopwatch
from sylcap.talkers.following import Follower
from sylcap.wearer.corrections import Correction
from sylcap.wearer.talkers import Profile
from sylcap.wording import Phrase

_END_PADDING = 6  # frames of silence after the last sample, so that the last phone is scored
_LAST_PHONE_S = 0.08  # a phone is spotted about this long before it ends


class Captioner:
    """Turns audio into caption events, offline and in bounded memory. Use each one from one thread at a time.

        captioner = Captioner(rate=48_000)
        for block in blocks:
            for event in captioner.feed(block):
                print(event.text)
        captioner.flush()

    Args:
        settings: what the keywords do not give; for a YAML file, `Settings.load(path)`.
        lang: the language pack.
        accent: one of its accents, such as "en-GB", which also sets `lang`; or "auto" to recognise it.
        talkers: whether to mark changes of talker; by default, if the budget has room.
        units: "words" (with syllables where no word fits), "syllables" or "phones"; by default, the first that fits.
        review: "phonetic" corrects each line as it becomes final; "whisper-base" and "whisper-small", once downloaded,
            also punctuate it; "off" keeps the draft; "auto" takes the best that fits and keeps up.
        memory: the budget in MiB for Python, the libraries and the captioner. What your program holds comes on top.
        models: a folder to use instead of the packaged models.
        rate: the sample rate of the audio, in hertz.
        background: for live audio. Reviews run in a thread, if the budget has room, and `feed` does not wait for them.
        setup: what to load, if `budget.choose` has been asked already.

    Raises:
        SylcapError: a setting is wrong, nothing fits the budget, or a model is missing or damaged.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        lang: str | None = None,
        units: Units | None = None,
        review: ReviewChoice | None = None,
        memory: int | None = None,
        models: str | Path | None = None,
        rate: int = RATE,
        background: bool = False,
        setup: budget.Setup | None = None,
        accent: str | None = None,
        talkers: bool | None = None,
    ) -> None:
        settings = (settings or Settings()).override(
            lang=lang, units=units, review=review, memory=memory, models=models, accent=accent, talkers=talkers
        )
        self.settings, self.setup = settings, setup or budget.choose(settings, background=background)
        self.stopwatch = Stopwatch()
        self.problem: str | None
        """Why something that was asked for, or chosen by "auto", is not in use."""
        before = heap_mb()
        self.draft = Draft(settings.models / "draft")
        between = heap_mb()
        self.review = Reviewer(settings, self.setup, self.stopwatch) if self.setup.review else None
        self.loaded_mb = {"draft": between - before, "review": (after := heap_mb()) - between}
        self.audio = MelBuffer()
        voice = Voice(settings.models / "voice") if self.setup.talkers else None
        self.follower = Follower(voice, self.audio, self.stopwatch)
        self.loaded_mb |= {"voice": heap_mb() - after} if voice else {}
        self.listeners: list[Callable[[Caption, Passage], None]] = []
        """Each is given every final line, with all that is known of it."""
        before = heap_mb()
        self._load_pack(settings, self.setup)  # and any decoder of Whisper's
        self.loaded_mb["review"] += heap_mb() - before
        self.reviewing = self.setup.review
        """Set it to False while the processor is behind: lines then keep their draft."""
        self._line_number = 0
        self._begin(0.0, rate)
        release(".so")  # the code that only loading ran

    @property
    def seconds(self) -> float:
        """The time that the audio has reached."""
        return self._origin_s + self._converter.seconds

    @property
    def speaking(self) -> bool:
        """Whether someone seems to be speaking now."""
        return self._lines.is_open

    @property
    def behind_s(self) -> float:
        """How far the reviews lag, if they run in the background."""
        return self._lines.behind * FRAME_S

    def feed(self, samples: ArrayLike) -> list[Caption]:
        """Takes any number of samples, and returns the changes that they bring. How audio is cut does not matter.

        Samples are floats from -1 to 1, or integers at full scale, shaped (n,) or (n, channels).
        """
        return [event for chunk in self._converter.feed(samples) for event in self._hear(chunk)]

    def flush(self, *, gap_s: float = 0.0, rate: int | None = None) -> list[Caption]:
        """Makes the open line final. Feeding may go on afterwards: `gap_s` later, and at another `rate` if given."""
        check_rate(rate := rate or self._rate)
        events = []
        if not self._converter.is_empty:
            *chunks, last = self._converter.flush(_END_PADDING * FRAME)
            events = [event for chunk in chunks for event in self._hear(chunk)] + self._hear(last, last=True)
        self._begin(self.seconds + gap_s, rate)
        return events

    def set_words(self, words: Mapping[str, str | Sequence[Phones] | None]) -> None:
        """Recognises these words too, from now on, in place of any that were set before.

        Each has None to guess how it is said, or what it sounds like, or its pronunciations.
        """
        guesser = Guesser(self.pack)
        self._words = {
            word: said if said and not isinstance(said, str) else guesser.guess(str(said or word), bool(said))
            for word, said in words.items()
        }
        self._use_words(self.follower.learnt)

    def set_learnt(self, talkers: Sequence[Profile] = (), corrections: Iterable[Correction] = ()) -> None:
        """Names and adapts to these talkers, and heeds these corrections, in place of any that were set before."""
        voice, review = self.follower.voice, self.review.model.checksum if self.review else None
        known = [it for it in talkers if voice and it.voice_model == voice.checksum]
        if voice and (stale := [it.name for it in talkers if it not in known or review not in (None, it.review_model)]):
            self.problem = f"the models have changed, so enrol again: {', '.join(stale)}"
        self._use_words(learn(self.pack, known, corrections))

    def _use_words(self, learnt: Learnt) -> None:
        own = {word.casefold() for word in self._words}
        typed = {word: talkers for word, talkers in learnt.typed_for.items() if word.casefold() not in own}
        words = {word: learnt.words[word] for word in typed} | self._words
        self.pack.own = OwnWords(words, self.pack.uncorrected, typed) if words else None
        self.follower.use(learnt, self.pack)
        self._lines.reconsider()

    def switch(self, *, lang: str | None = None, units: str | None = None) -> None:
        """Changes the language or the units, inside the same budget. Call it after `flush`, and set words again."""
        settings = self.settings.override(lang=lang, units=units)
        setup = budget.choose_again(settings, self.setup, self.review.whisper if self.review else None)
        release(str(self.pack.folder.resolve()))  # or both packs would be resident for a moment
        self._load_pack(settings, setup)
        self._begin(self.seconds, self._rate)

    def sound_out(self, respelling: str) -> tuple[str, ...]:
        """The phones that respelled text such as "kap-shun" stands for."""
        return self.pack.spelling.sound_out(respelling)

    def _load_pack(self, settings: Settings, setup: budget.Setup) -> None:
        self.pack = Pack(settings.models, settings.lang, setup.ngram)
        self.settings, self.setup = settings, setup
        self.rewriting = bool(setup.whisper)
        """Set it to False while the processor is behind: Whisper's decoder is then left out."""
        self._words = {}
        self.follower.accents = AccentChoice(settings, self.pack, self.review.model.checksum if self.review else None)
        self.follower.use(Learnt(self.pack.model), self.pack)
        self.problem = self.follower.accents.problem
        try:
            if self.review:
                self.review.use(self.pack, self.rewriting)
        except DownloadError as error:
            if settings.review != "auto":
                raise
            self.setup, self.rewriting, self.problem = replace(setup, whisper=None), False, str(error)

    def _begin(self, origin_s: float, rate: int) -> None:
        self._converter = Converter(rate, CHUNK * FRAME)
        self._origin_s, self._rate = origin_s, rate
        self._log_mel = LogMel()
        self._log_mel.feed(np.zeros(HOP, np.float32))  # from here on, each chunk gives a whole number of frames
        self.audio.clear()
        self.follower.restart()
        self.draft.reset()
        pace = self.review.pace if self.review else Pace()
        self._lines = Lines(self.pack, self.settings.confidence, pace, self.follower)

    def _hear(self, chunk: Floats, last: bool = False) -> list[Caption]:
        with self.stopwatch.stage("features"):
            mel = self._log_mel.feed(chunk)
        self.audio.extend(mel, self._lines.start - (self.review.context if self.review else CONTEXT))
        with self.stopwatch.stage("draft"):
            logp = self.pack.restrict(self.draft.score(mel))
        with self.stopwatch.stage("search"):
            lines = self._lines.feed(logp, self._review if self.review and self.reviewing else None, last)
        return [self._caption(line) for line in lines]

    def _review(self, phrase: Phrase) -> Pending:
        assert self.review
        pack = copy(self.pack)  # the wearer's words may change meanwhile, and the talker may have another accent
        job = self.review.job(phrase, self.audio, pack, self.rewriting, self.follower.expect(phrase, pack))
        return Background(job) if self.setup.background else lambda _: job()

    def _caption(self, line: Line) -> Caption:
        number, self._line_number = self._line_number, self._line_number + line.final
        end = min(self._origin_s + line.end * FRAME_S + _LAST_PHONE_S, self.seconds)
        start = min(self._origin_s + line.start * FRAME_S, end)
        caption = Caption(
            round(self.seconds, 3),
            number,
            line.final,
            round(start, 3),
            round(end, 3),
            line.text,
            line.phones,
            line.unsure,
            bool(line.passage and line.passage.turn),
            line.passage.name if line.passage else None,
            line.accent,
        )
        if line.passage:
            for listener in self.listeners:
                listener(caption, line.passage)
        return caption
