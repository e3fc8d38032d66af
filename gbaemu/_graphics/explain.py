"""Turns what the renderer did at a pixel into a PixelReport. It decides nothing itself."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gbaemu import _core
from gbaemu._base.memory_map import OAM, PALETTE, VRAM
from gbaemu._graphics.colors import Color, channels
from gbaemu._graphics.late_writes import describe_writes, writes_of
from gbaemu._graphics.names import (
    BACKGROUNDS,
    EFFECTS,
    LAYERS,
    OBJ,
    REGIONS,
    SOURCES,
    listing,
)
from gbaemu._graphics.recording import LINE_DTYPE, Background, Recording
from gbaemu._graphics.report import PixelReport
from gbaemu._graphics.sprites import MODE_SEMI, MODE_WINDOW, decode_sprites

Sample = PixelReport.Sample
Trace = dict[str, Any]  # a part of the core's GbaPixel

_ENTRY_HFLIP, _ENTRY_VFLIP = 1 << 10, 1 << 11
_WINDOW_EFFECTS = 1 << 5
_DISPCNT_BLANK, _DISPCNT_BG0 = 1 << 7, 1 << 8
_BLDCNT_EFFECT_SHIFT = 6


def _optional(number: int, base: int = 0) -> int | None:
    return None if number < 0 else base + number


def _registers(line: bytes) -> dict[str, Any]:
    row = np.frombuffer(line, LINE_DTYPE)[0]
    return dict(zip(row.dtype.names, row.item(), strict=True))


class _Explainer:
    def __init__(self, recording: Recording, x: int, y: int) -> None:
        self.recording, self.x, self.y = recording, x, y
        self.trace: Trace = _core.explain(recording, x, y)
        self.verdict: Trace = self.trace["verdict"]
        self.io = _registers(self.trace["line"])
        self.palette = np.frombuffer(self.trace["palette"], np.uint16)
        self.table = decode_sprites(recording.oam_at(y))[0]

    def report(self) -> PixelReport:
        x, y, color = self.x, self.y, channels(self.trace["color"])
        if self.trace["blank"]:
            late = "" if self.io["DISPCNT"] & _DISPCNT_BLANK else ", which ends two lines late"
            reason = f"the line is white in forced blank (DISPCNT bit 7){late}"
            blank = PixelReport(x=x, y=y, color=color, layer="blank", reason=reason, layers={})
            return self.with_writes(blank)

        sprites = tuple(map(self.sprite_sample, self.trace["sprites"]))
        layers = {name: self.background_sample(i) for i, name in enumerate(BACKGROUNDS)}
        layers |= {"obj": self.sprite_layer(sprites), "backdrop": self.backdrop()}
        order = [layers[SOURCES[layer]] for layer in self.verdict["order"]]
        window = self.window()
        report = PixelReport(
            x=x,
            y=y,
            color=color,
            layer=order[0].layer,
            reason=_why_it_won(order, layers, window),
            layers=layers,
            sprites=sprites,
            order=tuple(sample.layer for sample in order),
            window=window,
            blend=self.blend(order, window),
            priority_from=_optional(self.trace["priority_from"]),
            dropped=tuple(self.trace["dropped"]),
            green_from=x ^ 1 if self.io["GREENSWAP"] else None,
        )
        report = replace(report, surprises=(*self.late_layers(), *_surprises(report)))
        return self.with_writes(report)

    def with_writes(self, report: PixelReport) -> PixelReport:
        writes = writes_of(self.recording, report, self.trace)
        return replace(
            report, writes=writes, surprises=(*report.surprises, *describe_writes(writes))
        )

    # ---- Samples ----

    def with_texel(self, sample: Sample, texel: Trace) -> Sample:
        sample = replace(sample, texel=texel["texel"])
        if not texel["inside"]:
            return replace(sample, status="outside")
        index = _optional(texel["index"]) if texel["opaque"] else None
        color = texel["value"] if index is None else int(self.palette[index])
        return replace(
            sample,
            status="opaque" if texel["opaque"] else "transparent",
            entry_address=sample.entry_address or _optional(texel["entry_offset"], VRAM.start),
            entry=_optional(texel["entry"]),
            tile=_optional(texel["tile"]),
            tile_address=_optional(texel["tile_offset"], VRAM.start),
            address=VRAM.start + texel["offset"],
            unreachable=bool(texel["unreachable"]),
            shift=texel["shift"],
            value=texel["value"],
            palette_index=index,
            palette_address=None if index is None else PALETTE.start + 2 * index,
            color=channels(color) if texel["opaque"] else None,
        )

    def background_sample(self, layer: int) -> Sample:
        fetch = self.trace["backgrounds"][layer]
        bg, io = Background(**fetch["background"]), _registers(fetch["line"])
        sample = Sample(layer=LAYERS[layer], status="off", kind=bg.kind)
        if not bg.enabled:
            return sample
        if self.recording.hidden_layers >> layer & 1:
            return replace(sample, status="hidden")

        column, priority = (self.trace["layers"][layer][key] for key in ("column", "priority"))
        row, texel = self.y - (int(io["mosaic_rows"][0]) if bg.mosaic else 0), fetch["texel"]
        sample = replace(sample, priority=priority, bpp=bg.bpp, pixel=(column, row))
        if not fetch["fetched"]:
            return replace(sample, status="skipped")
        sample = self.with_texel(sample, texel)
        if bg.kind == "text":
            return replace(
                sample,
                scroll=(io[f"BG{layer}HOFS"], io[f"BG{layer}VOFS"]),
                hflip=bool(texel["entry"] & _ENTRY_HFLIP),
                vflip=bool(texel["entry"] & _ENTRY_VFLIP),
            )
        matrix = bg.dx, io[f"BG{layer}PB"], bg.dy, io[f"BG{layer}PD"]
        transform = PixelReport.Transform(
            matrix=matrix, origin=(bg.x, bg.y), offset=(column, 0), point=texel["point"]
        )
        return replace(sample, transform=transform)

    def sprite_sample(self, found: Trace) -> Sample:
        number, column, row = found["number"], found["column"], found["row"]
        entry = self.table[number]
        sprite = dict(zip(entry.dtype.names, entry.item(), strict=True))
        sample = Sample(
            layer="obj",
            status="dropped",
            kind="sprite",
            sprite=number,
            priority=sprite["priority"],
            semi_transparent=sprite["mode"] == MODE_SEMI,
            pixel=(sprite["x"] + column, sprite["y"] + row),
            entry_address=OAM.start + 8 * number,
            hflip=sprite["hflip"],
            vflip=sprite["vflip"],
            bpp=sprite["bpp"],
        )
        if found["dropped"]:
            return sample
        sample = self.with_texel(sample, found["texel"])
        if sprite["mode"] == MODE_WINDOW and sample.status == "opaque":
            sample = replace(sample, status="window")
        if not sprite["affine"]:
            return sample
        transform = PixelReport.Transform(
            matrix=found["matrix"],
            origin=(sprite["width"] // 2 * 256, sprite["height"] // 2 * 256),
            offset=(column - sprite["box_width"] // 2, row - sprite["box_height"] // 2),
            point=found["texel"]["point"],
            slot=sprite["matrix"],
        )
        return replace(sample, transform=transform)

    def sprite_layer(self, sprites: tuple[Sample, ...]) -> Sample:
        for sample in sprites:
            if sample.sprite == self.trace["sprite"]:
                return replace(sample, priority=self.trace["layers"][OBJ]["priority"])
        if not self.trace["sprites_enabled"]:
            return Sample(layer="obj", status="off", kind="sprite")
        status = "hidden" if self.recording.hidden_layers >> OBJ & 1 else "transparent"
        pixel = self.trace["layers"][OBJ]["column"], self.y
        return Sample(layer="obj", status=status, kind="sprite", pixel=pixel)

    def backdrop(self) -> Sample:
        return Sample(
            layer="backdrop",
            status="opaque",
            kind="backdrop",
            palette_index=0,
            palette_address=PALETTE.start,
            color=channels(int(self.palette[0])),
        )

    # ---- From samples to a colour ----

    def window(self) -> PixelReport.Window:
        region, mask = REGIONS[self.verdict["window"]], self.verdict["permitted"]
        return PixelReport.Window(
            region=region,
            mask=mask,
            layers=tuple(name for layer, name in enumerate(LAYERS) if mask >> layer & 1),
            effects=bool(mask & _WINDOW_EFFECTS),
            sprite=self.trace["window_sprite"] if region == "obj" else None,
        )

    def blend(self, order: list[Sample], window: PixelReport.Window) -> PixelReport.Blend:
        effect, eva, evb = EFFECTS[self.verdict["effect"]], self.verdict["eva"], self.verdict["evb"]
        below = order[1].layer if len(order) > 1 else None
        sums = alpha_sums(order[0], order[1], eva, evb) if effect == "alpha" else (0, 0, 0)
        return PixelReport.Blend(
            effect=effect,
            reason=self.why_this_effect(order[0].layer, below, window),
            top=order[0].layer,
            below=below,
            eva=eva,
            evb=evb,
            evy=self.verdict["evy"],
            capped=(sums[0] > 31, sums[1] > 31, sums[2] > 31),
            color=channels(self.verdict["color"]),
        )

    def why_this_effect(self, top: str, below: str | None, window: PixelReport.Window) -> str:
        bldcnt = self.io["BLDCNT"]
        register, selected = f"BLDCNT 0x{bldcnt:04X}", EFFECTS[bldcnt >> _BLDCNT_EFFECT_SHIFT & 3]
        if self.verdict["forced"]:
            return f"the sprite is semi-transparent, and {below} is a second target of {register}"
        if self.verdict["effect"]:
            second = f", and {below} a second one" if selected == "alpha" else ""
            return f"{top} is a first target of {register}{second}"
        if selected == "none":
            return f"{register} selects no effect"
        if not bldcnt >> SOURCES.index(top) & 1:
            return f"{top} is not a first target of {register}"
        if not window.effects:
            return "the window's mask allows no effects"
        if below is None:
            return "nothing lies behind the backdrop"
        return f"{below}, right behind {top}, is not a second target of {register}"

    def late_layers(self) -> Iterator[str]:
        waiting = self.io["DISPCNT"] & ~self.io["late_dispcnt"]
        for layer, name in enumerate(LAYERS):
            if waiting & _DISPCNT_BG0 << layer:
                yield f"{name} has just been switched on, and a layer appears two lines late."


def alpha_sums(top: Sample, below: Sample, eva: int, evb: int) -> Color:
    """Return alpha blending's channels before their cap."""
    assert top.color
    assert below.color
    red, green, blue = (a * eva + b * evb >> 4 for a, b in zip(top.color, below.color, strict=True))
    return red, green, blue


