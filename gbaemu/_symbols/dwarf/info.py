"""The questions that debug information answers."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from gbaemu._base.errors import AddressError, SymbolError
from gbaemu._symbols.demangle import source_name
from gbaemu._symbols.dwarf.call_frames import CallFrames, FrameRules
from gbaemu._symbols.dwarf.damage import DebugInfoError
from gbaemu._symbols.dwarf.entries import LINKED, Entry, Unit
from gbaemu._symbols.dwarf.lines import LineTable, Row, SourceFile
from gbaemu._symbols.dwarf.locations import Context, Location, locate
from gbaemu._symbols.dwarf.outline import Shape
from gbaemu._symbols.dwarf.sections import AddressMap, Sections
from gbaemu._symbols.dwarf.type_reader import TypeReader
from gbaemu._symbols.types import Type

_FUNCTION, _INLINED = "DW_TAG_subprogram", "DW_TAG_inlined_subroutine"
_BLOCK, _VARIABLE, _PARAMETER = "DW_TAG_lexical_block", "DW_TAG_variable", "DW_TAG_formal_parameter"
_LINES_AHEAD = 20  # a line without code stands for the next one that has some, within reason


class Scope(NamedTuple):
    """A function, perhaps an inlined one, and the line of it that an instruction belongs to."""

    function: str
    file: SourceFile | None
    line: int | None
    inlined: bool = False
    blocks: tuple[Entry, ...] = ()  # the function's entry, and the blocks around the instruction


class Signature(NamedTuple):
    """What a function takes and returns."""

    parameters: list[tuple[str, Type]]
    result: Type
    is_variadic: bool


class Variable(NamedTuple):
    """A variable's type, and where it is, or None if the compiler has not kept it."""

    type: Type
    location: Location | None
    is_static: bool = False  # it does not depend on registers


def _has_code(shape: Shape) -> bool:
    return shape.tag == _FUNCTION and bool(shape.attributes & {"DW_AT_low_pc", "DW_AT_ranges"})


def _is_placed_variable(shape: Shape) -> bool:
    return shape.tag == _VARIABLE and "DW_AT_location" in shape.attributes


def _function_name(entry: Entry) -> str:
    linked = entry.text("linkage_name") or entry.text("MIPS_linkage_name")
    return source_name(linked) if linked.startswith(("_Z", "_R")) else entry.qualified_name


