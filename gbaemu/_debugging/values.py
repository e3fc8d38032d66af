"""The guest's values as Python objects: numbers, and views of structs, arrays and pointers."""

import html
import operator
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, Self, SupportsIndex, overload

import numpy as np

from gbaemu._base.errors import AddressError, SymbolError
from gbaemu._base.integers import WORD, integer
from gbaemu._base.memory_map import EWRAM
from gbaemu._symbols import Symbols, parse_address
from gbaemu._symbols.types import (
    ArrayType,
    Bits,
    Member,
    NumberType,
    PointerType,
    RecordType,
    Type,
)

_ELEMENTS_SHOWN = 16
_DEPTH_SHOWN = 4
_TEXT_SHOWN = 200
_LINE_WIDTH = 100
_UNREADABLE = "<unreadable>"


class Store(Protocol):
    """The memory that values lie in: a machine's, or what a backtrace kept of it."""

    @property
    def symbols(self) -> Symbols:
        """The names of its addresses."""

    def read(self, address: int, size: int) -> bytes:
        """Return bytes, or raise `AddressError`."""

    def write(self, address: int, data: bytes) -> None:
        """Change bytes."""


class MemberError(SymbolError, AttributeError):
    """There is no such variable or member."""


def load(store: Store, described: Type, address: int, bits: Bits | None = None) -> Any:
    """Return a number as it is now, or a view of anything larger."""
    match described:
        case NumberType():
            return described.decode(_raw(store, address, bits or described), bits)
        case PointerType():
            pointer = Pointer(_raw(store, address, described), store, described)
            return pointer[0] if described.is_reference and pointer >= EWRAM.start else pointer
        case ArrayType():
            return Array(store, described, address)
        case RecordType():
            return Struct(store, described, address)
    if not described.size:
        raise SymbolError(f"the debug information does not say what is in {described}")
    return store.read(address, described.size)


def _raw(store: Store, address: int, sized: Type | Bits) -> int:
    return int.from_bytes(store.read(address, sized.size), "little")


def assign(store: Store, described: Type, address: int, bits: Bits | None, value: Any) -> None:
    """Write a value. One that does not fit changes nothing."""
    if isinstance(described, PointerType) and described.is_reference:
        return Pointer(_raw(store, address, described), store, described).__setitem__(0, value)
    if isinstance(described, ArrayType) and described.count is None:
        raise TypeError(f"the length of {described} is not known: assign its elements")
    data = bytearray(store.read(address, (bits or described).size))
    encode(store.symbols, Member("", described, 0, bits), value, data)
    return store.write(address, bytes(data))


def encode(symbols: Symbols, member: Member, value: Any, data: bytearray) -> None:
    """Put a value into `data`, at the member's offset. Members that it leaves out stay."""
    _, described, start, bits = member
    span = slice(start, start + (bits or described).size)
    if isinstance(described, NumberType):
        others = int.from_bytes(data[span], "little") & ~bits.mask if bits else 0
        raw = described.encode(value, bits) | others
        data[span] = raw.to_bytes(span.stop - start, "little")
    elif isinstance(described, PointerType):
        data[span] = pointer_to(symbols, value).to_bytes(4, "little")
    elif isinstance(value, str) and isinstance(described, ArrayType) and _is_text(described):
        text = value.encode()
        if len(text) >= described.size:
            raise ValueError(f"{described} has no room for {len(text)} bytes and a NUL")
        data[span] = text.ljust(described.size, b"\0")
    elif isinstance(value, bytes | bytearray | View | np.void):
        content = value.tobytes() if isinstance(value, np.void) else bytes(value)
        if len(content) != described.size:
            raise ValueError(f"{described} has {described.size} bytes, not {len(content)}")
        data[span] = content
    else:
        for part, item in _parts(described, value):
            encode(symbols, part._replace(offset=start + part.offset), item, data)


