"""Writes while a line is drawn show from the pixel that the hardware reads next."""

import pickle

import numpy as np
import pytest

from gbaemu import GBA
from tests.library.graphics import reference
from tests.library.graphics.scenes import (
    CONTROL,
    IDLE_ROM,
    KERNELS,
    REGISTERS,
    Scene,
    assert_same_frame,
    at_cycles,
    random_registers,
    random_scene,
    rgb,
    run_to,
    store,
    write,
)

RED, GREEN, BLUE = rgb(31, 0, 0), rgb(0, 31, 0), rgb(0, 0, 31)
PALETTE, VRAM, OAM = 0x05000000, 0x06000000, 0x07000000


def where(flags):
    return np.flatnonzero(flags).tolist()


def capture(scene, *changes):
    gba = scene.machine()
    at_cycles(gba, changes)
    return gba.capture()


@pytest.mark.parametrize("seed", range(12))
def test_effects_and_priorities_change_from_the_next_pixel(seed):
    random = np.random.default_rng(seed)
    before = random_scene(seed)
    values = {
        name: int(random.integers(0x10000)) for name in ("BLDCNT", "BLDALPHA", "BLDY", "WININ")
    }
    values |= {name: before.io[name] ^ int(random.integers(4)) for name in CONTROL}
    column = int(random.integers(1, 240))
    frame = capture(before, (80, 46 + 4 * column - 1, write(**values)))
    assert_same_frame(frame, reference.render(before), np.s_[80, :column])
    assert_same_frame(frame, reference.render(before.changed(**values)), np.s_[80, column:])


@pytest.mark.parametrize(("scroll", "cycle", "column"), [(0, 351, 80), (0, 352, 88), (3, 340, 85)])
def test_a_text_background_finishes_the_tile_that_it_has_begun(scroll, cycle, column):
    """BG0 reads its map at cycle 32, and every 32 cycles; 4 sooner for each texel of scroll."""
    before = random_scene(0).changed(DISPCNT=0x0100, MOSAIC=0, GREENSWAP=0, BG0HOFS=scroll)
    frame = capture(before, (80, cycle, write(BG0VOFS=77)))
    assert_same_frame(frame, reference.render(before), np.s_[80, :column])
    assert_same_frame(frame, reference.render(before.changed(BG0VOFS=77)), np.s_[80, column:])


def test_less_scroll_within_a_line_leaves_a_gap():
    scene = Scene({"DISPCNT": 0x0100, "BG0HOFS": 3}).flat_background(0, RED)
    frame = capture(scene, (80, 370, write(BG0HOFS=0)))
    assert where(frame.color[80] != RED) == [85, 86, 87]
    assert frame.explain(86, 80).layers["bg0"].status == "skipped"
    assert "bg0 fetched nothing here" in str(frame.explain(86, 80))


def test_an_affine_background_goes_on_from_where_it_is_with_its_new_step():
    scene = Scene({"DISPCNT": 0x0403})
    scene.vram[:0x12C00].view(np.uint16)[:] = np.tile(np.arange(240), 160)
    frame = capture(scene, (80, 34 + 4 * 100, write(BG2PA=-256)))
    assert frame.color[80, 98:104].tolist() == [98, 99, 100, 99, 98, 97]
    assert frame.explain(102, 80).layers["bg2"].texel == (98, 80)


def test_a_window_compares_its_edges_as_the_beam_passes():
    scene = Scene({"DISPCNT": 0x2000, "WIN0H": 50 << 8 | 150, "WIN0V": 160})
    frame = capture(scene, (80, 400, write(WIN0H=20 << 8 | 60)))
    assert where(frame.window[80] == 0) == list(range(50, 240))  # the new end has passed
    assert where(frame.window[81] == 0) == list(range(60))
    assert where(frame.window[82] == 0) == list(range(20, 60))


