"""`sylcap words`."""

import argparse
from pathlib import Path

from sylcap.config import read_text
from sylcap.display.formats import printable
from sylcap.errors import WordError
from sylcap.language.guess import Guesser
from sylcap.language.pack import Pack, Shelf
from sylcap.settings import Settings
from sylcap.wearer.words import MOST_WORDS, Entry, WordList, parse_list

_LARGEST_LIST = 1000 * MOST_WORDS  # bytes


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    words = WordList()
    if arguments.action == "remove":
        words.remove(arguments.names)
        return
    pack = Pack(settings.models, settings.lang, next(iter(Shelf(settings.models, settings.lang).description.search)))
    guesser = Guesser(pack)
    for entry in words.add(_typed(arguments), guesser) if arguments.action == "add" else words.load():
        ways = (pack.spelling.respell_word(way) for way in entry.ways(guesser.lang)[:3])
        print(f"{printable(entry.name)}\t{', '.join(ways)}")


def _typed(arguments: argparse.Namespace) -> list[Entry]:
    if bool(arguments.names) == bool(arguments.file) or (arguments.sounds_like and len(arguments.names) != 1):
        raise WordError("give names, or one name with --sounds-like, or --file; quote a name that has a space")
    if not arguments.file:
        return [Entry.typed(name, arguments.sounds_like or "") for name in arguments.names]
    path = Path("/dev/stdin" if arguments.file == "-" else arguments.file)
    if path.is_file() and path.stat().st_size > _LARGEST_LIST:
        raise WordError(f"{path} is too large for a list of at most {MOST_WORDS} words")
    if not (entries := parse_list(read_text(path), arguments.file)):
        raise WordError(f"{arguments.file} holds no words")
    return entries