def _parts(described: Type, value: Any) -> list[tuple[Member, Any]]:
    if isinstance(described, RecordType) and isinstance(value, Mapping):
        return [(described.member(name), item) for name, item in value.items()]
    if isinstance(value, str) or not isinstance(value, Sequence | np.ndarray):
        raise TypeError(f"{described} cannot be made from {type(value).__name__}")
    if isinstance(described, RecordType):
        members = list(described.members.values())
    elif isinstance(described, ArrayType):
        element = described.element
        members = [Member("", element, i * element.size) for i in range(described.count or 0)]
    else:
        raise TypeError(f"{described} can only be assigned bytes")
    if len(value) != len(members):
        raise ValueError(f"{described} takes {len(members)} values, not {len(value)}")
    return list(zip(members, value, strict=True))


def pointer_to(symbols: Symbols, value: Any) -> int:
    """Return the pointer that a number, a name, a view or None stands for."""
    if isinstance(value, View):
        return value._address
    if isinstance(value, str):
        address = parse_address(symbols, value)
        if address.offsets:
            raise ValueError(f"{value!r} follows a pointer: take its value from gba.vars")
        return address.base | bool(address.symbol and address.symbol.thumb)
    return 0 if value is None else integer(value, "a pointer", 0, WORD - 1)


def _is_text(described: Type) -> bool:
    element = described.element if isinstance(described, ArrayType) else described
    return isinstance(element, NumberType) and element.name == "char" and element.size == 1


def _text(data: bytes) -> str:
    return data.partition(b"\0")[0].decode(errors="backslashreplace")


