"""Rooms, babble, noise and cheap microphones, laid over clean speech."""

import numpy as np
import pyroomacoustics
import soxr
from scipy import signal

from sylcap.features import RATE, Floats
from sylcap_tools.corpora import Clip

Random = np.random.Generator

_BLOCK = 320


def gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def loudness(samples: Floats) -> float:
    return float(np.sqrt(np.mean(samples**2))) + 1e-9


def trim(samples: Floats, margin_s: float) -> Floats:
    """Drops the quiet at either end, which costs training time and teaches little."""
    if len(samples) < 2 * _BLOCK:
        return samples
    power = (samples[: len(samples) // _BLOCK * _BLOCK].reshape(-1, _BLOCK) ** 2).mean(axis=1)
    loud, margin = np.flatnonzero(power >= np.percentile(power, 95) * 10**-2.5) * _BLOCK, int(margin_s * RATE)
    return samples[max(0, loud[0] - margin) : loud[-1] + _BLOCK + margin]


def simulate_room(random: Random) -> Floats:
    """The response of a random room to a talker up to 3 m away, starting at the direct sound."""
    size = random.uniform([3, 3, 2.4], [9, 8, 3.5])
    absorption, order = pyroomacoustics.inverse_sabine(random.uniform(0.2, 0.8), size)
    room = pyroomacoustics.ShoeBox(
        size, RATE, materials=pyroomacoustics.Material(absorption), max_order=min(order, 40), use_rand_ism=True
    )
    microphone = random.uniform(0.6, size - 0.6)
    direction = random.normal(size=3) * [1, 1, 0.3]
    talker = microphone + direction / np.linalg.norm(direction) * random.uniform(0.3, 3)
    room.add_source(np.clip(talker, 0.3, size - 0.3)).add_microphone(microphone).compute_rir()
    response = room.rir[0][0]
    direct = int(np.argmax(np.abs(response) > 0.3 * np.abs(response).max()))
    return (response[max(0, direct - 16) :] / np.linalg.norm(response)).astype(np.float32)


class Surroundings:
    """Draws a place and a microphone for each scene."""

    def __init__(self, rooms: list[Floats], noises: list[Floats], talkers: list[Floats]) -> None:
        self._rooms, self._noises, self._talkers = rooms, noises, talkers

    def speech(self, samples: Floats, random: Random) -> Floats:
        level, length = loudness(samples), len(samples)
        in_room = random.random() < 0.42
        if random.random() < (0.55 if in_room else 0.12):
            talkers = [_loop(_pick(self._talkers, random), length, random) for _ in range(random.integers(3, 8))]
            background = np.sum(talkers, axis=0)
            background = self._reverberate(background, random) if in_room else background
            background *= level / loudness(background) * gain(-random.uniform(7, 25))
        else:
            background = np.zeros_like(samples)
        if in_room:
            samples = self._reverberate(samples, random)
            samples *= level / loudness(samples)
        if random.random() < 0.3:
            background += self._noise(length, random) * level * gain(-random.uniform(5, 30))
        if random.random() < 0.6:
            background += _hiss(length, random) * level * gain(-random.uniform(25, 60))
        return _microphone(samples + background, random)

    def non_speech(self, length: int, random: Random) -> Floats:
        samples = self._noise(length, random) * 0.05 * (random.random() < 0.97)
        if random.random() < 0.3:
            samples = self._reverberate(samples, random)
        if random.random() < 0.3:
            samples[: random.integers(length)] *= gain(-random.uniform(20, 90))
        return _microphone(samples * gain(-random.uniform(0, 30)), random)

    def _noise(self, length: int, random: Random) -> Floats:
        kind = random.random()
        if kind < 0.8:
            noise = soxr.resample(_loop(_pick(self._noises, random), 2 * length, random), random.uniform(0.7, 1.4), 1)
        else:
            noise = _hiss(length, random) if kind < 0.93 else _hum(length, random)
        return noise[:length] / loudness(noise[:length])

    def _reverberate(self, samples: Floats, random: Random) -> Floats:
        return signal.fftconvolve(samples, _pick(self._rooms, random))[: len(samples)]


def load_levelled(clip: Clip) -> Floats:
    samples = clip.load()
    samples = trim(samples - samples.mean(), margin_s=0.25)
    return samples / loudness(samples)


def _pick(choices: list[Floats], random: Random) -> Floats:
    return choices[random.integers(len(choices))]


def _loop(samples: Floats, length: int, random: Random) -> Floats:
    return np.take(samples, np.arange(length) + random.integers(len(samples)), mode="wrap")


def _hiss(length: int, random: Random) -> Floats:
    """Anything from white to brown noise."""
    noise = signal.lfilter([1], [1, -random.choice([0, 0.5, 0.9, 0.99])], random.normal(size=length)).astype(np.float32)
    return noise / loudness(noise)


def _hum(length: int, random: Random) -> Floats:
    phase = 2 * np.pi * random.choice([50, 60, random.uniform(80, 1000)]) * np.arange(length) / RATE
    return np.sum([random.random() / n * np.sin(n * phase) for n in range(1, 8)], axis=0, dtype=np.float32)


def _microphone(samples: np.ndarray, random: Random) -> Floats:
    if random.random() < 0.3:
        samples = signal.lfilter([1, *random.uniform(-0.4, 0.4, 2)], [1, *random.uniform(-0.35, 0.35, 2)], samples)
    if random.random() < 0.12:
        band = [random.uniform(50, 350), random.uniform(3400, 7500)]
        samples = signal.sosfilt(signal.butter(random.choice([2, 8]), band, "bandpass", fs=RATE, output="sos"), samples)
    if random.random() < 0.04:
        ceiling = np.abs(samples).max() * random.uniform(0.2, 0.7)
        samples = samples.clip(-ceiling, ceiling)
    return samples.astype(np.float32)
