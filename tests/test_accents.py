"""Cover symbols, accents' rules, and captions in an accent."""

import json
import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from conftest import SAMPLE, SHARED, caption, final_text, spoken, sylcap, tools
from hypothesis import given
from hypothesis import strategies as st

from sylcap import Captioner, Settings, SylcapError
from sylcap.accents.rules import Accent
from sylcap.language.pack import Pack, installed_accents
from sylcap.phones import PHONES, phone_of
from sylcap.settings import PACKAGED_MODELS

ENGLISH = US, SOUTH, NORTH, SCOTS = "en-US", "en-GB", "en-GB-north", "en-GB-scotland"


@cache
def pack(lang):
    return Pack(PACKAGED_MODELS, lang, "words")


def forms(word, lang="en"):
    lexicon = pack(lang).lexicon
    covered = [form for form, other in pack(lang).covers[lexicon.units_written(word)[0]].forms if not other]
    return covered or [tuple(map(phone_of, way)) for way in lexicon.ways_to_say(word)]


def say(word, name):
    accent = Accent(pack(name[:2]).folder, name)
    return accent.say(accent.forms(word, forms(word, name[:2]))[0])


@pytest.mark.parametrize(
    ("one", "other", "where"),
    [
        ("pass", "gas", {US, NORTH, SCOTS}),
        ("harm", "calm", {SOUTH, NORTH}),
        ("shoot", "put", {SCOTS}),
        ("horse", "hoarse", {US, SOUTH, NORTH}),
        ("cut", "put", {NORTH}),
        ("bother", "father", {US}),
    ],
)
def test_words_rhyme_only_in_some_accents(one, other, where):
    assert {name for name in ENGLISH if say(one, name)[1:] == say(other, name)[1:]} == where


@pytest.mark.parametrize(
    ("word", "name", "phones"),
    [
        ("goat", SOUTH, "ɡ əʊ t"),
        ("pot", SOUTH, "p ɒ t"),
        ("hurt", SOUTH, "h ɜ t"),
        ("far", SOUTH, "f ɑ"),
        ("tomato", NORTH, "t ə m ɑ t oʊ"),
        ("petit", "fr-CA", "p ə ts i"),
        ("vide", "fr-CA", "v ɪ d"),
        ("vise", "fr-CA", "v i z"),
        ("dur", "fr-CA", "dz y ʁ"),
        ("lune", "fr-CA", "l ʏ n"),
        ("route", "fr-CA", "ʁ ʊ t"),
        ("fête", "fr-CA", "f ɜ t"),
    ],
)
def test_the_papers_pronunciations(word, name, phones):
    assert " ".join(say(word, name)) == phones


@pytest.mark.parametrize(("one", "other"), [("fête", "faites"), ("maître", "mettre"), ("brin", "brun")])
def test_canada_keeps_contrasts_that_france_has_lost(one, other):
    assert say(one, "fr-FR") == say(other, "fr-FR")
    assert say(one, "fr-CA") != say(other, "fr-CA")


@given(st.sampled_from(["en", "fr"]), st.integers(2, 60_000))
def test_the_base_accent_gives_back_the_dictionary(lang, unit):
    word, base = pack(lang).lexicon.written(unit), pack(lang).covers.base
    listed = {tuple(map(phone_of, way)) for way in pack(lang).lexicon.ways_to_say(word)}
    assert {*map(base.expand, forms(word, lang))} == listed


@given(st.sampled_from(ENGLISH), st.integers(2, 4999))
def test_the_search_listens_for_what_the_rules_give(name, unit):
    accent, word = Accent(pack("en").folder, name), pack("en").lexicon.written(unit)
    heard = {tuple(map(phone_of, way)) for way in pack("en").lexicon.in_accent(name).ways_to_say(word)}
    assert {accent.heard(form) for form in accent.forms(word.lower(), forms(word))} - {()} <= heard
    assert {phone for way in heard for phone in way} <= {*PHONES}


def test_an_accent_sets_spelling_vocabulary_and_phones():
    samples = spoken("My mum is in the town centre. Take the lift to the second floor.", "en-gb-x-rp")
    events = caption(samples, accent="en-GB")
    assert final_text(events) == "my mum is in the town centre take the lift to the second floor"
    assert [event for event in events if event.final][-1].phones[-3:] == ("f", "l", "ɔ")
    assert {event.accent for event in events} == {"en-GB"}
    assert "my mom is in the town center" in final_text(caption(samples, accent="en-US"))


