"""What each model is trained to do with a batch of scenes."""

from itertools import chain, groupby

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sylcap.acoustics import CHUNK
from sylcap.features import QUIETEST_LEVEL, Leveller
from sylcap.phones import BLANK
from sylcap_tools.language.pronounce import closest_saying
from sylcap_tools.training.networks import DraftNetwork, PhoneHead
from sylcap_tools.training.recipes import Streaming
from sylcap_tools.training.scenes import Scene


def greedy_tokens(logp: Tensor | np.ndarray) -> list[int]:
    return [token for token, _ in groupby(logp.argmax(-1).tolist()) if token != BLANK]


def _stack(arrays: list[np.ndarray]) -> Tensor:
    longest = max(map(len, arrays))
    padded = [np.pad(array, ((0, longest - len(array)), (0, 0)), mode="edge") for array in arrays]
    return torch.from_numpy(np.stack(padded)).float()


def _ctc_loss(logp: Tensor, guide: Tensor, scenes: list[Scene]) -> Tensor:
    """Summed over the scenes that have a transcript. `guide` holds the scores that choose among pronunciations."""
    labels = [
        closest_saying(scene.words or [], greedy_tokens(scores[: len(scene.encoded)]))
        for scene, scores in zip(scenes, guide, strict=True)
    ]
    losses = functional.ctc_loss(
        logp.transpose(0, 1),
        torch.tensor(list(chain(*labels)), dtype=torch.long),
        torch.tensor([len(scene.encoded) for scene in scenes]),
        torch.tensor([len(tokens) for tokens in labels]),
        reduction="none",
        zero_infinity=True,
    )
    return (losses * torch.tensor([scene.words is not None for scene in scenes])).sum()


class ReviewObjective(nn.Module):
    """CTC on the stored output of the frozen encoder."""

    def __init__(self, head: PhoneHead) -> None:
        super().__init__()
        self.head = head

    def score(self, scene: Scene) -> Tensor:
        return self.head(_stack([scene.encoded]))[0][0]

    def forward(self, scenes: list[Scene]) -> Tensor:
        encoded = _stack([scene.encoded for scene in scenes])
        batch, frames, width = encoded.shape
        # The stored scenes come round several times, so channels and frames are hidden at random.
        encoded.mul_((torch.rand(batch, 1, width) > 0.1) / 0.9).mul_(torch.rand(batch, frames, 1) > 0.03)
        logp, _ = self.head(encoded)
        return _ctc_loss(logp, logp, scenes) / (batch * frames)


class DraftObjective(nn.Module):
    """CTC, and a pull toward the review's scores and hidden state of `lag` frames earlier."""

    def __init__(self, draft: DraftNetwork, teacher: PhoneHead, recipe: Streaming) -> None:
        super().__init__()
        self.draft, self.teacher, self.recipe = draft, teacher.requires_grad_(False), recipe

    def score(self, scene: Scene) -> Tensor:
        mel = _stack([Leveller().feed(scene.mel.astype(np.float32))])
        return self.draft(mel, CHUNK, torch.tensor([0]))[0][0]

    def forward(self, scenes: list[Scene]) -> Tensor:
        recipe = self.recipe
        taught, taught_hidden = self.teacher.eval()(_stack([scene.encoded for scene in scenes]))
        chunk = recipe.chunks[int(torch.randint(len(recipe.chunks), ()))]
        first_position = torch.randint(self.draft.encoder.position_count, (len(scenes),))
        logp, hidden = self.draft(_stack([_level_mid_stream(scene) for scene in scenes]), chunk, first_position)
        late, early = slice(recipe.lag, None), slice(-recipe.lag)
        divergence = functional.kl_div(logp[:, late], taught[:, early], reduction="sum", log_target=True)
        per_frame = recipe.ctc_weight * _ctc_loss(logp, taught, scenes) + recipe.distillation_weight * divergence
        distance = functional.l1_loss(hidden[:, late], taught_hidden[:, early])
        return per_frame / logp.shape[:2].numel() + recipe.hidden_weight * distance


def _level_mid_stream(scene: Scene) -> np.ndarray:
    """Levels a scene as if it came after quiet, or after a quieter or much louder sound."""
    mel, (after_quiet, offset) = scene.mel.astype(np.float32), torch.rand(2).tolist()
    return Leveller(QUIETEST_LEVEL if after_quiet < 0.25 else float(mel.max()) - 1 + 3 * offset).feed(mel)
