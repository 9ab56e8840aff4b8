"""What each subcommand calls and prints. Each imports what it needs when it runs, since torch is slow and optional."""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from sylcap.cli import with_flags
from sylcap.errors import SylcapError
from sylcap.settings import Settings

if TYPE_CHECKING:
    from sylcap_tools.fitting.trials import Workshop


def run_scenes(arguments: argparse.Namespace) -> None:
    from sylcap_tools.training.labels import pronounce_tapes
    from sylcap_tools.training.recipes import load_recipe
    from sylcap_tools.training.rooms import simulate_rooms
    from sylcap_tools.training.tapes import load_tapes, record_tapes
    from sylcap_tools.training.transcribe import transcribe_tapes

    if not (plan := load_recipe(arguments.recipe).scenes):
        raise SylcapError("scenes are made from the review's recipe; the draft learns from the same ones")
    record_tapes(plan, arguments.data, arguments.work, max(1, arguments.jobs))
    simulate_rooms(plan.rooms, plan.seed, arguments.work)
    transcribe_tapes(plan, load_tapes(arguments.work), arguments.transcribe)
    pronounce_tapes(plan, arguments.data, arguments.work)


def run_speak(arguments: argparse.Namespace) -> None:
    from sylcap_tools.training.speak import speak

    speak(arguments.texts, arguments.voice, arguments.sentences, arguments.out)


def run_train(arguments: argparse.Namespace) -> None:
    from sylcap_tools.training.train import train

    train(arguments.recipe, arguments.work, arguments.from_shipped)


def run_export(arguments: argparse.Namespace) -> None:
    from sylcap.acoustics import MODEL_FILE
    from sylcap_tools.training.export import blend, export
    from sylcap_tools.training.train import check_export, load_trained

    network, folder = load_trained(arguments.recipe, arguments.work), arguments.out or arguments.recipe.parent
    if arguments.blend:
        blend(network, arguments.recipe.with_name(MODEL_FILE), arguments.blend)
    export(network, folder / MODEL_FILE)
    print(f"wrote {folder / MODEL_FILE}", file=sys.stderr)
    if arguments.check:
        print(json.dumps(check_export(network, folder, arguments.recipe, arguments.work), indent=2))


def run_graphs(arguments: argparse.Namespace) -> None:
    from sylcap.budget import SHARES_ENCODER
    from sylcap_tools.training.decoder import write_graphs

    write_graphs(f"openai/{arguments.model}", arguments.model != SHARES_ENCODER, arguments.out)


def run_pack(arguments: argparse.Namespace) -> None:
    from sylcap_tools.language.build import build_pack

    build_pack(arguments.recipe, arguments.text, arguments.out or arguments.recipe.parent)


def run_bench(arguments: argparse.Namespace) -> None:
    from sylcap_tools.bench.run import bench, format_table
    from sylcap_tools.bench.stream import SPHINX_LANGUAGE

    lang = arguments.lang.lower()
    engines = arguments.engines or ["sylcap", *["pocketsphinx"] * (lang == SPHINX_LANGUAGE)]
    figures = bench(
        arguments.corpus, engines, arguments.options, arguments.minutes, arguments.real_time, arguments.other, lang
    )
    print(json.dumps(figures, indent=2) if arguments.json else format_table(figures))


def write_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(line + "\n" for line in lines)


def run_phonetize(arguments: argparse.Namespace) -> None:
    from sylcap_tools.language.commands import phonetize

    write_lines(phonetize(arguments.input, with_flags(Settings(), arguments), not arguments.by_lexicon))


def run_syllabify(arguments: argparse.Namespace) -> None:
    from sylcap_tools.language.commands import syllabify

    settings = with_flags(Settings(), arguments)
    write_lines(syllabify(arguments.input, settings, arguments.method, arguments.max_phones, arguments.min_count))


def run_ngram(arguments: argparse.Namespace) -> None:
    from sylcap_tools.language.commands import ngram

    named = ngram(arguments.inputs, arguments.order, arguments.vocabulary, arguments.megabytes, arguments.out)
    if arguments.score:
        write_lines(f"{log10:.5f}" for log10 in named.score(arguments.score))


