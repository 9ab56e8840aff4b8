from math import exp, log

import numpy as np
import pocketsphinx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sylcap.errors import ModelError
from sylcap.language.ngram import BOUNDARY, Ngram
from sylcap_tools.language.backoff import estimate, mix
from sylcap_tools.language.sphinx import MODEL, SphinxTrigram

SIZE = 12


def text(seed, length=4000):
    """Each unit mostly follows from the two before it."""
    random, units = np.random.default_rng(seed), [BOUNDARY, 2]
    for _ in range(length):
        unit = (units[-1] * 3 + units[-2]) % SIZE if random.random() < 0.7 else random.integers(SIZE)
        units.append(unit or int(units[-1] == BOUNDARY))
    return np.array([*units, BOUNDARY])


def perplexity(model, units):
    keys = (units[:-2] * SIZE + units[1:-1]) * SIZE + units[2:]
    return exp(-np.log(model.probability(keys, 3)).mean())


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    model = mix([estimate(text(0), SIZE, 4), estimate(text(1, 300), SIZE, 3)], [2, 1]).pruned(4900)
    model.save(path := tmp_path_factory.mktemp("ngram") / "toy.ngram")
    return model, Ngram(path)


def test_kneser_ney_prefers_the_word_with_many_contexts():
    # 3 is as frequent as 4, but only ever follows 2.
    units = np.array([0] + [2, 3, 0] * 4 + [5, 4, 0, 6, 4, 0, 7, 4, 0, 8, 4, 0])
    unigram = estimate(units, 9, 2).levels[0].p
    assert unigram[4] > 2 * unigram[3]


def test_every_context_sums_to_one(stored):
    for model in (estimate(text(0), SIZE, 4), stored[0]):
        np.testing.assert_allclose(model.probability(np.arange(SIZE**4), 4).reshape(-1, SIZE).sum(axis=1), 1, atol=1e-6)


def test_pruning_fits_the_size_and_keeps_what_matters(tmp_path):
    full, held_out = estimate(text(0), SIZE, 3), text(2)
    small, bare = full.pruned(3900), full.pruned(2500)
    small.save(tmp_path / "small")
    assert 3700 < (tmp_path / "small").stat().st_size <= 3900
    assert len(small.levels[2].keys) < len(full.levels[2].keys) / 3
    assert perplexity(small, held_out) < 1.1 * perplexity(full, held_out) < perplexity(bare, held_out) / 2


@given(st.lists(st.integers(1, SIZE - 1), min_size=1, max_size=8))
def test_the_device_scores_as_the_workstation_does(stored, units):
    model, mapped = stored
    state, history = mapped.start, [BOUNDARY]
    for unit in [*units, BOUNDARY]:
        logp, state = mapped.score(state, unit)
        history = [*history, unit][-4:]
        key = np.array([np.polyval(history, SIZE)])
        assert logp == pytest.approx(log(model.probability(key, len(history))[0]), abs=0.05)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "damaged"),
        (lambda data: data[:-900], "damaged"),
        (lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:], "damaged"),
        (lambda data: data.replace(b'"B", 0,', b'"B", 8,'), "damaged"),
        (lambda data: data.replace(b'"format": 2', b'"format": 9'), "newer Sylcap"),
    ],
)
def test_a_damaged_file_is_named(stored, tmp_path, damage, message):
    stored[0].save(path := tmp_path / "toy.ngram")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ModelError, match=f"toy.ngram.*{message}"):
        Ngram(path)


def test_pocketsphinxs_trigram_is_read_as_pocketsphinx_reads_it():
    ours, logs = SphinxTrigram(), pocketsphinx.LogMath()
    theirs = pocketsphinx.NGramModel(pocketsphinx.Config(), logs, str(MODEL))
    for ngrams, probabilities in zip(ours.ngrams, ours.p, strict=True):
        for row in np.linspace(100, len(ngrams) - 1, 50, dtype=int):
            newest_first = [ours.words[word] for word in ngrams[row][::-1]]
            assert probabilities[row] == pytest.approx(logs.exp(theirs.prob(newest_first)), rel=1e-3)
