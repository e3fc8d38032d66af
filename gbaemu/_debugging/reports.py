"""What is said of a crash, a fault, or a wait that does not end."""

from contextlib import suppress
from textwrap import indent
from typing import TYPE_CHECKING

from gbaemu._base import memory_map
from gbaemu._base.errors import AddressError
from gbaemu._base.interrupts import IRQ_SOURCES, irq_names
from gbaemu._base.registers import REGISTERS
from gbaemu._base.text import printable
from gbaemu._debugging.backtrace import Backtrace, call_name
from gbaemu._debugging.causes import CAUSES
from gbaemu._debugging.snapshot import REGISTER_NAMES, Snapshot
from gbaemu._scripting.fault import Fault
from gbaemu._symbols import Symbols
from gbaemu._symbols.dwarf.damage import DebugInfoError

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._scripting.event import Event

_MODES = {0x11: "FIQ", 0x12: "IRQ", 0x13: "supervisor", 0x17: "abort", 0x1B: "undefined"}
_VIDEO = {"the palette": memory_map.PALETTE, "VRAM": memory_map.VRAM, "OAM": memory_map.OAM}
_REQUESTED_BY = {"vblank": "DISPSTAT", "hblank": "DISPSTAT", "vcount": "DISPSTAT"}
_FRAMES_SHOWN = 16


def describe_address(symbols: Symbols, address: int) -> str:
    """Return an address with its symbol, or else with the name of its register or memory."""
    for name, register in REGISTERS.items():
        if register.holds(address):
            offset = address - register.start
            return f"0x{address:08X} ({name}{f'+{offset}' if offset else ''})"
    for name, region in _VIDEO.items():
        if address >> 24 == region.start >> 24 and not symbols._label(address):
            return f"0x{address:08X} ({name})"
    return symbols._describe(address)


def describe_code(symbols: Symbols, address: int) -> str:
    """Return text such as "0x0800021C (main+0x1C, main.c:27)"."""
    text = symbols._describe(address)
    with suppress(DebugInfoError):
        if (row := symbols._source.debug_info.line_at(address)) and row.file and row.line:
            line = printable(f"{row.file.name}:{row.line}")
            return f"{text[:-1]}, {line})" if text.endswith(")") else f"{text} ({line})"
    return text


def describe_place(symbols: Symbols, pc: int, caller: int) -> str:
    """Return the pc with its symbol and line, which inside a BIOS call are the caller's."""
    if caller == pc:
        return f"pc {describe_code(symbols, pc)}"
    return f"pc 0x{pc:08X} in the BIOS, called from {describe_code(symbols, caller)}"


def _wait_words(call: int, awaited: int) -> dict[str, str]:
    names = irq_names(awaited)
    register = _REQUESTED_BY.get(names[0]) if len(names) == 1 else None
    return {
        "call": call_name(call),
        "awaited": "an interrupt"
        if len(names) == len(IRQ_SOURCES)
        else " or ".join(names) or "no interrupt",
        "device": f"{register} does not request" if register else "no device is set to request",
    }


def describe_bios_call(gba: "GBA") -> str:
    """Return a sentence on the BIOS call that the CPU is in, and why it cannot end; or ""."""
    call, cause, awaited = gba._wait_obstacle()
    if call < 0 or not memory_map.BIOS.holds(gba.cpu.pc):
        return ""
    # While a game runs well, it is nearly always waiting for a VBlank that will be acknowledged.
    if CAUSES[cause].name == "WAIT_NOT_ACKNOWLEDGED" and _leaves_bios(gba):
        return f"It is in the BIOS call {call_name(call)}."
    if CAUSES[cause].what:
        return f"It cannot go on: {CAUSES[cause].what.format(**_wait_words(call, awaited))}."
    return f"It is in the BIOS call {call_name(call)}."


