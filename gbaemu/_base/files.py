"""Reading files within a limit, and writing them so that a crash leaves the old file whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import webencodings

StrPath = str | os.PathLike[str]


def read_bytes(path: StrPath, limit: int, error: type[Exception] = ValueError) -> bytes:
    """Return the file's content, or raise `error` if it has more than `limit` bytes."""
    with Path(path).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise error(f"{path} is larger than the limit of {limit:,} bytes")
    return data


def read_text(path: StrPath, limit: int, error: type[Exception] = ValueError) -> str:
    """Return the text of a file in UTF-8, or in UTF-16 as Windows saves it.

    Bytes of another encoding, which turn up in comments and paths, become U+FFFD.
    """
    return webencodings.decode(read_bytes(path, limit, error), "utf-8")[0]


def check_writable(path: StrPath) -> Path:
    """Raise now what writing to `path` would plainly raise later, or return its real place."""
    target = Path(path).resolve()  # through a symbolic link, which stays one
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if target.exists() and not target.is_file():  # replacing /dev/null would destroy it
        raise OSError(f"cannot write {path}: it is not an ordinary file")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"cannot write {path}: the folder {target.parent} is read-only")
    return target


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which takes the place of `path` on success."""
    target = check_writable(path)
    temporary = target.with_name(f".gbaemu-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: StrPath, data: bytes) -> None:
    """Replace the file at `path` with `data`, or leave it as it was."""
    with replacing(path) as temporary:
        temporary.write_bytes(data)
