"""The types of a program's variables, as its source declares them."""

import difflib
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

from gbaemu._base.errors import SymbolError

_FLOATS = {2: "<e", 4: "<f", 8: "<d"}


class Bits(NamedTuple):
    """A bit-field: `width` bits, from bit `shift` of its first byte on."""

    shift: int
    width: int

    @property
    def size(self) -> int:
        """How many bytes it touches."""
        return (self.shift + self.width + 7) // 8

    @property
    def mask(self) -> int:
        """Its bits within those bytes."""
        return (1 << self.width) - 1 << self.shift


@dataclass(eq=False)
class Type:
    """A type of which no more is known, such as void, and the base of the others."""

    name: str
    size: int

    def __str__(self) -> str:
        return self.name or "an unnamed struct"

    @property
    def alignment(self) -> int:
        """The multiple that its address is."""
        return min(self.size, 8) or 1


@dataclass(eq=False)
class NumberType(Type):
    """An integer, a float or a bool. `kind` is NumPy's letter for it."""

    kind: str

    def decode(self, raw: int, bits: Bits | None = None) -> Any:
        """Return the value, given its bytes as an unsigned number."""
        if self.kind == "f":
            return struct.unpack(_FLOATS[self.size], raw.to_bytes(self.size, "little"))[0]
        shift, width = bits or (0, 8 * self.size)
        value = raw >> shift & (1 << width) - 1
        if self.kind == "b" and value <= 1:
            return bool(value)
        return value - (1 << width) if self.kind == "i" and value >> width - 1 else value

    def encode(self, value: Any, bits: Bits | None = None) -> int:
        """Return the bytes of a value as an unsigned number."""
        if self.kind == "f":
            try:
                return int.from_bytes(struct.pack(_FLOATS[self.size], value), "little")
            except struct.error:
                raise TypeError(f"{self} takes a number, not {type(value).__name__}") from None
            except OverflowError:
                raise ValueError(f"{self} cannot hold {value}") from None
        if not hasattr(value, "__index__"):
            raise TypeError(f"{self} takes an integer, not {type(value).__name__}")
        shift, width = bits or (0, 8 * self.size)
        low = -(1 << width - 1) if self.kind == "i" else 0
        high = 1 if self.kind == "b" else low + (1 << width) - 1
        if not low <= value <= high:
            what = f"a bit-field of {width} bits" if bits else self
            raise ValueError(f"{what} holds from {low} to {high}, not {value}")
        return int(value) % (1 << width) << shift


class GuestEnum(IntEnum):
    """An enum of the guest. As in C, it can also hold a number that has no name."""

    @classmethod
    def _missing_(cls, value: Any) -> Self:
        member = int.__new__(cls, value)
        member._name_, member._value_ = str(value), value
        return member

    def __repr__(self) -> str:
        named = self.name in type(self).__members__
        return super().__repr__() if named else f"<{type(self).__name__}: {self.value}>"

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return int, (int(self),)  # another process does not have the class


@dataclass(eq=False)
class EnumType(NumberType):
    """An enum, with the values of its names."""

    values: dict[str, int]

    @cached_property
    def _class(self) -> Any:
        # Python keeps names like _this_ and "mro" for itself.
        names = {
            name: NumberType.decode(self, value % (1 << 8 * self.size))
            for name, value in self.values.items()
            if name.isidentifier() and name != "mro" and not name[0] == name[-1] == "_"
        }
        make: Any = GuestEnum
        return make(self.name.replace("\0", ""), names) if names else int

    def decode(self, raw: int, bits: Bits | None = None) -> Any:
        """Return a member of an `IntEnum`."""
        return self._class(super().decode(raw, bits))

    def encode(self, value: Any, bits: Bits | None = None) -> int:
        """It takes a name too."""
        if isinstance(value, str):
            if value not in self.values:
                raise ValueError(f"{self} has no {value!r}: it has {', '.join(self.values)}")
            value = super().decode(self.values[value] % (1 << 8 * self.size))
        return super().encode(value, bits)


@dataclass(eq=False)
class PointerType(Type):
    """A pointer, or a reference of C++."""

    _target: Callable[[], Type]
    is_reference: bool

    @cached_property
    def target(self) -> Type:
        """What it points to."""
        return self._target()

    def __str__(self) -> str:
        inner = "pointer" if isinstance(self.target, PointerType | ArrayType) else self.target
        return self.name or f"{inner} {'&' if self.is_reference else '*'}"


@dataclass(eq=False)
class ArrayType(Type):
    """An array. `count` is None if the source does not give it."""

    element: Type
    count: int | None

    @classmethod
    def of(cls, element: Type, count: int | None) -> Self:
        """Return the type of `count` elements."""
        return cls("", element.size * (count or 0), element, count)

    def __str__(self) -> str:
        name, bracket, axes = str(self.element).partition("[")
        return f"{name}[{self.count or ''}]{bracket}{axes}"

    @property
    def alignment(self) -> int:
        """That of its elements."""
        return self.element.alignment


class Member(NamedTuple):
    """A member of a struct. A base class and an anonymous union have no name."""

    name: str
    type: Type
    offset: int
    bits: Bits | None = None


class Layout(NamedTuple):
    """The members of a struct. An enum of Rust has `variants`, by the value of its `selector`."""

    members: list[Member]
    selector: Member | None
    variants: dict[int | None, Member]
    is_plain: Callable[[], bool]  # whether a call passes the struct itself, and not its address


@dataclass(eq=False)
class RecordType(Type):
    """A struct, class or union."""

    _layout: Callable[[], Layout]

    @cached_property
    def layout(self) -> Layout:
        """Its members as they are declared."""
        return self._layout()

    def _flattened(self, offset: int, path: tuple[Type, ...]) -> Iterator[Member]:
        for member in [*self.layout.members, *self.layout.variants.values()]:
            if member.name:
                yield member._replace(offset=offset + member.offset)
            elif isinstance(member.type, RecordType) and member.type not in path:
                yield from member.type._flattened(offset + member.offset, (*path, member.type))

    @cached_property
    def members(self) -> dict[str, Member]:
        """All that can be named, with those of base classes and anonymous unions."""
        return {member.name: member for member in self._flattened(0, (self,))}

    def member(self, name: str) -> Member:
        """Return a member, or raise `SymbolError`. Those of a tuple of Rust are numbered."""
        if found := self.members.get(name) or self.members.get(f"__{name}"):
            return found
        near = difflib.get_close_matches(name, self.members)
        hint = f"did you mean {near[0]!r}?" if near else f"it has {', '.join(self.members)[:500]}"
        raise SymbolError(f"{self} has no member {name!r}: {hint}")

    @property
    def wrapped_array(self) -> Member | None:
        """Its only member if that is an array, as in std::array, which is indexed like one."""
        members = list(self.members.values())
        return members[0] if len(members) == 1 and isinstance(members[0].type, ArrayType) else None

    @property
    def alignment(self) -> int:
        """That of its most demanding member."""
        return max((member.type.alignment for member in self.members.values()), default=1)
