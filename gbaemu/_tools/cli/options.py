"""The options that the subcommands share, and the machine that they describe."""

import argparse
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from gbaemu import DEMO_ROM, GBA
from gbaemu._base.files import check_writable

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
        gba.load_state(arguments.load_state)
    return gba


def check_outputs(arguments: argparse.Namespace, *options: str, keep: Path | None = None) -> None:
    """Refuse, before any time is spent, outputs that cannot be written or would destroy a file.

    `options` are the names of the options that name outputs. `keep` is one more file to protect.
    """
    inputs = [arguments.rom, arguments.bios, arguments.symbols, *arguments.patch, keep]
    taken = {path.resolve(): "an input" for path in inputs if path}
    for option in options:
        path = getattr(arguments, option.removeprefix("--").replace("-", "_"))
        if path is None:
            continue
        check_writable(path)
        if path.resolve() in taken:
            raise ValueError(f"{option} would overwrite {path}, which is {taken[path.resolve()]}")
        taken[path.resolve()] = f"also the file of {option}"


def _clock(text: str) -> str | datetime | None:
    if text.lower() in ("auto", "host", "none"):
        return None if text.lower() == "none" else text.lower()
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected auto, host, none or a time such as 2004-11-21T10:00, not {text!r}"
        ) from None
