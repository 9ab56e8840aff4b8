"""Greedy phone errors on the held-out scenes: the models' own figure, before any n-gram."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor
from tqdm import tqdm

from sylcap.acoustics import CHUNK, Draft, Review
from sylcap.features import MELS_PER_FRAME, Leveller, level_phrase
from sylcap.phones import phone_of
from sylcap_tools.language.pronounce import closest_saying
from sylcap_tools.training.networks import DraftNetwork, ReviewNetwork
from sylcap_tools.training.objectives import greedy_tokens
from sylcap_tools.training.scenes import Scene

Rates = dict[str, float]


def phone_error_rates(scenes: list[Scene], score: Callable[[Scene], Tensor | np.ndarray]) -> Rates:
    """In percent, for each group of scenes and for 'all'."""
    errors, lengths = Counter[str](), Counter[str]()
    for scene in tqdm(scenes, "held-out", leave=False):
        with torch.no_grad():
            heard = greedy_tokens(score(scene))
        said = closest_saying(scene.words or [], heard)
        for group in (scene.group, "all"):
            errors[group] += Levenshtein.distance([*map(phone_of, said)], [*map(phone_of, heard)])
            lengths[group] += len(said)
    return {group: round(100 * errors[group] / lengths[group], 2) for group in sorted(lengths)}


def compare_export(network: ReviewNetwork | DraftNetwork, folder: Path, scenes: list[Scene]) -> dict[str, Rates]:
    """Error rates of `network` in float, and of its export in `folder` as the board runs it."""
    exported = Review(folder) if isinstance(network, ReviewNetwork) else Draft(folder)

    def in_float(scene: Scene) -> Tensor:
        mel = scene.mel.astype(np.float32)
        if isinstance(exported, Review):
            return network(torch.tensor(level_phrase(mel)[None]))[0]
        return network(torch.tensor(Leveller().feed(mel)[None]), CHUNK, torch.tensor([0]))[0][0]

    def in_int8(scene: Scene) -> np.ndarray:
        mel = scene.mel.astype(np.float32)
        if isinstance(exported, Review):
            return exported.score(mel)
        exported.reset()
        rows = CHUNK * MELS_PER_FRAME
        return np.concatenate([exported.score(mel[start : start + rows]) for start in range(0, len(mel), rows)])

    network.eval()
    return {"float": phone_error_rates(scenes, in_float), "int8": phone_error_rates(scenes, in_int8)}
