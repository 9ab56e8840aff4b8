"""Panels on luma's dummy device and its real drivers, and the button and motor on gpiozero's mock pins."""

from contextlib import closing
from types import SimpleNamespace

import gpiozero
import pytest
import zxingcpp
from conftest import line, status, sylcap, until
from gpiozero.pins.mock import MockFactory
from luma.core.device import dummy
from PIL import Image

from sylcap.controls import Controls
from sylcap.display import pins
from sylcap.display.layout import LABELS
from sylcap.display.panel import SHAPES, Panel, Wired
from sylcap.display.picture import Picture
from sylcap.events import Notice
from sylcap.web.codes import matrix

LINK = "http://192.168.100.100:8765/#" + "x" * 20


def drawn(kind, events, code=None):
    size, mode = SHAPES[kind]
    with closing(Panel(kind, device := dummy(*size, mode=mode), pytest.fail, lambda: code)) as panel:
        for event in events:
            panel.show(event)
    return device.image


@pytest.mark.parametrize("kind", SHAPES)
def test_states_and_accents_each_look_different(kind):
    states = [[status(state)] for state in LABELS] + [[status("listening", low_power=True)]]
    letters = [[line(letter)] for letter in "eéèêëcçEÉÈœ\N{SNOWMAN}"]
    assert len({drawn(kind, events).tobytes() for events in states + letters}) == len(states + letters)


def test_the_newest_words_are_in_view_and_rows_never_slide_back():
    picture = Picture(*SHAPES["ssd1306"])
    picture.take(line("Would you like a cup of coffee"))
    picture.take(line("I think the train to London will", final=False))
    first, *_, last = picture.rows()
    assert last[0].endswith("will")
    picture.take(line("I think", final=False))
    assert picture.rows() == (first, ("I think", False))


@pytest.mark.parametrize("kind", SHAPES)
def test_the_qr_code_scans_and_gives_way_to_captions(kind):
    def scanned(events):
        image = drawn(kind, events, matrix(LINK)).convert("L")
        return [code.text for code in zxingcpp.read_barcodes(image.resize((4 * image.width, 4 * image.height)))]

    assert scanned([status("listening")]) == scanned([line("Hello"), status("paused")]) == [LINK]
    assert scanned([status("listening"), line("Hello")]) == []


@pytest.mark.parametrize("kind", ["ssd1306", "sh1106"])
def test_a_panel_that_comes_loose_is_reported_once_and_set_up_again(kind):
    bus, complaints = SimpleNamespace(loose=True, commands=[], sent=[], cleanup=lambda: None), []

    def command(*codes):
        if bus.loose:
            raise OSError("Remote I/O error")
        bus.commands += codes

    bus.command, bus.data = command, bus.sent.extend
    with closing(Panel(kind, Wired(kind, bus), complaints.append, lambda: None)) as panel:
        panel.show(line("Hello"))
        until(lambda: complaints)
        bus.loose = False
        until(lambda: any(bus.sent))
    assert len(complaints) == 1
    assert 0xAF in bus.commands  # display on


def test_the_command_line_draws_a_preview_and_goes_on_without_a_panel(tmp_path):
    silence = "\0" * 64_000
    sylcap("caption", "-", "--panel", "st7789", "--panel-preview", tmp_path / "panel.png", input=silence)
    assert Image.open(tmp_path / "panel.png").size == (240, 240)
    result = sylcap("caption", "-", "--panel-preview", tmp_path / "absent/panel.png", input=silence * 100)
    assert result.returncode == 0
    assert result.stderr.count("the panel does not work") == 1


@pytest.fixture
def factory(monkeypatch):
    monkeypatch.setattr(gpiozero.Device, "pin_factory", factory := MockFactory())
    return factory


def test_the_button_pauses_and_resumes(factory):
    controls = Controls()
    with closing(pins.Button(17, controls.toggle_pause)):
        for paused in (True, False):
            factory.pin(17).drive_low()
            factory.pin(17).drive_high()
            assert controls.paused == paused


@pytest.mark.parametrize(
    ("events", "buzzes"),
    [
        ([line("Hi amélie", final=False), line("Hi Amélie's here")], 2),
        ([line("Hello", start=40, end=41)], 1),
        ([status("lost"), status("lost")], 3),
        ([Notice(0, "problem", "history is not being saved")], 3),
        ([line("Camélies"), line("Hello", start=9, end=10), status("paused"), status("sound")], 0),
    ],
)
def test_the_motor_buzzes_for_a_name_for_speech_after_quiet_and_for_a_fault(factory, monkeypatch, events, buzzes):
    for pattern in ("SPEECH", "NAME", "FAULT"):
        monkeypatch.setattr(pins, pattern, (0.01, 0.01, getattr(pins, pattern)[2]))
    buzz = pins.Motor.buzz
    monkeypatch.setattr(pins.Motor, "buzz", lambda motor, pattern: buzz(motor, pattern, wait=True))
    with closing(pins.Motor(27, ["Amélie"])) as motor:
        for event in events:
            motor.show(event)
        assert [change.state for change in factory.pin(27).states[1:]] == [True, False] * buzzes
