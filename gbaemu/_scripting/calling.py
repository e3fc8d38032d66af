"""Calling a function of the guest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gbaemu import _core
from gbaemu._base.integers import WORD, integer
from gbaemu._machine.memory import Addr, describe
from gbaemu._scripting.instruction_set import function_entry
from gbaemu._scripting.waiting import Wait

if TYPE_CHECKING:
    from gbaemu._gba import GBA


@dataclass(frozen=True)
class CallResult:
    """What a guest function returned, and how long it took from its first instruction on.

    `value` is r0, unsigned. `registers` has r0 to r3, for functions that return more.
    `returned` has the function's type in the debug information, such as a float or a `Struct`;
    without that it is `value`.
    """

    __module__ = "gbaemu"

    value: int
    cycles: int
    registers: tuple[int, int, int, int]
    returned: Any = field(default=None, compare=False)

    @property
    def signed(self) -> int:
        """`value` as a signed 32-bit integer."""
        return self.value - WORD if self.value >= WORD // 2 else self.value


def call(gba: "GBA", function: Addr, args: Sequence[Any], max_frames: int) -> CallResult:
    """See `GBA.call`."""
    from gbaemu._debugging.arguments import Arguments

    frames = integer(max_frames, "max_frames", 1, _core.MAX_COUNT)
    entry = function_entry(gba, function)
    arguments = Arguments(gba, entry, args)
    began = gba.cycles
    with Wait(gba) as wait:
        gba._begin_call(entry, arguments.words)
        try:
            arguments.fill_stack()
            if not gba._run(frames, True):
                raise wait.timeout(f"{describe(function)} did not return", frames)
            cpu = gba.cpu
            registers = cpu.r0, cpu.r1, cpu.r2, cpu.r3
            return CallResult(cpu.r0, gba.cycles - began, registers, arguments.collect(registers))
        finally:
            gba._end_call()
