"""`sylcap doctor`: tries each part, and says what to fix."""

import argparse
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from math import log10

import numpy as np

from sylcap import Captioner, budget
from sylcap.audio.files import open_recording
from sylcap.audio.microphone import MicrophoneLost
from sylcap.board import Board
from sylcap.commands.displays import import_for_board
from sylcap.commands.running import using_microphone
from sylcap.display.formats import printable
from sylcap.errors import SylcapError
from sylcap.events import Notice
from sylcap.features import FRAME_S
from sylcap.language.pack import Pack, Shelf
from sylcap.senses import CLIPPED, CLIPPED_SHARE
from sylcap.settings import SAMPLE, Settings
from sylcap.wearer import pause, store
from sylcap.wearer.words import WordList

_LISTEN_S = 3.0
_FAINT_DB = -65.0
_HOT_C = 80.0
_LEAST_FREE_BYTES = 20e6


def run(settings: Settings, _arguments: argparse.Namespace) -> None:
    checks: dict[str, Callable[[Settings], Iterator[str]]] = {
        "Board": _board,
        "Models": _models,
        "Microphone": _microphone,
        "Your files": _files,
        **({"Panel": _panel} if settings.panel else {}),
        **({"Button and motor": _pins} if {settings.button, settings.motor} != {None} else {}),
    }
    failed = []
    for title, check in checks.items():
        print(title)
        try:
            for finding in check(settings):
                print(f"  ok   {printable(finding)}", flush=True)
        except (SylcapError, OSError) as error:
            print(f"  FIX  {printable(str(error))}", flush=True)
            failed.append(title.lower())
    if failed:
        raise SylcapError(f"to fix: {', '.join(failed)}")


def _board(_settings: Settings) -> Iterator[str]:
    board = Board()
    yield f"{board.name()}, Python {platform.python_version()}"
    if board.is_low_on_power():
        raise SylcapError("power is low: charge the battery, or use a stronger supply and a shorter cable")
    if (temperature := board.temperature_c() or 0) >= _HOT_C:
        raise SylcapError(f"the processor is at {temperature:.0f} °C and slows down: give it air or a heat sink")


def _models(settings: Settings) -> Iterator[str]:
    for name in Shelf(settings.models, settings.lang).description.search:
        Pack(settings.models, settings.lang, name)
    setup = budget.choose(settings, budget.IMPORTS_MB + budget.MICROPHONE_MB)
    with open_recording(str(SAMPLE)) as sample:
        captioner = Captioner(settings, rate=sample.rate, setup=setup)
        events = [event for block in sample.blocks for event in captioner.feed(block)]
    if captioner.problem:
        raise SylcapError(captioner.problem)
    if not (finals := [event.text for event in events if event.final and event.text]):
        raise SylcapError("the models heard nothing in the packaged sample: install Sylcap again")
    yield f'{setup}; the sample begins "{finals[0]}"'


def _microphone(settings: Settings) -> Iterator[str]:
    with using_microphone(settings) as microphone:
        try:
            yield from (f"found {name}" for name in microphone.names())
            if pause.is_paused():
                raise SylcapError("Sylcap is paused, so the microphone stays off: run `sylcap resume`")
            microphone.open()
            print(f"       speak now, for {_LISTEN_S:.0f} s", flush=True)
            blocks = []
            for _ in range(round(_LISTEN_S / FRAME_S)):
                blocks.append(microphone.read().samples)
                if sys.stdout.isatty():
                    print(f"       {_meter(_level_db(blocks[-1]))}", end="\r", flush=True)
        except MicrophoneLost as error:
            raise SylcapError(
                f"{error}. Plug it in, stop whatever holds it (sudo systemctl stop sylcap), "
                "join the audio group, or set `microphone` to part of a name above"
            ) from error
    samples, level = np.concatenate(blocks), max(map(_level_db, blocks))
    heard = f"{microphone.name} at {microphone.rate} Hz: {_meter(level)}"
    if not samples.any():
        raise SylcapError(f"{microphone.name} sends only zeros: unmute it (alsamixer, F4), or check its wiring")
    if np.mean(abs(samples) > CLIPPED) > CLIPPED_SHARE:
        raise SylcapError(f"{heard} is too loud: lower its gain (alsamixer, F4)")
    if level < _FAINT_DB:
        raise SylcapError(f"{heard} is very faint: if you spoke, raise its gain (alsamixer, F4) or come closer")
    yield heard


def _level_db(samples: np.ndarray) -> float:
    return 10 * log10(float(samples.var(axis=0).max()) + 1e-10)


def _meter(level_db: float) -> str:
    return f"[{'#' * round(max(0, 20 + level_db / 4)):<20}] {level_db:4.0f} dB"


def _files(settings: Settings) -> Iterator[str]:
    history = f"kept for {settings.history:g} days" if settings.history else "off"
    yield f"words of your own: {len(WordList().load())}; history is {history}"
    nearest = next(path for path in (store.folder("data"), *store.folder("data").parents) if path.exists())
    if shutil.disk_usage(nearest).free < _LEAST_FREE_BYTES:
        raise SylcapError(f"the disk of {nearest} is full, so words and history cannot be saved: free some space")


def _panel(settings: Settings) -> Iterator[str]:
    panel = import_for_board("panel")
    picture = panel.Picture(*panel.SHAPES[settings.panel])
    picture.take(Notice(0, "problem", "Sylcap: déjà vu"))
    try:
        panel.Wired(settings.panel).display(picture.draw(picture.strip(), picture.rows()))
    except panel.FAULTS as error:
        bus = "spi" if settings.panel == "st7789" else "i2c"
        raise SylcapError(f"{error}: check the wiring, and run `sudo raspi-config nonint do_{bus} 0`") from error
    yield f"a test picture was sent to the {settings.panel}"


def _pins(settings: Settings) -> Iterator[str]:
    pins = import_for_board("pins")
    if settings.button is not None:
        pins.Button(settings.button, lambda: None).close()
        yield f"GPIO {settings.button} is free for the button"
    if settings.motor is not None:
        with closing(pins.Motor(settings.motor, [])) as motor:
            motor.buzz(pins.NAME, wait=True)
        yield f"the motor on GPIO {settings.motor} was told to buzz twice"
