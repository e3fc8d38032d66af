"""Works a pixel out from the addresses and weights in its report, and never from its colours."""

VRAM, PALETTE = 0x06000000, 0x05000000


def halfword(vram, address):
    return int(vram[address - VRAM]) | int(vram[address - VRAM + 1]) << 8


def check_geometry(sample, vram):
    """The matrix must lead to the texel, and the texel to the addresses."""
    if transform := sample.transform:
        (pa, pb, pc, pd), (dx, dy), (x, y) = transform.matrix, transform.offset, transform.origin
        assert transform.point == (x + pa * dx + pb * dy, y + pc * dx + pd * dy)
        unwrapped = [point >> 8 for point in transform.point]
    elif sample.scroll:
        unwrapped = [a + b for a, b in zip(sample.pixel, sample.scroll, strict=True)]
    else:
        unwrapped = sample.texel
    assert all((a - b) % 128 == 0 for a, b in zip(unwrapped, sample.texel, strict=True))

    x, y = (coordinate % 8 for coordinate in sample.texel)
    if sample.kind == "text":
        assert halfword(vram, sample.entry_address) == sample.entry
        assert sample.tile == sample.entry & 0x3FF
        x, y = (7 - x if sample.entry & 0x400 else x), (7 - y if sample.entry & 0x800 else y)
    elif sample.kind == "affine":
        assert vram[sample.entry_address - VRAM] == sample.tile
    if sample.kind != "bitmap":
        bit = 8 * ((sample.address - sample.tile_address) % 0x8000) + sample.shift
        assert bit == (8 * y + x) * sample.bpp


def color_of(sample, vram, palette, sprites):
    if sample.kind == "backdrop":
        return int(palette[(sample.palette_address - PALETTE) // 2])
    check_geometry(sample, vram)
    if sample.bpp == 16:
        return halfword(vram, sample.address)
    if sample.unreachable:
        byte = sample.entry >> 8 * (sample.address % 2)
    else:
        byte = int(vram[sample.address - VRAM])
    index = byte >> sample.shift & (1 << sample.bpp) - 1
    assert index == sample.value != 0
    if sample.kind == "sprite":
        index += 256 + (sample.bpp == 4) * 16 * int(sprites["bank"][sample.sprite])
    elif sample.bpp == 4:
        index += 16 * (sample.entry >> 12)
    assert sample.palette_address == PALETTE + 2 * index
    return int(palette[index])


def before_green_swap(frame, report, vram):
    if report.layer == "blank":
        return [31, 31, 31]
    shown = [
        sample
        for name, sample in report.layers.items()
        if sample.status == "opaque" and name in report.window.layers
    ]
    shown.sort(key=lambda sample: (sample.priority, sample.layer != "obj", sample.layer))
    shown.append(report.layers["backdrop"])
    assert report.order == tuple(sample.layer for sample in shown)
    assert report.layer == shown[0].layer

    memory = vram, frame.palette[report.y], frame.sprites_at(report.y)
    colors = [color_of(sample, *memory) for sample in shown]
    top, *rest = ([color >> shift & 31 for shift in (0, 5, 10)] for color in colors)
    blend = report.blend
    if blend.effect == "alpha":
        sums = [a * blend.eva + b * blend.evb >> 4 for a, b in zip(top, rest[0], strict=True)]
        assert blend.capped == tuple(total > 31 for total in sums)
        return [min(total, 31) for total in sums]
    if blend.effect == "brighten":
        return [a + ((31 - a) * blend.evy >> 4) for a in top]
    return [a - (a * blend.evy >> 4) for a in top] if blend.effect == "darken" else top


def assert_report_recomputes(frame, x, y, vram):
    """`vram` is as line `y` saw it."""
    report = frame.explain(x, y)
    color = before_green_swap(frame, report, vram)
    if report.green_from is not None:
        color[1] = before_green_swap(frame, frame.explain(report.green_from, y), vram)[1]
    assert tuple(color) == tuple(frame.rgb[y, x] >> 3) == report.color, report
    assert str(report).isascii()
    assert "None" not in str(report)
