"""What the user can choose."""

import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args, get_type_hints

import sylcap_models

from sylcap import config
from sylcap.errors import SettingsError
from sylcap.wearer import store

PACKAGED_MODELS = Path(sylcap_models.__file__).parent
SAMPLE = PACKAGED_MODELS / "sample.ogg"
VERSION = 1  # of the settings file

PanelKind = Literal["ssd1306", "sh1106", "st7789"]
Units = Literal["words", "syllables", "phones"]
ReviewChoice = Literal["auto", "off", "phonetic", "whisper-base", "whisper-small"]
WHISPERS = get_args(ReviewChoice)[3:]
Format = Literal["live", "text", "jsonl", "srt", "vtt"]


class Megabytes(int):
    """A size in MiB, as people write it: 128, 128M, 128 MB or 0.5 GiB."""

    expected = "a size in MB, such as 128"

    def __new__(cls, text: object) -> "Megabytes":
        found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *(?:([mg])(?:i?[bo])?)?", str(text).lower())
        if not found or (size := float(found[1]) * (1024 if found[2] == "g" else 1)) < 1:
            raise ValueError(text)
        return super().__new__(cls, size)


class Days(float):
    """How long history is kept, as people write it: 7, 7 days, 12 h or off."""

    expected = "a number of days, such as 7, or off"

    def __new__(cls, text: object) -> "Days":
        found = re.fullmatch(r"off|no|false|(\d{1,5}(?:\.\d+)?) *(?:d|days?|(h|hours?))?", str(text).lower())
        if not found:
            raise ValueError(text)
        return super().__new__(cls, float(found[1] or 0) / (24 if found[2] else 1))


_NO_DAYS = Days("off")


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
    web: bool | None = None  # by default, on if `listen` is given
    listen: str | None = None  # by default, on loopback
    panel: PanelKind | None = None
    button: int | None = None  # GPIO numbers
    motor: int | None = None
    name: str = ""  # the wearer's; commas part several
    history: Days = _NO_DAYS
    confidence: bool = False
    accent: str | None = None  # by default, the dictionary's
    talkers: bool | None = None  # by default, on where the budget has room

    @property
    def names(self) -> list[str]:
        return [name for part in self.name.split(",") if (name := config.plain(part))]

    @property
    def has_page(self) -> bool:
        return bool(self.web or (self.listen and self.web is None))

    @property
    def has_accent(self) -> bool:
        return (self.accent or "none").lower() not in ("none", "off")

    @staticmethod
    def load(path: str | Path | None = None) -> "Settings":
        """The settings in `path`; with no path, those in the user's settings file, if they have one."""
        file = settings_file(path)
        if path is None and not os.path.exists(file):
            return Settings()
        return _from_keys(config.parse(file, flat=True), file)

    def override(self, **choices: str | float | Path | None) -> "Settings":
        """These settings, changed by each choice that is not None, and checked as a file's would be."""
        kinds = get_type_hints(Settings)
        given = {name: str(choice) for name, choice in choices.items() if choice is not None}
        settings = replace(self, **{name: config.convert(kinds[name], choice, name) for name, choice in given.items()})
        if "accent" not in given or not (lang := settings._accent_language()):
            return settings
        if "lang" in given and lang != settings.lang.lower():
            raise SettingsError(f"{settings.accent} is not an accent of the language {settings.lang!r}")
        return replace(settings, lang=lang)

    def _accent_language(self) -> str | None:
        found = re.match(r"[a-z]{2,3}(?=[-_ ])", (self.accent or "").lower())
        return found[0] if found and (self.models / found[0]).is_dir() else None


def settings_file(path: str | Path | None) -> Path:
    return store.folder("config") / "settings.yaml" if path is None else Path(path)


def _from_keys(keys: Any, path: Path) -> Settings:
    """A file with no `version` has the first."""
    for key in [key for key in keys if key.strip().lower() == "version"] if isinstance(keys, dict) else []:
        if (version := config.convert(int, keys.pop(key) or str(VERSION), f"{path}: version")) > VERSION:
            raise SettingsError(f"{path} has version {version}, which needs a newer Sylcap")
    settings = config.convert(Settings, keys, str(path), path.parent)
    has_lang = any(key.strip().lower() == "lang" and value for key, value in keys.items())
    return settings if has_lang else settings.override(accent=settings.accent)


def save_choices(path: Path, choices: dict[str, str]) -> None:
    """Changes those keys in a settings file, and leaves the rest of it, comments too, as it was typed."""
    if os.path.exists(path) and not path.is_file():
        return
    text = config.read_text(path) if path.is_file() else ""
    _from_keys(config.parse_text(text, path, flat=True), path)  # a newer or broken file is not written over
    for key, value in ({"version": str(VERSION)} | choices).items():
        line = f"{key}: {json.dumps(value) if not value.isalnum() else value}"
        text, found = re.subn(rf"(?im)^[ \t]*{key}[ \t]*:.*?(?=[ \t]+#|$)", line.replace("\\", r"\\"), text)
        text = text if found else f"{text.rstrip()}\n{line}\n".lstrip()
    _from_keys(config.parse_text(text, path, flat=True), path)
    store.write_whole(path, text)
