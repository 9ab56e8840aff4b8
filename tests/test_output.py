import io
import json
import os
import pty
import re
import subprocess
from contextlib import suppress

import numpy as np
import pyte
import pytest
import soundfile
from conftest import SAMPLE_TEXT, SYLCAP, line, status, sylcap
from hypothesis import given
from hypothesis import strategies as st

from sylcap.display.formats import Srt, Vtt
from sylcap.display.layout import LABELS, wrap
from sylcap.display.terminal import Terminal
from sylcap.events import Notice


def shown(display, events):
    screen = display(output := io.StringIO())
    for event in events:
        screen.show(event)
    return output.getvalue()


def on_screen(text):
    pyte.Stream(screen := pyte.Screen(80, 50)).feed(text.replace("\n", "\r\n"))
    return [row.rstrip() for row in screen.display if row.strip()]


def test_jsonl_has_the_contract_keys():
    events = [json.loads(row) for row in sylcap("caption", "--sample", "--format", "jsonl").stdout.splitlines()]
    assert {tuple(event) for event in events} == {("at", "line", "final", "start", "end", "text", "phones")}
    assert " ".join(event["text"] for event in events if event["final"]).lower() == SAMPLE_TEXT


@pytest.mark.parametrize(
    ("format", "start"), [("text", "Good morning\n"), ("srt", "1\n00:00:00,"), ("vtt", "WEBVTT\n\n1\n00:00:00.")]
)
def test_formats_from_the_command_line(format, start):
    result = sylcap("caption", "--sample", "--format", format)
    assert (result.returncode, result.stderr.count("\n")) == (0, 1)
    assert result.stdout.startswith(start)
    assert " ".join(re.findall(r"[a-z]+", result.stdout.removeprefix("WEBVTT").lower())) == SAMPLE_TEXT


def test_cues_are_final_numbered_apart_and_plain_text():
    events = [
        line("draft", final=False),
        line("a <b> & c --> d", end=3661.5),
        line(""),
        line("e", start=3661, end=3662),
    ]
    assert shown(Vtt, events) == (
        "WEBVTT\n\n1\n00:00:01.000 --> 01:01:01.500\na &lt;b&gt; &amp; c --&gt; d\n\n"
        "2\n01:01:01.500 --> 01:01:02.000\ne\n\n"
    )
    assert shown(Srt, events).startswith("1\n00:00:01,000 --> 01:01:01,500\na ‹b› & c --› d\n\n2\n")


@given(
    st.lists(st.lists(st.sampled_from(["a", "an", "extraordinarily-long-word"]), max_size=9).map(" ".join), min_size=1)
)
def test_the_terminal_ends_up_showing_only_the_final_text(drafts):
    events = [
        line("Before"),
        *(line(text, final=False) for text in drafts),
        Notice(0, "gap", "a\x1b[2J"),
        line(drafts[0]),
    ]
    assert on_screen(shown(Terminal, events)) == ["Before", r"[a\x1b[2J]", *on_screen(shown(Terminal, events[-1:]))]


@given(st.lists(st.text("ab-é", min_size=1, max_size=30), min_size=1), st.integers(2, 20))
def test_a_new_word_moves_no_earlier_one(words, width):
    before, after = (wrap(" ".join(some), lambda row: len(row) <= width) for some in (words[:-1], words))
    assert all(new.startswith(old) for old, new in zip(before, after, strict=False))
    assert "".join(after).replace(" ", "") == "".join(words)
    assert max(map(len, after)) <= width


def test_the_terminal_names_each_state_under_the_captions():
    for state, label in LABELS.items():
        events = [status("listening"), line("Hello"), line("and", final=False), status(state, low_power=True)]
        assert on_screen(shown(Terminal, events)) == ["Hello", "and", f"({label} · Low power)"]


def test_doubt_is_marked_only_when_asked_for(tmp_path, sentence):
    noise = np.random.default_rng(0).normal(0, 1.5 * sentence.std(), len(sentence))
    soundfile.write(path := tmp_path / "noisy.wav", (sentence + noise) / 4, 16_000)
    plain, marked = (sylcap("caption", path, *flag).stdout for flag in ([], ["--confidence"]))
    assert "(?)" in marked
    assert marked.replace("(?)", "") == plain
    assert sylcap("caption", "--sample", "--confidence").stdout.startswith("Good morning\n")


def test_a_real_terminal_gets_live_text():
    ours, theirs = pty.openpty()
    with subprocess.Popen([*SYLCAP, "caption", "--sample"], stdout=theirs):
        os.close(theirs)
        output = b""
        with suppress(OSError):  # how a terminal says that the other side has closed
            while data := os.read(ours, 4096):
                output += data
    os.close(ours)
    assert " ".join(on_screen(output.decode())).lower() == SAMPLE_TEXT


def test_a_reader_that_leaves_is_not_an_error():
    with subprocess.Popen([*SYLCAP, "caption", "--sample"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read().count(b"\n"), process.wait()) == (1, 0)
