"""Where the wearer's files live, and how they are written so that a power cut or a full disk loses nothing."""

import json
import os
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sylcap.errors import StoreError, WordError

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")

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


def stamp(path: Path) -> tuple[int, int] | None:
    """Differs whenever a file has been replaced, or a folder's files have."""
    try:
        return (status := path.stat()).st_ino, status.st_mtime_ns
    except OSError:
        return None


def remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
        sync(path.parent)
    except OSError as error:
        raise StoreError(f"{path} could not be removed: {error.strerror}") from error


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


def read_record(path: Path, newest: int, parse: Callable[[dict[str, Any]], T]) -> T:
    """What `parse` makes of a file that holds one JSON object."""
    try:
        return parse(parse_versioned(path.read_bytes(), path, newest))
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}") from error
    except (KeyError, TypeError, AttributeError, ValueError, WordError) as error:
        raise damaged(path) from error


def read_records(
    directory: Path, newest: int, parse: Callable[[dict[str, Any]], T], complain: Callable[[str], None]
) -> Iterator[T]:
    for path in sorted(directory.glob("[!.]*.json")):
        try:
            yield read_record(path, newest, parse)
        except StoreError as error:
            if os.path.exists(path):  # or it has just been removed
                complain(str(error))


def pack_array(array: "np.ndarray") -> dict[str, Any]:
    return {"type": array.dtype.str, "shape": array.shape, "base64": b64encode(array.tobytes()).decode()}


def unpack_array(packed: dict[str, Any], kind: str, dimensions: int) -> "np.ndarray":
    import numpy as np  # here, since the command line sets it up before it is imported

    array = np.frombuffer(b64decode(packed["base64"], validate=True), kind).reshape(packed["shape"])
    if packed["type"] != kind or array.ndim != dimensions or not np.isfinite(array).all():
        raise ValueError(kind)
    return array


def damaged(path: Path) -> StoreError:
    return StoreError(f"{path} is damaged; mend it, or move it away to start afresh")