def test_an_accent_keeps_capitals_marks_and_the_wearers_words():
    (british := Pack(PACKAGED_MODELS, "en", "words")).use_accent(SOUTH)
    assert british.writing.write("Color,", ("k", "ʌ", "l", "ɝ")) == ("Colour,", ("k", "ʌ", "l", "ə"))
    assert british.writing.write("check", ("tʃ", "ɛ", "k"))[0] == "check"
    assert british.writing.write("elevator", ("l", "ɪ", "f", "t"))[0] == "lift"
    (captioner := Captioner(accent=SOUTH)).set_words({"Center": None})
    events = captioner.feed(spoken("He works at the Center", "en-us")) + captioner.flush()
    assert events[-1].text.endswith("Center")


def test_a_french_accent_implies_the_language(tmp_path):
    events = caption(samples := spoken("Il travaille dans un dépanneur", "fr"), accent="fr_ca")
    assert final_text(events).endswith("dépanneur")
    assert "dépanneur" not in final_text(caption(samples, accent="fr-FR"))
    (path := tmp_path / "settings.yaml").write_text("Accent: FR-ca\n")
    assert Settings.load(path).lang == "fr"
    assert Captioner(Settings.load(path), lang="en", review="off").pack.accent is None


def test_a_wrong_accent_is_named():
    assert Captioner(accent="en-UK", review="off").pack.accent == SOUTH
    assert "did you mean 'en-gb-scotland'" in sylcap("caption", "--sample", "--accent", "scotland").stderr
    assert "not an accent of" in sylcap("caption", "--sample", "--accent", "fr-CA", "--lang", "en").stderr


def test_auto_switches_between_lines_and_back(speech):
    phrases = (PACKAGED_MODELS / "en/phrases.txt").read_text().splitlines()
    events = caption(np.concatenate([spoken(" ".join(phrases[:4]), "en-gb-x-rp"), speech]), accent="auto")
    finals = [event for event in events if event.final]
    assert (finals[0].accent, finals[3].accent, finals[-1].accent) == (None, SOUTH, US)
    assert all(event.accent == final.accent for final in finals for event in events if event.line == final.line)


def test_auto_says_when_it_cannot_work():
    result = sylcap("caption", SAMPLE, "--accent", "auto", "--review", "off", "--format", "jsonl")
    assert "accents are not being recognised" in json.loads(result.stdout.splitlines()[0])["message"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rules: [t to ts]", "is not a rule"),
        ("rules: [t > q]", "'q' is not a phone"),
        ("rules: [t > d / V]", "needs a _"),
        ("heard_as: {ɒ: o o q}", "not one of Sylcap's phones"),
    ],
)
def test_a_wrong_rule_is_named(tmp_path, text, cause):
    (tmp_path / "accents").mkdir()
    (tmp_path / "accents/mine.yaml").write_text(f"title: Mine\nsymbols: {{}}\n{text}\n")
    with pytest.raises(SylcapError, match=cause):
        Accent(tmp_path, "mine")


def test_a_new_accent_is_a_file(tmp_path):
    shutil.copytree(PACKAGED_MODELS / "en/accents", (folder := tmp_path / "en") / "accents")
    for path in Path(__file__).parent.glob("stored/pack-1/*"):
        shutil.copy(path, folder)
    symbols = (PACKAGED_MODELS / "en/covers.yaml").read_text()
    (folder / "covers.yaml").write_text(symbols[: symbols.index("british_words")])
    (folder / "accents/en-x.yaml").write_text("title: X\nlike: en-GB\nsymbols: {}\nrules: [ð > d]\n")
    with pytest.raises(SylcapError, match="built without en-x"):
        Pack(tmp_path, "en", "words").use_accent("en-x")
    tools("accents", folder)
    (built := Pack(tmp_path, "en", "words")).use_accent("en-x")
    assert built.lexicon.accents == installed_accents(folder)
    assert ("d", "ə") in [tuple(map(phone_of, way)) for way in built.lexicon.ways_to_say("the")]
    assert ("d", "ə") not in [
        tuple(map(phone_of, way)) for way in Pack(tmp_path, "en", "words").lexicon.ways_to_say("the")
    ]


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs Britfone")
def test_southern_british_agrees_with_britfone():
    rows = tools("britfone", next(SHARED.glob("data/lexicons/britfone*"))).stdout.splitlines()[2:]
    agreement = {row.split()[1]: float(row.split()[3]) for row in rows}
    assert agreement[SOUTH] > 85 > agreement[NORTH] > agreement[US]
