"""The options that the subcommands share, and the machine that they describe."""

import argparse
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from gbaemu import DEMO_ROM, GBA, Recording, State
from gbaemu._cartridge.save_files import fingerprint
from gbaemu._internal import state_for, timeline_of
from gbaemu._machine.changes import LoadBattery
from gbaemu._machine.state import chip_of
from gbaemu._recording.timeline import Moment, Timeline

_SAVE_TYPES = ("auto", "none", "sram", "flash64", "flash128", "eeprom512", "eeprom8k")


def whole_number(lowest: int, highest: int) -> Callable[[str], int]:
    """Return an argument type for the numbers in a range."""

    def convert(text: str) -> int:
        if re.fullmatch(r"[0-9]{1,18}|[0-9]{1,3}([,_][0-9]{3}){1,5}", text.strip()):
            number = int(text.replace(",", ""))
            if lowest <= number <= highest:
                return number
        raise argparse.ArgumentTypeError(
            f"expected a whole number from {lowest} to {highest:,}, not {text!r}"
        )

    return convert


port_number = whole_number(0, 65535)


def add_machine_arguments(
    parser: argparse.ArgumentParser, *, save_help: str = "a battery save, which is only read"
) -> None:
    """Add the ROM and the options that `open_machine` reads."""
    parser.add_argument(
        "rom",
        nargs="?",
        type=Path,
        default=DEMO_ROM,
        metavar="ROM",
        help="a ROM, an ELF, or a zip or gzip of one (default: the bundled demo)",
    )
    add = parser.add_argument_group("the machine").add_argument
    add("--save", type=Path, metavar="FILE", help=save_help)
    add(
        "--save-type",
        type=str.lower,
        choices=_SAVE_TYPES,
        default="auto",
        metavar="CHIP",
        help=f"one of {', '.join(_SAVE_TYPES)}",
    )
    add(
        "--patch",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="an IPS, UPS or BPS patch; several apply in order",
    )
    add("--symbols", type=Path, metavar="FILE", help="a symbol file (default: one beside the ROM)")
    add("--bios", type=Path, metavar="FILE", help="a BIOS to use in place of the built-in one")
    add(
        "--rtc",
        type=_clock,
        default="auto",
        metavar="TIME",
        help="the cartridge's clock: auto, host, none, or a time such as 2004-11-21T10:00",
    )
    add("--load-state", type=Path, metavar="FILE", help="start from this state")
    add(
        "--no-check",
        action="store_true",
        help="take states and recordings of another build, and skip a recording's checks",
    )


def open_machine(arguments: argparse.Namespace, **overrides: Any) -> GBA:
    """Build the machine that the options describe. `overrides` are arguments of `GBA`."""
    options = {
        "bios": arguments.bios,
        "save": arguments.save,
        "save_type": arguments.save_type,
        "rtc": arguments.rtc,
        "patches": arguments.patch,
        "symbols": arguments.symbols or "auto",
    }
    gba = GBA(arguments.rom, **options | overrides)
    if arguments.load_state:
        state, time = state_for(gba, arguments.load_state, not arguments.no_check), gba.cart.time
        # With an autosave, the file is kept aside before the state's game can replace it.
        if not overrides.get("autosave"):
            _refuse_other_save(gba, state, arguments, arguments.load_state)
        gba.load_state(state, check_rom=not arguments.no_check)
        _refuse_other_chip(gba, arguments, arguments.load_state)
        if arguments.rtc != "auto":
            gba.cart.time = time
    return gba


def read_input(gba: GBA, arguments: argparse.Namespace) -> Timeline:
    """Return the recording of `--input`, or an empty one, unless it contradicts other options."""
    if not arguments.input:
        return Timeline()
    timeline = timeline_of(Recording.load(arguments.input, gba=gba))
    if timeline.start is not None:
        given = {"--load-state": arguments.load_state, "--rtc": arguments.rtc != "auto"}
        if option := next(filter(given.get, given), None):
            raise ValueError(f"{arguments.input} has its own starting state: leave out {option}")
        _refuse_other_save(gba, timeline.start, arguments, arguments.input)
        if arguments.save_type != "auto":
            with gba.copy() as started:
                started.load_state(timeline.start, check_rom=False)
                _refuse_other_chip(started, arguments, arguments.input)
    first = (what for at, what in timeline.entries if at == Moment(0))
    if arguments.save and any(isinstance(what, LoadBattery) for what in first):
        raise ValueError(f"{arguments.input} brings its own battery save: leave out --save")
    return timeline


def _refuse_other_chip(gba: GBA, arguments: argparse.Namespace, source: Path) -> None:
    if arguments.save_type not in ("auto", gba.cart.save_type):
        raise ValueError(f"{source} has the save chip {gba.cart.save_type}: leave out --save-type")


def _refuse_other_save(gba: GBA, state: State, arguments: argparse.Namespace, source: Path) -> None:
    if arguments.save is None:
        return
    ours, theirs = gba.cart.export_save(rtc_footer=False), chip_of(state)
    # The state's game may have settled on a smaller chip than the file was taken for.
    if fingerprint(ours) != fingerprint(theirs) and not (theirs and ours.startswith(theirs)):
        raise ValueError(
            f"{source} brings its own battery save, which is not the one in {arguments.save}: "
            "leave out one of the two"
        )


def _clock(text: str) -> str | datetime | None:
    if text.lower() in ("auto", "host", "none"):
        return None if text.lower() == "none" else text.lower()
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected auto, host, none or a time such as 2004-11-21T10:00, not {text!r}"
        ) from None
