"""Greedy phone errors on scenes of held-out speakers: the models' own figure, before any n-gram."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor

from sylcap.acoustics import CHUNK, Draft, Review
from sylcap.features import MELS_PER_FRAME, QUIETEST_LEVEL, Floats
from sylcap.phones import BLANK, phone_of
from sylcap_tools.training.augment import Stage
from sylcap_tools.training.mel import UNWARPED, level_phrases
from sylcap_tools.training.networks import DraftNetwork, ReviewNetwork
from sylcap_tools.training.scenes import Script

Rates = dict[str, float]


def phone_error_rates(script: Script, stage: Stage, score: Callable[[Tensor], Sequence[Floats]]) -> Rates:
    """In percent, for each corpus as recorded and staged, and for 'all'. `score` takes a batch of log-mel rows."""
    errors, lengths = Counter[str](), Counter[str]()
    for corpus, scenes in script.held_out().items():
        for group, mel in (
            (corpus, stage.plain(scenes)),
            (f"{corpus}, staged", stage.perform(scenes, warps=UNWARPED)[0]),
        ):
            scores = score(mel)
            tokens, counts = scenes.tokens(scenes.frames - len(scores[0]))
            for logp, said in zip(scores, tokens.split(counts.tolist()), strict=True):
                heard = [phone_of(token) for token, _ in groupby(logp.argmax(axis=1).tolist()) if token != BLANK]
                errors.update(
                    dict.fromkeys((group, "all"), Levenshtein.distance([*map(phone_of, said.tolist())], heard))
                )
                lengths.update(dict.fromkeys((group, "all"), len(said)))
    return {group: round(100 * errors[group] / lengths[group], 2) for group in sorted(lengths)}


@torch.no_grad()
def in_float(network: ReviewNetwork | DraftNetwork, stage: Stage, mel: Tensor) -> list[Floats]:
    network.eval()
    if isinstance(network, ReviewNetwork):
        return [*network(level_phrases(mel))[0].cpu().numpy()]
    levelled = stage.spectra.level_stream(mel, mel.new_full([len(mel)], QUIETEST_LEVEL))
    return [*network(levelled, CHUNK, mel.new_zeros(len(mel)).long())[0][:, network.lag :].cpu().numpy()]


def compare_export(
    network: ReviewNetwork | DraftNetwork, folder: Path, script: Script, stage: Stage
) -> dict[str, Rates]:
    """Error rates of `network` in float, and of its export in `folder` as the board runs it."""
    exported = Review(folder) if isinstance(network, ReviewNetwork) else Draft(folder)

    def in_int8(mel: Floats) -> Floats:
        if isinstance(exported, Review):
            return exported.score(mel)
        exported.reset()
        return np.concatenate([*map(exported.score, np.split(mel, len(mel) // (CHUNK * MELS_PER_FRAME)))])

    return {
        "float": phone_error_rates(script, stage, partial(in_float, network.to(stage.device), stage)),
        "int8": phone_error_rates(script, stage, lambda mels: [*map(in_int8, mels.cpu().numpy())]),
    }
