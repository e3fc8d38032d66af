"""Triggers as they are typed in a shell, such as `write:hp` and `score==100`."""

import argparse
import re
from collections.abc import Callable
from typing import NamedTuple

from gbaemu import (
    Breakpoint,
    Crash,
    Equals,
    Exec,
    Fault,
    Irq,
    Log,
    Read,
    SaveWritten,
    Scanline,
    Swi,
    Trigger,
    Write,
)

HELP = """\
conditions:
  main, exec:main    the instruction at a name or address is about to run
  main.c:27          a line of the source is about to run
  read:hp, write:hp  memory was read, or written
  score==100         a variable has a value; an address needs a type: u16:0x3000010==5
  log:PASS, log      the ROM logged a line with this text, or any line
  swi:5, swi, irq    a BIOS call, or an interrupt
  scanline:80        a line began
  save               the battery save was written
  crash              the guest crashed
  fault, fault:null  a fault of any kind, or of one
  breakpoint         the ROM ran no$gba's breakpoint, mov r11, r11
"""

_EQUALS = re.compile(r"(?:(>?[uidn][0-9]{1,2}):(?!:))?([^=]+)==?([^=]+)", re.IGNORECASE)


class Condition(NamedTuple):
    """A trigger, and how the user wrote it."""

    text: str
    trigger: Trigger


def parse_condition(text: str) -> Condition:
    """The argument type of `--until` and `--fail-on`."""
    try:
        return Condition(text, _trigger(text.strip()))
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r}: {error}") from None


def _trigger(text: str) -> Trigger:
    kind, colon, argument = text.partition(":")
    kind = kind.strip().lower()
    if not colon and kind in _WITHOUT_ARGUMENT:
        return _WITHOUT_ARGUMENT[kind]()
    if colon and kind in _WITH_ARGUMENT and not argument.startswith(":"):
        return _WITH_ARGUMENT[kind](argument.strip())
    if re.search(r"[<>!]=|[<>]\s*-?[0-9]+$", text):
        raise ValueError("the only comparison is ==")
    if equals := _EQUALS.fullmatch(text):
        return Equals(_address(equals[2]), _value(equals[3].strip(), equals[1]), equals[1])
    if re.fullmatch(r".+\.\w+:[0-9]+", text):
        return Exec(text)
    if colon and not argument.startswith(":"):  # two colons are part of a C++ name
        raise ValueError(f"what precedes ':' must be one of {', '.join(_WITH_ARGUMENT)}")
    return Exec(_address(text))


def _number(text: str) -> int:
    try:
        return int(text, 16 if "x" in text.lower() else 10)
    except ValueError:
        raise ValueError(f"expected a number, such as 12 or 0x0C, not {text.strip()!r}") from None


def _value(text: str, dtype: str | None) -> int | float | str:
    """A variable with a type from the source may be an enum or a float."""
    if not dtype and text.isidentifier():
        return text
    return float(text) if not dtype and re.fullmatch(r"-?[0-9]+\.[0-9]+", text) else _number(text)


def _address(text: str) -> str:
    if not text.strip():
        raise ValueError("expected a name or an address")
    return text.strip()


_WITHOUT_ARGUMENT: dict[str, Callable[[], Trigger]] = {
    "log": Log,
    "swi": Swi,
    "irq": Irq,
    "save": SaveWritten,
    "crash": Crash,
    "fault": Fault,
    "breakpoint": Breakpoint,
}
_WITH_ARGUMENT: dict[str, Callable[[str], Trigger]] = {
    "exec": lambda text: Exec(_address(text)),
    "read": lambda text: Read(_address(text)),
    "write": lambda text: Write(_address(text)),
    "log": Log,
    "swi": lambda text: Swi(text if text.isidentifier() else _number(text)),
    "fault": Fault,
    "scanline": lambda text: Scanline(_number(text)),
}