def _leaves_bios(gba: "GBA") -> bool:
    """Whether a copy of the machine gets past its present wait in the next few frames."""
    with gba._twin() as twin:
        watch = twin.watch(Fault("endless_wait"), keep=0)
        twin._forward_log = lambda first, end: None  # type: ignore[method-assign]
        twin.step(5, render=False)
        return not watch.count


def _words(event: "Event") -> dict[str, object]:
    """All that the text of a cause may refer to."""
    symbols, address, value = event._setting.symbols, event._address, event._new
    target, size, data, origin = event._access
    bits = f"{'an' if size == 1 else 'a'} {8 * size}-bit"
    inside = symbols._label(value - 1).partition("+")[0]
    return {
        **_wait_words(value % 256, event._old),
        "address": describe_address(symbols, address),
        "value": value,
        "text": event.text,
        "scanline": event.scanline,
        "source": {"cpu": "the CPU", "bios": "the BIOS"}.get(event.source, event.source.upper()),
        "read": f"{bits} read",
        "write": f"{bits} write of 0x{data:0{2 * size}X}",
        "dma": f"{event.source.upper()} was started from {describe_address(symbols, origin)} "
        f"to {describe_address(symbols, target)}",
        "target": describe_address(symbols, target),
        "unset": f"the stack at 0x{address:08X}, which no live function has written"
        if value
        else f"{describe_address(symbols, address)}, which was never written",
        "sp": f"0x{address:08X}",
        "depth": value - address,
        "below": "below IWRAM"
        if value == memory_map.IWRAM.start
        else f"into the program's data{f' ({inside})' if inside else ''}",
        "mode": _MODES.get(event._old & 0xFF, "main"),
        "other_mode": _MODES.get(event._old >> 8, "main"),
    }


def what_happened(event: "Event") -> str:
    """Return a crash or a fault in words."""
    return CAUSES[event._cause].what.format(**_words(event))


def own_frames(backtrace: Backtrace) -> Backtrace:
    """Return the frames from the first that the developer can have written.

    That leaves out the BIOS and, if any frame has a line, libraries that were built without one.
    """
    for index, frame in enumerate(backtrace):
        is_runtime = (frame.function or "").startswith("__") or "/libgcc/" in (frame.path or "")
        if frame.line and not is_runtime:
            return Backtrace(backtrace[index:])
    outside = [not memory_map.BIOS.holds(frame.pc) for frame in backtrace]
    return Backtrace(backtrace[outside.index(True) :] if any(outside) else backtrace)


def _registers(snapshot: Snapshot) -> list[str]:
    registers = snapshot.registers
    values = zip(REGISTER_NAMES, registers.r, strict=True)
    cells = [f"{name:>3}={value or 0:08X}" for name, value in values]
    rows = [" ".join(cells[start : start + 4]) for start in range(0, len(cells), 4)]
    return [*rows, f"cpsr={registers.cpsr:08X} ({'Thumb' if registers.thumb else 'ARM'})"]


def _instruction(snapshot: Snapshot) -> list[str]:
    from gbaemu._scripting.disassembly import describe_instruction

    pc, thumb = snapshot.registers.pc, snapshot.registers.thumb
    with suppress(AddressError):
        return [f"The instruction: {describe_instruction(snapshot, pc, thumb)}"]
    return []


def report(event: "Event") -> str:
    """See `Event.report`."""
    lines = [str(event)]
    if event.kind and (then := CAUSES[event._cause].then):
        lines.append(f"A console {then.format(**_words(event))}.")
    if event._snapshot and event.kind == "crash" and event.text is None:
        lines += [*_instruction(event._snapshot), *_registers(event._snapshot)]
    frames = str(event.backtrace or "").splitlines()
    if len(frames) > _FRAMES_SHOWN:
        frames[_FRAMES_SHOWN - 4 : -3] = ["..."]
    return "\n".join([lines[0], *(indent(line, "  ") for line in lines[1:] + frames)])
