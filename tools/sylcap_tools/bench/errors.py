"""Phone, syllable and word error rates of a set-up on a corpus, with bootstrap intervals."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain
from unittest.mock import patch

import numpy as np
from rapidfuzz.distance import Levenshtein
from tqdm import tqdm
from whisper_normalizer.english import EnglishTextNormalizer

from sylcap import Caption, Captioner
from sylcap.errors import SylcapError
from sylcap.features import Floats
from sylcap.language.pack import units_of
from sylcap.phones import token_of
from sylcap_tools.bench.forgiving import Forgiver
from sylcap_tools.corpora import Clip
from sylcap_tools.language.inventory import ACROSS_WORDS
from sylcap_tools.language.pronounce import closest_saying, pronouncer

_RESAMPLES = 1000


@dataclass(frozen=True)
class Rate:
    """In percent, with the middle 95% of the bootstrap."""

    errors: float
    low: float
    high: float
    of: int  # units in the reference

    def __str__(self) -> str:
        return f"{self.errors:.2f} ({self.low:.1f} to {self.high:.1f})"


def bootstrap(counts: np.ndarray) -> Rate:
    """`counts` has each clip's errors and length. Whole clips are drawn, since errors come in runs."""
    random = np.random.default_rng(0)
    draws = np.array([counts[random.integers(len(counts), size=len(counts))].sum(axis=0) for _ in range(_RESAMPLES)])
    (errors, length), (low, high) = counts.sum(axis=0), np.percentile(draws[:, 0] / draws[:, 1].clip(1), [2.5, 97.5])
    return Rate(float(100 * errors / max(1, length)), float(100 * low), float(100 * high), int(length))


def fold(phones: Iterable[str], lang: str) -> list[str]:
    alike = pronouncer(lang).alike
    return [alike.get(phone, phone) for phone in phones]


def normaliser(lang: str) -> Callable[[str], str]:
    """What makes two ways to write the same words equal."""
    if lang == "en":
        return EnglishTextNormalizer()
    return lambda text: " ".join(pronouncer(lang).words(text)).lower().replace("-", " ")


def sample_clips(clips: list[Clip], minutes: float | None) -> list[Clip]:
    """The clips that have a text; with `minutes`, a fixed random choice of them."""
    clips = [clip for clip in clips if any(map(str.isalnum, clip.text))]
    if minutes is not None:
        order, clips, left_s = (
            [clips[index] for index in np.random.default_rng(0).permutation(len(clips))],
            [],
            minutes * 60,
        )
        while order and left_s > 0:
            clips.append(order.pop())
            left_s -= clips[-1].seconds()
    if not clips:
        raise SylcapError("none of the clips has a text to score against")
    return clips


def final_lines(captioner: Captioner, clip: Clip) -> list[Caption]:
    return [event for event in captioner.feed(clip.load()) + captioner.flush() if event.final]


class Scorer:
    """Streams each clip through a captioner on its own."""

    def __init__(self, clips: list[Clip], language: str) -> None:
        self.clips, self._lang, speaker = clips, language, pronouncer(language)
        sentences = [[word.lower() for word in speaker.words(clip.text)] for clip in clips]
        lexicon = speaker.pronounce(chain(*sentences))
        folded = {word: [fold(way, language) for way in ways] for word, ways in lexicon.items()}
        self._sayings = [[folded[word] for word in words if word in folded] for words in sentences]
        self._normalise = normaliser(language)

    def transcribe(self, captioner: Captioner) -> Iterator[list[Caption]]:
        """Each clip's final lines."""
        for clip in tqdm(self.clips, "scoring", unit=" clips", leave=False):
            yield final_lines(captioner, clip)

    def _words(self, clip: Clip, finals: list[Caption]) -> list[list[str]]:
        return [self._normalise(text).split() for text in (clip.text, " ".join(event.text for event in finals))]

    def word_errors(self, captioner: Captioner) -> np.ndarray:
        """Each clip's errors and length."""
        pairs = map(self._words, self.clips, [*self.transcribe(captioner)])
        return np.array([(Levenshtein.distance(said, shown), len(said)) for said, shown in pairs])

    def score(self, captioner: Captioner, forgiving: bool = False) -> dict[str, Rate]:
        """`forgiving` adds the word errors that are left without homonyms, and then without unknown words too."""
        counts, forgiver = [], Forgiver(captioner.pack.lexicon, lambda way: fold(way, self._lang))
        for clip, words, finals in zip(self.clips, self._sayings, self.transcribe(captioner), strict=True):
            heard = fold((phone for event in finals for phone in event.phones), self._lang)
            said = closest_saying(words, heard)
            pairs: list[Sequence[Sequence[Hashable]]] = [
                (said, heard),
                [ACROSS_WORDS.split(bytes(map(token_of, phones))) for phones in (said, heard)],
                self._words(clip, finals),
            ]
            counts.append([(Levenshtein.distance(*pair), len(pair[0])) for pair in pairs])
            counts[-1] += forgiver.count(*pairs[-1]) if forgiving else []  # type: ignore[arg-type]
        kinds = ["phones", "syllables"]
        if units_of(captioner.setup.ngram) == "words":
            kinds += ["words", *["words but homonyms", "words but homonyms and unknown"] * forgiving]
        return {kind: bootstrap(np.array(counts)[:, index]) for index, kind in enumerate(kinds)}


class Rescorer(Scorer):
    """For many language models and one pair of phone models, whose scores are computed only once."""

    def __init__(self, clips: list[Clip], language: str) -> None:
        super().__init__(clips, language)
        self._drafts: list[Floats] = []  # in order, since each depends on all the audio before it
        self._reviews: dict[bytes, list[Floats]] = {}  # by their audio, since lines are cut where the words allow

    def transcribe(self, captioner: Captioner) -> Iterator[list[Caption]]:
        stored: Iterator[Floats] = iter(self._drafts.copy())
        draft, review = captioner.draft.score, captioner.review.model.hear if captioner.review else None

        def draft_once(mel: Floats) -> Floats:
            if (logp := next(stored, None)) is None:
                self._drafts.append(logp := draft(mel))
            return logp

        def review_once(mel: Floats) -> list[Floats]:
            assert review
            if (key := blake2b(mel.tobytes()).digest()) not in self._reviews:
                self._reviews[key] = outputs = review(mel)
                outputs[1:2] = [rows if captioner.rewriting else rows[:0].copy() for rows in outputs[1:2]]
            return self._reviews[key]

        with patch.object(captioner.draft, "score", draft_once), ExitStack() as stack:
            if captioner.review:
                stack.enter_context(patch.object(captioner.review.model, "hear", review_once))
            yield from super().transcribe(captioner)
