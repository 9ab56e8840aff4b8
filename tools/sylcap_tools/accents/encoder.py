"""Trains the recognisers that run on the board, on the review encoder's frames."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

from sylcap.accents.contrasts import Contrasts, Tally, vectors_at
from sylcap.accents.reading import Text
from sylcap.accents.recogniser import recogniser_arrays
from sylcap.accents.rules import Accent
from sylcap.errors import SylcapError
from sylcap.evidence import Evidence
from sylcap.language.arrays import save_arrays
from sylcap.language.spoken import Spoken
from sylcap.phones import VOWELS
from sylcap_tools.accents.cuts import FOLDS, Cut, Cutter, balanced_weights

_Sounds = list[tuple[str, int]]

_WHITENING, _LEAST_VARIANCE = 0.25, 0.05  # a power of the covariance; and a share of the mean variance
_RIDGE = 1.5  # against the mean square of the features
_QUALITIES = 12  # dimensions of the vowel space


def _vectors(cuts: Sequence[Cut], sounds: Sequence[_Sounds], names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    kept = [[(names.index(name), frame) for name, frame in own if name in names] for own in sounds]
    vectors = [vectors_at(cut.frames, [at for _, at in own]) for cut, own in zip(cuts, kept, strict=True)]
    return np.concatenate(vectors), np.array([number for own in kept for number, _ in own])


def fit_contrasts(
    cuts: Sequence[Cut], sounds: Sequence[_Sounds], names: Sequence[str], dialects: Sequence[str]
) -> Contrasts:
    """Ridge regression on each sound's contrasts, then a scale and a threshold from speakers that it did not hear."""
    vectors, numbers = _vectors(cuts, sounds, names)
    usual = np.array(
        [vectors[numbers == it].sum(axis=0) / ((numbers == it).sum() + 1) for it in range(len(names))], "f"
    )
    variances, axes = np.linalg.eigh(np.cov((vectors - usual[numbers]).T))
    whitening = np.float32(axes * (variances + _LEAST_VARIANCE * variances.mean()) ** -_WHITENING)
    tallies = (Tally(names, usual.shape[1]).add(own, cut.frames) for cut, own in zip(cuts, sounds, strict=True))
    features = np.array([(tally.contrasts(usual) @ whitening).ravel() for tally in tallies], np.float32)
    labels, shares = np.array([dialects.index(cut.dialect) for cut in cuts]), balanced_weights(cuts)
    ridge, targets = (
        Ridge(_RIDGE * float(np.square(features).sum(axis=1).mean())),
        np.eye(len(dialects), dtype="f")[labels],
    )
    folds = StratifiedGroupKFold(FOLDS).split(labels, labels, [cut.speaker for cut in cuts])
    unheard = cross_val_predict(ridge, features, targets, cv=[*folds], params={"sample_weight": shares})
    scale = LogisticRegression(C=100).fit(unheard, labels, shares)
    ridge.fit(features, targets, shares)
    slopes, biases = scale.coef_, scale.intercept_
    if len(dialects) > 2:  # with two, they are against the first already
        slopes, biases = slopes[1:] - slopes[0], biases[1:] - biases[0]
    weights = (slopes @ ridge.coef_).reshape(-1, *usual.shape) @ whitening.T
    return Contrasts(names, usual, weights, slopes @ ridge.intercept_ + biases)


class EncoderStates:
    def __init__(self, cuts: Sequence[Cut], dialects: Sequence[str], phones: Sequence[str]) -> None:
        self.contrasts = fit_contrasts(cuts, [cut.sounds for cut in cuts], phones, dialects)

    def scores(self, cuts: Sequence[Cut]) -> np.ndarray:
        tallies = (self.contrasts.tally().add(cut.sounds, cut.frames) for cut in cuts)
        return np.array([*map(self.contrasts.score, tallies)])


def train_recogniser(cuts: Sequence[Cut], dialects: list[str], cutter: Cutter, path: Path) -> None:
    pack, spoken, base = cutter.pack, Spoken(cutter.pack), cutter.pack.covers.base
    if foreign := {*dialects} - {*pack.lexicon.accents}:
        raise SylcapError(f"{min(foreign)!r} is not one of the pack's accents; name the dialects with --labels")
    read, sounds = [], []
    for cut in cuts:
        text = Text(cut.text, pack, spoken)
        if (found := Evidence(cut.logp).find(text.ways(0, len(text)))).fits:
            read.append(cut)
            sounds.append([*text.sounds(0, found.words)])
    if {cut.dialect for cut in read} != {*dialects}:
        raise SylcapError("each dialect needs clips with the text that was said")
    # A symbol that is no vowel counts if some accent drops it, as r after a vowel, since that colours the vowel.
    accents = [Accent(pack.folder, name) for name in pack.lexicon.accents]
    dropped = {name for accent in accents for name, phones in accent.symbols.items() if not phones}
    vowels = [phone for phone in pack.spelling.phones if phone in VOWELS]
    names = [*vowels, *(name for name, (phone,) in base.symbols.items() if phone in VOWELS or name in dropped)]
    own = [index for index, cut in enumerate(read) if cut.dialect == base.name] or [*range(len(read))]
    plain = [[(base.expand([name])[0], frame) for name, frame in sounds[index]] for index in own]
    qualities = LinearDiscriminantAnalysis("eigen", shrinkage=0.02).fit(
        *_vectors([read[it] for it in own], plain, vowels)
    )
    heard = EncoderStates(cuts, dialects, pack.spelling.phones).contrasts
    space, contrasts = qualities.scalings_[:, :_QUALITIES], fit_contrasts(read, sounds, names, dialects)
    save_arrays(path, recogniser_arrays(cutter.review.checksum or "", dialects, heard, contrasts, space))
