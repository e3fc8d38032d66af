"""From DWARF's entries for types to those of `gbaemu._symbols.types`."""

from collections.abc import Iterator
from typing import Any

from gbaemu._symbols.dwarf.damage import damaged
from gbaemu._symbols.dwarf.entries import Entry
from gbaemu._symbols.dwarf.locations import Context, locate
from gbaemu._symbols.dwarf.sections import Sections
from gbaemu._symbols.types import (
    ArrayType,
    Bits,
    EnumType,
    Layout,
    Member,
    NumberType,
    PointerType,
    RecordType,
    Type,
)

_RECORDS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_REFERENCES = ("DW_TAG_reference_type", "DW_TAG_rvalue_reference_type")
_ALIASES = (
    *("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type"),
    "DW_TAG_atomic_type",
)
# By DW_ATE_*: boolean, float, signed, signed char, unsigned, unsigned char and UTF.
_KINDS = {2: "b", 4: "f", 5: "i", 6: "i", 7: "u", 8: "u", 0x10: "u"}
_PASS_BY_REFERENCE = 4  # DW_CC_pass_by_reference
_DEEPEST = 100

VOID = Type("void", 0)


class TypeReader:
    """Makes each type once. Members and what pointers point to are read when they are used."""

    def __init__(self, sections: Sections) -> None:
        self._sections = sections
        self._types: dict[Any, Type] = {}

    def type_of(self, entry: Entry, depth: int = 0) -> Type:
        """Return the type of a variable or member, or what a function returns."""
        described, alias = entry.reference("type"), ""
        while described and described.tag in _ALIASES and depth < _DEEPEST:
            alias = described.text("name") or alias
            described, depth = described.reference("type"), depth + 1
        if depth >= _DEEPEST:
            raise damaged("a type contains itself")
        if described is None:
            return VOID
        if described.die not in self._types:
            self._types[described.die] = self._read(described, alias, depth + 1)
        return self._types[described.die]

    def _read(self, entry: Entry, alias: str, depth: int) -> Type:
        name, size = entry.text("name") or alias, max(entry.number("byte_size") or 0, 0)
        tag = entry.tag
        if tag == "DW_TAG_base_type":
            kind = _KINDS.get(entry.number("encoding") or 0)
            if kind and size in ((2, 4, 8) if kind == "f" else (1, 2, 4, 8, 16)):
                return NumberType(name, size, kind)
        elif tag == "DW_TAG_pointer_type" or tag in _REFERENCES:
            return PointerType(name, 4, lambda: self.type_of(entry), tag in _REFERENCES)
        elif tag == "DW_TAG_enumeration_type" and size in (1, 2, 4, 8):
            return self._enum(entry, name, size, depth)
        elif tag == "DW_TAG_array_type":
            return self._array(entry, depth)
        elif tag in _RECORDS:
            if whole := self._definition(entry):
                size = max(whole.number("byte_size") or 0, 0)
                return RecordType(name, size, lambda: self._layout(whole))
        elif tag == "DW_TAG_subroutine_type":
            return Type("function", 0)
        return Type(name or "an unknown type", size)

    def _enum(self, entry: Entry, name: str, size: int, depth: int) -> EnumType:
        values = {
            child.text("name"): child.number("const_value") or 0
            for child in [*entry.lineage()][-1].children("DW_TAG_enumerator")
        } or {
            child.text("name"): child.number("const_value") or 0
            for child in entry.children("DW_TAG_enumerator")
        }
        base = self.type_of(entry, depth)
        signed = any(value < 0 for value in values.values())
        kind = "i" if signed or (isinstance(base, NumberType) and base.kind == "i") else "u"
        return EnumType(name or "enum", size, kind, values)

    def _array(self, entry: Entry, depth: int) -> Type:
        counts: list[int | None] = []
        for axis in entry.children("DW_TAG_subrange_type"):
            count, last = _constant(axis, "count"), _constant(axis, "upper_bound")
            count = last + 1 if count is None and last is not None else count
            counts.append(count if count and 0 < count < 1 << 32 else None)
        result = self.type_of(entry, depth)
        for count in reversed(counts or [None]):
            result = ArrayType.of(result, count)
        return result

    def _definition(self, entry: Entry) -> Entry | None:
        """A unit may only declare a struct that another defines."""
        if entry.own("signature"):
            return [*entry.lineage()][1]
        if not entry.own("declaration"):
            return entry
        name = entry.qualified_name
        candidates = self._sections.named(
            entry.text("name"), lambda s: s.tag in _RECORDS and "DW_AT_byte_size" in s.attributes
        )
        return next((c for c in candidates if c.qualified_name == name), None) if name else None

    def _layout(self, entry: Entry) -> Layout:
        members = list(self._members(entry))
        variants: dict[int | None, Member] = {}
        selector = None
        for part in entry.children("DW_TAG_variant_part"):  # an enum of Rust
            if discriminant := part.reference("discr"):
                selector = self._member(discriminant)
            for variant in part.children("DW_TAG_variant"):
                for member in self._members(variant):
                    variants[variant.number("discr_value")] = member
        return Layout(members, selector, variants, lambda: self._is_plain(entry))

    def _members(self, entry: Entry) -> Iterator[Member]:
        for child in entry.children("DW_TAG_member", "DW_TAG_inheritance"):
            is_static = child.own("declaration") or child.own("external")
            if not is_static and not child.own("virtuality"):
                yield self._member(child)

    def _member(self, entry: Entry) -> Member:
        name, described = entry.text("name"), self.type_of(entry)
        offset = entry.number("data_member_location")
        if offset is None:  # DWARF 2 has an expression, and a union nothing
            found = locate(entry, "data_member_location", Context(), 0)
            offset = found if isinstance(found, int) else 0
        width = entry.number("bit_size")
        if not width:
            return Member(name, described, offset)
        if not isinstance(described, NumberType) or not 0 < width <= 128:
            raise damaged(f"the bit-field {name} is no number")
        first = entry.number("data_bit_offset") or 0
        from_top = entry.number("bit_offset")
        if from_top is not None:  # DWARF 2 and 3 count from the top of a storage unit
            from_top = (from_top + 128) % 256 - 128  # it is negative in a packed struct
            first = 8 * (entry.number("byte_size") or described.size) - from_top - width
        return Member(name, described, offset + first // 8, Bits(first % 8, width))

    def _is_plain(self, entry: Entry) -> bool:
        """Whether a call passes it in registers. C++ passes others by their address."""
        if convention := entry.number("calling_convention"):
            return convention != _PASS_BY_REFERENCE
        own_name = entry.text("name").partition("<")[0]
        for method in entry.children("DW_TAG_subprogram"):
            name = method.text("name")
            if method.own("virtuality"):
                return False
            if method.own("artificial") or method.own("defaulted") or method.own("deleted"):
                continue
            parameters = [self.type_of(p) for p in method.children("DW_TAG_formal_parameter")]
            copies = name == own_name and len(parameters) == 2 and _refers_to(parameters[1], entry)
            if copies or name.startswith("~"):
                return False
        return True


def _refers_to(parameter: Type, record: Entry) -> bool:
    return isinstance(parameter, PointerType) and (
        parameter.is_reference and parameter.target.name == record.text("name")
    )


def _constant(entry: Entry, name: str) -> int | None:
    """The bounds of an array of variable length are references or expressions."""
    attribute = entry.own(name)
    return entry.number(name) if attribute and "_ref" not in attribute.form else None
