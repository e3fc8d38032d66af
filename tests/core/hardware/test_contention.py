"""The display delays accesses to its memory. The patterns are those of NanoBoyAdvance's hw-docs."""

import pytest

from gbaemu import Write
from tests.library.graphics.scenes import BOOT_POSITION, Scene, rgb, run_to, store

PALETTE, VRAM, SPRITE_TILES, OAM = 0x05000000, 0x06000000, 0x06010000, 0x07000000
DMA_DELAY = 5


def ends_at(gba, address, cycle, line=80):
    """Return the cycle of the line in which a store ends that would end in `cycle` undisturbed."""
    with gba.lookahead():
        run_to(gba, line, cycle - DMA_DELAY)
        store(address, gba.mem.u16[address])(gba)
        return (gba.run_until(Write(address, 2), render=False).cycle + BOOT_POSITION) % 1232


def busy(scene, address, cycles, line=80):
    gba = scene.machine()
    return "".join("-x"[ends_at(gba, address, cycle, line) != cycle] for cycle in cycles)


@pytest.mark.parametrize(
    ("registers", "pattern"),
    [
        ({"DISPCNT": 0x0100}, "x--- x--- ---- ---- ---- x--- ---- ----"),
        ({"DISPCNT": 0x0800}, "---x ---x ---- ---- ---- ---x ---- ----"),
        ({"DISPCNT": 0x0200, "BG1CNT": 0x80}, "-x-- -x-- ---- -x-- ---- -x-- ---- -x--"),
        ({"DISPCNT": 0x0100, "BG0HOFS": 9}, "x--- ---- ---- ---- x--- ---- ---- x---"),
        ({"DISPCNT": 0x0402}, "--xx" * 8),
        ({"DISPCNT": 0x0802}, "xx--" * 8),
        ({"DISPCNT": 0x0403}, "---x" * 8),
        ({"DISPCNT": 0x0483}, "----" * 8),
    ],
)
def test_backgrounds_read_vram_in_their_own_cycles(registers, pattern):
    assert busy(Scene(registers), VRAM, range(32, 64)) == pattern.replace(" ", "")


def test_backgrounds_rest_in_hblank_and_vblank():
    scene = Scene({"DISPCNT": 0x0403})
    assert busy(scene, VRAM, range(1000, 1012)) == "---x--------"
    assert busy(scene, VRAM, range(100, 104), line=170) == "----"


def test_two_affine_layers_keep_the_bus_until_hblank():
    assert ends_at(Scene({"DISPCNT": 0x0C02}).machine(), VRAM, 100) == 1007


def test_vram_past_64_kib_is_on_the_sprites_bus_also_where_it_holds_a_bitmap():
    """As in Mesen. NanoBoyAdvance moves the boundary with the mode, and no known test decides."""
    assert busy(Scene({"DISPCNT": 0x0403}), SPRITE_TILES - 2, range(32, 40)) == "---x---x"
    assert busy(Scene({"DISPCNT": 0x0403}), SPRITE_TILES, range(32, 40)) == "-" * 8


@pytest.mark.parametrize(
    ("registers", "pattern"),
    [
        ({"DISPCNT": 0x0100}, "x---"),
        ({"DISPCNT": 0x0100, "BLDCNT": 0x0241}, "x---"),
        ({"DISPCNT": 0x0100, "BLDCNT": 0x2041}, "x-x-"),
        ({"DISPCNT": 0x0403}, "----"),
        ({"DISPCNT": 0x0403, "BLDCNT": 0x2044}, "--x-"),
    ],
)
def test_the_palette_is_read_for_each_colour_that_a_pixel_needs(registers, pattern):
    scene = Scene(registers).flat_background(0, rgb(31, 0, 0))
    assert busy(scene, PALETTE, range(43, 55)) == "----" + 2 * pattern


@pytest.mark.parametrize(
    ("attr0", "oam", "vram"),
    [
        (0, "xxx--xx--xx--xxx", "--xxxxxxxxxxxx--"),
        (0x100, "xxxxxxx-------xxxxxx----", "-------xxxxxxxx-----xxxx"),
    ],
)
def test_the_sprite_unit_reads_in_every_other_cycle_of_the_line_above(attr0, oam, vram):
    scene = Scene({"DISPCNT": 0x1040})
    for number in range(3):
        scene.flat_sprite(number, 1, y=81, attr0=attr0)
    steps = range(41, 41 + 2 * len(oam), 2)
    assert (busy(scene, OAM + 1000, steps), busy(scene, SPRITE_TILES, steps)) == (oam, vram)
    assert "x" not in busy(scene, OAM + 1000, range(42, 60, 2))


def test_the_sprite_unit_rests_after_the_last_entry_and_while_it_is_off():
    assert busy(Scene({"DISPCNT": 0x1000}), OAM, range(293, 301, 2)) == "xx--"
    assert busy(Scene({"DISPCNT": 0x0000}), OAM, range(41, 45, 2)) == "--"
