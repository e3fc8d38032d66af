"""Which of a line's late writes concern a pixel, and whether each came in time for it."""

from collections.abc import Iterator
from typing import Any

from gbaemu._base.memory_map import IO, OAM, PALETTE
from gbaemu._graphics.names import BACKGROUNDS
from gbaemu._graphics.recording import REGISTERS, Recording
from gbaemu._graphics.report import PixelReport

_NAMES = {IO.start + offset: name for name, (_, offset) in REGISTERS.items()}
_MOST_DESCRIBED = 4


def _reads(report: PixelReport, trace: dict[str, Any]) -> Iterator[tuple[int, int]]:
    """Yield each address that the pixel was made from, with the cycle in which it was read."""
    fetched = {
        name: fetch["texel"]
        for name, fetch in zip(BACKGROUNDS, trace["backgrounds"], strict=True)
        if fetch["fetched"]
    }
    for address, name in _NAMES.items():
        if not name.startswith("BG"):
            yield address, trace["window_cycle" if name in ("WIN0H", "WIN1H") else "cycle"]
        elif texel := fetched.get(name[:3].lower()):
            yield address, texel["entry_cycle"]
        elif report.layers and report.layers[name[:3].lower()].status == "skipped":
            yield address, trace["cycle"]

    texels = [(report.layers[name], texel) for name, texel in fetched.items()]
    texels += zip(report.sprites, (found["texel"] for found in trace["sprites"]), strict=True)
    for sample, texel in texels:
        if sample.address:
            yield sample.address & ~1, texel["cycle"]
        if sample.entry is not None and sample.entry_address:
            yield sample.entry_address & ~1, texel["entry_cycle"]
    for name in report.order[:2]:
        if color := report.layers[name].palette_address:
            yield color, trace["cycle"]


def writes_of(
    recording: Recording, report: PixelReport, trace: dict[str, Any]
) -> tuple[PixelReport.Write, ...]:
    if not recording.late_writes:
        return ()
    writes = recording.public_late_writes()
    reads = dict(_reads(report, trace))
    found = []
    for _, cycle, address, old, new in writes[writes["line"] == report.y].tolist():
        if OAM.holds(address):
            seen = _matrix_shows(report, address, new)
        else:
            seen = cycle < reads[address] if address in reads else None
        if seen is not None:
            name = _NAMES.get(address)
            found.append(
                PixelReport.Write(
                    address=address, register=name, old=old, new=new, cycle=cycle, seen=seen
                )
            )
    return tuple(found)


def _matrix_shows(report: PixelReport, address: int, value: int) -> bool | None:
    """Return whether the pixel's sprite has that value in its matrix; None if it is not its own."""
    slot, part = divmod((address - OAM.start) // 8, 4)
    transform = report.layers["obj"].transform if report.layers else None
    if not transform or transform.slot != slot:
        return None
    return transform.matrix[part] & 0xFFFF == value


def describe_writes(writes: tuple[PixelReport.Write, ...]) -> Iterator[str]:
    """Yield a sentence for the writes that are nearest to the pixel on either side."""
    before = [write for write in writes if write.seen][-_MOST_DESCRIBED:]
    after = [write for write in writes if not write.seen][:1]
    for write in before + after:
        what = write.register or f"the halfword at 0x{write.address:08X}"
        if PALETTE.holds(write.address):
            what = f"palette entry {(write.address - PALETTE.start) // 2}"
        when = (
            f"in cycle {write.cycle} of its line"
            if write.cycle >= 0
            else f"{-write.cycle} cycles before its line, while that line's sprites were drawn"
        )
        yield (
            f"This pixel was drawn {'after' if write.seen else 'before'} a write {when}, which "
            f"changed {what} from 0x{write.old:04X} to 0x{write.new:04X}."
        )
    if more := len(writes) - len(before) - len(after):
        yield f"{more} more late write{'s' * (more > 1)} of this line went to what it is made from."
