"""The symbol table of an ELF file."""

import re
import struct
from typing import BinaryIO

from gbaemu._symbols.dwarf.damage import decoding
from gbaemu._symbols.marks import CodeMap, apply_marks, mark_of
from gbaemu._symbols.rows import LINE_LIMIT, TEXT_LIMIT, Row, SymbolFileError, check_count

MAGIC = b"\x7fELF"

_ENTRY = struct.Struct("<IIIBxH")  # Elf32_Sym: name, value, size, info, section
_TYPE_MASK, _BINDING_MASK = 0x0F, 0xF0
_NO_TYPE, _OBJECT, _FUNCTION, _SECTION, _FILE, _THUMB_FUNCTION = 0, 1, 2, 3, 4, 13
_UNDEFINED = 0
_ALLOCATED = 2  # SHF_ALLOC
_MARK = re.compile(rb"\$([atd])[.\0]")


def read_elf(file: BinaryIO) -> list[Row]:
    """Return the functions, variables and labels of a linked ARM program."""
    entries, names = _tables(file)
    rows: list[Row] = []
    marks: dict[int, bool] = {}
    source, budget = "", TEXT_LIMIT
    # pyelftools would take a minute for a million symbols.
    for start, value, size, info, section in _ENTRY.iter_unpack(entries):
        end = names.find(0, start, start + LINE_LIMIT)
        budget -= end - start
        if end < 0 or budget < 0:
            raise SymbolFileError("the names in its symbol table are damaged")
        name, kind = names[start:end].decode(errors="replace"), info & _TYPE_MASK
        origin = "" if info & _BINDING_MASK else source  # local symbols follow their file's name
        if kind == _FILE:
            source = name
        elif not name or kind == _SECTION or section == _UNDEFINED:
            continue
        elif name[0] == "$" and (mark := mark_of(name)) is not None:
            marks[value] = mark
        elif kind in (_FUNCTION, _THUMB_FUNCTION):
            rows.append((name, value & ~1, size, bool(value & 1) or kind != _FUNCTION, origin))
        else:
            rows.append((name, value, size, None if kind == _NO_TYPE else False, origin))
    apply_marks(rows, marks)
    return rows


def read_marks(file: BinaryIO) -> CodeMap:
    """Return the mapping symbols of the sections that are loaded."""
    from elftools.elf.elffile import ELFFile

    entries, names = _tables(file)
    with decoding():
        sections = enumerate(ELFFile(file).iter_sections())
        ends = {i: s["sh_addr"] + s["sh_size"] for i, s in sections if s["sh_flags"] & _ALLOCATED}
    marks = []
    for start, value, _, _, section in _ENTRY.iter_unpack(entries):
        if section in ends and (mark := _MARK.match(names, start)):
            marks.append((value, ends[section], mark[1].decode()))
    return CodeMap(marks)


def _tables(file: BinaryIO) -> tuple[bytes, bytes]:
    """Return the entries of the symbol table, and the names that they point into."""
    from elftools.elf.elffile import ELFFile

    try:
        elf = ELFFile(file)
        is_arm = elf["e_machine"] == "EM_ARM" and elf.elfclass == 32 and elf.little_endian
        is_linked = elf["e_type"] != "ET_REL"
        table = next(elf.iter_sections("SHT_SYMTAB"), None)
        sections = [] if table is None else [table, elf.get_section(table["sh_link"])]
    except Exception as error:  # pyelftools lets many kinds through from a damaged file
        raise SymbolFileError(f"it is a damaged ELF file: {error}") from error
    if not is_arm:
        raise SymbolFileError(f"it is an ELF file for {elf['e_machine']}, not for the GBA's ARM")
    if not is_linked:
        raise SymbolFileError("it is an object file, without final addresses: use the linked ELF")
    if not sections:
        raise SymbolFileError("it has been stripped of its symbols")
    check_count(sections[0]["sh_size"] // _ENTRY.size)
    entries, names = (_read(file, s["sh_offset"], s["sh_size"]) for s in sections)
    if len(entries) % _ENTRY.size:
        raise SymbolFileError("its symbol table is damaged")
    return entries, names


def _read(file: BinaryIO, offset: int, size: int) -> bytes:
    if size > TEXT_LIMIT:
        raise SymbolFileError(f"its names take more than the limit of {TEXT_LIMIT:,} bytes")
    file.seek(offset)
    data = file.read(size)
    if len(data) < size:
        raise SymbolFileError("it ends before its symbol table does")
    return data
