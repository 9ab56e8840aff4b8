"""The models that hear log-mel rows, 25 frames a second: two give log-probabilities of phone tokens, one the voice."""

import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from sylcap import memory
from sylcap.errors import ModelError
from sylcap.features import MELS_PER_FRAME, Floats, Leveller, level_phrase
from sylcap.phones import BLANK, PHONES, TOKEN_COUNT
from sylcap.quiet import Quiet

MODEL_FILE = "model.onnx"
WEIGHTS_FILE = "model.weights"  # apart from the graph, so that loading never holds them twice
CHUNK = 6  # frames that the draft hears at a time. Fewer would show words sooner, for more CPU and more errors.

_SURELY_BLANK = -0.2
_NOTHING = np.where(np.arange(TOKEN_COUNT) == BLANK, 0, -12).astype(np.float32)

onnxruntime.disable_telemetry_events()  # for a program that started ONNX Runtime before it imported Sylcap


@cache
def _make_arena() -> None:
    """Phrases of many lengths fragment the plain heap. The models take turns, so one arena serves them all."""
    kind, place = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    onnxruntime.create_and_register_allocator(
        onnxruntime.OrtMemoryInfo("Cpu", kind, 0, place), onnxruntime.OrtArenaCfg({})
    )


def open_session(
    path: Path, threads: int = 1, given: Mapping[str, np.ndarray] | None = None
) -> onnxruntime.InferenceSession:
    """`given` holds any weights that the files lack."""
    _make_arena()
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    if given:
        values = [*map(onnxruntime.OrtValue.ortvalue_from_numpy, given.values())]
        options.add_external_initializers([*given], values)
    if not path.is_file():
        raise ModelError(f"{path} is missing; check --models, or install Sylcap again")
    try:
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no other base class
        cause = str(error).splitlines()[0]
        raise ModelError(f"{path} is damaged, or its weights are; install it again ({cause})") from error
    memory.release("onnxruntime")
    return session


def _open_model(folder: Path, threads: int = 1) -> onnxruntime.InferenceSession:
    session = open_session(path := folder / MODEL_FILE, threads)
    metadata = session.get_modelmeta().custom_metadata_map
    if metadata.get("phones") != " ".join(PHONES):
        raise ModelError(f"{path} does not score Sylcap's phones; export it with `sylcap-tools export`")
    if "crc32" in metadata and metadata["crc32"] != checksum(weights := folder / WEIGHTS_FILE):
        raise ModelError(f"{weights} is damaged; install Sylcap again")
    return session


def _checksum_of(session: onnxruntime.InferenceSession) -> str:
    return session.get_modelmeta().custom_metadata_map.get("crc32", "")


def checksum(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 16):
            crc = zlib.crc32(block, crc)
    return str(crc)


class Review:
    """Hears a finished phrase whole."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        self._session = _open_model(folder, threads)
        # What was learnt from one encoder's frames means nothing to another's.
        self.checksum = _checksum_of(self._session) if len(self._session.get_outputs()) > 2 else None

    def hear(self, mel: Floats) -> list[Floats]:
        """The scores and then, if the model gives them, the encoder's output and its frames from two layers earlier."""
        return [output[0] for output in self._session.run(None, {"mel": level_phrase(mel)[None]})]

    def score(self, mel: Floats) -> Floats:
        return self.hear(mel)[0]


class Voice:
    """Gives each frame a vector. Their sum over any stretch points in the direction of whoever speaks in it."""

    def __init__(self, folder: Path) -> None:
        self._session = _open_model(folder)
        self.checksum = _checksum_of(self._session)

    def hear(self, mel: Floats) -> Floats:
        return self._session.run(None, {"mel": level_phrase(mel)[None]})[0][0]


class Draft:
    """Hears a stream chunk by chunk. It looks a few frames ahead, so its first chunk gives that many fewer scores."""

    def __init__(self, folder: Path) -> None:
        self._session = _open_model(folder)
        self.reset()

    def reset(self) -> None:
        """Starts a new stream."""
        self._leveller, self._quiet = Leveller(), Quiet()
        self._lag = int(self._session.get_modelmeta().custom_metadata_map["lag"])
        self._memory = {
            port.name: np.zeros(port.shape, np.int64 if "int64" in port.type else np.float32)
            for port in self._session.get_inputs()[1:]
        }

    def score(self, mel: Floats) -> Floats:
        levelled = self._leveller.feed(mel)
        if self._quiet.goes_on(mel):
            return np.tile(_NOTHING, (len(mel) // MELS_PER_FRAME, 1))
        logp, *kept = self._session.run(None, {"mel": levelled[None], **self._memory})
        if logp[0, :, BLANK].min() < _SURELY_BLANK:
            self._quiet.wake()
        self._memory = dict(zip(self._memory, kept, strict=True))
        early, self._lag = self._lag, max(0, self._lag - logp.shape[1])
        return logp[0, early:]
