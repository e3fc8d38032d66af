"""How a frame was drawn, as the extension hands it over and takes it back."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu import _core
from gbaemu._base import registers
from gbaemu._base.memory_map import IO, OAM, PALETTE, REGIONS
from gbaemu._graphics.colors import frozen
from gbaemu._graphics.names import HEIGHT

PALETTE_SIZE, OAM_SIZE = PALETTE.size, OAM.size

REFERENCES = ("BG2X", "BG2Y", "BG3X", "BG3Y")
_REFERENCE_BITS = 28
_MATRICES = [f"BG{layer}P{part}" for layer in "23" for part in "ABCD"]


def _struct(size: int, fields: dict[str, tuple[str, int]]) -> np.dtype[np.void]:
    formats, offsets = zip(*fields.values(), strict=True)
    return np.dtype({"names": [*fields], "formats": formats, "offsets": offsets, "itemsize": size})


_LINE_SIZE, _MEMBERS = _core.RECORDING_STRUCTS["line"]

# The registers that decide the picture: their types and offsets.
REGISTERS = {
    name: (f"<{'i' if name in (*_MATRICES, *REFERENCES) else 'u'}{size}", address - IO.start)
    for name, (address, size) in registers.REGISTERS.items()
    if address - IO.start < np.dtype(_MEMBERS["io"][0]).itemsize
    and name not in ("DISPSTAT", "VCOUNT")
}
_CARRY = {name.removeprefix("carry."): at for name, at in _MEMBERS.items() if name != "io"}
_, _POINTS = _CARRY.pop("reference")
_CARRY |= {f"{name}_internal": ("<i4", _POINTS + 4 * i) for i, name in enumerate(REFERENCES)}

# The core's GbaLine, GbaVramChange and GbaLateWrite, by the field of a Recording that holds them.
LINE_DTYPE = _struct(_LINE_SIZE, REGISTERS | _CARRY)
TABLES = {
    "lines": LINE_DTYPE,
    "changes": _struct(*_core.RECORDING_STRUCTS["change"]),
    "late_writes": _struct(*_core.RECORDING_STRUCTS["late_write"]),
}

_PUBLIC_NAMES = [*REGISTERS, *(f"{name}_internal" for name in REFERENCES)]
_PUBLIC_DTYPE = np.dtype([(name, LINE_DTYPE[name]) for name in _PUBLIC_NAMES], align=True)
_PUBLIC_WRITE = np.dtype(
    [("line", "u1"), ("cycle", "<i2"), ("address", "<u4"), ("old", "<u2"), ("new", "<u2")],
    align=True,
)


class Background(NamedTuple):
    """A background as one line sees it: the core's GbaBackground."""

    kind: str | None  # "text", "affine" or "bitmap"; None if the mode has no such layer
    width: int
    height: int
    bpp: int
    priority: int
    map: int
    tiles: int
    enabled: bool
    wraps: bool
    mosaic: bool
    x: int
    y: int
    dx: int
    dy: int


class Recording(NamedTuple):
    """The core's GbaRecording."""

    lines: bytes
    palettes: bytes
    palette_of: bytes
    oams: bytes
    oam_of: bytes
    vram: bytes
    changes: bytes
    late_writes: bytes
    hidden_layers: int
    hidden_sprites: bytes

    def raw_lines(self) -> NDArray[np.void]:
        return np.frombuffer(self.lines, LINE_DTYPE)

    def raw_late_writes(self) -> NDArray[np.void]:
        return np.frombuffer(self.late_writes, TABLES["late_writes"])

    def public_lines(self) -> NDArray[np.void]:
        lines = np.zeros(HEIGHT, _PUBLIC_DTYPE)
        lines[:] = self.raw_lines()[_PUBLIC_NAMES]
        for name in REFERENCES:
            lines[name] = signed_reference(lines[name])
        return frozen(lines)

    def public_late_writes(self) -> NDArray[np.void]:
        raw = self.raw_late_writes()
        writes = np.zeros(len(raw), _PUBLIC_WRITE)
        writes[["line", "cycle", "old", "new"]] = raw[["line", "cycle", "before", "after"]]
        writes["address"] = late_addresses(raw)
        return frozen(writes)

    def background(self, layer: int, line: int) -> Background:
        return Background(**_core.describe_background(self, line, layer))

    def palette_at(self, line: int) -> NDArray[np.uint16]:
        start = self.palette_of[line] * PALETTE_SIZE
        return np.frombuffer(self.palettes, np.uint16, PALETTE_SIZE // 2, start)

    def oam_at(self, line: int) -> bytes:
        start = self.oam_of[line] * OAM_SIZE
        return self.oams[start : start + OAM_SIZE]

    def vram_at(self, line: int) -> NDArray[np.uint8]:
        vram = np.frombuffer(self.vram, np.uint8).copy()
        changes = np.frombuffer(self.changes, TABLES["changes"])
        for _, offset, data in changes[changes["line"] <= line]:
            vram[offset : offset + len(data)] = data
        return vram


def signed_reference(values: NDArray[Any]) -> NDArray[np.int32]:
    spare = 32 - _REFERENCE_BITS
    return values.astype(np.int32) << spare >> spare


def late_addresses(writes: NDArray[np.void]) -> NDArray[np.uint32]:
    """Return the address that each of some late writes went to."""
    starts = np.array([region.start for region in REGIONS], np.uint32)
    addresses: NDArray[np.uint32] = starts[writes["region"]] + writes["offset"]
    return addresses
