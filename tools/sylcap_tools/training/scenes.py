"""Stages the corpora as scenes: short stretches of talk in some place, with the frozen encoder's output stored.

Running Whisper's encoder is most of the cost of training, so it is done once, and both models learn from the result.
"""

import json
import multiprocessing
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import soxr
from tqdm import tqdm

from sylcap.acoustics import open_session
from sylcap.errors import SylcapError
from sylcap.features import HOP, MELS_PER_FRAME, RATE, Floats, LogMel, level_phrase
from sylcap.phones import tokens_of_word
from sylcap_tools.corpora import Clip, read_corpus, write_manifest
from sylcap_tools.language.pronounce import pronouncer
from sylcap_tools.training.augment import Random, Surroundings, gain, load_levelled, simulate_room
from sylcap_tools.training.export import export
from sylcap_tools.training.networks import PhraseEncoder
from sylcap_tools.training.recipes import Recipe, SceneRecipe, Source

Words = list[list[list[int]]]  # for each word, the tokens of each of its pronunciations

_TAKES_PER_SHARD = 200
_HELD_OUT_TAKES = 100  # per corpus
_LONGEST_S = 24  # transcribed clips that are longer are not used
_EXCERPT_S = 10  # untranscribed clips are cut into pieces this long
_BABBLE_TALKERS = 300


@dataclass(frozen=True)
class Scene:
    group: str  # what validation reports it under
    words: Words | None  # None where there is no transcript
    mel: np.ndarray
    encoded: np.ndarray


@dataclass(frozen=True)
class _Take:
    clip: Clip
    words: Words | None


@dataclass(frozen=True)
class _Shard:
    name: str
    group: str
    takes: list[_Take]
    clean: bool = False


def load_scenes(work: Path, split: str) -> list[Scene]:
    """The scenes of 'train' or 'held-out', mapped from disk."""
    scenes = []
    for index in sorted((work / "scenes").glob(f"{split}-*.json")):
        mel, encoded = (np.load(index.with_suffix(f".{part}.npy"), mmap_mode="r") for part in ("mel", "encoded"))
        start = 0
        for row in json.loads(index.read_text()):
            end = start + row["frames"]
            rows = slice(start * MELS_PER_FRAME, end * MELS_PER_FRAME)
            scenes.append(Scene(row["group"], row["words"], mel[rows], encoded[start:end]))
            start = end
    return scenes


def stage_scenes(recipe: Recipe, data: Path, work: Path, jobs: int) -> None:
    """Writes the shards that `work` still lacks, and a manifest of each corpus's held-out speakers."""
    if not (plan := recipe.scenes):
        raise SylcapError("scenes are staged from the review's recipe; the draft learns from the same ones")
    folder = work / "scenes"
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(plan.seed)
    shards = [shard for source in plan.speech for shard in _plan_shards(source, plan, data, work, random)]
    spoken = [take.clip for shard in shards if shard.name.startswith("train") for take in shard.takes if take.words]
    if not spoken:
        raise SylcapError("the recipe's corpora hold no transcribed speech to train on")
    surroundings = Surroundings(
        rooms=[simulate_room(random) for _ in tqdm(range(plan.rooms), "rooms")],
        noises=[load_levelled(clip) for name in plan.noise for clip in read_corpus(data / name)],
        talkers=[load_levelled(spoken[index]) for index in random.permutation(len(spoken))[:_BABBLE_TALKERS]],
    )
    export(PhraseEncoder(recipe.whisper), folder / "encoder.onnx")
    missing = [shards[n] for n in random.permutation(len(shards)) if not (folder / f"{shards[n].name}.json").exists()]
    with multiprocessing.get_context("spawn").Pool(jobs, _set_surroundings, (surroundings,)) as pool:
        for _ in tqdm(pool.imap_unordered(partial(_write_shard, plan, folder), missing), "scenes", len(missing)):
            pass


