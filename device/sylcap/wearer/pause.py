"""Whether the microphone is to stay closed. It is a file, so that it outlives a restart and any process can set it."""

import os

from sylcap.errors import StoreError
from sylcap.wearer import store


def is_paused() -> bool:
    return os.path.exists(store.folder("state") / "paused")


def set_paused(paused: bool) -> None:
    """The file is empty, so that a full disk can still hold it."""
    path = store.folder("state") / "paused"
    if paused:
        store.write_whole(path, "")
    elif is_paused():
        try:
            path.unlink(missing_ok=True)
            store.sync(path.parent)
        except OSError as error:
            raise StoreError(f"{path} could not be removed: {error.strerror}") from error
