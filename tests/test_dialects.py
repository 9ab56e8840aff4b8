"""The experiments on accents and talkers, on a small synthetic corpus."""

import json

import numpy as np
import pytest
import soundfile
from conftest import spoken, tools

from sylcap import Caption
from sylcap.accents.recogniser import Recogniser
from sylcap.acoustics import Review
from sylcap.settings import PACKAGED_MODELS
from sylcap_tools.accents.acoustic import Fmllr
from sylcap_tools.accents.cuts import CEPSTRA, Cut
from sylcap_tools.bench.detection import equal_error
from sylcap_tools.bench.turns import Said, score_turns

PHRASES = (PACKAGED_MODELS / "en/phrases.txt").read_text().splitlines()
LABELS = PACKAGED_MODELS / "en/labels/accents.yaml"


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dialects")
    for name, variants in {"train": ["m1", "m2", "f1", "f2"], "test": ["m3", "f3"]}.items():
        rows = ["path\tspeaker\taccent\ttext\n"]
        for voice, variant in [(voice, it) for voice in ("en-us", "en-gb-x-rp") for it in variants]:
            for number, text in enumerate(PHRASES[:3] if name == "train" else PHRASES[3:7]):
                soundfile.write(folder / f"{voice}{variant}{number}.wav", spoken(text, f"{voice}+{variant}"), 16_000)
                rows.append(f"{voice}{variant}{number}.wav\t{voice}{variant}\t{voice}\t{text}\n")
        (folder / f"{name}.tsv").write_text("".join(rows))
    return folder / "train.tsv", folder / "test.tsv"


def rows_of(result):
    return {cells[0]: cells[1:] for row in result.stdout.splitlines() if (cells := row.strip("| ").split(" | "))[1:]}


def test_five_recognisers_are_compared(corpora, tmp_path):
    rows = rows_of(tools("dialects", corpora[0], "--test", corpora[1], "--plot", tmp_path / "det.png"))
    assert {"PRLM", "GMM-UBM", "GMM-UBM, fMLLR", "Discriminative phonotactics"} < rows.keys()
    assert rows["Equal error rate, %"][:2] == ["3 s", "10 s"]
    assert rows["Encoder states"][1].startswith("0.0")
    assert any(name.startswith("[") for name in rows) and (tmp_path / "det.png").stat().st_size > 10_000


def test_test_speakers_are_never_trained_on(corpora):
    assert "fewer than 4 speakers" in tools("dialects", corpora[0], "--test", corpora[0], status=1).stderr


def test_the_boards_recogniser_is_trained(corpora, tmp_path):
    (tmp_path / "accents").mkdir()
    out = tmp_path / "accents/recogniser.arrays"
    assert (
        "not one of the pack's accents"
        in tools("recogniser", corpora[0], "--held-out", 0, "--out", out, status=1).stderr
    )
    tools("recogniser", corpora[0], "--labels", LABELS, "--held-out", 0, "--out", out)
    recogniser = Recogniser(tmp_path, Review(PACKAGED_MODELS / "review").checksum)
    assert recogniser.dialects == ["en-US", "en-GB"] and "BATH" in recogniser.read.names


def test_enrolment_and_the_cross_table(corpora):
    rows = rows_of(tools("enrolment", corpora[1], "--labels", PACKAGED_MODELS / "en/labels/accents.yaml"))
    assert sum(map(int, rows["en-GB"][:3])) == 2
    rows = rows_of(tools("accent-table", corpora[1], "--accents", "en-US", "en-GB", "--minutes", 0.3))
    assert rows["Speech"][2:] == ["en-US", "en-GB"] and 0 < float(rows["en-gb-x-rp"][3]) < 60


def test_choices_adaptation_and_turns(corpora, tmp_path):
    (_, (correct, listed, error, new)) = [*rows_of(tools("choices", corpora[1], "--minutes", 0.5)).items()][-1]
    assert float(correct) < float(listed) and float(listed) + float(error) + float(new) == pytest.approx(100, abs=0.2)
    rows = corpora[1].read_text().splitlines(keepends=True)
    (long := corpora[1].with_name("long.tsv")).write_text(rows[0] + "".join(rows[1:5] * 5 + rows[-4:] * 5))
    rows = rows_of(tools("adapt", long, "--words", 150))
    assert float(rows["both"][0]) < float(rows["nothing"][0])
    figures = json.loads(tools("turns", long, "--minutes", 0.7, "--enrolled", 2).stdout)
    assert figures["found_percent"] == 100 and figures["named_rightly"] > 0 and "named_wrongly" not in figures


def test_fmllr_undoes_a_linear_change():
    random, phones = (
        np.random.default_rng(0),
        ["æ", "s", "m", "i", "t", "u", "k", "l", "n", "ʃ", "f", "ɑ", "p", "z", "w"],
    )
    means = random.normal(size=(len(phones), CEPSTRA))

    def cut(change):
        which = random.integers(len(phones), size=300)
        rows = np.roll(np.repeat(means[which], 6, axis=0), -1, axis=0) + 0.2 * random.normal(size=(1800, CEPSTRA))
        return Cut("", "", "", None, None, change(rows), [(phones[it], 3 * at) for at, it in enumerate(which)]), rows

    mixing = np.eye(CEPSTRA) + 0.15 * random.normal(size=(CEPSTRA, CEPSTRA))
    changed, true = cut(lambda rows: rows @ mixing + 0.5)
    assert np.abs(Fmllr([cut(lambda rows: rows)[0]])(changed) - true).mean() < np.abs(changed.cepstra - true).mean() / 3


def test_equal_error_rate():
    assert equal_error(np.array([1, 2, 3, 5, 4, 6, 7, 8]), np.arange(8) >= 4) == pytest.approx(0.25)


def test_turns_are_scored():
    said = [Said(0, 20, "a"), Said(20, 40, "b"), Said(40, 60, "a")]
    marks = {0: False, 10: True, 20: True, 30: False, 40: False, 50: True}
    figures = score_turns(said, [Caption(0, 0, True, at, at + 9, "x", (), turn=turn) for at, turn in marks.items()])
    assert (figures["found_percent"], figures["false_a_minute"]) == (50, 2)
