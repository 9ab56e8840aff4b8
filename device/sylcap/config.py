"""Reads a YAML file into a dataclass, forgiving how it was typed and naming what is wrong."""

import dataclasses
import types
import typing
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml

from sylcap.errors import SettingsError

T = TypeVar("T")

_SWITCH = {"on": True, "off": False, "yes": True, "no": False, "true": True, "false": False}


def plain(text: str) -> str:
    """`text` with one kind of accent, apostrophe and space."""
    return " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())


def read_text(path: Path) -> str:
    """The text of a file that a person typed."""
    try:
        return unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig")).replace("\N{NO-BREAK SPACE}", " ")
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path}: not UTF-8 text; save it again as UTF-8") from error


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, since plain YAML would read `review: off` as false."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        keys = [key.value for key, _ in node.value]
        if repeated := [key for key in mapping if keys.count(key) > 1]:
            raise yaml.MarkedYAMLError(problem=f"{repeated[0]!r} is given twice", problem_mark=node.start_mark)
        return mapping


def load(kind: type[T], path: Path) -> T:
    """The file at `path` as a `kind`. Relative paths in it start from its folder."""
    return convert(kind, parse(path), str(path), path.parent)


def parse(path: Path, flat: bool = False) -> Any:
    return parse_text(read_text(path), path, flat)


def parse_text(text: str, path: Path, flat: bool) -> Any:
    """Text, in lists and mappings. A `flat` file has no nesting, so stray indentation in it means nothing."""
    text = "\n".join(line.strip() if flat else line for line in text.expandtabs().splitlines())
    try:
        return yaml.load(text, _Loader) or {}
    except yaml.YAMLError as error:
        raise SettingsError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from error


def save(value: Any, path: Path) -> None:
    """Writes a dataclass as `load` reads it."""
    text = yaml.safe_dump(dataclasses.asdict(value), allow_unicode=True, sort_keys=False, default_flow_style=None)
    path.write_text(text, encoding="utf-8")


def choose(word: str, choices: Collection[str], where: str) -> str:
    spelling = word.strip().lower()
    for choice in choices:
        if choice.replace("_", "-") == spelling.replace("_", "-").replace(" ", "-"):
            return choice
    from difflib import get_close_matches  # only now, since imports cost memory

    nearest = get_close_matches(spelling, choices, n=1, cutoff=0)[0]
    raise SettingsError(f"{where}: unknown {word!r}; did you mean {nearest!r}? (one of: {', '.join(choices)})")


def _convert_fields(kind: Any, value: dict[str, Any], where: str, folder: Path) -> Any:
    hints = typing.get_type_hints(kind)
    given: dict[str, Any] = {}
    for key, item in value.items():
        if (name := choose(key, hints, where)) in given:
            raise SettingsError(f"{where}: {name!r} is given twice")
        if item != "":
            given[name] = convert(hints[name], item, f"{where}: {name}", folder)
    for field in dataclasses.fields(kind):
        if field.name not in given and field.default is field.default_factory is dataclasses.MISSING:
            raise SettingsError(f"{where}: {field.name!r} is missing")
    return kind(**given)


def convert(kind: Any, value: Any, where: str, folder: Path = Path()) -> Any:
    """`value` (text, or lists and mappings of text) as the type `kind`. `where` names it in errors."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return convert(arguments[0], value, where, folder)
    shape = dict if dataclasses.is_dataclass(kind) or origin is dict else list if origin is list else str
    if not isinstance(value, shape):
        expected = {dict: "lines like 'name: value'", list: "a list", str: "a single value"}[shape]
        raise SettingsError(f"{where}: expected {expected}")
    if isinstance(value, list):
        return [convert(arguments[0], item, where, folder) for item in value]
    if isinstance(value, dict):
        if origin is dict:
            return {key: convert(arguments[1], item, f"{where}: {key}", folder) for key, item in value.items()}
        return _convert_fields(kind, value, where, folder)
    text = str(value).strip()
    if origin is Literal:
        return choose(text, arguments, where)
    if kind is bool:
        return _SWITCH[choose(text, _SWITCH, where)]
    if kind is Path:
        return folder / Path(text).expanduser()
    try:
        return kind(text)
    except ValueError:
        wanted = {int: "a whole number", float: "a number"}.get(kind) or kind.expected
        raise SettingsError(f"{where}: {value!r} is not {wanted}") from None
