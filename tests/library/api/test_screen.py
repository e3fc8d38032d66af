"""screen(), screenshot() and what a notebook shows."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from gbaemu import DEMO_ROM, GBA, NoFrameError
from tests.support.machines import arm_program, digest, racing

COLOURS = np.random.default_rng(0).integers(0, 0x8000, (160, 240), np.uint16)
CHANNELS = np.stack([COLOURS >> shift & 31 for shift in (0, 5, 10)], axis=-1).astype(int)
RGB = CHANNELS << 3 | CHANNELS >> 2
EXPECTED = {
    "bgr555": COLOURS,
    "rgb": RGB.astype(np.uint8),
    "rgba": np.dstack([RGB, np.full((160, 240), 255)]).astype(np.uint8),
    "gray": ((RGB @ [77, 150, 29] + 128) >> 8).astype(np.uint8),
}


@pytest.fixture
def bitmap():
    gba = GBA(arm_program())
    gba.io.DISPCNT = 0x0403
    gba.mem.write(0x06000000, COLOURS)
    gba.step(2)
    return gba


@pytest.mark.parametrize("format", EXPECTED)
def test_formats_follow_their_formulas(bitmap, format):
    np.testing.assert_array_equal(bitmap.screen(format), EXPECTED[format], strict=True)
    out = np.empty_like(EXPECTED[format])
    assert bitmap.screen(format, out=out) is out
    np.testing.assert_array_equal(out, EXPECTED[format])


def test_size_is_width_then_height_and_averages_areas(bitmap):
    mean = RGB.reshape(40, 4, 120, 2, 3).mean(axis=(1, 3))
    assert np.abs(bitmap.screen(size=(120, 40)) - mean).max() <= 0.5


def test_pictures_are_copies():
    gba = racing()
    first = gba.screen()
    kept = first.copy()
    gba.step(5)
    assert not np.array_equal(gba.screen(), first)
    assert np.array_equal(first, kept)


def test_the_lines_above_the_boot_line_are_white():
    gba = GBA(arm_program())
    gba.step()
    assert (gba.screen()[:126] == 255).all()


def test_there_is_no_picture_before_the_first_frame_or_of_an_undrawn_one():
    gba = GBA(DEMO_ROM)
    with pytest.raises(NoFrameError, match="step"):
        gba.screen()
    gba.step(3)
    gba.step(render=False)
    with pytest.raises(NoFrameError, match="render=True"):
        gba.screen()


def test_the_last_picture_stays_while_the_next_is_drawn():
    gba = racing()
    last = gba.screen()
    gba.step_instruction(3000)
    assert np.array_equal(gba.screen(), last)


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("out", "fault"),
    [
        (np.zeros((240, 160, 3), np.uint8), "another shape"),
        (np.zeros((160, 240), np.uint8), "another shape"),
        (np.zeros((), np.uint8), "another shape"),
        (bytearray(160 * 240 * 3), "another shape"),
        (np.zeros((160, 240, 3), np.int8), "another dtype"),
        (np.zeros((160, 240, 3), object), "another dtype"),
        (np.zeros((160, 240, 4), np.uint8)[..., :3], "not contiguous"),
        (np.zeros((160, 240, 3), np.uint8)[::-1], "not contiguous"),
        (np.zeros((160, 240, 3), np.uint8, order="F"), "not contiguous"),
        (read_only(np.zeros((160, 240, 3), np.uint8)), "read-only"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_out_is_described_and_left_untouched(bitmap, out, fault):
    with pytest.raises(ValueError, match=rf"uint8 array of shape \(160, 240, 3\).*{fault}"):
        bitmap.screen(out=out)
    assert not np.any(out)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"format": "bgr"}, ValueError, "'rgb', 'rgba', 'gray' or 'bgr555'"),
        ({"format": 3}, TypeError, "string"),
        ({"size": (0, 10)}, ValueError, "width.*1 to 240"),
        ({"size": (160, 240)}, ValueError, "height.*1 to 160"),
        ({"size": (84, 84, 1)}, ValueError, "width, height"),
        ({"size": 84}, TypeError, "width, height"),
        ({"size": (8.5, 8)}, TypeError, "integer"),
        ({"out": [0]}, TypeError, "NumPy array"),
        ({"scale": 2}, TypeError, "unexpected keyword"),
    ],
)
def test_wrong_arguments_say_what_is_valid(bitmap, arguments, error, message):
    with pytest.raises(error, match=message):
        bitmap.screen(**arguments)


@pytest.mark.parametrize(("name", "kind"), [("a.png", "PNG"), ("a.BMP", "BMP"), ("a", "PNG")])
def test_a_screenshot_has_square_pixels(bitmap, tmp_path, name, kind):
    bitmap.screenshot(tmp_path / name, scale=3)
    with Image.open(tmp_path / name) as image:
        assert image.format == kind
        assert np.array_equal(image, RGB.repeat(3, 0).repeat(3, 1))


@pytest.mark.parametrize(("name", "scale"), [("a.png", 0), ("a.png", 10**9), ("a.txt", 1)])
def test_a_refused_screenshot_writes_nothing(bitmap, tmp_path, name, scale):
    with pytest.raises(ValueError, match=r"scale|\.png"):
        bitmap.screenshot(tmp_path / name, scale=scale)
    assert not list(tmp_path.iterdir())


def test_a_notebook_shows_the_screen_without_stepping(bitmap):
    before = digest(bitmap)
    bundle = bitmap._repr_mimebundle_()
    shown = Image.open(io.BytesIO(base64.b64decode(bundle["image/png"])))
    assert np.array_equal(shown, RGB.repeat(2, 0).repeat(2, 1))
    assert "pixelated" in bundle["text/html"]
    assert digest(bitmap) == before


def test_displaying_never_raises():
    closed = racing()
    closed.close()
    for gba, reason in [(GBA(DEMO_ROM), "no frame"), (closed, "closed"), (GBA.__new__(GBA), "ROM")]:
        assert reason in gba._repr_mimebundle_()["text/plain"]


def test_a_roms_title_stays_text_in_a_notebook():
    rom = bytearray(arm_program())
    rom[0xA0:0xAC] = b'"><script>\x1b['
    gba = GBA(bytes(rom))
    gba.step()
    assert "<script" not in gba._repr_mimebundle_()["text/html"]
    assert "\x1b" not in repr(gba)
