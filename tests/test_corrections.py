"""The choice list, and what is learnt from corrections."""

import shutil
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from conftest import SAMPLE, SAMPLE_TEXT, SENTENCE_TEXT, final_text, spoken, sylcap

from sylcap import Captioner, SylcapError
from sylcap.choices import MOST_CHOICES
from sylcap.recall import LINES, Option, Recall
from sylcap.wearer import corrections, store
from sylcap.wearer.corrections import Correction, CorrectionList
from sylcap.wearer.talkers import TalkerList


def hear(captioner, samples):
    return captioner.feed(samples) + captioner.flush()


@pytest.fixture
def heard(sentence):
    recall = Recall(captioner := Captioner())
    assert final_text(hear(captioner, sentence)) == SENTENCE_TEXT
    return captioner, recall


def test_each_word_has_other_ways_to_hear_it(heard):
    _, recall = heard
    for index, word in enumerate(words := recall.words(0)):
        options = recall.choices(0, index)
        assert 0 < len(options) == len({*options}) <= MOST_CHOICES
        assert all(it.first <= index < it.end and it.text != word for it in options)
    assert "hear" in [option.text for option in recall.choices(0, words.index("here"))]


def test_a_corrected_word_comes_out_right_next_time_until_it_is_undone():
    samples, recall = spoken("We spoke to Mister Brown", "en-us"), Recall(captioner := Captioner())
    shown = hear(captioner, samples)[-1].text.split()[-1]
    option = next(it for it in recall.choices(0, len(recall.words(0)) - 1) if it.text == "Browne")
    captioner.set_learnt(corrections=[recall.correction(0, option)])
    assert hear(captioner, samples)[-1].text.split()[-1] == option.text != shown
    captioner.set_learnt()
    assert hear(captioner, samples)[-1].text.split()[-1] == shown


def test_a_typed_name_is_learnt_stored_listed_and_undone(greeting, tmp_path):
    recall = Recall(captioner := Captioner())
    assert "Qalindra" not in hear(captioner, greeting)[-1].text
    CorrectionList().add(recall.correction(0, Option(4, len(recall.words(0)), " Qalindra, ")))
    soundfile.write(path := tmp_path / "greeting.wav", greeting, 16_000)
    assert sylcap("caption", path).stdout.endswith("friend Qalindra\n")
    assert sylcap("corrections", "list").stdout.startswith("1\tfriend [")
    assert "no correction 2" in sylcap("corrections", "undo", "1", "2").stderr and CorrectionList().ids()
    assert sylcap("corrections", "undo").returncode == 0
    assert "Qalindra" not in sylcap("caption", path).stdout
    assert "nothing to undo" in sylcap("corrections", "undo").stderr


def test_a_name_typed_over_the_wrong_word_does_not_take_its_place(heard, sentence):
    captioner, recall = heard
    index = recall.words(0).index("minutes")
    captioner.set_learnt(corrections=[recall.correction(0, Option(index, index + 1, "Kowalczyk"))])
    assert final_text(hear(captioner, sentence)) == SENTENCE_TEXT


def test_a_correction_teaches_the_talkers_profile(sentence, tmp_path):
    (text := tmp_path / "text.txt").write_text(SAMPLE_TEXT)
    sylcap("enroll", "Anna", SAMPLE, "--text", text)
    (anna,), recall = TalkerList().load(pytest.fail), Recall(captioner := Captioner())
    captioner.set_learnt([anna])
    hear(captioner, sentence)
    CorrectionList().add(recall.correction(0, Option(3, 4, "crane")))
    captioner.set_learnt([anna], CorrectionList().load(pytest.fail))
    assert np.abs(captioner.follower.learnt.talkers[0].weights - anna.weights).max() > 0.01
    captioner.set_learnt([anna])
    assert np.array_equal(captioner.follower.learnt.talkers[0].weights, anna.weights)


def test_the_line_keeps_its_capital_and_can_be_put_back(heard):
    _, recall = heard
    before = recall.words(0)
    old = recall.change(0, Option(0, 2, "we believe that"))
    assert recall.words(0) == ["We", "believe", "that", *before[2:]]
    assert recall.choices(0, 1) and recall.choices(0, 4)
    recall.restore(0, old)
    assert recall.words(0) == before


