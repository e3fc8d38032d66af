"""Writing a battery save over a file without losing the progress that the file holds.

A machine knows the ancestry of its chip: the fingerprints of the saves that it was loaded from or
written to. States carry it along, so loading an older one forgets the saves that came after it.
A file among the ancestors can go, since the game went on from it. Any other is kept.
"""

import hashlib
import itertools
import warnings
from pathlib import Path

from gbaemu._base.errors import SaveError
from gbaemu._base.file_kinds import Kind, identify_content
from gbaemu._base.files import StrPath, check_writable, read_bytes, write_atomically
from gbaemu._cartridge.saves import SAVE_LIMIT, SAVE_SIZES, is_blank, without_footer

Ancestry = tuple[bytes, ...]

_MOST_ANCESTORS = 64


def fingerprint(content: bytes) -> bytes:
    """Return a hash of a raw save that does not depend on its clock or its erased end."""
    return hashlib.sha256(without_footer(content).rstrip(b"\xff")).digest()


def descend(ancestry: Ancestry, content: bytes) -> Ancestry:
    """Return the ancestry of a chip that also descends from `content`."""
    return tuple(dict.fromkeys((fingerprint(content), *ancestry)))[:_MOST_ANCESTORS]


def write_save(path: StrPath, content: bytes, ancestry: Ancestry) -> Path | None:
    """Write a save, and return where the one that was there has been kept, if it had to be."""
    target = check_writable(path, Kind.SAVE)
    old = read_bytes(target, SAVE_LIMIT, SaveError) if target.exists() else b""
    has_chip = bool(without_footer(content))
    kept = None
    if _holds_progress(old) and not (has_chip and fingerprint(old) in descend(ancestry, content)):
        if is_blank(content):
            reason = "has not written its save chip" if has_chip else "has used no save chip"
            raise SaveError(f"{path} is left as it is: it holds a save, and the game {reason}")
        kept = _keep(Path(path), old)
    write_atomically(path, content, Kind.SAVE)
    return kept


def tell_of_kept(path: StrPath, kept: Path | None) -> None:
    """Tell the user where `write_save` has put the old save."""
    if kept:
        message = f"{path} held a save that this game did not go on from, which is kept as {kept}"
        warnings.warn(message, stacklevel=3)


def _holds_progress(content: bytes) -> bool:
    """Only a packed save can be shorter than the smallest chip."""
    could_be_a_save = len(content) >= SAVE_SIZES["eeprom512"] or identify_content(content)
    return bool(could_be_a_save) and not is_blank(content)


def _keep(path: Path, old: bytes) -> Path:
    names = (path.with_name(f"{path.stem}.old-{n}{path.suffix}") for n in itertools.count(1))
    kept = next(name for name in names if not name.exists() or _holds(name, old))
    if not kept.exists():
        write_atomically(kept, old, Kind.SAVE)
    return kept


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
