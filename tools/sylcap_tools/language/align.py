"""Forced alignment: which pronunciation of each word was spoken, and where the pauses were."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from tqdm import tqdm

from sylcap.acoustics import Review
from sylcap.evidence import WORST_FIT
from sylcap.features import FRAME_S, MELS_PER_FRAME, RATE, Floats, LogMel
from sylcap.phones import BLANK, starts_word, tokens_of_word
from sylcap_tools.corpora import Clip
from sylcap_tools.language.phonetic import PAUSE
from sylcap_tools.language.pronounce import Pronouncer

LONGEST_S = 600  # the work grows with the square of a clip's length

_PAUSE_FRAMES = 0.35 / FRAME_S  # from the start of one word's last phone to the next word
_WINDOW = 500 * MELS_PER_FRAME  # the review was trained on phrases


def align(logp: Floats, words: Sequence[Sequence[Sequence[int]]]) -> tuple[float, list[tuple[int, int]]]:
    """The best CTC path through any of each word's token sequences: its score, and each token with its first frame."""
    tokens, sources = [BLANK], [[0]]

    def add(token: int, before: list[int]) -> int:
        """A state may repeat, or follow any of `before` that holds another token."""
        sources.append([len(tokens), *(state for state in before if tokens[state] != token)])
        tokens.append(token)
        return len(tokens) - 1

    exits = [0]
    for variants in words:
        ends = []
        for first, *rest in variants:
            state = add(first, exits)
            for token in rest:
                state = add(token, [state, add(BLANK, [state])])
            ends.append(state)
        exits = [*ends, add(BLANK, ends)]
    width, states = max(map(len, sources)), np.arange(len(tokens))
    table, emitted = np.array([row + row[:1] * (width - len(row)) for row in sources]), np.array(tokens)
    scores, choices = np.where(states == 0, 0.0, -np.inf), np.empty((len(logp), len(tokens)), np.uint8)
    for frame, row in enumerate(logp):
        options = scores[table]
        choices[frame] = options.argmax(axis=1)
        scores = options[states, choices[frame]] + row[emitted]
    state = max(exits, key=scores.__getitem__)
    score, path = float(scores[state]), []
    for frame in reversed(range(len(logp))):
        if (before := int(table[state, choices[frame, state]])) != state and tokens[state] != BLANK:
            path.append((tokens[state], frame))
        state = before
    return score, path[::-1]


def fitting_path(logp: Floats, words: Sequence[Sequence[Sequence[int]]]) -> list[tuple[int, int]]:
    """The path that `align` finds, or none if the words are not what was said."""
    score, path = align(logp, words)
    return path if score >= logp.max(axis=1).sum() - WORST_FIT * len(path) else []


def score_samples(review: Review, samples: Floats) -> Floats:
    mel = LogMel().feed(np.pad(samples, (0, RATE // 4)))
    mel = mel[: len(mel) // MELS_PER_FRAME * MELS_PER_FRAME]
    return np.concatenate([review.score(mel[start : start + _WINDOW]) for start in range(0, len(mel), _WINDOW)])


def phonetize_speech(clips: list[Clip], speaker: Pronouncer, models: Path) -> Iterator[tuple[Clip, bytes | str]]:
    """Each clip with its tokens, or with the reason that it has none."""
    review = Review(models / "review")
    sentences = [[word.lower() for word in speaker.words(clip.text)] for clip in clips]
    lexicon = speaker.pronounce(chain(*sentences))
    for clip, words in zip(tqdm(clips, "aligning", unit=" clips"), sentences, strict=True):
        if not words or not all(word in lexicon for word in words):
            yield clip, "no text that can be pronounced"
        elif clip.seconds() > LONGEST_S:
            yield clip, f"longer than {LONGEST_S // 60} minutes"
        else:
            ways = [[*map(tokens_of_word, lexicon[word])] for word in words]
            path = fitting_path(score_samples(review, clip.load()), ways)
            yield clip, bytes(_with_pauses(path)) if path else "the text is not what was said"


def _with_pauses(path: list[tuple[int, int]]) -> Iterator[int]:
    last = path[0][1]
    for token, frame in path:
        if starts_word(token) and frame - last >= _PAUSE_FRAMES:
            yield PAUSE
        yield token
        last = frame
