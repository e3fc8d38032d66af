"""From the file that a user has to the bytes that the machine runs."""

import hashlib
import os
import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gbaemu import _core
from gbaemu._base.errors import PatchError, RomError
from gbaemu._base.file_kinds import (
    HEAD_SIZE,
    Identity,
    Kind,
    has_size_of_a_save,
    identify_content,
    is_text,
    kind_by_name,
    starts_like_a_rom,
)
from gbaemu._cartridge.archives import GZIP_MAGIC, ZIP_MAGIC, unpack
from gbaemu._cartridge.elf import ELF_MAGIC, compare_with_elf, image_from_elf
from gbaemu._cartridge.header import HEADER_SIZE, Header, has_header, parse_header
from gbaemu._cartridge.multiboot import is_multiboot
from gbaemu._cartridge.patches import PATCH_LIMIT, apply_patch
from gbaemu._cartridge.sources import (
    MULTIBOOT_LIMIT,
    ROM_LIMIT,
    Source,
    describe,
    note_source,
    read_source,
)

# Of an archive, or of an ELF file with its debugging information.
FILE_LIMIT = 256 << 20
_SAMPLE_STRIDE = 1021

_ADVICE = {
    Kind.PATCH: "give the game as the ROM, and this among its patches",
    Kind.SAVE: "give the game as the ROM, and this as its save",
    Kind.STATE: "give the game as the ROM, and then load this state",
    Kind.ARCHIVE: "unpack it first, unless it is one zip or gzip around the ROM",
}

RomSource = Source | None
PatchSources = Source | Iterable[Source] | None


class _Content:
    """A ROM's bytes and the code decoded from them, which all machines that run them share."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @cached_property
    def image(self) -> _core.Image:
        return _core.Image(self.data)


_in_use: weakref.WeakValueDictionary[tuple[int, bytes], _Content] = weakref.WeakValueDictionary()


def _shared(data: bytes) -> _Content:
    key = len(data), data[::_SAMPLE_STRIDE]  # a sample, since hashing 32 MiB takes a while
    content = _in_use.get(key)
    if content is None or content.data != data:
        content = _in_use[key] = _Content(data)
    return content


@dataclass(frozen=True)
class Rom:
    """A ROM image after unpacking and patching, and where it came from."""

    data: bytes = field(repr=False)
    multiboot: bool = False
    path: Path | None = None
    elf: bytes | None = field(default=None, repr=False)
    unpatched: bytes | None = field(default=None, repr=False)
    _content: _Content = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        content = _shared(self.data)
        if self.unpatched is self.data:
            object.__setattr__(self, "unpatched", content.data)
        object.__setattr__(self, "data", content.data)
        object.__setattr__(self, "_content", content)

    @property
    def image(self) -> _core.Image:
        """The ROM as the core takes it."""
        return self._content.image

    @cached_property
    def sha1(self) -> str:
        """Computed on demand: for a large ROM it takes longer than making the machine."""
        return hashlib.sha1(self.data, usedforsecurity=False).hexdigest()

    @property
    def header(self) -> Header:
        """The title, game code and the like."""
        return parse_header(self.data)

    def differs_from(self, elf: Path) -> str:
        """Return how an ELF file's program differs from it, patched or not; "" if it does not."""
        difference = compare_with_elf(self.data, elf)
        return difference and compare_with_elf(self.unpatched or self.data, elf)


def load_rom(source: RomSource, patches: PatchSources = ()) -> Rom:
    """Read a ROM in any of its forms, and apply `patches` in order. None is an empty slot."""
    if source is None:
        if list(_as_sequence(patches)):
            raise ValueError("a machine without a cartridge has no ROM to patch")
        return Rom(b"", multiboot=True)
    name = describe(source, "ROM")
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    if path is not None and (size := path.stat().st_size) > ROM_LIMIT and not _holds_a_rom(path):
        raise _too_large(name, size)
    data, inner_name = unpack(read_source(source, "ROM", FILE_LIMIT, RomError), name)

    _refuse_other_kinds(data, name, inner_name)
    elf = data if data.startswith(ELF_MAGIC) else None
    if elf is not None:
        data, multiboot = image_from_elf(elf, name)
    else:
        multiboot = inner_name.lower().endswith((".mb", ".mb.gba")) or is_multiboot(data)
    if not data:
        raise RomError(f"{name} is empty")
    if len(data) > ROM_LIMIT:
        raise _too_large(name, len(data))

    unpatched = data
    for number, patch in enumerate(_as_sequence(patches), 1):
        content = read_source(patch, "patch", PATCH_LIMIT, PatchError)
        data = apply_patch(data, content, describe(patch, f"patch in position {number}"))
        note_source(patch, Kind.PATCH)
    if multiboot and len(data) > MULTIBOOT_LIMIT:
        raise RomError(f"{name} has {len(data):,} bytes, but a multiboot image has 256 KiB at most")
    note_source(source, Kind.ROM)
    return Rom(data, multiboot, path, elf, unpatched)


def _refuse_other_kinds(data: bytes, name: str, file_name: str) -> None:
    """Say what a file is, if that is plainly not a ROM. Any bytes would run, to no purpose."""
    found = identify_content(data[:HEAD_SIZE])
    if found is None and not has_header(data):
        found = _guess_kind(data, file_name)
    if found and found.kind is not Kind.ROM:
        advice = _ADVICE.get(found.kind, "")
        raise RomError(f"{name} is {found.description}, not a ROM{advice and ': '}{advice}")


def _guess_kind(data: bytes, file_name: str) -> Identity | None:
    """Tell text and raw saves, which have no signature, from a program without a header."""
    head, named = data[:HEAD_SIZE], kind_by_name(file_name)
    if named in (Kind.SAVE, Kind.FOREIGN_STATE):
        return Identity(named, named.value)
    # Most ARM instructions are unconditional, which makes their last byte 0xE-.
    unconditional = sum(byte >> 4 == 0xE for byte in head[3:16:4])
    if starts_like_a_rom(head) or unconditional > 1:
        return None
    if is_text(head) and (named is not None or len(head) >= HEADER_SIZE):
        return Identity(Kind.OTHER, f"a text file that begins with {head[:30]!r}")
    if has_size_of_a_save(len(data)) and any(head) and not is_text(head):
        return Identity(Kind.SAVE, "probably a battery save")
    return None


def _holds_a_rom(path: Path) -> bool:
    """Whether the file is of a kind that may be larger than the ROM inside it."""
    with path.open("rb") as file:
        return file.read(4).startswith((ELF_MAGIC, GZIP_MAGIC, ZIP_MAGIC))


def _too_large(name: str, size: int) -> RomError:
    return RomError(f"{name} has {size:,} bytes, but a ROM has 32 MiB ({ROM_LIMIT:,}) at most")


def _as_sequence(patches: PatchSources) -> Iterable[Source]:
    if isinstance(patches, str | os.PathLike | bytes | bytearray | memoryview):
        return [patches]
    return () if patches is None else patches
