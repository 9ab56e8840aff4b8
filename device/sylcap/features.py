"""Whisper's log-mel features, computed as audio arrives, and the level control that follows them."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]

RATE = 16_000
HOP = 160
WINDOW = 400
BANDS = 80
MELS_PER_FRAME = 4  # the phone models score one frame for this many log-mel rows
FRAME = MELS_PER_FRAME * HOP  # samples
FRAME_S = FRAME / RATE

# Levels are in bels: log10 of the power in the loudest mel band.
SILENCE = -14.0  # what digital silence reads as
QUIETEST_LEVEL = -5.0  # anything fainter is not amplified further
_NOMINAL_LEVEL = 1.0  # where ordinary recordings sit, and so where Whisper is at its best
_RANGE = 8.0  # Whisper ignores what lies this far below the peak
KNOCK_ROWS = 12
_WARP_BEND = 5600  # hertz; above this a warp fades, so that no band is left empty
# What a peak has lost at each age, oldest first: 3 dB a second, then fast, so that a bang does not deafen for long.
FADE = np.interp(np.arange(300)[::-1], [0, 150, 300], [0, 0.45, 4]).astype(np.float32)


def _band_edges() -> np.ndarray:
    """Slaney's: linear up to 1 kHz, and logarithmic above."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / log_step, BANDS + 2)
    return np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * log_step))


BAND_EDGES = _band_edges()  # hertz


def mel_filters(warp: float = 1.0) -> Floats:
    """Triangles of equal area. `warp` raises the voice."""
    edges, bend = BAND_EDGES, _WARP_BEND * min(warp, 1)
    hertz = np.interp(np.fft.rfftfreq(WINDOW, 1 / RATE), [0, bend / warp, RATE / 2], [0, bend, RATE / 2])
    triangles = [np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return (np.transpose(triangles) * 2 / (edges[2:] - edges[:-2])).astype(np.float32)


_FILTERS = mel_filters()
# Only the weights that are not zero, band by band. A matrix product would keep 1 MiB more of BLAS in memory.
_BAND_OF, _BINS = _FILTERS.T.nonzero()
_WEIGHTS, _BAND_STARTS = _FILTERS[_BINS, _BAND_OF], _BAND_OF.searchsorted(np.arange(BANDS))
HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


class LogMel:
    """Turns samples into rows of log10 mel power. Row `n` is centred on sample `n * HOP`."""

    def __init__(self) -> None:
        self._pending = np.zeros(WINDOW // 2, np.float32)

    def feed(self, samples: Floats) -> Floats:
        pending = np.concatenate([self._pending, samples], dtype=np.float32)
        rows = max(0, (len(pending) - WINDOW) // HOP + 1)
        self._pending = pending[rows * HOP :]
        if not rows:
            return np.zeros((0, BANDS), np.float32)
        spectrum = np.fft.rfft(sliding_window_view(pending, WINDOW)[::HOP] * HANN)
        weighted = (spectrum.real**2 + spectrum.imag**2).take(_BINS, axis=1) * _WEIGHTS
        return np.log10(np.maximum(np.add.reduceat(weighted, _BAND_STARTS, axis=1), 10**SILENCE))


class MelBuffer:
    """The recent rows of a stream, by frame."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._rows, self.start = np.zeros((0, BANDS), np.float32), 0

    def extend(self, mel: Floats, keep_from: int) -> None:
        spent = max(0, keep_from - self.start)
        self._rows, self.start = np.concatenate([self._rows[spent * MELS_PER_FRAME :], mel]), self.start + spent

    def between(self, start: int, end: int) -> Floats:
        return self._rows[(start - self.start) * MELS_PER_FRAME : (end - self.start) * MELS_PER_FRAME]


def scale(relative: Any) -> Any:
    """Model input, from log-mel rows less their level: an array of numpy's, or of torch's."""
    return (relative.clip(-_RANGE, 1) + _NOMINAL_LEVEL + 4) / 4


def level_phrase(mel: Floats) -> Floats:
    """Model input for a whole phrase, the same however loud the recording is. A knock does not set the level."""
    loudest = np.sort(mel.max(axis=1))[-KNOCK_ROWS:]
    return scale(mel - max(min(loudest[-1], loudest[0] + 1), QUIETEST_LEVEL))


class Leveller:
    """Model input for a stream: follows the peak of the last few seconds, rising at once and falling slowly."""

    def __init__(self, level: float = QUIETEST_LEVEL) -> None:
        self._peaks = np.full(len(FADE) - 1, level, np.float32)

    def feed(self, mel: Floats) -> Floats:
        peaks = np.concatenate([self._peaks, mel.max(axis=1)])
        self._peaks = peaks[len(mel) :]
        levels = (sliding_window_view(peaks, len(FADE)) - FADE).max(axis=1, initial=QUIETEST_LEVEL)
        return scale(mel - levels[:, None])
