"""Finding a function's caller without debug information, by following its code to a return.

Whichever way leads there, it takes from the stack all that the function has put on it. So this
tries the ways, skips the calls on them, and keeps track of just the values that it can know. It
works for handwritten code too, such as the BIOS and interrupt handlers that change the mode.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from gbaemu._base.integers import WORD
from gbaemu._base.memory_map import BIOS
from gbaemu._debugging.instructions import Instruction, follows_call, instruction_at
from gbaemu._debugging.snapshot import LR, PC, SP, Registers, Snapshot

SCRATCH = (0, 1, 2, 3, 12, LR)  # the registers that a call may change

_MOST_STEPS = 2000
_LONGEST_EPILOGUE = 12
_MOV, _MVN = 13, 15
_CONTROL_FIELD = 1
_OPERATIONS: dict[int, Callable[[int, int], int]] = {
    0: lambda a, b: a & b,
    1: lambda a, b: a ^ b,
    2: lambda a, b: a - b,
    3: lambda a, b: b - a,
    4: lambda a, b: a + b,
    12: lambda a, b: a | b,
    _MOV: lambda _, b: b,
    14: lambda a, b: a & ~b,
    _MVN: lambda _, b: ~b,
}


class Return(NamedTuple):
    """The caller's registers. `exception` is the mode that was left, if this ended one."""

    caller: Registers
    exception: int | None = None


class _Way:
    """One way through the code, with what it has pushed on the stack."""

    def __init__(self, memory: Snapshot, registers: Registers, pushed: dict[int, int | None]):
        self.memory, self.registers, self.pushed = memory, registers.copy(), dict(pushed)
        self.r = self.registers.r
        self.size = 2 if registers.thumb else 4

    def read(self, register: int, instruction: Instruction) -> int | None:
        if register == PC:
            pc = self.registers.pc + 2 * self.size
            return pc & ~3 if instruction.aligns_pc else pc
        return self.r[register] if register < PC else 0

    def operand(self, instruction: Instruction) -> int | None:
        if instruction.uses_immediate:
            return instruction.immediate
        return None if instruction.is_shifted else self.read(instruction.rm, instruction)

    def compute(self, instruction: Instruction) -> int | None:
        operation = instruction.operation
        first = 0 if operation in (_MOV, _MVN) else self.read(instruction.rn, instruction)
        second = self.operand(instruction)
        if first is None or second is None or operation not in _OPERATIONS:
            return None
        return _OPERATIONS[operation](first, second) % WORD

    def transfer(self, instruction: Instruction) -> dict[int, int | None]:
        """Return the registers that a load or a store changes."""
        is_multiple = instruction.form.endswith("multiple")
        listed = [n for n in range(16) if instruction.immediate >> n & 1]
        moved = listed if is_multiple else [instruction.rd]
        base = self.read(instruction.rn, instruction)
        offset = 4 * len(moved) if is_multiple else self.operand(instruction)
        address = after = None
        if base is not None and offset is not None:
            after = (base - offset if instruction.descends else base + offset) % WORD
            address = after if instruction.pre_index else base
            if is_multiple:
                address = min(base, after) + 4 * (instruction.pre_index != instruction.descends)
        changes = {instruction.rn: after} if instruction.write_back else {}
        for index, register in enumerate(moved):
            at = None if address is None else address + 4 * index
            if instruction.form.startswith("load"):
                is_word = is_multiple or instruction.size == 4
                stored = self.memory.number(at) if is_word else None
                changes[register] = stored if at is None else self.pushed.get(at, stored)
            elif at is not None and instruction.rn == SP:
                self.pushed[at] = self.read(register, instruction)
        return changes

    def changes(self, instruction: Instruction) -> dict[int, int | None]:
        registers = self.registers
        match instruction.form:
            case "alu" if instruction.writes(instruction.rd):
                return {instruction.rd: self.compute(instruction)}
            case "load" | "store" | "load_multiple" | "store_multiple":
                return self.transfer(instruction)
            case "multiply" | "swap":
                return {instruction.rd: None}
            case "multiply_long":
                return {instruction.rd: None, instruction.rn: None}
            case "read_psr":
                saved = registers.spsr[registers.bank]
                return {instruction.rd: saved if instruction.privileged else registers.cpsr}
            case "write_psr" if instruction.operation & _CONTROL_FIELD:
                value = self.operand(instruction)
                if instruction.privileged:
                    registers.spsr[registers.bank] = value
                elif value is not None:
                    registers.set_cpsr(value)
            case "branch":
                base = self.read(instruction.rn, instruction)
                target = None if base is None else (base + instruction.immediate) % WORD
                return {PC: target} | ({LR: registers.pc + self.size} if instruction.links else {})
            case "exchange":
                return {PC: self.read(instruction.rm, instruction)}
            case "swi":
                return dict.fromkeys((0, 1, 3))
        return {}

    def execute(self, instruction: Instruction) -> Return | bool:
        """Return whether the way goes on, or else the caller if it has come to that."""
        registers, pc = self.registers, self.registers.pc
        changes = self.changes(instruction)
        jumps, target = PC in changes, changes.pop(PC, None)
        for register, value in changes.items():
            self.r[register] = value
        self.r[PC] = pc + self.size
        if not jumps:
            return instruction.form != "undefined"
        if instruction.links or ((self.r[LR] or 0) & ~1 == self.r[PC] and _may_call(instruction)):
            for register in SCRATCH:
                self.r[register] = None
            return True
        if target is None:
            return False
        if instruction.privileged or (instruction.sets_flags and instruction.form == "alu"):
            mode, saved = registers.mode, registers.spsr[registers.bank]
            if saved is not None:
                registers.set_cpsr(saved)
                self.r[PC] = target & ~1
            return saved is not None and Return(registers, mode)
        if instruction.form != "exchange":
            target = target & ~1 | registers.thumb
        registers.exchange(target)
        if instruction.form == "branch" or (BIOS.holds(pc) and BIOS.holds(target)):
            return True
        return Return(registers) if follows_call(self.memory, target) else not BIOS.holds(target)


