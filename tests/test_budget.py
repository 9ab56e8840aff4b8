import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
from conftest import SAMPLE_TEXT, SENTENCE_TEXT, SYLCAP, caption, final_text, sylcap, tools

from sylcap import Captioner, Settings, SylcapError
from sylcap.board import Board
from sylcap.budget import choose
from sylcap.settings import PACKAGED_MODELS


def watched(*arguments, program=SYLCAP):
    """The peak memory of a run in MiB, as seen from outside, and what it said on standard error."""
    with subprocess.Popen(
        [*program, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        while found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak = int(found[1]) / 1024
            time.sleep(0.02)
        said = process.stderr.read().decode()
    assert process.returncode == 0, said
    return peak, said


@pytest.fixture(scope="module")
def chatter(tmp_path_factory, sentence):
    """The worst for memory: no pause, a second talker, and a rate and channels that must be converted."""
    talk = np.tile(sentence, 8).repeat(3)
    path = tmp_path_factory.mktemp("chatter") / "chatter.flac"
    soundfile.write(path, np.column_stack([talk, np.roll(talk, 50_000)]), 48_000)
    return path


@pytest.mark.parametrize(
    ("lang", "memory", "setup"),
    [
        ("en", 80, "words-small, without"),
        ("en", 96, "words, without"),
        ("en", 128, "words, with the"),
        ("fr", 80, "words-small, without"),
    ],
)
def test_the_richest_setup_that_fits_runs_inside_the_budget(chatter, lang, memory, setup):
    peak, said = watched("caption", chatter, "--memory", memory, "--lang", lang)
    assert said.startswith(f"sylcap: {setup}")
    assert peak <= int(re.search(r"(\d+) MiB", said)[1]) <= memory


def test_a_python_program_stays_inside_the_peak_that_was_foreseen(chatter):
    program = f"""
import sys, soundfile, sylcap
captioner = sylcap.Captioner(memory=96, rate=48_000)
print(captioner.setup.peak_mb, file=sys.stderr)
for block in soundfile.blocks({str(chatter)!r}, 4800):
    captioner.feed(block)
"""
    peak, said = watched(program, program=[sys.executable, "-c"])
    assert float(said) - 9 < peak <= float(said)


@pytest.mark.parametrize("choice", [[], ["--units", "words", "--review", "phonetic"]])
def test_a_refusal_names_a_budget_that_works(chatter, choice):
    result = sylcap("caption", chatter, "--memory", 40, *choice)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    least = int(re.search(r"--memory (\d+)", result.stderr)[1])
    assert least - 9 < watched("caption", chatter, "--memory", least, *choice)[0] <= least


def test_the_budget_in_python_and_as_people_write_it(sentence):
    assert final_text(caption(sentence, memory=80)).endswith("in ten minutes")
    assert {Settings().override(memory=text).memory for text in ("512", "512M", "512 MB", "512mib", "0.5 GB")} == {512}
    for wrong in ("lots", "0", "-80", "nan", "80 kB"):
        with pytest.raises(SylcapError, match="not a size in MB"):
            Captioner(memory=wrong)


def board(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Board(root)


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/a/b\n",
            "sys/fs/cgroup/a/b/memory.max": "max\n",
            "sys/fs/cgroup/a/memory.max": "83886080",
        },
        {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.high": "83886080\n"},
        {"proc/self/cgroup": "4:memory:/docker/x\n0::/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "83886080\n"},
    ],
)
def test_a_control_group_binds_the_default_and_a_larger_budget(tmp_path, files):
    for settings in (Settings(), Settings().override(memory=512)):
        assert str(choose(settings, board=board(tmp_path, files))) == "words-small, without the review"


def test_the_default_follows_available_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("sylcap.board.heap_mb", lambda: 28)
    assert choose(Settings(), board=board(tmp_path, {"proc/meminfo": "MemAvailable: 400000 kB\n"})).review
    assert not choose(Settings(), board=board(tmp_path, {"proc/meminfo": "MemAvailable: 70000 kB\n"})).review
    with pytest.raises(SylcapError, match="all that this system leaves"):
        choose(Settings(), board=board(tmp_path, {"proc/meminfo": "MemAvailable: 9000 kB\n"}))


def test_a_pis_sensors_are_read(tmp_path):
    assert (Board(tmp_path).temperature_c(), Board(tmp_path).throttling()) == (None, None)
    files = {
        "proc/device-tree/model": "Raspberry Pi 4 Model B\0",
        "sys/class/thermal/thermal_zone0/temp": "81500\n",
        "sys/devices/platform/soc/soc:firmware/get_throttled": "70005\n",
    }
    pi = board(tmp_path, files)
    assert pi.name().startswith("Raspberry Pi 4 Model B (")
    assert (pi.temperature_c(), pi.throttling()) == (81.5, ["low voltage", "throttled"])


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("en/words.ngram", lambda data: data[:9_000_000] + b"?" + data[9_000_001:], "words.ngram is damaged"),
        ("en/words.lexicon", lambda data: data[:-8], "words.lexicon is damaged or cut short"),
        ("en/words.lexicon", lambda _: (PACKAGED_MODELS / "en/phones.lexicon").read_bytes(), "not built together"),
        ("en/pack.yaml", lambda data: data.replace(b"format: 2", b"shiny: yes\nformat: 3"), "needs a newer Sylcap"),
        ("en/pack.yaml", lambda data: data[:700], "pack.yaml"),
        ("draft/model.weights", lambda data: data[:-1] + bytes([data[-1] ^ 1]), "model.weights is damaged"),
        ("draft/model.weights", lambda data: data[:1000], "damaged"),
    ],
)
def test_a_damaged_or_newer_pack_is_refused(tmp_path, name, damage, message):
    shutil.copytree(PACKAGED_MODELS, models := tmp_path / "models")
    (models / name).write_bytes(damage((models / name).read_bytes()))
    result = sylcap("caption", "--sample", "--models", models)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_a_pack_of_format_1_still_opens(tmp_path, speech):
    shutil.copytree(Path(__file__).with_name("stored") / "pack-1", tmp_path / "en")
    for name in ("draft", "review"):
        (tmp_path / name).symlink_to(PACKAGED_MODELS / name)
    assert final_text(caption(speech, models=tmp_path)) == SAMPLE_TEXT
    assert "mor-ning" in final_text(caption(speech, models=tmp_path, units="syllables"))


