"""Makes a corpus of synthetic speech. It has one voice, but words and runs of sounds that the recordings lack."""

import random
import shutil
import subprocess
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from sylcap.errors import SylcapError
from sylcap_tools.corpora import Clip, write_manifest
from sylcap_tools.language.files import read_lines

_LENGTHS = range(30, 200)  # letters in a sentence


def speak(texts: list[Path], voice: str, sentences: int, out: Path) -> None:
    """`voice` is one of SVOX Pico's, such as fr-FR. The sentences are drawn from each text alike."""
    if not shutil.which("pico2wave"):
        raise SylcapError("SVOX Pico speaks the text; install it (sudo apt install libttspico-utils, from non-free)")
    chooser, clips = random.Random(0), []
    usable = [[text for line in read_lines(path) if len(text := " ".join(line.split())) in _LENGTHS] for path in texts]
    chosen = [*chain(*(chooser.sample(lines, min(len(lines), sentences // len(texts))) for lines in usable))]
    out.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(tqdm(chooser.sample(chosen, len(chosen)), "speaking")):
        manner = f'<pitch level="{chooser.randint(55, 125)}"><speed level="{chooser.randint(90, 130)}">'
        clips.append(Clip(out.resolve() / f"{number}.wav", text))
        command = ["pico2wave", "-l", voice, "-w", str(clips[-1].path), manner + text.replace("<", " ")]
        if subprocess.run(command, capture_output=True).returncode:
            raise SylcapError(f"Pico could not speak with the voice {voice!r}; it has fr-FR, en-GB, en-US and others")
    write_manifest(out / "manifest.tsv", clips)
