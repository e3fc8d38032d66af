"""`python -m gbaemu`, which is the same as the command `gbaemu`."""

import sys

from gbaemu._tools.cli import main

if __name__ == "__main__":
    sys.exit(main())
