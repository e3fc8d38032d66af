"""Where a unit's entries begin and how they nest, found by skipping over their attributes."""

import io
import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from elftools.dwarf.abbrevtable import AbbrevDecl
from elftools.dwarf.enums import ENUM_DW_AT, ENUM_DW_FORM, ENUM_DW_TAG

from gbaemu._symbols.dwarf.damage import damaged

LEB128 = rb"[\x80-\xff]{0,10}+[\x00-\x7f]"
_IMPLICIT_CONST = rb"\x21"  # the one form whose value stands in the abbreviation
_SPEC = re.compile(rb"(%b)(?:%b%b|(%b))" % (LEB128, _IMPLICIT_CONST, LEB128, LEB128))
_DECLARATION = re.compile(
    rb"(?!\0)(%b)(%b)(.)((?:(?!\0)%b)*+)\0\0" % (LEB128, LEB128, _SPEC.pattern), re.DOTALL
)
_TAGS = {number: name for name, number in ENUM_DW_TAG.items()}
_ATTRIBUTES = {number: name for name, number in ENUM_DW_AT.items()}

# The size of each form in 32-bit DWARF for a 32-bit target, or else how to find it.
_NUMBER, _STRING, _BLOCK, _BLOCK1, _BLOCK2, _BLOCK4 = range(-1, -7, -1)
_FORMS_BY_SIZE = {
    0: "flag_present implicit_const",
    1: "data1 flag ref1 strx1 addrx1",
    2: "data2 ref2 strx2 addrx2",
    3: "strx3 addrx3",
    4: "addr data4 strp ref_addr ref4 sec_offset line_strp strx4 addrx4 GNU_ref_alt GNU_strp_alt",
    8: "data8 ref8 ref_sig8",
    16: "data16",
    _NUMBER: "sdata udata ref_udata strx addrx loclistx rnglistx",
    _STRING: "string",
    _BLOCK: "block exprloc",
    _BLOCK1: "block1",
    _BLOCK2: "block2",
    _BLOCK4: "block4",
}
_SIZES = {
    ENUM_DW_FORM[f"DW_FORM_{form}"]: size
    for size, forms in _FORMS_BY_SIZE.items()
    for form in forms.split()
}


def _unsigned(leb128: bytes) -> int:
    return sum((byte & 0x7F) << 7 * i for i, byte in enumerate(leb128))


class Shape(NamedTuple):
    """What the entries of one abbreviation have in common."""

    tag: str
    has_children: bool
    attributes: frozenset[str]
    steps: tuple[int, ...]  # sizes to skip, from _SIZES


class Abbreviations:
    """A table of abbreviations. It stands in for pyelftools' own, which decodes all at once."""

    def __init__(self, section: bytes, offset: int, structs: Any) -> None:
        self._section, self._next, self._structs = section, offset, structs
        self._found: dict[int, re.Match[bytes]] = {}
        self._decoded: dict[int, AbbrevDecl] = {}

    def _find(self, code: int) -> re.Match[bytes]:
        while code not in self._found:
            match = _DECLARATION.match(self._section, self._next)
            if not match:
                raise damaged(f"abbreviation {code} is missing")
            self._found[_unsigned(match[1])] = match
            self._next = match.end()
        return self._found[code]

    def get_abbrev(self, code: int) -> AbbrevDecl:
        """Return an abbreviation as pyelftools wants it."""
        if code not in self._decoded:
            match = self._find(code)
            stream = io.BytesIO(self._section[match.end(1) : match.end()])
            declaration = self._structs.Dwarf_abbrev_declaration.parse_stream(stream)
            self._decoded[code] = AbbrevDecl(code, declaration)
        return self._decoded[code]

    def shape(self, code: int) -> Shape:
        """Return what it takes to skip an entry."""
        match = self._find(code)
        specs = _SPEC.findall(match[4])
        steps: list[int] = []
        for size in (_SIZES[_unsigned(form)] for _, form in specs if form):
            if size >= 0 and steps and steps[-1] >= 0:
                steps[-1] += size
            else:
                steps.append(size)
        names = frozenset(_ATTRIBUTES.get(_unsigned(name), "") for name, _ in specs)
        return Shape(_TAGS.get(_unsigned(match[2]), ""), match[3] != b"\0", names, tuple(steps))


def _skip(data: bytes, at: int, step: int) -> int:
    """Return the end of an attribute whose size varies."""
    if step == _STRING:
        return data.index(0, at) + 1
    if step in (_NUMBER, _BLOCK):
        end = at + 1
        while data[end - 1] & 0x80:
            end += 1
        return end if step == _NUMBER else end + _unsigned(data[at : min(end, at + 10)])
    width = 1 << _BLOCK1 - step
    return at + width + int.from_bytes(data[at : at + width], "little")


class Outline:
    """The entries of the unit that lies from `start` to `end`, each known by its offset."""

    def __init__(self, data: bytes, start: int, end: int, abbreviations: Abbreviations) -> None:
        self._offsets, self._parents, self._codes = array("I"), array("i"), array("I")
        self._shapes: dict[int, Shape] = {}
        offsets, parents, codes, shapes = self._offsets, self._parents, self._codes, self._shapes
        at, parent = start, -1
        while at < end:
            offset, code = at, data[at]
            at += 1
            if not code:
                parent = parents[parent] if parent >= 0 else parent
                continue
            if code & 0x80:
                at = _skip(data, offset, _NUMBER)
                code = _unsigned(data[offset : min(at, offset + 5)])
            shape = shapes.get(code) or shapes.setdefault(code, abbreviations.shape(code))
            offsets.append(offset)
            parents.append(parent)
            codes.append(code)
            if shape.has_children:
                parent = len(offsets) - 1
            for step in shape.steps:
                at = at + step if step >= 0 else _skip(data, at, step)

    def _index(self, offset: int) -> int:
        return max(bisect_right(self._offsets, offset) - 1, 0)

    def around(self, offset: int) -> tuple[int, Shape]:
        """Return the entry that the byte at `offset` belongs to."""
        index = self._index(offset)
        return self._offsets[index], self._shapes[self._codes[index]]

    def parent(self, offset: int) -> int | None:
        """Return the entry that holds this one."""
        parent = self._parents[self._index(offset)]
        return None if parent < 0 else self._offsets[parent]

    def children(self, offset: int, tags: tuple[str, ...]) -> Iterator[int]:
        """Yield the entries of these tags that this one holds directly."""
        own = self._index(offset)
        for index in range(own + 1, len(self._offsets)):
            if self._parents[index] < own:
                return
            if self._parents[index] == own and self._shapes[self._codes[index]].tag in tags:
                yield self._offsets[index]

    def select(self, wanted: Callable[[Shape], object]) -> list[int]:
        """Return the entries of some shapes, at any depth."""
        codes = {code for code, shape in self._shapes.items() if wanted(shape)}
        return [at for at, code in zip(self._offsets, self._codes, strict=True) if code in codes]
