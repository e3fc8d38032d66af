"""Random scenes against the NumPy renderer, and the fast paths against the plain one."""

import numpy as np
import pytest

from gbaemu import _core
from tests.library.graphics import reference
from tests.library.graphics.recompute import assert_report_recomputes
from tests.library.graphics.scenes import (
    EFFECTS,
    KERNELS,
    REGISTERS,
    SCROLL,
    assert_same_frame,
    at_lines,
    random_registers,
    random_scene,
    write,
)


@pytest.mark.parametrize("seed", range(36))
def test_a_capture_equals_the_reference(seed):
    scene = random_scene(seed)
    assert_same_frame(scene.capture(), reference.render(scene))


def assert_kernels_agree(scene, label):
    recording = scene.capture()._recording
    plain, *others = (
        (_core.redraw(recording, shortcuts), _core.redraw_sources(recording, shortcuts))
        for shortcuts in KERNELS.values()
    )
    assert others.count(plain) == len(others), label


def test_all_kernels_draw_the_same():
    for seed in range(100, 172):
        assert_kernels_agree(random_scene(seed), seed)


def test_all_kernels_draw_sprites_of_one_kind_the_same():
    for seed in range(200, 224):
        scene = random_scene(seed).changed(DISPCNT=0x1400 | seed % 6 | seed % 4 // 2 << 6)
        scene.oam[:, 0] &= 0xE3FF
        scene.oam[:, 2] = scene.oam[:, 2] & 0xF3FF | seed % 3 << 10
        assert_kernels_agree(scene, seed)


@pytest.mark.parametrize("sign", [1, -1])
def test_all_kernels_stretch_the_same(sign):
    # Around each step at which 16 pixels span one more table of texels, and the longest.
    for step in 0, 1, 255, 256, 257, 273, 274, 529, 530, 547, 802, 803, 820, 1024, 1025:
        across = sign * step & 0xFFFF
        scene = random_scene(step).changed(DISPCNT=0x1C42, BG2PA=across, BG3PA=across)
        scene.io |= {"BG2PC": 0, "BG3PC": 0, "BG2PB": 37, "BG2CNT": 0xE001, "BG3CNT": 0xC800}
        scene.oam[0::4, 3], scene.oam[2::4, 3] = across, 0
        assert_kernels_agree(scene, step)


def test_all_kernels_draw_a_map_of_nearly_one_tile_the_same():
    for seed in range(12):
        scene = random_scene(seed).changed(DISPCNT=0x0100, BG0CNT=0x5800 | seed % 2 << 7)
        scene.vram[:96] = 0
        scene.vram[63 if seed % 4 > 1 else 95] = 1
        entries = scene.vram[0xC000:0xD000].view(np.uint16)
        entries[:] = seed % 3 == 0
        entries[np.random.default_rng(seed).integers(entries.size, size=24)] = 9
        assert_kernels_agree(scene, seed)


@pytest.mark.parametrize("seed", range(300, 324))
def test_a_report_recomputes_its_pixel(seed):
    scene = random_scene(seed)
    frame = scene.capture()
    for x, y in np.random.default_rng(seed).integers([240, 160], size=(15, 2)):
        assert_report_recomputes(frame, x, y, scene.vram)


@pytest.mark.parametrize("seed", range(400, 412))
def test_a_changed_recomposition_equals_the_reference(seed):
    random = np.random.default_rng(seed + 1)
    scene = random_scene(seed)
    frame = scene.capture()

    other = random_registers(random, mode=int(random.integers(6)))
    registers = {name: other[name] for name in REGISTERS if random.random() < 0.4}
    for name in random.choice([*SCROLL, *EFFECTS, "BG2PA", "BG2PC", "WININ"], 3):
        registers[name] = random.integers(0x10000, size=160)
    hide = [str(random.choice(reference.NAMES)), *random.integers(128, size=20).tolist()]
    moved, raised = random.choice(128, (2, 20), replace=False)

    expected = scene.changed(**registers)
    expected.io["BG2CNT"] = expected.io["BG2CNT"] & ~3 | 1
    expected.oam[raised, 2] &= 0xF3FF
    expected.oam[moved, 1] = expected.oam[moved, 1] & 0xFE00 | 500
    changed = frame.recompose(
        hide=hide,
        priority={"bg2": 1, **dict.fromkeys(raised, 0)},
        registers=registers,
        oam={number: {"x": -12} for number in moved},
    )
    assert_same_frame(changed, reference.render(expected, hide))
    assert_report_recomputes(changed, 100, 50, scene.vram)


@pytest.mark.parametrize("seed", range(500, 506))
def test_each_line_is_drawn_from_memory_as_it_stood(seed):
    above, below = random_scene(seed), random_scene(seed + 1000)
    below.io = above.io | {name: below.io[name] for name in (*SCROLL, *EFFECTS)}
    changes = write(**{name: below.io[name] for name in (*SCROLL, *EFFECTS)})

    def write_oam(gba):
        gba.mem.oam[:] = below.oam

    def write_the_rest(gba):
        gba.mem.vram[:], gba.mem.palette[:] = below.vram, below.palette

    frame = above.capture((49, write_oam), (50, write_the_rest), (50, changes))
    for scene, lines in (above, slice(50)), (below, slice(50, 160)):
        assert_same_frame(frame, reference.render(scene), lines)
        assert (frame.palette[lines] == scene.palette).all()
    np.testing.assert_array_equal(frame.recompose().color, frame.color)
    for x in range(0, 240, 40):
        assert_report_recomputes(frame, x, 49, above.vram)
        assert_report_recomputes(frame, x, 50, below.vram)


def random_poke(random):
    """Return a function that makes the same small change on any machine, by view or by DMA."""
    kind = random.choice(["vram", "vram", "vram", "palette", "oam", "register"])
    value = int(random.integers(0x10000))
    if kind == "register":
        return write(**{str(random.choice([*SCROLL, *EFFECTS, "BG2X", "WIN0V", "MOSAIC"])): value})
    base, size = {"vram": (6, 0x18000), "palette": (5, 0x400), "oam": (7, 0x400)}[kind]
    count = int(random.choice([1, 1, 40])) if kind == "vram" else 1
    address = (base << 24) + 2 * int(random.integers(size // 2 - count))
    by_dma = random.random() < 0.7

    def poke(gba):
        if by_dma:
            gba.mem.u16[0x03000000] = value
            write(DMA3SAD=0x03000000, DMA3DAD=address, DMA3CNT_L=count, DMA3CNT_H=0x8100)(gba)
        else:
            gba.mem.write(address, value.to_bytes(2, "little") * count)

    return poke


@pytest.mark.parametrize("seed", range(600, 624))
def test_reusing_lines_changes_no_pixel(seed):
    random = np.random.default_rng(seed)
    machines = [random_scene(seed).machine() for _ in range(2)]
    machines[1]._shortcuts &= ~_core.SHORTCUT_LINE_REUSE
    pending = [[], []]
    for gba, pokes in zip(machines, pending, strict=True):
        at_lines(gba, [(80, lambda gba, pokes=pokes: pokes and pokes.pop()(gba))])
    states = [gba.save_state() for gba in machines]

    for step in range(80):
        action = random.choice(
            ["nothing", "poke", "poke mid-frame", "skip", "load", "capture"],
            p=[0.25, 0.35, 0.25, 0.05, 0.05, 0.05],
        )
        poke = random_poke(random)
        for gba, pokes, state in zip(machines, pending, states, strict=True):
            if action in ("poke", "skip", "capture"):
                poke(gba)
            if action == "poke mid-frame":
                pokes.append(poke)
            elif action == "skip":
                gba.step(render=False)
            elif action == "load":
                gba.load_state(state)
            elif action == "capture":
                gba.capture()
            gba.step()
        assert np.array_equal(*(gba.screen("bgr555") for gba in machines)), (step, action)


def test_a_change_that_is_undone_within_the_frame_is_not_kept():
    scene = random_scene(0)
    gba = scene.machine()
    pending = [random_scene(12).vram, scene.vram]

    def write_vram(gba):
        if pending:
            gba.mem.write(0x06000000, pending.pop(0).tobytes())

    gba.step()
    still = gba.screen()
    at_lines(gba, [(40, write_vram), (90, write_vram)])
    gba.step()
    assert (gba.screen() != still).any()
    gba.step()
    np.testing.assert_array_equal(gba.screen(), still)
