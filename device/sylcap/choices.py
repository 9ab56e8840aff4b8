"""The choice list: what else a word of a final line may have been."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from sylcap.features import Floats
from sylcap.language.pack import Pack
from sylcap.phones import BLANK
from sylcap.search import Search
from sylcap.wording import SPEECH, Word, spell

MOST_CHOICES = 9

# The search looks hardest at the word alone. There it tries each phone's nearest rivals, however sure the model is.
_ALONE_BEAM, _ALONE_WIDTH, _RIVALS = 26.0, 90, 10
_BEAM, _WIDTH = 16.0, 50
_NEIGHBOUR_COST = 1.0  # for a choice that also changes the word beside
_UNKNOWN_COST = 6.0  # for one that is only sounded out
_ADDING_COST = 3.0  # for one that keeps the word and adds another, which is seldom why a word is tapped


@dataclass(frozen=True)
class Choice:
    first: int  # it takes the place of the line's words from this one on,
    end: int  # up to this one
    words: tuple[Word, ...]


def edges(words: Sequence[Word], start: int, length: int) -> list[int]:
    """The frames that part a line's words, counted from `start`, with its two ends."""
    inner = [(left.end + right.start + 1) // 2 - start for left, right in pairwise(words)]
    return [0, *(min(max(0, edge), length) for edge in inner), length]


def alternatives(
    words: Sequence[Word], index: int, scores: Floats, start: int, state: Hashable, pack: Pack
) -> list[Choice]:
    """The likeliest first. `scores` begin at frame `start`, and `state` is the n-gram's before `words`."""
    found: dict[str, tuple[float, Choice]] = {}
    spans = {(max(0, index - left), min(len(words), index + 1 + right)) for left in (0, 1) for right in (0, 1)}
    for first, end in sorted(spans):
        heard = [*_heard(words, first, end, scores, start, words[first - 1].state if first else state, pack)]
        best = max((score for score, _ in heard), default=0)
        for score, others in heard:
            if not (choice := _trimmed(words, index, Choice(first, end, tuple(others)))):
                continue
            score -= best + _NEIGHBOUR_COST * (choice.end - choice.first - 1)
            score -= _ADDING_COST * any(_same(words[index], other) for other in choice.words)
            if score > found.get(key := _key(words, choice), (-1e9,))[0]:
                found[key] = score, choice
    return [choice for _, choice in sorted(found.values(), key=lambda it: -it[0])[:MOST_CHOICES]]


def _heard(
    words: Sequence[Word], first: int, end: int, scores: Floats, start: int, state: Hashable, pack: Pack
) -> Iterator[tuple[float, list[Word]]]:
    """Each way to hear those words, scored with the word that follows them."""
    frames, weights = edges(words, start, len(scores)), pack.weights.review
    logp, wide = scores[frames[first] : frames[end]], replace(weights, beam=_BEAM, width=_WIDTH)
    if end - first == 1:
        rivals = (logp >= np.sort(logp, axis=1)[:, [-_RIVALS]]) & (logp[:, [BLANK]] < SPEECH)
        rivals[:, BLANK] = True
        logp = np.where(rivals | (logp > -weights.token_beam), logp, -_ALONE_BEAM)
        wide = replace(weights, beam=_ALONE_BEAM, token_beam=_ALONE_BEAM - 1, width=_ALONE_WIDTH)
    search = Search(pack.lexicon, pack.model, wide, state, start + frames[first], pack.own)
    search.feed(logp)
    after = pack.lexicon.parts(words[end].text, pack.joins)[:1] if end < len(words) and words[end].known else []
    for score, steps, following in search.endings():
        for part in after:
            score += weights.language * pack.model.score(following, pack.lexicon.unit_written(part))[0]
        others = spell(steps, pack)
        if pack.joins and others and (others[0].text.startswith("-") or others[-1].text.endswith("'")):
            continue  # half of a word, which a search with the neighbour finds whole
        yield score - _UNKNOWN_COST * sum(not word.known for word in others), others


def bare(text: str) -> str:
    """A word without the marks that Whisper or the wearer put around it."""
    return text.strip('.,?!:;"«»“”()…\N{NO-BREAK SPACE} ')


def _same(one: Word, other: Word) -> bool:
    """Or the other only sounds it out."""
    return bare(one.text).lower() == bare(other.text).lower() or (not other.known and one.phones == other.phones)


def _trimmed(words: Sequence[Word], index: int, choice: Choice) -> Choice | None:
    """Without the neighbours that it leaves as they are. None if it changes only a neighbour, or nothing."""
    first, end, others = choice.first, choice.end, choice.words
    if first < index and others and _same(words[first], others[0]):
        first, others = first + 1, others[1:]
    if end > index + 1 and others and _same(words[end - 1], others[-1]):
        end, others = end - 1, others[:-1]
    stays = any(_same(words[index], other) for other in others)
    return None if stays and (end - first > 1 or len(others) == 1) else Choice(first, end, others)


def _key(words: Sequence[Word], choice: Choice) -> str:
    return " ".join(bare(word.text).lower() for word in [*words[: choice.first], *choice.words, *words[choice.end :]])
