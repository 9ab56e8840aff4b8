"""Scoring, the sweep and the fit, on a corpus made of the sample."""

import json
import shutil

import jiwer
import numpy as np
import pytest
import yaml
from conftest import SAMPLE_TEXT, SENTENCE_TEXT, sylcap, tools

from sylcap import Captioner
from sylcap.settings import PACKAGED_MODELS
from sylcap_tools.bench.errors import Rescorer, Scorer, bootstrap
from sylcap_tools.corpora import read_corpus


@pytest.fixture
def recipe(tmp_path, corpus):
    """The arguments that `sweep` and `fit` share. Its sources are of all three kinds."""
    (tmp_path / "talk.txt").write_text(SAMPLE_TEXT + "\nGo on.\n")
    (tmp_path / "talk.phones").write_text("aɪ | θ ɪ ŋ k # ð ə | t ɹ eɪ n\n")
    (tmp_path / "more.txt").write_text("the zebra will be here\n")
    tools("ngram", tmp_path / "more.txt", "--out", tmp_path / "more.arpa")
    sizes = dict.fromkeys(["words", "syllables", "phones", "unknown"], {"order": 3, "megabytes": 0.1, "units": 500})  # noqa: RUF024
    sources = [{"weight": 1, "files": [name]} for name in ("talk.txt", "talk.phones", "more.arpa")]
    (path := tmp_path / "recipe.yaml").write_text(yaml.safe_dump({"language": "en", "sources": sources} | sizes))
    shutil.copy(PACKAGED_MODELS / "en/pack.yaml", tmp_path)
    return [path, "--text", tmp_path, "--tuning", corpus, "--minutes", 0.01]


def test_scores_count_the_errors_that_were_planted(corpus):
    wrong = SENTENCE_TEXT.replace("train", "drain")
    (manifest := corpus / "two.tsv").write_text(f"path\ttext\na.wav\t{SENTENCE_TEXT}\na.wav\t{wrong}\n")
    figures = json.loads(tools("score", manifest, "--json").stdout)
    assert figures["words"] == pytest.approx({"errors": 100 / 24, "low": 0, "high": 100 / 12, "of": 24})
    for kind in ("phones", "syllables"):
        assert figures[kind]["errors"] == pytest.approx(100 / figures[kind]["of"])
    assert "words " not in tools("score", manifest, "--units", "syllables").stdout


def test_the_interval_holds_the_true_rate_about_95_times_in_100():
    random = np.random.default_rng(0)
    rates = [bootstrap(np.column_stack([random.binomial(20, 0.1, 80), np.full(80, 20)])) for _ in range(100)]
    assert 88 <= sum(rate.low <= 10 <= rate.high for rate in rates) < 100


def test_stored_phone_scores_give_the_same_errors(corpus):
    clips = read_corpus(corpus)[:2]
    rescorer = Rescorer(clips, "en")
    for units in ("phones", "words", "syllables"):
        assert rescorer.score(Captioner(units=units)) == Scorer(clips, "en").score(Captioner(units=units))


def test_the_sweep_writes_the_table_and_plots(tmp_path, recipe):
    filters = ["--max-phones", 1, 3, "--min-count", 2, "--review", "off"]
    table = tools("sweep", *recipe, *filters, "--out", out := tmp_path / "sweep").stdout
    rows = {(row["series"], row["value"]): row["outcome"] for row in json.loads((out / "sweep.json").read_text())}
    inventory = {key: outcome["inventory"] for key, outcome in rows.items()}
    assert inventory["max_phones", "1"] == inventory["units", "phones"] == 80
    assert 80 < inventory["min_count", "2"] < inventory["max_phones", "3"] < inventory["units", "syllables"]
    assert inventory["material", "aligned"] == 83  # the phones, and the three longer syllables of talk.phones
    assert rows["syllabification", "across-words"]["errors"]["phones"]["errors"] < 15
    assert table.count("\n") == len(rows) + 2
    assert {path.name for path in out.glob("*.png")} == {"max-phones.png", "min-count.png", "units.png"}


def test_a_fitted_folder_captions_inside_its_budget(tmp_path, recipe):
    record = json.loads(tools("fit", *recipe, "--memory", 80, "--out", out := tmp_path / "fitted").stdout)
    assert (record["setup"], (out / "review").exists()) == ("words, without the review", False)
    assert record["peak_mb"] < 80
    shown = sylcap("caption", "--sample", "--models", out, "--memory", 80).stdout
    assert jiwer.wer(SAMPLE_TEXT, " ".join(shown.lower().split())) < 0.1
    assert b"zebra" in (out / "en/words.lexicon").read_bytes()
    assert "not empty" in tools("fit", *recipe, "--memory", 80, "--out", out, status=1).stderr
    assert "smallest budget" in tools("fit", *recipe, "--memory", 50, "--out", out, status=1).stderr
