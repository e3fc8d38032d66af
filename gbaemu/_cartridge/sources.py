"""What ROMs, patches and saves have in common: each is given as a path or as bytes."""

import os
from pathlib import Path

from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, note_input, read_bytes
from gbaemu._base.memory_map import EWRAM, ROM

ROM_LIMIT = ROM.size
MULTIBOOT_LIMIT = EWRAM.size

Source = StrPath | bytes | bytearray | memoryview


def describe(source: object, kind: str) -> str:
    """Return what to call the source in a message."""
    return str(source) if isinstance(source, str | os.PathLike) else f"the {kind}"


def note_source(source: object, kind: Kind) -> None:
    """Protect the source's file, if it has one, from being replaced by another kind."""
    if isinstance(source, str | os.PathLike):
        note_input(source, kind)


def read_source(source: Source, kind: str, limit: int, error: type[Exception]) -> bytes:
    """Return the source's content, or raise `error` if it has more than `limit` bytes."""
    if isinstance(source, str | os.PathLike):
        size = Path(source).stat().st_size  # 0 for a pipe
        if size > limit:
            raise error(f"{source} has {size:,} bytes, more than the limit of {limit:,}")
        # Reading reserves memory for as much as it asks for.
        return read_bytes(source, size or limit, error)
    if not isinstance(source, bytes | bytearray | memoryview):
        raise TypeError(f"a {kind} is a path or bytes, not {type(source).__name__}")
    if memoryview(source).nbytes > limit:
        raise error(f"the {kind} is larger than the limit of {limit:,} bytes")
    return bytes(source)
