"""From corpora to what a training step sees."""

import shutil
from itertools import compress

import numpy as np
import pytest
import soundfile
import torch
from conftest import SAMPLE_TEXT, SENTENCE_TEXT, tools
from rapidfuzz.distance import Levenshtein

from sylcap.acoustics import Review
from sylcap.features import FRAME, RATE, Leveller, LogMel, level_phrase
from sylcap.phones import phone_of
from sylcap.settings import PACKAGED_MODELS
from sylcap_tools.corpora import read_corpus
from sylcap_tools.training.augment import Stage
from sylcap_tools.training.labels import UNLABELLED, load_marks, pronounce_tapes
from sylcap_tools.training.mel import UNWARPED, Spectra, level_phrases
from sylcap_tools.training.recipes import SceneRecipe, Source
from sylcap_tools.training.rooms import simulate_rooms
from sylcap_tools.training.scenes import Script
from sylcap_tools.training.tapes import load_tapes, record_tapes
from sylcap_tools.training.transcribe import transcribe_tapes

PLAN = SceneRecipe([Source("talk", "en", untranscribed_passes=1, book="book.txt")], [], 0, non_speech=0.2, rooms=2)


@pytest.fixture(scope="module")
def work(tmp_path_factory, speech, sentence):
    (talk := (folder := tmp_path_factory.mktemp("scenes")) / "talk").mkdir()
    soundfile.write(talk / "a.wav", np.pad(sentence, 20_000), RATE)
    soundfile.write(talk / "long.wav", np.tile(speech, 3), RATE)
    wrong = "purple elephants juggle enormous vegetables"
    (talk / "manifest.tsv").write_text(f"path\ttext\na.wav\t{SENTENCE_TEXT}\na.wav\t{wrong}\nlong.wav\t\n")
    (folder / "book.txt").write_text(f"{SAMPLE_TEXT.replace('coffee', 'toffee')}\n" * 4)
    record_tapes(PLAN, folder, folder, 1)
    simulate_rooms(PLAN.rooms, 0, folder)
    transcribe_tapes(PLAN, load_tapes(folder), None)
    pronounce_tapes(PLAN, folder, folder)
    return folder


def phones(marks):
    return " ".join(map(phone_of, marks[marks > 0].tolist()))


def test_torch_makes_the_boards_features(speech):
    mel, spectra = LogMel().feed(speech)[:600], Spectra()
    ours = spectra.log_mel(torch.tensor(speech[None]), 600, torch.ones(1), torch.tensor([UNWARPED]))
    np.testing.assert_allclose(level_phrases(ours)[0], level_phrase(mel), atol=2e-3)
    np.testing.assert_allclose(spectra.level_stream(ours, torch.tensor([0.5]))[0], Leveller(0.5).feed(mel), atol=2e-3)


def test_takes_are_trimmed_cut_and_labelled_only_with_what_was_said(work, sentence, speech):
    audio, text = tapes = load_tapes(work)
    assert text.takes[0].frames * FRAME < len(sentence) + RATE
    assert len(audio.takes) > 1
    assert sum(take.frames for take in audio.takes) * FRAME > 2.5 * len(speech)
    from_book, given = load_marks(tapes)
    right, wrong = np.split(given, text.edges[1:-1])
    assert phones(right).startswith("aɪ θ ɪ ŋ k ð")
    assert (wrong == UNLABELLED).all()
    assert UNLABELLED not in from_book
    assert "ʌ v t ɑ f i" in phones(from_book)  # the book's word, and not the one that was heard


def test_a_batch_is_the_same_each_time_and_its_tokens_are_what_is_heard(work):
    script = Script(PLAN, work, batch_s=30)
    stage, review = Stage(script, work, torch.device("cpu")), Review(PACKAGED_MODELS / "review")
    torch.testing.assert_close(stage.perform(script[3]), stage.perform(script[3]))
    errors, said = 0, []
    for scenes in (script[0], script[1]):
        (noisy, clean), (tokens, counts) = stage.perform(scenes, with_clean=True), scenes.tokens()
        assert noisy.isfinite().all()
        for mel, own in compress(zip(clean.numpy(), tokens.split(counts.tolist()), strict=True), scenes.labelled):
            heard = torch.tensor(review.score(mel).argmax(axis=1)).unique_consecutive()
            errors += Levenshtein.distance(phones(own).split(), phones(heard).split())
            said += own.tolist()
    assert errors < 0.2 * len(said)


def test_synthetic_speech_is_a_corpus(tmp_path):
    if not shutil.which("pico2wave"):
        assert "libttspico-utils" in tools("speak", __file__, "--voice", "fr-FR", "--out", tmp_path, status=1).stderr
        return
    (text := tmp_path / "text.txt").write_text("Oui.\n--wave=x <b>Les enfants</b> sont partis à l'école ce matin.\n")
    tools("speak", text, "--voice", "fr-FR", "--out", tmp_path / "out")
    (clip,) = read_corpus(tmp_path / "out")
    assert clip.seconds() > 2