def _plan_shards(source: Source, plan: SceneRecipe, data: Path, work: Path, random: Random) -> Iterator[_Shard]:
    clips = [clip for clip in read_corpus(data / source.corpus) if not any(map(clip.path.match, source.leave_out))]
    speaker = pronouncer(source.language)
    sentences = [[word.lower() for word in speaker.words(clip.text)] for clip in clips]
    lexicon = {
        word: [list(tokens_of_word(phones)) for phones in variants]
        for word, variants in speaker.pronounce(chain.from_iterable(sentences)).items()
    }
    takes = [
        _Take(clip, [lexicon[word] for word in words] if words and all(word in lexicon for word in words) else None)
        for clip, words in zip(clips, sentences, strict=True)
    ]
    name = source.corpus.replace("/", "-").replace(".", "-")
    if held_out := [take for take in takes if take.words and take.clip.is_held_out(plan.held_out)]:
        write_manifest(work / f"held-out-{name}.tsv", [take.clip for take in held_out])
        sample = _repeat(held_out, min(1, _HELD_OUT_TAKES / len(held_out)), random)
        yield _Shard(f"held-out-{name}-clean", name, sample, clean=True)
        yield _Shard(f"held-out-{name}-staged", f"{name}, staged", sample)
    takes = [take for take in takes if not take.clip.is_held_out(plan.held_out)]
    for kind, passes in (("text", source.passes), ("audio", source.untranscribed_passes)):
        chosen = [take for take in takes if bool(take.words) == (kind == "text")]
        if kind == "audio":
            chosen = [take for take in chosen for _ in range(max(1, round(take.clip.seconds() / _EXCERPT_S)))]
        chosen = _repeat(chosen, passes, random)
        for start in range(0, len(chosen), _TAKES_PER_SHARD):
            yield _Shard(f"train-{name}-{kind}-{start}", name, chosen[start : start + _TAKES_PER_SHARD])


def _repeat(takes: list[_Take], passes: float, random: Random) -> list[_Take]:
    order = np.concatenate([random.permutation(len(takes)) for _ in range(int(passes) + 1)])
    return [takes[index] for index in order[: round(passes * len(takes))]]


_surroundings: Surroundings  # one copy per worker process: too large to send with each shard


def _set_surroundings(surroundings: Surroundings) -> None:
    global _surroundings
    _surroundings = surroundings


def _write_shard(plan: SceneRecipe, folder: Path, shard: _Shard) -> None:
    encoder = open_session(folder / "encoder.onnx")
    random = np.random.default_rng([plan.seed, *shard.name.encode()])
    index, mels, encodings = [], [], []
    for samples, words in _perform(shard, plan, random):
        mel = LogMel().feed(samples)
        mel = mel[: len(mel) // MELS_PER_FRAME * MELS_PER_FRAME]
        encoded = encoder.run(None, {"mel": level_phrase(mel)[None]})[0][0]
        index.append({"group": shard.group, "words": words, "frames": len(encoded)})
        mels.append(mel.astype(np.float16))
        encodings.append(encoded.astype(np.float16))
    if index:
        np.save(folder / f"{shard.name}.mel.npy", np.concatenate(mels))
        np.save(folder / f"{shard.name}.encoded.npy", np.concatenate(encodings))
        partial_index = folder / f"{shard.name}.partial"
        partial_index.write_text(json.dumps(index))
        partial_index.replace(folder / f"{shard.name}.json")  # last, so that an interrupted shard is made again


def _perform(shard: _Shard, plan: SceneRecipe, random: Random) -> Iterator[tuple[Floats, Words | None]]:
    """Joins the takes into scenes of a few seconds, in which talkers of different levels follow each other."""
    takes = list(shard.takes)
    while takes:
        parts: list[Floats] = [_pause(random)]
        words: Words = []
        wanted = random.uniform(1, 6) * RATE
        while takes and sum(map(len, parts)) < wanted:
            take = takes.pop()
            samples = load_levelled(take.clip) * 0.05
            if not take.words:
                start = random.integers(max(1, len(samples) - _EXCERPT_S * RATE))
                samples = samples[start : start + _EXCERPT_S * RATE]
            if len(samples) > _LONGEST_S * RATE:
                continue
            if not shard.clean:
                samples = soxr.resample(samples, random.uniform(0.88, 1.14), 1)
                samples *= gain(-random.uniform(0, 22 if random.random() < 0.3 else 5))
            parts += [samples, _pause(random)]
            words += take.words or []
        if len(parts) > 1:
            samples = np.concatenate([*parts, np.zeros(2 * MELS_PER_FRAME * HOP, np.float32)])
            yield samples if shard.clean else _surroundings.speech(samples, random), words or None
        if not shard.clean and words and random.random() < plan.non_speech:
            yield _surroundings.non_speech(int(random.uniform(2, 7) * RATE), random), []


def _pause(random: Random) -> Floats:
    return np.zeros(int(max(0, random.uniform(-0.4, 0.4)) * RATE), np.float32)
