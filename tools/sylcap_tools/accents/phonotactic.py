"""Recognisers that read phones: a trigram for each dialect (PRLM), and Biadsy's discriminative phonotactics."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import SVC

from sylcap.language.ngram import BOUNDARY, UNKNOWN
from sylcap.phones import PHONES, VOWELS
from sylcap_tools.accents.acoustic import STATES, Fmllr, segments, with_deltas
from sylcap_tools.accents.cuts import CEPSTRA, Cut, balanced_weights
from sylcap_tools.language.backoff import estimate, keys_of

_UNITS = {phone: number for number, phone in enumerate(PHONES, UNKNOWN + 1)}
_SIZE, _ORDER = max(_UNITS.values()) + 1, 3
_SONORANTS = frozenset(["m", "n", "ŋ", "ɲ", "l", "ɹ", "ʁ", "w", "j", "ɥ"])
_PAUSE = 8  # frames from one phone to the next
_LEAST_IN_CONTEXT, _LEAST_EACH = 200, 5  # instances for a context to be a type, and of each dialect for a classifier
_RELEVANCE = 0.1


def _units(cut: Cut) -> list[int]:
    return [BOUNDARY, *(_UNITS[phone] for phone, _ in cut.sounds)]


class Prlm:
    def __init__(self, cuts: Sequence[Cut], dialects: Sequence[str]) -> None:
        streams = [[unit for cut in cuts if cut.dialect == name for unit in _units(cut)] for name in dialects]
        # As much of each, or the model with more to learn from would win everywhere.
        self._models = [
            estimate(np.array([*stream[: min(map(len, streams))], BOUNDARY], np.int32), _SIZE, _ORDER)
            for stream in streams
        ]

    def scores(self, cuts: Sequence[Cut]) -> np.ndarray:
        keys = [keys_of(sliding_window_view(_units(cut), _ORDER), _SIZE) for cut in cuts]
        return np.array([[np.log(model.probability(own, _ORDER)).mean() for model in self._models] for own in keys])


def _contexts(cut: Cut) -> Iterator[list[str]]:
    """For each phone, its types from the most particular to the phone alone."""

    def kind(index: int, frame: int) -> str:
        phone, when = cut.sounds[index] if 0 <= index < len(cut.sounds) else ("", -_PAUSE)
        if abs(when - frame) >= _PAUSE:
            return "pause"
        return "vowel" if phone in VOWELS else "sonorant" if phone in _SONORANTS else "obstruent"

    for index, (phone, frame) in enumerate(cut.sounds):
        left, right = kind(index - 1, frame), kind(index + 1, frame)
        yield [f"[{left}]-{phone}-[{right}]", f"[*]-{phone}-[{right}]", f"[*]-{phone}-[*]"]


class Discriminative:
    """Half of the speakers teach a classifier for each phone in context, and the rest teach how to weigh its votes."""

    def __init__(self, cuts: Sequence[Cut], dialects: Sequence[str], fmllr: Fmllr) -> None:
        self._fmllr, self._counts = fmllr, Counter(kind for cut in cuts for kinds in _contexts(cut) for kind in kinds)
        labels, speakers = np.array([dialects.index(cut.dialect) for cut in cuts]), [cut.speaker for cut in cuts]
        halves = next(StratifiedGroupKFold(2).split(labels, labels, speakers))
        first, second = ([cuts[index] for index in half] for half in halves)
        self._classifiers = {
            kind: SVC(class_weight="balanced").fit(vectors, own)
            for kind, (vectors, places) in self._instances(first).items()
            if np.bincount(own := labels[halves[0]][places[:, 0]], minlength=len(dialects)).min() >= _LEAST_EACH
        }
        votes = self._votes(second)
        self._terms = TfidfVectorizer(analyzer=list, use_idf=False, sublinear_tf=True, min_df=2)
        terms = self._terms.fit_transform(map(self._ngrams, second, votes))
        self._model = LogisticRegression(C=10, max_iter=500).fit(terms, labels[halves[1]], balanced_weights(second))
        self._judged = defaultdict[str, list[tuple[int, int]]](list)
        for cut, own, label in zip(second, votes, labels[halves[1]], strict=True):
            for index, kind in enumerate(self._types(cut)):
                self._judged[kind] += [(label, own[index])] if index in own else []

    def _types(self, cut: Cut) -> list[str]:
        return [
            next((it for it in kinds if self._counts[it] >= _LEAST_IN_CONTEXT), kinds[-1]) for kinds in _contexts(cut)
        ]

    def _instances(self, cuts: Sequence[Cut]) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each type, the supervectors, and where they are. Each is its states' adapted means, and its length."""
        vectors, places = defaultdict(list), defaultdict(list)
        for number, cut in enumerate(cuts):
            features = with_deltas(self._fmllr(cut))[:, : 2 * CEPSTRA]
            for index, (kind, rows) in enumerate(zip(self._types(cut), segments(cut), strict=True)):
                thirds = features[np.repeat(rows, STATES)].reshape(STATES, len(rows), -1)
                means = thirds.sum(axis=1) / (len(rows) + STATES * _RELEVANCE)
                vectors[kind].append(np.append(means, np.log(len(rows))))
                places[kind].append((number, index))
        return {kind: (np.array(vectors[kind]), np.array(places[kind])) for kind in vectors}

    def _votes(self, cuts: Sequence[Cut]) -> list[dict[int, int]]:
        """For each cut, the dialect that each phone seems to be in."""
        votes: list[dict[int, int]] = [{} for _ in cuts]
        for kind, (vectors, places) in self._instances(cuts).items():
            if classifier := self._classifiers.get(kind):
                for (number, index), vote in zip(places.tolist(), classifier.predict(vectors).tolist(), strict=True):
                    votes[number][index] = vote
        return votes

    def _ngrams(self, cut: Cut, votes: dict[int, int]) -> list[str]:
        forms = [{kind, f"{kind}{votes.get(index, '')}"} for index, kind in enumerate(self._types(cut))]
        pairs = [f"{left} {right}" for lefts, rights in pairwise(forms) for left in lefts for right in rights]
        phones = [phone for phone, _ in cut.sounds]
        return [
            *(it for form in forms for it in form),
            *pairs,
            *map(" ".join, zip(phones, phones[1:], phones[2:], strict=False)),
        ]

    def scores(self, cuts: Sequence[Cut]) -> np.ndarray:
        return self._model.predict_log_proba(self._terms.transform(map(self._ngrams, cuts, self._votes(cuts))))

    def best_phones(self, count: int) -> list[tuple[str, float, int]]:
        """With the balanced accuracy of each one's classifier on the other speakers, and its instances among them."""
        least = min(_LEAST_IN_CONTEXT // 2, max(map(len, self._judged.values())))
        judged = {kind: np.transpose(pairs) for kind, pairs in self._judged.items() if pairs and len(pairs) >= least}
        ranked = [
            (kind, recall_score(*it, average="macro", zero_division=0), it.shape[1]) for kind, it in judged.items()
        ]
        return sorted(ranked, key=lambda row: -row[1])[:count]
