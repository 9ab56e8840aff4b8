"""The words that digits stand for."""

import re
from collections.abc import Mapping
from functools import lru_cache

from num2words import num2words

NUMBER = re.compile(r"(\$?)(\d+(?:,\d{3})*)([.,]\d+)?((?:st|nd|rd|th|er|re|e|ème)\b|[%€])?")

_LONGEST = 15  # digits


@lru_cache(maxsize=1000)
def _say(digits: str, lang: str, kind: str = "cardinal") -> str:
    return num2words(int(digits), lang=lang, to=kind)


def readings(found: re.Match[str], lang: str, symbols: Mapping[str, str]) -> list[str]:
    """The ways to read out a match of NUMBER, the usual one first. `symbols` has the words for its signs."""
    currency, whole, fraction, suffix = found.groups("")
    digits = whole.replace(",", "")
    wholes = [" ".join(_say(digit, lang) for digit in digits)]
    if digits == "00":  # as in 3:00
        wholes.insert(0, "")
    elif digits == "000":  # as in 10 000
        wholes.insert(0, _say("1000", lang).split()[-1])
    elif len(digits) <= _LONGEST and not digits.startswith("0"):
        count = _say(digits, lang, "ordinal" if suffix.isalpha() else "cardinal")
        is_year = len(whole) == 4 and 1100 <= int(digits) < 2100 and not currency and not suffix.isalpha()
        wholes = [*[_say(digits, lang, "year")] * is_year, count, *wholes * (not suffix)]
        if digits.startswith("1") and len(digits) > 2:  # "a hundred"
            wholes.append(count.removeprefix(_say("1", lang) + " "))
    unit = symbols.get(currency, "") + symbols.get(suffix, "")
    decimals = (
        " ".join([symbols.get(fraction[0], ""), *(_say(digit, lang) for digit in fraction[1:])]) if fraction else ""
    )
    said = [f"{words} {decimals} {unit}" for words in wholes]
    if len(fraction) == 3:  # a price or a time
        said += [f"{wholes[0]} {between} {_say(fraction[1:], lang)}" for between in (unit, "")]
    return [*dict.fromkeys(said)]
