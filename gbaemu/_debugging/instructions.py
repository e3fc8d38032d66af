"""Instructions as the core decodes them, and what they say about calls."""

from functools import lru_cache
from typing import NamedTuple

from gbaemu import _core
from gbaemu._base.integers import WORD
from gbaemu._base.memory_map import BIOS
from gbaemu._debugging.snapshot import LR, PC, Snapshot

_ALWAYS = 14
_ONLY_TESTS = range(8, 12)  # TST, TEQ, CMP and CMN


class Instruction(NamedTuple):
    """GbaInstruction in gba.h. A Thumb instruction is the ARM one that it abbreviates."""

    form: str
    immediate: int
    condition: int
    operation: int
    rd: int
    rn: int
    rm: int
    size: int
    uses_immediate: bool
    is_shifted: bool
    sets_flags: bool
    links: bool
    aligns_pc: bool
    pre_index: bool
    descends: bool
    write_back: bool
    privileged: bool

    @property
    def is_conditional(self) -> bool:
        """Whether it depends on the flags."""
        return self.condition != _ALWAYS

    def writes(self, register: int) -> bool:
        """Return whether its result goes to a register."""
        if self.form == "load_multiple":
            return bool(self.immediate >> register & 1)
        if self.form in ("branch", "exchange"):
            return register == PC or (register == LR and self.links)
        if self.form == "alu" and self.operation in _ONLY_TESTS:
            return False
        has_result = self.form in ("alu", "load", "multiply", "multiply_long", "read_psr", "swap")
        return has_result and self.rd == register


@lru_cache(maxsize=1 << 14)
def decoded(opcode: int, thumb: bool) -> Instruction:
    """Return the instruction that an opcode stands for."""
    return Instruction(*_core.decode(opcode, thumb))


def instruction_at(memory: Snapshot, address: int, thumb: bool) -> Instruction | None:
    """Return an instruction, or None where there is no memory."""
    opcode = memory.number(address % WORD, 2 if thumb else 4)
    return None if opcode is None else decoded(opcode, thumb)


def _before(memory: Snapshot, link: int, count: int) -> list[Instruction]:
    """The instructions before a return address, from the nearest one back."""
    thumb = bool(link & 1)
    size = 2 if thumb else 4
    found = (instruction_at(memory, (link & ~1) - size * n, thumb) for n in range(1, count + 1))
    return [instruction for instruction in found if instruction]


def follows_call(memory: Snapshot, link: int) -> bool:
    """Return whether a word can be a return address: a jump lies before it, which set lr."""
    before = _before(memory, link, 4) if link % 4 != 2 else []
    if not before or not before[0].writes(PC):
        return False
    return before[0].links or BIOS.holds(link) or any(other.writes(LR) for other in before[1:])


def called_address(memory: Snapshot, link: int) -> int | None:
    """Return where the BL before a return address leads, or None after another kind of call."""
    before = _before(memory, link, 2)
    if len(before) < 2 or not before[0].links:
        return None
    if link & 1:  # each half of Thumb's BL adds a part of the distance
        return (link - 1 + before[1].immediate + before[0].immediate) % WORD
    return (link + 4 + before[0].immediate) % WORD
