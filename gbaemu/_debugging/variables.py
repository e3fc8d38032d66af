"""`gba.vars`: the guest's variables, with the types that its source gives them."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from gbaemu._base.errors import SymbolError
from gbaemu._base.integers import WORD
from gbaemu._base.memory_map import WORK_RAM
from gbaemu._debugging.values import MemberError, Store, assign, load
from gbaemu._symbols import Symbols, parse_address, type_of
from gbaemu._symbols.demangle import source_name
from gbaemu._symbols.types import Bits, Type

if TYPE_CHECKING:
    from gbaemu._gba import GBA


class LiveStore:
    """A machine's memory as it is at each moment."""

    def __init__(self, gba: "GBA") -> None:
        self._gba = gba

    @property
    def symbols(self) -> Symbols:
        """The machine's."""
        return self._gba.symbols

    def read(self, address: int, size: int) -> bytes:
        """See `Memory.read`."""
        return self._gba.mem.read(address, size)

    def write(self, address: int, data: bytes) -> None:
        """See `Memory.write`."""
        self._gba.mem.write(address, data)


class Constant:
    """A value that is not in memory, laid at an address past the end of a store."""

    def __init__(self, store: Store, data: bytes) -> None:
        self._store, self._data = store, data
        self.symbols = store.symbols

    def read(self, address: int, size: int) -> bytes:
        """Return its own bytes, or those that a pointer in it leads to."""
        if address < WORD:
            return self._store.read(address, size)
        data = self._data[address - WORD :][:size]
        if len(data) < size:
            raise SymbolError("the compiler has kept only a part of this value")
        return data

    def write(self, address: int, data: bytes) -> None:
        """Only what a pointer in it leads to can change."""
        if address >= WORD:
            raise TypeError("this value is not in the guest's memory, so it cannot be assigned")
        self._store.write(address, data)


def placed(store: Store, location: int | bytes) -> tuple[Store, int]:
    """Return the store and the address of a variable, given its address or its bytes."""
    return (store, location) if isinstance(location, int) else (Constant(store, location), WORD)


class Variables:
    """Every static variable, as an attribute or by its name, to read and to assign.

    A number is read at once. A struct or an array is a view that follows memory. A namespace is
    an attribute too, so `vars.game.score` is `vars["game::score"]`.
    """

    __module__ = "gbaemu"
    __slots__ = ("_gba", "_prefix")
    _gba: "GBA"
    _prefix: str

    def __init__(self, gba: "GBA", prefix: str = "") -> None:
        object.__setattr__(self, "_gba", gba)
        object.__setattr__(self, "_prefix", prefix)

    def _find(self, name: str) -> tuple[Store, Type, int, Bits | None]:
        if not isinstance(name, str):
            raise TypeError(f"a variable is looked up by its name, not by {name!r}")
        gba, name = self._gba, self._prefix + name
        try:
            address = parse_address(gba.symbols, name)
        except SymbolError:
            if not gba.symbols._candidates(name) and (constant := self._without_symbol(name)):
                return constant
            raise
        return LiveStore(gba), type_of(gba.symbols, address), gba._address(name), address.bits

    def _without_symbol(self, name: str) -> tuple[Store, Type, int, None] | None:
        """The compiler may have turned a variable into a constant, or dropped it."""
        found = []
        with suppress(SymbolError):
            found = list(self._gba.symbols._source.debug_info.variables_named(name))
        for described, location, _ in found:
            if location is not None:
                store, address = placed(LiveStore(self._gba), location)
                return store, described, address, None
        if found:
            raise SymbolError(f"{name!r} was optimised away: make it volatile, or build with -O0")
        return None

    def __getitem__(self, name: str) -> Any:
        return load(*self._find(name))

    def __setitem__(self, name: str, value: Any) -> None:
        assign(*self._find(name), value)

    def __contains__(self, name: str) -> bool:
        with suppress(SymbolError, ValueError):
            return bool(self._find(name))
        return False

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_repr_", "_ipython_")) or name.endswith("__"):
            raise AttributeError(name)
        try:
            return self[name]
        except SymbolError as error:
            prefix = f"{self._prefix}{name}::"
            mentions = (row[0] for row in self._gba.symbols._renamed if name in row[0])
            if any(source_name(symbol).startswith(prefix) for symbol in mentions):
                return Variables(self._gba, prefix)
            raise MemberError(str(error)) from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def _ipython_key_completions_(self) -> list[str]:
        """The names of the variables in RAM."""
        names = {
            source_name(name)
            for name, address, size, thumb, _ in self._gba.symbols._rows.values()
            if size and not thumb and any(ram.holds(address) for ram in WORK_RAM)
        }
        return sorted(n.removeprefix(self._prefix) for n in names if n.startswith(self._prefix))

    def __dir__(self) -> list[str]:
        firsts = {name.partition("::")[0] for name in self._ipython_key_completions_()}
        return [name for name in firsts if name.isidentifier()]

    def __repr__(self) -> str:
        names = sorted(dir(self))
        return f"<Variables: {', '.join(names[:50])}{', ...' * (len(names) > 50)}>"
