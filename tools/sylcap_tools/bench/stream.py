"""Joins a corpus's clips into one stream, and finds when each word ends in it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from pocketsphinx import Decoder
from tqdm import tqdm

from sylcap.acoustics import Review
from sylcap.errors import SylcapError
from sylcap.features import FRAME_S, RATE
from sylcap.phones import BLANK, starts_word, tokens_of_word
from sylcap.settings import PACKAGED_MODELS
from sylcap_tools.corpora import Clip
from sylcap_tools.language.align import LONGEST_S, fitting_path, score_samples
from sylcap_tools.language.pronounce import pronouncer

SPHINX_LANGUAGE = "en"  # the only one that PocketSphinx comes with

_LEAD_S = 2.0  # lets each captioner load before anyone speaks
_PAUSES_S = (0.3, 0.9)
_ALIGNER_FRAME_S = 0.01
_LAST_PHONE_S = 0.07  # from where the review spots it to where PocketSphinx ends the word, on average in English

_Aligner = Callable[[bytes, list[str]], list[float]]  # when each word ends in some audio; nothing if it cannot tell


@dataclass(frozen=True)
class Utterance:
    text: str
    words: list[str]
    ends: list[float]  # NaN where the aligner failed
    end: int = 0  # the sample at which the pause after it ends


@dataclass(frozen=True)
class Stream:
    samples: bytes  # 16-bit, at RATE
    utterances: list[Utterance]
    lang: str

    @property
    def seconds(self) -> float:
        return len(self.samples) / 2 / RATE


def spoken_words(text: str, lang: str) -> list[str]:
    return [word.lower() for word in pronouncer(lang).words(text)]


def join_clips(clips: list[Clip], most_s: float, lang: str = "en") -> Stream:
    """Transcribed clips in a fixed random order, with pauses between them, until `most_s` is reached."""
    random, align = np.random.default_rng(0), _by_sphinx() if lang == SPHINX_LANGUAGE else _by_review(lang)
    samples, utterances = bytearray(2 * int(_LEAD_S * RATE)), []
    for index in tqdm(random.permutation(len(clips)), "aligning", leave=False):
        if not (words := spoken_words((clip := clips[index]).text, lang)):
            continue
        audio = (clip.load().clip(-1, 1) * 32767).astype("<i2").tobytes()
        ends = [len(samples) / 2 / RATE + end for end in align(audio, words) or [np.nan] * len(words)]
        samples += audio + bytes(2 * int(random.uniform(*_PAUSES_S) * RATE))
        utterances.append(Utterance(clip.text, words, ends, len(samples) // 2))
        if len(samples) / 2 / RATE >= most_s:
            break
    if not utterances:
        raise SylcapError("none of the clips has a text to score against")
    return Stream(bytes(samples), utterances, lang)


def _by_sphinx() -> _Aligner:
    aligner = Decoder(lm=None, bestpath=False, loglevel="FATAL")

    def align(audio: bytes, words: list[str]) -> list[float]:
        if not audio or not all(map(aligner.lookup_word, words)):
            return []
        aligner.set_align_text(" ".join(words))
        aligner.start_utt()
        aligner.process_raw(audio, full_utt=True)
        aligner.end_utt()
        ends = [(part.end_frame + 1) * _ALIGNER_FRAME_S for part in aligner.seg() or [] if re.match(r"\w", part.word)]
        return ends if len(ends) == len(words) else []

    return align


def _by_review(lang: str) -> _Aligner:
    review, speaker = Review(PACKAGED_MODELS / "review"), pronouncer(lang)

    def align(audio: bytes, words: list[str]) -> list[float]:
        if (lexicon := speaker.pronounce(words)).keys() != {*words} or len(audio) > 2 * LONGEST_S * RATE:
            return []
        logp = score_samples(review, np.frombuffer(audio, "<i2") / np.float32(32768))
        path = fitting_path(logp, [[*map(tokens_of_word, lexicon[word])] for word in words])
        lasts = [frame for (_, frame), (token, _) in pairwise([*path, (BLANK, 0)]) if starts_word(token)]
        return [frame * FRAME_S + _LAST_PHONE_S for frame in lasts]

    return align
