"""The board's features for a batch in torch, each scene at its own tempo and with its own warp of the voice."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sylcap.features import FADE, HANN, HOP, KNOCK_ROWS, QUIETEST_LEVEL, SILENCE, WINDOW, mel_filters, scale

WARPS = np.geomspace(1 / 1.16, 1.16, 31)
UNWARPED = len(WARPS) // 2


class Spectra(nn.Module):
    filters: Tensor
    hann: Tensor
    fade: Tensor

    def __init__(self) -> None:
        super().__init__()
        for name, array in (("filters", np.stack([*map(mel_filters, WARPS)])), ("hann", HANN), ("fade", FADE)):
            self.register_buffer(name, torch.tensor(array))

    def log_mel(self, samples: Tensor, rows: int, tempo: Tensor, warp: Tensor, colour: Tensor | float = 1) -> Tensor:
        """`warp` numbers one of WARPS, and `colour` multiplies the power at each frequency."""
        starts = (torch.arange(rows, device=samples.device) * HOP * tempo[:, None]).long()
        windows = functional.pad(samples, (WINDOW // 2, WINDOW // 2)).unfold(1, WINDOW, 1)
        spectrum = torch.fft.rfft(
            windows[torch.arange(len(samples), device=samples.device)[:, None], starts] * self.hann
        )
        return (spectrum.abs().square() @ (self.filters[warp] * colour)).clamp(min=10**SILENCE).log10()

    def level_stream(self, mel: Tensor, before: Tensor) -> Tensor:
        """As a Leveller does that starts at the level `before`."""
        peaks = torch.cat([before[:, None].expand(-1, len(FADE) - 1), mel.amax(dim=2)], dim=1)
        levels = (peaks.unfold(1, len(FADE), 1) - self.fade).amax(dim=2, keepdim=True)
        return scale(mel - levels.clamp(min=QUIETEST_LEVEL))


def level_phrases(mel: Tensor) -> Tensor:
    loudest = mel.amax(dim=2).topk(min(KNOCK_ROWS, mel.shape[1])).values
    return scale(mel - torch.minimum(loudest[:, 0], loudest[:, -1] + 1).clamp(min=QUIETEST_LEVEL)[:, None, None])
