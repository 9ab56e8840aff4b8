"""The tools from their command line, on a corpus made of the sample."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch
import yaml
from conftest import SAMPLE_TEXT, SENTENCE_TEXT, caption, final_text, small_whisper, tools

from sylcap.features import RATE
from sylcap.settings import PACKAGED_MODELS
from sylcap_tools.bench.score import score
from sylcap_tools.bench.stream import Utterance

TWO_PROCESSES = ["-m", "torch.distributed.run", "--master-addr", "127.0.0.1", "--nproc-per-node", "2"]


def write_recipe(folder, name, steps, **changes):
    recipe = yaml.safe_load((PACKAGED_MODELS / name / "recipe.yaml").read_text()) | changes
    recipe |= {"whisper": str(folder / "whisper"), "head": {"width": 64, "blocks": 1}}
    recipe["schedule"] = {"steps": steps, "batch_s": 16, "head_rate": 0.01, "encoder_rate": 0.001, "warmup": 2}
    (folder / name).mkdir(exist_ok=True)
    (path := folder / name / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    return path


def errors(result):
    return json.loads(result.stdout.partition("errors:")[2])["talk"]


def test_training_learns_resumes_exports_and_captions(tmp_path, corpus, sentence):
    small_whisper(tmp_path / "whisper")
    (noise := tmp_path / "data/noise").mkdir()
    soundfile.write(noise / "n.wav", np.random.default_rng(0).normal(0, 0.1, RATE), RATE)
    (noise / "manifest.tsv").write_text("path\ttext\nn.wav\t\n")
    speech = [{"corpus": "talk", "language": "en", "passes": 6, "untranscribed_passes": 1}]
    scenes = {"speech": speech, "noise": ["noise"], "held_out": 0.3, "non_speech": 0.1, "rooms": 2}
    review, work = write_recipe(tmp_path, "review", 2, scenes=scenes), ["--work", tmp_path / "work"]
    tools("scenes", review, "--data", tmp_path / "data", "--jobs", 1, *work)
    untrained = errors(tools("train", review, *work))

    resumed = tools("train", write_recipe(tmp_path, "review", 300, scenes=scenes), *work, launcher=TWO_PROCESSES)
    assert "2/300" in resumed.stderr
    assert errors(resumed) < untrained / 2
    figures = json.loads(tools("export", review, "--check", *work).stdout)
    assert figures["int8"]["talk"] == pytest.approx(figures["float"]["talk"], abs=5)

    draft = write_recipe(tmp_path, "draft", 4)
    tools("train", draft, *work, launcher=TWO_PROCESSES)
    tools("export", draft, *work)
    trained = torch.load(tmp_path / "work/draft.pt")["weights"]
    (tmp_path / "work/draft.pt").unlink()
    (tmp_path / "work/review.pt").unlink()
    tools("train", write_recipe(tmp_path, "draft", 1), "--from-shipped", *work)
    torch.testing.assert_close(torch.load(tmp_path / "work/draft.pt")["weights"], trained, atol=0.012, rtol=0)

    shutil.copytree(PACKAGED_MODELS / "en", tmp_path / "en")
    shutil.copytree(PACKAGED_MODELS / "draft", tmp_path / "draft", dirs_exist_ok=True)
    assert caption(sentence, models=tmp_path)[-1].final


def test_a_pack_built_from_text_captions_that_text(tmp_path, speech):
    for name in ("draft", "review"):
        shutil.copytree(PACKAGED_MODELS / name, tmp_path / name)
    (tmp_path / "talk.txt").write_text(SAMPLE_TEXT.replace("london", "London").replace(" ten ", " 10 ") + "\nGo on.\n")
    size = {"order": 3, "megabytes": 1}
    recipe = {"language": "en", "sources": [{"weight": 1, "files": ["talk.txt"]}]}
    (tmp_path / "recipe.yaml").write_text(
        yaml.safe_dump(recipe | dict.fromkeys(["words", "syllables", "phones", "unknown"], size))
    )
    shutil.copy(PACKAGED_MODELS / "en/pack.yaml", tmp_path)
    tools("pack", tmp_path / "recipe.yaml", "--text", tmp_path, "--out", tmp_path / "mine")
    events = caption(speech, models=tmp_path, lang="mine")
    assert final_text(events) == SAMPLE_TEXT
    assert "to London" in events[-1].text
    assert "mor-ning" in final_text(caption(speech, models=tmp_path, lang="mine", units="syllables"))


def test_scores_match_a_case_worked_by_hand():
    texts = [(1.1, "the"), (2.2, "the cap"), (3.3, "the cat sat"), (5.0, "the cat sang")]
    events = [{"at": at, "line": 0, "final": at == 5, "text": text} for at, text in texts]
    figures = score([Utterance("The cat sat.", ["the", "cat", "sat"], [1.0, 2.0, 3.0])], events)
    expected = {"word_errors": 100 / 3, "phone_errors": 100 / 8, "rewrites": 2 / 3}
    assert figures == pytest.approx(expected | {"delay_median_ms": 700, "delay_mean_ms": 700, "final_delay_ms": 3500})


@pytest.mark.parametrize("pacing", [[], ["--real-time"]])
def test_bench_measures_both_engines(corpus, pacing):
    figures = json.loads(tools("bench", corpus, "--minutes", 0.05, "--json", *pacing).stdout)
    assert figures["sylcap"]["word_errors"] == 0
    assert figures["pocketsphinx"]["word_errors"] < 60
    assert all(engine[key] > 0 for engine in figures.values() for key in ("cpu", "peak_mb", "final_delay_ms"))


def test_bench_aligns_and_scores_french(tmp_path):
    voice = Path(__file__).with_name("french.ogg")
    (tmp_path / "manifest.tsv").write_text(f"path\ttext\n{voice}\tJe ne sais pas si les enfants sont à l’école.\n")
    figures = json.loads(tools("bench", tmp_path, "--lang", "fr", "--json").stdout)["sylcap"]
    assert figures["word_errors"] == 0
    assert 0 < figures["delay_mean_ms"] < figures["final_delay_ms"]
    assert "words but homonyms and unknown" in tools("score", tmp_path, "--lang", "fr", "--forgive").stdout


def test_errors_are_sorted_by_cause(corpus):
    text = SENTENCE_TEXT.replace("london", "zorblax").replace("train", "boat")
    (corpus / "manifest.tsv").write_text(f"path\ttext\na.wav\t{text}\n")
    causes, word = json.loads(tools("causes", corpus).stdout), round(100 / len(text.split()), 2)
    assert {cause: errors for cause, errors in causes.items() if errors} == pytest.approx(
        {"all": 2 * word, "missing word": word, "acoustics": word}, abs=0.02
    )
