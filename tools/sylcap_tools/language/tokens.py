"""Chooses the tokens of Whisper's that a language needs."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from sylcap.errors import SylcapError
from sylcap.language.arrays import save_arrays
from sylcap.language.tree import letter_arrays
from sylcap.whisper.vocabulary import END, SIZE

_TOKENIZER = "openai/whisper-base"  # every multilingual size up to medium has the same one
_WRITTEN = re.compile(r" ?(?:\d+|[.,?!:;%$€'-])| |'[a-z]{1,2}")
_LETTERS = re.compile(r" ?[^\W\d_]+")


def _bytes_of() -> dict[str, int]:
    """vocab.json writes each byte that does not print as a character from 256 up."""
    printing = [byte for byte in range(256) if chr(byte).isprintable() and byte != ord(" ")]
    others = [byte for byte in range(256) if byte not in printing]
    return {chr(byte): byte for byte in printing} | {chr(256 + index): byte for index, byte in enumerate(others)}


def write_tokens(words: Iterable[str], language: str, path: Path) -> None:
    """Digits, marks and the pieces of `words` come first, and then the commonest other pieces in their letters."""
    numbered, added = (
        json.loads(Path(hf_hub_download(_TOKENIZER, name)).read_bytes()) for name in ("vocab.json", "added_tokens.json")
    )
    if (language_token := added.get(f"<|{language}|>")) is None:
        raise SylcapError(f"Whisper has no language {language!r}")
    spaced = [f" {word.lower()}" for word in words]
    parts = {word[start:end] for word in spaced for end in range(1, len(word) + 1) for start in range(end)}
    byte, ranked = _bytes_of(), [(0, END, b"")]
    for name, token in numbered.items():
        text = (piece := bytes(map(byte.__getitem__, name))).decode(errors="replace")
        # Single bytes can write any letter of a wearer's own word.
        if _WRITTEN.fullmatch(text) or text.lower() in parts or (len(piece) == 1 and piece[0] > 127):
            ranked.append((0, token, piece))
        elif _LETTERS.fullmatch(text) and parts.issuperset(text.lower()):
            ranked.append((1, token, piece))
    _, tokens, pieces = zip(*sorted(ranked)[:SIZE], strict=True)
    if len(tokens) < SIZE:
        raise SylcapError(f"Whisper has only {len(tokens)} tokens in these letters, and {SIZE} are needed")
    arrays = {
        "tokens": np.array(tokens, np.uint16),
        "language": np.array([language_token], np.uint16),
        **letter_arrays(pieces),
    }
    save_arrays(path, arrays)
