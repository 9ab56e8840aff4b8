"""The `sylcap-tools` command line."""

import argparse
import os
import sys
from collections.abc import Callable
from math import inf
from pathlib import Path
from typing import get_args

from sylcap.cli import add_model_options, add_pack_options, run_command
from sylcap.settings import PACKAGED_MODELS, WHISPERS, Units
from sylcap_tools import jobs
from sylcap_tools.accents import jobs as accent_jobs

_CORPUS = "a manifest (path, text), or a LibriSpeech or Common Voice folder"


def _above_zero(kind: type) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < (value := kind(text)) < inf:
            raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
        return value

    return number


_count, _amount = _above_zero(int), _above_zero(float)
_Adder = Callable[[str, Callable[[argparse.Namespace], None], str], argparse.ArgumentParser]


def _add_training(add: _Adder) -> None:
    speak = add("speak", jobs.run_speak, "make a corpus of synthetic speech")
    speak.add_argument("texts", type=Path, nargs="+", metavar="TEXT", help="one sentence a line")
    speak.add_argument("--voice", required=True, help="one of SVOX Pico's, such as fr-FR")
    speak.add_argument("--sentences", type=_count, default=5000, metavar="N", help="default: 5000")
    speak.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
    scenes = add("scenes", jobs.run_scenes, "prepare speech corpora, noise and rooms for training")
    train = add("train", jobs.run_train, "train a model, or go on from its last checkpoint")
    export = add("export", jobs.run_export, "write a trained model as int8 ONNX")
    pack = add("pack", jobs.run_pack, "build a language pack from text")
    graphs = add("graphs", jobs.run_graphs, "write the weightless graphs that `sylcap download` fills")
    graphs.add_argument("model", choices=WHISPERS)
    graphs.add_argument("--out", type=Path, required=True, help="the folder to write to, such as models/whisper-base")
    for command in (scenes, train, export, pack):
        command.add_argument("recipe", type=Path, help="a recipe.yaml, such as those in models/")
    for command in (scenes, train, export):
        command.add_argument("--work", type=Path, required=True, help="the folder for scenes and checkpoints")
    for command in (export, pack):
        command.add_argument("--out", type=Path, help="the folder to write to (default: the recipe's)")
    scenes.add_argument("--data", type=Path, required=True, help="the folder that holds the recipe's corpora")
    scenes.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes to use (default: one per core)")
    scenes.add_argument("--transcribe", metavar="WHISPER", help="label speech with no text, as by openai/whisper-small")
    train.add_argument("--from-shipped", action="store_true", help="with no checkpoint, start from the recipe's model")
    export.add_argument("--blend", type=_amount, metavar="SHARE", help="mix with the recipe's model, as with 0.55")
    export.add_argument("--check", action="store_true", help="print held-out errors in float and in int8")
    pack.add_argument("--text", type=Path, required=True, help="the folder that holds the recipe's text files")


def _add_language(add: _Adder) -> None:
    phonetize = add("phonetize", jobs.run_phonetize, "print the phones of a corpus by forced alignment, or of a text")
    phonetize.add_argument("input", type=Path, help="a corpus (a .tsv or a folder), or a text of one sentence a line")
    phonetize.add_argument("--by-lexicon", action="store_true", help="use only a corpus's text")
    syllabify = add("syllabify", jobs.run_syllabify, "split phones into syllables, and prune those")
    syllabify.add_argument("input", type=Path, help="what `phonetize` printed")
    methods = ["across-words", "within-words"]
    syllabify.add_argument("--method", choices=methods, default=methods[0], help="default: across-words")
    syllabify.add_argument("--max-phones", type=_count, default=99, metavar="N", help="prune longer syllables")
    syllabify.add_argument("--min-count", type=_count, default=1, metavar="N", help="prune rarer syllables")
    for command in (phonetize, syllabify):
        add_pack_options(command)
    ngram = add("ngram", jobs.run_ngram, "estimate, prune, convert or query an n-gram")
    ngram.add_argument("inputs", type=Path, nargs="+", metavar="INPUT", help="texts, or one .arpa or .ngram file")
    ngram.add_argument("--out", type=Path, metavar="FILE", help="an .arpa file, or an .ngram as the device maps it")
    ngram.add_argument("--order", type=_count, metavar="N", help="default: 3")
    ngram.add_argument("--vocabulary", type=_count, metavar="N", help="keep only the most frequent units")
    ngram.add_argument("--megabytes", type=_amount, metavar="MB", help="prune until an .ngram file is this small")
    ngram.add_argument("--score", type=Path, metavar="TEXT", help="print the log10 probability of each line")


