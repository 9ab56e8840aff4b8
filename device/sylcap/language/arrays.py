"""Named arrays in one file, mapped into memory rather than read.

The file is one line of JSON, `{"format": 2, "crc32": n, "arrays": {name: [type, offset, bytes]}}`, padded to a
multiple of eight bytes, and then the little-endian arrays. A type is a code of Python's `struct`, and offsets count
from that line's end. The checksum covers the table and the arrays; format 1 is the same without it.
"""

import json
import mmap
import zlib
from pathlib import Path
from typing import Any

from sylcap.errors import ModelError

FORMAT = 2
_ALIGNMENT = 8


def check_format(path: Path, number: int) -> None:
    if number > FORMAT:
        raise ModelError(f"{path} has format {number}, which needs a newer Sylcap; this one reads up to {FORMAT}")


def _checksum(table: dict[str, Any], body: bytearray | memoryview) -> int:
    return zlib.crc32(body, zlib.crc32(json.dumps(table).encode()))


def save_arrays(path: Path, arrays: dict[str, Any]) -> None:
    table, body = {}, bytearray()
    for name, array in arrays.items():
        table[name] = [array.dtype.char, len(body), array.nbytes]
        body += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
    header = json.dumps({"format": FORMAT, "crc32": _checksum(table, body), "arrays": table}).encode()
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(header + b" " * (-(len(header) + 1) % _ALIGNMENT) + b"\n" + body)
    partial.replace(path)  # a running captioner keeps the file that it mapped


def map_arrays(path: Path) -> dict[str, Any]:
    """Each array as a memoryview, which indexes several times as fast as a numpy array does."""
    try:
        with path.open("rb") as file:
            header = json.loads(file.readline(4096))
            body = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[file.tell() :]
        check_format(path, header["format"])
        if header["format"] > 1 and header["crc32"] != _checksum(header["arrays"], body):
            raise ValueError("changed")
        if any(offset + size > len(body) for _, offset, size in header["arrays"].values()):
            raise ValueError("cut short")
        return {
            name: body[offset : offset + size].cast(code) for name, (code, offset, size) in header["arrays"].items()
        }
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}; check --models, or install Sylcap again") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path} is damaged or cut short; install Sylcap again, or build the pack again") from error
