"""From each take's text to its marks: the token that starts in each frame, by forced alignment."""

import json
import lzma
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from rapidfuzz import fuzz
from torch.utils.data import DataLoader
from tqdm import tqdm

from sylcap.acoustics import MODEL_FILE, Review
from sylcap.config import read_text
from sylcap.features import FRAME, MELS_PER_FRAME, Floats
from sylcap.phones import tokens_of_word
from sylcap.settings import PACKAGED_MODELS
from sylcap_tools.language.align import fitting_path, score_samples
from sylcap_tools.language.files import read_lines
from sylcap_tools.language.pronounce import pronouncer
from sylcap_tools.training.devices import choose_device, precision, spare_cores
from sylcap_tools.training.export import restore
from sylcap_tools.training.mel import UNWARPED, Spectra, level_phrases
from sylcap_tools.training.networks import ReviewNetwork
from sylcap_tools.training.recipes import SceneRecipe, load_recipe
from sylcap_tools.training.tapes import Tape, load_tapes, save_array

UNLABELLED = 255  # marks every frame of a take that has no text, or a wrong one
HEARD, ROUGH = ".heard.txt", ".rough.txt"  # what Whisper, or else Sylcap, wrote for a tape, a take a line

_WORDS, _MARKS = ".words.xz", ".marks.npy"
_LEAST_LIKENESS = 70  # percent of the letters, for a passage of the book to stand in for a transcript
_PADDING = 6  # frames


def pronounce_tapes(plan: SceneRecipe, data: Path, work: Path) -> None:
    """Writes, for each word of each take, the tokens of each way to say it."""
    tapes = load_tapes(work)
    for source in tqdm(plan.speech, "pronouncing"):
        speaker = pronouncer(source.language, data / plan.lexique if plan.lexique else None)
        lines_read = read_lines(data / source.book) if source.book else []
        book = "".join(f"{word.lower()} " for line in lines_read for word in speaker.words(line))
        texts = {}
        for tape in (tape for tape in tapes if tape.corpus == source.corpus):
            heard = next(filter(Path.exists, map(tape.path.with_suffix, (HEARD, ROUGH))), None)
            lines = read_text(heard).split("\n") if heard else [take.text for take in tape.takes]
            said = [" ".join(speaker.words(line)).lower() for line in lines]
            if heard and book:
                said = [_passage(text, book) or text * heard.name.endswith(HEARD) for text in said]
            texts[tape.path] = [text.split() for text in said]
        lexicon = speaker.pronounce(chain(*chain(*texts.values())))
        for path, sentences in texts.items():
            ways = [
                [[*map(tokens_of_word, lexicon[word])] for word in words] if lexicon.keys() >= {*words} else []
                for words in sentences
            ]
            packed, file = lzma.compress(json.dumps(ways).encode()), path.with_suffix(_WORDS)
            if not file.exists() or file.read_bytes() != packed:
                path.with_suffix(_MARKS).unlink(missing_ok=True)
                file.write_bytes(packed)


def _passage(text: str, book: str) -> str:
    found = fuzz.partial_ratio_alignment(text, book, score_cutoff=_LEAST_LIKENESS) if len(text) > 30 else None
    if not found:
        return ""
    spaces = [
        place for place in range(max(0, found.dest_start - 20), found.dest_end + 20) if book[place : place + 1] == " "
    ]
    starts, ends = ([p for p in spaces if abs(p - edge) < 20] or [edge] for edge in (found.dest_start, found.dest_end))
    return max((book[start:end] for start in starts for end in ends), key=lambda passage: fuzz.ratio(text, passage))


def load_marks(tapes: list[Tape]) -> list[np.ndarray]:
    """The packaged review aligns any tape that has none yet, and so chooses among pronunciations."""
    if missing := [tape for tape in tapes if not tape.path.with_suffix(_MARKS).exists()]:
        # The loader is there for its worker processes, which share the aligning once a GPU has scored.
        marker = DataLoader(_Marker(missing), batch_size=None, num_workers=spare_cores())
        for _ in tqdm(marker, "aligning"):
            pass
    return [np.load(tape.path.with_suffix(_MARKS)) for tape in tapes]


class _Marker(torch.utils.data.Dataset):
    def __init__(self, tapes: list[Tape]) -> None:
        self._tapes = tapes
        self._review = None if choose_device().type == "cuda" else Review(PACKAGED_MODELS / "review")
        self._scores = [] if self._review else [*_score_on_gpu(tapes)]

    def __len__(self) -> int:
        return len(self._tapes)

    def __getitem__(self, number: int) -> int:
        tape, review = self._tapes[number], self._review
        marks = np.full(tape.edges[-1], UNLABELLED, np.uint8)
        sentences = json.loads(lzma.decompress(tape.path.with_suffix(_WORDS).read_bytes()))
        for take, (own, words) in enumerate(zip(np.split(marks, tape.edges[1:-1]), sentences, strict=True)):
            if words:
                logp = score_samples(review, tape.clip(take)) if review else self._scores[number][take]
                if path := fitting_path(logp[: len(own)].astype(np.float32), words):
                    own[:] = 0
                    own[[frame for _, frame in path]] = [token for token, _ in path]
        save_array(tape.path.with_suffix(_MARKS), marks)
        return number


@torch.no_grad()
def _score_on_gpu(tapes: list[Tape]) -> Iterator[list[Floats]]:
    device, folder = choose_device(), PACKAGED_MODELS / "review"
    review, spectra = ReviewNetwork(load_recipe(folder / "recipe.yaml")).requires_grad_(), Spectra().to(device)
    restore(review, folder / MODEL_FILE)
    review.to(device).eval()
    for tape in tqdm(tapes, "scoring"):
        frames = -(-(max(take.frames for take in tape.takes) + _PADDING) // 64) * 64
        takes = (torch.from_numpy(tape.frames()).to(device) / 32767).split([take.frames for take in tape.takes])
        samples = torch.nn.utils.rnn.pad_sequence([*takes, takes[0].new_zeros(frames, FRAME)], batch_first=True)
        same = torch.ones(len(samples), device=device)
        mel = spectra.log_mel(samples.flatten(1), frames * MELS_PER_FRAME, same, (same * UNWARPED).long())
        with precision(device):
            yield [*review(level_phrases(mel))[0].half().cpu().numpy()]
