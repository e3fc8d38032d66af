"""From the registers of one function to those of each caller."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gbaemu._base.integers import WORD
from gbaemu._base.memory_map import BIOS
from gbaemu._debugging.epilogue import SCRATCH, Return, find_return, is_in_epilogue
from gbaemu._debugging.instructions import called_address, follows_call, instruction_at
from gbaemu._debugging.snapshot import LR, PC, SP, SUPERVISOR_MODE, Registers, Snapshot
from gbaemu._symbols.dwarf.damage import DebugInfoError

_DEEPEST = 1000
_LONGEST_FUNCTION = 0x2000


class Activation(NamedTuple):
    """A function that has been entered and has not returned. All the BIOS does is one."""

    registers: Registers
    address: int  # within the instruction that it is at: in a caller, the call
    left_by: Return | None  # None if no caller was found
    in_epilogue: bool = False  # it has begun to take down its frame


def unwind(snapshot: Snapshot) -> Iterator[Activation]:
    """Yield the activations from the innermost one out."""
    registers, is_exact = snapshot.registers, True
    seen: set[tuple[int, int | None]] = set()
    while (registers.pc, registers.r[SP]) not in seen and len(seen) < _DEEPEST:
        seen.add((registers.pc, registers.r[SP]))
        address = registers.pc if is_exact else registers.pc - 1
        # Compilers describe no Thumb epilogue, so their rules are wrong there.
        in_epilogue = is_exact and is_in_epilogue(snapshot, registers)
        if in_epilogue:
            left_by = find_return(snapshot, registers)
        else:
            left_by = _caller(snapshot, registers, address, is_exact)
        yield Activation(registers, address, left_by, in_epilogue)
        if left_by is None:
            return
        registers = left_by.caller
        is_exact = left_by.exception not in (None, SUPERVISOR_MODE)


def _caller(snapshot: Snapshot, own: Registers, address: int, is_exact: bool) -> Return | None:
    with suppress(DebugInfoError):
        rules = snapshot.symbols._source.debug_info.frame_rules(address)
        if rules and (base := own.r[rules.base]) is not None:
            cfa, caller = (base + rules.offset) % WORD, own.copy()
            for register, offset in rules.saved.items():
                caller.r[register] = snapshot.number((cfa + offset) % WORD)
            for register, other in rules.moved.items():
                caller.r[register] = own.r[other]
            link = caller.r[LR]
            if link is not None and follows_call(snapshot, link):
                return _returned(caller, link, cfa)
    found = find_return(snapshot, own)
    if found and found.exception is None:
        return _returned(found.caller, found.caller.pc | found.caller.thumb, found.caller.r[SP])
    return found or _guess(snapshot, own, is_exact)


def _returned(caller: Registers, link: int, sp: int | None) -> Return:
    for register in SCRATCH:
        caller.r[register] = None
    caller.r[SP] = sp
    caller.exchange(link)
    return Return(caller)


def _guess(snapshot: Snapshot, own: Registers, is_exact: bool) -> Return | None:
    """For a function that never returns: search the stack for a call of it."""
    sp = own.r[SP]
    if sp is None or BIOS.holds(own.pc):
        return None
    starts = _possible_starts(snapshot, own)
    candidates = [(own.r[LR], sp)] * is_exact
    candidates += [(snapshot.number(at), at + 4) for at in range(sp, snapshot.stack_end(sp), 4)]
    for link, above in candidates:
        if link and follows_call(snapshot, link) and called_address(snapshot, link) in starts:
            caller = own.copy()
            caller.r[:SP] = [None] * SP
            return _returned(caller, link, above)
    return None


def _possible_starts(snapshot: Snapshot, own: Registers) -> range:
    """A function begins at its symbol, or else no earlier than just before the last push of lr."""
    if (found := snapshot.symbols.at(own.pc)) and found[0].size:
        return range(found[0].address, found[0].address + 1)
    size = 2 if own.thumb else 4
    for address in range(own.pc, own.pc - _LONGEST_FUNCTION, -size):
        instruction = instruction_at(snapshot, address, own.thumb)
        if instruction is None:
            break
        is_push = instruction.form == "store_multiple" and instruction.rn == SP
        if is_push and instruction.immediate >> LR & 1 and not instruction.immediate >> PC:
            return range(address - 8 * size, own.pc + 1)
    return range(0)
