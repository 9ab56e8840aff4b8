"""Teaches the voice model that two scenes are of one talker, whatever was said and in whatever room."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sylcap.acoustics import Voice
from sylcap.errors import SylcapError
from sylcap.features import FRAME_S
from sylcap_tools.bench.detection import equal_error
from sylcap_tools.training.augment import Stage
from sylcap_tools.training.devices import precision
from sylcap_tools.training.mel import UNWARPED, WARPS, level_phrases
from sylcap_tools.training.networks import VoiceNetwork
from sylcap_tools.training.recipes import SceneRecipe, Voices
from sylcap_tools.training.scenes import Cast, Random, Scenes

_Spans = list[tuple[int, int]]

_FRAMES = (28, 40, 52)
_CHECKED_FRAMES, _CHECKED_PAIRS = 60, 12  # for each held-out talker
_SLOWEST, _FASTEST = 0.9, 1.15
_ENOUGH = 750  # frames; a talker with more is heard no more often
_SHARPNESS, _MARGIN = 14.0, 0.1


class Pairs(Cast):
    """A batch holds one scene of each of its talkers, and then another. A take with no name is a talker of its own."""

    def __init__(self, plan: SceneRecipe, voices: Voices, work: Path, batch_s: float = 0) -> None:
        super().__init__(plan, work, voices.corpora)
        self._seed, self._batch_s = plan.seed, batch_s
        found, first = defaultdict(list), 0
        for tape in self.speech:
            for take in tape.takes:
                found[tape.corpus, take.held_out, take.speaker or first].append((first, first := first + take.frames))
        self._held_out: dict[str, list[_Spans]] = defaultdict(list)
        self._voices, corpora, frames = [], [], []
        for (corpus, held_out, _), spans in found.items():
            if held_out:
                self._held_out[corpus].append(spans)
            elif (length := sum(end - start for start, end in spans)) > 1.5 * _FRAMES[-1]:
                self._voices.append(spans)
                corpora.append(corpus)
                frames.append(min(length, _ENOUGH))
        if len(self._voices) < 2:
            raise SylcapError("the recipe's corpora hold too few talkers to train on")
        totals = {corpus: np.sum(frames, where=np.equal(corpora, corpus)) for corpus in {*corpora}}
        self._shares = np.array([voices.corpora[corpus] / totals[corpus] for corpus in corpora]) * frames
        self.talkers = [span for spans in self._voices for span in spans]

    def __getitem__(self, number: int) -> Scenes:
        random = np.random.default_rng([self._seed, number])
        frames = int(random.choice(_FRAMES))
        count = int(np.clip(self._batch_s / FRAME_S / frames / 2, 2, len(self._voices)))
        drawn = random.choice(len(self._voices), count, replace=False, p=self._shares / self._shares.sum())
        return _batch([self._voices[index] for index in drawn], frames, random)

    def held_out(self) -> dict[str, tuple[Scenes, np.ndarray]]:
        """For each corpus, pairs of scenes, and the talker of each pair."""
        return {
            corpus: (
                _batch(voices * _CHECKED_PAIRS, _CHECKED_FRAMES, np.random.default_rng(0)),
                np.tile(np.arange(len(voices)), _CHECKED_PAIRS),
            )
            for corpus, voices in self._held_out.items()
            if len(voices) > 1
        }


def _batch(voices: list[_Spans], frames: int, random: Random) -> Scenes:
    places = np.zeros((2, len(voices), int(frames * _FASTEST) + 1), np.int64)
    for row, spans in enumerate(voices):
        if len(spans) == 1:
            spans = [(spans[0][0], middle := sum(spans[0]) // 2), (middle, spans[0][1])]
        for side, index in enumerate(random.choice(len(spans), 2, replace=False)):
            start, length = spans[index][0], spans[index][1] - spans[index][0]
            offset = random.integers(max(1, length - places.shape[2]))
            places[side, row] = start + (offset + np.arange(places.shape[2])) % length
    tensor = torch.from_numpy(places).flatten(0, 1)
    tempo = torch.from_numpy(random.uniform(_SLOWEST, _FASTEST, len(tensor))).float()
    unlabelled = torch.zeros(len(tensor), dtype=torch.bool)
    return Scenes(frames, tensor, torch.ones(tensor.shape), tempo, 0 * tensor, unlabelled, int(random.integers(2**31)))


def _likeness(vectors: Tensor) -> Tensor:
    """Of each first scene to each second one."""
    first, second = functional.normalize(vectors.mean(dim=1), dim=1).chunk(2)
    return first @ second.T


class VoiceObjective(nn.Module):
    def __init__(self, network: VoiceNetwork, stage: Stage) -> None:
        super().__init__()
        self.network, self._stage = network, stage

    def forward(self, scenes: Scenes) -> Tensor:
        # A warp that both scenes share makes a new talker out of an old one.
        random, count = np.random.default_rng([scenes.seed, 3]), len(scenes.tempo) // 2
        warps = np.where(random.random(count) < 0.7, random.integers(len(WARPS), size=count), UNWARPED)
        (mel,) = self._stage.perform(scenes, warps=np.tile(warps, 2))
        with precision(mel.device):
            vectors = self.network(self._stage.hide(level_phrases(mel), scenes.seed))
        own = torch.eye(count, device=mel.device)
        scores = _SHARPNESS * (_likeness(vectors) - _MARGIN * own)
        return (functional.cross_entropy(scores, own) + functional.cross_entropy(scores.T, own)) / 2


@torch.no_grad()
def equal_error_rates(model: VoiceNetwork | Voice, pairs: Pairs, stage: Stage) -> dict[str, float]:
    """In percent, for telling whether two scenes of held-out talkers are of the same one."""

    def vectors(mels: Tensor) -> Tensor:
        if isinstance(model, Voice):
            return torch.tensor(np.array([*map(model.hear, mels.cpu().numpy())]))
        return model.to(stage.device).eval()(level_phrases(mels))

    rates = {}
    for corpus, (scenes, talkers) in pairs.held_out().items():
        staged = stage.perform(scenes, warps=UNWARPED)[0]
        for name, mel in ((corpus, stage.plain(scenes)), (f"{corpus}, staged", staged)):
            scores = _likeness(vectors(mel)).cpu().numpy()
            rates[name] = round(100 * equal_error(scores.ravel(), np.equal.outer(talkers, talkers).ravel()), 1)
    return rates
