"""French: how text becomes words and sounds, how captions are written, and what the wearer is told."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
import soundfile
import soxr
from conftest import SHARED, caption, final_text, sylcap
from hypothesis import given
from hypothesis import strategies as st

import sylcap as package
from sylcap import Captioner
from sylcap.controls import Controls
from sylcap.display.formats import printable
from sylcap.display.layout import LABELS, LOW_POWER, Layout, wrap
from sylcap.display.picture import Picture
from sylcap.language.guess import Guesser
from sylcap.language.pack import Pack
from sylcap.language.spoken import Spoken
from sylcap.senses import Senses
from sylcap.settings import PACKAGED_MODELS
from sylcap_tools.bench.forgiving import Forgiver
from sylcap_tools.language.lexique import pronunciations
from sylcap_tools.language.pronounce import pronouncer

PACK = Pack(PACKAGED_MODELS, "fr", "words")
SOURCE = Path(package.__file__).parent
VOICE = Path(__file__).with_name("french.ogg")  # spoken by SVOX Pico
TEXT = "je ne sais pas si les enfants sont à l'école"


@pytest.fixture(scope="module")
def voice():
    """Synthetic, so it shows that the parts fit, and nothing about accuracy."""
    return soundfile.read(VOICE, dtype="float32")[0]


def ways(word):
    return {"".join(way) for way in pronouncer("fr").pronounce([word])[word]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Qu’a-t-il dit ?", "Qu' a -t-il dit"),
        ("C'est peut-être aujourd'hui, dit-elle.", "C' est peut-être aujourd'hui dit -elle"),
        ("A demain, M. Petit, mon coeur", "À demain monsieur Petit mon cœur"),
        ("2 000 euros et 3,5 %", "deux mille euros et trois virgule cinq pour cent"),
    ],
)
def test_text_is_split_at_elisions_and_hyphens(text, words):
    assert " ".join(pronouncer("fr").words(text)) == words


def test_the_lexicon_has_liaison_elision_and_optional_schwas():
    assert ways("les") == {"le", "lez"}
    assert ways("petit") == {"pəti", "pti", "pətit", "ptit"}
    assert ways("l'") == {"l"}
    assert ways("et") == {"e"}
    assert ways("vendredi") == {"vɑ̃dʁədi"}  # three consonants would meet
    assert ways("soldat") == {"sɔlda"}  # a singular noun does not link


def test_lexique_is_read_by_its_column_names(tmp_path):
    rows = ["ortho phon lemme cgram genre nombre freqfilms2 freqlivres infover", "oeufs 2 oeuf NOM m p 1,5 2 "]
    (path := tmp_path / "Lexique383.tsv").write_text("\r\n".join(row.replace(" ", "\t") for row in rows), "utf-8-sig")
    assert pronunciations(path) == {"œufs": [("ø",), ("ø", "z")]}


@pytest.mark.parametrize(
    ("phones", "text"),
    [
        ("b ɔ̃ ʒ u ʁ", "bon-jour"),
        ("p ə t i t", "pe-titt"),
        ("ɡ i t a ʁ", "gui-tar"),
        ("b ɔ n", "bonn"),
        ("w a z o", "oi-zo"),
        ("t ʁ a v a j", "tra-vaï"),
    ],
)
def test_respelling(phones, text):
    assert PACK.spelling.respell_word(phones.split()) == text


@given(st.lists(st.sampled_from(PACK.spelling.phones), min_size=1, max_size=10))
def test_a_respelling_reads_back_as_it_sounded(phones):
    same = {"ɔ": "o", "œ": "ø", "ɥ": "y"}  # each pair shares its letters
    back = PACK.spelling.sound_out(PACK.spelling.respell_word(phones))
    assert [same.get(phone, phone) for phone in back] == [same.get(phone, phone) for phone in phones]


def test_captions_have_apostrophes_accents_and_a_capital(voice):
    events = caption(voice, lang="fr")
    assert final_text(events) == TEXT
    assert events[-1].text.startswith("Je ")


def test_syllables_run_across_words(voice):
    text = final_text(caption(voice, lang="fr", units="syllables"))
    assert "lé-kol" in text


@pytest.mark.parametrize("options", [["--memory", 80], ["--memory", 96], ["--units", "phones", "--memory", 128]])
def test_every_budget_hears_it(options):
    result = sylcap("caption", VOICE, "--lang", "fr", "--format", "jsonl", *options)
    assert "f ɑ̃" in " ".join(json.loads(result.stdout.splitlines()[-1])["phones"])


def test_written_words_are_found_through_their_joins():
    assert Guesser(PACK).parts("Qu'a-t-il peut-être, l'Ixtlan-Zork") == [
        "qu'",
        "a",
        "-t-il",
        "peut-être",
        "l'",
        "ixtlan",
        "zork",
    ]
    spoken = Spoken(PACK)
    assert ("l", "a", "m", "i") in spoken.ways("l'ami", False)
    assert ("p", "ʁ", "ə", "m", "j", "e") in spoken.ways("1er", False)
    assert spoken.ways("%", False)[0] == ("p", "u", "ʁ", "s", "ɑ̃")


def test_a_mark_stays_with_its_word():
    text = printable("Il est là\N{NO-BREAK SPACE}?")
    assert wrap(text, lambda row: len(row) <= 9) == ["Il est", "là\N{NO-BREAK SPACE}?"]


def test_notices_and_the_status_are_in_french():
    captioner, controls, layout = Captioner(lang="fr", review="off"), Controls(), Layout(1)
    controls.complain("the panel does not work (I/O error); trying again")
    assert next(controls.attend(captioner)).message == "l'écran ne fonctionne pas (I/O error) ; nouvel essai"
    layout.take(status := Senses(captioner).status("sound"))
    assert layout.label() == "Bruit fort"
    assert next(Senses(captioner).notices(status)).message == "bruit fort"
    assert PACK.say("0.25 s of sound was missed") == "0,25 s de son perdu"
    assert PACK.say("listening to {} Mic") == "à l'écoute de { } Mic"
    assert PACK.say("something new") == "something new"


def test_everything_that_the_wearer_reads_has_its_french():
    texts = [*LABELS.values(), LOW_POWER]

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            texts.extend(value for name, value in attributes if name in ("aria-label", "placeholder"))

        def handle_data(self, data):
            texts.extend(re.findall(r"\w{2}.*\S", data))

    Reader().feed((SOURCE / "web/static/index.html").read_text())
    texts += re.findall(r'say\("([^"]+)"', "".join(path.read_text() for path in SOURCE.glob("web/static/*.js")))
    assert len(texts) > 40
    assert [text for text in texts if text not in PACK.say.table] == []


def test_each_translation_answers_to_a_message():
    """Or it has been left behind by a change of the English."""
    source = "".join(path.read_text() for path in SOURCE.rglob("*") if path.suffix in (".py", ".js", ".html"))
    for english, french in PACK.say.table.items():
        assert english.count("{}") == french.count("{}")
        assert all(part in source for part in re.split(r"\{\}|(?<=is )(?=off|stuck)|motor|button", english)), english


@pytest.mark.parametrize(("size", "mode"), [((128, 64), "1"), ((240, 240), "RGB")])
def test_french_fits_the_panels(size, mode):
    picture = Picture(size, mode)
    assert max(picture._small.getlength(PACK.say(label)) for label in LABELS.values()) < size[0] - 2 * picture._strip
    missing = picture._row("\N{SNOWMAN}").tobytes()
    assert all(picture._row(letter).tobytes() != missing for letter in "œŒÉÀçùûïÿ\N{NO-BREAK SPACE}")


def test_scoring_can_forgive_homonyms_and_unknown_words():
    count = Forgiver(PACK.lexicon, list).count
    said, shown = ["ils", "parlent", "de", "zorglub", "demain"], ["il", "parle", "de", "sort", "matin"]
    assert count(said, shown) == [(2, 5), (1, 4)]


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs real speech")
def test_real_speech():
    from jiwer import wer

    from sylcap_tools.bench.errors import normaliser

    sentences = json.loads((SHARED / "streams/fr-read.json").read_text())["utterances"][:12]
    samples, rate = soundfile.read(SHARED / "streams/fr-read.opus", dtype="float32")
    samples = soxr.resample(samples[: int(rate * sentences[-1]["end"])], rate, 16_000)
    texts = " ".join(sentence["text"] for sentence in sentences), final_text(caption(samples, lang="fr"))
    assert wer(*map(normaliser("fr"), texts)) < 0.3
