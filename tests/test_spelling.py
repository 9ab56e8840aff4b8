import pytest
from hypothesis import given
from hypothesis import strategies as st

from sylcap.errors import SylcapError
from sylcap.language.pack import Pack
from sylcap.phones import VOWELS
from sylcap.settings import PACKAGED_MODELS
from sylcap_tools.language.pronounce import closest_saying, pronouncer

SPELLING = Pack(PACKAGED_MODELS, "en", "phones").spelling


@pytest.mark.parametrize(
    ("phones", "text"),
    [
        ("k æ p ʃ ə n", "kap-shun"),
        ("ɛ k s t ɹ ə", "ek-stru"),
        ("θ æ ŋ k s", "thanks"),
        ("k ɑ ɹ", "kar"),
        ("æ t h", "at'h"),
    ],
)
def test_respelling(phones, text):
    assert SPELLING.respell(SPELLING.syllabify(phones.split())) == text


@given(st.lists(st.sampled_from(SPELLING.phones), min_size=1, max_size=12))
def test_any_phones_come_back_from_their_respelling(phones):
    syllables = SPELLING.syllabify(phones)
    assert all(sum(phone in VOWELS for phone in syllable) == bool(VOWELS & set(phones)) for syllable in syllables)
    assert SPELLING.sound_out(SPELLING.respell(syllables).upper()) == tuple(phones)


def test_every_pair_of_phones_comes_back():
    pairs = [(first, second) for first in SPELLING.phones for second in SPELLING.phones]
    assert [SPELLING.sound_out(SPELLING.respell([pair])) for pair in pairs] == pairs


def test_letters_that_spell_no_sound_are_named():
    with pytest.raises(SylcapError, match="'x'"):
        SPELLING.sound_out("boox")


def test_text_is_split_into_words_as_said():
    said = pronouncer("en").words("Mister O’Neil paid $21 on the 3rd, in 1984 -- you 're OK?")
    assert " ".join(said) == "Mr O'Neil paid twenty one dollars on the third in nineteen eighty four you're okay"


def test_unknown_words_are_guessed_and_french_links():
    assert pronouncer("en").pronounce(["blorfed"]) == {"blorfed": [("b", "l", "ɔ", "ɹ", "f", "t")]}
    assert pronouncer("fr").pronounce(["les"]) == {"les": [("l", "e"), ("l", "e", "z")]}


def test_the_pronunciation_that_was_heard_is_chosen():
    assert closest_saying([["ab", "ax"], ["c"], ["de", "dy"]], "axcd") == list("axcde")
