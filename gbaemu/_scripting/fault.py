"""The trigger `Fault`."""

import difflib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gbaemu import _core
from gbaemu._base.memory_map import IWRAM
from gbaemu._debugging.causes import KINDS, USUAL_KINDS
from gbaemu._scripting.triggers import Compiled, Trigger, pack_addresses
from gbaemu._symbols import Symbols

if TYPE_CHECKING:
    from gbaemu._gba import GBA

# What the ARM run-time ABI has a division call when its divisor is 0, and GCC's older name.
_DIVISION_HANDLERS = ("__aeabi_idiv0", "__aeabi_ldiv0", "__div0")
_BIOS_STACKS = 0x03007F00  # what a program declares from here on is no ordinary data


def check_kind(kind: object) -> str:
    """Return the name of a kind of fault, however it was typed."""
    if not isinstance(kind, str):
        raise TypeError(f"a kind of fault is a str, not {type(kind).__name__}")
    name = kind.strip().lower().replace("-", "_")
    if name not in KINDS:
        near = "".join(f" (did you mean {n!r}?)" for n in difflib.get_close_matches(name, KINDS, 1))
        raise ValueError(f"{kind!r} is no kind of fault{near}: they are {', '.join(KINDS)}")
    return name


def data_end(symbols: Symbols) -> int:
    """Return where the program's variables and code in IWRAM end, as far as its symbols tell."""
    if symbols._data_end is None:
        ends = (
            address + size
            for name, address, size, *_ in symbols._rows.values()
            if size and IWRAM.start <= address < _BIOS_STACKS - size and "stack" not in name.lower()
        )
        symbols._data_end = max(ends, default=0)
    return symbols._data_end


@dataclass(frozen=True, repr=False)
class Fault(Trigger):
    """Fires on what the hardware tolerates, and a program hardly ever means.

    `kind`, such as "misaligned", picks one of `Fault.KINDS`, and a sequence several. With `once`,
    it fires only the first time at each place. "uninitialised" is slow, and is looked for only if
    it is named.
    """

    __module__ = "gbaemu"

    KINDS = tuple(KINDS)

    kind: str | tuple[str, ...] | None = None
    once: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        kind: object = self.kind
        if isinstance(kind, list | tuple | set | frozenset):
            self._normalise(kind=tuple(map(check_kind, kind)))
        elif kind is not None:
            self._normalise(kind=check_kind(kind))

    def _compile(self, gba: "GBA") -> Compiled:
        kinds = [self.kind] if isinstance(self.kind, str) else self.kind
        mask = sum(1 << KINDS[kind] for kind in set(USUAL_KINDS if kinds is None else kinds))
        rows = gba.symbols._rows
        handlers = {rows[name][1] for name in _DIVISION_HANDLERS if name in rows}
        text = pack_addresses(handlers if mask >> KINDS["division_by_zero"] & 1 else ())
        mask |= _core.FAULT_ONCE if self.once else 0
        return Compiled(_core.TRIGGER_FAULT, data_end(gba.symbols), len(text), mask, text)
