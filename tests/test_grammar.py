"""The grammar pass."""

import json
import re
import shutil

import numpy as np
import pytest
import yaml
from conftest import SHARED, tools
from hypothesis import given
from hypothesis import strategies as st

from sylcap.errors import SylcapError
from sylcap.language.pack import Pack
from sylcap.lines import Pace, hear
from sylcap.phones import BLANK, TOKEN_COUNT
from sylcap.settings import PACKAGED_MODELS
from sylcap.wording import Phrase
from sylcap_tools.grammar.homophones import expand
from sylcap_tools.grammar.rules import Rules, forms_of
from sylcap_tools.language.pronounce import pronouncer

PACK = Pack(PACKAGED_MODELS, "fr", "words")
RULES = (PACKAGED_MODELS / "fr/grammar.yaml").read_text()


def sentence(text):
    return expand([text], pronouncer("fr"), PACK.lexicon, 99)[0]


def mended(text):
    wrong = sentence(text)
    return PACK.grammar.mend(PACK.model, wrong.lattice, wrong.units, ending=1)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (
            "Les conditions sont très durs mais le pays, devenue indéfendable, les acceptent.",
            "Les conditions sont très dures mais le pays, devenu indéfendable, les accepte.",
        ),
        (
            "Le fait que le héros de chacun des trois romans soient différents et révélateurs.",
            "Le fait que le héros de chacun des trois romans soit différent est révélateur.",
        ),
        (
            "Ce document est a faire signé recto et verso par le propriétaire et par le gestionnaire.",
            "Ce document est à faire signer recto et verso par le propriétaire et par le gestionnaire.",
        ),
    ],
)
def test_the_papers_sentences(wrong, right):
    assert mended(wrong) == sentence(right).units


@pytest.mark.parametrize(
    "text",
    [
        "Les voisins de ma tante [travaille>travaillent] à la poste",
        "La lettre de mes parents est [arrivés>arrivée] hier",
        "Où sont [passé>passées] mes lunettes",
        "Vous [chanter>chantez] bien",
        "Il faut le [ranger>ranger] avant de [mangé>manger]",
        "Mon frère [à>a] acheté une voiture",
        "Les élèves [on>ont] fini et ils [son>sont] partis",
        "Elle [ce>se] lave les mains",
        "Le chien du fermier [et>est] malade",
    ],
)
def test_each_kind_of_error(text):
    wrong, right = (re.sub(r"\[(\w+)>(\w+)\]", side, text) for side in (r"\1", r"\2"))
    assert mended(wrong) == sentence(right).units


@pytest.mark.parametrize("text", ["Il dormait", "Ils dormaient", "Je suis fatiguée", "Je suis fatigué"])
def test_what_could_be_right_is_kept(text):
    assert mended(text) == sentence(text).units


@given(st.lists(st.integers(2, 3000), min_size=1, max_size=25))
def test_a_word_is_only_swapped_for_one_that_sounds_the_same(units):
    nodes = [PACK.lexicon.nodes_of(PACK.lexicon.written(unit))[0] for unit in units]
    lattice = [*map(PACK.lexicon.words_at, nodes)]
    for picks in PACK.grammar.weigh(PACK.model, lattice):
        assert sum(pick.chance for pick in picks) == pytest.approx(1)
    for node, unit in zip(nodes, PACK.grammar.mend(PACK.model, lattice, units, 0.5), strict=True):
        assert node in PACK.lexicon.nodes_of(PACK.lexicon.written(unit))


def test_a_line_agrees_with_the_line_before_it():
    def heard(before):
        tokens = [token for word in ("travaille", "beaucoup") for token in PACK.lexicon.ways_to_say(word)[0]]
        logp = np.full((2 * len(tokens), TOKEN_COUNT), -30, np.float32)
        logp[range(len(logp)), [frame for token in tokens for frame in (token, BLANK)]] = 0
        phrase = Phrase(0, logp, PACK.model.start, (), True, tuple(sentence(before).units))
        return hear(phrase, logp, PACK, PACK.weights.review, Pace()).words[0].text

    assert heard("ce matin mes amis") == "travaillent"
    assert heard("ces derniers jours mon ami") == "travaille"


def test_forms_agree_if_they_share_one():
    assert forms_of("fs") & forms_of("3")
    assert not forms_of("fs") & forms_of("m,p")
    assert (forms_of("any"), forms_of("none")) == (2**12 - 1, 0)


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [("go: late", "go: later", "'later'"), ("group & word", "group + word", "group + word")],
)
def test_a_mistake_in_the_rules_is_named(tmp_path, old, new, named):
    (path := tmp_path / "grammar.yaml").write_text(RULES.replace(old, new, 1))
    with pytest.raises(SylcapError) as error:
        Rules(path)
    assert named in str(error.value)


def test_a_pack_is_built_with_a_grammar_that_mends_what_its_ngram_cannot(tmp_path):
    nouns = {"chat": "Sa", "chien": "Sj5", "voisin": "vwaz5", "garçon": "gaRs§", "lapin": "lap5", "cousin": "kuz5"}
    rows = [
        f"{noun}{s} {sounds} {noun} NOM m {number} 9 9 "
        for noun, sounds in nouns.items()
        for s, number in ("sp", ["", "s"])
    ]
    rows += ["mange m@Z manger VER   9 9 ind:pre:3s;", "mangent m@Z manger VER   9 9 ind:pre:3p;"]
    rows += [f"{word} {sounds} {word} ART   9 9 " for word, sounds in (("le", "l°"), ("les", "le"), ("du", "dy"))]
    head = "ortho phon lemme cgram genre nombre freqfilms2 freqlivres infover"
    (tmp_path / "lexique.tsv").write_text("\n".join([head, *rows]).replace(" ", "\t"))
    forms = ("le {} du {} du {} mange", "les {}s du {} du {} mangent")
    lines = [form.format(a, b, c) for form in forms for a in nouns for b in nouns for c in nouns]
    (tmp_path / "text.txt").write_text("\n".join(lines))
    recipe = {
        "language": "fr",
        "lexique": "lexique.tsv",
        "held_out": 0.5,
        "sources": [{"weight": 1, "files": ["text.txt"]}],
    }
    recipe |= {name: {"order": 3, "megabytes": 1} for name in ("words", "syllables", "phones", "unknown")}
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    for name in ("pack.yaml", "grammar.yaml", "messages.yaml"):
        shutil.copy(PACKAGED_MODELS / "fr" / name, tmp_path)
    tools("pack", tmp_path / "recipe.yaml", "--text", tmp_path, "--out", tmp_path / "fr")
    figures = json.loads(tools("homophones", tmp_path / "text.txt", "--models", tmp_path).stdout)
    assert figures["errors_with_ngram"] > 5
    assert figures["errors_with_grammar"] == 0
    assert Pack(tmp_path, "fr", "words").say("Paused") == "En pause"


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the texts")
def test_the_rules_hold_on_held_out_text():
    figures = json.loads(tools("homophones", SHARED / "data/text", "--words", 5000).stdout)
    assert figures["errors_removed"] > 20
    assert figures["changes_right"] > 80
