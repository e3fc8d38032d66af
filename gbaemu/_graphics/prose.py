"""A PixelReport in words, as plain text and as HTML."""

import html
from collections.abc import Iterator
from typing import NamedTuple

from gbaemu._graphics.colors import Color, expand
from gbaemu._graphics.explain import alpha_sums
from gbaemu._graphics.names import listing
from gbaemu._graphics.report import PixelReport

_REGIONS = {
    "win0": "inside window 0 (WININ, low byte)",
    "win1": "inside window 1 (WININ, high byte)",
    "obj": "inside the sprite window (WINOUT, high byte)",
    "outside": "outside the windows (WINOUT, low byte)",
}
_CHANNELS = ("red", "green", "blue")


class _Section(NamedTuple):
    title: str
    lines: list[str]
    color: Color | None = None


def _arithmetic(transform: PixelReport.Transform) -> Iterator[str]:
    pa, pb, pc, pd = transform.matrix
    dx, dy = transform.offset
    of_sprite = transform.slot is not None
    if of_sprite:
        yield f"matrix {transform.slot} is {transform.matrix}; {(dx, dy)} from the box's middle"
    else:
        yield f"matrix {transform.matrix}; the line's reference point is {transform.origin}"
    for axis, origin, point, across, down in zip(
        "xy", transform.origin, transform.point, (pa, pc), (pb, pd), strict=True
    ):
        terms = f"{origin} + {across} * {dx}" + (f" + {down} * {dy}" if of_sprite else "")
        yield f"{axis} = {terms} = {point}, and {point} >> 8 = {point >> 8}"


def _lookup(sample: PixelReport.Sample) -> Iterator[str]:
    flips = ", flipped across" * sample.hflip + ", flipped down" * sample.vflip
    scroll = f"scrolled by {sample.scroll}: " if sample.scroll else ""
    if sample.entry is not None:
        entry = f"0x{sample.entry:0{4 if sample.kind == 'text' else 2}X}"
        yield f"{scroll}texel {sample.texel}, map entry {entry} at 0x{sample.entry_address:08X}"
    else:
        yield f"texel {sample.texel}"
    tile = (
        f"tile {sample.tile} at 0x{sample.tile_address:08X}{flips}: " if sample.tile_address else ""
    )
    if sample.bpp == 16:
        yield f"halfword 0x{sample.address:08X} holds 0x{sample.value:04X}, colour {sample.color}"
        return
    part = "" if sample.bpp == 8 else "high nibble of " if sample.shift else "low nibble of "
    verb = "is out of reach and reads as" if sample.unreachable else "holds"
    yield f"{tile}{part}byte 0x{sample.address:08X} {verb} {sample.value}"
    if sample.color:
        yield _palette_entry(sample)


def _palette_entry(sample: PixelReport.Sample) -> str:
    return (
        f"palette entry {sample.palette_index} at 0x{sample.palette_address:08X} "
        f"is colour {sample.color}"
    )


def _describe(sample: PixelReport.Sample) -> Iterator[str]:
    if sample.status in ("off", "hidden"):
        yield sample.status if sample.kind else "not in this mode"
        return
    if sample.sprite is not None:
        semi = ", semi-transparent" * sample.semi_transparent
        what = f"sprite {sample.sprite} (OAM 0x{sample.entry_address:08X}){semi}"
    else:
        what = f"{sample.kind} background"
    status = {
        "outside": f"texel {sample.texel} is outside, so transparent",
        "dropped": "dropped by the line's budget",
        "skipped": "not fetched",
        "window": "part of the sprite window",
    }.get(sample.status, sample.status)
    yield f"{what}, priority {sample.priority}, {sample.bpp} bpp: {status}"
    if sample.transform:
        yield from _arithmetic(sample.transform)
    if sample.address:
        yield from _lookup(sample)


def _sprites(report: PixelReport) -> Iterator[_Section]:
    shown = report.layers["obj"]
    if shown.status == "transparent":
        yield _Section("obj", ["no sprite is opaque here"])
    else:
        yield _Section("obj", list(_describe(shown)), shown.color)
    for sample in report.sprites:
        if sample.sprite != shown.sprite:
            lines = list(_describe(sample))
            if sample.status == "opaque":
                lines[0] += f", but behind sprite {shown.sprite}"
            yield _Section("", lines[:1] if sample.status == "dropped" else lines, sample.color)