class DebugInfo:
    """Reads what it is asked for, and keeps it. Damage raises `DebugInfoError`."""

    def __init__(self, elf: bytes) -> None:
        self.sections = Sections(elf)
        if not self.sections.data("info"):
            raise DebugInfoError("the ELF file has no debug information: rebuild it with -g")
        self._types = TypeReader(self.sections)
        self._line_tables: dict[Unit, LineTable] = {}
        self._functions: dict[Unit, AddressMap[Entry]] = {}
        self._scopes: dict[int, list[Scope]] = {}

    # ---- Lines ----

    def line_table(self, unit: Unit) -> LineTable:
        """Return the lines of a unit."""
        if unit not in self._line_tables:
            self._line_tables[unit] = LineTable(unit)
        return self._line_tables[unit]

    def line_at(self, address: int) -> Row | None:
        """Return the line that an instruction was compiled from."""
        unit = self.sections.unit_at(address)
        return self.line_table(unit).at(address) if unit else None

    def statements_near(self, address: int) -> list[int]:
        """Return where the statements of the function around `address` begin."""
        function = self._function_at(address)
        if function is None:
            return []
        table = self.line_table(function.unit)
        rows = (row for span in function.code for row in table.within(span))
        return sorted({row.address for row in rows if row.is_statement and row.line})

    def addresses_of(self, file: str, line: int) -> list[int]:
        """Return where a line begins, in each function that has a copy of it."""
        rows = [row for row in self._rows_of(file) if line <= row.line <= line + _LINES_AHEAD]
        if not rows:
            raise SymbolError(f"{file}:{line} has no code, nor have the lines just after it")
        nearest = min(row.line for row in rows)
        rows = [row for row in rows if row.line == nearest]
        firsts: dict[object, int] = {}
        for row in sorted([r for r in rows if r.is_statement] or rows, key=lambda r: r.address):
            scopes = [s for s in self.scopes_at(row.address) if s.blocks]
            # The first instruction of a statement may already be one of a function inlined there.
            own = [s for s in scopes if (s.file, s.line) == (row.file, row.line)] or scopes[:1]
            firsts.setdefault(own[0].blocks[0].die if own else None, row.address)
        return sorted(set(firsts.values()))

    def _rows_of(self, file: str) -> list[Row]:
        ending = "/" + file.replace("\\", "/").removeprefix("./").lstrip("/")
        rows: list[Row] = []
        known: set[SourceFile] = set()
        for unit in self.sections.units:
            with suppress(DebugInfoError):
                table = self.line_table(unit)
                files = {f for f in table.files.values() if f"/{f.path}".endswith(ending)}
                files |= {f for f in table.files.values() if f.name == file}
                rows += [row for row in table if row.file in files] if files else []
                known |= files
        paths = sorted({row.file.path for row in rows if row.file})
        if len(paths) > 1:
            raise SymbolError(f"{len(paths)} source files are named {file!r}: use one of {paths}")
        if not known:
            raise SymbolError(f"no source file {file!r} was compiled into the ROM with -g")
        return rows

    # ---- Functions ----

    @cached_property
    def _call_frames(self) -> CallFrames:
        return CallFrames(self.sections)

    def frame_rules(self, address: int) -> FrameRules | None:
        """Return how to find the caller's registers, before the instruction at `address`."""
        return self._call_frames.rules_at(address)

    def _function_at(self, address: int) -> Entry | None:
        unit = self.sections.unit_at(address)
        if unit is None:
            return None
        if unit not in self._functions:
            if start := self._call_frames.function_start(address):
                for entry in self.sections.holding(unit, start, _has_code):
                    if entry.covers(address):
                        return entry
            entries = map(unit.entry, unit.outline.select(_has_code))
            self._functions[unit] = AddressMap((span, e) for e in entries for span in e.code)
        return self._functions[unit].get(address)

    def scopes_at(self, address: int) -> list[Scope]:
        """Return the functions that an instruction is in, from the innermost inlined one out."""
        if address not in self._scopes:
            self._scopes[address] = self._find_scopes(address)
        return self._scopes[address]

    def _find_scopes(self, address: int) -> list[Scope]:
        row, entry = self.line_at(address), self._function_at(address)
        file, line = (row.file, row.line or None) if row else (None, None)
        if entry is None:
            return [Scope("", file, line)] if row else []
        nests: list[list[Entry]] = []
        while entry:
            if entry.tag == _BLOCK:
                nests[-1].append(entry)
            else:
                nests.append([entry])
            entry = _inner_scope(entry, address)
        scopes = []
        for blocks in reversed(nests):
            function = blocks[0]
            inlined = function.tag == _INLINED
            scopes.append(Scope(_function_name(function), file, line, inlined, tuple(blocks)))
            if inlined:
                file = self.line_table(function.unit).files.get(function.number("call_file") or 0)
                line = function.number("call_line")
        return scopes

    def signature(self, address: int) -> Signature | None:
        """Return that of the function which begins at `address`, if it was compiled with -g."""
        entry = self._function_at(address)
        if entry is None or entry.code[0].start != address:
            return None
        parameters = [(p.text("name"), self._types.type_of(p)) for p in entry.children(_PARAMETER)]
        result = self._types.type_of(entry)
        if not parameters and not result.size and not entry.number("prototyped"):
            return None  # an assembler and -g1 describe every function like this
        variadic = any(any(e.children("DW_TAG_unspecified_parameters")) for e in entry.lineage())
        return Signature(parameters, result, variadic)

    # ---- Variables ----

    def _variable(self, entry: Entry, context: Context) -> Variable:
        described = self._types.type_of(entry)
        constant = next((c for e in entry.lineage() if (c := e.own("const_value"))), None)
        placed = next((e for e in entry.lineage() if e.own("location")), entry)
        if constant is None or placed.own("location"):
            with suppress(AddressError):
                fixed = locate(placed, "location", Context(context.pc))
                location = locate(placed, "location", context) if fixed is None else fixed
                return Variable(described, location, fixed is not None)
            return Variable(described, None)
        if isinstance(constant.value, int):
            return Variable(described, (constant.value % (1 << 128)).to_bytes(16, "little"), True)
        return Variable(described, bytes(constant.value) + b"\0", True)

    def variable_at(self, address: int, size: int) -> Type | None:
        """Return the type of the static variable that begins at `address`."""
        for entry in self.sections.located_at(address, _is_placed_variable):
            if isinstance(entry.own("location").value, list) and entry.reference("type"):
                found = self._variable(entry, Context())
                if found.location == address and (found.type.size or not size):
                    return found.type
        return None

    def variables_named(self, name: str) -> Iterator[Variable]:
        """Yield the variables of a name outside functions, also constants and declarations."""
        last = name.rpartition("::")[2]
        for entry in self.sections.named(last, lambda s: s.tag in (_VARIABLE, "DW_TAG_member")):
            is_static = entry.tag == _VARIABLE or entry.own("declaration")
            if is_static and entry.text("name") == last and entry.qualified_name == name:
                found = self._variable(entry, Context())
                discarded = isinstance(found.location, int) and found.location not in LINKED
                yield found._replace(location=None) if discarded else found

    def locals(self, scope: Scope, outermost: Scope, context: Context) -> dict[str, Variable]:
        """Return the parameters and local variables of `scope`, which is part of `outermost`."""
        if not scope.blocks:
            return {}
        base = locate(outermost.blocks[0], "frame_base", context)
        base = int.from_bytes(base, "little") if isinstance(base, bytes) else base
        context = context._replace(frame_base=base)
        found = {}
        for block in scope.blocks:
            # An instance of an inlined function leaves out its statics, and what it has not kept.
            origin = block.reference("abstract_origin") if block.own("abstract_origin") else None
            for holder in filter(None, (origin, block)):
                for entry in holder.children(_PARAMETER, _VARIABLE):
                    name = entry.text("name")
                    is_own = name == "this" or not entry.number("artificial")
                    if name and is_own and not entry.own("declaration"):
                        found[name] = self._variable(entry, context)
        return found


def _inner_scope(entry: Entry, address: int) -> Entry | None:
    for child in entry.children(_BLOCK, _INLINED):
        if child.covers(address):
            return child
    return None
