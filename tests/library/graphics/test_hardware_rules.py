"""Where the hardware departs from the simple model: GBATEK, hw-test's ppu folder, mGBA's suite."""

import numpy as np
import pytest

from gbaemu import NoFrameError, Scanline, _core
from tests.library.graphics.scenes import (
    Scene,
    at_lines,
    random_registers,
    random_scene,
    rgb,
    write,
)

RED, GREEN, BLUE = rgb(31, 0, 0), rgb(0, 31, 0), rgb(0, 0, 31)
AFFINE, DOUBLE, SEMI, WINDOW, MOSAIC, SIZE_64 = 0x100, 0x200, 0x400, 0x800, 0x1000, 0xC000


def where(flags):
    return np.flatnonzero(flags).tolist()


def test_a_semi_transparent_sprite_blends_even_where_the_window_allows_no_effects():
    scene = Scene({"DISPCNT": 0x3140, "WINOUT": 0x1F, "BLDCNT": 0x0100, "BLDALPHA": 0x0808})
    frame = scene.flat_background(0, BLUE).flat_sprite(0, RED, attr0=SEMI).capture()
    assert frame.color[0, 0] == rgb(15, 0, 15)
    assert "semi-transparent" in frame.explain(0, 0).blend.reason


@pytest.mark.parametrize("mode", [0, WINDOW])
def test_a_transparent_sprite_lends_its_priority(mode):
    scene = Scene({"DISPCNT": 0x1140}).flat_background(0, BLUE, 1).flat_sprite(0, RED, priority=2)
    scene.oam[5, :3] = mode, 4, 0  # an empty tile at priority 0
    frame = scene.capture()
    assert where(frame.color[0] == RED) == [4, 5, 6, 7]
    report = frame.explain(4, 0)
    assert (report.sprite, report.priority_from) == (0, 5)
    assert "Sprite 5 is transparent here, but lends its priority 0" in str(report)
    assert frame.explain(3, 0).priority_from is None


@pytest.mark.parametrize(
    ("dispcnt", "attr0", "whole", "columns_of_the_next"),
    [(0x1040, 0, 19, 10), (0x1060, 0, 14, 58), (0x1040, AFFINE, 8, 56)],
)
def test_a_line_draws_sprites_until_its_cycles_run_out(dispcnt, attr0, whole, columns_of_the_next):
    scene = Scene({"DISPCNT": dispcnt})
    scene.oam[:4, 3] = 256, 0, 0, 256
    for number in range(whole + 2):
        x = {whole: 70, whole + 1: 140}.get(number, 0)
        scene.flat_sprite(number, RED, x=x, attr0=attr0, attr1=SIZE_64)
    frame = scene.capture()
    assert where(frame.top[0] == 4) == [*range(64), *range(70, 70 + columns_of_the_next)]
    report = frame.explain(150, 0)
    assert report.dropped == (whole, whole + 1)
    assert f"at this pixel, {whole + 1}." in str(report)


def test_a_box_that_passes_line_255_shows_only_at_the_top():
    scene = Scene({"DISPCNT": 0x1040}).flat_sprite(
        0, RED, y=140, attr0=AFFINE | DOUBLE, attr1=SIZE_64
    )
    assert where(scene.capture().top[:, 0] == 4) == list(range(12))


def test_sprite_mosaic_follows_the_screen_but_starts_with_the_sprite():
    scene = Scene({"DISPCNT": 0x1040, "MOSAIC": 0x3300})
    scene.oam[0, :3] = 2 | MOSAIC | 0x2000, 2, 0
    scene.vram[0x10000:0x10040] = scene.palette[257:321] = np.arange(1, 65)
    frame = scene.capture()
    assert frame.color[2, :12].tolist() == [0, 0, 1, 1, 3, 3, 3, 3, 7, 7, 0, 0]
    assert frame.color[:12, 2].tolist() == [0, 0, 1, 1, 17, 17, 17, 17, 49, 49, 0, 0]
    assert frame.explain(7, 6).surprises == ("Mosaic: obj shows a copy of its pixel (4, 4).",)


def test_under_mosaic_a_reference_point_holds_and_then_jumps():
    frame = Scene({"DISPCNT": 0x0401, "BG2CNT": 0x40, "MOSAIC": 0x20}).capture()
    assert frame.lines["BG2Y_internal"][:7].tolist() == [0, 0, 0, 768, 768, 768, 1536]


def test_a_window_whose_start_is_past_its_end_wraps():
    frame = Scene({"DISPCNT": 0x2000, "WIN0H": 0xC828, "WIN0V": 160}).capture()
    assert where(frame.window[5] == 0) == [*range(40), *range(200, 240)]


@pytest.mark.parametrize(("end", "first_line"), [(227, 80), (228, 0)])
def test_a_window_that_ends_past_the_last_line_never_closes(end, first_line):
    frame = Scene({"DISPCNT": 0x2000, "WIN0H": 240, "WIN0V": 80 << 8 | end}).capture()
    assert where(frame.window[:, 0] == 0) == list(range(first_line, 160))