def _window(window: PixelReport.Window) -> list[str]:
    if window.region == "none":
        return ["no window is on, so all layers and effects are allowed"]
    opener = "" if window.sprite is None else f", opened by sprite {window.sprite}"
    allowed = [*window.layers, *["effects"] * window.effects]
    return [_REGIONS[window.region] + opener, f"mask 0x{window.mask:02X} allows {listing(allowed)}"]


def _blend(report: PixelReport, blend: PixelReport.Blend) -> Iterator[str]:
    yield f"{blend.effect}: {blend.reason}"
    top = report.layers[blend.top]
    assert top.color
    if blend.effect == "alpha":
        below = report.layers[str(blend.below)]
        assert below.color
        yield f"EVA {blend.eva}/16 of {top.layer} and EVB {blend.evb}/16 of {below.layer}, up to 31"
        sums = alpha_sums(top, below, blend.eva, blend.evb)
        for name, a, b, total in zip(_CHANNELS, top.color, below.color, sums, strict=True):
            cap = ", capped at 31" if total > 31 else ""
            yield f"{name:<5} ({a} * {blend.eva} + {b} * {blend.evb}) >> 4 = {total}{cap}"
    elif blend.effect != "none":
        yield f"EVY {blend.evy}/16 of the way to {'black' if blend.effect == 'darken' else 'white'}"
        for name, old, new in zip(_CHANNELS, top.color, blend.color, strict=True):
            change = f"- ({old}" if blend.effect == "darken" else f"+ ((31 - {old})"
            yield f"{name:<5} {old} {change} * {blend.evy} >> 4) = {new}"


def _origins(sample: PixelReport.Sample) -> Iterator[_Section]:
    parts = []
    if sample.address:
        parts.append(("pixel" if sample.kind == "bitmap" else "tile", sample.origin))
    if sample.entry is not None:
        parts.append(("map entry", sample.entry_origin))
    if sample.palette_address:
        parts.append(("colour", sample.palette_origin))
    parts += [(f"OAM attribute {i}", origin) for i, origin in enumerate(sample.attribute_origins)]
    for part, origin in parts:
        first, *steps = origin._lines() if origin else ["unknown"]
        yield _Section("origin", [f"{sample.layer}'s {part}: {first}", *steps])


def _sections(report: PixelReport) -> Iterator[_Section]:
    if not report.window or not report.blend:
        yield _Section("blank", [report.reason])
        return
    for name, sample in report.layers.items():
        if name == "obj":
            yield from _sprites(report)
        else:
            lines = [_palette_entry(sample)] if name == "backdrop" else list(_describe(sample))
            yield _Section(name, lines, sample.color)
    yield _Section("window", _window(report.window))
    yield _Section("order", [", ".join(report.order) + " from the front", report.reason])
    blended = report.blend.color if report.blend.effect != "none" else None
    yield _Section("effect", list(_blend(report, report.blend)), blended)
    if report.has_origins:
        for name in report.order[: 2 if report.blend.effect == "alpha" else 1]:
            yield from _origins(report.layers[name])
    for surprise in report.surprises:
        yield _Section("note", [surprise])


def _headline(report: PixelReport) -> str:
    source = f"obj (sprite {report.sprite})" if report.layer == "obj" else report.layer
    return f"Pixel {(report.x, report.y)} is {report.color}, from {source}"


def as_text(report: PixelReport) -> str:
    rows = [_headline(report)]
    for section in _sections(report):
        rows += [f"{'' if i else section.title:<10}{line}" for i, line in enumerate(section.lines)]
    return "\n".join(rows)


def _swatch(color: Color | None) -> str:
    if color is None:
        return ""
    return (
        '<span style="display:inline-block;width:1em;height:1em;vertical-align:middle;'
        f'border:1px solid gray;background:#{bytes(map(expand, color)).hex()}"></span>'
    )


def as_html(report: PixelReport) -> str:
    cell = 'style="text-align:left;vertical-align:top;padding:2px 6px"'
    rows = []
    for title, lines, color in _sections(report):
        heading = f"<u>{title}</u>" if title == report.layer else title
        text = "<br>".join(html.escape(line, quote=False) for line in lines)
        rows.append(
            f"<tr><th {cell}>{heading}</th><td {cell}>{_swatch(color)}</td>"
            f"<td {cell}>{text}</td></tr>"
        )
    headline = f"<p>{_swatch(report.color)} <b>{html.escape(_headline(report))}</b></p>"
    return f"<div>{headline}<table>{''.join(rows)}</table></div>"
