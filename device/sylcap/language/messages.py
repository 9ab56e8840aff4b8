"""What Sylcap tells the wearer, in the language of their pack."""

import re
from pathlib import Path

from sylcap import config

MESSAGES_FILE = "messages.yaml"


class Messages:
    """The file gives, for each English message, its translation. In both, `{}` stands for a part that varies."""

    def __init__(self, folder: Path) -> None:
        self.table = config.load(dict[str, str], path) if (path := folder / MESSAGES_FILE).exists() else {}

    def __call__(self, english: str) -> str:
        """What the file lacks stays in English, since any message is better than none."""
        if english in self.table:
            return self.table[english]
        for template, translation in self.table.items():
            if "{}" in template and (
                found := re.fullmatch("(.+?)".join(map(re.escape, template.split("{}"))), english)
            ):
                for part in found.groups():
                    translation = translation.replace("{}", self(part).replace("{}", "{ }"), 1)
                return translation
        return english
