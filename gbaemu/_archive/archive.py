"""The mapping, and the zip file around its parts."""

import errno
import json
import pickle
import struct
import zipfile
from collections.abc import Hashable, Iterable, Iterator, Mapping, MutableMapping
from typing import Any, Self

from gbaemu._archive.entries import read_entries, write_entries
from gbaemu._archive.states import read_states, write_states
from gbaemu._base.errors import StateError
from gbaemu._base.file_kinds import STATE_ARCHIVE_MEMBER, Kind
from gbaemu._base.files import StrPath, replacing
from gbaemu._base.zips import ZIP_ERRORS, open_member
from gbaemu._machine.state import State

VERSION = 1

# What zipfile, json, struct and pickle raise at a file that is not as we wrote it.
_DAMAGE = (
    *ZIP_ERRORS,
    *(struct.error, pickle.UnpicklingError, LookupError, TypeError, AttributeError, OverflowError),
)


class StateArchive(MutableMapping[Any, Any]):
    """A dictionary of `State`s or `EnvState`s, such as the cells of Go-Explore, that can be saved.

    In the file and after `load`, memory that is equal in several states stands once.
    """

    __module__ = "gbaemu"

    def __init__(self, entries: Mapping[Any, Any] | Iterable[tuple[Any, Any]] = ()) -> None:
        self._entries: dict[Hashable, Any] = {}
        self.update(entries)

    def __getitem__(self, key: Hashable) -> Any:
        return self._entries[key]

    def __setitem__(self, key: Hashable, state: Any) -> None:
        if not isinstance(state, State) and not hasattr(state, "_archived"):
            raise TypeError(f"an archive holds States and EnvStates, not {type(state).__name__}")
        self._entries[key] = state

    def __delitem__(self, key: Hashable) -> None:
        del self._entries[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"<StateArchive of {len(self):,} states>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._entries,)

    def save(self, path: StrPath) -> None:
        """Write one file, atomically."""
        with (
            replacing(path, Kind.STATE_ARCHIVE) as temporary,
            zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
        ):
            file.writestr(STATE_ARCHIVE_MEMBER, json.dumps({"version": VERSION}))
            write_states(file, write_entries(file, self._entries))

    @classmethod
    def load(cls, path: StrPath, *, trusted: bool = False) -> Self:
        """Read a file that `save` wrote.

        Keys and a clone's `user_state` may be plain values, NumPy arrays, enums and named tuples.
        Objects of other classes can run code as they load, and so need `trusted=True`.
        """
        try:
            with zipfile.ZipFile(path) as file:
                with open_member(file, file.getinfo(STATE_ARCHIVE_MEMBER)) as header:
                    version = json.loads(header.read(4096))["version"]
                if version > VERSION:
                    raise StateError(
                        f"it is from a newer gbaemu: its format is version {version}, and this "
                        f"one reads up to {VERSION}"
                    )
                return cls(read_entries(file, read_states(file), trusted))
        except StateError as error:
            raise StateError(f"{path}: {error}") from None
        except _DAMAGE as error:
            raise StateError(f"{path} is damaged, or no archive of states: {error}") from None
        except MemoryError:  # a damaged pickle may ask for any amount
            raise StateError(f"{path} is damaged, or too large for the free memory") from None
        except OSError as error:
            if error.errno != errno.EINVAL:  # the system's answer to a seek that makes no sense
                raise
            raise StateError(f"{path} is damaged: it points outside itself") from None
