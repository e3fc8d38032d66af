"""Address expressions: "score", "player+4", "party+2*100", "[gSaveBlock1Ptr]+4"."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from gbaemu._base.errors import AddressError
from gbaemu._base.memory_map import EWRAM
from gbaemu._base.registers import REGISTERS
from gbaemu._symbols.rows import ADDRESS_SPACE
from gbaemu._symbols.table import Symbol, Symbols

_TOKEN = re.compile(r"[\[\]+*-]|[^\s\[\]+*-]+")
_NUMBER = re.compile(r"0[xX][0-9a-fA-F]+(?:_[0-9a-fA-F]+)*|0|[1-9][0-9]*")
_BARE_HEX = re.compile(r"[0-9][0-9a-fA-F]*[hH]?")
_LENGTH_LIMIT = 1000
_DEPTH_LIMIT = 16
_CACHE_LIMIT = 1 << 14


@dataclass(frozen=True, slots=True)
class Address:
    """Start at `base`; then, for each of `offsets`, follow the pointer there and add the offset."""

    base: int
    offsets: tuple[int, ...] = ()
    symbol: Symbol | None = None  # only if the expression is a name and nothing else

    @property
    def size(self) -> int:
        """The size of what is named, or 0 if that is unknown."""
        return self.symbol.size if self.symbol else 0

    def check_width(self, width: int) -> None:
        """Refuse a value of `width` bytes that would take in the neighbours of what is named."""
        if self.symbol and 0 < self.symbol.size < width:
            name, size = self.symbol.name, self.symbol.size
            raise ValueError(
                f"{name!r} has {size} byte{'s' * (size > 1)}, too few for a value of {width}: use "
                f"a narrower type or, to take in what follows it, the address {name + '+0'!r}"
            )

    def resolve(self, read_pointer: Callable[[int], int]) -> int:
        """Return the address that the expression stands for at present."""
        address = self.base
        for offset in self.offsets:
            place, pointer = address, read_pointer(address)
            address = (pointer + offset) % ADDRESS_SPACE
            # The sum decides, since the 0 in "table+[offset]" is no null pointer.
            if address < EWRAM.start:
                fault = f"0x{pointer:08X}, which leads to no variable" if pointer else "null"
                raise AddressError(f"the pointer at 0x{place:08X} is {fault}")
        return address


def parse_address(symbols: Symbols, text: str) -> Address:
    """Parse an expression, or raise `SymbolError` for its names or `ValueError` for its form."""
    address: Address | None = symbols._addresses.get(text)
    if address is None:
        # A C++ name can hold blanks and operators, so the whole text is tried as a name first.
        if symbols._candidates(text):
            address = _named(symbols[text])
        else:
            address = _Parser(symbols, text).parse()
        if len(symbols._addresses) >= _CACHE_LIMIT:
            symbols._addresses.clear()
        symbols._addresses[text] = address
    return address


def _named(symbol: Symbol) -> Address:
    return Address(symbol.address, symbol=symbol)


def _io_register(name: str) -> Symbol | None:
    """GBATEK's names work without any file, and so do the forms of libgba and libtonc."""
    place = REGISTERS.get(name.removeprefix("REG_"))
    return Symbol(name, *place, thumb=False) if place else None


class _Parser:
    """A sum of products of names, numbers, and sums in brackets."""

    def __init__(self, symbols: Symbols, text: str) -> None:
        if len(text) > _LENGTH_LIMIT:
            raise ValueError(f"an address has at most {_LENGTH_LIMIT} characters")
        self.symbols = symbols
        self.text = text
        self.tokens: list[str] = _TOKEN.findall(text)[::-1]

    def parse(self) -> Address:
        address = self.sum(0)
        if self.tokens:
            raise self.error(f"{self.tokens[-1]!r} is out of place")
        return self.in_range(address)

    def error(self, reason: str) -> ValueError:
        return ValueError(
            f"{self.text!r} is not an address: {reason}. "
            "Examples: 'score', 'player+4', '[pointer]+0x10', '0x03000000'"
        )

    def in_range(self, address: Address) -> Address:
        if not 0 <= address.base < ADDRESS_SPACE:
            raise AddressError(f"{self.text!r} is outside the addresses from 0 to 0xFFFFFFFF")
        return address

    def take(self, *tokens: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in tokens else None

    def sum(self, depth: int) -> Address:
        total = self.product(depth)
        while sign := self.take("+", "-"):
            term = self.product(depth)
            if term.offsets and (total.offsets or sign == "-"):
                raise self.error("only a fixed offset can be added to or taken from a pointer")
            if term.offsets:
                total, term = term, total
            offset = term.base if sign == "+" else -term.base
            if total.offsets:
                total = Address(total.base, (*total.offsets[:-1], total.offsets[-1] + offset))
            else:
                total = Address(total.base + offset)
        return total

    def product(self, depth: int) -> Address:
        total = self.atom(depth)
        while self.take("*"):
            factor = self.atom(depth)
            if total.offsets or factor.offsets:
                raise self.error("a pointer cannot be multiplied")
            total = Address(total.base * factor.base)
        return total

    def atom(self, depth: int) -> Address:
        if not self.tokens or self.tokens[-1] in "]+-*":
            raise self.error("a name or a number is missing")
        if not self.take("["):
            return self.word(self.tokens.pop())
        if depth == _DEPTH_LIMIT:
            raise self.error(f"it follows more than {_DEPTH_LIMIT} pointers")
        inner = self.in_range(self.sum(depth + 1))
        if not self.take("]"):
            raise self.error("a ']' is missing")
        return Address(inner.base, (*inner.offsets, 0))

    def word(self, word: str) -> Address:
        if _NUMBER.fullmatch(word):
            return Address(int(word, 0))
        if not self.symbols._candidates(word):
            if _BARE_HEX.fullmatch(word):
                raise self.error(f"if {word} is hexadecimal, write 0x{word.rstrip('hH')}")
            if register := _io_register(word):
                return _named(register)
        return _named(self.symbols[word])
