"""What the command line tells the shell: lines of text, and exit codes."""

import sys
from contextlib import suppress
from enum import IntEnum

from tqdm import tqdm

from gbaemu._base.errors import reword_hint
from gbaemu._base.text import printable


class Exit(IntEnum):
    """The exit codes, which docs/command-line.md lists."""

    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    CRASHED = 3
    DIVERGED = 4
    STRICT = 5
    BROKEN_PIPE = 141  # as shells report SIGPIPE


def show(line: str) -> None:
    """Print a line of the command's result, above the progress bar if there is one."""
    tqdm.write(printable(line), sys.stdout)
    sys.stdout.flush()


def say(line: str) -> None:
    """Print a line about the command itself, on the error stream."""
    with suppress(OSError):  # the terminal is gone, and outputs are still to be written
        tqdm.write(printable(reword_hint(line, "check_rom=False", "--no-check")), sys.stderr)


def complain(error: Exception) -> None:
    """Say in one line what has gone wrong."""
    if isinstance(error, OSError) and error.strerror and error.filename:
        say(f"gbaemu: error: {error.filename}: {error.strerror}")
    else:
        say(f"gbaemu: error: {'; '.join(line.strip() for line in str(error).splitlines())}")
