"""ARPA in and out, against KenLM on the same files."""

from math import log

import kenlm
import numpy as np
import pytest
from conftest import tools

from sylcap.errors import SylcapError
from sylcap.language.ngram import BOUNDARY, UNKNOWN, Ngram
from sylcap.settings import PACKAGED_MODELS
from sylcap_tools.language import arpa

# As other toolkits write it: no <unk>, a back-off weight on a context with no n-grams, and a trigram with no suffix.
FOREIGN = """

\\data\\
ngram 1=5
ngram 2=4
ngram 3=2

\\1-grams:
-0.7\t</s>
-99\t<s>\t-0.3
-0.5\ta\t-0.2
-0.6\tb\t0.1
-0.9\tcafé\t-0.4

\\2-grams:
-0.2\t<s> a\t-0.15
-0.3\ta b\t-0.25
-0.4\tb café\t-0.35
-0.1\tcafé </s>

\\3-grams:
-0.05\t<s> a b
-0.07\ta b a

\\end\\
"""


def sentences(seed, count, words):
    random = np.random.default_rng(seed)
    steps = (random.zipf(1.6, random.integers(1, 12)).cumsum() for _ in range(count))
    return [" ".join(words[step % len(words)] for step in row) for row in steps]


def write(path, lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def on_the_device(path, sentence):
    model, numbers = Ngram(path), {name: number for number, name in enumerate(arpa.load(path).names)}
    total, state = 0, model.start
    for unit in [*(numbers.get(word, UNKNOWN) for word in sentence.split()), BOUNDARY]:
        logp, state = model.score(state, unit)
        total += logp / log(10)
    return total


def assert_agree(folder, arpa_file, lines):
    theirs, ours = kenlm.Model(str(arpa_file)), arpa.load(arpa_file)
    expected = [theirs.score(line) for line in lines]
    assert ours.score(write(folder / "test.txt", lines)) == pytest.approx(expected, abs=1e-3)
    ours.save(folder / "model.ngram")
    for line, score in zip(lines, expected, strict=True):
        assert on_the_device(folder / "model.ngram", line) == pytest.approx(score, abs=0.02 * (len(line.split()) + 1))


@pytest.mark.parametrize(("order", "pruning"), [(2, []), (3, []), (5, []), (4, ["--megabytes", 0.01])])
def test_our_arpa_scores_as_kenlm_reads_it(tmp_path, order, pruning):
    words = [f"w{number}" for number in range(60)]
    text, out = write(tmp_path / "text.txt", sentences(0, 800, words)), tmp_path / "model.arpa"
    lines = sentences(1, 40, [*words, "unseen"])
    result = tools("ngram", text, "--order", order, *pruning, "--out", out, "--score", write(tmp_path / "t", lines))
    theirs = kenlm.Model(str(out))
    assert [*map(float, result.stdout.split())] == pytest.approx([*map(theirs.score, lines)], abs=1e-3)
    assert_agree(tmp_path, out, lines)


def test_a_foreign_arpa_scores_as_kenlm_reads_it(tmp_path):
    (path := tmp_path / "foreign.arpa").write_text(FOREIGN, encoding="utf-8")
    assert_agree(tmp_path, path, ["a b a", "a b café a", "a z", *sentences(2, 30, ["a", "b", "café"])])


def test_an_arpa_saved_on_windows_is_the_same(tmp_path):
    (tmp_path / "clean.arpa").write_text(FOREIGN, encoding="utf-8")
    (tmp_path / "typed.arpa").write_text(
        FOREIGN.replace("\t", "  ").replace("é", "e\u0301"), "utf-8-sig", newline="\r\n"
    )
    text = write(tmp_path / "text", ["a b café"])
    assert arpa.load(tmp_path / "typed.arpa").score(text) == arpa.load(tmp_path / "clean.arpa").score(text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", "not an ARPA file"),
        ("\\end\\", "", r"expected \\end"),
        ("2=4", "2=5", "line 21: expected 5 lines"),
        ("2=4", "2=3", r"expected \\3-grams"),
        ("a b a", "a b z", "'z' is not among the 1-grams"),
        ("a b a", "b b a", "not among the 2-grams"),
        ("-0.07", "nan", "not a number"),
    ],
)
def test_a_broken_arpa_is_named(tmp_path, old, new, message):
    (path := tmp_path / "bad.arpa").write_text(FOREIGN.replace(old, new), encoding="utf-8")
    with pytest.raises(SylcapError, match=f"bad.arpa.*{message}"):
        arpa.load(path)


def test_the_file_has_the_size_asked_for_even_past_16_bit_units(tmp_path):
    text = write(tmp_path / "text.txt", [f"w{n} w{n * 7 % 70_000} end" for n in range(70_000)])
    tools("ngram", text, "--megabytes", 1.5, "--out", out := tmp_path / "big.ngram")
    assert 1.2e6 < out.stat().st_size <= 1.5e6
    assert Ngram(out).size == 70_003
    assert "unigrams alone" in tools("ngram", text, "--megabytes", 0.6, "--out", out, status=1).stderr
    assert "lower one of them" in tools("ngram", text, "--order", 4, status=1).stderr


def test_a_packs_ngram_comes_out_as_arpa(tmp_path):
    tools("ngram", PACKAGED_MODELS / "en/phones.ngram", "--out", out := tmp_path / "phones.arpa")
    model = kenlm.Model(str(out))
    assert model.score("|ð ə |k æ t") > model.score("|ð k |ə t æ") + 3
