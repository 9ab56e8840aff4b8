"""`sylcap history`."""

import argparse
import sys
from dataclasses import replace
from datetime import datetime

from sylcap.display.formats import FORMATS, marked, printable
from sylcap.errors import StoreError
from sylcap.settings import Settings
from sylcap.wearer import history


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    if arguments.action == "clear":
        history.clear()
        return
    since, complaints, first = arguments.since.timestamp() if arguments.since else 0, list[str](), None
    display = FORMATS[arguments.style](sys.stdout)
    for line in history.read(settings.history, complaints.append):
        if line.start >= since:
            first = first or line.start
            stamp = f"{datetime.fromtimestamp(line.start):%Y-%m-%d %H:%M:%S}  " * (arguments.style == "text")
            display.show(
                replace(
                    line,
                    start=line.start - first,
                    end=line.end - first,
                    text=stamp + printable(marked(line)),
                    turn=False,
                )
            )
    if complaints:
        raise StoreError("; ".join(complaints))
    if first is None:
        hint = "" if settings.history else "; history is off, and `history: 7` in the settings keeps 7 days"
        print(f"sylcap: there are no lines{hint}", file=sys.stderr)
