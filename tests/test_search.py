from itertools import groupby, product
from math import inf, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sylcap.language.lexicon import Lexicon
from sylcap.language.ngram import Ngram
from sylcap.language.pack import Pack, Weights
from sylcap.language.tree import Unit, lexicon_arrays
from sylcap.phones import BLANK, TOKEN_COUNT, token_of, tokens_of_word
from sylcap.search import Search
from sylcap.settings import PACKAGED_MODELS
from sylcap.wording import mark_unclear, spell, write_line
from sylcap_tools.language.backoff import estimate

A, T, INNER_T = token_of("æ", True), token_of("t", True), token_of("t")
# A word that starts another, two that sound alike, a doubled phone, and a second pronunciation.
TOY = {2: [(A,)], 3: [(A, INNER_T)], 4: [(A, INNER_T)], 5: [(T, INNER_T, INNER_T), (T,)]}
EXHAUSTIVE = Weights(language=0.7, unit_bonus=0.4, beam=1e6, width=10**6, token_beam=50, blank_cost=0.2)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    model = estimate(np.array([0, 2, 3, 5, 0, 4, 4, 2, 0, 5, 2, 3, 0, 3, 2, 2, 5, 4, 0]), 6, 3)
    model.save(folder / "ngram")
    arrays = lexicon_arrays([Unit(), Unit(), *map(Unit, TOY.values())], np.log(model.levels[0].p))
    return Lexicon({name: memoryview(array) for name, array in arrays.items()}), Ngram(folder / "ngram")


def readings(tokens, model, state):
    """Every way to read `tokens` as toy words, with its score."""
    if not tokens:
        yield 0.0, []
    for unit, variants in TOY.items():
        for rank, variant in enumerate(variants):
            if tokens[: len(variant)] == variant:
                logp, following = model.score(state, unit)
                own = EXHAUSTIVE.language * (logp + rank * log(0.5)) + EXHAUSTIVE.unit_bonus
                yield from (
                    (own + score, [unit, *units]) for score, units in readings(tokens[len(variant) :], model, following)
                )


@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(0, 6))
def test_the_search_equals_brute_force(toy, seed, frames, cut):
    lexicon, model = toy
    alphabet = [BLANK, A, T, INNER_T]
    logp = np.full((frames, TOKEN_COUNT), -inf, np.float32)
    logp[:, alphabet] = np.log(np.random.default_rng(seed).dirichlet([0.5] * 4, frames) + 1e-9)
    candidates = []
    for path in product(alphabet, repeat=frames):
        sound = float(logp[range(frames), path].sum()) - EXHAUSTIVE.blank_cost * path.count(BLANK)
        tokens = tuple(token for token, _ in groupby(path) if token != BLANK)
        candidates += [(sound + score, units) for score, units in readings(tokens, model, model.start)]

    search = Search(lexicon, model, EXHAUSTIVE, model.start)
    search.feed(logp[:cut])
    search.feed(logp[cut:])
    found = [step.unit for step in search.best()]
    assert max(score for score, units in candidates if units == found) == pytest.approx(max(candidates)[0], abs=1e-4)


def clearly(*words):
    """Scores of words said beyond doubt."""
    tokens = [token for word in words for token in tokens_of_word(word.split())]
    logp = np.full((2 * len(tokens), TOKEN_COUNT), -20, np.float32)
    logp[range(0, len(logp), 2), tokens] = logp[1::2, BLANK] = 0
    return logp


def read(logp, units="words"):
    pack = Pack(PACKAGED_MODELS, "en", units)
    search = Search(pack.lexicon, pack.model, pack.weights.review, pack.model.start)
    search.feed(logp)
    return write_line(mark_unclear(spell(search.best(), pack), logp, 0, pack.model.start, pack.unclear), True)


@pytest.mark.parametrize(
    ("units", "text"),
    [("words", "My caption"), ("syllables", "Migh kap-shun"), ("phones", "M-igh k-a-p-sh-u-n")],
)
def test_one_search_serves_all_three_units(units, text):
    assert read(clearly("m aɪ", "k æ p ʃ ə n"), units) == text


def test_an_unknown_word_comes_out_as_syllables_among_words():
    assert read(clearly("w i", "m ɛ t", "z ɑ v i p ɔɪ ʃ", "t ə d eɪ")) == "We met zah-vee-poysh today"


def test_names_and_i_have_capitals_and_common_words_do_not():
    said = ("ð ɛ n", "aɪ", "w ɪ l", "s i", "m ɛ ɹ i", "ɪ n", "p ɛ ɹ ɪ s", "ɑ n", "m ʌ n d eɪ", "ɪ f", "aɪ m", "ð ɛ ɹ")
    assert read(clearly(*said)) == "Then I will see Mary in Paris on Monday if I'm there"


def test_speech_that_fits_nothing_is_unclear_and_silence_is_nothing():
    mumble = np.full((30, TOKEN_COUNT), log(0.5 / (TOKEN_COUNT - 1)), np.float32)
    mumble[:, BLANK] = log(0.5)
    assert read(mumble) == "[unclear]"
    assert read(clearly("ð ə")[1::2]) == ""


def test_the_beam_is_bounded_however_vague_the_sound():
    pack, random = Pack(PACKAGED_MODELS, "en", "words"), np.random.default_rng(0)
    search = Search(pack.lexicon, pack.model, pack.weights.draft, pack.model.start)
    for _ in range(100):
        search.feed(np.log(random.dirichlet([0.1] * TOKEN_COUNT, 3) + 1e-12).astype(np.float32))
        assert 0 < len(search._beam) <= pack.weights.draft.width + 1
