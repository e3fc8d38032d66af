"""How a frame was drawn, as the extension hands it over and takes it back."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu import _core
from gbaemu._graphics.colors import frozen
from gbaemu._graphics.names import HEIGHT

PALETTE_SIZE = OAM_SIZE = 0x400
_IO_SIZE = 0x58
_PICKLE_VERSION = 1

REFERENCES = ("BG2X", "BG2Y", "BG3X", "BG3Y")
_REFERENCE_BITS = 28
_MATRICES = [f"BG{layer}P{part}" for layer in "23" for part in "ABCD"]

# The registers that decide the picture: their types and offsets.
REGISTERS = {
    name: (f"<{'i' if name in (*_MATRICES, *REFERENCES) else 'u'}{size}", offset)
    for name, offset, size in _core.io_registers()
    if offset < _IO_SIZE and name not in ("DISPSTAT", "VCOUNT")
}
_CARRY = {
    **{f"{name}_internal": ("<i4", _IO_SIZE + 4 * i) for i, name in enumerate(REFERENCES)},
    "late_dispcnt": ("<u2", _IO_SIZE + 16),
    "mosaic_row": ("u1", _IO_SIZE + 20),
    "reloaded": ("u1", _IO_SIZE + 22),
}


def _struct(fields: dict[str, tuple[str, int]], size: int) -> np.dtype[np.void]:
    formats, offsets = zip(*fields.values(), strict=True)
    return np.dtype({"names": [*fields], "formats": formats, "offsets": offsets, "itemsize": size})


# gba.h's GbaLine and GbaVramChange.
LINE_DTYPE = _struct(REGISTERS | _CARRY, 112)
_CHANGE_DTYPE = np.dtype([("line", "<u4"), ("offset", "<u4"), ("data", "u1", 64)])

_PUBLIC_NAMES = [*REGISTERS, *(f"{name}_internal" for name in REFERENCES)]
_PUBLIC_DTYPE = np.dtype([(name, LINE_DTYPE[name]) for name in _PUBLIC_NAMES], align=True)


class Background(NamedTuple):
    """A background as one line sees it: gba.h's GbaBackground."""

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
    """gba.h's GbaRecording. Pickles hold these fields by name."""

    lines: bytes
    palettes: bytes
    palette_of: bytes
    oams: bytes
    oam_of: bytes
    vram: bytes
    changes: bytes
    hidden_layers: int
    hidden_sprites: bytes

    def raw_lines(self) -> NDArray[np.void]:
        return np.frombuffer(self.lines, LINE_DTYPE)

    def public_lines(self) -> NDArray[np.void]:
        lines = np.zeros(HEIGHT, _PUBLIC_DTYPE)
        lines[:] = self.raw_lines()[_PUBLIC_NAMES]
        for name in REFERENCES:
            lines[name] = signed_reference(lines[name])
        return frozen(lines)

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
        changes = np.frombuffer(self.changes, _CHANGE_DTYPE)
        for _, offset, data in changes[changes["line"] <= line]:
            vram[offset : offset + len(data)] = data
        return vram


def signed_reference(values: NDArray[Any]) -> NDArray[np.int32]:
    spare = 32 - _REFERENCE_BITS
    return values.astype(np.int32) << spare >> spare


def pack(recording: Recording) -> dict[str, Any]:
    """Return plain values under fixed keys, so that later versions can read a pickle of them."""
    return {"version": _PICKLE_VERSION, **recording._asdict()}


def unpack(pickled: dict[str, Any]) -> Recording:
    if pickled["version"] > _PICKLE_VERSION:
        raise ValueError(
            f"this frame was pickled by a newer gbaemu: its version is {pickled['version']}, and "
            f"this one reads up to {_PICKLE_VERSION}"
        )
    recording = Recording._make(pickled[name] for name in Recording._fields)
    _core.check_recording(recording)
    return recording
