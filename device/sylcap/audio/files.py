"""Audio from a file or a pipe, block by block.

WAV is read here rather than by libsndfile, which trusts the declared size: recorders that were interrupted, or that
write to a pipe, declare a wrong one.
"""

import io
import re
import shlex
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from math import inf

import numpy as np
import soundfile

from sylcap.audio.convert import MOST_CHANNELS, check_rate
from sylcap.errors import AudioError
from sylcap.features import FRAME_S, RATE

_BLOCK_BYTES = 1 << 15
_BLOCK_FRAMES = 1 << 12
_EXTENSIBLE = 0xFFFE
_SUBTYPES = {  # by format tag and bytes per sample
    (1, 1): "PCM_U8",
    (1, 2): "PCM_16",
    (1, 3): "PCM_24",
    (1, 4): "PCM_32",
    (3, 4): "FLOAT",
    (3, 8): "DOUBLE",
    (6, 1): "ALAW",
    (7, 1): "ULAW",
}
_CHUNK_HEADER = re.compile(rb"[A-Za-z_][\w ]{3}...\x00|ID3[\x02-\x04]", re.DOTALL)
_COMPRESSED = (b"fLaC", b"OggS", b"ID3", b"FORM", b"\x1aE\xdf\xa3", b"\xff\xfb\x90")


@dataclass(frozen=True)
class Recording:
    rate: int
    blocks: Iterator[np.ndarray]


@dataclass(frozen=True)
class _Layout:
    rate: int
    channels: int = 1
    subtype: str = "PCM_16"
    frame_bytes: int = 2


class _Sequential(soundfile.SoundFile):
    def seekable(self) -> bool:
        """soundfile otherwise seeks after every read, which makes MP3 click."""
        return False


@contextmanager
def open_recording(name: str, raw_rate: int = RATE) -> Iterator[Recording]:
    """Opens a file, or standard input for '-'. A pipe with no header holds 16-bit mono samples at `raw_rate`."""
    try:
        opened = nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb")  # noqa: SIM115
    except OSError as error:
        raise AudioError(f"{name}: {error.strerror}") from error
    with opened as stream:
        assert isinstance(stream, io.BufferedReader)
        try:
            recording = _recognise(stream, name, raw_rate)
            check_rate(recording.rate)
            yield recording
        except AudioError as error:
            raise AudioError(f"{'standard input' if name == '-' else name}: {error}") from error


def paced(recording: Recording) -> Recording:
    """The same audio, arriving as it would from a microphone."""

    def blocks() -> Iterator[np.ndarray]:
        due, size = time.monotonic(), round(FRAME_S * recording.rate)
        for block in recording.blocks:
            for start in range(0, len(block), size):
                due += len(part := block[start : start + size]) / recording.rate
                time.sleep(max(0, due - time.monotonic()))
                yield part

    return Recording(recording.rate, blocks())


def _recognise(stream: io.BufferedReader, name: str, raw_rate: int) -> Recording:
    if stream.isatty():
        raise AudioError("this is a terminal; pipe audio in, or name no file to use the microphone")
    if not (head := stream.read(12)):
        raise AudioError("it is empty")
    source = "FILE" if name == "-" else shlex.quote(name)
    convert = f"convert it on the way in: ffmpeg -v error -i {source} -f wav - | sylcap caption -"
    if head[4:8] == b"ftyp":
        raise AudioError(f"MP4 and M4A are not read directly; {convert}")
    is_wav = head[:4] in (b"RIFF", b"RF64") and head[8:] == b"WAVE"
    if is_wav:
        layout, size = _read_wav_header(stream)
        if layout:
            return Recording(layout.rate, _samples(stream, layout, b"", size))
    if not is_wav and not head.startswith(_COMPRESSED) and (name == "-" or not stream.seekable()):
        return Recording(raw_rate, _samples(stream, _Layout(raw_rate), head, inf))
    if not stream.seekable():
        raise AudioError(f"a pipe must hold plain WAV or raw samples; name the file instead, or {convert}")
    stream.seek(0)
    try:
        file = _Sequential(stream)
    except soundfile.LibsndfileError as error:
        raise AudioError(f"not WAV, FLAC, MP3 or Ogg audio; if it is audio of another kind, {convert}") from error
    return Recording(file.samplerate, _decoded(file))


def _read_wav_header(stream: io.BufferedReader) -> tuple[_Layout | None, int]:
    """Reads up to the samples. Returns their layout (None if they are compressed) and their declared size."""
    description = b""
    while len(header := stream.read(8)) == 8:
        kind, size = struct.unpack("<4sI", header)
        if kind == b"data" and len(description) >= 16:
            tag, channels, rate, _, frame_bytes = struct.unpack_from("<HHIIH", description)
            if tag == _EXTENSIBLE:
                tag = int.from_bytes(description[24:26], "little")
            if not 0 < channels <= MOST_CHANNELS:
                raise AudioError(f"it has {channels} channels; from 1 to {MOST_CHANNELS} can be read")
            subtype = None if frame_bytes % channels else _SUBTYPES.get((tag, frame_bytes // channels))
            return _Layout(rate, channels, subtype, frame_bytes) if subtype else None, size
        size += size % 2
        while size and (part := stream.read(min(size, _BLOCK_BYTES))):
            description = part if kind == b"fmt " else description
            size -= len(part)
    raise AudioError("the WAV header is damaged or cut short, and no audio follows it")


def _samples(stream: io.BufferedReader, layout: _Layout, pending: bytes, declared: float) -> Iterator[np.ndarray]:
    """Reads whatever has arrived, without waiting for more. The declared size counts only if a chunk follows it."""
    padding = declared % 2 == 1
    while True:
        if declared:
            data = stream.read1(int(min(declared, _BLOCK_BYTES)))
            declared -= len(data)
        else:
            data, declared = stream.read(8 + padding), inf
            if _CHUNK_HEADER.match(data[padding:]) or len(data) <= padding:
                return
        if not data:
            return
        pending += data
        if whole := len(pending) - len(pending) % layout.frame_bytes:
            raw, pending = io.BytesIO(pending[:whole]), pending[whole:]
            yield soundfile.read(
                raw,
                dtype="float32",
                format="RAW",
                subtype=layout.subtype,
                samplerate=layout.rate,
                channels=layout.channels,
            )[0]


def _decoded(file: soundfile.SoundFile) -> Iterator[np.ndarray]:
    frames = 0
    with file:
        try:
            while len(block := file.read(_BLOCK_FRAMES, dtype="float32")):
                frames += len(block)
                yield block
        except soundfile.LibsndfileError as error:
            raise AudioError(f"damaged or cut short after {frames / file.samplerate:.1f} s") from error
