"""The origins of the bytes that a pixel is made from."""

from dataclasses import replace

from gbaemu import _core
from gbaemu._base.memory_map import OAM, PALETTE, VRAM, Region
from gbaemu._base.origins import Origin, OriginTable
from gbaemu._graphics.recording import Recording
from gbaemu._graphics.report import PixelReport

VideoOrigins = dict[int, OriginTable]
"""By the start of each video memory, as they were when a frame ended. Empty if not tracked."""

_ATTRIBUTES = 3


def read_origins(machine: _core.Machine) -> VideoOrigins:
    found = {region.start: machine._read_origins(*region) for region in (PALETTE, VRAM, OAM)}
    return {start: OriginTable(*tables) for start, tables in found.items() if tables}


def with_origins(report: PixelReport, recording: Recording, origins: VideoOrigins) -> PixelReport:
    """Add the origins of those bytes that the frame's end still had as the pixel's line did."""
    if not origins:
        return report
    seen: dict[Region, bytes] = {
        PALETTE: recording.palette_at(report.y).tobytes(),
        VRAM: recording.vram_at(report.y).tobytes(),
        OAM: recording.oam_at(report.y),
    }
    late = {write.address for write in report.writes}

    def find(region: Region, address: int | None, size: int, bits: int = 0xFF) -> Origin | None:
        if address is None or not region.holds(address) or address & ~1 in late:
            return None
        table, offset = origins[region.start], address - region.start
        if any(table.value(at) != seen[region][at] for at in range(offset, offset + size)):
            return None
        origin = table.origin(offset)
        return origin if origin and origin.bits & bits else None

    def complete(sample: PixelReport.Sample) -> PixelReport.Sample:
        sample = replace(sample, palette_origin=find(PALETTE, sample.palette_address, 2))
        if not sample.unreachable:
            bits = 0xF << (sample.shift or 0) if sample.bpp == 4 else 0xFF
            size = 2 if sample.bpp == 16 else 1
            sample = replace(sample, origin=find(VRAM, sample.address, size, bits))
        if sample.sprite is None or (entry := sample.entry_address) is None:
            size = 2 if sample.kind == "text" else 1
            return replace(sample, entry_origin=find(VRAM, sample.entry_address, size))
        attributes = tuple(find(OAM, entry + 2 * i, 2) for i in range(_ATTRIBUTES))
        return replace(sample, attribute_origins=attributes)

    return replace(
        report,
        layers={name: complete(sample) for name, sample in report.layers.items()},
        sprites=tuple(map(complete, report.sprites)),
        has_origins=True,
    )
