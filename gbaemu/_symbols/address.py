"""Address expressions: "score", "player+4", "[pointer]+4", "enemies[3].pos.x", "main.c:27"."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from gbaemu._base.errors import AddressError, SymbolError
from gbaemu._base.memory_map import EWRAM
from gbaemu._base.registers import REGISTERS
from gbaemu._symbols.rows import ADDRESS_SPACE
from gbaemu._symbols.table import Symbol, Symbols
from gbaemu._symbols.types import ArrayType, Bits, Member, NumberType, PointerType, RecordType, Type

# In a name of C++ or Rust, anything can stand between angle brackets, here up to three deep.
_ANGLES = r"<(?:[^<>]|<(?:[^<>]|<[^<>]*+>)*+>)*+>"
_TOKEN = re.compile(rf"->|[\[\]+*-]|(?:{_ANGLES}|[^\s\[\]+*-])+")
_SOURCE_LINE = re.compile(r"(.*[^:]):([0-9]{1,9})")
_NUMBER = re.compile(r"0[xX][0-9a-fA-F]+(?:_[0-9a-fA-F]+)*|0|[1-9][0-9]*")
_BARE_HEX = re.compile(r"[0-9][0-9a-fA-F]*[hH]?")
_MEMBER = re.compile(r"\.\w+$")
_LENGTH_LIMIT = 1000
_DEPTH_LIMIT = 16
_CACHE_LIMIT = 1 << 14


@dataclass(frozen=True, slots=True)
class Address:
    """Start at `base`; then, for each of `offsets`, follow the pointer there and add the offset."""

    base: int
    offsets: tuple[int, ...] = ()
    symbol: Symbol | None = None  # only if the expression names a symbol, a member or an element
    type: Type | None = None  # of a member or an element; `type_of` also knows that of a symbol
    bits: Bits | None = None
    copies: tuple[int, ...] = ()  # for a line of source: every place that was compiled from it

    @property
    def size(self) -> int:
        """The size of what is named, or 0 if that is unknown."""
        return self.symbol.size if self.symbol else 0

    def check_width(self, width: int) -> None:
        """Refuse a value of `width` bytes that would take in the neighbours of what is named."""
        if width and self.symbol and self.bits:
            raise ValueError(
                f"{self.symbol.name!r} is a bit-field, which shares its bytes: use gba.vars"
            )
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
        elif place := _SOURCE_LINE.fullmatch(text.strip()[:_LENGTH_LIMIT]):
            copies = symbols._source.debug_info.addresses_of(place[1], int(place[2]))
            address = Address(copies[0], copies=tuple(copies))
        else:
            address = _Parser(symbols, text).parse()
        if len(symbols._addresses) >= _CACHE_LIMIT:
            symbols._addresses.clear()
        symbols._addresses[text] = address
    return address


def type_of(symbols: Symbols, address: Address) -> Type:
    """Return the type of what is named, or raise `SymbolError` with the reason why it has none."""
    symbol = address.symbol
    if address.type:
        return address.type
    if symbol is None:
        raise SymbolError("only a variable has a type, and no sum or pointer in square brackets")
    info = symbols._source.debug_info
    if symbol.address not in symbols._types or not symbol.size:
        # What an assembler or a converter of art defines is only declared in C.
        declared = (
            variable.type
            for variable in info.variables_named(symbol.source_name)
            if variable.location == symbol.address or not isinstance(variable.location, int)
        )
        found = info.variable_at(symbol.address, symbol.size) if symbol.size else None
        found = found or next(declared, None)
        if isinstance(found, ArrayType) and found.count is None and found.element.size:
            found = ArrayType.of(found.element, symbol.size // found.element.size or None)
        if found and not symbol.size:  # a label can share its address with a variable
            return found
        if symbol.size:
            symbols._types[symbol.address] = found
    described: Type | None = symbols._types.get(symbol.address) if symbol.size else None
    if described is None:
        raise SymbolError(
            f"the debug information has no variable {symbol.source_name!r}: if it is one, "
            "compile its file with -g"
        )
    return described


def number_type(symbols: Symbols, addr: object) -> tuple[NumberType | None, Bits | None]:
    """Return the type of the number that `addr` names, if the debug information has it."""
    if isinstance(addr, str):
        address = parse_address(symbols, addr)
        with suppress(SymbolError):
            if isinstance(found := type_of(symbols, address), NumberType):
                return found, address.bits
    return None, None


def _named(symbol: Symbol) -> Address:
    return Address(symbol.address, symbol=symbol)


def _io_register(name: str) -> Symbol | None:
    """GBATEK's names work without any file, and so do the forms of libgba and libtonc."""
    place = REGISTERS.get(name.removeprefix("REG_"))
    return Symbol(name, *place, thumb=False) if place else None