def _why_it_won(order: list[Sample], layers: dict[str, Sample], window: PixelReport.Window) -> str:
    top = order[0]
    if len(order) == 1:
        reason = "no layer shows here, which leaves the backdrop"
    elif len(order) == 2:
        reason = f"{top.layer} is the only layer that shows here"
    elif top.priority != (second := order[1]).priority:
        reason = f"{top.layer}'s priority {top.priority} beats {second.layer}'s {second.priority}"
    else:
        rule = "sprites" if top.layer == "obj" else "the lower background number"
        reason = (
            f"{top.layer} and {second.layer} both have priority {top.priority}, "
            f"and ties go to {rule}"
        )
    masked = [name for name in LAYERS if layers[name].color and name not in window.layers]
    return reason + (f"; the window hides {listing(masked)}" if masked else "")


def _surprises(report: PixelReport) -> Iterator[str]:
    if report.priority_from is not None:
        yield (
            f"Sprite {report.priority_from} is transparent here, but lends its priority "
            f"{report.layers['obj'].priority} to the pixel of sprite {report.sprite}."
        )
    for name, sample in report.layers.items():
        if sample.pixel not in (None, (report.x, report.y)):
            yield f"Mosaic: {name} shows a copy of its pixel {sample.pixel}."
    if report.dropped:
        here = [sample.sprite for sample in report.sprites if sample.status == "dropped"]
        yield (
            f"The line's budget of sprite cycles ran out, and dropped all or part of "
            f"sprite{'s' * (len(report.dropped) > 1)} {listing(report.dropped)}"
            + (f"; at this pixel, {listing(here)}." if here else ".")
        )
    for name in BACKGROUNDS:
        if report.layers[name].status == "skipped":
            yield f"{name} fetched nothing here, as its scroll or mode changed within the line."
        if report.layers[name].unreachable:
            yield (
                f"{name}'s tile lies in the sprites' VRAM, which backgrounds cannot read. With one "
                "background on, its map entry is drawn instead; with more, nothing."
            )
    for sample in report.sprites:
        if sample.unreachable:
            yield f"Sprite {sample.sprite}'s tile is below 512, which a bitmap mode does not show."
    if report.green_from is not None:
        yield f"Green swap: the green channel is that of pixel {(report.green_from, report.y)}."


def explain(recording: Recording, x: int, y: int) -> PixelReport:
    return _Explainer(recording, x, y).report()
