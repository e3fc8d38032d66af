"""Worked examples from descriptions of real games' frames, and GBATEK's formulas."""

import numpy as np
import pytest

from gbaemu import affine
from tests.library.graphics.scenes import Scene, rgb

WHITE = rgb(31, 31, 31)
AFFINE, DOUBLE, WIDE, SIZE_64 = 0x100, 0x200, 0x4000, 0xC000


def levels(frame, x, y):
    return tuple(frame.rgb[y, x] >> 3)


def extent(mask):
    """The first and last column, and the first and last line."""
    lines, columns = np.nonzero(mask)
    return columns.min(), columns.max(), lines.min(), lines.max()


# ---- Priorities ----


@pytest.fixture(scope="module")
def hills():
    scene = Scene({"DISPCNT": 0x1F40, "BG0CNT": 8 << 8, "BG1CNT": 8 << 8})
    scene.flat_background(2, rgb(18, 15, 12), 3).flat_background(3, rgb(16, 22, 28), 3)
    return scene.flat_sprite(0, rgb(15, 27, 22), x=220, y=108, priority=2).capture()


def test_a_sprite_covers_backgrounds_of_a_larger_priority_number(hills):
    assert levels(hills, 223, 111) == (15, 27, 22)


@pytest.mark.parametrize(
    ("hide", "priority", "winner"),
    [
        (["obj"], {}, "bg2"),
        (["obj"], {"bg3": 2}, "bg3"),
        ([], {"bg2": 2}, "obj"),
        ([], {"bg2": 1}, "bg2"),
        ([], {"bg2": 1, "obj": 1}, "obj"),
    ],
)
def test_ties_go_to_the_sprite_and_then_the_lower_background(hills, hide, priority, winner):
    frame = hills.recompose(hide=hide, priority=priority)
    assert frame.explain(223, 111).layer == winner
    assert frame.color[111, 223] == hills.layers[winner].color[111, 223]


# ---- Sprites ----


@pytest.mark.parametrize(("tile", "address"), [(512, 0x06014000), (515, 0x06014060)])
def test_sprite_tiles_count_in_32_bytes(hills, tile, address):
    assert (
        hills.recompose(oam={0: {"tile": tile}}).explain(220, 108).layers["obj"].address == address
    )


def test_a_sprite_wraps_from_line_255_to_the_top():
    frame = Scene({"DISPCNT": 0x1040}).flat_sprite(0, 1, y=247, attr0=WIDE, attr1=SIZE_64).capture()
    assert extent(frame.top == 4) == (0, 63, 0, 22)
    assert [frame.explain(0, y).layers["obj"].texel for y in (0, 22)] == [(0, 9), (0, 31)]


def test_a_sprite_wraps_from_column_511_to_the_left():
    frame = Scene({"DISPCNT": 0x1040}).flat_sprite(0, 1, x=500, attr1=SIZE_64).capture()
    assert frame.sprites["x"][0] == -12
    assert extent(frame.top == 4) == (0, 51, 0, 63)


# ---- Windows ----


def test_window_edges_exclude_their_ends_and_an_empty_mask_leaves_the_backdrop():
    io = {"DISPCNT": 0x2800, "WIN0H": 0x71E8, "WIN0V": 0x3047, "WININ": 0, "WINOUT": 0x000F}
    frame = Scene(io).flat_background(3, WHITE).capture()
    assert extent(frame.window == 0) == (113, 231, 48, 70)
    np.testing.assert_array_equal(frame.top, np.where(frame.window == 0, 5, 3))


def test_winout_has_the_masks_of_the_outside_and_of_the_sprite_window():
    scene = Scene({"DISPCNT": 0x9340, "WINOUT": 0x313E}).flat_sprite(0, 1, attr0=0x800)
    frame = scene.flat_background(0, 2).flat_background(1, 3).capture()
    inside, outside = frame.explain(7, 7), frame.explain(8, 8)
    assert (inside.layer, inside.window.layers, inside.window.effects) == (
        "bg0",
        ("bg0", "obj"),
        True,
    )
    assert (outside.layer, outside.window.layers) == ("bg1", ("bg1", "bg2", "bg3", "obj"))
    assert outside.window.effects


# ---- Effects ----


def test_alpha_blending_drops_the_fraction():
    scene = Scene({"DISPCNT": 0x0A00, "BLDCNT": 0x3F42, "BLDALPHA": 0x1006})
    frame = scene.flat_background(1, rgb(14, 16, 1)).flat_background(3, rgb(14, 13, 0)).capture()
    assert levels(frame, 225, 82) == (19, 19, 0)


@pytest.mark.parametrize(("evy", "level"), [(0, 31), (8, 16), (16, 0)])
def test_darkening_rounds_what_it_takes_off_down(evy, level):
    io = {"DISPCNT": 0x4800, "BLDCNT": 0x00FF, "BLDY": evy, "WININ": 0x2800}
    frame = Scene(io | {"WIN1H": 240, "WIN1V": 160}).flat_background(3, WHITE).capture()
    assert levels(frame, 0, 0) == (level,) * 3


