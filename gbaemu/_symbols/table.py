"""The table of symbols: by name, and by address."""

import difflib
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import index, itemgetter
from pathlib import Path
from typing import Any, Self

from gbaemu._base.errors import StateError, SymbolError
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, write_atomically
from gbaemu._base.memory_map import EWRAM
from gbaemu._symbols.demangle import demangled, distance, is_clone, is_renamed, keyword, source_name
from gbaemu._symbols.rows import ADDRESS_SPACE, Row
from gbaemu._symbols.source import Source
from gbaemu._symbols.writer import check_name, listing_of

_PICKLE_VERSION = 1
_MOST_CANDIDATES = 8
_MOST_COMPARED = 2000
_LONGEST_NAME = 1000


@dataclass(frozen=True, slots=True)
class Symbol:
    """A named place in memory.

    `address` never has the Thumb bit. `size` is in bytes, and 0 if the file does not tell.
    `thumb` is True for Thumb code, False for ARM code or data, and None if the file does not tell.
    """

    __module__ = "gbaemu"

    name: str
    address: int
    size: int = 0
    thumb: bool | None = None

    @property
    def source_name(self) -> str:
        """The name as the source spells it, such as "game::Player::hurt"."""
        return source_name(self.name)

    def __repr__(self) -> str:
        return (
            f"Symbol(name={self.name!r}, address=0x{self.address:08X}, size={self.size}, "
            f"thumb={self.thumb})"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Symbol, (self.name, self.address, self.size, self.thumb)


class Symbols(Mapping[str, Symbol]):
    """The names of a ROM's functions and variables. Assign an address or a `Symbol` to add one.

    A name that several symbols share, as static ones can, raises `SymbolError`; each of them is
    listed under its name and address, such as `"counter@03000010"`.
    """

    __module__ = "gbaemu"

    def __init__(self, symbols: Iterable[Symbol] = ()) -> None:
        self._fill([(s.name, s.address, s.size, s.thumb, "") for s in symbols], "")

    @classmethod
    def _of_rows(cls, rows: Iterable[Row], absence: str = "", source: Source | None = None) -> Self:
        """`absence` tells the user why there are none."""
        symbols = cls.__new__(cls)
        symbols._fill(rows, absence, source)
        return symbols

    def _fill(self, rows: Iterable[Row], absence: str, source: Source | None = None) -> None:
        self._source = source or Source()
        self._lent = False  # whether a copy has the same tables
        self._absence = absence
        self._rows: dict[str, Row] = {}
        self._shared: dict[str, dict[int, Row]] = {}
        self._forget()
        for row in rows:
            first = self._rows.setdefault(row[0], row)
            if first is not row:
                places = self._shared.setdefault(row[0], {first[1]: first})
                places[row[1]] = _merged(places.get(row[1], row), row)
        for name, places in list(self._shared.items()):
            if len(places) == 1:
                (self._rows[name],) = self._shared.pop(name).values()
            else:
                del self._rows[name]
                self._rows.update((_qualified(row), row) for row in places.values())

    def _forget(self) -> None:
        """Drop all that was worked out from the rows."""
        self._addresses: dict[str, Any] = {}  # by parse_address
        self._types: dict[int, Any] = {}  # ... type_of
        self._data_end: int | None = None  # ... and data_end
        for cached in ("_renamed", "_by_address"):
            vars(self).pop(cached, None)

    def __getstate__(self) -> tuple[Any, ...]:
        elf = self._source.portable()
        return _PICKLE_VERSION, list(self._rows.values()), *([elf] if elf else [])

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if state[0] > _PICKLE_VERSION:
            raise StateError("these symbols were pickled by a newer version of gbaemu")
        self._fill(state[1], "", Source(*state[2:3]))

    def __copy__(self) -> Self:
        twin = type(self).__new__(type(self))
        self._lent = True
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __repr__(self) -> str:
        return f"<Symbols: {len(self):,} names>"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self._rows)

    # ---- Changing and saving ----

    def __setitem__(self, name: str, value: int | Symbol) -> None:
        row = row_of(name, value)
        check_name(name)
        self._remove(name)
        self._rows[name] = row

    def __delitem__(self, name: str) -> None:
        self._remove(name if name in self._rows or name in self._shared else self[name].name)

    def _remove(self, name: str) -> None:
        """Remove every symbol of just that name, from tables that are this object's own."""
        if self._lent:
            self._rows, self._shared, self._lent = dict(self._rows), dict(self._shared), False
        for row in self._shared.pop(name, {}).values():
            self._rows.pop(_qualified(row), None)
        gone = self._rows.pop(name, None)
        if gone and (places := self._shared.get(gone[0])):  # it was such as "counter@03000010"
            self._shared[gone[0]] = {at: row for at, row in places.items() if at != gone[1]}
        self._forget()

    def save(self, path: StrPath) -> None:
        """Write a .sym file with the names, addresses and sizes, and what is Thumb code."""
        if not self._rows:
            raise ValueError("there are no symbols to save")
        # An ELF file or a linker's map is a symbol file too, but holds far more than this one.
        if Path(path).suffix.lower() in (".elf", ".map"):
            raise ValueError(f"cannot write symbols as {Path(path).name!r}: end the name with .sym")
        write_atomically(path, listing_of(self._rows.values()).encode(), Kind.SYMBOLS)

    # ---- By name ----

    def __contains__(self, name: object) -> bool:
        return len(self._candidates(name)) == 1

    def __getitem__(self, name: str) -> Symbol:
        candidates = self._candidates(name)
        if len(candidates) != 1:
            raise SymbolError(
                self._ambiguity(name, candidates) if candidates else self._unknown(name)
            )
        return Symbol(*candidates[0][:4])

    def get(self, name: str, default: Any = None) -> Any:
        """Return the symbol of that name, or `default` unless there is exactly one."""
        return self[name] if name in self else default  # noqa: SIM401

    def _candidates(self, name: object) -> list[Row]:
        if not isinstance(name, str):
            return []
        if name in self._rows:
            return [self._rows[name]]
        if name in self._shared:
            return list(self._shared[name].values())
        spelled = self._spelled(name)
        return [row for row in spelled if not is_clone(row[0])] or spelled

    @cached_property
    def _renamed(self) -> list[Row]:
        return [row for row in self._rows.values() if is_renamed(row[0])]

    def _spelled(self, name: str) -> list[Row]:
        """Return the renamed symbols that `name` describes best, one for each address."""
        if len(name) > _LONGEST_NAME:
            return []
        word = keyword(name)  # demangling them all would take seconds
        ranked = [(distance(name, row[0]), row) for row in self._renamed if word in row[0]]
        best = min((rank for rank, _ in ranked if rank is not None), default=-1)
        found: dict[int, Row] = {}
        for rank, row in ranked:
            if rank == best:
                found.setdefault(row[1], row)
        return list(found.values())

    def _entries(self, name: str) -> list[int]:
        """Return the address of each copy of one function: clones, and a constructor's forms."""
        rows = self._candidates(name)
        signatures = {demangled(row[0]).signature for row in rows}
        if len(signatures) != 1 or any(row[0] in self._shared for row in rows):
            return []
        if name in self._rows and is_renamed(name):
            return [rows[0][1]]
        # A ".part" is the rest of a function, which the function itself goes on to.
        clones = [
            row
            for row in self._spelled(name)
            if demangled(row[0]).signature in signatures and not _is_remainder(row)
        ]
        return sorted(
            {row[1] for row in [r for r in rows if not _is_remainder(r)] + clones or rows}
        )

    def _ambiguity(self, name: str, candidates: list[Row]) -> str:
        signatures = [demangled(row[0]).signature for row in candidates[:_MOST_CANDIDATES]]
        choices = [
            repr(_qualified(row) if row[0] in self._shared else self._unique(row, signature))
            + f" (0x{row[1]:08X}"
            + (f" in {row[4]!r})" if row[4] else ")")
            for row, signature in zip(candidates, signatures, strict=False)
        ]
        more = ", ..." if len(candidates) > _MOST_CANDIDATES else ""
        return f"{len(candidates)} symbols are named {name!r}: use {', '.join(choices)}{more}"

    def _unique(self, row: Row, signature: str) -> str:
        return signature if self._candidates(signature) == [row] else row[0]

    def _unknown(self, name: object) -> str:
        if not isinstance(name, str):
            return f"symbols are looked up by name, not by {name!r}: use at() for an address"
        message = f"there is no symbol {name[:200]!r}"
        if not self._rows:
            absence = self._absence or "name a file with GBA(rom, symbols=...)"
            return f"{message}: no symbols are loaded; {absence}"
        near = self._near(name[:200])
        return f"{message}; did you mean {', '.join(map(repr, near))}?" if near else message

    def _near(self, name: str) -> list[str]:
        wanted = name.lower()
        word = keyword(wanted)
        parts = word[: len(word) // 2], word[len(word) // 2 :]
        renamed = (row[0] for row in self._renamed if any(p in row[0].lower() for p in parts))
        names = [key for key in self._rows if not key.startswith("_Z")]
        names += map(source_name, islice(renamed, _MOST_COMPARED))
        if len(names) > _MOST_COMPARED:
            # difflib is too slow for them all, and a slip leaves one half of a name whole.
            middle = len(wanted) // 2
            halves = re.compile(f"{re.escape(wanted[:middle])}|{re.escape(wanted[middle:])}")
            names = [known for known in names if halves.search(known.lower())]
            letters = set(wanted)
            names.sort(key=lambda n: abs(len(n) - len(wanted)) + len(letters ^ set(n.lower())))
        spellings = {known.lower(): known for known in reversed(names[:_MOST_COMPARED])}
        near = difflib.get_close_matches(wanted, spellings, n=3)
        near += sorted((known for known in spellings if wanted in known), key=len)[:2]
        return [spellings[known] for known in dict.fromkeys(near)]

    # ---- By address ----

    def at(self, addr: int) -> tuple[Symbol, int] | None:
        """Return the symbol that `addr` lies in and the offset from its start, or None.

        A symbol without a size is taken to reach to the next one in its region of memory.
        """
        addr = index(addr)
        starts, nearest, enclosing = self._by_address
        position = bisect_right(starts, addr) - 1
        if position < 0:
            return None
        row, outer = nearest[position], enclosing[position]
        if addr != row[1] and addr >= _end(row):
            if addr < _end(outer):
                row = outer
            elif row[2] or row[1] < _end(outer) or row[1] >> 24 != addr >> 24:
                return None
        return Symbol(*row[:4]), addr - row[1]

    @cached_property
    def _by_address(self) -> tuple[list[int], list[Row], list[Row]]:
        """Each address with its best symbol, and the one up to there that reaches furthest."""
        best: dict[int, Row] = {}
        for row in self._rows.values():
            # Below the RAM, a bare number is far more often a constant than a place in the BIOS.
            if row[1] >= EWRAM.start or row[2] or row[3]:
                rival = best.setdefault(row[1], row)
                if rival is not row and _rank(row) < _rank(rival):
                    best[row[1]] = row
        nearest = sorted(best.values(), key=itemgetter(1))
        enclosing: list[Row] = []
        for row in nearest:
            wider = enclosing and _end(enclosing[-1]) > _end(row)
            enclosing.append(enclosing[-1] if wider else row)
        return [row[1] for row in nearest], nearest, enclosing

    def _label(self, addr: int) -> str:
        """Return text such as "main+0x1C", fit for a terminal, or "" if no symbol is there."""
        found = self.at(addr)
        if found is None:
            return ""
        symbol, offset = found
        return repr(symbol.source_name)[1:-1] + (f"+0x{offset:X}" if offset else "")

    def _describe(self, addr: int) -> str:
        """Return text such as "0x0800021C (main+0x1C)"."""
        label = self._label(addr)
        return f"0x{addr:08X} ({label})" if label else f"0x{addr:08X}"


def row_of(name: object, value: int | Symbol) -> Row:
    """Check a symbol that a user has given."""
    if not isinstance(name, str):
        raise TypeError(f"a symbol's name must be a str, not {type(name).__name__}")
    symbol = value if isinstance(value, Symbol) else Symbol(name, value)
    address, size = index(symbol.address), index(symbol.size)
    if not (0 <= address < ADDRESS_SPACE and 0 <= size < ADDRESS_SPACE):
        raise ValueError(f"the address and size of {name!r} must be from 0 to 0xFFFFFFFF")
    return name, address, size, symbol.thumb, ""


def _end(row: Row) -> int:
    return row[1] + row[2]


def _is_remainder(row: Row) -> bool:
    return ".part" in row[0] or ".cold" in row[0]


def _rank(row: Row) -> tuple[bool, bool]:
    """Of symbols at one address, prefer a variable or function to a linker's marker."""
    return not row[2], row[0].startswith(("_", ".", "@"))


def _qualified(row: Row) -> str:
    return f"{row[0]}@{row[1]:08X}"


def _merged(first: Row, second: Row) -> Row:
    """Two entries for the same symbol, of which each may know what the other does not."""
    thumb = second[3] if first[3] is None else first[3]
    return first[0], first[1], first[2] or second[2], thumb, first[4] or second[4]
