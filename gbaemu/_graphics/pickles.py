"""A recording in a pickle: plain values under fixed names (docs/formats.md)."""

from typing import Any

import numpy as np

from gbaemu import _core
from gbaemu._graphics.recording import LINE_DTYPE, REFERENCES, REGISTERS, TABLES, Recording

_VERSION = 2

# Version 1 had whole tables as bytes, in the layout of 0.1.0's structs. Its registers lay at their
# offsets in I/O, and it had no late writes or held tiles.
_CARRY_1 = [
    *((f"{name}_internal", "<i4") for name in REFERENCES),
    ("late_dispcnt", "<u2"),
    ("window_rows", "u1"),
    ("window_columns", "u1"),
    ("mosaic_rows", "u1", 2),
    ("reloaded", "u1"),
]
_LINE_1 = np.dtype([("io", "u1", 88), *_CARRY_1, ("unused", "u1")])
_CHANGE_1 = np.dtype([("line", "<u4"), ("offset", "<u4"), ("data", "u1", 64)])


def _columns(table: bytes, dtype: np.dtype[Any]) -> dict[str, bytes]:
    rows = np.frombuffer(table, dtype)
    return {name: rows[name].tobytes() for name in dtype.names or ()}


def _table(columns: dict[str, bytes], dtype: np.dtype[Any]) -> bytes:
    values = {name: np.frombuffer(columns[name], dtype[name]) for name in dtype.names or ()}
    (count,) = {len(column) for column in values.values()}
    rows = np.frombuffer(table := bytearray(count * dtype.itemsize), dtype)
    for name, column in values.items():
        rows[name] = column
    return bytes(table)


def _from_version_1(pickled: dict[str, Any]) -> dict[str, Any]:
    io = np.frombuffer(pickled["lines"], _LINE_1)["io"]
    registers = {
        name: io[:, offset : offset + LINE_DTYPE[name].itemsize].tobytes()
        for name, (_, offset) in REGISTERS.items()
    }
    zeros = _columns(bytes(len(io) * LINE_DTYPE.itemsize), LINE_DTYPE)
    return pickled | {
        "lines": zeros | registers | _columns(pickled["lines"], _LINE_1),
        "changes": _columns(pickled["changes"], _CHANGE_1),
        "late_writes": _columns(b"", TABLES["late_writes"]),
    }


def pack(recording: Recording) -> dict[str, Any]:
    tables = {name: _columns(getattr(recording, name), dtype) for name, dtype in TABLES.items()}
    return {"version": _VERSION, **recording._asdict(), **tables}


def unpack(pickled: dict[str, Any]) -> Recording:
    if pickled["version"] > _VERSION:
        raise ValueError(
            f"this frame was pickled by a newer gbaemu: its version is {pickled['version']}, and "
            f"this one reads up to {_VERSION}"
        )
    try:
        fields = _from_version_1(pickled) if pickled["version"] == 1 else pickled
        fields = fields | {name: _table(fields[name], dtype) for name, dtype in TABLES.items()}
        recording = Recording._make(fields[name] for name in Recording._fields)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError("the frame's recording is damaged") from error
    _core.check_recording(recording)
    return recording
