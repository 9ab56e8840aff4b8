"""Writes a pack's grammar: each word's readings and class, an n-gram of the classes, and the parser's tuned scores."""

import json
from itertools import chain
from math import log
from pathlib import Path

import numpy as np
from tqdm import trange

from sylcap.language.grammar import PATTERNS, RARITY_STEPS, Grammar, Pick
from sylcap.language.ngram import LanguageModel
from sylcap_tools.grammar.homophones import Sentence
from sylcap_tools.grammar.readings import Readings
from sylcap_tools.grammar.rules import Rules
from sylcap_tools.language.backoff import estimate, mix

_OWN_CLASSES = 600  # the commonest words are each a class; the rest are classed by their main readings
_MAIN_SHARE = log(0.12)
_ORDER, _MEGABYTES = 4, 1.2
_STEP = 0.08  # nats, in the file's scores
_SHARES = (0.55, 0.4, -0.1, 0.35)  # before tuning, of the measures of a Pick
_BATCH, _RATE, _SHARE_RATE, _CAUTION = 50, 0.25, 0.03, 4.0
_NEGLIGIBLE = 1e-3


def write_grammar(
    path: Path,
    rules: Rules,
    readings: list[Readings],
    texts: list[tuple[np.ndarray, float]],
    model: LanguageModel,
    tuning: list[Sentence],
) -> None:
    """`texts` are streams of units, with their weights. `model` must not have seen the `tuning` sentences."""
    mains = [
        unit if unit < _OWN_CLASSES else tuple(reading[:2] for reading in found if reading[2] > _MAIN_SHARE)
        for unit, found in enumerate(readings)
    ]
    classes = {key: number for number, key in enumerate(dict.fromkeys(mains))}
    distinct = {found: number for number, found in enumerate(dict.fromkeys(readings))}
    class_of = np.array([classes[key] for key in mains], np.uint16)
    models = [estimate(class_of[stream], len(classes), _ORDER) for stream, _ in texts]
    ngram = mix(models, [weight for _, weight in texts]).pruned(_MEGABYTES * 1e6)
    uses = sum(weight * (np.bincount(stream, minlength=len(readings)) + 0.1) / len(stream) for stream, weight in texts)
    kinds, forms, shares = zip(*(reading for found in distinct for reading in found), strict=True)

    def save(scores: np.ndarray, weights: np.ndarray) -> None:
        head = rules.head | {"step": _STEP, "shares": weights.round(3).tolist()}
        ngram.save(
            path,
            rules=np.frombuffer(json.dumps(head).encode(), np.uint8),
            rule_of=rules.rule_of.ravel(),
            scores=(scores / _STEP).round().clip(-127, 127).astype(np.int8),
            class_of=class_of,
            rarity=(-np.log(uses) * RARITY_STEPS).round().clip(0, 255).astype(np.uint8),
            class_rarity=-np.log(np.bincount(class_of, uses), dtype=np.float32),
            readings_of=np.array([distinct[found] for found in readings], np.uint16),
            first_reading=np.cumsum([0, *map(len, distinct)], dtype=np.uint32),
            kind=np.array(kinds, np.uint8),
            forms=np.array(forms, np.uint16),
            share=np.array(shares, np.int8),
        )

    save(rules.priors.ravel(), np.array(_SHARES))
    save(*_tune(Grammar(path, 0), rules, model, tuning))


class _Scores:
    """The score of each case is a sum of weights, most of which it shares with cases like it."""

    def __init__(self, rules: Rules) -> None:
        place, last, kind, _, pattern = np.indices((*rules.rule_of.shape, PATTERNS)).reshape(5, -1)
        rule, kinds = np.repeat(rules.rule_of.ravel(), PATTERNS).astype(int), len(rules.kinds)
        pair, broken = last * kinds + kind, rule * PATTERNS + pattern
        groups = [broken, pair, place * kinds + kind, place * kinds**2 + pair, broken * kinds**2 + pair]
        numbered = [np.unique(group, return_inverse=True)[1] for group in groups]
        firsts = np.cumsum([0, *(numbers.max() + 1 for numbers in numbered)])
        self.parts, self._priors = np.array(numbered).T + firsts[:-1], rules.priors.ravel()
        self.weights, self.known = np.zeros(firsts[-1]), dict[int, float]()

    def __getitem__(self, case: int) -> float:
        if (score := self.known.get(case)) is None:
            score = self.known[case] = float(self._priors[case] + self.weights[self.parts[case]].sum())
        return score

    def table(self) -> np.ndarray:
        return self._priors + self.weights[self.parts].sum(axis=1)


def _tune(
    grammar: Grammar, rules: Rules, model: LanguageModel, tuning: list[Sentence]
) -> tuple[np.ndarray, np.ndarray]:
    """Makes the right words likelier by AdaGrad, summed over their parses, since no text has those marked."""
    scores, shares = _Scores(rules), np.array(_SHARES)
    grammar.scores, grammar.step = scores, 1
    seen, shares_seen = np.full_like(scores.weights, _CAUTION), np.full_like(shares, _CAUTION)
    for first in trange(0, len(tuning), _BATCH, desc="tuning the grammar", leave=False):
        picks, signs = list[Pick](), list[int]()
        for sentence in tuning[first : first + _BATCH]:
            for sign, lattice in ((1, [[(unit, 0.0)] for unit in sentence.units]), (-1, sentence.lattice)):
                picks += (likely := [p for p in chain(*grammar.weigh(model, lattice)) if p.chance > _NEGLIGIBLE])
                signs += [sign] * len(likely)
        chances, _, cases, measures = map(np.array, zip(*picks, strict=True))
        parts, pulls = scores.parts[cases], chances * signs
        slope, shares_slope = np.bincount(parts.ravel(), pulls.repeat(parts.shape[1]), len(seen)), pulls @ measures
        seen, shares_seen = seen + slope**2, shares_seen + shares_slope**2
        scores.weights += _RATE * slope / np.sqrt(seen)
        shares += _SHARE_RATE * shares_slope / np.sqrt(shares_seen)
        scores.known.clear()
        grammar.shares = shares.tolist()
    return scores.table(), shares
