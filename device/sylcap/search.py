"""A streaming Viterbi beam search through the lexicon tree and the n-gram, for any kind of unit."""

from collections.abc import Hashable
from math import exp, inf
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from sylcap.features import Floats
from sylcap.language.lexicon import ROOT, Lexicon
from sylcap.language.ngram import LanguageModel
from sylcap.language.own import OwnWords
from sylcap.language.pack import Weights
from sylcap.phones import BLANK


class Step(NamedTuple):
    """A finished unit. Hypotheses share the steps that they agree on.

    The units and nodes of the wearer's own words are negative.
    """

    previous: "Step | None"
    unit: int
    node: int  # where it ended in the tree, which tells how it was said
    start: int  # the frame of its first token
    end: int  # the frame after its last token began
    state: Hashable  # the language model's, after it


# What decides a hypothesis's future: its node, its language-model state, and the token of the last frame.
_Key = tuple[int, Hashable, int]
# Its score, its key, its finished units, and the frame at which the unfinished one began. Plain tuples, for speed.
_Hypothesis = tuple[float, _Key, Step | None, int]

_score_of = itemgetter(0)
_NONE = (-inf,)


class Search:
    """Decodes one line. It holds at most `width + 1` hypotheses, and their units."""

    def __init__(
        self,
        lexicon: Lexicon,
        model: LanguageModel,
        weights: Weights,
        state: Hashable,
        frame: int = 0,
        own: OwnWords | None = None,
    ) -> None:
        self._trees = [(1, lexicon, model.score), *([(-1, own, own.score)] if own else [])]
        self._weights, self._frame, self._is_between_words = weights, frame, model.is_between_words
        self._beam: list[_Hypothesis] = [(0.0, (ROOT, state, BLANK), None, frame)]

    def feed(self, logp: Floats) -> None:
        frames, tokens = np.nonzero(logp[:, 1:] > -self._weights.token_beam)
        likely: list[list[tuple[float, int]]] = [[] for _ in logp]
        for frame, token, score in zip(
            frames.tolist(), tokens.tolist(), logp[frames, tokens + 1].tolist(), strict=True
        ):
            likely[frame].append((score, token + 1))
        for blank, options in zip(logp[:, BLANK].tolist(), likely, strict=True):
            # A frame with only a blank changes no ranking, once every hypothesis has taken one.
            if options or any(hypothesis[1][2] for hypothesis in self._beam):
                self._advance(blank - self._weights.blank_cost, sorted(options, reverse=True))
            self._frame += 1

    def _advance(self, blank: float, options: list[tuple[float, int]]) -> None:
        weights, frame = self._weights, self._frame
        language, beam = weights.language, weights.beam
        found: dict[_Key, _Hypothesis] = {}
        rival = found.get
        floor = -inf  # rises with the best score so far
        for sign, lexicon, score_unit in self._trees:
            find, first_child, first_unit = lexicon.find, lexicon.first_child, lexicon.first_unit
            best_logp = lexicon.best_logp
            for score, (place, state, last), steps, start in self._beam:
                if (node := sign * place) < 0:
                    continue
                # Blanks are never pruned here, so that some hypothesis always stands between units.
                if (total := score + blank) > rival(key := (place, state, BLANK), _NONE)[0]:
                    found[key] = (total, key, steps, start)
                    floor = max(floor, total - beam)
                children, children_end = first_child[node], first_child[node + 1]
                skipped = 2  # the parity of the tokens that cannot come next
                if node == ROOT:
                    start, skipped = frame, 1 if self._is_between_words(state) else 2
                for logp, token in options:
                    if (total := score + logp) < floor:
                        break
                    if token == last:  # the same sound goes on
                        if total > rival(key := (place, state, token), _NONE)[0]:
                            found[key] = (total, key, steps, start)
                            floor = max(floor, total - beam)
                        continue
                    if token % 2 == skipped or (child := find(token, children, children_end)) < 0:
                        continue
                    # An unfinished unit is charged its best completion's unigram; finishing swaps that for the n-gram.
                    total += weights.unit_bonus if node == ROOT else -language * best_logp[node]
                    if (inside := total + language * best_logp[child]) < floor - beam / 4:
                        continue
                    goes_on = first_child[child] < first_child[child + 1]
                    if goes_on and inside > floor and inside > rival(key := (sign * child, state, token), _NONE)[0]:
                        found[key] = (inside, key, steps, start)
                        floor = max(floor, inside - beam)
                    for index in range(first_unit[child], first_unit[child + 1]):
                        unit_logp, following = score_unit(state, unit := lexicon.units[index])
                        ended = total + language * (unit_logp + lexicon.unit_logp[index])
                        if ended > floor - beam / 4 and ended > rival(key := (ROOT, following, token), _NONE)[0]:
                            step = Step(steps, sign * unit, sign * child, start, frame + 1, following)
                            found[key] = (ended, key, step, frame)
        ranked = sorted(found.values(), key=_score_of, reverse=True)
        floor = ranked[0][0] - beam
        self._beam = [hypothesis for hypothesis in ranked[: weights.width] if hypothesis[0] >= floor]
        if all(hypothesis[1][0] != ROOT for hypothesis in self._beam):
            self._beam.append(next(hypothesis for hypothesis in ranked if hypothesis[1][0] == ROOT))

    def best(self, finished: bool = True) -> list[Step]:
        """The likeliest units. While speech goes on, `finished=False` lets the best path be in the middle of one."""
        return _unwind(next(steps for _, key, steps, _ in self._beam if key[0] == ROOT or not finished))

    def endings(self) -> list[tuple[float, list[Step], Hashable]]:
        """Each hypothesis that stands between units: its score, its units and the language model's state."""
        return [(score, _unwind(steps), key[1]) for score, key, steps, _ in self._beam if key[0] == ROOT]

    def agreed(self, share: float) -> list[Step]:
        """The longest run of units from the start that hypotheses with `share` of the probability have in common."""
        top = self._beam[0][0]
        paths = [(exp(score - top), _unwind(steps)) for score, _, steps, _ in self._beam if score > top - 5]
        needed = share * sum(weight for weight, _ in paths)
        agreed: list[Step] = []
        while True:
            position, votes = len(agreed), dict[int, float]()
            paths = [(weight, path) for weight, path in paths if len(path) > position]
            for weight, path in paths:
                votes[path[position].unit] = votes.get(path[position].unit, 0) + weight
            if not votes or votes[unit := max(votes, key=votes.__getitem__)] < needed:
                return agreed
            paths = [(weight, path) for weight, path in paths if path[position].unit == unit]
            agreed.append(paths[0][1][position])


def _unwind(step: Step | None) -> list[Step]:
    steps = []
    while step:
        steps.append(step)
        step = step.previous
    return steps[::-1]
