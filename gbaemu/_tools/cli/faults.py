"""The faults of a run: listed as they happen, or under `--strict` the end of it."""

import argparse
from collections.abc import Callable

from gbaemu import GBA, Event
from gbaemu._debugging.fault_list import Acceptance, FaultList
from gbaemu._tools.cli.terminal import say


class StrictError(Exception):
    """Ends a run at its first fault."""


def _acceptance(text: str) -> Acceptance:
    try:
        return Acceptance.parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add = parser.add_argument_group("faults, which are listed once for each place").add_argument
    add("--strict", action="store_true", help="stop and fail at a fault or an ERROR log line")
    add_accept_argument(add)


def add_accept_argument(add: Callable[..., object]) -> None:
    """Declare --accept."""
    add(
        "--accept",
        type=_acceptance,
        action="append",
        default=[],
        metavar="KIND[:FUNCTION]",
        help="pass over such faults; * stands for anything; may be repeated",
    )


def say_lines(text: str) -> None:
    """Print a report of several lines."""
    for line in f"gbaemu: {text}".split("\n"):
        say(line)


def follow_faults(gba: GBA, arguments: argparse.Namespace) -> FaultList:
    """Print each new fault from now on, or raise `StrictError` out of the run."""
    faults = FaultList(arguments.accept)

    def found(event: Event) -> None:
        if not faults.add(event):
            return
        if arguments.strict:
            raise StrictError(event.report())
        say_lines(event.report())

    if arguments.strict or not arguments.quiet:
        gba.watch(faults.trigger, found, keep=0)
    return faults