class _Parser:
    """A sum of products of numbers, sums in brackets, and names with their members and indices."""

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
            "Examples: 'score', 'player.hp', '[pointer]+0x10', '0x03000000'"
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
        if not self.tokens or self.tokens[-1] in ("]", "+", "-", "*", "->"):
            raise self.error("a name or a number is missing")
        if not self.take("["):
            return self.parts(self.word(self.tokens.pop()), depth)
        if depth == _DEPTH_LIMIT:
            raise self.error(f"it follows more than {_DEPTH_LIMIT} pointers")
        inner = self.in_range(self.sum(depth + 1))
        if not self.take("]"):
            raise self.error("a ']' is missing")
        return Address(inner.base, (*inner.offsets, 0))

    def word(self, word: str) -> Address:
        if _NUMBER.fullmatch(word):
            return Address(int(word, 0))
        # A dot can be part of a symbol, as in "calls.0", so the longest name is tried first.
        while not self.symbols._candidates(word) and _MEMBER.search(word, 1):
            word, _, member = word.rpartition(".")
            self.tokens.append("." + member)
        if not self.symbols._candidates(word):
            if _BARE_HEX.fullmatch(word):
                raise self.error(f"if {word} is hexadecimal, write 0x{word.rstrip('hH')}")
            if register := _io_register(word):
                return _named(register)
        return _named(self.symbols[word])

    # ---- Members and elements ----

    def parts(self, whole: Address, depth: int) -> Address:
        while self.tokens and whole.symbol:
            if self.take("["):
                index = self.sum(depth + 1) if depth < _DEPTH_LIMIT else whole
                if index.symbol or index.offsets or not self.take("]"):
                    raise self.error("an index is a number in square brackets")
                whole = self.element(whole, index.base)
            elif self.take("->") or self.tokens[-1].startswith("."):
                if not self.tokens:
                    raise self.error("a member is missing")
                for name in self.tokens.pop().removeprefix(".").split("."):
                    whole = self.member(whole, name)
            else:
                break
        return whole

    def part(self, whole: Address, suffix: str, member: Member) -> Address:
        assert whole.symbol
        base, offsets = whole.base, whole.offsets
        if offsets:
            offsets = (*offsets[:-1], offsets[-1] + member.offset)
        else:
            base += member.offset
        size = member.bits.size if member.bits else member.type.size
        symbol = Symbol(whole.symbol.source_name + suffix, base, size, thumb=False)
        return Address(base, offsets, symbol, member.type, member.bits)

    def followed(self, pointer: Address, target: Type) -> Address:
        if len(pointer.offsets) == _DEPTH_LIMIT:
            raise self.error(f"it follows more than {_DEPTH_LIMIT} pointers")
        return Address(pointer.base, (*pointer.offsets, 0), pointer.symbol, target)

    def member(self, whole: Address, name: str) -> Address:
        described = type_of(self.symbols, whole)
        if isinstance(described, PointerType):
            whole, described = self.followed(whole, described.target), described.target
        if not isinstance(described, RecordType):
            raise self.error(f"a value of type {described} has no member {name!r}")
        return self.part(whole, f".{name}", described.member(name))

    def element(self, whole: Address, index: int) -> Address:
        described = type_of(self.symbols, whole)
        if isinstance(described, PointerType) and described.target.size:
            whole, element = self.followed(whole, described.target), described.target
        elif isinstance(described, ArrayType):
            element = described.element
            if described.count and not 0 <= index < described.count:
                raise AddressError(f"in {self.text!r}, {index} is no index of {described}")
        elif isinstance(described, RecordType) and (wrapped := described.wrapped_array):
            return self.element(self.part(whole, "", wrapped), index)
        else:
            raise self.error(f"a value of type {described} has no elements")
        return self.part(whole, f"[{index}]", Member("", element, index * element.size))
