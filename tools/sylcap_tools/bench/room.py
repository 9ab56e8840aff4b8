"""A private PulseAudio server whose microphone hears whatever is played, and a browser the size of a phone."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from sylcap.errors import SylcapError

MICROPHONE = "Lapel_Mic"


def _program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise SylcapError(
            f"{name} is missing: sudo apt install chromium pulseaudio pulseaudio-utils libasound2-plugins"
        )
    return path


@contextmanager
def room(home: Path) -> Iterator[dict[str, str]]:
    """The environment in which programs play to it, and record from it. `home` is an empty folder."""
    (home / ".asoundrc").write_text(f'pcm.{MICROPHONE} {{ type pulse; device "room.monitor"; hint.show on }}\n')
    environment = os.environ | {"HOME": str(home), "XDG_RUNTIME_DIR": str(home), "PULSE_SERVER": f"unix:{home}/socket"}
    modules = [
        "module-null-sink sink_name=room rate=48000 norewinds=1",
        f"module-native-protocol-unix socket={home}/socket auth-anonymous=1",
    ]
    command = [_program("pulseaudio"), "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            while not (home / "socket").exists():
                if server.poll() is not None:
                    raise SylcapError("PulseAudio did not start")
                time.sleep(0.05)
            yield environment
        finally:
            server.terminate()


@contextmanager
def chromium(*options: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=_program("chromium"), args=options))
        browser.close()


def phone(browser: Browser, width: int = 390, height: int = 760) -> Page:
    return browser.new_context(viewport={"width": width, "height": height}, is_mobile=True, has_touch=True).new_page()
