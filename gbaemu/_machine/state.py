"""States, and the envelope of their files (docs/formats.md). The fields inside are the core's."""

import hashlib
import os
import struct
import sys
import zlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gbaemu import _core
from gbaemu._base.errors import StateError
from gbaemu._base.file_kinds import STATE_MAGIC, Kind, identify_content
from gbaemu._base.files import StrPath, read_bytes, write_atomically
from gbaemu._base.memory_map import ALL_RAM
from gbaemu._cartridge import live_patches
from gbaemu._cartridge.save_files import Ancestry, descend
from gbaemu._machine.bios import BIOS_SIZE, Bios, bios_image, builtin_bios

if TYPE_CHECKING:
    from gbaemu._gba import GBA

MAGIC = STATE_MAGIC
VERSION = 2
_UNPATCHED_VERSION = 1  # only a state with patches would go on wrongly in a reader of this one
SIZE_LIMIT = 8 << 20  # of a file, and of what it unpacks to; ours take 0.7 MiB, and 5 for patches

_HEADER = struct.Struct("<8sII")  # magic, version, the file's size
_CHECKSUM = struct.Struct("<I")
_IDENTITY = struct.Struct("<20s20s?")  # the ROM's and the BIOS's SHA-1, whether the BIOS follows
_PATCHES_FIELD = b"\x0brom.patches\x01"  # its name and its width. It comes first, or not at all
_COUNT = struct.Struct("<I")

_OTHER_EMULATORS = {
    b"\x1f\x8b": "a gzip file, perhaps a state of VisualBoyAdvance",
    b"PK\x03\x04": "a zip file, perhaps a state of BizHawk",
    b"#RZIPv": "a state of RetroArch",
}


@final
class State(_core.Snapshot):
    """A machine at one instant. It is immutable and picklable; `bytes(state)` is its file.

    Get one from `GBA.save_state()`. `State(source)` reads a state file's path or content.
    """

    __module__ = "gbaemu"
    __slots__ = ("__weakref__", "_digest", "_on_serialized")
    _digest: str
    _on_serialized: tuple[Callable[["State"], None], ...]

    def __new__(cls, source: "StateSource") -> "State":
        return read_state(source)

    @property
    def digest(self) -> str:
        """A hash of all that the guest can observe, comparable within one version of gbaemu."""
        if not hasattr(self, "_digest"):
            self._digest = hashlib.sha256(_fields_of(self, False)).hexdigest()
        return self._digest

    def save(self, path: StrPath) -> None:
        """Write the state file, atomically."""
        write_atomically(path, bytes(self), Kind.STATE)

    def __bytes__(self) -> bytes:
        return seal(content_of(self), VERSION if self._patches else _UNPATCHED_VERSION)

    def __reduce__(self) -> tuple[type["State"], tuple[bytes]]:
        return State, (bytes(self),)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<State at frame {self.frame_count} of ROM {self.rom_sha1[:8]}>"


StateSource = State | StrPath | bytes | bytearray | memoryview

_core.bind(State=State, StateError=StateError)


def bios_sha1(state: State) -> str:
    """Return the hash of the BIOS that the state was made with."""
    return state._bios if isinstance(state._bios, str) else state._bios.sha1


def content_of(state: State) -> bytes:
    """Return what a state's file holds inside its envelope."""
    for callback in getattr(state, "_on_serialized", ()):
        callback(state)
    bios = state._bios
    carried = bytes(bios) if isinstance(bios, Bios) and bios.builtin else b""
    hashes = bytes.fromhex(state.rom_sha1), bytes.fromhex(bios_sha1(state))
    return _IDENTITY.pack(*hashes, bool(carried)) + carried + _fields_of(state, True)


def _fields_of(state: State, with_output: bool) -> bytes:
    patches = state._patches
    field = patches and _PATCHES_FIELD + _COUNT.pack(len(patches)) + patches
    return field + state._encode(with_output)


