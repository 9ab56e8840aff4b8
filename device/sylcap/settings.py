"""What the user can choose."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_type_hints

import sylcap_models

from sylcap import config

PACKAGED_MODELS = Path(sylcap_models.__file__).parent
SAMPLE = PACKAGED_MODELS / "sample.ogg"

Units = Literal["words", "syllables", "phones"]
ReviewChoice = Literal["auto", "off", "phonetic"]
Format = Literal["live", "text", "jsonl", "srt", "vtt"]


class Megabytes(int):
    """A size in MiB, as people write it: 128, 128M, 128 MB or 0.5 GiB."""

    expected = "a size in MB, such as 128"

    def __new__(cls, text: object) -> "Megabytes":
        found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *(?:([mg])(?:i?[bo])?)?", str(text).lower())
        if not found or (size := float(found[1]) * (1024 if found[2] == "g" else 1)) < 1:
            raise ValueError(text)
        return super().__new__(cls, size)


@dataclass(frozen=True)
class Settings:
    """The keys of the settings file. Each is also a flag of `sylcap caption`."""

    lang: str = "en"
    units: Units | None = None  # by default, words where they fit
    review: ReviewChoice = "auto"
    memory: Megabytes | None = None  # by default, what the board has available
    models: Path = PACKAGED_MODELS
    format: Format | None = None  # by default, live on a terminal and text elsewhere
    microphone: str | None = None  # part of its name; by default, the system's

    @staticmethod
    def load(path: str | Path | None = None) -> "Settings":
        """The settings in `path`; with no path, those in the user's settings file, if they have one."""
        if path is None:
            path = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "sylcap", "settings.yaml")
            if not os.path.exists(path):
                return Settings()
        return config.load(Settings, Path(path), flat=True)

    def override(self, **choices: str | float | Path | None) -> "Settings":
        """These settings, changed by each choice that is not None, and checked as a file's would be."""
        kinds = get_type_hints(Settings)
        given = {name: str(choice) for name, choice in choices.items() if choice is not None}
        return replace(self, **{name: config.convert(kinds[name], choice, name) for name, choice in given.items()})
