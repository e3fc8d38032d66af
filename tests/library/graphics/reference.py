"""A renderer in NumPy, written from the hardware's formulas. It shares nothing with the product."""

from types import SimpleNamespace

import numpy as np

Y, X = np.mgrid[:160, :240]
SQUARE = [(8, 8), (16, 16), (32, 32), (64, 64)]
WIDE = [(16, 8), (32, 8), (32, 16), (64, 32)]
SIZES = [SQUARE, WIDE, [(h, w) for w, h in WIDE]]
NAMES = ["bg0", "bg1", "bg2", "bg3", "obj"]


def field(value, first, count=1):
    return value >> first & (1 << count) - 1


def signed(value, width):
    return (value + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def pick(data, addresses, inside=True):
    return data[np.where(inside, addresses, 0)].astype(int)


def halfwords(vram, addresses, inside=True):
    return pick(vram, addresses, inside) | pick(vram, addresses + 1, inside) << 8


def text_background(scene, n, x, y, alone):
    io, vram = scene.io, scene.vram
    control = io[f"BG{n}CNT"]
    width, height = 256 << field(control, 14), 256 << field(control, 15)
    u, v = (x + io[f"BG{n}HOFS"]) % width, (y + io[f"BG{n}VOFS"]) % height
    block = field(control, 8, 5) + u // 256 + v // 256 * (width // 256)
    entry = halfwords(vram, 2048 * block + 64 * (v // 8 % 32) + 2 * (u // 8 % 32))
    tx = np.where(field(entry, 10), 7 - u % 8, u % 8)
    ty = np.where(field(entry, 11), 7 - v % 8, v % 8)
    bpp = 4 << field(control, 7)
    address = 16384 * field(control, 2, 2) + (64 * field(entry, 0, 10) + 8 * ty + tx) * bpp // 8
    repeated = field(entry, 8 * (address % 2), 8) * alone
    byte = np.where(address < 0x10000, pick(vram, address, address < 0x10000), repeated)
    value = np.where(bpp == 8, byte, field(byte, 4 * (tx % 2), 4))
    return value != 0, np.where(bpp == 8, value, 16 * field(entry, 12, 4) + value), None


def transformed_background(scene, n, x, y, mode):
    io, vram = scene.io, scene.vram
    control = io[f"BG{n}CNT"]
    pa, pb, pc, pd = (signed(io[f"BG{n}P{part}"], 16) for part in "ABCD")
    tx = signed(io[f"BG{n}X"] + pb * y, 28) + pa * x >> 8
    ty = signed(io[f"BG{n}Y"] + pd * y, 28) + pc * x >> 8
    if mode < 3:
        side = 128 << field(control, 14, 2)
        inside = field(control, 13).astype(bool) | (tx >= 0) & (tx < side) & (ty >= 0) & (ty < side)
        tx, ty = tx % side, ty % side
        tile = pick(vram, 2048 * field(control, 8, 5) + side // 8 * (ty // 8) + tx // 8)
        index = pick(vram, 16384 * field(control, 2, 2) + 64 * tile + 8 * (ty % 8) + tx % 8)
        return inside & (index != 0), index, None
    width, height = (160, 128) if mode == 5 else (240, 160)
    inside = (tx >= 0) & (tx < width) & (ty >= 0) & (ty < height)
    page = 0xA000 * field(io["DISPCNT"], 4) * (mode != 3)
    if mode == 4:
        index = pick(vram, page + width * ty + tx, inside)
        return inside & (index != 0), index, None
    return inside, 0 * X, halfwords(vram, page + 2 * (width * ty + tx), inside)


def background(scene, n, mode, alone):
    control, mosaic = scene.io[f"BG{n}CNT"], scene.io["MOSAIC"]
    x = X - X % (field(mosaic, 0, 4) + 1) * field(control, 6)
    y = Y - Y % (field(mosaic, 4, 4) + 1) * field(control, 6)
    if mode == 0 or n < 2:
        return text_background(scene, n, x, y, alone)
    return transformed_background(scene, n, x, y, mode)


def sprite_values(scene, attributes, size, box, columns, rows, dispcnt):
    """Return where the sprite's image covers the given part of its box, and its values there."""
    (a0, a1, a2), (w, h) = attributes, size
    if field(a0, 8):
        pa, pb, pc, pd = signed(scene.oam[4 * field(a1, 9, 5) :][:4, 3].astype(int), 16)
        dx, dy = columns - box[0] // 2, rows - box[1] // 2
        tx, ty = (pa * dx + pb * dy >> 8) + w // 2, (pc * dx + pd * dy >> 8) + h // 2
    else:
        tx = w - 1 - columns if field(a1, 12) else columns
        ty = h - 1 - rows if field(a1, 13) else rows
    k, base = 1 + field(a0, 13), field(a2, 0, 10)
    if field(dispcnt, 6):
        tile = base + k * (ty // 8 * w // 8 + tx // 8)
    else:
        tile = base // 32 * 32 + 32 * (ty // 8) + (base // k * k + k * (tx // 8)) % 32
    offset = (32 * tile + (8 * (ty % 8) + tx % 8) * k // 2) % 0x8000
    byte = pick(scene.vram, 0x10000 + offset) * ((offset >= 0x4000) | (dispcnt & 7 < 3))
    inside = (tx >= 0) & (tx < w) & (ty >= 0) & (ty < h)
    return inside, byte if k == 2 else field(byte, 4 * (tx % 2), 4)


def sprite_line_buffers(scene, dispcnt, hide):
    line = {
        name: np.zeros_like(X)
        for name in ("index", "priority", "semi", "mosaic", "number", "window")
    }
    # For each line, in steps of two cycles: when OAM can next be read, and the read after that.
    reads = np.tile([[0], [1]], 160)[..., None]
    last_step = 479 if field(dispcnt, 5) else 615
    for number, (a0, a1, a2, _) in enumerate(scene.oam.tolist()):
        reads = np.stack([reads[1], reads[1] + 1])
        affine, mode, priority = field(a0, 8), field(a0, 10, 2), field(a2, 10, 2)
        if field(a0, 8, 2) == 2 or mode == 3 or field(a0, 14, 2) == 3:
            continue
        size = SIZES[field(a0, 14, 2)][field(a1, 14, 2)]
        box = [side << field(a0, 9) for side in size]
        left, top = signed(a1, 9), field(a0, 0, 8)
        top -= 256 * (top + box[1] > 256)
        part = np.s_[max(top, 0) : top + box[1], max(left, 0) : max(left + box[0], 0)]
        x, y = X[part], Y[part]
        if not x.size:
            continue
        first = x.min() - (left < 0 and not affine and left % 2)
        steps = affine + (left + box[0] - first) // (2 - affine)
        begin = reads[0, part[0]] + 1 + 4 * affine
        reads[:, part[0]] = begin, begin + max(steps - 1, 1)
        drawn = begin + affine + (x - first) // (2 - affine) < last_step
        if mode != 2 and (number in hide or "obj" in hide):
            continue

        mosaic = field(a0, 12) and mode != 2
        rows = np.maximum(y - top - y % (field(scene.io["MOSAIC"], 12, 4) + 1)[part] * mosaic, 0)
        inside, value = sprite_values(scene, (a0, a1, a2), size, box, x - left, rows, dispcnt)
        inside &= drawn
        here = {name: plane[part] for name, plane in line.items()}
        if mode == 2:
            here["window"] |= inside & (value != 0)
            inside &= value == 0
        takes = inside & ((here["index"] == 0) | (priority < here["priority"]))
        paints = takes & (value != 0)
        here["priority"][takes], here["mosaic"][takes] = priority, mosaic
        here["index"][paints] = (
            256 + value[paints] + (0 if field(a0, 13) else 16 * field(a2, 12, 4))
        )
        here["semi"][paints], here["number"][paints] = mode == 1, number
    return line


def sprites(scene, dispcnt, hide):
    line = sprite_line_buffers(scene, dispcnt, hide)
    window = line.pop("window")
    mosaic, priority = line["mosaic"], line["priority"]
    in_block = X % (field(scene.io["MOSAIC"], 8, 4) + 1) != 0
    for x in range(1, 240 if mosaic.any() else 0):
        holds = in_block[:, x] & (mosaic[:, x] & mosaic[:, x - 1] == 1)
        holds &= priority[:, x] >= priority[:, x - 1]
        for plane in line.values():
            plane[holds, x] = plane[holds, x - 1]
    return SimpleNamespace(**line, window=window != 0)


def within(edges, coordinate, period):
    start, end = field(edges, 8, 8), field(edges, 0, 8)
    sets, clears = (coordinate - start) % period, (coordinate - end) % period
    return (start < period) & ((end >= period) | (sets < clears))


def windows(io, dispcnt, sprite_window):
    region = np.where(sprite_window & field(dispcnt, 15), 2, 3)
    for n in (1, 0):
        inside = within(io[f"WIN{n}H"], X, 256) & within(io[f"WIN{n}V"], Y, 228)
        region = np.where(inside & field(dispcnt, 13 + n), n, region)
    if not field(dispcnt, 13, 2) and not field(dispcnt, 12) & field(dispcnt, 15):
        region = 4 + 0 * X
    masks = [io["WININ"], io["WININ"] >> 8, io["WINOUT"] >> 8, io["WINOUT"], 63]
    return region, np.choose(region, masks)


def apply_effects(io, mask, top, below, semi):
    """`top` and `below` are pairs of a layer and a colour."""
    control = io["BLDCNT"]
    second = field(control >> 8 & 63, below[0]) == 1
    effect = field(control, 6, 2) * field(mask, 5) * field(control, top[0])
    effect = np.where(semi & second, 1, np.where((effect == 1) & ~second, 0, effect))
    eva, evb = (np.minimum(field(io["BLDALPHA"], first, 5), 16) for first in (0, 8))
    evy = np.minimum(field(io["BLDY"], 0, 5), 16)
    color = 0
    for first in (0, 5, 10):
        a, b = field(top[1], first, 5), field(below[1], first, 5)
        mixed = np.minimum(31, a * eva + b * evb >> 4)
        color |= (
            np.choose(effect, [a, mixed, a + ((31 - a) * evy >> 4), a - (a * evy >> 4)]) << first
        )
    return color


def render(scene, hide=()):
    """Draw a scene. Registers that carry nothing from line to line may have a value for each."""
    io = {name: np.broadcast_to(np.reshape(v, (-1, 1)), X.shape) for name, v in scene.io.items()}
    scene = SimpleNamespace(io=io, vram=scene.vram, oam=scene.oam, palette=scene.palette)
    dispcnt = int(io["DISPCNT"][0, 0])
    mode, palette = dispcnt & 7, scene.palette.astype(int)
    on = field(dispcnt, 8, 5) & [31, 23, 28, 20, 20, 20, 16, 16][mode]

    objects = sprites(scene, dispcnt, hide)
    layers = {}
    for n, name in enumerate(NAMES):
        if n == 4:
            mask, index, color = objects.index != 0, objects.index, None
        elif field(on, n):
            mask, index, color = background(scene, n, mode, (on & 15).bit_count() == 1)
        if not field(on, n) or name in hide:
            mask, index, color = X < 0, 0 * X, None
        layers[name] = SimpleNamespace(
            mask=mask,
            index=index * mask,
            color=(palette[index] if color is None else color) * mask & 0x7FFF,
            priority=objects.priority * mask if n == 4 else field(io[f"BG{n}CNT"], 0, 2),
        )
    region, permitted = windows(io, dispcnt, objects.window & field(on, 4))

    # Ranks 50 and 60 are the backdrop, and the nothing behind it.
    ranks = [
        np.where(layer.mask & field(permitted, n), 8 * layer.priority + (n + 1) % 5, 99)
        for n, layer in enumerate(layers.values())
    ]
    order = np.argsort([*ranks, 50 + 0 * X, 60 + 0 * X], axis=0)
    colors = [*(layer.color for layer in layers.values()), palette[0], 0]
    top, below = ((layer, np.choose(layer, colors)) for layer in order[:2])
    color = apply_effects(io, permitted, top, below, (top[0] == 4) & (objects.semi == 1))
    color = np.where(io["GREENSWAP"] & 1, color & ~0x3E0 | color[Y, X ^ 1] & 0x3E0, color)
    ids = np.where(layers["obj"].mask, objects.number, -1)
    return SimpleNamespace(color=color, top=top[0], window=region, sprite_ids=ids, layers=layers)