def test_a_layer_comes_on_two_lines_late_and_goes_off_at_once():
    scene = Scene().flat_background(0, RED)
    frame = scene.capture((10, write(DISPCNT=0x100)), (20, write(DISPCNT=0)))
    assert where(frame.top[:, 0] == 0) == list(range(12, 20))
    assert "two lines late" in str(frame.explain(0, 11))


def test_forced_blank_starts_at_once_and_ends_two_lines_late():
    frame = Scene().capture((10, write(DISPCNT=0x80)), (20, write(DISPCNT=0)))
    assert where(frame.top[:, 0] == 6) == where(frame.color[:, 0] == 0x7FFF) == list(range(10, 22))
    assert (frame.explain(0, 21).layer, frame.explain(0, 21).color) == ("blank", (31, 31, 31))


def test_a_written_reference_point_counts_from_the_line_s_start_and_is_reloaded_at_line_0():
    gba = Scene({"DISPCNT": 0x0401, "BG2PB": 3}).machine()
    at_lines(gba, [(100, write(BG2Y=-512))])
    first, second = gba.capture().lines, gba.capture().lines
    assert first["BG2Y_internal"][99:102].tolist() == [99 * 256, -512, -256]
    assert first["BG2X_internal"][101] == 303
    assert second["BG2Y_internal"][0] == -512


def test_a_reference_point_stands_still_while_its_layer_is_not_affine():
    frame = Scene({"DISPCNT": 0x0400}).capture((32, write(DISPCNT=0x0401)))
    points = frame.lines["BG2Y_internal"]
    assert not points[:33].any()
    assert (np.diff(points[32:]) == 256).all()


def test_green_swap_exchanges_green_within_pairs_after_effects():
    scene = Scene({"DISPCNT": 0x0403, "GREENSWAP": 1, "BLDCNT": 0xC4, "BLDY": 8})
    scene.vram[:4].view(np.uint16)[:] = rgb(2, 4, 6), rgb(8, 10, 12)
    assert scene.capture().color[0, :2].tolist() == [rgb(1, 5, 3), rgb(4, 2, 6)]


def test_sprites_are_prepared_a_line_ahead():
    def move(gba):
        gba.mem.oam[0, 1] = SIZE_64 | 100

    frame = Scene({"DISPCNT": 0x1040}).flat_sprite(0, RED, attr1=SIZE_64).capture((30, move))
    assert where(frame.top[:, 0] == 4) == list(range(31))
    assert [frame.sprites_at(line)["x"][0] for line in (0, 30, 31)] == [0, 0, 100]
    assert frame.outlines()["box"].tolist() == [[0, 0, 64, 64], [100, 0, 64, 64]]


@pytest.mark.parametrize(("dispcnt", "tiles"), [(0x1040, [1023, 0, 1]), (0x1000, [1023, 992, 31])])
def test_sprite_tiles_wrap_at_1024_and_within_a_row_of_the_grid(dispcnt, tiles):
    scene = Scene({"DISPCNT": dispcnt})
    scene.oam[0, :3] = 0, 0x4000, 1023
    scene.vram[0x10000:] = 0x11
    frame = scene.capture()
    assert [frame.explain(*at).layers["obj"].tile for at in [(0, 0), (8, 0), (0, 8)]] == tiles


def test_bitmap_modes_show_no_sprite_tile_below_512():
    scene = Scene({"DISPCNT": 0x1043})
    scene.oam[0, :3] = 0x4000, 0, 511
    scene.vram[0x10000:] = 0x11
    assert where(scene.capture().top[0] == 4) == list(range(8, 16))


def test_a_lone_background_draws_its_map_entry_for_a_tile_past_64_kib():
    scene = Scene({"DISPCNT": 0x0100, "BG0CNT": 0x000C})
    scene.vram[:2].view(np.uint16)[:] = 0x0321
    scene.palette[:4] = 0, RED, GREEN, BLUE
    assert scene.capture().color[0, :8].tolist() == [RED, GREEN, BLUE, 0] * 2
    assert not scene.changed(DISPCNT=0x0300).capture().layers["bg0"].mask[0, :8].any()


@pytest.mark.parametrize("seed", range(12))
def test_what_lines_carry_advances_with_the_picture_off(seed):
    random = np.random.default_rng(seed)
    drawn, undrawn = machines = [random_scene(seed).machine() for _ in range(2)]
    drawn._shortcuts &= ~_core.SHORTCUT_LAZY_EVENTS
    for line in [*random.integers(228, size=12), 90]:
        change = write(**random_registers(random, seed % 6))
        for gba in machines:
            change(gba)
            gba.mem.oam[0, 0] = line
            gba.run_until(Scanline(line), render=gba is drawn)
        assert drawn.save_state().digest == undrawn.save_state().digest
    undrawn.step()
    with pytest.raises(NoFrameError):
        undrawn.screen()
