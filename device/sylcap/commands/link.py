"""`sylcap link`."""

import argparse
import sys

from sylcap.commands.displays import print_link
from sylcap.settings import Settings
from sylcap.web.access import Access, secret


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    if arguments.new:
        secret(new=True)
    print_link(Access.parse(settings.listen), sys.stdout)
