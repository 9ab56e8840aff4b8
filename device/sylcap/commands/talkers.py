"""`sylcap talkers`."""

import argparse

from sylcap.commands.corrections import Complaints
from sylcap.display.formats import printable
from sylcap.errors import WordError
from sylcap.settings import Settings
from sylcap.wearer.corrections import CorrectionList
from sylcap.wearer.talkers import Profile, TalkerList


def describe(profile: Profile) -> str:
    cells = profile.name, profile.accent or profile.lang, f"warp {profile.warp:+.1f} Bark", f"{profile.words} words"
    return "\t".join(map(printable, cells))


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    talkers = TalkerList()
    if arguments.action == "list":
        with Complaints() as complaints:
            for profile in talkers.load(complaints.append):
                print(describe(profile))
        return
    profiles = {name: talkers.get(name) for name in arguments.names}
    if missing := [name for name, profile in profiles.items() if not profile]:
        raise WordError(f"{missing[0]!r} is not enrolled")
    for profile in filter(None, profiles.values()):
        CorrectionList().forget_talker(profile.id)
        talkers.remove(profile)
