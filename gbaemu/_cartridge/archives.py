"""ROMs inside zip and gzip files."""

import gzip
import io
import zipfile
from pathlib import PurePosixPath

from gbaemu._base.errors import RomError
from gbaemu._base.zips import ZIP_ERRORS, read_member
from gbaemu._cartridge.sources import ROM_LIMIT

GZIP_MAGIC = b"\x1f\x8b\x08"
ZIP_MAGIC = b"PK\x03\x04"
ZIP_ENTRY_LIMIT = 10_000

_EMPTY_ZIP_MAGIC = b"PK\x05\x06"
# A zip's ROM is looked for in each group in turn: a build folder has the ELF beside the ROM.
_ROM_SUFFIXES = ((".gba", ".agb"), (".mb",), (".elf",), (".bin",))
_NAMES_SHOWN = 20
_PIECE_SIZE = 1 << 18  # read() sets aside all that it is asked for


def unpack(data: bytes, name: str) -> tuple[bytes, str]:
    """Return the ROM in an archive and its file's name, or the arguments if it is no archive."""
    try:
        if data.startswith((ZIP_MAGIC, _EMPTY_ZIP_MAGIC)):
            return _unzip(data, name)
        if data.startswith(GZIP_MAGIC):
            return _gunzip(data, name), name[:-3] if name.lower().endswith(".gz") else name
    except RomError:
        raise
    except (*ZIP_ERRORS, OSError) as error:
        raise RomError(f"{name} is an archive that cannot be unpacked: {error}") from error
    return data, name


def _check_size(size: int, name: str) -> None:
    if size > ROM_LIMIT:
        raise RomError(f"{name} would unpack to more than 32 MiB, the most that a ROM can have")


def _gunzip(data: bytes, name: str) -> bytes:
    # The last four bytes are the size, unless the file is cut short: then they are anything.
    if int.from_bytes(data[-4:], "little") > ROM_LIMIT:
        raise RomError(f"{name} is cut short, or would unpack to more than a ROM's 32 MiB")
    rom = bytearray()
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
        while piece := file.read(_PIECE_SIZE):
            rom += piece
            _check_size(len(rom), name)
    return bytes(rom)


def _unzip(data: bytes, name: str) -> tuple[bytes, str]:
    # ZipFile makes an object of every entry in the directory, whatever their declared number.
    if data.count(b"PK\x01\x02") > ZIP_ENTRY_LIMIT:
        raise RomError(f"{name} holds more files than the limit of {ZIP_ENTRY_LIMIT:,}")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entry = _choose([entry for entry in archive.infolist() if _is_visible_file(entry)], name)
        _check_size(entry.file_size, name)
        return read_member(archive, entry), entry.filename


def _is_visible_file(entry: zipfile.ZipInfo) -> bool:
    # A Mac adds "__MACOSX/._game.gba", which holds the file's attributes.
    path = PurePosixPath(entry.filename.replace("\\", "/"))
    hidden = path.name.startswith("._") or "__MACOSX" in path.parts
    return not hidden and not entry.filename.endswith(("/", "\\"))


def _choose(entries: list[zipfile.ZipInfo], name: str) -> zipfile.ZipInfo:
    for suffixes in _ROM_SUFFIXES:
        roms = [entry for entry in entries if entry.filename.lower().endswith(suffixes)]
        if len(roms) == 1:
            return roms[0]
        if roms:
            raise RomError(f"{name} holds several ROMs: {_names(roms)}; unpack the one you want")
    raise RomError(
        f"{name} holds no .gba, .agb, .mb, .elf or .bin file; it has {_names(entries) or 'none'}"
    )


def _names(entries: list[zipfile.ZipInfo]) -> str:
    shown = ", ".join(repr(entry.filename) for entry in entries[:_NAMES_SHOWN])
    more = len(entries) - _NAMES_SHOWN
    return f"{shown} and {more} more" if more > 0 else shown
