"""How far an accent's expansion of the lexicon agrees with Britfone, a dictionary that it was not made from."""

import re
from collections import defaultdict
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from sylcap.accents.rules import Accent
from sylcap.errors import SylcapError
from sylcap.language.pack import Pack
from sylcap.language.spelling import Phones
from sylcap.phones import phone_of
from sylcap_tools.language.files import read_lines
from sylcap_tools.tables import table

_NOTATION = {"ɐ": "ʌ", "g": "ɡ", "ɪə": "ɪ ə", "ɛə": "ɛ ə", "ʊə": "ʊ ə"}


def _read(path: Path) -> dict[str, list[Phones]]:
    entries = defaultdict(list)
    for word, comma, sounds in (line.partition(",") for line in read_lines(path)):
        phones = " ".join(_NOTATION.get(sound, sound) for sound in re.sub("[ˈˌː]", "", sounds).split())
        if comma and phones:
            entries[re.sub(r"\(\d+\)", "", word).strip().lower()].append(tuple(phones.split()))
    return entries


def agreement(pack: Pack, path: Path) -> str:
    """A word agrees if any of its pronunciations is one of Britfone's."""
    listed = {word: ways for word, ways in _read(path).items() if pack.lexicon.units_written(word)}
    if not listed:
        raise SylcapError(f"{path} has no word of the pack; expected lines such as: BATH, b ˈɑː θ")
    forms = {
        word: [form for form, other in pack.covers[pack.lexicon.units_written(word)[0]].forms if not other]
        or [tuple(map(phone_of, way)) for way in pack.lexicon.ways_to_say(word)]
        for word in listed
    }
    rows = []
    for accent in (Accent(pack.folder, name) for name in pack.lexicon.accents):
        pairs = [
            [(accent.say(a), b) for a in accent.forms(word, forms[word]) for b in ways] for word, ways in listed.items()
        ]
        nearest = [min((Levenshtein.distance(a, b), len(b)) for a, b in own) for own in pairs]
        words = sum(not errors for errors, _ in nearest) / len(listed)
        phones = 1 - sum(errors for errors, _ in nearest) / sum(length for _, length in nearest)
        rows.append([accent.name, f"{100 * words:.1f}", f"{100 * phones:.1f}"])
    return table([f"Of {len(listed):,} words", "Words that agree, %", "Phones, %"], rows)
