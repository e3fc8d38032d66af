"""BIOS images: the built-in one, those that state files carry, and a user's own."""

import functools
import hashlib
import os

from gbaemu import _core
from gbaemu._base.errors import RomError
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, note_input
from gbaemu._base.memory_map import BIOS
from gbaemu._base.paths import BUILTIN_BIOS

BIOS_SIZE = BIOS.size

BiosSource = StrPath | bytes | bytearray | memoryview


class Bios(_core.Image):
    """An image that state files carry if it is built in, and otherwise name by its hash."""

    builtin: bool
    sha1: str


@functools.lru_cache(maxsize=8)
def bios_image(data: bytes, builtin: bool) -> Bios:
    """Return an image that machines and states share, and with it the code decoded from it."""
    bios = Bios(data)
    bios.builtin = builtin
    bios.sha1 = hashlib.sha1(data, usedforsecurity=False).hexdigest()
    return bios


@functools.cache
def builtin_bios() -> Bios:
    """Return this version's own BIOS."""
    return bios_image(BUILTIN_BIOS.read_bytes(), True)


def load_bios(source: BiosSource | None) -> Bios:
    """Return the BIOS for the constructor's `bios=`."""
    if source is None:
        return builtin_bios()
    if isinstance(source, bytes | bytearray | memoryview):
        name, data = "this one", bytes(source)
        size = len(data)
    elif isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:  # noqa: PTH123
            name, data = os.fspath(source), file.read(BIOS_SIZE + 1)
            size = max(len(data), os.fstat(file.fileno()).st_size)
    else:
        raise TypeError(f"bios must be a path or bytes, not {type(source).__name__}")
    if size != BIOS_SIZE:
        raise RomError(f"a GBA BIOS has {BIOS_SIZE:,} bytes (16 KiB), but {name} has {size:,}")
    if isinstance(source, str | os.PathLike):
        note_input(source, Kind.BIOS)
    return bios_image(data, False)