def _take_patches(fields: bytes) -> tuple[bytes, bytes]:
    """Return the records of the patches, and the fields that are the core's."""
    if not fields.startswith(_PATCHES_FIELD):
        return b"", fields
    start = len(_PATCHES_FIELD) + _COUNT.size
    end = start + int.from_bytes(fields[len(_PATCHES_FIELD) : start], "little")
    if end > len(fields) or not live_patches.are_valid(fields[start:end]):
        raise StateError("the state is damaged: its field rom.patches is cut short or out of order")
    return fields[start:end], fields[end:]


def when_serialized(state: State, callback: Callable[[State], None]) -> None:
    """Call `callback(state)` whenever the state goes into a file or a pickle."""
    state._on_serialized = (*getattr(state, "_on_serialized", ()), callback)


def memories_of(state: State) -> list[bytes]:
    """Return the five RAMs in a state."""
    machine = _blank_machine()
    machine._restore(state)
    return [machine._read(*region) for region in ALL_RAM]


def chip_of(state: State) -> bytes:
    """Return the content of the save chip in a state."""
    machine = _blank_machine()
    machine._restore(state)
    return machine._cart_save()


def _blank_machine() -> _core.Machine:
    blank = _core.Machine()
    blank._power_on(_core.Image(bytes(BIOS_SIZE)), builtin_bios(), False)
    return blank


def check_pickle_version(pickled: dict[str, Any], newest: int, kind: str) -> None:
    """Refuse the pickled dictionary of a later release."""
    if pickled["version"] > newest:
        raise StateError(
            f"this {kind} was pickled by a newer gbaemu: its version is {pickled['version']}, and "
            f"this one reads up to {newest}"
        )


def seal(content: bytes, version: int = _UNPATCHED_VERSION) -> bytes:
    """Return the file that holds `content`."""
    body = zlib.compress(content, 3)
    data = _HEADER.pack(MAGIC, version, _HEADER.size + len(body) + _CHECKSUM.size) + body
    return data + _CHECKSUM.pack(zlib.crc32(data))


def unseal(data: bytes) -> bytes:
    """Return the content of a file, once its envelope has been checked."""
    if not data:
        raise StateError("the state is empty")
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise StateError(_describe_foreign(data))
    if len(data) < _HEADER.size + _CHECKSUM.size:
        raise StateError(f"the state is truncated: it has only {len(data)} bytes")
    _, version, size = _HEADER.unpack_from(data)
    if len(data) < size:
        raise StateError(f"the state is truncated: it has {len(data):,} of {size:,} bytes")
    if len(data) > size:
        raise StateError(f"the state is damaged: it has {len(data):,} bytes instead of {size:,}")
    sealed, checksum = data[: -_CHECKSUM.size], data[-_CHECKSUM.size :]
    if checksum != _CHECKSUM.pack(zlib.crc32(sealed)):
        raise StateError("the state is damaged: its checksum does not match")
    if version > VERSION:
        raise StateError(
            f"the state is from a newer gbaemu: its format is version {version}, and this one "
            f"reads up to {VERSION}"
        )
    stream = zlib.decompressobj()
    try:
        content = stream.decompress(sealed[_HEADER.size :], SIZE_LIMIT)
    except zlib.error as error:
        raise StateError(f"the state is damaged: {error}") from None
    if not stream.eof:
        raise StateError(
            f"the state is damaged: it does not end within the limit of {SIZE_LIMIT:,} bytes"
        )
    return content


def _describe_foreign(data: bytes) -> str:
    found = identify_content(data)
    kind = next((kind for start, kind in _OTHER_EMULATORS.items() if data.startswith(start)), "")
    if found and found.kind is Kind.FOREIGN_STATE:
        kind = found.description
    if kind:
        return (
            f"not a gbaemu state, but {kind}. Of other emulators, only mGBA's states load: "
            "save in the game, and pass its .sav file as save= or --save"
        )
    if found:
        return f"not a gbaemu state, but {found.description}"
    return (
        f"not a gbaemu state: it begins with {data[: len(MAGIC)]!r} instead of {MAGIC!r}, so it is "
        "damaged or of another emulator. A battery save goes to save= or --save"
    )


