"""Where a byte came from, as data and in words (csrc/include/gba/origins.h)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gbaemu import _core

_KINDS = (None, "computed", "device", "rom")  # GbaOriginKind
_SOURCES = ("dma0", "dma1", "dma2", "dma3", "cpu", "bios")
_NO_CALL = 0xFF
# The BIOS calls that unpack a stream.
_FORMATS = {0x10: "bits", 0x11: "lz77", 0x12: "lz77", 0x13: "huffman", 0x14: "rle", 0x15: "rle"}
_FORMATS |= {0x16: "diff8", 0x17: "diff8", 0x18: "diff16"}

Describe = Callable[[int], str]


def _plain(address: int) -> str:
    return f"0x{address:08X}"


@dataclass(frozen=True, kw_only=True, repr=False)
class Origin:
    """Where a byte of memory came from, and how it got there. It prints as text.

    Attributes:
        kind: "rom", "computed", or "device" for a register, the save chip, the BIOS or open bus.
        address: Where it was first read in the ROM. None for the other kinds.
        pc: The instruction that made a computed byte.
        device: The address at which a device gave it.
        bits: The bits of the byte that this is true of: 0xFF, unless it was pieced together.
        steps: The stores that carried it, from the first to the last.
    """

    __module__ = "gbaemu"

    @dataclass(frozen=True, kw_only=True)
    class Stream:
        """Packed data that the BIOS unpacked. It starts in the ROM, if that is known."""

        __module__ = "gbaemu"
        start: int
        format: str  # "lz77", "huffman", "rle", "diff8", "diff16" or "bits"

    @dataclass(frozen=True, kw_only=True)
    class Step:
        """One store on the way."""

        __module__ = "gbaemu"
        address: int  # where it put the byte
        frame: int
        source: str  # "cpu", "bios", or "dma0" to "dma3"
        pc: int | None  # None for DMA
        caller: int | None  # the same, or in a BIOS call the instruction that made the call
        call: str | None  # the name of that call
        stream: Origin.Stream | None
        follows_gap: bool  # stores before it are left out, as the byte went round and round

    kind: str
    address: int | None = None
    pc: int | None = None
    device: int | None = None
    bits: int = 0xFF
    steps: tuple[Step, ...] = ()

    @property
    def stream(self) -> Stream | None:
        """The first packed stream that the byte came out of."""
        return next((step.stream for step in self.steps if step.stream), None)

    def _beginning(self, data: Describe, code: Describe) -> str:
        if self.address is not None:
            text = f"from the ROM at {data(self.address)}"
        elif self.pc is not None:
            text = f"computed by the instruction at {code(self.pc)}"
        else:
            text = f"read from {data(self.device or 0)}"
        if self.stream:
            text += f", in the {self.stream.format} stream at {data(self.stream.start)}"
        return text + (f" (bits 0x{self.bits:02X} only)" if self.bits != 0xFF else "")

    def _lines(self, data: Describe = _plain, code: Describe = _plain) -> list[str]:
        lines = [self._beginning(data, code)]
        for step in self.steps:
            if step.caller is None:
                who = step.source.upper()
            elif step.call:
                who = f"{step.call}, called from {code(step.caller)},"
            else:
                who = f"the instruction at {code(step.caller)}"
            later = "after more copies, " * step.follows_gap
            lines.append(f"frame {step.frame}: {later}{who} stored it at {data(step.address)}")
        return lines

    def __repr__(self) -> str:
        return "\n  ".join(vars(self).get("_text") or self._lines())

    def _described(self, data: Describe, code: Describe) -> Origin:
        """Have it print with names for its addresses."""
        vars(self)["_text"] = self._lines(data, code)
        return self


class _Hop(NamedTuple):
    parent: int
    distance: int
    pc: int
    caller: int
    frame: int
    began: int
    stream: int
    source: int
    call: int
    follows_gap: int

    def step(self, base: int) -> Origin.Step:
        source = _SOURCES[self.source]
        is_dma, packing = source.startswith("dma"), _FORMATS.get(self.call)
        return Origin.Step(
            address=(base + self.distance) % 2**32,
            frame=self.frame,
            source=source,
            pc=None if is_dma else self.pc,
            caller=None if is_dma else self.caller,
            call=None if self.call == _NO_CALL else _core.bios_call_name(self.call),
            stream=Origin.Stream(start=self.stream, format=packing) if packing else None,
            follows_gap=bool(self.follows_gap),
        )


class OriginTable(NamedTuple):
    """The origins of a stretch of memory at one moment, as the core hands them over."""

    cells: bytes
    hops: bytes

    def value(self, offset: int) -> int:
        """Return what a byte held."""
        return self.cells[16 * offset + 8]

    def origin(self, offset: int) -> Origin | None:
        """Return where it came from."""
        base, row, details, _ = np.frombuffer(self.cells, np.uint32, 4, 16 * offset).tolist()
        if not (kind := _KINDS[details >> 16]):
            return None
        table = np.frombuffer(self.hops, np.int64).reshape(-1, len(_Hop._fields))
        hops: list[_Hop] = []
        while row:
            hops.insert(0, _Hop(*table[row - 1].tolist()))
            row = hops[0].parent
        began = hops[0].began if hops else base
        return Origin(
            kind=kind,
            address=base if kind == "rom" else None,
            pc=began if kind == "computed" else None,
            device=began if kind == "device" else None,
            bits=details >> 8 & 0xFF,
            steps=tuple(hop.step(base) for hop in hops),
        )