def test_a_colour_changes_within_a_line_and_explain_says_so():
    frame = capture(
        Scene().flat_background(0, RED).changed(DISPCNT=0x100), (80, 440, store(PALETTE + 2, GREEN))
    )
    assert frame.late_writes.tolist() == [(80, 445, PALETTE + 2, RED, GREEN)]
    assert where(frame.color[80] == RED) == list(range(100))
    early, late = frame.explain(99, 80), frame.explain(100, 80)
    assert (early.color, late.color) == ((31, 0, 0), (0, 31, 0))
    assert [write.seen for write in early.writes + late.writes] == [False, True]
    assert late.surprises == (
        "This pixel was drawn after a write in cycle 445 of its line, which changed palette "
        "entry 1 from 0x001F to 0x03E0.",
    )
    assert not frame.explain(100, 81).writes


def test_a_bitmap_shows_a_store_only_ahead_of_the_beam():
    row = VRAM + 480 * 80
    frame = capture(
        Scene({"DISPCNT": 0x0403}),
        (80, 400, store(row + 20, RED)),
        (80, 440, store(row + 400, RED)),
    )
    assert where(frame.color[80]) == [200]
    assert frame.explain(10, 80).layers["bg2"].value == 0
    assert [write.seen for write in frame.explain(10, 80).writes] == [False]


def test_a_sprite_takes_its_tiles_in_the_line_above():
    scene = Scene({"DISPCNT": 0x1040}).flat_sprite(0, RED, y=76)
    scene.palette[258] = GREEN
    frame = capture(scene, (79, 500, store(VRAM + 0x14000, *[0x2222] * 16)))
    assert frame.color[79:82, 0].tolist() == [RED, RED, GREEN]


@pytest.mark.parametrize(("cycle", "first_line"), [(200, 80), (300, 81)])
def test_an_entry_of_oam_changes_until_the_sprite_unit_has_passed_it(cycle, first_line):
    """With no sprite before it, entry 100 is read in cycle 241."""
    scene = Scene({"DISPCNT": 0x1040}).flat_sprite(100, RED, y=76)
    frame = capture(scene, (79, cycle, store(OAM + 802, 40)))
    assert where(frame.color[:, 40]) == list(range(first_line, 84))


def test_a_matrix_can_change_between_two_sprites_that_share_it():
    scene = Scene({"DISPCNT": 0x1040})
    scene.oam[:4, 3] = 256, 0, 0, 256
    scene.flat_sprite(0, RED, y=76, attr0=0x100).flat_sprite(100, GREEN, x=40, y=76, attr0=0x100)
    frame = capture(scene, (79, 150, store(OAM + 6, 512)))
    assert where(frame.color[80]) == [*range(8), *range(42, 46)]
    assert where(frame.color[81]) == [*range(2, 6), *range(42, 46)]
    assert frame.explain(3, 80).layers["obj"].transform.matrix == (256, 0, 0, 256)


def test_a_background_switched_on_within_a_tile_shows_the_one_that_it_held():
    scene = Scene({"DISPCNT": 0x0100}).flat_background(0, RED)
    scene.vram[32 + 4 * 7 : 64], scene.palette[2] = 0x22, GREEN  # the tile's last row
    frame = capture(scene, (79, 1100, write(DISPCNT=0)), (80, 50, write(DISPCNT=0x100)))
    assert frame.color[80, :10].tolist() == [0, 0, *[GREEN] * 6, RED, RED]


@pytest.mark.parametrize(
    ("first", "second", "points"), [(0, 1, [0, 0, 256]), (1, 0, [20224, 20480, 20480])]
)
def test_a_change_of_mode_in_hblank_does_not_decide_whether_that_line_steps(first, second, points):
    frame = capture(Scene({"DISPCNT": 0x400 | first}), (79, 1100, write(DISPCNT=0x400 | second)))
    assert frame.lines["BG2Y_internal"][79:82].tolist() == points


