"""Backtraces: the functions that the guest is in, with their lines and local variables."""

import html
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

from gbaemu import _core
from gbaemu._base.errors import AddressError, SymbolError
from gbaemu._base.memory_map import BIOS
from gbaemu._base.text import printable
from gbaemu._debugging.convention import arguments_on_entry
from gbaemu._debugging.instructions import instruction_at
from gbaemu._debugging.snapshot import IRQ_MODE, SP, SUPERVISOR_MODE, Snapshot
from gbaemu._debugging.unwind import Activation, unwind
from gbaemu._debugging.values import load
from gbaemu._debugging.variables import placed
from gbaemu._symbols.dwarf.damage import DebugInfoError

if TYPE_CHECKING:
    from gbaemu._symbols.dwarf.info import Scope, Variable

INTERRUPT = "<interrupt>"


def call_name(number: int) -> str:
    """Return the name of a BIOS call."""
    return _core.bios_call_name(number) or f"call 0x{number:02X}"


class StackFrame:
    """One function of a backtrace. What is not known is None.

    Attributes:
        function: Its name in the source, the name of a BIOS call, or "<interrupt>".
        file: The source file, as the compiler was given it. `path` has its folder too.
        line: The line that it is at, which in a caller is that of the call.
        pc: The instruction that it is at, which in a caller is the one after the call.
        inlined: Whether the compiler has merged it into the next frame's function.
    """

    __module__ = "gbaemu"

    def __init__(
        self,
        snapshot: Snapshot,
        activation: Activation,
        function: str | None,
        scopes: "list[Scope]",
    ) -> None:
        """`scopes` has its own scope, and then those that it is inlined into."""
        self._snapshot, self._activation, self._scopes = snapshot, activation, scopes
        scope = scopes[0] if scopes else None
        self.function = function
        self.file = scope.file.name if scope and scope.file else None
        self.path = scope.file.path if scope and scope.file else None
        self.line = scope.line if scope else None
        self.pc = activation.registers.pc
        self.inlined = bool(scope and scope.inlined)

    @cached_property
    def locals(self) -> dict[str, Any]:
        """Its parameters and variables as they were. One that the compiler dropped is None."""
        values: dict[str, Any] = {}
        with suppress(DebugInfoError):
            for name, (described, location, _) in self._variables().items():
                values[name] = None
                with suppress(AddressError, SymbolError):
                    if location is not None:
                        store, address = placed(self._snapshot, location)
                        values[name] = load(store, described, address)
        return values

    def _variables(self) -> "dict[str, Variable]":
        from gbaemu._symbols.dwarf.locations import Context

        if not self._scopes:
            return {}
        snapshot, (registers, address, left_by, in_epilogue) = self._snapshot, self._activation
        info = snapshot.symbols._source.debug_info
        cfa = left_by.caller.r[SP] if left_by and left_by.exception is None else None
        rules = None if in_epilogue else info.frame_rules(address)
        if rules and (base := registers.r[rules.base]) is not None:
            cfa = base + rules.offset
        context = Context(address, registers.r, cfa, None, snapshot.read)
        variables = info.locals(self._scopes[0], self._scopes[-1], context)
        signature = None if self.inlined else info.signature(address)
        if signature:
            # Unoptimised code has yet to store its arguments where the debug information says.
            for name, variable in variables.items():
                if not variable.is_static:
                    variables[name] = variable._replace(location=None)
            for name, location in arguments_on_entry(signature, registers, snapshot).items():
                if name in variables:
                    variables[name] = variables[name]._replace(location=location)
        return variables

    def __str__(self) -> str:
        if BIOS.holds(self.pc):
            return INTERRUPT if self.function == INTERRUPT else f"{self.function} in the BIOS"
        where = f"{self.file}:{self.line}" if self.file and self.line else f"0x{self.pc:08X}"
        text = f"{self.function} at {where}" if self.function else where
        return printable(text + " (inlined)" * self.inlined)

    def __repr__(self) -> str:
        return f"<StackFrame {self}>"


class Backtrace(list[StackFrame]):
    """The frames of a stack, from the innermost one out. It prints one a line."""

    __module__ = "gbaemu"

    def __str__(self) -> str:
        lines, number = [], 0
        for text, same in groupby(map(str, self)):
            count = len(list(same))  # of a recursion
            lines.append(f"#{number:<2} {text}" + f", {count} times" * (count > 1))
            number += count
        return "\n".join(lines)

    def __repr__(self) -> str:
        return str(self) or "[]"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


def _bios_function(snapshot: Snapshot, activation: Activation) -> str:
    left_by = activation.left_by
    if left_by and left_by.exception == IRQ_MODE:
        return INTERRUPT
    if left_by and left_by.exception == SUPERVISOR_MODE:
        caller = left_by.caller
        call = instruction_at(snapshot, caller.pc - (2 if caller.thumb else 4), caller.thumb)
        if call and call.form == "swi":
            return call_name(call.immediate)
    return "an exception" if left_by and left_by.exception else "code"


def frames(snapshot: Snapshot, *, executing: bool = False) -> Iterator[StackFrame]:
    """Yield the frames, which end with `main` if there is one.

    A function that is just being entered is not yet in one that is inlined at its start, unless
    that first instruction is `executing`.
    """
    symbols = snapshot.symbols
    for activation in unwind(snapshot):
        if BIOS.holds(activation.address):
            yield StackFrame(snapshot, activation, _bios_function(snapshot, activation), [])
            continue
        scopes = []
        with suppress(DebugInfoError):
            scopes = symbols._source.debug_info.scopes_at(activation.address)
        found = symbols.at(activation.address)
        name = found[0].source_name if found else None
        if found and not found[1] and not executing:
            scopes = scopes[-1:]
        for depth, scope in enumerate(scopes):
            yield StackFrame(snapshot, activation, scope.function or name, scopes[depth:])
        if not scopes:
            yield StackFrame(snapshot, activation, name, [])
        if name == "main":
            return


def backtrace(snapshot: Snapshot, *, executing: bool = False) -> Backtrace:
    """See `GBA.backtrace`."""
    return Backtrace(frames(snapshot, executing=executing))
