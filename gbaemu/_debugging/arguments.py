"""The arguments and the result of `GBA.call`, between Python's values and the guest's bytes."""

import struct
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gbaemu._base.errors import AddressError
from gbaemu._base.integers import WORD, integer
from gbaemu._base.memory_map import WORK_RAM
from gbaemu._debugging.convention import (
    IN_REGISTERS,
    argument_offsets,
    is_indirect,
    returns_in_memory,
)
from gbaemu._debugging.snapshot import SP, Program, Snapshot
from gbaemu._debugging.values import View, encode, load
from gbaemu._debugging.variables import LiveStore, placed
from gbaemu._scripting.fault import data_end
from gbaemu._symbols import parse_address
from gbaemu._symbols.demangle import is_clone
from gbaemu._symbols.dwarf.damage import DebugInfoError
from gbaemu._symbols.types import ArrayType, Member, NumberType, PointerType, RecordType, Type

if TYPE_CHECKING:
    from gbaemu._gba import GBA
    from gbaemu._symbols.dwarf.info import Signature

_MOST_ARGUMENTS = 16
_STACK_GAP = 64  # the CPU may be in the middle of a push
_STACK_ALIGNMENT = 8
_WORD = NumberType("unsigned int", 4, "u")
_FLOAT, _DOUBLE = NumberType("float", 4, "f"), NumberType("double", 8, "f")


def _signature(gba: "GBA", address: int) -> "Signature | None":
    if not gba.symbols._source:
        return None
    found = gba.symbols.at(address)
    if found and not found[1] and is_clone(found[0].name):
        return None  # its parameters are not those that the source declares
    with suppress(DebugInfoError):
        return gba.symbols._source.debug_info.signature(address)
    return None


