"""Biadsy's acoustic baselines: a mixture of Gaussians for each dialect, with or without fMLLR."""

import warnings
from collections.abc import Sequence
from copy import deepcopy

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from sylcap.features import Floats
from sylcap.phones import PHONES
from sylcap_tools.accents.cuts import CEPSTRA, ROWS_PER_FRAME, Cut

STATES = 3

_LONGEST_PHONE = 10  # rows
_GAUSSIANS, _ROWS_EACH = 256, 200  # the most, and the fewest rows to estimate one from
_RELEVANCE, _MAP_ROUNDS = 16, 5
_PRIOR_ROWS = 50  # hold a transform near the identity, since a cut may have few rows of its own


def segments(cut: Cut) -> list[np.ndarray]:
    """Each heard phone's rows of cepstra. A phone begins a little before it is spotted."""
    starts = [max(0, ROWS_PER_FRAME * frame - 1) for _, frame in cut.sounds]
    ends = [*starts[1:], len(cut.cepstra)]
    return [
        np.arange(start, max(start + 1, min(end, start + _LONGEST_PHONE)))
        for start, end in zip(starts, ends, strict=True)
    ]


def states_of(cut: Cut) -> tuple[np.ndarray, np.ndarray]:
    """The rows that hold speech, and for each the third of the phone that it is in."""
    parts = segments(cut)
    states = [
        STATES * PHONES.index(phone) + STATES * (2 * np.arange(len(rows)) + 1) // (2 * len(rows))
        for (phone, _), rows in zip(cut.sounds, parts, strict=True)
    ]
    return np.concatenate(parts), np.concatenate(states)


def with_deltas(cepstra: Floats) -> Floats:
    slopes = np.gradient(cepstra, axis=0)
    return np.hstack([cepstra, 2 * slopes, 3 * np.gradient(slopes, axis=0)])


class Fmllr:
    """Moves a cut's cepstra, by one affine map, toward a Gaussian for each state of the phones heard in it."""

    def __init__(self, cuts: Sequence[Cut]) -> None:
        aligned = [*map(states_of, cuts)]
        rows = np.concatenate([cut.cepstra[rows] for cut, (rows, _) in zip(cuts, aligned, strict=True)])
        states = np.concatenate([states for _, states in aligned])
        own = [rows[states == state] for state in range(STATES * len(PHONES))]
        self._means = np.array([it.sum(axis=0) / (len(it) + 1) for it in own])
        self._precisions = np.array(
            [(len(it) + 5) / (it.var(axis=0) * len(it) + 5 if len(it) else np.full(CEPSTRA, 5)) for it in own]
        )

    def __call__(self, cut: Cut) -> Floats:
        rows, states = states_of(cut)
        extended = np.pad(cut.cepstra, ((0, 0), (0, 1)), constant_values=1).astype(np.float64)
        x, precisions, matrix = extended[rows], self._precisions[states], np.eye(CEPSTRA, CEPSTRA + 1)
        inverses = np.linalg.inv(
            (x * precisions.T[..., None]).transpose(0, 2, 1) @ x + _PRIOR_ROWS * np.eye(CEPSTRA + 1)
        )
        pulls = (precisions * self._means[states]).T @ x + _PRIOR_ROWS * matrix
        for row in [*range(CEPSTRA)] * 3:  # Gales's update, a row at a time
            cofactors = np.append(np.linalg.inv(matrix[:, :-1])[:, row], 0)
            a, b = cofactors @ inverses[row] @ cofactors, cofactors @ inverses[row] @ pulls[row]
            matrix[row] = inverses[row] @ (cofactors * (np.sqrt(b * b + 4 * a * len(x)) - b) / (2 * a) + pulls[row])
        return (extended @ matrix.T).astype(np.float32)


class GmmUbm:
    def __init__(self, cuts: Sequence[Cut], dialects: Sequence[str], fmllr: Fmllr | None = None) -> None:
        self._fmllr, random = fmllr, np.random.default_rng(0)
        rows = [np.concatenate([self._rows(cut) for cut in cuts if cut.dialect == name]) for name in dialects]
        rows = [random.permutation(own)[: min(map(len, rows))] for own in rows]  # as many of each
        count = int(np.clip(sum(map(len, rows)) // _ROWS_EACH, 1, _GAUSSIANS))
        background = GaussianMixture(count, covariance_type="diag", reg_covar=1e-2, max_iter=15, random_state=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            background.fit(np.concatenate(rows))
        self._models = [deepcopy(background) for _ in dialects]
        for model, own in [*zip(self._models, rows, strict=True)] * _MAP_ROUNDS:
            shares = model.predict_proba(own)
            model.means_ = (shares.T @ own + _RELEVANCE * background.means_) / (shares.sum(axis=0) + _RELEVANCE)[
                :, None
            ]

    def _rows(self, cut: Cut) -> np.ndarray:
        return with_deltas(self._fmllr(cut) if self._fmllr else cut.cepstra)[states_of(cut)[0]]

    def scores(self, cuts: Sequence[Cut]) -> np.ndarray:
        return np.array([[model.score(rows) for model in self._models] for rows in map(self._rows, cuts)])