def _may_call(instruction: Instruction) -> bool:
    """A return to the very next instruction is no call."""
    return instruction.rm != LR and instruction.form != "load_multiple"


def find_return(memory: Snapshot, start: Registers) -> Return | None:
    """Return the caller by the shortest way to it, or None if the function never returns."""
    ways, seen = deque([_Way(memory, start, {})]), set[int]()
    while ways and len(seen) < _MOST_STEPS:
        way = ways.popleft()
        registers = way.registers
        instruction = instruction_at(memory, registers.pc, registers.thumb)
        if registers.pc in seen or instruction is None:
            continue
        seen.add(registers.pc)
        way.size = 2 if registers.thumb else 4
        if instruction.is_conditional:
            skipping = _Way(memory, registers, way.pushed)
            skipping.r[PC] = registers.pc + way.size
            ways.append(skipping)
        outcome = way.execute(instruction)
        if isinstance(outcome, Return):
            return outcome
        if outcome:
            ways.append(way)
    return None


def is_in_epilogue(memory: Snapshot, registers: Registers) -> bool:
    """Return whether the code runs straight to a return, and only tidies the stack on the way."""
    size = 2 if registers.thumb else 4
    for index in range(_LONGEST_EPILOGUE):
        instruction = instruction_at(memory, registers.pc + index * size, registers.thumb)
        if instruction is None or instruction.is_conditional or instruction.form == "branch":
            return False
        if instruction.writes(PC):
            is_pop = instruction.form == "load_multiple"
            link = registers.r[instruction.rm] if instruction.form == "exchange" else None
            before = instruction_at(memory, registers.pc + (index - 1) * size, registers.thumb)
            after_pop = before and (before.form == "load_multiple" or before.writes(SP))
            return is_pop or bool(after_pop) or (link is not None and instruction.rm == LR)
        if instruction.form not in ("alu", "load_multiple"):
            return False
    return False
