"""Units and their entries (DIEs), decoded one at a time."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gbaemu._symbols.dwarf.damage import damaged, decoding
from gbaemu._symbols.dwarf.outline import Outline

if TYPE_CHECKING:
    from gbaemu._symbols.dwarf.sections import Sections

# A linker leaves what it discarded at address 0 or 1, or at the last addresses of all.
LINKED = range(0x02000000, 0x10000000)

_MOST_LINKS = 16
_SCOPES = (
    *("DW_TAG_namespace", "DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type"),
    "DW_TAG_subprogram",
)


class Unit:
    """What the compiler made of one source file."""

    def __init__(self, sections: "Sections", cu: Any) -> None:
        self.sections = sections
        self.cu = cu
        self.code: dict[int, list[range]] = {}  # by an entry's offset

    @cached_property
    def top(self) -> "Entry":
        """The entry that holds all others."""
        with decoding():
            return Entry(self, self.cu.get_top_DIE())

    @cached_property
    def outline(self) -> Outline:
        """Where its entries lie."""
        cu = self.cu
        with decoding():
            data = cu.get_top_DIE().stream.getvalue()
            return Outline(data, cu.cu_die_offset, cu.cu_offset + cu.size, cu.get_abbrev_table())

    def entry(self, offset: int) -> "Entry":
        """Return the entry at an offset in the section."""
        with decoding():
            return Entry(self, self.cu.get_DIE_from_refaddr(offset))


class Entry:
    """A type, function, variable or the like. Attributes are named without their "DW_AT_"."""

    __slots__ = ("die", "unit")

    def __init__(self, unit: Unit, die: Any) -> None:
        self.unit = unit
        self.die = die

    @property
    def tag(self) -> str:
        """What kind of entry it is, such as "DW_TAG_variable"."""
        return str(self.die.tag)

    def own(self, name: str) -> Any:
        """Return an attribute of this very entry, with its `form` and `value`, or None."""
        return self.die.attributes.get(f"DW_AT_{name}")

    def _follow(self, name: str) -> "Entry":
        with decoding():
            die = self.die.get_DIE_from_attribute(f"DW_AT_{name}")
            return Entry(self.unit.sections.unit_of(die.cu), die)

    def lineage(self) -> Iterator["Entry"]:
        """Yield this entry, then the abstract instance and the declaration that it completes."""
        entry = self
        for _ in range(_MOST_LINKS):
            yield entry
            links = [n for n in ("abstract_origin", "specification", "signature") if entry.own(n)]
            if not links:
                return
            entry = entry._follow(links[0])
        raise damaged("its declarations form a circle")

    def _value(self, name: str, kind: type) -> Any:
        for entry in self.lineage():
            if attribute := entry.own(name):
                return attribute.value if isinstance(attribute.value, kind) else None
        return None

    def number(self, name: str) -> int | None:
        """Return an attribute that is a constant or a flag."""
        value: int | None = self._value(name, int)
        return value

    def text(self, name: str) -> str:
        """Return an attribute that is a string, or ""."""
        value: bytes = self._value(name, bytes) or b""
        return value.decode(errors="replace")

    def reference(self, name: str) -> "Entry | None":
        """Return the entry that an attribute refers to."""
        return next((entry._follow(name) for entry in self.lineage() if entry.own(name)), None)

    @property
    def parent(self) -> "Entry | None":
        """The entry that holds this one."""
        offset = self.unit.outline.parent(self.die.offset)
        return None if offset is None else self.unit.entry(offset)

    def children(self, *tags: str) -> Iterator["Entry"]:
        """Yield the entries of these tags that this one holds directly."""
        return map(self.unit.entry, self.unit.outline.children(self.die.offset, tags))

    @property
    def qualified_name(self) -> str:
        """The name, after those of the namespaces, classes and functions around it."""
        names = [self.text("name")]
        entry: Entry | None = self
        for _ in range(4 * _MOST_LINKS):
            if not entry or not (entry := [*entry.lineage()][-1].parent):
                break
            if entry.tag in _SCOPES:
                names.append(entry.text("name"))
        return "::".join(filter(None, reversed(names))) if names[0] else ""

    def in_list(self, items: list[Any]) -> Iterator[tuple[range, Any]]:
        """Yield each item of a range list or a location list, after the addresses it covers."""
        base = self.unit.top.number("low_pc") or 0
        for item in items:
            if hasattr(item, "base_address"):
                base = item.base_address
            else:
                start = 0 if item.is_absolute else base
                yield range(start + item.begin_offset, start + item.end_offset), item

    @property
    def code(self) -> list[range]:
        """The addresses of its instructions."""
        if self.die.offset not in self.unit.code:
            self.unit.code[self.die.offset] = self._read_code()
        return self.unit.code[self.die.offset]

    def _read_code(self) -> list[range]:
        low, high, ranges = self.own("low_pc"), self.own("high_pc"), self.own("ranges")
        with decoding():
            if ranges:
                lists = self.unit.sections.range_lists
                items = lists.get_range_list_at_offset(ranges.value, self.unit.cu)
                spans = [span for span, _ in self.in_list(items)]
            elif low and high:
                is_address = high.form.startswith("DW_FORM_addr")
                spans = [range(low.value, high.value + (0 if is_address else low.value))]
            else:
                spans = []
        # An assembler sets the Thumb bit in the address of a function.
        return [range(span.start & ~1, span.stop & ~1) for span in spans if span.start in LINKED]

    def covers(self, address: int) -> bool:
        """Return whether the instruction at `address` is one of its own."""
        return any(address in span for span in self.code)