@pytest.fixture(scope="module")
def narration():
    scene = Scene({"DISPCNT": 0x0600, "BLDCNT": 0x2244, "BLDALPHA": 9 << 8 | 12})
    return scene.flat_background(1, WHITE, 1).flat_background(2, 0)


def test_text_fades_in_through_a_black_layer(narration):
    assert levels(narration.capture(), 0, 0) == (17, 17, 17)


def test_a_window_without_effects_keeps_the_fade_off_the_picture(narration):
    scene = narration.changed(DISPCNT=0x2600, WININ=0x1F, WINOUT=0x3F, WIN0H=240, WIN0V=96)
    assert extent(scene.capture().color) == (0, 239, 96, 159)


def test_a_fade_of_a_step_every_two_frames_takes_30_from_its_first_to_its_last(narration):
    gba, reds = narration.machine(), []
    for frame in range(34):
        gba.io.BLDALPHA = frame // 2 << 8 | 16 - frame // 4
        gba.step()
        reds.append(gba.screen()[0, 0, 0])
    assert reds.index(255) - np.flatnonzero(reds)[0] == 30


@pytest.mark.parametrize(
    ("mosaic", "width", "height"), [(5, 6, 1), (0x1111, 2, 2), (0xFFFF, 16, 16)]
)
def test_mosaic_blocks_show_their_top_left_pixel(mosaic, width, height):
    scene = Scene({"DISPCNT": 0x0403, "BG2CNT": 0x40, "MOSAIC": mosaic})
    picture = np.arange(38400, dtype=np.uint16).reshape(160, 240) & 0x7FFF
    scene.vram[:76800] = picture.ravel().view(np.uint8)
    blocks = picture[::height, ::width].repeat(height, 0).repeat(width, 1)
    np.testing.assert_array_equal(scene.capture().color, blocks)


# ---- Affine backgrounds ----

SPIRAL = affine.Matrix(96, 83, -83, 96)


@pytest.fixture(scope="module")
def vortex():
    matrix = {"BG2PA": 96, "BG2PB": 83, "BG2PC": 0xFFAD, "BG2PD": 96, "BG2X": 0x3910, "BG2Y": 35048}
    scene = Scene({"DISPCNT": 0x0401, "BG2CNT": 0x5C82, "BLDCNT": 0xC4} | matrix)
    scene.vram[0xE151], scene.vram[0xE9D], scene.palette[3] = 58, 3, 0x13AD
    return scene.capture()


@pytest.mark.parametrize(("size", "map_bytes"), [(0, 256), (1, 1024), (2, 4096), (3, 16384)])
def test_an_affine_map_has_a_byte_for_each_tile(vortex, size, map_bytes):
    frame = vortex.recompose(registers={"BG2CNT": size << 14 | 0x2000, "BG2X": -1, "BG2Y": -1})
    assert frame.explain(0, 0).layers["bg2"].entry_address == 0x06000000 + map_bytes - 1


def test_bgcnt_gives_priority_blocks_size_and_no_wrap(vortex):
    corner = vortex.recompose(registers=affine.registers(affine.Matrix(), (0, 0), (1, 0)))
    sample = corner.explain(1, 0).layers["bg2"]
    assert (sample.priority, sample.entry_address, sample.tile_address) == (
        2,
        0x0600E000,
        0x06000000,
    )
    assert corner.explain(0, 0).layers["bg2"].status == "outside"
    assert vortex.tilemap("bg2").shape == (256, 256, 4)


def test_matrices_and_reference_points_are_signed_256ths(vortex):
    assert vortex.lines[["BG2PA", "BG2PC", "BG2X"]][0].item() == (96, -83, 14608)
    assert vortex.footprint("bg2")[0, :, 0].tolist() == [57.0625, 57.0625 + 239 * 0.375]


def test_larger_parameters_make_a_smaller_picture(vortex):
    squashed = affine.Matrix(124, 0, 0, 2048)
    ends = vortex.recompose(registers=affine.registers(squashed, (0, 0), (0, 0))).footprint("bg2")
    assert ends[:3, 0, 1].tolist() == [0, 8, 16]
    assert ends[0, 1, 0] / 239 == pytest.approx(0.484, abs=1e-3)
    assert affine.decompose(squashed)[1] == pytest.approx((2.06, 1 / 8), abs=0.005)


def test_a_matrix_gives_back_its_angle_and_scale():
    angle, scale = affine.decompose(SPIRAL)
    assert angle == pytest.approx(40.85, abs=0.005)
    assert scale == pytest.approx((2.017, 2.017), abs=0.0005)


def test_the_reference_point_pins_a_texel_to_a_pixel():
    assert affine.reference_point(SPIRAL, (128, 128), (120, 80)) == (14608, 35048)


