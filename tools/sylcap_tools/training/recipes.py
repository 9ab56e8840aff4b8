"""The YAML recipe that stands beside each model."""

from dataclasses import dataclass, field
from pathlib import Path

from sylcap import config
from sylcap.errors import SettingsError


@dataclass(frozen=True)
class Source:
    corpus: str  # a folder or manifest under --data
    language: str
    passes: float = 1.0  # how often a clip with a text is heard, against those of other sources
    untranscribed_passes: float = 0.0  # the same for a clip that came without one
    book: str | None = None  # a file under --data that those clips were read from
    leave_out: list[str] = field(default_factory=list)  # file-name patterns
    held_out: list[str] = field(default_factory=list)  # speakers, in place of the recipe's share


@dataclass(frozen=True)
class SceneRecipe:
    speech: list[Source]
    noise: list[str]
    held_out: float  # the share of named speakers kept for tuning
    non_speech: float  # the share of scenes in which nobody speaks
    rooms: int
    lexique: str | None = None  # the file of Lexique383 under --data, for French
    seed: int = 0


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_s: float  # seconds of audio per step, over all processes
    head_rate: float
    encoder_rate: float = 0.0
    warmup: int = 100
    decay: float = 0.5  # the last share of the steps, over which the rates fall to zero
    weight_decay: float = 0.01
    checkpoint_every: int = 200
    anchor_weight: float = 2.0  # of the pull of a review's encoder toward what Whisper's makes of the clean speech


@dataclass(frozen=True)
class Head:
    width: int
    blocks: int
    dropout: float = 0.0


@dataclass(frozen=True)
class Streaming:
    teacher: Path  # the review's recipe
    chunks: list[int]  # in 40 ms frames; each batch draws one
    left_context: int  # frames
    lag: int  # frames by which the scores trail the audio
    ctc_weight: float
    distillation_weight: float
    hidden_weight: float


@dataclass(frozen=True)
class Voices:
    tapes: Path  # the review's recipe
    size: int  # of a voiceprint
    corpora: dict[str, float]  # each one's share of the talkers that are heard


@dataclass(frozen=True)
class Recipe:
    name: str
    head: Head
    schedule: Schedule
    whisper: str = ""  # a phone model's: a Hugging Face name, or a folder with config.json and model.safetensors
    scenes: SceneRecipe | None = None  # the review's; the draft learns from the same scenes
    streaming: Streaming | None = None  # the draft's
    voices: Voices | None = None  # the voice model's


def load_recipe(path: Path) -> Recipe:
    recipe = config.load(Recipe, path)
    if [recipe.scenes, recipe.streaming, recipe.voices].count(None) != 2:
        raise SettingsError(f"{path}: a recipe has either 'scenes' (a review), 'streaming' (a draft) or 'voices'")
    if not (recipe.whisper or recipe.voices):
        raise SettingsError(f"{path}: 'whisper' is missing")
    return recipe
