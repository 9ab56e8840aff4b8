"""What each word can be: its kinds and forms, from the grammar's own lists and from Lexique383."""

import re
from collections import defaultdict
from collections.abc import Iterator
from math import log

from sylcap_tools.grammar.rules import Rules, forms_of
from sylcap_tools.language.lexique import Entry

Readings = tuple[
    tuple[int, int, float], ...
]  # each a kind, its forms, and the logarithm of its share of the word's uses

_LEAST_SHARE = 0.004
_ORDER_SHARE = 0.15  # Lexique counts a verb's forms together, and the imperative is the rarer
_LISTED_FREQUENCY = 200.0  # for a listed reading, against Lexique's readings of the same word
# Lexique's verb forms come from a tagger, so each must also have an ending that it can have.
_ENDINGS = {"1s": "[esxi]", "2s": "[esxa]", "3s": "[etdac]", "1p": "ons|mes", "2p": "ez|tes", "3p": "nt"}


def readings_of(words: list[str], entries: list[Entry], rules: Rules) -> list[Readings]:
    """`words` are as the lexicon writes them. Readings for the end of a sentence and for an unknown word come first."""
    file, listed, by_word = rules.file, defaultdict[str, list](list), defaultdict[str, list](list)
    for kind, lists in file.words.items():
        for forms, members in lists.items():
            for word in members.split():
                listed[word].append((kind, forms, _LISTED_FREQUENCY))
    special = {lemma: kind for kind, lemmas in file.verbs.items() for lemma in lemmas.split()}
    for entry in entries:
        if entry.word not in listed or entry.word in file.also_open:
            by_word[entry.word] += _open_readings(entry, special.get(entry.lemma, "verb"))

    def readings(word: str) -> list[tuple[str, str, float]]:
        known = listed[word.lower()] + by_word[word.lower()]
        if word.startswith("-"):
            return known or [("adverb", "any", 1)]
        if not word.islower():
            return [("name", "3", sum(frequency for *_, frequency in known) + 1), *known]
        return known or [(kind, "p3" if word.endswith(("s", "x")) else "s3", 1) for kind in ("noun", "adj")]

    unknown = [("name", "3", 2.0), ("noun", "3", 1.0), ("adj", "any", 1.0), ("verb", "any", 0.5)]
    return [_merged(found, rules.kinds) for found in [[("end", "any", 1.0)], unknown, *map(readings, words)]]


def _open_readings(entry: Entry, finite: str) -> Iterator[tuple[str, str, float]]:
    word, category = entry.word, entry.category.partition(":")[0]
    number = entry.number or ("" if word.endswith(("s", "x", "z")) else "s")
    if category in ("VER", "AUX"):
        kinds = defaultdict(list)
        for mood, _, rest in (form.partition(":") for form in entry.verb_forms.split(";") if form):
            if mood == "inf" and word.endswith(("r", "re")):
                kinds["been" if finite == "be" else "inf"].append("")
            elif (mood, rest) == ("par", "pre") and word.endswith("ant"):
                kinds["been" if word == "étant" else "ppr"].append("")
            elif (mood, rest) == ("par", "pas") and re.search("[éiuûïts]e?s?$", word):
                kinds["been" if word == "été" else "pp"].append("" if word == "été" else entry.gender + number)
            elif (person := rest[-2:]) in _ENDINGS and re.search(f"(?<!é)(?:{_ENDINGS[person]})$", word):
                kinds["order" if mood == "imp" else finite].append(person)
        shares = {kind: _ORDER_SHARE if kind == "order" else 1 for kind in kinds}
        for kind, share in shares.items():
            yield kind, ",".join(kinds[kind]), entry.frequency * share / sum(shares.values())
    elif entry.category == "ADJ:num":
        yield "number", "p3", entry.frequency
    elif category == "ADJ":  # Lexique gives a gender to some adjectives that serve both
        yield "adj", entry.gender * (not entry.lemma.endswith("e")) + number, entry.frequency
    elif category in ("NOM", "PRO"):
        yield "noun", f"{entry.gender}{number}3", entry.frequency
    else:
        yield {"PRE": "prep", "CON": "when"}.get(category, "adverb"), "any", entry.frequency


def _merged(found: list[tuple[str, str, float]], kinds: list[str]) -> Readings:
    forms, uses = defaultdict[str, int](int), defaultdict[str, float](float)
    for kind, text, frequency in found:
        forms[kind] |= forms_of(text)
        uses[kind] += frequency
    shares = {kind: frequency / sum(uses.values()) for kind, frequency in sorted(uses.items())}
    return tuple((kinds.index(k), forms[k], round(log(share))) for k, share in shares.items() if share > _LEAST_SHARE)