def test_a_pixel_of_a_rotated_map_leads_to_its_entry_byte_and_colour(vortex):
    report = vortex.explain(200, 30)
    sample = report.layers["bg2"]
    assert (sample.transform.point, sample.texel) == ((36298, 21328), (141, 83))
    assert (sample.entry_address, sample.tile, sample.address) == (0x0600E151, 58, 0x06000E9D)
    assert (report.color, report.layer) == ((13, 29, 4), "bg2")
    for number in ("36298", "21328", "(141, 83)", "0x0600E151", "0x06000E9D", "(13, 29, 4)"):
        assert number in str(report)
        assert number in report._repr_html_()


def test_a_corner_can_leave_the_map_below_a_scale_of_1_127(vortex):
    def corner(angle, scale):
        registers = affine.registers(affine.matrix(angle, scale), (128, 128))
        return vortex.recompose(registers=registers).footprint("bg2")[0, 0] - 128

    assert np.hypot(*corner(0, 2)) == pytest.approx(72.1, abs=0.05)
    assert corner(33.7, 1.12)[0] < -128 < corner(33.7, 1.135)[0]


def test_a_rotation_by_120_degrees_has_a_negative_diagonal():
    assert affine.matrix(120) == (-128, 222, -222, -128)


def test_a_floor_shows_texels_in_inverse_proportion_to_the_distance_from_the_horizon():
    steps = affine.perspective(19.4, 57.3)["BG2PA"][[40, 100, 159]] / 256
    assert steps == pytest.approx([2.78, 0.71, 0.41], abs=0.005)


def test_six_words_of_hblank_dma_reach_bg3s_matrix():
    gba = Scene({"DISPCNT": 0x0401}).machine()
    table = np.arange(160 * 12, dtype=np.uint16).reshape(160, 12)
    gba.mem.write(0x02000000, table.tobytes())
    gba.io.DMA0SAD, gba.io.DMA0DAD, gba.io.DMA0CNT_L = 0x02000000, 0x04000020, 6
    gba.io.DMA0CNT_H = 0xA660  # words, at each HBlank, to the same place
    lines = gba.capture().lines
    np.testing.assert_array_equal(lines["BG2PA"][1:], table[:-1, 0])
    np.testing.assert_array_equal(lines["BG2Y_internal"][1:], table.view(np.int32)[:-1, 3])
    np.testing.assert_array_equal(lines["BG3PD"][1:], table[:-1, 11])
    assert not lines["BG3X"].any()


# ---- Affine sprites ----


def test_a_square_turned_by_45_degrees_needs_the_double_box():
    scene = Scene({"DISPCNT": 0x1040}).flat_sprite(0, 1, attr0=AFFINE | DOUBLE, attr1=SIZE_64)
    affine.write_matrix(scene.oam, 0, affine.matrix(45))
    frame = scene.capture()
    [(_, box, corners)] = frame.outlines()
    assert box.tolist() == [0, 0, 128, 128]
    assert np.ptp(corners, axis=0) == pytest.approx([90.5, 90.5], abs=0.05)
    assert extent(frame.top == 4)[:2] == (19, 109)
    assert extent(frame.recompose(oam={0: {"double_size": False}}).top == 4) == (0, 63, 0, 63)


@pytest.mark.parametrize(("slot", "offsets"), [(0, [6, 14, 22, 30]), (1, [0x26, 0x2E, 0x36, 0x3E])])
def test_a_matrix_lies_in_the_spare_halfwords_as_signed_8_8(slot, offsets):
    scene = Scene({"DISPCNT": 0x1040}).flat_sprite(9, 1, attr0=AFFINE, attr1=slot << 9)
    scene.oam.ravel()[np.array(offsets) // 2] = 0x0100, 0x0080, 0x0200, 0xFF00
    matrix = scene.capture().sprites[["pa", "pb", "pc", "pd"]][9].item()
    assert matrix == affine.read_matrix(scene.oam, slot)
    assert [part / 256 for part in matrix] == [1, 0.5, 2, -1]


@pytest.mark.parametrize(
    ("matrix", "texels"),
    [
        ((256, 0, 0, 256), {(0, 0): (0, 0), (7, 7): (7, 7)}),
        ((128, 0, 0, 128), {(0, 0): (2, 2), (7, 7): (5, 5)}),
        ((512, 0, 0, 512), {(0, 0): None, (7, 7): None}),
        ((0, 256, -256, 0), {(0, 0): None, (7, 7): (7, 1)}),
        ((256, 128, 0, 256), {(0, 0): None, (7, 7): None, (1, 7): (2, 7)}),
        ((-256, 0, 0, 256), {(0, 0): None, (7, 7): (1, 7)}),
    ],
)
def test_an_affine_sprite_samples_around_the_middle_of_its_box(matrix, texels):
    scene = Scene({"DISPCNT": 0x1040})
    scene.oam[0, :3] = AFFINE | 0x2000, 0, 0
    scene.vram[0x10000:0x10040] = scene.palette[257:321] = np.arange(1, 65)
    affine.write_matrix(scene.oam, 0, matrix)
    color = scene.capture().color
    for (x, y), texel in texels.items():
        assert color[y, x] == (1 + texel[0] + 8 * texel[1] if texel else 0)
