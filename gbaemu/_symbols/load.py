"""Finding symbol files, and telling their kinds apart by content."""

import copy
import io
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from gbaemu._base.files import StrPath, read_text
from gbaemu._symbols import elf
from gbaemu._symbols.linker_map import is_linker_map, read_linker_map
from gbaemu._symbols.listing import read_listing
from gbaemu._symbols.rows import TEXT_LIMIT, Row, SymbolFileError, check_text
from gbaemu._symbols.source import Source
from gbaemu._symbols.table import Symbol, Symbols, row_of

_OneSource = StrPath | Mapping[str, int | Symbol]
SymbolSource = _OneSource | Sequence[_OneSource] | None

_SUFFIXES = (".elf", ".sym", ".map")  # from the one that tells most
_BUILD_SECONDS = 2  # by which a linker's map may be older than the ROM that is made from it


class Program(Protocol):
    """What the search for symbols needs to know of a ROM."""

    @property
    def path(self) -> Path | None:
        """Its file."""

    @property
    def elf(self) -> bytes | None:
        """The file's content, if that is an ELF."""

    def differs_from(self, elf: Path) -> str:
        """Return how the program in an ELF file differs from it, or "" if it is the same."""


def load_symbols(source: SymbolSource, rom: Program | None = None) -> Symbols:
    """Return what `GBA(symbols=source)` asks for."""
    if isinstance(source, Symbols):
        return copy.copy(source)
    parts = [] if source is None else source if isinstance(source, list | tuple) else [source]
    rows: list[Row] = []
    absence, sources = "", list[Source]()
    for part in parts:
        if isinstance(part, str) and part == "auto":
            found, absence, origin = _search(rom) if rom else ([], "", None)
            rows += found
            sources.append(Source(origin))
        elif isinstance(part, str | os.PathLike):
            rows += read_symbol_file(Path(part))
            sources.append(Source(Path(part) if _is_elf(Path(part)) else None))
        elif isinstance(part, Symbols):
            sources.append(part._source)
            rows += part._rows.values()
        elif isinstance(part, Mapping):
            rows += [row_of(name, value) for name, value in part.items()]
        else:
            raise TypeError(
                "symbols must be 'auto', None, a path, a mapping of names to addresses, or a list "
                f"of those, not {type(part).__name__}"
            )
    return Symbols._of_rows(rows, absence, next(filter(None, sources), None))


def read_symbol_file(path: Path) -> list[Row]:
    """Return the symbols of a file of any kind that we read, whatever its suffix."""
    try:
        if _is_elf(path):
            with path.open("rb") as file:
                return elf.read_elf(file)
        return read_symbol_text(read_text(path, TEXT_LIMIT, SymbolFileError))
    except SymbolFileError as error:
        raise SymbolFileError(f"cannot read symbols from {path}: {error}") from None


def read_symbol_text(text: str) -> list[Row]:
    """Return the symbols of a map or a listing."""
    if "\0" in text:
        raise SymbolFileError("it is neither an ELF file nor text")
    # armips ends its files with Ctrl-Z, as DOS did.
    text = text.rstrip().removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    check_text(text)
    rows = read_linker_map(text) if is_linker_map(text) else read_listing(text)
    if not rows:
        raise SymbolFileError("it has no symbols")
    return rows


def _search(rom: Program) -> tuple[list[Row], str, Path | bytes | None]:
    """Return the symbols of the best file that is readable and fits, or else why there are none.

    The third part is that file, if it is an ELF. A file that nobody asked for must not keep
    the ROM from running, so its fault is told only when a name is used.
    """
    faults = []
    if rom.elf is not None:
        try:
            return elf.read_elf(io.BytesIO(rom.elf)), "", rom.elf
        except SymbolFileError as error:
            faults.append(f"cannot read symbols from the ROM: {error}")
    if rom.path is None:
        return [], "; ".join(faults), None
    stale: dict[Path, list[Row]] = {}
    for path in _files_beside(rom.path):
        try:
            rows = read_symbol_file(path)
            if _is_elf(path):
                difference = rom.differs_from(path)
            else:
                twins = (old for old in stale if _built_together(path, rows, old, stale[old], rom))
                difference = next((f"it was made with {old.name}" for old in twins), "")
        except (SymbolFileError, OSError) as error:
            faults.append(str(error))
            continue
        if not difference:
            return rows, "", path if _is_elf(path) else None
        stale[path] = rows
        faults.append(
            f"{path.name} is of another build than {rom.path.name} ({difference}): build again, "
            "or name it as the symbols to use it all the same"
        )
    if not faults:
        faults.append(
            f"no .elf, .sym or .map file of the same name is beside {rom.path.name}, "
            "so name one with GBA(rom, symbols=...)"
        )
    return [], "; ".join(faults), None


def _is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(elf.MAGIC)) == elf.MAGIC


def _built_together(
    text: Path, rows: list[Row], old_elf: Path, old_rows: list[Row], rom: Program
) -> bool:
    """Whether a map or listing came from the build of an ELF file, and not from the ROM's.

    Text has no bytes to compare with the ROM, so its age and its addresses have to tell.
    """
    assert rom.path is not None
    written, linked, built = (path.stat().st_mtime for path in (text, old_elf, rom.path))
    if built - written <= max(_BUILD_SECONDS, abs(written - linked)):
        return False
    names, places = {row[0] for row in old_rows}, {row[:2] for row in old_rows}
    shared = [row[:2] for row in rows if row[0] in names]
    return bool(shared) and places.issuperset(shared)


def _files_beside(rom_path: Path) -> list[Path]:
    """For game.gba.gz: game.gba.elf, game.elf, and so on, in any letter case."""
    stems = [rom_path.stem, rom_path.name]
    if rom_path.suffix.lower() in (".gz", ".zip"):
        stems.append(Path(rom_path.stem).stem)
    wanted = [(stem + suffix).lower() for suffix in _SUFFIXES for stem in stems]
    names: list[str] = []
    with suppress(OSError):  # a folder may let us open the ROM, and yet not list its files
        names = [name for name in os.listdir(rom_path.parent) if name.lower() in wanted]  # noqa: PTH208
    names.sort(key=lambda name: (wanted.index(name.lower()), not name.startswith(rom_path.stem)))
    return [rom_path.parent / name for name in names if name != rom_path.name]
