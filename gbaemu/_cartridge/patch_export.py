"""Making BPS and IPS patches."""

import struct
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from gbaemu._base.errors import PatchError
from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import StrPath, write_atomically
from gbaemu._cartridge.patches import BPS, IPS, IPS_END, SOURCE_READ, TARGET_READ

_IPS_REACH = 1 << 24
_IPS_RECORD_SIZE = 0xFFFE  # which leaves room for a record to begin one byte earlier


def export_patch(path: StrPath, base: bytes, result: bytes) -> None:
    """Write the patch that makes `result` of `base`, in the format of the path's suffix."""
    make = _FORMATS.get(Path(path).suffix.lower())
    if make is None:
        raise ValueError(f"cannot write a patch as {Path(path).name!r}: end it with .bps or .ips")
    write_atomically(path, make(base, result), Kind.PATCH)


def _changed_runs(base: bytes, result: bytes) -> list[list[int]]:
    """Return the start and the end of each stretch of `result` that is different or new."""
    shared = min(len(base), len(result))
    differs = np.ones(len(result), np.bool_)
    differs[:shared] = np.frombuffer(base, "u1", shared) != np.frombuffer(result, "u1", shared)
    edges = np.flatnonzero(np.diff(differs, prepend=False, append=False))
    runs: list[list[int]] = edges.reshape(-1, 2).tolist()
    return runs


def _number(value: int) -> bytes:
    """The inverse of `_Reader.number` in patches.py."""
    spelled = bytearray()
    while value > 0x7F:
        spelled.append(value & 0x7F)
        value = (value >> 7) - 1
    return bytes([*spelled, 0x80 | value])


def _make_bps(base: bytes, result: bytes) -> bytes:
    def action(kind: int, count: int) -> bytes:
        return _number(4 * (count - 1) + kind) if count else b""

    patch = bytearray(BPS + _number(len(base)) + _number(len(result)) + _number(0))
    done = 0
    for start, end in _changed_runs(base, result):
        patch += action(SOURCE_READ, start - done)
        patch += action(TARGET_READ, end - start) + result[start:end]
        done = end
    patch += action(SOURCE_READ, len(result) - done)
    patch += struct.pack("<II", zlib.crc32(base), zlib.crc32(result))
    return bytes(patch + struct.pack("<I", zlib.crc32(patch)))


def _make_ips(base: bytes, result: bytes) -> bytes:
    def offset(value: int) -> bytes:
        if value >= _IPS_REACH:
            raise PatchError("an IPS patch cannot reach past a ROM's first 16 MiB: write a .bps")
        return value.to_bytes(3, "big")

    patch = bytearray(IPS)
    for start, end in _changed_runs(base, result):
        for at in range(start, end, _IPS_RECORD_SIZE):
            first = at - (offset(at) == IPS_END)  # most patchers would stop there
            data = result[first : min(end, at + _IPS_RECORD_SIZE)]
            patch += offset(first) + len(data).to_bytes(2, "big") + data
    return bytes(patch + IPS_END + (offset(len(result)) if len(result) < len(base) else b""))


_FORMATS: dict[str, Callable[[bytes, bytes], bytes]] = {".bps": _make_bps, ".ips": _make_ips}
