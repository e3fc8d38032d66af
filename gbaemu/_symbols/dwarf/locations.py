"""Location expressions: where a variable is, at one instruction."""

import operator
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from elftools.dwarf.dwarf_expr import DWARFExprParser

from gbaemu._base.integers import WORD
from gbaemu._symbols.dwarf.damage import decoding
from gbaemu._symbols.dwarf.entries import Entry

# An address, or the value itself where it is not in memory.
Location = int | bytes

_NUMBERED = re.compile(r"DW_OP_(lit|reg|breg)(\d+)")
_LARGEST_PIECE = 1 << 16


def _signed(word: int) -> int:
    return word - WORD if word >= WORD // 2 else word


def _compare(test: Callable[[int, int], bool]) -> Callable[[int, int], int]:
    return lambda a, b: test(_signed(a), _signed(b))


_BINARY: dict[str, Callable[[int, int], int]] = {
    "plus": operator.add,
    "minus": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda a, b: a << min(b, 32),
    "shr": operator.rshift,
    "shra": lambda a, b: _signed(a) >> b,
    **{name: _compare(getattr(operator, name)) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
}
_UNARY: dict[str, Callable[[int], int]] = {"neg": operator.neg, "not": operator.invert}


class _UnavailableError(Exception):
    """The value depends on something that is no longer known."""


def _no_memory(address: int, size: int) -> bytes:
    raise _UnavailableError


class Context(NamedTuple):
    """What an expression may refer to. None stands for a value that is not known."""

    pc: int = 0
    registers: Sequence[int | None] = ()
    cfa: int | None = None
    frame_base: int | None = None
    read: Callable[[int, int], bytes] = _no_memory


def _known(value: int | None) -> int:
    if value is None:
        raise _UnavailableError
    return value


def _register(context: Context, number: int) -> int:
    return _known(context.registers[number] if number < len(context.registers) else None)


@cache
def _parser(structs: Any) -> DWARFExprParser:
    return DWARFExprParser(structs)


def _expression(entry: Entry, name: str, pc: int) -> list[int]:
    attribute = entry.own(name)
    if attribute is None or isinstance(attribute.value, list):
        return attribute.value if attribute else []
    lists = entry.unit.sections.location_lists
    items = lists.get_location_list_at_offset(attribute.value, entry.die)
    return next((item.loc_expr for span, item in entry.in_list(items) if pc in span), [])


def locate(entry: Entry, name: str, context: Context, *stack: int) -> Location | None:
    """Evaluate the attribute `name`. Return None if the compiler has not kept the value."""
    with decoding():
        operations = _parser(entry.unit.cu.structs).parse_expr(_expression(entry, name, context.pc))
        try:
            return _evaluate(entry, operations, context, list(stack))
        except _UnavailableError:
            return None


def _evaluate(entry: Entry, operations: list[Any], context: Context, stack: list[int]) -> Location:
    pieces, value = b"", None
    for operation in operations:
        name, arguments = operation.op_name.removeprefix("DW_OP_"), operation.args
        if numbered := _NUMBERED.fullmatch(operation.op_name):
            name, arguments = numbered[1] + "x", [int(numbered[2]), *arguments]
        if name == "regx":
            value = _register(context, arguments[0]).to_bytes(4, "little")
        elif name == "stack_value":
            value = stack.pop().to_bytes(4, "little")
        elif name == "implicit_value":
            value = bytes(arguments[0])
        elif name == "piece":
            size = min(arguments[0], _LARGEST_PIECE)
            if value is None:
                value = context.read(_known(stack.pop() if stack else None), size)
            pieces, value = pieces + value[:size].ljust(size, b"\0"), None
        elif name == "swap":
            stack[-2:] = stack[-1], stack[-2]
        elif name == "drop":
            stack.pop()
        else:
            stack.append(_compute(entry, name, arguments, context, stack) % WORD)
    return pieces or value or _known(stack[-1] if stack else None)


def _compute(entry: Entry, name: str, args: list[int], context: Context, stack: list[int]) -> int:
    """Return what an operation pushes."""
    if name in _BINARY:
        second = stack.pop()
        return _BINARY[name](stack.pop(), second)
    if name in _UNARY:
        return _UNARY[name](stack.pop())
    match name:
        case "addr" | "litx" | "constu" | "consts":
            return args[0]
        case "const1u" | "const1s" | "const2u" | "const2s" | "const4u" | "const4s":
            return args[0]
        case "addrx":
            return int(entry.unit.sections.dwarf.get_addr(entry.unit.cu, args[0]))
        case "bregx":
            return _register(context, args[0]) + args[1]
        case "fbreg":
            return _known(context.frame_base) + args[0]
        case "call_frame_cfa":
            return _known(context.cfa)
        case "plus_uconst":
            return stack.pop() + args[0]
        case "dup" | "over":
            return stack[-1 if name == "dup" else -2]
        case "deref" | "deref_size":
            return int.from_bytes(context.read(stack.pop(), args[0] if args else 4), "little")
    raise _UnavailableError  # such as the value that a register had on entry