class Fields:
    """A state's named fields as arrays, to change and to make another state of."""

    def __init__(self, state: State) -> None:
        self._of = state
        self._arrays: dict[str, NDArray[Any]] = {}
        data, at = bytearray(state._encode(True)), 0
        while at < len(data):
            name, width, count = struct.unpack_from(f"<x{data[at]}sBI", data, at)
            at += len(name) + 6
            self._arrays[name.decode()] = np.frombuffer(data, f"<u{width}", count, at)
            at += width * count

    def array(self, name: str) -> NDArray[Any]:
        """Return a field, to change in place."""
        return self._arrays[name]

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        self._arrays[name][:] = value

    def add(self, name: str, array: NDArray[Any]) -> None:
        """Add a field that only some states have."""
        self._arrays[name] = array

    def state(self) -> State:
        """Return the state that has these fields, once the core has checked them."""
        data = b"".join(
            struct.pack(f"<B{len(name)}sBI", len(name), name.encode(), array.itemsize, array.size)
            + array.tobytes()
            for name, array in self._arrays.items()
        )
        blank = _blank_machine()
        of = self._of
        return _core.decode_state(blank, blank, data, of.rom_sha1, of._bios, of._patches)


def _import(data: bytes, loader: "GBA | None", check_rom: bool) -> State | None:
    """Return the state if it is mGBA's."""
    from gbaemu._machine.mgba import file, hardware

    if (foreign := file.parse(data)) and loader is None:
        raise StateError(
            "not a gbaemu state, but one of mGBA, which needs its ROM: give it to load_state(), "
            "and then take save_state()"
        )
    return hardware.convert(foreign, loader, check_rom) if foreign and loader else None


def _decode(data: bytes, loader: "GBA | None", check_rom: bool) -> State:
    if not data.startswith(MAGIC) and (imported := _import(data, loader, check_rom)):
        return imported
    return states_of()(unseal(data))


def states_of() -> Callable[[bytes], State]:
    """Return the inverse of `content_of`, which is quicker if it is used many times."""
    # Fields that a file lacks come from this machine, so never from the one that loads it.
    defaults, scratch = _blank_machine(), _blank_machine()
    known = b"", Ancestry()

    def decode(content: bytes) -> State:
        nonlocal known
        rom_sha1, bios, fields = _split(content)
        patches, fields = _take_patches(fields)
        state = _core.decode_state(defaults, scratch, fields, rom_sha1, bios, patches)
        if (chip := scratch._cart_save()) != known[0] or not known[1]:
            known = chip, descend((), chip)
        state._save_ancestry = known[1]
        return state

    return decode


def _split(content: bytes) -> tuple[str, Bios | str, bytes]:
    if len(content) < _IDENTITY.size:
        raise StateError("the state is damaged: it names no ROM")
    rom_hash, bios_hash, carried = _IDENTITY.unpack_from(content)
    bios: Bios | str = bios_hash.hex()
    fields_at = _IDENTITY.size + carried * BIOS_SIZE
    if len(content) < fields_at:
        raise StateError("the state is damaged: its BIOS is cut short")
    if carried:
        bios = bios_image(content[_IDENTITY.size : fields_at], True)
    return sys.intern(rom_hash.hex()), bios, content[fields_at:]


def read_state(source: StateSource, loader: "GBA | None" = None, check_rom: bool = True) -> State:
    """Return the state that `load_state` was given. One of mGBA needs the machine that loads it."""
    if isinstance(source, State):
        return source
    if isinstance(source, bytes | bytearray | memoryview):
        return _decode(bytes(source), loader, check_rom)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"a state must be a State, a path or bytes, not {type(source).__name__}")
    data = read_bytes(source, SIZE_LIMIT, StateError)
    try:
        return _decode(data, loader, check_rom)
    except StateError as error:
        error.args = (f"{os.fspath(source)}: {error.args[0]}",)
        raise
