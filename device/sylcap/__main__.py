import sys

from sylcap.cli import main

sys.exit(main())