class Arguments:
    """What a call puts in r0 to r3 and on the stack. Above that lies what its pointers point to."""

    def __init__(self, gba: "GBA", entry: int, values: Sequence[Any]) -> None:
        if len(values) > _MOST_ARGUMENTS:
            raise ValueError(f"a call takes at most {_MOST_ARGUMENTS} arguments")
        self._gba = gba
        self._signature = signature = _signature(gba, entry & ~1)
        self._buffers: list[tuple[int, bytes, object]] = []  # address, content and Python's value

        self._result_at = 0
        if signature is None and len(values) <= 4 and all(type(value) is int for value in values):
            words = (integer(value, "an argument", -WORD // 2, WORD - 1) % WORD for value in values)
            self.words = struct.pack(f"<{len(values)}I", *words)  # the usual call, made quickly
            return
        types = self._types(values)
        if signature and returns_in_memory(signature.result):
            self._result_at = self._buffer(bytes(signature.result.size), None)
        data = bytearray(struct.pack("<I", self._result_at) if self._result_at else b"")
        offsets = argument_offsets(types, len(data))
        for offset, described, value in zip(offsets, types, values, strict=True):
            data += bytes(offset - len(data)) + self._encoded(described, value)
        data += bytes(-len(data) % 4)
        self.words = bytes(data[:IN_REGISTERS])
        if data[IN_REGISTERS:]:
            self._buffer(bytes(data[IN_REGISTERS:]), None)
        self._check_room()

    @cached_property
    def _top(self) -> int:
        sp = Snapshot(self._gba._context(), Program()).registers.in_user_mode().r[SP] or 0
        return sp - _STACK_GAP & -_STACK_ALIGNMENT

    @property
    def _sp(self) -> int:
        return self._buffers[-1][0] if self._buffers else self._top

    def _types(self, values: Sequence[Any]) -> list[Type]:
        signature = self._signature
        declared = [described for _, described in signature.parameters] if signature else []
        # Plain integers can also stand for the words of a long long or a struct, as in assembly.
        are_words = all(hasattr(value, "__index__") for value in values)
        if signature and len(values) != len(declared):
            is_variadic = signature.is_variadic and len(values) > len(declared)
            if are_words and not is_variadic:
                self._signature, declared = None, []
            elif not is_variadic:
                names = ", ".join(f"{described} {name}" for name, described in signature.parameters)
                raise TypeError(f"the function takes ({names}), not {len(values)} arguments")
        # C promotes a float to a double where it has no parameter for it.
        floats = _DOUBLE if declared else _FLOAT
        rest = values[len(declared) :]
        return declared + [floats if isinstance(v, float | np.floating) else _WORD for v in rest]

    def _buffer(self, content: bytes, value: object) -> int:
        self._buffers.append((self._sp - len(content) & -_STACK_ALIGNMENT, content, value))
        return self._sp % WORD

    def _check_room(self) -> None:
        if not self._buffers:
            return
        if not any(ram.holds(self._sp) and ram.holds(self._top - 1) for ram in WORK_RAM):
            raise AddressError("these arguments go on the stack, but sp is not in RAM, or too low")
        if self._sp < data_end(self._gba.symbols) <= self._top:
            raise AddressError(
                f"the stack has no room for {self._top - self._sp:,} bytes of arguments: write "
                "them to memory that the game does not use, and pass their address"
            )

    def _bytes(self, described: Type, value: Any) -> bytes:
        data = bytearray(described.size)
        encode(self._gba.symbols, Member("", described, 0), value, data)
        return bytes(data)

    def _encoded(self, described: Type, value: Any) -> bytes:
        if isinstance(described, RecordType):
            if hasattr(value, "__index__") and described.size <= 4 and not is_indirect(described):
                return struct.pack("<I", self._word(_WORD, value))  # such as a fixed-point class
            if isinstance(value, str):
                value = self._gba.vars[value]
            content = self._bytes(described, value)
            is_copy = is_indirect(described)
            return struct.pack("<I", self._buffer(content, None)) if is_copy else content
        if isinstance(described, NumberType):
            is_name = isinstance(value, str) and value in getattr(described, "values", ())
            if is_name or described.kind == "f" or described.size > 4:
                return self._bytes(described, value)
        return struct.pack("<I", self._word(described, value))

    def _word(self, described: Type, value: Any) -> int:
        """A name stands for a pointer, which for a Thumb function has bit 0 set."""
        gba = self._gba
        if value is None or isinstance(value, View):
            return 0 if value is None else value._address
        if isinstance(value, str):
            symbol = parse_address(gba.symbols, value).symbol
            return gba._address(value) | bool(symbol and symbol.thumb)
        if isinstance(value, bytes | bytearray | memoryview):
            return self._buffer(bytes(value) + b"\0", value)
        if isinstance(value, np.ndarray) and value.ndim:
            return self._buffer(value.tobytes(), value)
        if isinstance(described, PointerType):
            target = described.target
            if isinstance(value, list) and target.size:
                return self._buffer(self._bytes(ArrayType.of(target, len(value)), value), None)
            is_number = described.is_reference and isinstance(target, NumberType)
            if isinstance(value, Mapping | tuple) or is_number:
                return self._buffer(self._bytes(target, value), None)
        if isinstance(value, Mapping | tuple | list) and described is _WORD:
            raise TypeError("an argument can be a struct only with an ELF file built with -g")
        return integer(value, "an argument", -WORD // 2, WORD - 1) % WORD

    def fill_stack(self) -> None:
        """Call once the CPU is at the function's entry."""
        for address, content, _ in self._buffers:
            self._gba.mem.write(address, content)
        if self._buffers:
            self._gba.cpu.sp = self._sp

    def collect(self, registers: tuple[int, ...]) -> Any:
        """Copy what the function has changed back to mutable arguments, and return its result."""
        mem = self._gba.mem
        for address, _, value in self._buffers:
            if isinstance(value, bytearray):
                value[:] = mem.read(address, len(value)) if value else b""
            elif isinstance(value, np.ndarray) and value.flags.writeable and value.size:
                value[...] = mem.view(address, value.dtype, value.shape)
        if self._signature is None:
            return registers[0]
        result = self._signature.result
        if not result.size:
            return None
        in_memory = self._result_at and mem.read(self._result_at, result.size)
        store, address = placed(LiveStore(self._gba), in_memory or struct.pack("<4I", *registers))
        return load(store, result, address)
