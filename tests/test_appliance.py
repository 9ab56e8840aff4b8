"""What keeps a worn device going: its senses, the pause, the watchdog, the doctor and the service."""

import json
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from conftest import SAMPLE, SYLCAP, need, sylcap, until

from sylcap import Captioner, Settings
from sylcap.audio.files import Recording
from sylcap.board import Board
from sylcap.controls import Controls
from sylcap.features import RATE
from sylcap.live import caption_recording
from sylcap.senses import Senses

DEPLOY = Path(__file__).parents[1] / "deploy"


def hiss(seconds, level=1e-3):
    return np.random.default_rng(0).normal(0, level, int(seconds * RATE)).astype(np.float32)


def states(sound):
    captioner, seen = Captioner(review="off"), []
    senses, samples = Senses(captioner), np.concatenate([hiss(2), sound, hiss(4)])
    for block in np.array_split(samples, len(samples) // 640):
        captioner.feed(block)
        seen += [status.state for status in [senses.hear(block[:, None], len(block) / RATE)] if status]
    return [state for state, _ in groupby(seen)]


def test_speech_a_loud_sound_clipping_and_a_muted_microphone_are_told_apart(sentence):
    beep = 0.3 * np.sin(np.arange(RATE) * 2 * np.pi * 2000 / RATE, dtype=np.float32)
    assert states(sentence + hiss(len(sentence) / RATE)) == ["listening", "speech", "listening"]
    assert states(beep) == ["listening", "sound", "listening"]
    assert "too-loud" in states((30 * sentence).clip(-1, 1))
    assert states(np.zeros(4 * RATE, np.float32)) == ["listening", "muted", "listening"]


def test_a_long_run_does_not_pile_up_python_objects(sentence):
    blocks, counts = np.array_split(np.tile(sentence, 90)[:, None], 900), []
    for event in caption_recording(Captioner(review="off"), Recording(RATE, iter(blocks)), Controls()):
        if event.at > 121 + 120 * len(counts):
            counts.append(sys.getallocatedblocks())
    assert counts[1] - counts[0] < 1300  # with no collection it is twice that


def test_low_power_is_shown_where_the_board_reports_it(tmp_path):
    captioner = Captioner(review="off")
    assert not Senses(captioner, Board(tmp_path)).status("listening").low_power
    (flags := tmp_path / "sys/devices/platform/soc/soc:firmware/get_throttled").parent.mkdir(parents=True)
    flags.write_text("50005\n")
    senses = Senses(captioner, Board(tmp_path))
    assert [notice.notice for _ in range(3) for notice in senses.notices(senses.status("paused"))] == ["low-power"]


@contextmanager
def service(environment, microphone="lapel"):
    """As systemd runs it: no terminal, and a socket to report to."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")  # the kernel picks a free abstract name
        systemd.settimeout(30)
        environment = environment | {"NOTIFY_SOCKET": "@" + systemd.getsockname()[1:].decode()}
        command = [*SYLCAP, "caption", "--microphone", microphone, "--format", "jsonl"]
        with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
            try:
                assert systemd.recv(99) == b"READY=1"
                yield process, (json.loads(row).get("notice") for row in process.stdout), systemd
            finally:
                process.terminate()


def test_a_pause_outlasts_a_restart_and_the_watchdog_is_fed_through_it(pulse):
    with service(pulse) as (_, notices, _):
        assert next(notices) == "listening"
        sylcap("pause")
        assert "paused" in notices
    with service(pulse) as (_, notices, systemd):
        assert next(notices) == "paused"
        assert [systemd.recv(99) for _ in range(2)] == [b"WATCHDOG=1"] * 2
        assert subprocess.check_output(["pactl", "list", "short", "source-outputs"], env=pulse) == b""
        sylcap("resume")
        assert next(notices) == "listening"


def test_with_no_microphone_and_an_empty_environment_it_waits_and_feeds_the_watchdog(tmp_path):
    with service({"HOME": str(tmp_path)}, "absent") as (_, notices, systemd):
        assert next(notices) == "lost"
        assert [systemd.recv(99) for _ in range(2)] == [b"WATCHDOG=1"] * 2


def test_no_thread_spins_while_nothing_comes(tmp_path):
    def running():
        stats = Path(f"/proc/{process.pid}/task").glob("*/stat")
        return any(path.read_text().rpartition(")")[2].split()[0] == "R" for path in stats)

    command = [*SYLCAP, "caption", "-", "--listen", "0", "--panel-preview", tmp_path / "panel.png"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(bytes(10 * RATE))
        process.stdin.flush()
        until((tmp_path / "panel.png").exists)
        until(lambda: not any(running() or time.sleep(0.01) for _ in range(30)))
        process.stdin.close()
    assert process.returncode == 0


def test_the_doctor_passes_a_good_microphone_and_says_what_to_fix(pulse):
    with subprocess.Popen(["paplay", SAMPLE], env=pulse) as player:
        good = sylcap("doctor", "--microphone", "lapel", env=pulse)
        player.terminate()
    assert good.returncode == 0, good.stdout
    assert re.search(r"found Lapel_Mic.*Lapel_Mic at \d+ Hz: \[#+ *\] +-\d+ dB", good.stdout, re.DOTALL)
    bad = sylcap("doctor", "--microphone", "lapel", "--memory", 30, env=pulse)
    assert (bad.returncode, bad.stderr) == (1, "sylcap: to fix: models, microphone\n")
    assert "unmute it" in bad.stdout


def test_the_service_passes_systemds_checks(tmp_path):
    need("systemd-analyze")
    unit = (DEPLOY / "sylcap.service").read_text().replace("/opt/sylcap/bin/sylcap", sys.executable)
    (path := tmp_path / "sylcap.service").write_text(unit)
    verdict = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert verdict.returncode == 0
    assert "sylcap.service" not in verdict.stderr
    assert Settings.load(DEPLOY / "settings.yaml").listen == "network"


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "this system is 32-bit"), (["--memory", "lots"], "--memory takes a number")]
)
def test_the_installer_refuses_before_it_changes_anything(tmp_path, arguments, message):
    (dpkg := tmp_path / "dpkg").write_text("#!/bin/sh\necho armhf\n")
    dpkg.chmod(0o755)
    command, environment = [DEPLOY / "install.sh", *arguments], {"PATH": f"{tmp_path}:/usr/bin:/bin"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert message in result.stderr
