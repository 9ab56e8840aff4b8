"""Performs scenes in rooms, with babble, noise and cheap microphones. Each step gets new ones, on its own device."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import soxr
import torch
from scipy import fft, signal
from torch import Tensor
from torch.nn import functional

from sylcap.features import BANDS, FRAME, MELS_PER_FRAME, RATE, SILENCE, WINDOW, Floats
from sylcap_tools.training.mel import UNWARPED, WARPS, Spectra
from sylcap_tools.training.rooms import ROOMS_FILE
from sylcap_tools.training.scenes import Cast, Random, Scenes

_STRETCH = 20 * RATE  # samples of each kind of background; it must hold the longest scene
_HERTZ = np.fft.rfftfreq(WINDOW, 1 / RATE)


class Stage:
    def __init__(self, script: Cast, work: Path, device: torch.device) -> None:
        self.device, self.spectra = device, Spectra().to(device)
        self._tapes = torch.cat([torch.from_numpy(tape.frames()).to(device) for tape in script.speech])
        rooms = torch.tensor(np.load(work / ROOMS_FILE)).float()
        self._rooms = torch.cat([torch.eye(1, rooms.shape[1]), rooms]).to(device)  # the first is no room
        random, clips = (
            np.random.default_rng(0),
            [tape.clip(n) for tape in script.noise for n in range(len(tape.takes))],
        )
        self._noises = self._bank(len(rooms), lambda: _noise(clips, random))
        self._hisses = self._bank(len(rooms) // 8 + 1, lambda: _hiss(random))
        self._babbles = self._bank(len(rooms), lambda: self._babble(script.talkers, random))

    def _bank(self, count: int, make: Callable[[], Floats | Tensor]) -> Tensor:
        sounds = torch.stack([torch.as_tensor(make(), dtype=torch.float32, device=self.device) for _ in range(count)])
        return (sounds / _loudness(sounds)).ravel()

    def _babble(self, talkers: list[tuple[int, int]], random: Random) -> Tensor:
        frames = np.arange(_STRETCH // FRAME)
        voices = [talkers[index] for index in random.integers(len(talkers), size=random.integers(3, 9))]
        places = np.array([start + (frames + random.integers(end)) % (end - start) for start, end in voices])
        babble = self._tapes[self._put(places)].float().sum(dim=0).reshape(1, -1)
        return self._reverberate(babble, random.integers(len(self._rooms), size=1) * (random.random() < 0.7))[0]

    def _put(self, array: np.ndarray | Tensor) -> Tensor:
        tensor = torch.as_tensor(array)
        tensor = tensor.float() if tensor.is_floating_point() else tensor
        return tensor.pin_memory().to(self.device, non_blocking=True) if self.device.type == "cuda" else tensor

    def _reverberate(self, samples: Tensor, rooms: np.ndarray, dryness: Tensor | float = 1) -> Tensor:
        size = fft.next_fast_len(samples.shape[1] + self._rooms.shape[1], real=True)
        response = self._rooms[self._put(rooms)] * dryness
        return torch.fft.irfft(torch.fft.rfft(samples, size) * torch.fft.rfft(response, size), size)[
            :, : samples.shape[1]
        ]

    def dry(self, scenes: Scenes) -> Tensor:
        return (self._tapes[self._put(scenes.places)] * self._put(scenes.gains / 32767)[..., None]).flatten(1)

    def plain(self, scenes: Scenes) -> Tensor:
        """The log-mel rows of the scenes as they were recorded."""
        warp = self._put(np.full(len(scenes.tempo), UNWARPED))
        return self.spectra.log_mel(self.dry(scenes), scenes.frames * MELS_PER_FRAME, self._put(scenes.tempo), warp)

    def perform(self, scenes: Scenes, with_clean: bool = False, warps: np.ndarray | int | None = None) -> list[Tensor]:
        """The log-mel rows of the scenes in their surroundings and, if asked, of the same voices without them.

        `warps` numbers each scene's warp of the voice; by default they are drawn.
        """
        random, count, dry = np.random.default_rng(scenes.seed), len(scenes.tempo), self.dry(scenes)
        silent = (scenes.gains.amax(dim=1) == 0).numpy()

        def chance(share: float | np.ndarray) -> np.ndarray:
            return random.random(count) < share

        def background(bank: Tensor, present: np.ndarray, loudest: float | np.ndarray, faintest: float) -> Tensor:
            starts = self._put(random.integers(len(bank) - dry.shape[1], size=count))
            gains = present * 10 ** (-random.uniform(loudest, faintest, count) / 20)
            return bank.unfold(0, dry.shape[1], 1)[starts] * self._put(gains)[:, None]

        in_room = chance(0.5)
        # A faster decay turns each simulated room into many, and a louder direct sound brings the talker nearer.
        decay = self._put(np.maximum(0, random.uniform(-12, 12, (count, 1))))
        seconds = torch.arange(self._rooms.shape[1], device=self.device) / RATE
        dryness = (-decay * seconds).exp() * (1 + (seconds < 0.006) * self._put(random.uniform(-0.4, 0.6, (count, 1))))
        speech = self._reverberate(dry, random.integers(1, len(self._rooms), size=count) * in_room, dryness)
        level = torch.where(self._put(silent)[:, None], 0.05, _loudness(speech))
        sounds = background(self._babbles, chance(np.where(in_room, 0.55, 0.15)) & ~silent, 5, 25)
        sounds += background(self._noises, chance(np.where(silent, 0.95, 0.3)), np.where(silent, -5, 3), 30)
        sounds += background(self._hisses, chance(0.65), 20, 60)
        heard = speech + sounds * level
        ceiling = heard.abs().amax(dim=1) * self._put(np.where(chance(0.04), random.uniform(0.2, 0.7, count), 1))
        heard = heard.clamp(-ceiling[:, None], ceiling[:, None])

        warp = np.where(chance(0.75), random.integers(len(WARPS), size=count), UNWARPED)
        voice = (
            scenes.frames * MELS_PER_FRAME,
            self._put(scenes.tempo),
            self._put(warp if warps is None else np.full(count, warps)),
        )
        mels = [self.spectra.log_mel(heard, *voice, self._put(_microphones(count, random))[..., None])]
        return mels + ([self.spectra.log_mel(dry, *voice)] if with_clean else [])

    def hide(self, mel: Tensor, seed: int) -> Tensor:
        """Levelled rows with a few moments and bands blotted out, so that the model leans on none."""
        random, (count, rows, _) = np.random.default_rng([seed, 1]), mel.shape
        bands = np.abs(np.arange(BANDS) - random.uniform(0, BANDS, (2, count, 1))) < random.uniform(
            -5, 6, (2, count, 1)
        )
        moments = random.random((count, 1, rows)) < np.maximum(0, random.uniform(-0.01, 0.025, (count, 1, 1)))
        hidden = functional.max_pool1d(self._put(moments).float(), 7, 1, 3).transpose(1, 2) > 0
        return torch.where(hidden | self._put(bands[0] | bands[1])[:, None], mel.mean(dim=(1, 2), keepdim=True), mel)

    def cut_short(self, scenes: Scenes, *mels: Tensor) -> tuple[Scenes, list[Tensor]]:
        """Ends some scenes in digital silence, as a phrase ends that is meant for Whisper's decoder."""
        random, count = np.random.default_rng([scenes.seed, 2]), len(scenes.tempo)
        ends = torch.tensor(scenes.frames - (random.random(count) < 0.3) * random.integers(24, 40, count))[:, None]
        marks = scenes.marks * (torch.arange(scenes.marks.shape[1]) < ends * scenes.tempo[:, None])
        after = self._put(torch.arange(mels[0].shape[1]) >= ends * MELS_PER_FRAME)[..., None]
        return scenes._replace(marks=marks), [mel.masked_fill(after, SILENCE) for mel in mels]


