import io
import os
import struct
import subprocess
import sys
import threading

import numpy as np
import pytest
import soundfile
import soxr
from conftest import SENTENCE_TEXT, SYLCAP, sylcap

from sylcap.audio.files import open_recording
from sylcap.features import RATE


def encoded(samples, rate=RATE, format="WAV", subtype="PCM_16"):
    soundfile.write(buffer := io.BytesIO(), samples, rate, format=format, subtype=subtype)
    return buffer.getvalue()


def declaring(wav, size):
    return wav[:4] + struct.pack("<I", size) + wav[8:40] + struct.pack("<I", size) + wav[44:]


@pytest.fixture
def read(tmp_path):
    def read(data):
        (path := tmp_path / "audio").write_bytes(data)
        with open_recording(str(path)) as recording:
            return np.concatenate(list(recording.blocks)), recording.rate

    return read


@pytest.mark.parametrize(
    ("format", "subtype"),
    [
        *(
            ("WAV", subtype)
            for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "IMA_ADPCM")
        ),
        *(("WAVEX", subtype) for subtype in ("PCM_24", "FLOAT")),
        ("RF64", "PCM_16"),
        ("FLAC", "PCM_24"),
        ("MP3", "MPEG_LAYER_III"),
        ("OGG", "VORBIS"),
        ("OGG", "OPUS"),
    ],
)
def test_formats_are_read_as_libsndfile_reads_them_whole(read, sentence, format, subtype):
    data = encoded(np.column_stack([sentence, sentence / 2]), 8000, format, subtype)
    samples, rate = read(data)
    assert rate == 8000
    np.testing.assert_allclose(samples, soundfile.read(io.BytesIO(data))[0], atol=1e-4)


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16"])
def test_other_chunks_are_not_heard(read, subtype):
    wav = encoded(np.full(101, 0.5), subtype=subtype)
    samples, _ = read(wav[:12] + b"JUNK\x03\0\0\0abc\0" + wav[12:] + b"LIST\x04\0\0\0INFO")
    assert samples.tolist() == [0.5] * 101


@pytest.mark.parametrize("size", [0, 1000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_an_interrupted_recording_gives_the_audio_that_is_there(read, sentence, size):
    samples, _ = read(declaring(encoded(sentence), size)[:-1])
    np.testing.assert_allclose(samples, sentence[:-1], atol=1e-4)


def test_a_pipe_goes_on_past_two_gigabytes(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")

    def record():
        with pipe.open("wb") as output:
            output.write(declaring(encoded(np.zeros(0), subtype="PCM_32"), 2**31))
            for _ in range(2**11 + 1):
                output.write(bytes(2**20))

    threading.Thread(target=record, daemon=True).start()
    with open_recording(str(pipe)) as recording:
        assert sum(map(len, recording.blocks)) == (2**31 + 2**20) // 4


@pytest.mark.parametrize("kind", ["wav", "raw"])
def test_captions_appear_while_the_pipe_is_open(sentence, kind):
    wav = declaring(encoded(soxr.resample(np.append(sentence, np.zeros(2 * RATE)), RATE, 48_000), 48_000), 0xFFFFFFFF)
    flags = ["--rate", "48000"] if kind == "raw" else []
    with subprocess.Popen([*SYLCAP, "caption", "-", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        (watchdog := threading.Timer(60, process.kill)).start()
        process.stdin.write(wav[44:] if kind == "raw" else wav)
        process.stdin.flush()
        line = process.stdout.readline()
        watchdog.cancel()
    assert line.decode().lower() == SENTENCE_TEXT + "\n"
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear Sir, this is a letter.\n" * 50, "not WAV, FLAC, MP3 or Ogg"),
        (b"\0\0\0\x20ftypM4A " + bytes(500), "ffmpeg -v error -i 'my memo' -f wav - | sylcap caption -"),
        (encoded(np.zeros(9))[:30], "header is damaged"),
        (encoded(np.zeros(9), 100), "100 Hz"),
        ("folder", "Is a directory"),
        (None, "No such file"),
    ],
    ids=["empty", "text", "m4a", "header", "rate", "folder", "missing"],
)
def test_what_cannot_be_read_gets_one_line(tmp_path, content, cause):
    if content == "folder":
        (tmp_path / "my memo").mkdir()
    elif content is not None:
        (tmp_path / "my memo").write_bytes(content)
    result = sylcap("caption", "my memo", "--format", "vtt", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert result.stderr.startswith("sylcap: my memo: ")
    assert cause in result.stderr


def test_compressed_audio_in_a_pipe_is_not_taken_for_raw(sentence):
    result = subprocess.run([*SYLCAP, "caption", "-"], input=encoded(sentence, format="FLAC"), capture_output=True)
    assert result.returncode == 1
    assert b"a pipe must hold plain WAV or raw samples" in result.stderr


def test_a_file_that_is_cut_short_keeps_its_captions(tmp_path, sentence):
    (path := tmp_path / "cut.flac").write_bytes(encoded(np.tile(sentence, 2), format="FLAC")[:-20_000])
    result = sylcap("caption", path)
    assert result.stdout.lower().replace("\n", " ").startswith(SENTENCE_TEXT)
    assert "cut short after" in result.stderr


def test_files_work_without_portaudio_and_the_microphone_names_it():
    script = "import ctypes.util, sylcap.cli; ctypes.util.find_library = lambda name: None; exit(sylcap.cli.main())"
    command = [sys.executable, "-c", script, "caption"]
    assert b"Good morning" in subprocess.run([*command, "--sample"], capture_output=True).stdout
    assert b"apt install libportaudio2" in subprocess.run(command, capture_output=True, timeout=60).stderr