def run_score(arguments: argparse.Namespace) -> None:
    from sylcap import Captioner
    from sylcap_tools.bench.errors import Scorer, sample_clips
    from sylcap_tools.corpora import read_corpus

    captioner = Captioner(with_flags(Settings(), arguments))
    clips = sample_clips(read_corpus(arguments.corpus), arguments.minutes)
    rates = Scorer(clips, captioner.settings.lang.lower()).score(captioner, arguments.forgive)
    if arguments.json:
        figures = {kind: asdict(rate) for kind, rate in rates.items()}
        print(json.dumps({"setup": str(captioner.setup), "clips": len(clips), **figures}, indent=2))
    else:
        print(f"{len(clips)} clips; {captioner.setup}. Errors in percent, with 95% intervals:")
        write_lines(f"{kind:<{max(map(len, rates)) + 1}} {rate} of {rate.of:,}" for kind, rate in rates.items())


@contextmanager
def _workshop(arguments: argparse.Namespace) -> Iterator["Workshop"]:
    from sylcap_tools.bench.errors import sample_clips
    from sylcap_tools.corpora import read_corpus
    from sylcap_tools.fitting.trials import Workshop
    from sylcap_tools.language.build import Builder

    clips = sample_clips(read_corpus(arguments.tuning), arguments.minutes)
    with tempfile.TemporaryDirectory() as folder:
        yield Workshop(Builder(arguments.recipe, arguments.text), clips, arguments.models, Path(folder))


def run_sweep(arguments: argparse.Namespace) -> None:
    from sylcap_tools.fitting.sweep import sweep

    reviews = [review == "phonetic" for review in arguments.review]
    with _workshop(arguments) as workshop:
        print(sweep(workshop, arguments.max_phones, arguments.min_count, reviews, arguments.out), end="")


def run_fit(arguments: argparse.Namespace) -> None:
    from sylcap_tools.fitting.fit import check, fit

    memory = Settings().override(memory=arguments.memory).memory or 0
    check(arguments.models, memory, arguments.out)
    with _workshop(arguments) as workshop:
        print(json.dumps(fit(workshop, memory, arguments.units, arguments.out), indent=2))


def run_causes(arguments: argparse.Namespace) -> None:
    from sylcap import Captioner
    from sylcap_tools.bench.causes import sort_errors
    from sylcap_tools.bench.errors import sample_clips
    from sylcap_tools.corpora import read_corpus

    captioner = Captioner(with_flags(Settings(review="phonetic"), arguments))
    print(json.dumps(sort_errors(captioner, sample_clips(read_corpus(arguments.corpus), arguments.minutes)), indent=2))


def run_homophones(arguments: argparse.Namespace) -> None:
    from sylcap import config
    from sylcap.language.pack import Pack
    from sylcap_tools.grammar.homophones import expand, experiment, held_out_lines
    from sylcap_tools.language.files import read_lines
    from sylcap_tools.language.pronounce import pronouncer
    from sylcap_tools.language.recipes import PackRecipe

    pack, lines = Pack(arguments.models, arguments.lang, "words"), read_lines(arguments.text)
    if arguments.text.is_dir():
        lines = iter(held_out_lines(config.load(PackRecipe, pack.folder / "recipe.yaml"), arguments.text, testing=True))
    sentences = expand(lines, pronouncer(arguments.lang.lower()), pack.lexicon, arguments.words)
    print(json.dumps(experiment(pack, sentences), indent=2))


def run_compare(arguments: argparse.Namespace) -> None:
    from sylcap_tools.bench.profiles import compare

    print(compare(arguments.reports, arguments.plot))


def run_bench_names(arguments: argparse.Namespace) -> None:
    from sylcap import Captioner
    from sylcap_tools.bench.names import bench_names
    from sylcap_tools.corpora import read_corpus

    captioner, clips = Captioner(with_flags(Settings(), arguments), units="words"), read_corpus(arguments.corpus)
    print(json.dumps(bench_names(captioner, clips, arguments.words, arguments.minutes, arguments.names), indent=2))


def run_bench_page(arguments: argparse.Namespace) -> None:
    from sylcap_tools.bench.worn import bench_page
    from sylcap_tools.corpora import read_corpus

    print(json.dumps(bench_page(read_corpus(arguments.corpus), arguments.options, arguments.minutes), indent=2))


def run_soak(arguments: argparse.Namespace) -> None:
    from sylcap_tools.bench.worn import soak
    from sylcap_tools.corpora import read_corpus

    figures = soak(read_corpus(arguments.corpus), arguments.options, arguments.hours, arguments.displays)
    print(json.dumps(figures, indent=2))
