"""The wearer's words, history and settings: how they are typed, stored and kept safe."""

import json
import resource
import shutil
import stat
import subprocess
import time
from pathlib import Path

import pytest
import soundfile
from conftest import SAMPLE, SAMPLE_TEXT, SYLCAP, caption, final_text, line, sylcap

from sylcap import Captioner, Settings, SylcapError
from sylcap.settings import save_choices
from sylcap.wearer import history, store
from sylcap.wearer.words import MOST_WORDS, WordList

STORED = Path(__file__).with_name("stored")


def listed():
    return sylcap("words", "list").stdout


def full_disk(most_bytes):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))}


def test_a_running_captioner_takes_a_new_word_at_once(greeting):
    command = [*SYLCAP, "caption", "-", "--format", "jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def say():
            process.stdin.write((greeting * 20_000).astype("<i2").tobytes())
            process.stdin.flush()
            return next(event["text"] for event in map(json.loads, process.stdout) if event["final"])

        assert "Kalindra" not in say()
        assert sylcap("words", "add", "Kalindra").returncode == 0
        assert say().endswith("Kalindra")
        sylcap("words", "remove", "kalindra")
        assert "Kalindra" not in say()
        process.stdin.close()


def test_words_in_python_change_nothing_else(speech, greeting):
    captioner = Captioner()
    captioner.set_words({"Çalyndra": "ku-lin-dru", "Ng": None, "Mornington": None, "Tenn": None})
    assert final_text(captioner.feed(greeting) + captioner.flush()).endswith("çalyndra")
    assert final_text(captioner.feed(speech) + captioner.flush()) == SAMPLE_TEXT
    assert "çalyndra" not in final_text(caption(greeting))


def test_pronunciations_come_from_words_respellings_or_letters():
    sylcap("words", "add", "Siobhán", "--sounds-like", "shi-vawn")
    sylcap("words", "add", "R2D2", "--sounds-like", "are two dee two")
    sylcap("words", "add", "Flimbert", "SIOBHÁN")
    said = [row.split(",")[0].split("\t") for row in listed().splitlines()]
    assert said == [["SIOBHÁN", "shi-vawn"], ["R2D2", "ar-too-dee-too"], ["Flimbert", "flim-bert"]]


def test_a_list_as_people_type_it_equals_a_clean_one(tmp_path):
    (clean := tmp_path / "clean.txt").write_text("Zoë = zoh-ee\nO'Neill\n", "utf-8")
    (typed := tmp_path / "typed.txt").write_text("\ufeff# mine\r\n Zoe\u0308\tZoh-ee \r\n\r\nO’Neill", "utf-8")
    assert sylcap("words", "add", "--file", typed).stdout == sylcap("words", "add", "--file", clean).stdout == listed()
    assert listed().count("\n") == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Bo\n李明\n", "spell what it sounds like"),
        ("Bo\nAnn, Bob\n", "line 2: write one word a line"),
        ("Bo\n\x1b[2J\n", "is not a word"),
        ("x" * 61, "longer than 60"),
        ("".join(f"word{number}\n" for number in range(MOST_WORDS)), f"more than {MOST_WORDS}"),
    ],
    ids=["letters", "commas", "control", "long", "many"],
)
def test_a_bad_list_is_refused_whole(text, message):
    before = sylcap("words", "add", "Amélie").stdout
    result = sylcap("words", "add", "--file", "-", input=text)
    assert (result.returncode, result.stderr.count("\n"), listed()) == (1, 1, before)
    assert message in result.stderr


def test_a_full_disk_loses_no_word():
    before = sylcap("words", "add", "Amélie").stdout
    result = sylcap("words", "add", "Kalindra", **full_disk(50))
    assert (result.returncode, listed()) == (1, before)
    assert "could not be saved" in result.stderr
    assert [path.name for path in store.folder("data").iterdir()] == ["words.json"]


@pytest.mark.parametrize(("content", "message"), [('{"format": 2}', "newer Sylcap"), ('{"format": 1, "wo', "damaged")])
def test_words_that_cannot_be_read_are_left_alone_and_captions_go_on(content, message):
    store.write_whole(path := WordList().path, content)
    assert message in sylcap("words", "add", "Bo").stderr
    result = sylcap("caption", "--sample")
    assert (result.returncode, result.stdout[:12], path.read_text()) == (0, "Good morning", content)
    assert message in result.stderr


def test_history_is_private_and_exports(tmp_path):
    assert "history is off" in sylcap("history", "export").stderr
    sylcap("caption", "-", "--history", "7 days", stdin=wav(tmp_path))
    paths = [store.folder("data"), *store.folder("data").rglob("*")]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o700, 0o600]
    text, srt, vtt = (sylcap("history", "export", "--format", style).stdout for style in ("text", "srt", "vtt"))
    assert " ".join(row.split("  ")[1] for row in text.splitlines()).lower() == SAMPLE_TEXT
    assert srt.startswith("1\n00:00:00,000 --> ")
    assert vtt.startswith("WEBVTT\n\n1\n")
    assert sylcap("history", "export", "--since", "2999-01-01").stdout == ""
    sylcap("history", "clear")
    assert not any((store.folder("data") / "history").iterdir())


def wav(folder):
    soundfile.write(folder / "sample.wav", *soundfile.read(SAMPLE))
    return (folder / "sample.wav").open("rb")


def test_history_expires_even_once_it_is_switched_off(monkeypatch):
    history.History(2, pytest.fail).show(line("Old"))
    now = time.time()
    for days_later, kept in ((1, 1), (3, 0)):
        monkeypatch.setattr(time, "time", lambda days=days_later: now + days * history.DAY_S)
        history.History(0, pytest.fail).show(line("Not stored"))
        assert len([*store.folder("data").rglob("*.jsonl")]) == kept


def test_a_power_cut_or_a_full_disk_spares_earlier_history_and_the_captions(tmp_path):
    (kept := history.History(7, pytest.fail)).show(line("First"))
    kept.show(line("Torn"))
    (path,) = store.folder("data").rglob("*.jsonl")
    path.write_bytes(path.read_bytes()[:-6] + bytes(40))
    result = sylcap("caption", "-", "--history", 7, stdin=wav(tmp_path), **full_disk(10))
    assert " ".join(result.stdout.split()).lower() == SAMPLE_TEXT
    assert result.stderr.count("history is not being saved") == 1
    assert [caption.text for caption in history.read(7, pytest.fail)] == ["First"]


def test_a_choice_is_saved_without_touching_the_rest_of_the_settings(tmp_path):
    (path := tmp_path / "settings.yaml").write_text("# mine\nUnits: words  # for now\nname: Zoë\n", "utf-8")
    save_choices(path, {"units": "syllables"})
    assert path.read_text("utf-8") == "# mine\nunits: syllables  # for now\nname: Zoë\nversion: 1\n"
    path.write_text("version: 2\nshiny: yes\n")
    for attempt in (Settings.load, lambda path: save_choices(path, {"units": "words"})):
        with pytest.raises(SylcapError, match="needs a newer Sylcap"):
            attempt(path)
    assert path.read_text() == "version: 2\nshiny: yes\n"


def test_files_of_format_1_still_open(tmp_path):
    shutil.copytree(STORED / "wearer-1", store.folder("data"))
    assert listed().startswith("Siobhán\tshi-vawn")
    assert sylcap("history", "export", "--format", "srt").stdout.startswith("1\n00:00:00,000 --> 00:00:00,680\nGood")
    settings = Settings.load(STORED / "wearer-1/settings.yaml")
    assert (settings.units, settings.names, settings.history, settings.button) == ("words", ["Amélie"], 7, 17)
