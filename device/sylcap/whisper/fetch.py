"""The one place where Sylcap reaches out to a network."""

import hashlib
import os
from collections.abc import Callable
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError
from urllib.request import Request, urlopen

from sylcap.errors import ModelError
from sylcap.whisper.checkpoint import CHECKPOINT_FILE
from sylcap.whisper.convert import Layout

_TIMEOUT_S = 120


def fetch(name: str, path: Path, progress: Callable[[float], None]) -> None:
    """Goes on from what `path` already holds."""
    layout, site = Layout.of(name), os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    address = f"{site.rstrip('/')}/openai/{name}/resolve/{layout.revision}/{CHECKPOINT_FILE}"
    with path.open("ab") as file:
        try:
            if file.tell() < layout.size:
                with urlopen(Request(address, headers={"Range": f"bytes={file.tell()}-"}), timeout=_TIMEOUT_S) as reply:
                    if reply.status != HTTPStatus.PARTIAL_CONTENT:
                        file.truncate(file.seek(0))
                    while block := reply.read(min(1 << 20, layout.size - file.tell())):
                        file.write(block)
                        progress(file.tell() / layout.size)
            if file.tell() < layout.size:
                raise URLError("the connection was closed")
        except (URLError, HTTPException, TimeoutError, ConnectionError, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise ModelError(
                f"{address}: {cause}; run this again to go on, or get that file elsewhere and name its folder"
            ) from error
    with path.open("rb") as whole:
        if hashlib.file_digest(whole, "sha256").hexdigest() != layout.sha256:
            path.unlink()
            raise ModelError(f"what came from {site} is not OpenAI's {name}, and has been deleted; try again")
