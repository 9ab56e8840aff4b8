"""Compiles a pack's grammar.yaml into the parser's table."""

import re
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from sylcap import config
from sylcap.errors import SylcapError
from sylcap.language.grammar import PATTERNS

RULES_FILE = "grammar.yaml"

_CELLS = ["".join(cell) for cell in product("mf", "sp", "123")]
_OPEN_KINDS = ["end", "noun", "name", "adj", "pp", "ppr", "inf", "been", "verb", "order", "adverb"]
_UNLIKELY = 11.0
_DISAGREEMENT = 4.0  # nats, before tuning, for a word that agrees with none of the registers that its rule names


def forms_of(text: str) -> int:
    """ "fs,p3" as bits."""
    if not re.fullmatch(r"any|none|[mfsp123,]*", text):
        raise SylcapError(f"{text!r} is neither a register nor forms such as fs3")
    options = text.replace("any", "").split(",")
    return sum(1 << bit for bit, cell in enumerate(_CELLS) if any({*cell} >= {*option} for option in options))


@dataclass(frozen=True)
class _File:
    sure: float
    words: dict[str, dict[str, str]]
    registers: dict[str, str]
    places: list[str]
    rules: list[dict[str, str]]
    also_open: list[str] = field(default_factory=list)
    follows: dict[str, str] = field(default_factory=dict)
    verbs: dict[str, str] = field(default_factory=dict)


class Rules:
    def __init__(self, path: Path) -> None:
        self.file = file = config.load(_File, path)
        self._path, self._constants = path, list[int]()
        aliases = [rule["as"] for rule in file.rules if rule.get("as", "same") != "same"]
        self.kinds = [*dict.fromkeys([*_OPEN_KINDS, *file.words, *file.verbs, *aliases])]
        holding = {rule["holding"] for rule in file.rules if "holding" in rule} or {*[*file.registers][:1]}
        if len(holding) > 1:
            raise SylcapError(f"{path}: only one register can be asked about with 'holding'")
        rules = [*file.rules, {}]  # the last one fits anything, and does nothing
        self.rule_of = np.zeros((len(file.places), len(self.kinds), len(self.kinds), 2), np.uint8)
        for number, rule in reversed([*enumerate(rules)]):
            places, after, kinds = (
                self._numbers(rule[key], names) if key in rule else range(len(names))
                for key, names in (("in", file.places), ("after", self.kinds), ("word", self.kinds))
            )
            self.rule_of[np.ix_(places, after, kinds, [1] if "holding" in rule else [0, 1])] = number
        compiled = [*map(self._compile, rules)]
        priors = np.zeros((len(rules), PATTERNS))  # for each rule, and each pattern of disagreement
        for number, (rule, (agree, *_)) in enumerate(zip(rules, compiled, strict=True)):
            priors[number, 1::2] -= _DISAGREEMENT / 2  # the first that it names counts most
            priors[number, 2 ** len(agree) - 1] -= _DISAGREEMENT / 2 * bool(agree)
            priors[number] -= config.convert(float, rule.get("cost", "0"), f"{path}: cost")
        self.priors = priors[self.rule_of]
        for before, allowed in file.follows.items():
            others = np.delete(np.arange(len(self.kinds)), self._numbers(allowed, self.kinds))
            self.priors[:, np.array(self._numbers(before, self.kinds))[:, None], others] -= _UNLIKELY
        self.head: dict[str, Any] = {
            "rules": compiled,
            "constants": self._constants,
            "start": [0, self.kinds.index("end"), *map(forms_of, file.registers.values())],
            "kinds": len(self.kinds),
            "holding": 0 if not holding else self._numbers(holding.pop(), [*file.registers])[0],
            "sure": file.sure,
        }

    def _numbers(self, text: str, names: list[str]) -> list[int]:
        if strange := [name for name in text.split() if name not in names]:
            raise SylcapError(f"{self._path}: {strange[0]!r} is not one of: {', '.join(names)}")
        return [*map(names.index, text.split())]

    def _compile(self, rule: dict[str, str]) -> tuple[list[int], list[tuple[int, str, int]], int | None, int | None]:
        self._numbers(" ".join(rule), ["word", "after", "in", "holding", "agree", "set", "go", "as", "cost"])
        registers, sets = [*self.file.registers], []
        for step in filter(None, rule.get("set", "").split(";")):
            if not (parts := re.fullmatch(r" *(\w+) *([=&|]) *(\S+) *", step)):
                raise SylcapError(f"{self._path}: {step!r} is not like 'group & word'")
            if parts[3] not in (sources := [*registers, "word"]) and forms_of(parts[3]) not in self._constants:
                self._constants.append(forms_of(parts[3]))
            source = sources.index(parts[3]) if parts[3] in sources else self._constant(parts[3])
            sets.append((self._numbers(parts[1], registers)[0], parts[2], source))
        if 2 ** len(agree := self._numbers(rule.get("agree", ""), registers)) > PATTERNS:
            raise SylcapError(f"{self._path}: a rule can agree with three registers at most")
        go = self._numbers(rule["go"], self.file.places)[0] if "go" in rule else None
        return agree, sets, go, self._numbers(rule["as"], ["same", *self.kinds])[0] - 1 if "as" in rule else None

    def _constant(self, text: str) -> int:
        return len(self.file.registers) + 1 + self._constants.index(forms_of(text))