class View:
    """A struct or an array. It reads memory whenever it is used, and `bytes()` gives a copy."""

    __slots__ = ("_address", "_store", "_type")
    _address: int
    _store: Store
    _type: Any

    def __init__(self, store: Store, described: Type, address: int) -> None:
        for name, value in ("_store", store), ("_type", described), ("_address", address):
            object.__setattr__(self, name, value)

    def _member(self, key: Any) -> Member:
        raise NotImplementedError

    def _get(self, member: Member) -> Any:
        return load(self._store, member.type, self._address + member.offset, member.bits)

    def __setitem__(self, key: Any, value: Any) -> None:
        member = self._member(key)
        assign(self._store, member.type, self._address + member.offset, member.bits, value)

    def __bytes__(self) -> bytes:
        return self._store.read(self._address, self._type.size)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a dict or a list of the present values."""
        values = plain(self)
        return type(values), (values,)

    def __repr__(self) -> str:
        return show(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(show(self, indent=""))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(show(self, indent=''))}</pre>"


class Struct(View):
    """A struct, class or union. Its members are attributes, and items by their names."""

    __module__ = "gbaemu"
    __slots__ = ()
    _type: RecordType

    def _present(self) -> dict[str, Member]:
        """Of an enum of Rust, only the variant that it holds."""
        layout = self._type.layout
        if not layout.variants:
            return self._type.members
        selector = layout.selector
        tag = _raw(self._store, self._address + selector.offset, selector.type) if selector else 0
        values = 1 << 8 * selector.type.size if selector else 1
        tagged = {key % values: v for key, v in layout.variants.items() if key is not None}
        variant = tagged.get(tag) or layout.variants.get(None)
        return {variant.name: variant} if variant else {}

    def _member(self, key: Any) -> Member:
        if not isinstance(key, str) and (wrapped := self._type.wrapped_array):
            member: Member = self._get(wrapped)._member(key)
            return member._replace(offset=member.offset + wrapped.offset)
        try:
            member = self._type.member(str(key))
        except SymbolError as error:
            raise MemberError(str(error)) from None
        if member.name not in self._present():
            raise MemberError(f"it holds {self!r}, not {key}")
        return member

    def __getitem__(self, key: str | int) -> Any:
        return self._get(self._member(key))

    def __getattr__(self, name: str) -> Any:
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __iter__(self) -> Iterator[Any]:
        if wrapped := self._type.wrapped_array:
            return Array(self._store, wrapped.type, self._address + wrapped.offset).__iter__()
        return map(self._get, self._present().values())

    def __dir__(self) -> list[str]:
        return list(self._present())

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Struct):
            return bool(plain(self) == plain(other))
        if isinstance(other, Mapping):
            return other.keys() == self._present().keys() and all(
                self[name] == value for name, value in other.items()
            )
        return list(self) == list(other) if isinstance(other, tuple | list) else NotImplemented


class Array(View, Sequence[Any]):
    """An array. One of `char` is also equal to its text, which `str()` gives."""

    __module__ = "gbaemu"
    __slots__ = ()
    _type: ArrayType

    def __len__(self) -> int:
        if self._type.count is None:
            raise TypeError(f"the length of {self._type} is not known: index or slice it")
        return self._type.count

    def _member(self, key: SupportsIndex) -> Member:
        index, count = operator.index(key), self._type.count
        if not (-count <= index < count if count else index >= 0):
            raise IndexError(f"{index} is no index of {self._type}")
        element = self._type.element
        return Member("", element, (index % count if count else index) * element.size)

    def _indices(self, key: slice) -> range:
        is_open = self._type.count is None and key.stop is not None
        return range(key.stop if is_open else len(self))[key]

    @overload
    def __getitem__(self, key: int) -> Any: ...
    @overload
    def __getitem__(self, key: slice) -> list[Any]: ...
    def __getitem__(self, key: int | slice) -> Any:
        if isinstance(key, slice):
            return [self[index] for index in self._indices(key)]
        return self._get(self._member(key))

    def __setitem__(self, key: int | slice, value: Any) -> None:
        if not isinstance(key, slice):
            return super().__setitem__(key, value)
        indices, element = self._indices(key), self._type.element
        if indices.step != 1:
            raise ValueError("a slice to assign takes no step")
        start = self._address + indices.start * element.size
        return assign(self._store, ArrayType.of(element, len(indices)), start, None, value)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: Any = None, copy: object = None) -> Any:
        element, shape = self._type.element, [len(self)]
        while isinstance(element, ArrayType):
            shape.append(element.count or 0)
            element = element.element
        if not isinstance(element, NumberType):
            return np.array(plain(self), dtype)
        numbers = np.frombuffer(bytes(self), f"<{element.kind}{element.size}")
        return np.array(numbers.reshape(shape), dtype)

    def __str__(self) -> str:
        return _text(bytes(self)) if _is_text(self._type) and self._type.count else repr(self)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return _is_text(self._type) and str(self) == other
        if isinstance(other, bytes | bytearray):
            text = bytes(self).partition(b"\0")[0]
            return other == bytes(self) or (_is_text(self._type) and other == text)
        return list(self) == list(other) if isinstance(other, Sequence) else NotImplemented


class Pointer(int):
    """An address. `pointer[0]` is what it points to, and `pointer.x` a member of that."""

    __module__ = "gbaemu"
    _store: Store
    _type: PointerType

    def __new__(cls, address: int, store: Store, described: PointerType) -> Self:
        pointer = super().__new__(cls, address)
        vars(pointer).update(_store=store, _type=described)
        return pointer

    def _at(self, index: SupportsIndex) -> int:
        if self < EWRAM.start:
            fault = f"0x{self:08X}, which leads to no variable" if self else "null"
            raise AddressError(f"this {self._type} is {fault}")
        return self + operator.index(index) * self._type.target.size

    def __getitem__(self, key: int | str | slice) -> Any:
        if isinstance(key, slice):
            return Array(self._store, ArrayType.of(self._type.target, None), self._at(0))[key]
        if isinstance(key, str):
            return self._struct(key)[key]
        return load(self._store, self._type.target, self._at(key))

    def __setitem__(self, key: int | str, value: Any) -> None:
        if isinstance(key, str):
            self._struct(key)[key] = value
        else:
            assign(self._store, self._type.target, self._at(key), None, value)

    def _struct(self, name: str) -> Struct:
        target = self._type.target
        if not isinstance(target, RecordType):
            raise MemberError(f"{target} has no member {name!r}")
        if name.startswith("_") and name not in target.members:  # as IPython asks, also of null
            raise MemberError(f"{target} has no member {name!r}")
        return Struct(self._store, target, self._at(0))

    def __getattr__(self, name: str) -> Any:
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __iter__(self) -> Iterator[Any]:
        raise TypeError("a pointer has no length: slice it, as in pointer[:8]")

    def __dir__(self) -> list[str]:
        target = self._type.target
        return list(target.members) if isinstance(target, RecordType) else []

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)

    def __repr__(self) -> str:
        if not self:
            return "null"
        try:
            target = self._type.target
        except SymbolError:  # its debug information is damaged
            return f"0x{self:08X}"
        if _is_text(target) and self >= EWRAM.start:
            return f"0x{self:08X} {_string_at(self._store, self)!r}"
        is_code = target.name == "function"
        label = self._store.symbols._label(self & ~is_code)
        return f"0x{self:08X} ({label})" if label else f"0x{self:08X}"


def _string_at(store: Store, address: int) -> str:
    text = bytearray()
    try:
        while len(text) < _TEXT_SHOWN and (byte := store.read(address + len(text), 1)[0]):
            text.append(byte)
    except AddressError:
        pass
    return _text(bytes(text))


def plain(value: Any) -> Any:
    """Return a value as dicts, lists and numbers, which no longer follow memory."""
    if isinstance(value, Struct):
        # A reference is kept as its address, as it can lead back to the struct.
        return {
            name: _raw(value._store, value._address + member.offset, member.type)
            if isinstance(member.type, PointerType)
            else plain(value._get(member))
            for name, member in value._present().items()
        }
    if isinstance(value, Array):
        return [plain(item) for item in value] if value._type.count else []
    return value


def show(value: Any, indent: str | None = None, depth: int = _DEPTH_SHOWN) -> str:
    """Return a value as text, cut short. With `indent`, what is too long takes several lines."""
    try:
        return _show(value, indent, depth)
    except SymbolError:  # a type is decoded only now, and may be damaged
        return _UNREADABLE


def _show(value: Any, indent: str | None, depth: int) -> str:
    if isinstance(value, Array) and _is_text(value._type) and value._type.count:
        return repr(str(value)[:_TEXT_SHOWN])
    if isinstance(value, Array):
        opening, closing, count = "[", "]", value._type.count or 0
        members = [value._member(index) for index in range(min(count, _ELEMENTS_SHOWN))]
        more = [] if 0 < count == len(members) else [f"... {count} in all" if count else "..."]
    elif isinstance(value, Struct):
        members, more = list(value._present().values()), []
        if value._type.layout.variants and members:
            return show(value._get(members[0]), indent, depth)
        opening, closing = f"{value._type.name}(", ")"
    else:
        return repr(value)
    if not depth:
        return f"{opening}...{closing}"

    def items(inner: str | None) -> list[str]:
        return [_show_member(value, member, inner, depth - 1) for member in members] + more

    line = opening + ", ".join(items(None)) + closing
    if indent is None or len(indent + line) <= _LINE_WIDTH:
        return line
    inner = indent + "    "
    return f"{opening}\n" + "".join(f"{inner}{item},\n" for item in items(inner)) + indent + closing


def _show_member(whole: View, member: Member, indent: str | None, depth: int) -> str:
    try:
        text = show(whole._get(member), indent, depth)
    except (AddressError, SymbolError):
        text = _UNREADABLE
    is_positional = not member.name or member.name.removeprefix("__").isdigit()
    return text if is_positional else f"{member.name}={text}"
