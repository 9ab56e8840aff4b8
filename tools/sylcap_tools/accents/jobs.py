"""The subcommands for accents, talkers and corrections. Each imports what it needs when it runs."""

import argparse
import json
from collections import Counter
from typing import TYPE_CHECKING

from sylcap.cli import with_flags
from sylcap.settings import Settings
from sylcap_tools.jobs import write_lines

if TYPE_CHECKING:
    from sylcap_tools.accents.cuts import Cutter


def _cutter(settings: Settings) -> "Cutter":
    from sylcap.acoustics import Review
    from sylcap.language.pack import Pack
    from sylcap_tools.accents.cuts import Cutter

    return Cutter(Review(settings.models / "review"), Pack(settings.models, settings.lang, "words"))


def run_accents(arguments: argparse.Namespace) -> None:
    from sylcap_tools.accents.build import build_accents
    from sylcap_tools.language.pronounce import pronouncer

    build_accents(arguments.pack, arguments.pack, pronouncer(arguments.pack.resolve().name))


def run_britfone(arguments: argparse.Namespace) -> None:
    from sylcap.language.pack import Pack
    from sylcap_tools.accents.britfone import agreement

    settings = with_flags(Settings(), arguments)
    print(agreement(Pack(settings.models, settings.lang, "words"), arguments.dictionary))


def run_dialects(arguments: argparse.Namespace) -> None:
    from sylcap_tools.accents.dialects import compare
    from sylcap_tools.accents.labels import read_labelled

    training = read_labelled(arguments.corpora, arguments.labels)
    testing = read_labelled([arguments.test], arguments.labels)
    write_lines(
        compare(_cutter(with_flags(Settings(), arguments)), training, testing, arguments.minutes, arguments.plot)
    )


def run_recogniser(arguments: argparse.Namespace) -> None:
    from sylcap.accents.recogniser import RECOGNISER_FILE
    from sylcap_tools.accents.encoder import train_recogniser
    from sylcap_tools.accents.labels import read_labelled

    cutter, labelled = _cutter(with_flags(Settings(), arguments)), read_labelled(arguments.corpora, arguments.labels)
    kept = {
        name: [clip for clip in clips if not clip.is_held_out(arguments.held_out)] for name, clips in labelled.items()
    }
    path = arguments.out or cutter.pack.folder / RECOGNISER_FILE
    train_recogniser(cutter.for_training(kept, arguments.minutes), [*kept], cutter, path)


def run_enrolment(arguments: argparse.Namespace) -> None:
    from sylcap_tools.accents.labels import read_labelled
    from sylcap_tools.accents.studies import enrolled_accents

    write_lines(enrolled_accents(with_flags(Settings(), arguments), read_labelled(arguments.corpora, arguments.labels)))


def run_accent_table(arguments: argparse.Namespace) -> None:
    from sylcap.language.pack import installed_accents
    from sylcap_tools.accents.labels import read_labelled
    from sylcap_tools.accents.studies import accent_table

    settings, labelled = with_flags(Settings(), arguments), read_labelled(arguments.corpora, arguments.labels)
    accents = arguments.accents or ["none", *installed_accents(settings.models / settings.lang.lower())]
    print(accent_table(settings, labelled, accents, arguments.minutes))


def run_choices(arguments: argparse.Namespace) -> None:
    from sylcap import Captioner
    from sylcap_tools.bench.choices import COLUMNS, Reader, columns
    from sylcap_tools.bench.errors import Scorer, sample_clips
    from sylcap_tools.corpora import read_corpus
    from sylcap_tools.tables import table

    captioner = Captioner(with_flags(Settings(), arguments), units="words")
    reader, counts = Reader(captioner), Counter[str]()
    scorer = Scorer(sample_clips(read_corpus(arguments.corpus), arguments.minutes), captioner.pack.folder.name)
    for clip, finals in zip(scorer.clips, scorer.transcribe(captioner), strict=True):
        counts.update(reader.count(clip.text, finals))
    print(table(["Words", *COLUMNS], [[f"{counts.total():,}", *columns(counts)]]))


def run_adapt(arguments: argparse.Namespace) -> None:
    from sylcap_tools.bench.adaptation import adaptation
    from sylcap_tools.corpora import read_corpus

    settings = with_flags(Settings(review="phonetic"), arguments)
    write_lines(adaptation(settings, read_corpus(arguments.corpus), arguments.words, arguments.speakers))


def run_turns(arguments: argparse.Namespace) -> None:
    from sylcap_tools.bench.turns import bench_turns
    from sylcap_tools.corpora import read_corpus

    settings, clips = with_flags(Settings(), arguments), read_corpus(arguments.corpus)
    figures = bench_turns(settings, clips, arguments.minutes, arguments.clips, arguments.pause, arguments.enrolled)
    print(json.dumps({name: round(figure, 2) for name, figure in figures.items()}, indent=2))
