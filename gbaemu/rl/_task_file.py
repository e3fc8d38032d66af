"""A task's fields as a TOML file (docs/tasks.md)."""

import dataclasses
import hashlib
import os
import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from gbaemu._base.extras import require
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import check_writable, note_input, read_text, write_atomically
from gbaemu._machine.state import State
from gbaemu._recording.recording import Recording
from gbaemu._scripting import (
    Breakpoint,
    Crash,
    Equals,
    Exec,
    Fault,
    Irq,
    Log,
    Read,
    SaveWritten,
    Scanline,
    Swi,
    Trigger,
    Write,
)
from gbaemu.rl._errors import TaskError, brief, check_keys, unknown, within
from gbaemu.rl._variables import Variable

VERSION = 1
SIZE_LIMIT = 1 << 20
_INLINE_LIMIT = 2000  # of a recording's text; a longer one gets a file of its own

_TRIGGERS: dict[str, type[Trigger]] = {
    kind.__name__: kind
    for kind in (
        Exec,
        Read,
        Write,
        Equals,
        Swi,
        Irq,
        Scanline,
        Log,
        SaveWritten,
        Crash,
        Fault,
        Breakpoint,
    )
}
# tomllib needs time and memory that are quadratic in the parts of a dotted key.
_DEEP_KEY = re.compile(r"""(\.[ \t]*+("(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|[\w-]++)[ \t]*+){16}""")

# ---- Reading ----


def read(path: Path, keys: Collection[str]) -> dict[str, Any]:
    """Return the arguments of Task that the file gives."""
    text = read_text(path, SIZE_LIMIT, TaskError)
    note_input(path, Kind.TASK)
    if text.lstrip().startswith("{"):
        raise TaskError("a task's file is TOML, not JSON; Task.from_retro reads stable-retro's")
    if _DEEP_KEY.search(text):
        raise TaskError("a key has more than 16 parts")
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise TaskError(f"it is not valid TOML: {error}") from None
    if not table:
        raise TaskError("the file is empty")
    version = table.pop("version", VERSION)
    if type(version) is not int or version < 1:
        raise TaskError(f"version must be a whole number from 1, not {brief(version)}")
    if version > VERSION:
        raise TaskError(
            f"the task is from a newer gbaemu: its format is version {version}, and this one "
            f"reads up to {VERSION}"
        )
    check_keys(table, sorted(keys))

    if isinstance(variables := table.get("variables"), dict):
        for name, entry in variables.items():
            with within(f"variables: {name}"):
                variables[name] = _read_variable(name, entry, keys)
    with within("terminate"):
        endings = _entries(table, "terminate")
        table["terminate"] = [_read_trigger(e) if isinstance(e, dict) else e for e in endings]
    with within("start"):
        table["start"] = [_read_start(entry, path.parent) for entry in _entries(table, "start")]
    return table


def _entries(table: Mapping[str, Any], key: str) -> list[Any]:
    value = table.get(key, [])
    return value if isinstance(value, list) else [value]


def _read_variable(name: str, entry: Any, keys: Collection[str]) -> Any:
    if name in keys and not (isinstance(entry, dict) and entry.keys() & {"addr", "trigger"}):
        # In TOML, whatever follows a heading belongs to it.
        raise TaskError("move this above [variables]; a variable of that name needs { addr = ... }")
    if not isinstance(entry, dict):
        return entry
    return _read_trigger(entry) if "trigger" in entry else _construct(Variable, entry)


def _read_trigger(entry: dict[str, Any]) -> Any:
    name = entry.pop("trigger", None)
    if name is None:
        raise TaskError('expected a formula, or a table like { trigger = "Exec", addr = "main" }')
    for known, kind in _TRIGGERS.items():
        if str(name).strip().lower() == known.lower():
            return _construct(kind, entry)
    raise TaskError(unknown("trigger", name, _TRIGGERS))


def _construct(kind: Any, entry: Mapping[str, Any]) -> Any:
    fields = dataclasses.fields(kind)
    check_keys(entry, [field.name for field in fields])
    for field in fields:
        if field.default is dataclasses.MISSING and field.name not in entry:
            raise TaskError(f"the key {field.name!r} is missing")
    if not isinstance(entry.get("dtype", ""), str) or not isinstance(entry.get("changed", 0), int):
        raise TaskError("dtype is text, and changed is true or false")
    return kind(**entry)


def _read_start(entry: Any, folder: Path) -> Path | Recording:
    match entry:
        case str(state):
            return _beside(folder, state)
        case {"recording": str(file), **others} if not others:
            return Recording.load(_beside(folder, file))
        case {"inputs": str(text), **others} if not others:
            return Recording.parse(text)
    raise TaskError(
        'expected a state\'s file, { recording = "file" } or { inputs = "text" }, '
        f"not {brief(entry)}"
    )


def _beside(folder: Path, name: str) -> Path:
    if not name.isprintable():
        raise TaskError(f"{brief(name)} has a control character: write / in a path, not \\")
    return folder / name.replace("\\", "/")


# ---- Writing ----


def write(path: Path, fields: Mapping[str, Any]) -> None:
    """Write the fields of a Task, which are in their normal forms."""
    check_writable(path, Kind.TASK)
    writer = _Writer(path)
    table: dict[str, Any] = {"version": VERSION}
    for name, value in fields.items():
        with within(name):
            table[name] = writer.entry(value)
    data = require("tomli_w", "rl").dumps(table).encode()
    if len(data) > SIZE_LIMIT:
        raise TaskError(f"the task is larger than a file's limit of {SIZE_LIMIT:,} bytes")
    for name, (content, kind) in writer.companions.items():
        write_atomically(path.with_name(name), content, kind)
    write_atomically(path, data, Kind.TASK)


class _Writer:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.companions: dict[str, tuple[bytes, Kind]] = {}

    def entry(self, value: Any) -> Any:
        match value:
            case str() | int():
                return value
            case tuple():
                return [self.entry(item) for item in value]
            case dict():
                return {name: self.entry(item) for name, item in value.items()}
            case Variable():
                return _arguments(value)
            case Trigger() if type(value) in _TRIGGERS.values():
                return {"trigger": type(value).__name__, **_arguments(value)}
            case Path():
                same_drive = value.drive == self.path.absolute().drive
                place = os.path.relpath(value, self.path.parent) if same_drive else value
                return Path(place).as_posix()
            case State():
                return self.companion(bytes(value), "state", Kind.STATE)
            case Recording() if len(str(value)) <= _INLINE_LIMIT:
                return {"inputs": str(value)}
            case Recording():
                return {"recording": self.companion(str(value).encode(), "txt", Kind.RECORDING)}
        raise TaskError(f"{brief(value)} cannot be written to a file, which holds only data")

    def companion(self, content: bytes, suffix: str, kind: Kind) -> str:
        # Named for its content, so that it never replaces what an earlier task file refers to.
        name = f"{self.path.stem}-{hashlib.sha256(content).hexdigest()[:12]}.{suffix}"
        self.companions[name] = content, kind
        return name


def _arguments(value: Any) -> dict[str, Any]:
    given = [f.name for f in dataclasses.fields(value) if getattr(value, f.name) != f.default]
    return {name: getattr(value, name) for name in given}
