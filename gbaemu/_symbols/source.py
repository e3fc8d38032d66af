"""The ELF file behind a table of symbols. What else it holds is read when it is first needed."""

import io
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gbaemu._symbols.dwarf.damage import DebugInfoError
from gbaemu._symbols.elf import read_marks
from gbaemu._symbols.marks import CodeMap
from gbaemu._symbols.rows import SymbolFileError

if TYPE_CHECKING:
    from gbaemu._symbols.dwarf.info import DebugInfo


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


class Source:
    """An ELF file, by its path or its content, or none."""

    def __init__(self, elf: Path | bytes | None = None) -> None:
        self._elf = elf.absolute() if isinstance(elf, Path) else elf
        self._as_loaded = _identity(elf) if isinstance(elf, Path) else None

    def __bool__(self) -> bool:
        return self._elf is not None

    def content(self) -> bytes:
        """Return the file as it was when its symbols were read."""
        if self._elf is None:
            raise DebugInfoError(
                "types and lines come from an ELF file, and none is loaded: build with -g, and "
                "keep the ELF file beside the ROM or name it with symbols="
            )
        if isinstance(path := self._elf, Path):
            with suppress(OSError):
                content = path.read_bytes()
                if _identity(path) == self._as_loaded:
                    self._elf = content
        if isinstance(self._elf, Path):
            raise DebugInfoError(f"{path!s} has changed since the ROM was loaded: load it again")
        return self._elf

    def portable(self) -> bytes | None:
        """Return what a pickle keeps of it."""
        with suppress(DebugInfoError):
            return self.content()
        return None

    @cached_property
    def _opened(self) -> Any:
        try:
            content = self.content()
            from gbaemu._symbols.dwarf.info import DebugInfo

            return DebugInfo(content)
        except DebugInfoError as error:
            return str(error)

    @property
    def debug_info(self) -> "DebugInfo":
        """Its DWARF. Without any, `DebugInfoError` says what to rebuild with."""
        if isinstance(self._opened, str):
            raise DebugInfoError(self._opened)
        info: DebugInfo = self._opened
        return info

    @cached_property
    def code_map(self) -> CodeMap:
        """Where its mapping symbols put ARM code, Thumb code and data."""
        with suppress(DebugInfoError, SymbolFileError):
            return read_marks(io.BytesIO(self.content()))
        return CodeMap([])
