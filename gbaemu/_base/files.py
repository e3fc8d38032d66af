"""Reading files within a limit, and writing them so that nothing of the user's is lost.

Every writer goes through `replacing`. It leaves the old file whole if the new one fails, and it
never replaces a ROM, a save, a state or another input with a file of another kind.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import webencodings

from gbaemu._base.file_kinds import HEAD_SIZE, Identity, Kind, identify

StrPath = str | os.PathLike[str]

_MOST_REMEMBERED = 10_000
# What the files that this process has read turned out to be, whatever they look like.
_inputs: dict[tuple[int, ...], Kind] = {}


def _version_of(path: StrPath) -> tuple[int, ...]:
    """Return what is the same for every name of a file, until its content changes."""
    status = Path(path).stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def note_input(path: StrPath, kind: Kind) -> None:
    """Remember that a file has served as `kind`, so that no other kind replaces it."""
    if len(_inputs) >= _MOST_REMEMBERED:
        _inputs.pop(next(iter(_inputs)), None)
    with suppress(OSError):
        _inputs[_version_of(path)] = kind


def read_bytes(path: StrPath, limit: int, error: type[Exception] = ValueError) -> bytes:
    """Return the file's content, or raise `error` if it has more than `limit` bytes."""
    with Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe
        # read() sets aside all that it is asked for, which takes time on Windows.
        data = b"" if size > limit else file.read((size or limit) + 1)
        if size and len(data) > size:  # it is growing
            data += file.read(limit + 1 - len(data))
    if max(size, len(data)) > limit:
        raise error(f"{path} is larger than the limit of {limit:,} bytes")
    return data


def read_text(path: StrPath, limit: int, error: type[Exception] = ValueError) -> str:
    """Return the text of a file, as `decode_text` reads it."""
    return decode_text(read_bytes(path, limit, error))


def decode_text(data: bytes) -> str:
    """Return the text of a file in UTF-8, or in UTF-16 as Windows saves it.

    Bytes of another encoding, which turn up in comments and paths, become U+FFFD.
    """
    return webencodings.decode(data, "utf-8")[0]


def check_writable(path: StrPath, kind: Kind) -> Path:
    """Raise now what writing a file of `kind` would plainly raise later, or return its place."""
    target = Path(path).resolve()  # through a symbolic link, which stays one
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if target.exists() and not target.is_file():  # replacing /dev/null would destroy it
        raise OSError(f"cannot write {path}: it is not an ordinary file")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"cannot write {path}: the folder {target.parent} is read-only")
    if target.exists():
        if not os.access(target, os.W_OK):  # which a rename would not heed
            raise PermissionError(f"cannot write {path}: it is read-only")
        old = _identify_file(target)
        if old and old.kind.precious and old.kind is not kind:
            raise FileExistsError(
                f"cannot write {kind.value} to {path}: that would overwrite {old.description}. "
                "Choose another name, or delete the file first"
            )
    return target


def _identify_file(path: Path) -> Identity | None:
    if kind := _inputs.get(_version_of(path)):
        return Identity(kind, kind.value)
    with path.open("rb") as file:
        head = file.read(HEAD_SIZE)
    return identify(head, path.stat().st_size, path.name) if head else None


@contextmanager
def naming(path: StrPath) -> Iterator[None]:
    """Make the system's errors in the block name the user's file, and not a temporary one."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


@contextmanager
def replacing(path: StrPath, kind: Kind) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which takes the place of `path` on success."""
    target = check_writable(path, kind)
    temporary = target.with_name(f".gbaemu-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        with naming(path):
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomically(path: StrPath, data: bytes, kind: Kind) -> None:
    """Replace the file at `path` with `data`, or leave it as it was."""
    with replacing(path, kind) as temporary:
        temporary.write_bytes(data)
