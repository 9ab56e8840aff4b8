"""The tokens of Whisper's that one language needs. Leaving out the rest saves two fifths of the output layer."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from sylcap.language.arrays import map_arrays

SIZE = 30_720  # the width of the graphs' output layer
END = 50_257  # Whisper's numbers for the end of the text,
START, TRANSCRIBE, NO_TIMES = 50_258, 50_359, 50_363  # and for its prompt


class Vocabulary:
    def __init__(self, path: Path) -> None:
        arrays = map_arrays(path)
        self.tokens = np.array(arrays["tokens"])  # for each column of the output
        self.prompt = [START, arrays["language"][0], TRANSCRIBE, NO_TIMES]
        letters = bytes(arrays["letters"])
        pieces = (letters[start:end] for start, end in pairwise(arrays["first_letter"]))
        self._token_of = dict(zip(pieces, self.tokens.tolist(), strict=True))
        self.piece = {token: piece for piece, token in self._token_of.items()}

    def first_token(self, text: bytes) -> int | None:
        """The longest that `text` starts with. For all but rare words it is the one that Whisper would choose."""
        starts = (text[:end] for end in range(len(text), 0, -1))
        return next((self._token_of[start] for start in starts if start in self._token_of), None)

    def encode(self, text: bytes) -> list[int]:
        """Leaves out what no token can write."""
        tokens = []
        while text:
            if (token := self.first_token(text)) is not None:
                tokens.append(token)
            text = text[1 if token is None else len(self.piece[token]) :]
        return tokens
