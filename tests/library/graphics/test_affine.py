import numpy as np
import pytest

from gbaemu import affine
from tests.library.graphics.scenes import Scene, random_scene


@pytest.mark.parametrize("angle", [-170, -45, 0, 30, 90, 179])
@pytest.mark.parametrize("scale", [(1, 1), (0.25, 0.5), (2, -1)])
def test_a_matrix_decomposes_into_what_made_it(angle, scale):
    found_angle, found_scale = affine.decompose(affine.matrix(angle, scale))
    assert found_angle == pytest.approx(angle, abs=0.3)
    assert found_scale == pytest.approx(scale, rel=0.01)


def test_a_positive_angle_turns_the_picture_clockwise():
    scene = Scene({"DISPCNT": 0x0403})
    scene.vram[2 * (240 * 70 + 120)] = 31  # ten pixels above the middle
    turned = scene.capture().recompose(registers=affine.registers(affine.matrix(90), (120, 80)))
    assert np.argwhere(turned.color).tolist() == [[80, 130]]


@pytest.mark.parametrize(("angle", "forward"), [(0, (0, -1)), (90, (1, 0))])
def test_a_floor_runs_away_from_the_camera(angle, forward):
    table = affine.perspective(20, 30, camera=(500, 400), angle=angle, focal_length=100)
    ends = Scene({"DISPCNT": 0x0401}).capture().recompose(registers=table).footprint("bg2")
    for line in 50, 80, 140:
        middle = ends[line, 0] + (ends[line, 1] - ends[line, 0]) * 120 / 239
        distance = 30 * 100 / (line - 20)
        assert middle == pytest.approx((500, 400) + distance * np.array(forward), abs=0.01)
    assert not ends[:21].any()


def test_writing_a_matrix_keeps_the_attributes_and_writing_those_keeps_the_matrices():
    before = random_scene(0).oam
    oam = before.copy()
    affine.write_matrix(oam, 31, (1, -2, 0xFFFD, 4))
    assert affine.read_matrix(oam, 31) == (1, -2, -3, 4)
    assert np.argwhere(oam != before).tolist() == [[entry, 3] for entry in range(124, 128)]

    oam = before.copy()
    affine.write_sprite(oam, 5, x=-1, tile=3)
    before[5, 1] |= 511
    before[5, 2] = before[5, 2] & 0xFC00 | 3
    np.testing.assert_array_equal(oam, before)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: affine.matrix(0, 0), "must not be 0"),
        (lambda: affine.matrix(0, 0.001), "holds only"),
        (lambda: affine.matrix(float("nan")), "holds only"),
        (lambda: affine.decompose((0, 0, 0, 0)), "only a line"),
        (lambda: affine.decompose((1, 2, 3)), "pa, pb, pc, pd"),
        (lambda: affine.reference_point(affine.Matrix(), (1e9, 0)), "holds only"),
        (lambda: affine.perspective(20, 30, layer="bg0"), "'bg2' and 'bg3'"),
        (lambda: affine.perspective(20, 0), "above 0"),
        (lambda: affine.read_matrix(Scene().oam, 32), "from 0 to 31"),
        (lambda: affine.write_sprite(Scene().oam, 0, pa=1), "write_matrix"),
    ],
)
def test_impossible_values_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
