"""What each model is trained to do with a batch of scenes."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sylcap.features import QUIETEST_LEVEL
from sylcap_tools.training.augment import Stage
from sylcap_tools.training.devices import precision
from sylcap_tools.training.mel import level_phrases
from sylcap_tools.training.networks import DraftNetwork, PhraseEncoder, ReviewNetwork
from sylcap_tools.training.recipes import Recipe, Streaming
from sylcap_tools.training.scenes import Scenes


def _ctc_loss(logp: Tensor, scenes: Scenes) -> Tensor:
    """For each frame. Scenes with no text add nothing. `logp` may stop short of the scenes' end."""
    count, frames, _ = logp.shape
    tokens, lengths = scenes.tokens(scenes.frames - frames)
    heard = torch.where(scenes.labelled, frames, 0)
    tokens = tokens.to(logp.device, non_blocking=True)
    loss = functional.ctc_loss(logp.transpose(0, 1), tokens, heard, lengths, reduction="sum", zero_infinity=True)
    return loss / (count * frames)


class ReviewObjective(nn.Module):
    """CTC, and a pull toward what the untouched encoder makes of the same speech with no room or noise.

    That pull keeps what Whisper knows of voices and languages that the corpora lack, and lets its decoder read on.
    """

    def __init__(self, review: ReviewNetwork, recipe: Recipe, stage: Stage) -> None:
        super().__init__()
        self.review, self._stage = review, stage
        self._weight = recipe.schedule.anchor_weight if recipe.schedule.encoder_rate else 0
        self.whisper = PhraseEncoder(recipe.whisper).requires_grad_(False) if self._weight else None

    def forward(self, scenes: Scenes) -> Tensor:
        stage = self._stage
        scenes, (mel, *clean) = stage.cut_short(scenes, *stage.perform(scenes, with_clean=bool(self.whisper)))
        heard = stage.hide(level_phrases(mel), scenes.seed)
        with precision(stage.device):
            logp, _, rows, _ = self.review(heard)
            drift = functional.l1_loss(rows, self.whisper.rows(level_phrases(clean[0]))[0]) if self.whisper else 0
        return _ctc_loss(logp, scenes) + self._weight * drift


class DraftObjective(nn.Module):
    """CTC, and a pull toward the review's scores and hidden state of `lag` frames earlier."""

    def __init__(self, draft: DraftNetwork, teacher: ReviewNetwork, recipe: Streaming, stage: Stage) -> None:
        super().__init__()
        self.draft, self.teacher, self._recipe, self._stage = draft, teacher.requires_grad_(False), recipe, stage

    def forward(self, scenes: Scenes) -> Tensor:
        recipe, stage, random = self._recipe, self._stage, np.random.default_rng([scenes.seed, 3])
        (mel,) = stage.perform(scenes)
        # Each scene is levelled as if it came after quiet, or after a quieter or much louder sound.
        after_quiet, offset = torch.rand(2, len(mel), device=mel.device)
        before = torch.where(after_quiet < 0.25, QUIETEST_LEVEL, mel.amax(dim=(1, 2)) - 1.5 + 3 * offset)
        heard = stage.hide(stage.spectra.level_stream(mel, before), scenes.seed)
        first_position = torch.randint(self.draft.encoder.position_count, (len(mel),), device=mel.device)
        with precision(stage.device):
            taught, taught_hidden, *_ = self.teacher.eval()(level_phrases(mel))
            logp, hidden = self.draft(heard, int(random.choice(recipe.chunks)), first_position)
        logp, early = logp[:, recipe.lag :], slice(-recipe.lag or None)
        divergence = functional.kl_div(logp, taught[:, early], reduction="sum", log_target=True) / logp[..., 0].numel()
        distance = functional.l1_loss(hidden[:, recipe.lag :], taught_hidden[:, early])
        pulls = recipe.distillation_weight * divergence + recipe.hidden_weight * distance
        return recipe.ctc_weight * _ctc_loss(logp, scenes) + pulls
