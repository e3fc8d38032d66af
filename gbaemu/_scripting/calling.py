"""Calling a function of the guest."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gbaemu import _core
from gbaemu._base.integers import WORD, integer
from gbaemu._machine.memory import Addr, describe
from gbaemu._scripting.instruction_set import function_entry
from gbaemu._scripting.waiting import Wait
from gbaemu._symbols import parse_address

if TYPE_CHECKING:
    from gbaemu._gba import GBA


@dataclass(frozen=True)
class CallResult:
    """What a guest function returned, and how long it took from its first instruction on.

    `value` is r0, unsigned. `registers` has r0 to r3, for functions that return more.
    """

    __module__ = "gbaemu"

    value: int
    cycles: int
    registers: tuple[int, int, int, int]

    @property
    def signed(self) -> int:
        """`value` as a signed 32-bit integer."""
        return self.value - WORD if self.value >= WORD // 2 else self.value


def call(gba: "GBA", function: Addr, args: Sequence[Addr], max_frames: int) -> CallResult:
    """See `GBA.call`."""
    frames = integer(max_frames, "max_frames", 1, _core.MAX_COUNT)
    entry = function_entry(gba, function)
    words = struct.pack(f"<{len(args)}I", *(_word(gba, argument) for argument in args))
    began = gba.cycles
    with Wait(gba) as wait:
        gba._begin_call(entry, words)
        try:
            if not gba._run(frames, True):
                raise wait.timeout(f"{describe(function)} did not return", frames)
            cpu = gba.cpu
            return CallResult(cpu.r0, gba.cycles - began, (cpu.r0, cpu.r1, cpu.r2, cpu.r3))
        finally:
            gba._end_call()


def _word(gba: "GBA", argument: Addr) -> int:
    """A name stands for a pointer, which for a Thumb function has bit 0 set."""
    if not isinstance(argument, str):
        return integer(argument, "an argument", -WORD // 2, WORD - 1) % WORD
    symbol = parse_address(gba.symbols, argument).symbol
    return gba._address(argument) | bool(symbol and symbol.thumb)