@pytest.mark.parametrize(("cycle", "points"), [(5, [7, 263]), (6, [20480, 7])])
def test_a_reference_point_is_taken_in_cycle_6(cycle, points):
    frame = capture(Scene({"DISPCNT": 0x0401}), (80, cycle, write(BG2Y=7)))
    assert frame.lines["BG2Y_internal"][80:82].tolist() == points


@pytest.mark.parametrize(("cycle", "points"), [(5, [20225, 20226]), (6, [20480, 20481])])
def test_a_reference_point_steps_in_cycle_6(cycle, points):
    frame = capture(Scene({"DISPCNT": 0x0401}), (80, cycle, write(BG2PD=1)))
    assert frame.lines["BG2Y_internal"][80:82].tolist() == points


def test_an_edit_holds_for_the_whole_line():
    scene = Scene({"DISPCNT": 0x0100, "BLDCNT": 0xC1}).flat_background(0, RED)
    frame = capture(scene, (80, 500, write(BLDY=16)))
    assert len(set(frame.recompose(hide="obj").color[80])) == 2
    assert (frame.recompose(registers={"BLDY": 0}).color == RED).all()


def random_changes(random, mode):
    for line in sorted(random.choice(np.r_[:160, 227], 40)):
        for cycle in random.integers(1232, size=random.integers(1, 6)):
            area, size = [(VRAM, 0x18000), (PALETTE, 0x400), (OAM, 0x400)][random.integers(3)]
            if random.random() < 0.5:
                name = str(random.choice(["DISPCNT", *REGISTERS]))
                values = random_registers(
                    random, mode if random.random() < 0.7 else random.integers(6)
                )
                yield line, cycle, write(**{name: values[name]})
            else:
                halfwords = random.integers(0x10000, size=random.choice([1, 30, 400]))
                yield line, cycle, store(area + 2 * int(random.integers(size // 2)), *halfwords)


@pytest.mark.parametrize("seed", range(24))
def test_every_renderer_and_tool_agrees_on_disturbed_lines(seed):
    changes = list(random_changes(np.random.default_rng(seed), seed % 6))
    machines = [random_scene(seed).machine() for _ in range(len(KERNELS) + 2)]
    *others, undrawn, captured = machines
    for gba in machines:
        at_cycles(gba, changes)
    frame = captured.capture()
    undrawn.step(render=False)
    assert undrawn.save_state().digest == captured.save_state().digest
    for gba, kernels in zip(others, KERNELS.values(), strict=True):
        gba._shortcuts = kernels
        gba.step()
        np.testing.assert_array_equal(gba.screen("bgr555"), frame.color)

    assert_same_frame(pickle.loads(pickle.dumps(frame)).recompose(), frame)
    lines = np.unique(frame.late_writes["line"])
    assert len(lines) > 10
    for x, y in zip(np.arange(len(lines)) * 37 % 240, lines, strict=True):
        report = frame.explain(x, y)
        assert report.color == tuple(frame.rgb[y, x] >> 3)
        if report.blend and report.blend.effect == "none":
            assert report.layers[report.layer].color == report.blend.color


def test_a_line_that_was_disturbed_is_not_reused():
    gba = Scene({"DISPCNT": 0x0100, "BLDCNT": 0xC1}).flat_background(0, RED).machine()
    gba.step(3)
    at_cycles(gba, [(80, 100, write(BLDY=16)), (80, 500, write(BLDY=0))])
    gba.step()
    assert (gba.screen("bgr555")[80] == 0).sum() == 100
    for _ in range(2):
        gba.step()
        assert (gba.screen("bgr555") == RED).all()


def test_a_state_file_keeps_the_writes_of_its_line():
    gba = Scene({"DISPCNT": 0x0100, "BLDCNT": 0xC1}).flat_background(0, RED).machine()
    run_to(gba, 80, 445)
    gba.io.BLDY = 16
    other = GBA(IDLE_ROM)
    other.load_state(bytes(gba.save_state()))
    other.step()
    assert where(other.screen("bgr555")[80]) == list(range(100))
