"""Carrying a BIOS call and an interrupt that are under way in mGBA's built-in BIOS over to ours.

Both BIOSes keep the same frames on the Supervisor and IRQ stacks. So an interrupt only needs our
return address, and a call goes on in csrc/bios/resume.S.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from gbaemu._base.errors import StateError
from gbaemu._base.memory_map import BIOS, IWRAM
from gbaemu._machine.mgba.file import MgbaState

if TYPE_CHECKING:
    from gbaemu._gba import GBA

SP, LR, PC = 13, 14, 15
IRQ_BANK, SUPERVISOR_BANK = 2, 3

_IRQ_STACK, _SUPERVISOR_STACK = 0x03007FA0, 0x03007FE0  # where they begin
_IRQ_FRAME = (0, 1, 2, 3, 12, PC)  # the registers that an interrupt pushes; the last is 4 ahead
_CALL_FRAME_SIZE = 16
_IRQ_VECTOR = 0x18
_IRQ_RETURN, _IRQ_END = 0x10, 0x18  # from the start of either BIOS's interrupt routine
_ZERO_FLAG = 1 << 30

# In our BIOS.
_OUR_IRQ = 0x128
_AFTER_WAIT, _AFTER_SET, _AFTER_FAST_SET, _AFTER_NO_FRAME = 0x3F00, 0x3F08, 0x3F10, 0x3F18
_LACKS_R2, _WAITS = 1, 2
# For each of the dispatcher's last instructions: ours, the bytes to put back on the Supervisor
# stack for that, and those of the call's frame that are still there.
_DISPATCHER_END = {
    4: (0x174, 0, 16),
    8: (0x17C, 0, 16),
    12: (0x17C, 4, 12),
    16: (0x184, 0, 12),
    20: (0x188, 0, 0),
}

_NINTENDOS_CHECKSUMS = (0xBAAE187F, 0xBAAE1880)
_CHECKSUM_FROM_0_10_3 = 0x59FE2303
# mGBA works these out at once, and its BIOS then only lets their time pass.
_INSTANT_CALLS = (0x06, 0x07, 0x08, 0x09, 0x0A, 0x11, 0x12)
_HALT, _WAIT_CALLS, _COPY_CALLS = 0x02, (0x04, 0x05), (0x0B, 0x0C)


class _Layout(NamedTuple):
    """Where mGBA's routines are. It has kept them in place since 0.9."""

    irq: int
    wait: int  # IntrWait's instruction that halts
    copy: int  # CpuSet, which CpuFastSet follows
    dispatched: range  # the dispatcher, while its frame is on the System stack
    returned: int  # the part of that which follows the routine
    frameless: tuple[int, ...]  # the end of Halt, and the loop that lets time pass


_OF_0_8 = _Layout(0xD0, 0x11C, 0x140, range(0x74, 0x80, 4), 0x7C, ())
_OF_0_9 = _Layout(0x184, 0x1F0, 0x214, range(0x80, 0xB4, 4), 0xA4, (0x1C0, 0x348, 0x34C, 0x350))


class _Loop(NamedTuple):
    """One of the loops of CpuSet and CpuFastSet. Places count from the start of CpuSet."""

    places: range
    unit: int  # bytes a turn
    loaded_at: int | None  # where it has read a unit and not yet written it; None if it fills


_LOOPS = (
    _Loop(range(0x28, 0x38), 4, None),
    _Loop(range(0x48, 0x58), 2, None),
    _Loop(range(0x64, 0x78), 4, 0x6C),
    _Loop(range(0x7C, 0x94), 2, 0x84),
    _Loop(range(0xC8, 0xD8), 32, None),
    _Loop(range(0xD8, 0xEC), 32, 0xE0),
)


@dataclass
class Registers:
    """The CPU. `r[PC]` is the next instruction, and the banks include the current mode's."""

    r: dict[int, int]
    cpsr: int
    bank: int
    sp: list[int]
    lr: list[int]
    spsr: list[int]


