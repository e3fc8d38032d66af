"""The command `gbaemu`. Each subcommand is a module with `add_arguments` and `execute`."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from gbaemu._base.errors import GBAError
from gbaemu._base.version import version
from gbaemu._tools.cli import gdb, info, inspect, play, run, signals
from gbaemu._tools.cli.terminal import Exit, complain, say

_COMMANDS = {"run": run, "info": info, "inspect": inspect, "play": play, "gdb": gdb}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        say(f"{self.prog}: error: {message} (see '{self.prog} --help')")
        sys.exit(Exit.BAD_INPUT)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a ROM's text, in any locale
    arguments = _parser().parse_args(argv)
    try:
        with signals.as_interrupts(), warnings.catch_warnings():
            # The library tells by warnings what a user has to know, such as where a save is kept.
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"gbaemu: {message}")
            code = int(_COMMANDS[arguments.command].execute(arguments))
        sys.stdout.flush()
    except KeyboardInterrupt as interrupt:
        say("gbaemu: interrupted")
        return signals.exit_code(interrupt)
    except BrokenPipeError:
        # As under `| head`. Python would report it again when it flushes on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.BROKEN_PIPE
    except (GBAError, OSError, ValueError, ModuleNotFoundError) as error:
        complain(error)
        return Exit.BAD_INPUT
    return code


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gbaemu", description="A Game Boy Advance emulator.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"gbaemu {version()}")
    commands = parser.add_subparsers(dest="command", required=True, title="commands")
    for name, module in _COMMANDS.items():
        summary = (module.__doc__ or "").partition(": ")[2].rstrip(".")
        subparser = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[:1].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        module.add_arguments(subparser)
    return parser
