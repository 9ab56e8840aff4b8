"""Lexique383, by New and Pallier: the forms of French words, and how they are said, with liaisons and schwas."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sylcap.errors import SylcapError
from sylcap_tools.language.files import read_lines

_IPA = "E=ɛ O=ɔ 2=ø 9=œ °=ə 5=ɛ̃ 1=œ̃ @=ɑ̃ §=ɔ̃ 8=ɥ N=ɲ G=ŋ R=ʁ S=ʃ Z=ʒ g=ɡ"
_VOWEL, _CONSONANT = "[aeEioOuy29°51@§]", "[pbtdkgfvszSZmnNGlR]"
_SOUNDS = re.compile(f"(?:{_VOWEL}|{_CONSONANT}|[jw8])+")
_WEAK_SCHWA = re.compile(f"(?:(?<=^{_CONSONANT})|(?<={_VOWEL}{_CONSONANT}))°")  # after two consonants it stays
_CLUSTER = re.compile(f"{_CONSONANT}{{2}}$")
_LIGATURE = re.compile("oe(?=u|il|d|no|so|tu|cu)")
_LINKS = {"s": "z", "x": "z", "z": "z", "t": "t", "d": "t"}
_RARE_SHARE, _COMMON = 0.05, 5  # another way to say a word counts if it has this share, or this many uses in a million
_COLUMNS = ("ortho", "phon", "lemme", "cgram", "genre", "nombre", "infover", "freqfilms2", "freqlivres")


@dataclass(frozen=True)
class Entry:
    word: str
    sounds: str  # in Lexique's letters
    lemma: str
    category: str
    gender: str
    number: str
    verb_forms: str  # as in "ind:pre:3s;par:pas;"
    frequency: float  # in a million words


@lru_cache
def read_lexique(path: Path) -> list[Entry]:
    rows = csv.reader(read_lines(path), delimiter="\t")
    names = [name.rpartition("_")[2] for name in next(rows, [])]  # some releases number their columns
    if missing := [name for name in _COLUMNS if name not in names]:
        raise SylcapError(f"{path} is not Lexique383: it has no column {missing[0]!r}")
    places, entries = [*map(names.index, _COLUMNS)], []
    for row in filter(None, rows):
        word, sounds, lemma, category, gender, number, verb_forms, *counts = (row[place] for place in places)
        if _SOUNDS.fullmatch(sounds) and " " not in word:
            frequency = sum(float(count.replace(",", ".") or 0) for count in counts) / 2 + 0.01
            entries.append(
                Entry(_LIGATURE.sub("œ", word), sounds, lemma, category, gender, number, verb_forms, frequency)
            )
    return entries


def pronunciations(path: Path) -> dict[str, list[tuple[str, ...]]]:
    """The usual one of each word comes first."""
    by_word = defaultdict(list)
    for entry in read_lexique(path):
        by_word[entry.word].append(entry)
    found, ipa = {}, dict(pair.split("=") for pair in _IPA.split())
    for word, entries in by_word.items():
        uses = Counter[str]()
        for entry in entries:
            uses[entry.sounds] += entry.frequency  # type: ignore[assignment]
        least = min(_COMMON, _RARE_SHARE * uses.total())
        kept = sorted((entry for entry in entries if uses[entry.sounds] >= least), key=lambda e: -uses[e.sounds])
        ways = dict.fromkeys(way for entry in kept for way in _ways(entry))
        found[word] = [tuple(ipa.get(sound, sound) for sound in way) for way in ways]
    return found


def _ways(entry: Entry) -> Iterator[str]:
    sounds = entry.sounds
    yield from (plain := [sounds, *(sounds[: e.start()] + sounds[e.end() :] for e in _WEAK_SCHWA.finditer(sounds))])
    if _CLUSTER.search(sounds) and entry.word.endswith(("e", "es", "ent")):
        yield from (plain := [way + "°" for way in plain])
    link = _LINKS.get(entry.word[-1], sounds[-1])
    if link != sounds[-1] and (entry.category != "NOM" or entry.number == "p"):
        yield from (way + link for way in plain)
