"""What recompose's arguments mean."""

import numpy as np
import pytest

from gbaemu import affine
from tests.library.graphics.scenes import (
    REGISTERS,
    Scene,
    assert_same_frame,
    random_registers,
    random_scene,
    rgb,
    write,
)

RED, BLUE = rgb(31, 0, 0), rgb(0, 0, 31)


@pytest.fixture(scope="module")
def sprites():
    scene = Scene({"DISPCNT": 0x1040}).flat_sprite(0, RED).flat_sprite(1, BLUE, x=4)
    scene.flat_sprite(2, RED, x=50, attr0=0x100).flat_sprite(3, RED, x=80, attr0=0x100)
    affine.write_matrix(scene.oam, 0, affine.Matrix())
    return scene.capture()


@pytest.fixture(scope="module")
def split():
    """An affine layer whose Y the game writes again for line 100."""
    return Scene({"DISPCNT": 0x0401}).capture((100, write(BG2Y=0)))


@pytest.mark.parametrize("seed", range(4))
def test_giving_back_the_recorded_registers_changes_nothing(seed):
    random = np.random.default_rng(seed)
    changes = [(line, write(**random_registers(random, seed))) for line in range(5, 160, 17)]
    frame = random_scene(seed).capture(*changes)
    again = frame.recompose(registers={name: frame.lines[name] for name in REGISTERS})
    assert_same_frame(again, frame)
    np.testing.assert_array_equal(again.lines, frame.lines)


def test_changes_add_up_and_leave_the_original_alone(sprites):
    changed = sprites.recompose(hide=0).recompose(oam={1: {"x": 0}}).recompose(hide=[2, 3])
    assert np.flatnonzero(changed.color[0]).tolist() == list(range(8))
    assert (changed.color[0, 0], sprites.color[0, 0], sprites.sprites["x"][1]) == (BLUE, RED, 4)


@pytest.mark.parametrize("hide", ["obj", ["OBJ"], range(128)])
def test_hiding_sprites_leaves_the_sprite_window(hide):
    scene = Scene({"DISPCNT": 0x9140, "WINOUT": 0x1110}).flat_background(0, BLUE)
    frame = scene.flat_sprite(0, RED, attr0=0x800).flat_sprite(1, RED).capture()
    assert frame.color[0, 7:9].tolist() == [RED, 0]
    assert frame.recompose(hide=hide).color[0, 7:9].tolist() == [BLUE, 0]


def test_a_new_matrix_steps_from_the_points_that_the_game_wrote(split):
    points = split.recompose(registers={"BG2PD": 2}).lines["BG2Y_internal"]
    assert points.tolist() == [*range(0, 200, 2), *range(0, 120, 2)]


def test_one_reference_point_holds_for_the_whole_frame(split):
    points = split.recompose(registers={"bg2y": -256}).lines["BG2Y_internal"]
    assert points.tolist() == list(range(-256, 159 * 256, 256))


def test_a_reference_point_for_each_line_is_reloaded_where_it_changes_or_was_written(split):
    frame = split.recompose(registers={"BG2Y": [7] * 50 + [9] * 110, "BG2PD": 1})
    assert frame.lines["BG2Y_internal"].tolist() == [*range(7, 57), *range(9, 59), *range(9, 69)]


def test_each_lines_pd_leads_to_the_next_line():
    steps = np.arange(160)
    frame = Scene({"DISPCNT": 0x0401}).capture().recompose(registers={"BG2PD": steps})
    np.testing.assert_array_equal(frame.lines["BG2Y_internal"][1:], steps.cumsum()[:-1])


def test_a_layer_that_an_edit_switches_on_shows_at_once():
    frame = Scene().flat_background(0, RED).capture()
    shown = frame.recompose(registers={"DISPCNT": np.where(np.arange(160) >= 80, 0x100, 0)})
    assert np.flatnonzero(shown.color[:, 0]).tolist() == list(range(80, 160))


def test_registers_keep_the_bits_that_a_write_would(split):
    assert split.recompose(registers={"BG0HOFS": -1}).lines["BG0HOFS"][0] == 511


def test_every_field_of_a_sprite_reads_back(sprites):
    common = {"x": -5, "y": -3, "tile": 77, "priority": 2, "bank": 9, "bpp": 8, "mode": 1}
    common |= {"mosaic": True, "width": 32, "height": 16}
    regular = {"affine": False, "hflip": True, "vflip": True, "hidden": True}
    turned = {
        "affine": True,
        "double_size": True,
        "matrix": 31,
        "pa": -1,
        "pb": 2,
        "pc": 3,
        "pd": 4,
    }
    for number in 0, 2:
        for fields in common | regular, common | turned:
            sprite = sprites.recompose(oam={number: fields}).sprites[number]
            assert {name: sprite[name] for name in fields} == fields


def test_a_matrix_changes_for_all_that_share_it_and_an_affine_sprite_can_be_hidden(sprites):
    assert sprites.recompose(oam={2: {"pa": 64}}).sprites["pa"][3] == 64
    assert 2 not in sprites.recompose(oam={2: {"hidden": True}}).sprite_ids


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"hide": ["sky"]}, ValueError, "'bg0', 'bg1', 'bg2', 'bg3' and 'obj'"),
        ({"hide": [128]}, ValueError, "from 0 to 127"),
        ({"priority": {"bg0": 4}}, ValueError, "from 0 to 3"),
        ({"priority": [1]}, TypeError, "a dict such as"),
        ({"registers": {"TM0CNT_L": 1}}, ValueError, "DISPCNT, .*BLDALPHA and BLDY"),
        ({"registers": {"BLDY": 1 << 70}}, ValueError, "to 65535"),
        ({"registers": {"BLDY": [70000] * 160}}, ValueError, "to 65535"),
        ({"registers": {"BLDY": [1, 2]}}, ValueError, "one number or 160"),
        ({"registers": {"BLDY": 0.5}}, TypeError, "integers"),
        ({"oam": {0: {"left": 1}}}, ValueError, "the fields are y, "),
        ({"oam": {0: {"x": 512}}}, ValueError, "to 511"),
        ({"oam": {0: {"bpp": 6}}}, ValueError, "4 or 8"),
        ({"oam": {0: {"width": 64}}}, ValueError, "the sizes are 8x8, "),
        ({"oam": {0: {"double_size": True}}}, ValueError, "not affine"),
        ({"oam": {2: {"hflip": True}}}, ValueError, "is affine"),
        ({"oam": {0: 5}}, TypeError, "a dict such as"),
    ],
)
def test_errors_list_what_is_valid(sprites, arguments, error, message):
    with pytest.raises(error, match=message):
        sprites.recompose(**arguments)
