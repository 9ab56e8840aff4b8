"""Learns how letters are said, so that the board can guess a new name: an n-gram of letters with their phones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from sylcap.language.ngram import BOUNDARY
from sylcap.phones import PHONES
from sylcap_tools.language.arpa import Named
from sylcap_tools.language.backoff import estimate, most_units
from sylcap_tools.language.pronounce import Pronunciation

_ORDER = 6
_ROUNDS = 4
_RARE = 3e-6  # of all pairs; rarer ones come from abbreviations and mistakes

# What a letter stands for: nothing, a phone or two. Each is numbered by its phones, as digits from 1 in this base.
_BASE = len(PHONES) + 1


def learn_letters(entries: Iterable[tuple[str, Pronunciation]], megabytes: float) -> Named:
    groups = defaultdict(list)
    for word, phones in entries:
        if len(phones) <= 2 * len(word) and word.replace("'", "").isalpha():
            groups[len(word), len(phones)].append((word, phones))
    alphabet = sorted({letter for group in groups.values() for word, _ in group for letter in word})
    batches = [
        (
            np.array([[*map(alphabet.index, word)] for word, _ in group]),
            np.array([[1 + PHONES.index(phone) for phone in phones] for _, phones in group]),
        )
        for group in groups.values()
    ]
    # The first guess comes from the words that have a phone for each letter.
    pairs = [(letters, phones) for letters, phones in batches if letters.shape == phones.shape]
    for turn in range(_ROUNDS):
        counts = np.full((len(alphabet), _BASE**2), 0.01)
        for letters, sounds in pairs:
            np.add.at(counts, (letters, sounds), 1)
        if not turn:
            single = counts[:, :_BASE] / counts.sum(axis=1, keepdims=True)
            counts[:, _BASE:] += 0.02 * (counts[:, 1:_BASE, None] * (single[:, None] + 0.02)).reshape(len(counts), -1)
            counts[:, 0] = 0.1 * counts.sum(axis=1)
        logp = np.log(counts / counts.sum(axis=1, keepdims=True))
        pairs = [(letters, _pair_up(letters, phones, logp)) for letters, phones in batches]
    words = [*chain(*((letters * _BASE**2 + sounds).tolist() for letters, sounds in pairs))]
    seen = Counter(chain(*words))
    kept = [pair for pair, times in seen.most_common(most_units(_ORDER) - 2) if times >= _RARE * seen.total()]
    units = {pair: unit for unit, pair in enumerate(kept, 2)}
    stream = [units.get(pair, BOUNDARY) for word in words if units.keys() >= {*word} for pair in (*word, -1)]
    model = estimate(np.array([BOUNDARY, *stream]), len(units) + 2, _ORDER).pruned(megabytes * 1e6)
    return Named(model, ["</s>", "<unk>", *(" ".join(_name(pair, alphabet)) for pair in kept)])


def _name(pair: int, alphabet: list[str]) -> Iterator[str]:
    letter, sound = divmod(pair, _BASE**2)
    yield alphabet[letter]
    yield from (PHONES[digit - 1] for digit in divmod(sound, _BASE) if digit)


def _pair_up(letters: np.ndarray, phones: np.ndarray, logp: np.ndarray) -> np.ndarray:
    """The likeliest sound of each letter, for words of one length with one number of phones (Viterbi)."""
    (count, length), rows = phones.shape, np.arange(len(phones))
    padded = np.pad(phones, ((0, 0), (2, 0)))
    ending = np.stack([0 * padded[:, 1:], padded[:, 1:], padded[:, :-1] * _BASE + padded[:, 1:]])
    scores, takes = np.tile(np.where(np.arange(length + 1) == 0, 0.0, -np.inf), (count, 1)), []
    for letter in letters.T:
        before = np.pad(scores, ((0, 0), (2, 0)), constant_values=-np.inf)
        options = (
            np.stack([before[:, 2 - taken :][:, : length + 1] for taken in range(3)]) + logp[letter[:, None], ending]
        )
        scores = options.max(axis=0)
        takes.append(options.argmax(axis=0))
    sounds, at = [], np.full(count, length)
    for take in reversed(takes):
        sounds.append(ending[take[rows, at], rows, at])
        at = at - take[rows, at]
    return np.column_stack(sounds[::-1])
