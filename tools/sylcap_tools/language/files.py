"""Reads large text files a line at a time."""

import gzip
import lzma
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any
from unicodedata import normalize

from tqdm import tqdm

from sylcap.errors import SylcapError

_OPENERS: dict[str, Callable[..., IO[Any]]] = {".xz": lzma.open, ".gz": gzip.open}


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, plain, .xz or .gz, with a progress bar."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig") as lines:
            yield from (normalize("NFC", line) for line in tqdm(lines, path.name, unit=" lines", leave=False))
    except (UnicodeDecodeError, lzma.LZMAError, gzip.BadGzipFile, EOFError) as error:
        raise SylcapError(f"{path}: not UTF-8 text, plain or compressed with xz or gzip") from error
