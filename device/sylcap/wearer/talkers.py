"""The profiles of enrolled talkers, a file each. They hold no audio and no words."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sylcap.errors import StoreError
from sylcap.phones import TOKEN_COUNT
from sylcap.wearer import store
from sylcap.wearer.words import Entry

FORMAT = 1
MOST_TALKERS = 12  # each is a chance of a wrong name, and their weights must fit every budget


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    lang: str
    accent: str | None
    warp: float  # Barks by which the voice's resonances lie above the usual
    words: int  # that it was learnt from
    voiceprint: np.ndarray  # a sum of vectors,
    frames: float  # one for each of so many frames,
    voice_model: str  # from the model with this checksum
    weights: np.ndarray  # from the frames of the review's encoder to its scores,
    review_model: str  # likewise
    id: str = field(default_factory=lambda: os.urandom(6).hex())

    def weights_for(self, review_model: str | None, lang: str) -> np.ndarray | None:
        return self.weights if (review_model, lang) == (self.review_model, self.lang) else None


def _parse(content: dict[str, Any]) -> Profile:
    weights = store.unpack_array(content["weights"], "<f2", 2)
    if weights.shape[1] != TOKEN_COUNT or not content["frames"] > 0 or not abs(content["warp"]) < 5:
        raise ValueError("out of range")
    return Profile(
        Entry.typed(content["name"]).name,
        str(content["lang"]),
        content["accent"] and str(content["accent"]),
        float(content["warp"]),
        int(content["words"]),
        store.unpack_array(content["voiceprint"], "<f4", 1),
        float(content["frames"]),
        str(content["voice_model"]),
        weights,
        str(content["review_model"]),
        str(content["id"]),
    )


class TalkerList:
    def __init__(self) -> None:
        self.path = store.folder("data") / "talkers"

    def _file(self, name: str) -> Path:
        """Any name is safe there, and is the same in any letter case."""
        from hashlib import blake2b  # only now, since imports cost memory

        return self.path / f"{blake2b(Entry.typed(name).key.encode(), digest_size=8).hexdigest()}.json"

    def __len__(self) -> int:
        return len([*self.path.glob("[!.]*.json")])

    def load(self, complain: Callable[[str], None]) -> list[Profile]:
        """A file that cannot be read is named, and does not keep the others out."""
        return sorted(store.read_records(self.path, FORMAT, _parse, complain), key=lambda it: it.name.casefold())

    def get(self, name: str) -> Profile | None:
        return store.read_record(path, FORMAT, _parse) if os.path.exists(path := self._file(name)) else None

    def check_room(self, name: str) -> None:
        if not os.path.exists(self._file(name)) and len(self) >= MOST_TALKERS:
            raise StoreError(f"there can be {MOST_TALKERS} talkers; remove one with `sylcap talkers remove`")

    def save(self, profile: Profile) -> None:
        self.check_room(profile.name)
        arrays = {"voiceprint": profile.voiceprint.astype("<f4"), "weights": profile.weights.astype("<f2")}
        content = {"format": FORMAT} | vars(profile) | {key: store.pack_array(it) for key, it in arrays.items()}
        store.make_private(self.path.parent)
        store.write_whole(self._file(profile.name), json.dumps(content, ensure_ascii=False) + "\n")

    def remove(self, profile: Profile) -> None:
        store.remove(self._file(profile.name))
