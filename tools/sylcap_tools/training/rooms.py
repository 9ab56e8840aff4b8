"""Simulated rooms."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from sylcap.features import RATE, Floats
from sylcap_tools.training.tapes import save_array

ROOMS_FILE = "tapes/rooms.npy"

_LENGTH = 12_000  # samples of each response that are kept


def simulate_rooms(count: int, seed: int, work: Path) -> None:
    if not (work / ROOMS_FILE).exists():
        random = np.random.default_rng(seed)
        save_array(work / ROOMS_FILE, np.array([_room(random) for _ in tqdm(range(count), "rooms")], np.float16))


def _room(random: np.random.Generator) -> Floats:
    """The response of a random room to a talker up to 3 m away, starting at the direct sound."""
    import pyroomacoustics  # here, so that the machine that trains does not need it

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
    return np.pad(response[max(0, direct - 16) :], (0, _LENGTH))[:_LENGTH] / np.linalg.norm(response)