def _loudness(sounds: Tensor) -> Tensor:
    return sounds.square().mean(dim=1, keepdim=True).sqrt() + 1e-9


def _noise(clips: list[Floats], random: Random) -> Floats:
    kind = random.random()
    if kind > 0.85 or not clips:
        return _hiss(random) if kind < 0.93 else _hum(random)
    parts = [soxr.resample(clips[n], random.uniform(0.7, 1.4), 1, "QQ") for n in random.integers(len(clips), size=4)]
    return np.resize(np.concatenate([part * 10 ** -random.random() for part in parts]), _STRETCH)


def _hiss(random: Random) -> Floats:
    """Anything from white to brown noise."""
    return signal.lfilter([1], [1, -random.choice([0, 0.5, 0.9, 0.99])], random.normal(size=_STRETCH))


def _hum(random: Random) -> Floats:
    phase = 2 * np.pi * random.choice([50, 60, random.uniform(80, 1000)]) * np.arange(_STRETCH) / RATE
    return np.sum([random.random() / n * np.sin(n * phase) for n in range(1, 8)], axis=0)


def _microphones(count: int, random: Random) -> np.ndarray:
    """The power that each passes at each frequency: a smooth ripple, and for some a narrow band."""
    waves = np.cos(np.arange(1, 6)[:, None] * np.pi * np.sqrt(_HERTZ / _HERTZ[-1]))
    ripple = 10 ** (random.normal(size=(count, 5)) * np.maximum(0, random.uniform(-0.2, 0.35, (count, 1))) @ waves)
    low, high = random.uniform([50, 3400], [350, 7500], (count, 2)).T[..., None]
    order = random.choice([4, 16, 32], (count, 1))
    band = 1 / (1 + (low / (_HERTZ + 1)) ** 4) / (1 + (_HERTZ / high) ** order)
    return ripple * np.where(random.random((count, 1)) < 0.15, band, 1)