def _add_fitting(add: _Adder) -> None:
    sweep = add("sweep", jobs.run_sweep, "measure the three units and both syllable filters")
    fit = add("fit", jobs.run_fit, "write the most accurate models that fit a memory budget")
    fit.add_argument("--memory", required=True, metavar="MB", help="the budget")
    fit.add_argument("--units", nargs="+", choices=get_args(Units), default=get_args(Units), help="default: all")
    for command in (sweep, fit):
        english = PACKAGED_MODELS / "en/recipe.yaml"
        command.add_argument("recipe", type=Path, nargs="?", default=english, help="a pack's (default: English)")
        command.add_argument("--text", type=Path, required=True, help="the folder that holds the recipe's text files")
        command.add_argument("--tuning", type=Path, required=True, metavar="CORPUS", help=_CORPUS)
        command.add_argument("--minutes", type=_amount, default=15, help="the most audio to use (default: 15)")
        command.add_argument("--models", type=Path, default=PACKAGED_MODELS, help="where the phone models are")
        command.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
    sweep.add_argument("--max-phones", type=_count, nargs="+", default=[2, 3, 4, 5], metavar="N")
    sweep.add_argument("--min-count", type=_count, nargs="+", default=[1, 100, 1000, 10_000], metavar="N")
    reviews = ["off", "phonetic"]
    sweep.add_argument("--review", nargs="+", choices=reviews, default=reviews, help="default: both")


def _add_measuring(add: _Adder) -> None:
    score = add("score", jobs.run_score, "measure phone, syllable and word errors, with intervals")
    causes = add("causes", jobs.run_causes, "sort word errors by cause")
    for command in (score, causes):
        add_model_options(command)
        command.add_argument("--minutes", type=_amount, help="the most audio to use (default: all)")
    score.add_argument(
        "--forgive", action="store_true", help="also count word errors without homonyms and unknown words"
    )
    homophones = add(
        "homophones", jobs.run_homophones, "measure how the n-gram and the grammar pass pick among homophones"
    )
    homophones.add_argument(
        "text", type=Path, help="one sentence a line; or the folder of the pack's texts, for those held out"
    )
    homophones.add_argument(
        "--words", type=_count, default=20_000, metavar="N", help="the most to use (default: 20000)"
    )
    homophones.add_argument("--lang", default="fr", help="default: fr")
    homophones.add_argument("--models", type=Path, default=PACKAGED_MODELS, metavar="DIR", help="where the pack is")
    bench = add("bench", jobs.run_bench, "measure accuracy, delay, CPU and memory beside other captioners")
    engines = ["sylcap", "pocketsphinx"]
    more = [f"{engine}-{name}" for name in WHISPERS for engine in ("sylcap", "faster")]
    bench.add_argument(
        "--engines", nargs="+", choices=engines + more, help="default: the first two, or for French the first"
    )
    bench.add_argument("--lang", default="en", help="the corpus's language (default: en)")
    bench.add_argument("--minutes", type=float, default=10, help="the most audio to use (default: 10)")
    bench.add_argument("--real-time", action="store_true", help="pace the audio, and take delays from the wall clock")
    bench.add_argument("--other", metavar="COMMAND", help="another `sylcap` to measure too, such as an emulated one")
    page = add("bench-page", jobs.run_bench_page, "measure the delay from sound to a browser, and what displays cost")
    page.add_argument("--minutes", type=_amount, default=3, help="the most audio to use (default: 3)")
    names = add("bench-names", jobs.run_bench_names, "measure what added words gain and cost")
    add_model_options(names)
    names.add_argument("--words", type=_count, default=100, metavar="N", help="missing words to add (default: 100)")
    names.add_argument("--names", type=Path, metavar="FILE", help="a word list (default: 200 of the pack's names)")
    names.add_argument("--minutes", type=_amount, default=30, help="of audio, for the names' cost (default: 30)")
    soak = add("soak", jobs.run_soak, "caption hours of speech, and compare memory and CPU early and late")
    soak.add_argument("--hours", type=_amount, default=8, help="default: 8")
    soak.add_argument("--displays", action="store_true", help="with the page being read and a panel drawn")
    for command in (bench, page, soak):
        command.add_argument("--options", default="", help="flags for `sylcap caption`, as in --options='--review off'")
    for command in (score, causes, bench, page, names, soak):
        command.add_argument("corpus", type=Path, help=_CORPUS)
    for command in (score, bench):
        command.add_argument("--json", action="store_true", help="print JSON instead of a table")
    compare = add("compare", jobs.run_compare, "tabulate and plot reports of `sylcap profile --json`")
    compare.add_argument("reports", type=Path, nargs="+", metavar="REPORT")
    compare.add_argument("--plot", type=Path, metavar="FILE", help="a .png, .svg or .pdf to write")


