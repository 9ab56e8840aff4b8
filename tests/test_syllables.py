"""Phonetizing, the paper's syllables, and their pruning."""

from itertools import groupby, product

import numpy as np
import pytest
from conftest import SENTENCE_TEXT, tools
from hypothesis import given
from hypothesis import strategies as st

from sylcap.language.ngram import UNKNOWN
from sylcap.phones import BLANK, PHONES, VOWELS, phone_of, token_of
from sylcap_tools.language.align import align
from sylcap_tools.language.inventory import ACROSS_WORDS, Inventory, Pieces

tokens = st.lists(st.builds(token_of, st.sampled_from(PHONES), st.booleans()), min_size=1, max_size=30).map(bytes)


def syllabify(tmp_path, text, *options, **more):
    (path := tmp_path / "in.phones").write_bytes(text.encode())
    return tools("syllabify", path, *options, **more)


def test_the_papers_example_and_rules(tmp_path):
    cases = {
        "s k i s e p a s e s e k": "s_k_i s_e p_a s_e s_e_k",
        "s | k i | s | e | p a s e | s | e | k": "s_k_i s_e p_a s_e s_e_k",
        "a e": "a e",
        "a t e": "a t_e",
        "a k t e": "a_k t_e",
        "a k s t e": "a_k_s t_e",
        "a p l e": "a p_l_e",
        "a l p e": "a_l p_e",
        "a m j e": "a m_j_e",
        "a k s t ʁ w a": "a_k_s t_ʁ_w_a",
        "p t i t | a m i": "p_t_i t_a m_i",
        "p t i t # a m i # ʃ": "p_t_i_t a m_i ʃ",
    }
    assert syllabify(tmp_path, "\n".join(cases)).stdout.splitlines() == [*cases.values()]


def test_within_words_takes_the_longest_onset_and_stops_at_a_word(tmp_path):
    assert syllabify(tmp_path, "ə n | ɛ k s t ɹ ə", "--method", "within-words").stdout == "ə_n ɛ_k s_t_ɹ_ə\n"


def test_both_filters_write_a_pruned_syllable_in_smaller_units(tmp_path):
    text = "s k i | s e\ns e | s e k\ns k i\n"
    assert syllabify(tmp_path, text, "--max-phones", 2).stdout == "s k i s_e\ns_e s_e k\ns k i\n"
    assert syllabify(tmp_path, text, "--min-count", 2).stdout == "s_k_i s_e\ns_e s_e k\ns_k_i\n"


def test_typed_phones_equal_clean_ones_and_a_stranger_is_named(tmp_path):
    assert syllabify(tmp_path, "\ufeff G a|T o  \r\n\r\n").stdout == "ɡ_a t_o\n"
    assert "line 2: 'q'" in syllabify(tmp_path, "a\na q", status=1).stderr


@given(tokens)
def test_syllables_have_one_vowel_and_lose_nothing(said):
    syllables = ACROSS_WORDS.split(said)
    assert b"".join(syllables) == said
    vowels = [sum(phone_of(token) in VOWELS for token in syllable) for syllable in syllables]
    assert set(vowels) == {1} or vowels == [0]


@given(st.lists(tokens, min_size=1), tokens, st.integers(1, 5), st.integers(1, 3))
def test_no_pruning_makes_any_sounds_impossible(corpus, said, max_phones, min_count):
    inventory = Inventory(Pieces(corpus, ACROSS_WORDS.split), PHONES, max_phones, min_count, most=120)
    assert max(map(len, inventory.units)) <= max_phones
    assert UNKNOWN not in (units := inventory.cover(said))
    assert b"".join(inventory.units[unit] for unit in units) == said


@given(st.integers(0, 10**6), st.integers(4, 6))
def test_alignment_equals_brute_force(seed, frames):
    words = [[(1,), (2, 1)], [(1, 1), (2,)]]
    logp = np.log(np.random.default_rng(seed).dirichlet([0.5] * 3, frames) + 1e-9)
    sayings = {first + second for first, second in product(*words)}
    paths = [(logp[range(frames), path].sum(), path) for path in product(range(3), repeat=frames)]
    collapsed = [(score, tuple(token for token, _ in groupby(path) if token != BLANK)) for score, path in paths]
    best, said = max(pair for pair in collapsed if pair[1] in sayings)
    score, path = align(logp, words)
    assert (score, tuple(token for token, _ in path)) == (pytest.approx(best), said)


def test_alignment_hears_what_the_lexicon_only_lists(tmp_path, speech):
    import soundfile

    soundfile.write(tmp_path / "a.wav", speech, 16_000)
    said = "Good morning. These words appear on the screen as I say them. Would you like a cup of coffee before we go? "
    (manifest := tmp_path / "m.tsv").write_text(f"path\ttext\na.wav\t{said}{SENTENCE_TEXT}\na.wav\tSomething else\n")
    result = tools("phonetize", manifest)
    assert result.stdout.startswith("ɡ ʊ d | m ɔ ɹ n ɪ ŋ # ð i z | w ɝ d z |")
    assert (result.stdout.count("\n"), result.stdout.count("#")) == (1, 3)
    assert "1 left out: the text is not what was said" in result.stderr
    assert tools("phonetize", manifest, "--by-lexicon").stdout.endswith("\ns ʌ m θ ɪ ŋ | ɛ l s\n")


def test_plain_text_is_phonetized_by_the_lexicon(tmp_path):
    (text := tmp_path / "talk.txt").write_text("2 cats.\n\nSit!\n")
    assert tools("phonetize", text).stdout == "t u | k æ t s\ns ɪ t\n"
