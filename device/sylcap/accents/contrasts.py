"""Compares the sounds of one talker with each other, so that their voice and their microphone cancel out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from sylcap.accents.rules import Accent
from sylcap.features import Floats
from sylcap.phones import BLANK, phone_of

Sounds = Iterable[tuple[str, int]]  # phones or cover symbols, each with the frame in which it was spotted

_FEW_SOUNDS = 3  # keeps a word or two from looking like strong evidence
_FEW_TOKENS = 3  # with this many of a vowel, the talker's own counts as much as the usual one
_MOVED = 0.3  # the encoder knows the words, so it hears a vowel as having moved only part of the way to another


def heard_sounds(logp: Floats) -> Sounds:
    frame = 0
    for token, run in groupby(logp.argmax(axis=1).tolist()):
        if token != BLANK:
            yield phone_of(token), frame
        frame += len([*run])


def vectors_at(frames: np.ndarray, places: Sequence[int]) -> Floats:
    """A sound is the encoder's frame in which it was spotted, and the next."""
    return frames[np.minimum(np.add.outer([0, 1], places), len(frames) - 1).astype(int)].mean(axis=0, dtype=np.float32)


class Tally:
    """For each of `names`, how often it was said, and the sum of its vectors."""

    def __init__(self, names: Sequence[str], width: int) -> None:
        self.index = {name: number for number, name in enumerate(names)}
        self.sums, self.counts = np.zeros((len(names), width), np.float32), np.zeros((len(names), 1), np.float32)

    def add(self, sounds: Sounds, frames: np.ndarray) -> "Tally":
        kept = [(self.index[name], frame) for name, frame in sounds if name in self.index]
        which = np.equal.outer(np.arange(len(self.index)), [number for number, _ in kept]).astype(np.float32)
        self.sums += which @ vectors_at(frames, [frame for _, frame in kept])
        self.counts += which.sum(axis=1, keepdims=True)
        return self

    def departures(self, usual: Floats) -> Floats:
        """For each sound, the sum of how it departs from the `usual` one, beyond what all of this talker's share."""
        departures = self.sums - self.counts * usual
        return departures - self.counts * departures.sum(axis=0) / max(1, self.counts.sum())

    def contrasts(self, usual: Floats) -> Floats:
        return self.departures(usual) / (self.counts.sum() + _FEW_SOUNDS)


@dataclass(frozen=True)
class Contrasts:
    """A linear classifier of dialects. The first dialect has no weights, and scores 0."""

    names: Sequence[str]
    usual: Floats
    weights: Floats  # for each other dialect, shaped like `usual`
    biases: Floats

    def tally(self) -> Tally:
        return Tally(self.names, self.usual.shape[1])

    def score(self, tally: Tally) -> np.ndarray:
        """Each dialect's log-odds against the first, for speech as long as a sentence."""
        return np.append(0, np.tensordot(self.weights, tally.contrasts(self.usual)) + self.biases)


def rule_scores(
    tally: Tally, usual: Floats, space: Floats, base: Accent, accents: Iterable[Accent]
) -> Mapping[str, float]:
    """How well each accent's rules foretell which vowels this talker says alike. `space` maps vectors to vowel quality.

    If a rule gives "bath" the vowel of "calm" in place of that of "gas", it gains as much as the talker's "bath" lies
    toward their own "calm", and loses if it lies at their "gas".
    """
    departures, counts, usual = tally.departures(usual) @ space, tally.counts[:, 0], usual @ space
    vowels = {name: base.expand([name])[0] for name in tally.index}

    def own(vowel: str, without: str) -> np.ndarray:
        others = [number for name, number in tally.index.items() if vowels[name] == vowel and name != without]
        return usual[tally.index[vowel]] + departures[others].sum(axis=0) / (counts[others].sum() + _FEW_TOKENS)

    def gain(symbol: str, heard: Sequence[str]) -> float:
        number, vowel = tally.index[symbol], vowels[symbol]
        if not counts[number] or len(heard) != 1 or heard[0] == vowel or heard[0] not in tally.index:
            return 0.0
        start, said = own(vowel, symbol), usual[number] + departures[number] / counts[number]
        way = own(heard[0], symbol) - start
        moved = np.clip((said - start) @ way / (way @ way), -_MOVED, 3 * _MOVED)
        return float((moved - _MOVED) * counts[number] / (counts[number] + _FEW_TOKENS))

    symbols = [name for name in tally.index if name in base.symbols and vowels[name] in tally.index]
    return {accent.name: sum(gain(symbol, accent.heard([symbol])) for symbol in symbols) for accent in accents}
