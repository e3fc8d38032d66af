"""The state of a whole link, and its file (docs/formats.md)."""

from __future__ import annotations

import hashlib
import os
import struct
import zlib
from collections.abc import Callable, Sequence
from typing import Self, final

from gbaemu import _core
from gbaemu._base.errors import StateError
from gbaemu._base.file_kinds import LINK_STATE_MAGIC, Kind, identify_content
from gbaemu._base.files import StrPath, read_bytes, write_atomically
from gbaemu._machine.state import SIZE_LIMIT, State

FEWEST_MACHINES, MOST_MACHINES = 2, 4
CABLE = struct.Struct("<6q" + "4q" * MOST_MACHINES)  # see gba_cable_save

_VERSION = 1
_HEADER = struct.Struct("<8sII")  # magic, version, the number of machines
_WORD = struct.Struct("<I")
_FRAME_COUNT, _FIRST_PLUG, _PLUG_FIELDS = 4, 6, 4  # among the cable's fields


@final
class LinkState:
    """Linked machines and their cable at one instant. It is immutable and picklable.

    Get one from `Link.save_state()`. `LinkState(source)` reads a file's path or content, and
    `bytes(state)` is that content.
    """

    __module__ = "gbaemu"
    __slots__ = ("__weakref__", "_cable", "_machines")
    _cable: bytes
    _machines: tuple[State, ...]

    def __new__(cls, source: LinkStateSource) -> LinkState:
        if isinstance(source, LinkState):
            return source
        if isinstance(source, bytes | bytearray | memoryview):
            return _decode(bytes(source))
        if isinstance(source, State):
            raise StateError("this is the state of one machine: load it into that, as in link[0]")
        if not isinstance(source, str | os.PathLike):
            kind = type(source).__name__
            raise TypeError(f"a link's state must be a LinkState, a path or bytes, not {kind}")
        data = read_bytes(source, MOST_MACHINES * SIZE_LIMIT, StateError)
        try:
            return _decode(data)
        except StateError as error:
            raise StateError(f"{os.fspath(source)}: {error}") from None

    @property
    def machines(self) -> tuple[State, ...]:
        """Each machine's state. One that is loaded alone goes on as if the cable were pulled."""
        return self._machines

    @property
    def frame_count(self) -> int:
        """The link's frame count."""
        return int(CABLE.unpack(self._cable)[_FRAME_COUNT])

    @property
    def digest(self) -> str:
        """A hash of all that the guests can observe, comparable within one version of gbaemu."""
        digests = "".join(state.digest for state in self._machines)
        return hashlib.sha256(self._cable + digests.encode()).hexdigest()

    def save(self, path: StrPath) -> None:
        """Write the state file, atomically."""
        write_atomically(path, bytes(self), Kind.STATE)

    def __bytes__(self) -> bytes:
        data = _HEADER.pack(LINK_STATE_MAGIC, _VERSION, len(self._machines)) + self._cable
        for file in map(bytes, self._machines):
            data += _WORD.pack(len(file)) + file
        return data + _WORD.pack(zlib.crc32(data))

    def __reduce__(self) -> tuple[Callable[[bytes], LinkState], tuple[bytes]]:
        return LinkState, (bytes(self),)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<LinkState of {len(self._machines)} machines at frame {self.frame_count}>"


LinkStateSource = LinkState | StrPath | bytes | bytearray | memoryview


def plugs_in_use(cable: bytes) -> int:
    """Return how many machines the cable's fields are for. Only an empty plug has all zeros."""
    fields = CABLE.unpack(cable)
    firsts = range(_FIRST_PLUG, len(fields), _PLUG_FIELDS)
    return sum(any(fields[first : first + _PLUG_FIELDS]) for first in firsts)


def assemble(cable: bytes, machines: Sequence[State]) -> LinkState:
    """Return the state that has these parts, if they can be one."""
    count = len(machines)
    if not (FEWEST_MACHINES <= count <= MOST_MACHINES and _core.check_cable(cable, count)):
        raise StateError("the link's state is damaged: no cable can be as it says")
    state = object.__new__(LinkState)
    state._cable, state._machines = cable, tuple(machines)
    return state


def _decode(data: bytes) -> LinkState:
    if not data.startswith(LINK_STATE_MAGIC):
        found = identify_content(data)
        if found and found.kind is Kind.STATE:
            raise StateError("this is the state of one machine, not of a link")
        what = f"but {found.description}" if found else f"as it begins with {data[:8]!r}"
        raise StateError(f"not the state of a link, {what}")
    body, checksum = data[: -_WORD.size], data[-_WORD.size :]
    if len(body) < _HEADER.size or checksum != _WORD.pack(zlib.crc32(body)):
        raise StateError("the link's state is cut off or damaged: its checksum does not match")
    _, version, count = _HEADER.unpack_from(body)
    if version > _VERSION:
        raise StateError(
            f"the link's state is from a newer gbaemu: its format is version {version}, and this "
            f"one reads up to {_VERSION}"
        )
    offset = _HEADER.size + CABLE.size
    machines = []
    for _ in range(min(count, MOST_MACHINES + 1)):
        start = offset + _WORD.size
        offset = start + int.from_bytes(body[offset:start], "little")
        machines.append(State(body[start:offset]))
    return assemble(body[_HEADER.size : _HEADER.size + CABLE.size], machines)
