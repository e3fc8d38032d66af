"""`step_over` and `step_out`. Both run at full speed to the places where they may stop."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from gbaemu import _core
from gbaemu._base.errors import SymbolError
from gbaemu._base.integers import integer
from gbaemu._base.memory_map import BIOS
from gbaemu._debugging.backtrace import StackFrame, frames
from gbaemu._debugging.instructions import instruction_at
from gbaemu._debugging.snapshot import LR, PC, SP, Program, Registers, Snapshot
from gbaemu._debugging.unwind import Activation, unwind
from gbaemu._scripting.triggers import ExecAny
from gbaemu._scripting.waiting import Wait
from gbaemu._symbols.dwarf.damage import DebugInfoError

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._symbols.dwarf.info import Scope


def snapshot_of(gba: "GBA") -> Snapshot:
    """Return the machine's registers and stacks as they are."""
    return Snapshot(gba._context(), Program(gba))


def _scopes(gba: "GBA", address: int) -> "list[Scope]":
    with suppress(DebugInfoError):
        return [s for s in gba.symbols._source.debug_info.scopes_at(address) if s.blocks]
    return []


def _instances(scopes: "list[Scope]") -> list[object]:
    """What tells one inlined copy of a function from another, from the outermost in."""
    return [scope.blocks[0].die for scope in reversed(scopes)]


def _is_back_in(gba: "GBA", caller: Registers) -> bool:
    """A deeper call of a recursive function, or an interrupt, can come by the same instruction."""
    now = snapshot_of(gba).registers
    return now.pc == caller.pc and now.bank == caller.bank and gba.cpu.sp >= (caller.r[SP] or 0)


def _frame_base(activation: Activation) -> int | None:
    return activation.left_by.caller.r[SP] if activation.left_by else None


def _caller_of(snapshot: Snapshot) -> Registers | None:
    """The registers of the next function out that is not the BIOS's."""
    outer = (a.left_by.caller for a in unwind(snapshot) if a.left_by)
    return next((registers for registers in outer if not BIOS.holds(registers.pc)), None)


def _run_to(
    gba: "GBA", addresses: list[int], is_there: Callable[[], bool], what: str, max_frames: int
) -> StackFrame:
    count = integer(max_frames, "max_frames", 1, _core.MAX_COUNT)
    gba._require_idle()
    began, last_frame = gba.cycles, gba.frame_count + count
    with Wait(gba) as wait:
        wait.end_on(ExecAny(tuple(addresses)))
        while gba.frame_count < last_frame:
            gba._run(last_frame - gba.frame_count, True)
            if wait.take_outcome() and gba.cycles > began and is_there():
                return next(frames(snapshot_of(gba)))
        raise wait.timeout(what, count)


def _leave_scope(
    gba: "GBA", snapshot: Snapshot, stays: "Callable[[list[Scope]], bool]", max_frames: int
) -> StackFrame:
    """Run to a statement of this function whose scopes fail `stays`, or to the caller."""
    start, caller = next(unwind(snapshot)), _caller_of(snapshot)
    statements = gba.symbols._source.debug_info.statements_near(start.address)

    def is_there() -> bool:
        if caller and _is_back_in(gba, caller):
            return True
        if gba.cpu.pc not in statements or stays(_scopes(gba, gba.cpu.pc)):
            return False
        return _frame_base(next(unwind(snapshot_of(gba)))) == _frame_base(start)

    addresses = statements + ([caller.pc] if caller else [])
    return _run_to(gba, addresses, is_there, "the guest did not get further", max_frames)


def step_out(gba: "GBA", max_frames: int) -> StackFrame:
    """See `GBA.step_out`."""
    snapshot = snapshot_of(gba)
    own = _instances(_scopes(gba, snapshot.registers.pc))
    if len(own) > 1:
        return _leave_scope(gba, snapshot, lambda now: own[-1] in _instances(now), max_frames)
    caller = _caller_of(snapshot)
    if caller is None:
        raise SymbolError(f"no caller of {next(frames(snapshot))} was found to step out to")
    what = f"{next(frames(snapshot))} did not return"
    return _run_to(gba, [caller.pc], lambda: _is_back_in(gba, caller), what, max_frames)


def step_over(gba: "GBA", instruction: bool, max_frames: int) -> StackFrame:
    """See `GBA.step_over`."""
    snapshot = snapshot_of(gba)
    pc = snapshot.registers.pc
    scopes = [] if instruction else _scopes(gba, pc)
    if BIOS.holds(pc) and not instruction and _caller_of(snapshot):
        return step_out(gba, max_frames)
    if not scopes:
        return _step_instruction(gba, snapshot, max_frames)
    # At the first instruction of an inlined function, it is the call that is to be stepped over.
    while len(scopes) > 1 and scopes[0].blocks[0].code[0].start == pc:
        scopes = scopes[1:]
    own = _instances(scopes)

    def stays(now: "list[Scope]") -> bool:
        if _instances(now)[: len(own)] != own:
            return False
        same = now[-len(own)]
        return (same.file, same.line) == (scopes[0].file, scopes[0].line)

    return _leave_scope(gba, snapshot, stays, max_frames)


def _step_instruction(gba: "GBA", snapshot: Snapshot, max_frames: int) -> StackFrame:
    after = snapshot.registers.copy()
    pc, size = after.pc, 2 if after.thumb else 4
    this, following = (instruction_at(snapshot, at, after.thumb) for at in (pc, pc + size))
    is_long_call = after.thumb and following and following.links and this and this.writes(LR)
    after.r[PC] = pc + (2 * size if is_long_call else size)
    calls = this and (this.links or (after.r[LR] or 0) & ~1 == after.pc)
    if this and this.writes(PC) and not calls:
        gba.step_instruction(max_frames=max_frames)
        return next(frames(snapshot_of(gba)))
    if this and this.form != "swi" and not this.writes(PC) and not is_long_call:
        after.r[SP] = None  # the instruction itself may move it
    what = f"the instruction at {gba.symbols._describe(pc)} did not end"
    return _run_to(gba, [after.pc], lambda: _is_back_in(gba, after), what, max_frames)
