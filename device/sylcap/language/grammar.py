"""Picks among words that sound the same, by a light parser that follows agreement further than an n-gram can.

A word has readings: a kind, and its forms as bits, so that two words agree if they share one. The parser is a table
of rules, compiled from a pack's grammar.yaml, and a few registers. It never fails: a broken rule only costs.
"""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from heapq import nlargest
from math import exp
from pathlib import Path
from typing import NamedTuple

from sylcap.errors import ModelError
from sylcap.language.ngram import BOUNDARY, Context, LanguageModel, Ngram

GRAMMAR_FILE = "words.grammar"  # also an n-gram, of classes of words
RARITY_STEPS = 10  # to a nat
PATTERNS = 8  # of disagreement, since a rule checks up to three registers

_WIDTH, _BEAM = 16, 5e-5
_MOST_GAIN = 2.0  # nats that the parser seldom gives; what needs more to stay in the beam is not parsed

Parse = tuple[int, ...]  # the place, the kind of the last word, and the registers
_State = tuple[Hashable, Context, Parse]  # the word model's, the class model's and the parser's
Choices = Sequence[tuple[int, float]]  # the units that may stand in one place, each with a score of its own


class Rule(NamedTuple):
    agree: list[int]  # registers
    sets: list[tuple[int, str, int]]  # a register, "=", "&" or "|", and a register, the word or a constant after it
    go: int | None  # a place
    kind: int | None  # what the word then counts as; -1 leaves the last word's


class Pick(NamedTuple):
    chance: float
    unit: int
    case: int  # which of the parser's scores it took
    measures: tuple[float, ...]  # the word and its class in context, and how rare each is


class Grammar:
    def __init__(self, path: Path, units: int) -> None:
        self._classes = Ngram(path)
        arrays = self._classes.arrays
        head = json.loads(bytes(arrays["rules"]))
        self._rules, self._constants = [Rule(*rule) for rule in head["rules"]], head["constants"]
        self._start, self._kinds, self._holding = tuple(head["start"]), head["kinds"], head["holding"]
        self.sure, self.shares = head["sure"], head["shares"]
        self._rule_of, self.scores, self.step = arrays["rule_of"], arrays["scores"], head["step"]
        self._rarity, self._class_rarity = arrays["rarity"], arrays["class_rarity"]
        self._class_of, self._readings_of = arrays["class_of"], arrays["readings_of"]
        self._first_reading, self._readings = arrays["first_reading"], [arrays[n] for n in ("kind", "forms", "share")]
        if len(self._class_of) < units:
            raise ModelError(f"{path} was not built with this lexicon; build the pack again")

    def _follow(self, parse: Parse, kind: int, forms: int) -> tuple[int, Parse]:
        place, last, *held = parse
        cell = ((place * self._kinds + last) * self._kinds + kind) * 2 + bool(held[self._holding])
        agree, sets, go, counts_as = self._rules[self._rule_of[cell]]
        case = cell * PATTERNS
        for bit, register in enumerate(agree):
            case += (not held[register] & forms) << bit
        if sets:
            values = [*held, forms, *self._constants]
            for register, how, source in sets:
                old, new = values[register], values[source]
                values[register] = new if how == "=" else old | new if how == "|" else old & new or new
            held = values[: len(held)]
        last = kind if counts_as is None else last if counts_as < 0 else counts_as
        return case, (place if go is None else go, last, *held)

    def weigh(self, model: LanguageModel, lattice: Sequence[Choices], ending: float = 1.0) -> list[list[Pick]]:
        """The ways through each place of a sentence, and last through its end, whose chance is `ending`."""
        (by_word, by_class, by_rarity, by_class_rarity), scores, step = self.shares, self.scores, self.step
        beam: dict[_State, float] = {(model.start, self._classes.start, self._start): 1.0}
        places = []
        for choices in [*lattice, [(BOUNDARY, 0.0)]]:
            arcs, found, least = [], defaultdict[_State, float](float), 0.0
            for unit, own in choices:
                number, word_class = self._readings_of[unit], self._class_of[unit]
                span = slice(*self._first_reading[number : number + 2])
                readings = [*zip(*(column[span] for column in self._readings), strict=True)]
                class_rarity, rarity, contexts = self._class_rarity[word_class], self._rarity[unit] / RARITY_STEPS, {}
                prior = own + by_class_rarity * class_rarity + by_rarity * rarity
                for state, reach in beam.items():
                    if (context := state[:2]) not in contexts:
                        contexts[context] = *model.score(state[0], unit), *self._classes.score(state[1], word_class)
                    logp, words, class_logp, classes = contexts[context]
                    gain = prior + by_word * logp + by_class * class_logp
                    if reach * exp(gain + _MOST_GAIN) < least and unit != BOUNDARY:
                        continue
                    for kind, forms, share in readings:
                        case, parse = self._follow(state[2], kind, forms)
                        odds = exp(gain + share + step * scores[case])
                        odds = ending * odds + 1 - ending if unit == BOUNDARY else odds
                        if reach * odds > least:
                            found[following := (words, classes, parse)] += reach * odds
                            least = max(least, reach * odds * _BEAM)
                            measures = logp, class_logp, rarity, class_rarity
                            arcs.append((state, following, odds, reach, unit, case, measures))
            kept = nlargest(_WIDTH, found, found.__getitem__)
            beam = {state: found[state] / found[kept[0]] for state in kept if found[state] > least}
            places.append(arcs)
        return _chances(places, beam)

    def mend(self, model: LanguageModel, lattice: Sequence[Choices], units: Sequence[int], ending: float) -> list[int]:
        """`units`, but for those in whose place another is nearly sure."""
        mended = []
        for unit, picks in zip(units, self.weigh(model, lattice, ending), strict=False):
            chances = defaultdict[int, float](float)
            for pick in picks:
                chances[pick.unit] += pick.chance
            mended.append(next((other for other, chance in chances.items() if chance > self.sure), unit))
        return mended


def _chances(places: list[list[tuple]], last: Iterable[_State]) -> list[list[Pick]]:
    """The backward half of the forward-backward algorithm."""
    onward, picks = dict.fromkeys(last, 1.0), []
    for arcs in reversed(places):
        live = [(state, odds * onward[to], *rest) for state, to, odds, *rest in arcs if to in onward]
        total, onward = sum(odds * reach for _, odds, reach, *_ in live), defaultdict(float)
        for state, odds, *_ in live:
            onward[state] += odds / total
        picks.append([Pick(odds * reach / total, *pick) for _, odds, reach, *pick in live])
    return picks[::-1]
