"""Joins a corpus's clips into one stream, and finds when each word ends in it."""

import re
from dataclasses import dataclass

import numpy as np
from pocketsphinx import Decoder
from tqdm import tqdm

from sylcap.errors import SylcapError
from sylcap.features import RATE
from sylcap_tools.corpora import Clip
from sylcap_tools.language.pronounce import pronouncer

LANGUAGE = "en"  # the only one that PocketSphinx comes with

_LEAD_S = 2.0  # lets each captioner load before anyone speaks
_PAUSES_S = (0.3, 0.9)
_ALIGNER_FRAME_S = 0.01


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

    @property
    def seconds(self) -> float:
        return len(self.samples) / 2 / RATE


def spoken_words(text: str) -> list[str]:
    return [word.lower() for word in pronouncer(LANGUAGE).words(text)]


def join_clips(clips: list[Clip], most_s: float) -> Stream:
    """Transcribed clips in a fixed random order, with pauses between them, until `most_s` is reached."""
    random, aligner = np.random.default_rng(0), Decoder(lm=None, bestpath=False, loglevel="FATAL")
    samples, utterances = bytearray(2 * int(_LEAD_S * RATE)), []
    for index in tqdm(random.permutation(len(clips)), "aligning", leave=False):
        if not (words := spoken_words((clip := clips[index]).text)):
            continue
        audio = (clip.load().clip(-1, 1) * 32767).astype("<i2").tobytes()
        ends = [len(samples) / 2 / RATE + end for end in _align(aligner, audio, words)]
        samples += audio + bytes(2 * int(random.uniform(*_PAUSES_S) * RATE))
        utterances.append(Utterance(clip.text, words, ends, len(samples) // 2))
        if len(samples) / 2 / RATE >= most_s:
            break
    if not utterances:
        raise SylcapError("none of the clips has a text to score against")
    return Stream(bytes(samples), utterances)


def _align(aligner: Decoder, audio: bytes, words: list[str]) -> list[float]:
    if audio and all(map(aligner.lookup_word, words)):
        aligner.set_align_text(" ".join(words))
        aligner.start_utt()
        aligner.process_raw(audio, full_utt=True)
        aligner.end_utt()
        ends = [(part.end_frame + 1) * _ALIGNER_FRAME_S for part in aligner.seg() or [] if re.match(r"\w", part.word)]
        if len(ends) == len(words):
            return ends
    return [np.nan] * len(words)
