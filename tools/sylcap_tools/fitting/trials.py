"""Builds one set-up as a folder of models, and measures it."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import soundfile
from tqdm import tqdm

from sylcap import Captioner, config
from sylcap.acoustics import MODEL_FILE
from sylcap.budget import Setup
from sylcap.errors import ModelError, SylcapError
from sylcap.features import RATE
from sylcap.language.arrays import FORMAT
from sylcap.language.ngram import Ngram
from sylcap.language.pack import PACK_FILE, Passes, Shelf, Weights
from sylcap.profiling.report import Report
from sylcap_tools.bench.errors import Rate, Rescorer
from sylcap_tools.corpora import Clip
from sylcap_tools.language.build import Builder, Material
from sylcap_tools.language.recipes import Size


@dataclass(frozen=True)
class Trial:
    units: str
    size: Size
    review: bool
    material: Material = "all"
    beam: float = 1.0  # how many times as many hypotheses as the pack keeps


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    inventory: int
    ngram_bytes: int
    total_bytes: int  # with the lexicon, and the model of unknown words
    errors: dict[str, Rate]


class Workshop:
    """`folder` is laid out like `models/`, and holds the set-up that was built last."""

    def __init__(self, builder: Builder, clips: list[Clip], models: Path, folder: Path) -> None:
        self.builder, self.folder, self._lang = builder, folder, builder.recipe.language
        self._scorer = Rescorer(clips, self._lang)
        self._built: Trial | None = None
        if not (models / "draft" / MODEL_FILE).is_file():
            raise ModelError(f"{models / 'draft' / MODEL_FILE} is missing; check --models")
        for name in ("draft", "review"):
            if (models / name).is_dir():
                shutil.copytree(models / name, folder / name)

    def build(self, trial: Trial) -> None:
        pack, last = self.folder / self._lang, self._built
        if not last or replace(last, review=trial.review, beam=trial.beam) != trial:
            self._built = None
            shutil.rmtree(pack, ignore_errors=True)
            pack.mkdir()
            self.builder.copy_messages(pack)
            if trial.units == "words":
                self.builder.write_words(pack, trial.units, trial.size)
                self.builder.write_grammar(pack)
            else:
                self.builder.write_pieces(pack, trial.units, trial.size, trial.material)
        self._built, description = trial, self.builder.description
        passes = description.search[trial.units]
        search = {trial.units: Passes(_widen(passes.draft, trial.beam), _widen(passes.review, trial.beam))}
        config.save(replace(description, format=FORMAT, search=search), pack / PACK_FILE)

    def sizes(self) -> list[int]:
        """The bytes of the lexicon and n-grams that were built last."""
        return [path.stat().st_size for path in self._files()]

    def _files(self) -> list[Path]:
        assert self._built
        return Shelf(self.folder, self._lang).files(self._built.units)

    def run(self, trial: Trial) -> Outcome:
        self.build(trial)
        files, sizes = self._files(), self.sizes()
        captioner = Captioner(lang=self._lang, models=self.folder, setup=Setup(trial.units, trial.review, 0))
        outcome = Outcome(trial, Ngram(files[1]).size - 2, sizes[1], sum(sizes), self._scorer.score(captioner))
        rates = ", ".join(f"{kind} {rate.errors:.2f}" for kind, rate in outcome.errors.items())
        shape = f"{outcome.inventory:,} {trial.units} in {outcome.total_bytes / 1e6:.1f} MB"
        tqdm.write(f"{shape}, review {'on' if trial.review else 'off'}, beam x{trial.beam:g}: {rates}", sys.stderr)
        return outcome

    def profile(self, trial: Trial, most_s: float, *options: str) -> Report:
        """`sylcap profile` in a fresh process, on up to `most_s` of the clips joined."""
        self.build(trial)
        with soundfile.SoundFile(audio := self.folder / "audio.wav", "w", RATE, 1) as file:
            for clip in self._scorer.clips:
                if file.frames < most_s * RATE:
                    file.write(clip.load().clip(-1, 1))
        command = [sys.executable, "-m", "sylcap", "profile", str(audio), "--json", "--quick", "--config", os.devnull]
        command += ["--models", str(self.folder), "--lang", self._lang, "--review", ("off", "phonetic")[trial.review]]
        result = subprocess.run([*command, *options], capture_output=True, encoding="utf-8")
        audio.unlink()
        if result.returncode:
            raise SylcapError(result.stderr.strip() or f"sylcap profile ended with status {result.returncode}")
        return Report(**json.loads(result.stdout))


def _widen(weights: Weights, times: float) -> Weights:
    return replace(weights, width=max(1, round(weights.width * times)), beam=round(weights.beam * times**0.25, 1))
