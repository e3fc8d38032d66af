"""What the command line tells the shell: lines of text, and exit codes."""

import sys
from enum import IntEnum

from tqdm import tqdm

from gbaemu._base.text import printable


class Exit(IntEnum):
    """The exit codes, which docs/command-line.md lists."""

    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    CRASHED = 3
    DIVERGED = 4
    INTERRUPTED = 130  # as shells report SIGINT
    BROKEN_PIPE = 141  # and SIGPIPE


def show(line: str) -> None:
    """Print a line of the command's result, above the progress bar if there is one."""
    tqdm.write(printable(line), sys.stdout)
    sys.stdout.flush()


def say(line: str) -> None:
    """Print a line about the command itself, on the error stream."""
    tqdm.write(printable(line), sys.stderr)