def _add_accents(add: _Adder) -> None:
    accents = add("accents", accent_jobs.run_accents, "expand a pack's lexicon by its accents' rules")
    accents.add_argument("pack", type=Path, help="its folder, such as models/en")
    britfone = add("britfone", accent_jobs.run_britfone, "measure how each accent agrees with a British dictionary")
    britfone.add_argument("dictionary", type=Path, help="Britfone's main file")
    dialects = add("dialects", accent_jobs.run_dialects, "train and compare five dialect recognisers")
    dialects.add_argument(
        "--test", type=Path, required=True, metavar="CORPUS", help="whose speakers are not trained on"
    )
    dialects.add_argument("--plot", type=Path, metavar="FILE", help="a .png, .svg or .pdf of DET curves to write")
    recogniser = add("recogniser", accent_jobs.run_recogniser, "train what `--accent auto` and `enroll` use")
    recogniser.add_argument("--held-out", type=float, default=0.12, metavar="SHARE", help="of speakers (default: 0.12)")
    recogniser.add_argument("--out", type=Path, metavar="FILE", help="default: the one in the pack")
    enrolment = add("enrolment", accent_jobs.run_enrolment, "enrol each speaker, and count the accents that are right")
    cross = add("accent-table", accent_jobs.run_accent_table, "measure each accent's speakers in each accent")
    cross.add_argument("--accents", nargs="+", metavar="NAME", help="default: none, and each of the pack's")
    for command, minutes in ((dialects, 120), (recogniser, 120), (cross, 15)):
        command.add_argument("--minutes", type=_amount, default=minutes, help=f"of each label (default: {minutes})")
    for command in (dialects, recogniser, enrolment, cross):
        command.add_argument("corpora", type=Path, nargs="+", metavar="CORPUS", help="a manifest with an accent column")
        command.add_argument(
            "--labels", type=Path, metavar="FILE", help="as in models/en/labels (default: as they are)"
        )
    for command in (britfone, dialects, recogniser, enrolment, cross):
        add_pack_options(command)


def _add_talkers(add: _Adder) -> None:
    choices = add("choices", accent_jobs.run_choices, "measure how often the right word is on the choice list")
    choices.add_argument("--minutes", type=_amount, help="the most audio to use (default: all)")
    adapt = add(
        "adapt", accent_jobs.run_adapt, "measure what enrolling and corrections gain on a talker's later speech"
    )
    adapt.add_argument("--words", type=_count, default=2000, metavar="N", help="the most to learn from (default: 2000)")
    adapt.add_argument("--speakers", type=_count, metavar="N", help="the most to use (default: all)")
    turns = add("turns", accent_jobs.run_turns, "measure how changes of talker are marked, and talkers named")
    turns.add_argument("--minutes", type=_amount, default=15, help="the most audio to use (default: 15)")
    turns.add_argument("--clips", type=_count, default=2, metavar="N", help="in each turn (default: 2)")
    turns.add_argument("--pause", type=_amount, default=0.6, metavar="SECONDS", help="after each clip (default: 0.6)")
    turns.add_argument("--enrolled", type=_count, default=0, metavar="N", help="speakers to enrol (default: none)")
    for command in (choices, adapt, turns):
        add_model_options(command)
        command.add_argument("corpus", type=Path, help=_CORPUS)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("sylcap-tools", description="Builds and measures Sylcap's models and packs.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, run: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(run=run)
        return command

    for group in (_add_training, _add_language, _add_fitting, _add_measuring, _add_accents, _add_talkers):
        group(add)
    return parser


def main() -> int:
    try:
        return run_command(_parser())
    except ModuleNotFoundError as error:
        print(f"sylcap-tools: {error.name} is missing; in Sylcap's folder run: pip install '.[train]'", file=sys.stderr)
        return 1