def test_the_profile_agrees_with_a_run_seen_from_outside(chatter):
    report = json.loads(sylcap("profile", chatter, "--json", "--quick", "--memory", 128).stdout)
    assert report["peak_mb"] == pytest.approx(watched("caption", chatter, "--memory", 128)[0], rel=0.05)
    assert sum(report["memory_mb"].values()) == pytest.approx(report["peak_mb"], abs=0.5)
    assert report["audio_s"] == pytest.approx(soundfile.info(chatter).duration, abs=0.1)
    assert set(report["cpu"]) == {"audio", "features", "draft", "search", "review", "talkers"}
    assert 0 < report["chunk_ms"]["median"] <= report["chunk_ms"]["p99"] <= report["chunk_ms"]["worst"]
    assert 0 < report["word_delay_ms"]["median"] < report["final_delay_ms"]["median"]


def test_a_profile_with_no_file_judges_every_setup_and_can_be_compared(tmp_path):
    (first := tmp_path / "first.json").write_text(sylcap("profile", "--json", "--memory", 80).stdout)
    verdicts = {row["setup"]: row for row in json.loads(first.read_text())["setups"]}
    assert verdicts["words, with the review"]["verdict"] == "does not fit in 80 MiB"
    assert verdicts["phones, without the review"]["real_time_factor"] > 0
    assert "Peak memory" in sylcap("profile", "--quick").stdout
    assert "(x1.00)" in tools("compare", first, first, "--plot", tmp_path / "plot.png").stdout
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    (wrong := tmp_path / "wrong.json").write_text(json.dumps({"text": SENTENCE_TEXT}))
    assert "not a report" in tools("compare", wrong, status=1).stderr