def _refusal(reason: str) -> StateError:
    return StateError(
        f"this state of mGBA cannot be carried over: it was taken {reason}. Save it again a frame "
        "later"
    )


def carry_over(state: MgbaState, cpu: Registers, gba: GBA) -> None:
    """Change `cpu`, and the memory of `gba`, so that they go on in the machine's BIOS."""
    checksum, bios = state.number(4), gba._boot_bios
    if checksum == int(gba.mem.view(BIOS.start, "u32", BIOS.size // 4).sum()) % (1 << 32):
        return
    in_handler = _IRQ_STACK - 0x200 < cpu.sp[IRQ_BANK] < _IRQ_STACK
    if not (in_handler or cpu.bank == IRQ_BANK or BIOS.holds(cpu.r[PC])):
        _check_irq_stack(state, cpu, gba)
        return
    if checksum in _NINTENDOS_CHECKSUMS:
        raise StateError(
            "this state of mGBA was taken inside Nintendo's BIOS: pass that BIOS as bios= or --bios"
        )
    if not bios.builtin:
        raise StateError("this state of mGBA was taken inside its built-in BIOS: leave out bios=")
    _Carrier(state, cpu, gba).carry(in_handler)


def _layout(state: MgbaState) -> _Layout:
    return _OF_0_8 if state.version <= 3 else _OF_0_9


def _words_above(sp: int, count: int, end: int = IWRAM.start + IWRAM.size) -> range:
    return range(sp & ~3, min(sp + 4 * count, end), 4)


def _check_irq_stack(state: MgbaState, cpu: Registers, gba: GBA) -> None:
    """Where a game has moved that stack, only its content can tell that a handler is running."""
    sp, theirs = cpu.sp[IRQ_BANK], _layout(state).irq + _IRQ_RETURN
    moved = sp != _IRQ_STACK and IWRAM.holds(sp)
    if moved and any(gba.mem.u32[at] == theirs for at in _words_above(sp, 8)):
        raise _refusal("in an interrupt handler with a stack of its own")


class _Carrier:
    def __init__(self, state: MgbaState, cpu: Registers, gba: GBA) -> None:
        self.state, self.cpu, self.gba, self.words = state, cpu, gba, gba.mem.u32
        self.layout = _layout(state)
        self.call_frame = cpu.sp[SUPERVISOR_BANK]  # of the next call, from the innermost out

    def carry(self, in_handler: bool) -> None:
        cpu, pc = self.cpu, self.cpu.r[PC]
        in_irq_routine = 0 <= pc - self.layout.irq < _IRQ_END
        if pc in (_IRQ_VECTOR, self.layout.irq, self.layout.irq + _IRQ_END - 4):
            interrupted = cpu.r | {PC: cpu.lr[IRQ_BANK] - 4}  # nothing is pushed at present
            self.resume(interrupted, cpu.spsr[IRQ_BANK])
            cpu.lr[IRQ_BANK], cpu.r = interrupted[PC] + 4, interrupted | {PC: pc}
        elif cpu.bank == IRQ_BANK and not in_handler:
            raise _refusal("in an interrupt handler with a stack of its own")
        elif not in_irq_routine:
            self.resume(cpu.r, cpu.cpsr)
        if in_irq_routine:
            cpu.r[PC] += _OUR_IRQ - self.layout.irq
        if in_handler:
            self.redirect_handlers(required=not in_irq_routine)
            self.resume_interrupted()
        if _SUPERVISOR_STACK - 4 * _CALL_FRAME_SIZE <= self.call_frame < _SUPERVISOR_STACK:
            raise _refusal("in a BIOS call within nested interrupts")

    def redirect_handlers(self, required: bool) -> None:
        """A handler keeps its return address in a register or on one of two stacks."""
        cpu, theirs = self.cpu, self.layout.irq + _IRQ_RETURN
        ours = _OUR_IRQ + _IRQ_RETURN

        def holding(places: range) -> list[int]:
            return [at for at in places if self.words[at] == theirs]

        frame = _IRQ_STACK - 4 * len(_IRQ_FRAME)
        places = holding(_words_above(cpu.sp[IRQ_BANK], 128, frame))
        if not places and cpu.bank != IRQ_BANK:
            places = holding(_words_above(cpu.sp[0], 256))[:1]
        if required and not (places or theirs in cpu.lr):
            raise _refusal("in an interrupt handler whose return address cannot be found")
        for at in places:
            self.words[at] = ours
        cpu.lr = [ours if lr == theirs else lr for lr in cpu.lr]

    def resume_interrupted(self) -> None:
        frame = _IRQ_STACK - 4 * len(_IRQ_FRAME)
        places = {register: frame + 4 * i for i, register in enumerate(_IRQ_FRAME)}
        r = {register: self.words[at] for register, at in places.items()}
        r[PC] -= 4
        if self.cpu.r[PC] in range(_OUR_IRQ, _OUR_IRQ + _IRQ_END):  # no handler has these now
            r = self.cpu.r | r
        self.resume(r, None)
        r[PC] += 4
        for register, at in places.items():
            self.words[at] = r[register]

    def resume(self, r: dict[int, int], cpsr: int | None) -> None:
        """If these registers are of a call, make them lead to its sequel in our BIOS."""
        pc, layout = r[PC], self.layout
        if not BIOS.holds(pc):
            return
        if sequel := _DISPATCHER_END.get(pc - layout.dispatched[-1]):
            r[PC], popped, left = sequel
            self.cpu.sp[SUPERVISOR_BANK] -= popped
            self.call_frame += left
            return
        if pc < layout.dispatched.start:
            raise _refusal("just as a BIOS call began")
        number = self.gba.mem.u8[self.words[self.call_frame + 12] - 2]
        self.call_frame += _CALL_FRAME_SIZE
        flags = _LACKS_R2 if layout is _OF_0_8 else 0
        instant = number in _INSTANT_CALLS
        ending = pc in layout.frameless and (instant or number == _HALT)
        if ending or (pc in layout.dispatched and (instant or pc >= layout.returned)):
            entry = _AFTER_NO_FRAME
        elif number in _WAIT_CALLS and (waits := self.waits(pc - layout.wait, cpsr)) is not None:
            entry, flags = _AFTER_WAIT, flags | _WAITS * waits
        elif number in _COPY_CALLS and (unit := self.finish_copy(r, pc - layout.copy)):
            entry = _AFTER_FAST_SET if unit == 32 else _AFTER_SET
        else:
            raise _refusal(f"in the middle of BIOS call 0x{number:02X}, at 0x{pc:X}")
        r[PC], r[12] = entry, flags

    def waits(self, place: int, cpsr: int | None) -> bool | None:
        """Whether IntrWait has yet to take its flags, or None if that cannot be told."""
        if 0 <= place <= 0x14:
            return True
        if place in (0x18, 0x1C) and cpsr is not None:
            self.gba.io.IME = 1
            return bool(cpsr & _ZERO_FLAG)
        return False if place == 0x20 else None

    def finish_copy(self, r: dict[int, int], place: int) -> int | None:
        """Do the rest of a copy or a fill at once, and return the size of its units."""
        loop = next((loop for loop in _LOOPS if place in loop.places), None)
        if loop is None:
            return None
        late = self.state.version > 7 or self.state.number(4) == _CHECKSUM_FROM_0_10_3
        source, target = (0, 1) if loop.unit == 32 or (loop.unit == 4 and late) else (12, 5)
        end = 2 if loop.unit == 32 else 4
        if target not in r or end not in r:  # a handler has put them somewhere
            return None
        size = max(0, -((r[target] - r[end]) // loop.unit)) * loop.unit
        width = min(loop.unit, 4)
        if size and loop.loaded_at is None:
            data = r[3].to_bytes(4, "little")[:width] * (min(size, 1 << 23) // width)
        elif size:
            start = r[source] - (loop.unit if place == loop.loaded_at else 0)
            data, r[source] = self.gba.mem.read(start & -width, size), start + size
        if size:
            self.gba.mem.write(r[target] & -width, data)
        if target == 1:
            r[target] += size
        return loop.unit
