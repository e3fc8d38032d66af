"""What a profile needs to know of functions: where they are, which are under way, their names."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gbaemu import _core
from gbaemu._base.memory_map import BIOS
from gbaemu._debugging.snapshot import IRQ_MODE, SP
from gbaemu._debugging.stepping import snapshot_of
from gbaemu._debugging.unwind import unwind
from gbaemu._symbols import Symbols

if TYPE_CHECKING:
    from gbaemu._gba import GBA

# GBA_FUNCTION_* in gba/trace.h
UNKNOWN, INTERRUPT, BIOS_CALL = 0x01000000, 0x01000001, 0x01000100
_BIOS_CALLS = 256


def function_spans(symbols: Symbols) -> bytes:
    """Return the array of GbaFunctionSpan. A label inside a function is part of it."""
    spans: dict[int, int] = {}
    covered = BIOS.end
    for _, address, size, *_ in symbols._by_address[1]:
        if address >= covered:
            spans[address] = address
            spans[address + size if size else (address | 0xFFFFFF) + 1] = 0
            covered = address + size
    rows = sorted(span for span in spans.items() if span[0] < 1 << 32)
    return np.array(rows, np.uint32).tobytes()


def present_stack(gba: GBA) -> bytes:
    """Return the array of GbaActivation, so that a function that has begun gets its total."""
    snapshot, rows = snapshot_of(gba), []
    for activation in unwind(snapshot):
        left_by = activation.left_by
        caller = left_by.caller if left_by else None
        if not BIOS.holds(activation.address):
            found = gba.symbols.at(activation.address)
            function = found[0].address if found else UNKNOWN
        elif left_by and left_by.exception == IRQ_MODE:
            function = INTERRUPT
        elif left_by and left_by.exception:
            function = BIOS_CALL + (snapshot.number(left_by.caller.pc - 2, 1) or 0)
        else:
            function = UNKNOWN
        rows.append(
            (function, *((caller.pc, caller.r[SP] or 0, caller.mode) if caller else [0] * 3))
        )
    return np.array(rows[::-1], np.uint32).tobytes()


def function_name(symbols: Symbols, function: int) -> str:
    """Return what a profile calls a function."""
    if function in (UNKNOWN, INTERRUPT):
        return "(unknown)" if function == UNKNOWN else "(interrupt)"
    if (number := function - BIOS_CALL) in range(_BIOS_CALLS):
        return f"(BIOS {_core.bios_call_name(number) or f'0x{number:02X}'})"
    found = symbols.at(function)
    return symbols._label(function) if found and not found[1] else f"0x{function:08X}"
