"""Where the wearer's files live, and how they are written so that a power cut or a full disk loses nothing."""

import json
import os
from pathlib import Path
from typing import Any

from sylcap.errors import StoreError

_HOMES = {"config": ".config", "data": ".local/share", "state": ".local/state"}


def folder(kind: str) -> Path:
    """Sylcap's XDG folder for "config", "data" or "state"."""
    return Path(os.environ.get(f"XDG_{kind.upper()}_HOME") or os.path.expanduser(f"~/{_HOMES[kind]}"), "sylcap")


def make_private(directory: Path) -> None:
    directory.mkdir(0o700, parents=True, exist_ok=True)


def open_private(path: str | Path, flags: int) -> int:
    return os.open(path, flags, 0o600)


def write_whole(path: Path, text: str) -> None:
    """Afterwards `path` holds all of `text`, or what it held before."""
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        make_private(path.parent)
        with open(partial, "x", encoding="utf-8", opener=open_private) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        sync(path.parent)
    except OSError as error:
        if os.path.exists(partial):
            partial.unlink()
        raise StoreError(f"{path} could not be saved: {error.strerror}") from error


def sync(directory: Path) -> None:
    """Makes a new or removed name survive a power cut."""
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def parse_versioned(text: str | bytes, path: Path, newest: int) -> dict[str, Any]:
    """A JSON object whose `format` this release can read."""
    try:
        content = json.loads(text)
        newer = content["format"] > newest
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(path) from error
    if newer:
        raise StoreError(f"{path} has format {content['format']}, which needs a newer Sylcap")
    return content


def damaged(path: Path) -> StoreError:
    return StoreError(f"{path} is damaged; mend it, or move it away to start afresh")
