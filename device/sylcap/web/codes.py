"""QR codes of the page's link."""

from functools import lru_cache
from typing import TextIO

import segno


@lru_cache(1)
def matrix(link: str) -> tuple[bytes, ...]:
    return tuple(map(bytes, segno.make_qr(link, error="L").matrix))


def print_code(link: str, output: TextIO) -> None:
    """Light on a dark ground whatever the terminal's colours, which shows the code's dark squares as dark."""
    output.write("\x1b[97;40m")
    segno.make_qr(link, error="L").terminal(output, compact=True, border=2)
    output.write("\x1b[0m")
    output.flush()
