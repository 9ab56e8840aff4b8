"""Plans scenes: a few seconds in which talkers of different levels follow each other, cut anywhere, as lines are."""

from collections import defaultdict
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sylcap.errors import SylcapError
from sylcap.features import FRAME_S
from sylcap.phones import starts_word
from sylcap_tools.training.labels import UNLABELLED, load_marks
from sylcap_tools.training.recipes import SceneRecipe
from sylcap_tools.training.tapes import Tape, decode_tapes, load_tapes

Random = np.random.Generator

_LENGTHS = (48, 96, 120, 144, 144, 192, 192, 240, 384)  # frames; few, so that a GPU meets few shapes
_SLOWEST, _FASTEST = 0.86, 1.25
_CHECKED = (48, 192)  # scenes for each corpus, and their frames


class Scenes(NamedTuple):
    """A batch. `places` and `gains` hold enough frames for the fastest tempo."""

    frames: int
    places: Tensor  # which frame of the tapes plays in each
    gains: Tensor
    tempo: Tensor
    marks: Tensor  # the token that starts in each frame, or 0, up to where the scene ends
    labelled: Tensor
    seed: int

    def tokens(self, unheard: int = 0) -> tuple[Tensor, Tensor]:
        """Those of all the scenes end to end, without the last `unheard` frames; and how many each scene has."""
        ends = (self.frames - unheard) * self.tempo[:, None]
        kept = (self.marks > 0) & (torch.arange(self.marks.shape[1]) < ends) & self.labelled[:, None]
        return self.marks[kept].long(), kept.sum(dim=1)


class _Pool:
    """Takes that may share a scene. A row of `takes` is a first frame, the frame after the last, and a weight."""

    def __init__(self, takes: list[tuple[int, int, float]], labelled: bool) -> None:
        self.takes, self.labelled = takes, labelled
        self.shares = np.cumsum([(end - start) * weight for start, end, weight in takes])

    def draw(self, random: Random) -> tuple[int, int]:
        return self.takes[self.shares.searchsorted(random.random() * self.shares[-1])][:2]


class Cast(torch.utils.data.Dataset):
    """The tapes that scenes are made from. Batch `n` is the same on every run."""

    talkers: list[tuple[int, int]]  # the frames of the takes that may babble

    def __init__(self, plan: SceneRecipe, work: Path, corpora: Container[str]) -> None:
        tapes = load_tapes(work)
        self.speech: list[Tape] = [tape for tape in tapes if tape.corpus in corpora]
        self.noise: list[Tape] = [tape for tape in tapes if tape.corpus in plan.noise]
        decode_tapes(self.speech)


class Script(Cast):
    def __init__(self, plan: SceneRecipe, work: Path, batch_s: float = 0) -> None:
        super().__init__(plan, work, sources := {source.corpus: source for source in plan.speech})
        self._plan, self._batch_s = plan, batch_s
        marks = load_marks(self.speech)
        self._marks, training, held_out, first = np.concatenate(marks), defaultdict(list), defaultdict(list), 0
        for tape in self.speech:
            source = sources[tape.corpus]
            for take in tape.takes:
                labelled, span = self._marks[first] != UNLABELLED, (first, first := first + take.frames)
                if take.held_out and labelled:
                    held_out[tape.corpus].append((*span, 1.0))
                elif not take.held_out and (passes := source.passes if take.text else source.untranscribed_passes):
                    training[source.language, labelled].append((*span, passes))
        if not any(labelled for _, labelled in training):
            raise SylcapError("the recipe's corpora hold no transcribed speech to train on")
        self._pools = [_Pool(takes, bool(labelled)) for (_, labelled), takes in training.items()]
        self._held_out = {corpus: _Pool(takes, True) for corpus, takes in held_out.items()}
        self.talkers = [take[:2] for pool in self._pools for take in pool.takes]

    def __getitem__(self, number: int) -> Scenes:
        random = np.random.default_rng([self._plan.seed, number])
        frames, shares = int(random.choice(_LENGTHS)), np.array([pool.shares[-1] for pool in self._pools])
        drawn = random.choice(len(shares), max(1, round(self._batch_s / FRAME_S / frames)), p=shares / shares.sum())
        pools = [None if random.random() < self._plan.non_speech else self._pools[index] for index in drawn]
        return self._batch(pools, frames, _SLOWEST * (_FASTEST / _SLOWEST) ** random.random(len(pools)), random)

    def held_out(self) -> dict[str, Scenes]:
        count, frames = _CHECKED
        return {
            corpus: self._batch([pool] * count, frames, np.ones(count), np.random.default_rng(0))
            for corpus, pool in self._held_out.items()
        }

    def _batch(self, pools: list, frames: int, tempo: np.ndarray, random: Random) -> Scenes:
        shape = (len(pools), int(frames * _FASTEST) + 1)
        places, gains = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        for row, pool in enumerate(pools):
            if pool:
                self._fill(places[row], gains[row], pool, random)
        arrays = places, gains, tempo.astype(np.float32), self._marks[places] * (gains > 0)
        labelled = torch.tensor([not pool or pool.labelled for pool in pools])
        return Scenes(frames, *map(torch.from_numpy, arrays), labelled, int(random.integers(2**31)))  # type: ignore[call-arg, arg-type]

    def _fill(self, places: np.ndarray, gains: np.ndarray, pool: _Pool, random: Random) -> None:
        now = 0 if random.random() < 0.55 else int(random.uniform(0, 1) ** 3 * len(places) * 0.6)
        while now < len(places):
            start, end = pool.draw(random)
            if not now and random.random() < 0.85:
                start = int(random.integers(start, end))
            elif len(words := np.flatnonzero(self._begins_word(start, end))) > 1 and random.random() < 0.3:
                start += max(0, int(random.choice(words)) - 1)
            length = min(end - start, len(places) - now)
            places[now : now + length] = np.arange(start, start + length)
            gains[now : now + length] = 10 ** (-random.uniform(0, 24 if random.random() < 0.3 else 5) / 20)
            now += length + int(random.uniform(10, 80) if random.random() < 0.25 else max(0, random.uniform(-10, 10)))

    def _begins_word(self, start: int, end: int) -> np.ndarray:
        marks = self._marks[start:end]
        return (marks > 0) & starts_word(marks)  # type: ignore[arg-type]
