"""Lets torchrun start the tools: `torchrun --nproc-per-node 2 -m sylcap_tools train ...`."""

import sys

from sylcap_tools.cli import main

sys.exit(main())
