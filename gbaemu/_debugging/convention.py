"""The ARM calling convention (AAPCS, without floating-point registers)."""

from typing import TYPE_CHECKING

from gbaemu._debugging.snapshot import SP, Registers, Snapshot
from gbaemu._symbols.types import RecordType, Type

if TYPE_CHECKING:
    from gbaemu._symbols.dwarf.info import Signature

IN_REGISTERS = 16  # bytes of the arguments, in r0 to r3; the rest is on the stack


def is_indirect(described: Type) -> bool:
    """Return whether C++ passes a copy of such an argument by its address."""
    return isinstance(described, RecordType) and not described.layout.is_plain()


def returns_in_memory(result: Type) -> bool:
    """Return whether the caller passes the address for such a result, before the arguments."""
    return isinstance(result, RecordType) and (result.size > 4 or is_indirect(result))


def argument_offsets(types: list[Type], start: int) -> list[int]:
    """Return where each argument lies among the bytes of r0 to r3 and then the stack."""
    offsets = []
    for described in types:
        size, alignment = (
            (4, 4) if is_indirect(described) else (described.size, described.alignment)
        )
        start += -start % max(alignment, 4)
        offsets.append(start)
        start += size
    return offsets


def arguments_on_entry(
    signature: "Signature", registers: Registers, memory: Snapshot
) -> dict[str, int | bytes]:
    """Return the address or the bytes of each argument, at a function's first instruction."""
    known, sp = [word for word in registers.r[:4] if word is not None], registers.r[SP]
    if len(known) < 4 or sp is None:
        return {}
    types = [described for _, described in signature.parameters]
    offsets = argument_offsets(types, 4 * returns_in_memory(signature.result))
    words = b"".join(word.to_bytes(4, "little") for word in known)
    words += memory.read(sp, memory.stack_end(sp) - sp) if memory.stack_end(sp) > sp else b""
    return {
        name: int.from_bytes(words[at : at + 4], "little")
        if is_indirect(described)
        else words[at : at + described.size]
        for (name, described), at in zip(signature.parameters, offsets, strict=True)
    }