@pytest.mark.parametrize("text", ["10:30", "Привет", "l'été", "<b>x</b>", "", "a " * 25])
def test_whatever_is_typed_is_stored_and_captions_go_on(heard, sentence, text):
    captioner, recall = heard
    CorrectionList().add(recall.correction(0, Option(1, 2, text)))
    captioner.set_learnt(corrections=CorrectionList().load(pytest.fail))
    assert final_text(hear(captioner, sentence)).endswith("ten minutes")


def test_what_cannot_be_corrected_is_refused(heard, sentence):
    captioner, recall = heard
    for option, cause in [
        (Option(5, 99, "x"), "not in the line"),
        (Option(0, 1, "x" * 61), "longer"),
        (Option(0, 1, "\x1b[2J a"), "not a word"),
    ]:
        with pytest.raises(SylcapError, match=cause):
            recall.correction(0, option)
    passages = []
    captioner.listeners.append(lambda *both: passages.append(both))
    hear(captioner, sentence)
    for number in range(2, LINES + 2):
        captioner.listeners[0](replace(passages[0][0], line=number), copy(passages[0][1]))
    with pytest.raises(SylcapError, match="too old"):
        recall.choices(1, 0)
    captioner.switch(lang="fr")
    with pytest.raises(SylcapError, match="too old"):
        recall.choices(LINES, 0)


def test_corrections_keep_their_order_and_their_limit(monkeypatch):
    monkeypatch.setattr(corrections, "MOST_CORRECTIONS", 3)
    for word, now in zip("abc", [2000, 2000, 1000], strict=True):  # the clock goes back
        monkeypatch.setattr(corrections.time, "time", lambda now=now: now)
        CorrectionList().add(Correction("en", "", "x", word, "", {}))
    assert [it.right for it in CorrectionList().load(pytest.fail)] == ["a", "b", "c"]
    with pytest.raises(SylcapError, match="there can be 3"):
        CorrectionList().add(Correction("en", "", "x", "d", "", {}))


def test_what_is_corrected_in_a_talkers_line_is_theirs_alone(tmp_path):
    soundfile.write(path := tmp_path / "tom.wav", spoken(SAMPLE_TEXT, "en-us"), 16_000)
    (text := tmp_path / "text.txt").write_text(SAMPLE_TEXT)
    sylcap("enroll", "Tom", path, "--text", text)
    talkers, recall = TalkerList().load(pytest.fail), Recall(captioner := Captioner())
    tom, other = (spoken("Yesterday we spoke to Mister Brown", voice) for voice in ("en-us", "en-us+f2"))
    captioner.set_learnt(talkers)
    hear(captioner, tom)
    usual = final_text(hear(captioner, other))
    captioner.set_learnt(talkers, [recall.correction(0, Option(5, 6, "Browne"))])
    assert final_text(hear(captioner, tom)).endswith("browne")
    assert final_text(hear(captioner, other)) == usual
    assert captioner.pack.model is captioner.pack.uncorrected


def test_a_name_typed_for_one_talker_is_less_expected_from_the_next(greeting, sentence):
    shutil.copytree(Path(__file__).with_name("stored") / "talkers-1", store.folder("data"))
    (anna,), recall = TalkerList().load(pytest.fail), Recall(captioner := Captioner())
    hear(captioner, greeting)
    typed = recall.correction(0, Option(4, len(recall.words(0)), "Qalindra"))

    def expected(talker, samples):
        captioner.set_learnt([anna], [replace(typed, talker=talker)])
        hear(captioner, samples)
        return captioner.pack.own.score(captioner.pack.model.start, 1)[0]

    assert expected(anna.id, sentence) > expected(None, sentence) > expected(anna.id, greeting)
    assert hear(captioner, greeting)[-1].text.endswith("friend Qalindra")  # where it is said clearly, it still wins


def test_a_word_may_be_corrected_for_everyone_and_for_one_talker(sentence):
    shutil.copytree(Path(__file__).with_name("stored") / "talkers-1", store.folder("data"))
    (captioner := Captioner()).set_learnt(
        TalkerList().load(pytest.fail),
        [replace(it, talker=talker) for it in CorrectionList().load(pytest.fail) for talker in (it.talker, None)],
    )
    assert "the train to lundin" in final_text(hear(captioner, sentence))
