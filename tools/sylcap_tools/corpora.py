"""Reads speech corpora: manifests, and LibriSpeech and Common Voice folders."""

import csv
import io
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from sylcap.config import plain, read_text
from sylcap.errors import AudioError, SylcapError
from sylcap.features import RATE, Floats

_COLUMN_NAMES = {"sentence": "text", "client_id": "speaker", "accents": "accent", "dialect": "accent"}


@dataclass(frozen=True)
class Clip:
    path: Path
    text: str = ""
    speaker: str = ""
    accent: str = ""

    @property
    def talker(self) -> str:
        """A clip with no speaker's name is taken to have a speaker of its own."""
        return self.speaker or str(self.path)

    def load(self) -> Floats:
        try:
            samples, rate = soundfile.read(self.path, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise AudioError(f"{self.path}: not readable as audio") from error
        return soxr.resample(np.ascontiguousarray(samples[:, 0]), rate, RATE)

    def seconds(self) -> float:
        return soundfile.info(self.path).duration

    def is_held_out(self, share: float) -> bool:
        """Whether this clip's speaker is among the `share` set aside for tuning. Unnamed speakers never are."""
        return bool(self.speaker) and zlib.crc32(self.speaker.encode()) % 1000 < share * 1000


def by_speaker(clips: list[Clip]) -> dict[str, list[Clip]]:
    speakers: dict[str, list[Clip]] = {}
    for clip in clips:
        speakers.setdefault(clip.talker, []).append(clip)
    return speakers


def read_corpus(path: Path) -> list[Clip]:
    """The clips of a manifest, or of a folder that holds one or is laid out as LibriSpeech or Common Voice."""
    if not path.is_dir():
        clips = _read_table(path)
    elif tables := [table for name in ("manifest.tsv", "validated.tsv") if (table := path / name).is_file()]:
        return read_corpus(tables[0])
    else:
        clips = [clip for transcript in sorted(path.rglob("*.trans.txt")) for clip in _read_chapter(transcript)]
    if not clips:
        raise SylcapError(
            f"{path}: no clips; expected a manifest (path, text), or a LibriSpeech or Common Voice folder"
        )
    return clips


def _read_chapter(transcript: Path) -> list[Clip]:
    rows = [line.strip().partition(" ") for line in read_text(transcript).splitlines() if line.strip()]
    return [Clip(transcript.with_name(f"{name}.flac"), text, name.split("-")[0]) for name, _, text in rows]


def _read_table(table: Path) -> list[Clip]:
    reader = csv.reader(io.StringIO(read_text(table)), delimiter="\t", quoting=csv.QUOTE_NONE)
    rows = [(reader.line_num, cells) for row in reader if any(cells := [_unquote(cell.strip()) for cell in row])]
    columns = [_COLUMN_NAMES.get(name.lower(), name.lower()) for name in rows[0][1]] if rows else []
    if "path" not in columns or "text" not in columns:
        raise SylcapError(f"{table}: the first line must name the columns 'path' and 'text', with a tab between them")
    audio = table.parent / "clips" if "client_id" in rows[0][1] else table.parent
    clips = []
    for number, cells in rows[1:]:
        if any(cells[len(columns) :]):
            raise SylcapError(f"{table}, line {number}: more tabs than the first line has")
        row = dict(zip(columns, cells, strict=False))
        clip = Clip(
            audio / row.get("path", ""),
            plain(row.get("text", "")),
            row.get("speaker", ""),
            plain(row.get("accent", "")),
        )
        if not clip.path.is_file():
            raise SylcapError(f"{table}, line {number}: no such file: {clip.path}")
        clips.append(clip)
    return clips


def _unquote(cell: str) -> str:
    """Spreadsheets quote whole cells, while Common Voice leaves lone quotes in its text, so csv cannot do this."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def write_manifest(path: Path, clips: list[Clip]) -> None:
    rows = [f"{clip.path.resolve()}\t{clip.speaker}\t{clip.text}\n" for clip in clips]
    path.write_text("path\tspeaker\ttext\n" + "".join(rows), encoding="utf-8")
