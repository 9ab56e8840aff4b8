"""`sylcap pause` and `sylcap resume`."""

import argparse

from sylcap.settings import Settings
from sylcap.wearer.pause import set_paused


def run(_settings: Settings, arguments: argparse.Namespace) -> None:
    set_paused(arguments.paused)
