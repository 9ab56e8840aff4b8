"""Stretches of one talker's speech, with what the dialect recognisers need of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.fft import dct
from tqdm import tqdm

from sylcap.accents.contrasts import heard_sounds
from sylcap.acoustics import Review
from sylcap.errors import SylcapError
from sylcap.features import BANDS, MELS_PER_FRAME, RATE, Floats, LogMel, level_phrase
from sylcap.language.pack import Pack
from sylcap_tools.accents.labels import Labelled, most_varied
from sylcap_tools.corpora import by_speaker

FOLDS = 4  # of the training speakers
CEPSTRA = 13
ROWS_PER_FRAME = 2  # of cepstra

_LONGEST_LINE = 175  # frames that the review hears at a time, so that its frames are like those on the board
_MOST_CUTS = 3  # of each length, from one test speaker
_LEAST_SOUNDS = 5


@dataclass(frozen=True)
class Cut:
    dialect: str
    speaker: str
    text: str
    logp: Floats
    frames: np.ndarray  # the encoder's
    cepstra: Floats  # of zero mean and unit variance
    sounds: list[tuple[str, int]]  # the phones that were heard, each with its frame


class Cutter:
    def __init__(self, review: Review, pack: Pack) -> None:
        if not review.checksum:
            raise SylcapError("the review does not give its encoder's frames; export it again")
        self.review, self.pack = review, pack

    def _hear(self, dialect: str, speaker: str, text: str, samples: Floats) -> Iterator[Cut]:
        mel = LogMel().feed(np.pad(samples, (0, RATE // 4)))
        by_frame = mel[: len(mel) // MELS_PER_FRAME * MELS_PER_FRAME].reshape(-1, MELS_PER_FRAME, BANDS)
        lines = np.array_split(by_frame, -(-len(by_frame) // _LONGEST_LINE))
        logp, _, frames = map(
            np.concatenate, zip(*(self.review.hear(it.reshape(-1, BANDS)) for it in lines), strict=True)
        )
        rows = level_phrase(by_frame.reshape(-1, BANDS)).reshape(ROWS_PER_FRAME * len(logp), -1, BANDS).mean(axis=1)
        cepstra = dct(rows, norm="ortho")[:, :CEPSTRA]
        cepstra = (cepstra - cepstra.mean(axis=0)) / (cepstra.std(axis=0) + 1e-6)
        if len(sounds := [*heard_sounds(logp := self.pack.restrict(logp))]) >= _LEAST_SOUNDS:
            yield Cut(dialect, speaker, text, logp, frames.astype(np.float16), cepstra, sounds)

    def for_training(self, labelled: Labelled, minutes: float) -> list[Cut]:
        """Whole clips, up to `minutes` of each dialect."""
        if len(labelled) < 2:
            raise SylcapError(f"there is only one dialect to train on: {next(iter(labelled))}")
        clips = [(name, clip) for name, clips in labelled.items() for clip in most_varied(clips, minutes)]
        cuts = [
            cut
            for name, clip in tqdm(clips, "hearing", unit=" clips", leave=False)
            for cut in self._hear(name, clip.talker, clip.text, clip.load())
        ]
        if few := [name for name in labelled if len({cut.speaker for cut in cuts if cut.dialect == name}) < FOLDS]:
            raise SylcapError(f"{few[0]} has fewer than {FOLDS} speakers to train on")
        return cuts

    def for_testing(self, labelled: Labelled, lengths_s: Sequence[float]) -> dict[float, list[Cut]]:
        """Each speaker's clips end to end, cut to each length. Their first cut may be as short as half of it."""
        cuts: dict[float, list[Cut]] = {length_s: [] for length_s in lengths_s}
        speakers = [(name, *pair) for name, clips in labelled.items() for pair in by_speaker(clips).items()]
        for name, speaker, clips in tqdm(speakers, "hearing", unit=" speakers", leave=False):
            samples = np.zeros(0, np.float32)
            for clip in clips:
                if len(samples) < _MOST_CUTS * max(lengths_s) * RATE:
                    samples = np.append(samples, clip.load())
            for length_s, kept in cuts.items():
                size = int(length_s * RATE)
                for start in islice(range(0, max(len(samples) - size + 1, 2 * len(samples) >= size), size), _MOST_CUTS):
                    kept += self._hear(name, speaker, "", samples[start : start + size])
        return cuts


def balanced_weights(cuts: Sequence[Cut]) -> np.ndarray:
    """Every dialect weighs the same, and a speaker with many clips less than as many speakers do."""
    clips, dialects = Counter(cut.speaker for cut in cuts), np.array([cut.dialect for cut in cuts])
    weights = np.array([clips[cut.speaker] ** -0.5 for cut in cuts])
    return weights / [weights[dialects == name].sum() for name in dialects] * len(cuts) / len({*dialects})
