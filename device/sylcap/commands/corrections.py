"""`sylcap corrections`."""

import argparse

from sylcap.display.formats import printable
from sylcap.errors import StoreError, WordError
from sylcap.settings import Settings
from sylcap.wearer.corrections import Correction, CorrectionList


class Complaints(list[str]):
    """Lets a listing go on past the files that cannot be read, and then fails with their names."""

    def __enter__(self) -> "Complaints":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if self and not kind:
            raise StoreError("; ".join(self))


def _describe(it: Correction) -> str:
    return printable(f"{it.before} [{it.shown} -> {it.right}] {it.after}".strip())


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    corrections = CorrectionList()
    ids = corrections.ids()
    if arguments.action == "list":
        numbers = {id: number for number, id in enumerate(ids, 1)}
        with Complaints() as complaints:
            for correction in corrections.load(complaints.append):
                print(f"{numbers.get(correction.id, '')}\t{_describe(correction)}")
        return
    if arguments.action == "undo":
        if wrong := [number for number in arguments.numbers or [len(ids)] if not 0 < number <= len(ids)]:
            raise WordError(f"there is no correction {wrong[0]}" if ids else "there is nothing to undo")
        ids = [ids[number - 1] for number in arguments.numbers or [len(ids)]]
    for id in ids:
        corrections.undo(id)
