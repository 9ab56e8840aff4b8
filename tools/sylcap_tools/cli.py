"""The `sylcap-tools` command line. Each job imports what it needs when it runs, since torch is slow and optional."""

import argparse
import json
import os
import sys
from pathlib import Path

from sylcap.cli import run_command


def _scenes(arguments: argparse.Namespace) -> None:
    from sylcap_tools.training.recipes import load_recipe
    from sylcap_tools.training.scenes import stage_scenes

    stage_scenes(load_recipe(arguments.recipe), arguments.data, arguments.work, max(1, arguments.jobs))


def _train(arguments: argparse.Namespace) -> None:
    from sylcap_tools.training.train import train

    train(arguments.recipe, arguments.work, arguments.from_shipped)


def _export(arguments: argparse.Namespace) -> None:
    from sylcap.acoustics import MODEL_FILE
    from sylcap_tools.training.evaluate import compare_export
    from sylcap_tools.training.export import export
    from sylcap_tools.training.scenes import load_scenes
    from sylcap_tools.training.train import load_trained

    network, folder = load_trained(arguments.recipe, arguments.work), arguments.out or arguments.recipe.parent
    export(network, folder / MODEL_FILE)
    print(f"wrote {folder / MODEL_FILE}", file=sys.stderr)
    if arguments.check:
        print(json.dumps(compare_export(network, folder, load_scenes(arguments.work, "held-out")), indent=2))


def _pack(arguments: argparse.Namespace) -> None:
    from sylcap_tools.language.build import build_pack

    build_pack(arguments.recipe, arguments.text, arguments.out or arguments.recipe.parent)


def _bench(arguments: argparse.Namespace) -> None:
    from sylcap_tools.bench.run import bench, format_table

    figures = bench(arguments.corpus, arguments.engines, arguments.options, arguments.minutes, arguments.real_time)
    print(json.dumps(figures, indent=2) if arguments.json else format_table(figures))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("sylcap-tools", description="Builds and measures Sylcap's models and packs.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    scenes = commands.add_parser("scenes", help="stage speech corpora in rooms and noise, ready for training")
    train = commands.add_parser("train", help="train a phone model, or go on from its last checkpoint")
    export = commands.add_parser("export", help="write a trained phone model as int8 ONNX")
    pack = commands.add_parser("pack", help="build a language pack from text")
    bench = commands.add_parser("bench", help="measure accuracy, delay, CPU and memory beside PocketSphinx")
    for command, run in ((scenes, _scenes), (train, _train), (export, _export), (pack, _pack), (bench, _bench)):
        command.set_defaults(run=run)
    for command in (scenes, train, export, pack):
        command.add_argument("recipe", type=Path, help="a recipe.yaml, such as those in models/")
    for command in (scenes, train, export):
        command.add_argument("--work", type=Path, required=True, help="the folder for scenes and checkpoints")
    for command in (export, pack):
        command.add_argument("--out", type=Path, help="the folder to write to (default: the recipe's)")
    scenes.add_argument("--data", type=Path, required=True, help="the folder that holds the recipe's corpora")
    scenes.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes to use (default: one per core)")
    train.add_argument("--from-shipped", action="store_true", help="with no checkpoint, start from the recipe's model")
    export.add_argument("--check", action="store_true", help="print held-out phone errors in float and in int8")
    pack.add_argument("--text", type=Path, required=True, help="the folder that holds the recipe's text files")
    bench.add_argument("corpus", type=Path, help="a manifest (path, text), or a LibriSpeech or Common Voice folder")
    engines = ["sylcap", "pocketsphinx"]
    bench.add_argument("--engines", nargs="+", choices=engines, default=engines, help="default: both")
    bench.add_argument("--minutes", type=float, default=10, help="the most audio to use (default: 10)")
    bench.add_argument("--real-time", action="store_true", help="pace the audio, and take delays from the wall clock")
    bench.add_argument("--options", default="", help="flags for `sylcap caption`, as in --options='--review off'")
    bench.add_argument("--json", action="store_true", help="print JSON instead of a table")
    return parser


def main() -> int:
    try:
        return run_command(_parser())
    except ModuleNotFoundError as error:
        print(f"sylcap-tools: {error.name} is missing; in Sylcap's folder run: pip install '.[train]'", file=sys.stderr)
        return 1
