"""What a command prints and writes: checked before the run, and written however that ends."""

import argparse
from collections.abc import Callable, Mapping
from typing import Self

from gbaemu import GBA, Event, GBAError, Log
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import check_writable
from gbaemu._tools.cli import signals
from gbaemu._tools.cli.terminal import complain, show

_INPUTS = {
    "rom": Kind.ROM,
    "bios": Kind.BIOS,
    "symbols": Kind.SYMBOLS,
    "save": Kind.SAVE,
    "load_state": Kind.STATE,
    "input": Kind.RECORDING,
}


def print_log(gba: GBA, prefix: str = "") -> None:
    """From now on, print each line that the ROM logs."""

    def print_last(event: Event) -> None:
        show(f"{prefix}{gba.log[-1]}")

    gba.watch(Log(), print_last)


def check_outputs(arguments: argparse.Namespace, kinds: Mapping[str, Kind]) -> None:
    """Refuse, before any time is spent, outputs that cannot be written or would destroy a file.

    `kinds` has the options that name outputs. One may replace an input of its own kind.
    """
    inputs = [(path, Kind.PATCH) for path in arguments.patch]
    inputs += [(getattr(arguments, name, None), kind) for name, kind in _INPUTS.items()]
    taken = {path.resolve(): (kind, "an input") for path, kind in inputs if path}
    for option, kind in kinds.items():
        path = getattr(arguments, option.removeprefix("--").replace("-", "_"))
        if path is None:
            continue
        old_kind, role = taken.get(path.resolve(), (kind, ""))
        if old_kind is not kind or (role and kind is Kind.OTHER):
            raise ValueError(f"{option} would overwrite {path}, which is {role}")
        try:
            taken[check_writable(path, kind)] = kind, f"also the file of {option}"
        except FileExistsError as error:
            raise FileExistsError(f"{option}: {error}") from None


class Outputs:
    """Writes every output at the end of a `with` block, even if the block or another one fails."""

    def __init__(self) -> None:
        self.failed = False
        self._writers: list[Callable[[], object]] = []

    def add(self, write: Callable[[], object]) -> None:
        """Call `write` at the end."""
        self._writers.append(write)

    def fail(self, error: Exception) -> None:
        """Report that an output is lost."""
        self.failed = True
        complain(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with signals.postponed():
            for write in self._writers:
                try:
                    write()
                except (GBAError, OSError, ValueError) as error:
                    self.fail(error)
