"""The options of `gbaemu play` that link several machines."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from gbaemu import GBA, Link
from gbaemu._link.state import FEWEST_MACHINES, MOST_MACHINES
from gbaemu._tools.cli.options import open_machine, whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add = parser.add_argument_group("the link cable").add_argument
    add(
        "--players",
        type=whole_number(1, MOST_MACHINES),
        metavar="N",
        help="link N machines, whose saves are ROM.sav, ROM.sa2 and so on",
    )
    add(
        "--with",
        dest="others",
        type=lambda text: None if text.lower() == "none" else Path(text),
        action="append",
        default=[],
        metavar="ROM",
        help="the next player's ROM, if it is another; 'none' boots over the cable",
    )


def are_several(arguments: argparse.Namespace) -> bool:
    """Return whether the options ask for a link."""
    return bool(arguments.others) or (arguments.players or 1) >= FEWEST_MACHINES


@contextmanager
def open_link(arguments: argparse.Namespace, usual_save: Callable[[Path], Path]) -> Iterator[Link]:
    """Build the machines that the options describe. Only the first has sound."""
    roms = [arguments.rom, *arguments.others]
    if len(roms) > (arguments.players or MOST_MACHINES):
        raise ValueError(
            f"there are {len(roms)} ROMs, for {arguments.players or 'at most 4'} players"
        )
    if arguments.gdb is not None:
        raise ValueError("gdb debugs one machine: leave out --gdb or the other players")
    roms += [arguments.rom] * ((arguments.players or 0) - len(roms))
    with ExitStack() as stack:
        machines = [
            stack.enter_context(_open_seat(arguments, number, rom, usual_save))
            for number, rom in enumerate(roms, 1)
        ]
        link = stack.enter_context(Link(machines))
        if arguments.load_state:
            link.load_state(arguments.load_state, check_rom=not arguments.no_check)
        yield link


def _open_seat(
    arguments: argparse.Namespace, number: int, rom: Path | None, usual_save: Callable[[Path], Path]
) -> GBA:
    if rom is None:
        return GBA(None, bios=arguments.bios)
    own = argparse.Namespace(**vars(arguments) | {"rom": rom, "load_state": None})
    if rom != arguments.rom:  # these options are about the first ROM
        own.patch, own.symbols, own.save_type = [], None, "auto"
        own.save = None if arguments.no_save else usual_save(rom)
    if own.save and number > 1:
        own.save = own.save.with_suffix(f".sa{number}")
        if arguments.save and own.save.resolve() == arguments.save.resolve():
            raise ValueError(f"{own.save} is player {number}'s save: give --save another name")
        if arguments.no_save and not own.save.exists():
            own.save = None
    return open_machine(own, audio=number == 1, autosave=not arguments.no_save)
