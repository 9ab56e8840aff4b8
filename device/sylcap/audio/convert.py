"""From samples as they come to what the models need: mono, 16 kHz, finite, centred on zero, in chunks of one size."""

from collections.abc import Iterator

import numpy as np
import soxr
from numpy.typing import ArrayLike

from sylcap.errors import AudioError
from sylcap.features import FRAME_S, RATE, Floats

RATES = range(4_000, 384_001)
MOST_CHANNELS = 32

_MEMORY = 0.97  # per block, of the running offset and channel statistics: about a second
_LARGEST = 2.0**31  # floats sometimes hold unscaled integers; anything beyond is not sound


def check_rate(rate: int) -> None:
    if rate not in RATES:
        raise AudioError(f"a sample rate of {rate} Hz is outside {RATES[0]} to {RATES[-1]}")


class Converter:
    """Works in fixed blocks, so that its output does not depend on how its input was cut."""

    def __init__(self, rate: int, chunk: int) -> None:
        check_rate(rate)
        self._rate, self._chunk, self._block = rate, chunk, round(rate * FRAME_S)
        self._resampler = soxr.ResampleStream(rate, RATE, 1) if rate != RATE else None
        self._waiting = np.zeros((0, 1), np.float32)
        self._ready = np.zeros(0, np.float32)
        self._taken = 0
        self._mixer: _Mixer | None = None

    @property
    def seconds(self) -> float:
        """How much audio has been converted."""
        return self._taken / self._rate

    @property
    def is_empty(self) -> bool:
        """Whether no audio has come yet."""
        return self._mixer is None

    def feed(self, samples: ArrayLike) -> Iterator[Floats]:
        rows = self._as_rows(samples)
        while len(rows):
            room = self._block - len(self._waiting)
            block, rows = _as_floats(rows[:room]), rows[room:]
            self._waiting = np.concatenate([self._waiting, block]) if len(self._waiting) else block
            if len(self._waiting) == self._block:
                yield from self._convert()

    def flush(self, padding: int) -> list[Floats]:
        """The chunks that remain, with at least `padding` samples of silence after the audio."""
        chunks = list(self._convert())
        tail = self._resampler.resample_chunk(self._ready[:0], last=True) if self._resampler else self._ready[:0]
        silence = padding + -(len(self._ready) + len(tail) + padding) % self._chunk
        return chunks + list(
            np.concatenate([self._ready, tail, np.zeros(silence, np.float32)]).reshape(-1, self._chunk)
        )

    def _as_rows(self, samples: ArrayLike) -> np.ndarray:
        rows = np.asarray(samples)
        rows = rows[:, None] if rows.ndim == 1 else rows
        if rows.dtype.kind not in "fiu" or rows.ndim != 2 or not 0 < rows.shape[1] <= MOST_CHANNELS:
            raise AudioError("samples must be numbers, shaped (n,) or (n, channels); for bytes, use numpy.frombuffer")
        if len(rows):
            self._mixer = self._mixer or _Mixer(rows.shape[1])
            if rows.shape[1] != self._mixer.channels:
                raise AudioError(f"the audio went from {self._mixer.channels} channels to {rows.shape[1]}; flush first")
        return rows

    def _convert(self) -> Iterator[Floats]:
        if self._mixer and len(self._waiting):
            self._taken += len(self._waiting)
            mono, self._waiting = self._mixer.mix(self._waiting), self._waiting[:0]
            self._ready = np.concatenate(
                [self._ready, self._resampler.resample_chunk(mono) if self._resampler else mono]
            )
        while len(self._ready) >= self._chunk:
            chunk, self._ready = self._ready[: self._chunk], self._ready[self._chunk :]
            yield chunk


def _as_floats(block: np.ndarray) -> Floats:
    if block.dtype.kind == "f":
        return np.where(np.abs(block) <= np.float32(_LARGEST), block, 0).astype(np.float32)
    full_scale = 2.0 ** (8 * block.itemsize - 1) if block.itemsize < 8 else 2.0**15  # a list of ints: 16-bit samples
    return (block / full_scale - (block.dtype.kind == "u")).astype(np.float32)


class _Mixer:
    """Removes each channel's offset and adds them up, turning over any that is wired against the strongest."""

    def __init__(self, channels: int) -> None:
        self.channels = channels
        self._offset: Floats | None = None
        self._covariance = np.zeros((channels, channels))
        self._signs = np.ones(channels, np.float32)

    def mix(self, block: Floats) -> Floats:
        mean = block.mean(axis=0).clip(-1, 1)  # or one wild sample would leave an offset that drowns later speech
        self._offset = mean if self._offset is None else _MEMORY * self._offset + (1 - _MEMORY) * mean
        block = block - self._offset
        if self.channels == 1:
            return block[:, 0]
        block = np.ascontiguousarray(block.T)  # einsum is quick along rows, and unlike `@` it leaves BLAS out of memory
        self._covariance = _MEMORY * self._covariance + np.einsum("it,jt->ij", block, block)
        power = self._covariance.diagonal()
        strongest = power.argmax()
        related = self._covariance[strongest] ** 2 > 0.25 * power * power[strongest]
        self._signs[related] = np.sign(self._covariance[strongest, related]) * self._signs[strongest]
        return np.einsum("it,i->t", block, self._signs / self.channels)
