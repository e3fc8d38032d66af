"""Frame and Layer as objects: their arrays, pictures, pickles and errors."""

import copy
import pickle
import zlib
from pathlib import Path

import numpy as np
import pytest

from gbaemu import Frame, Scanline
from gbaemu._graphics import decode_sprites, layer_mask
from tests.library.graphics import reference
from tests.library.graphics.scenes import Scene, assert_same_frame, random_scene, rgb

STORED = Path(__file__).with_name("frame_v1.pickle.zlib")
RED, BLUE = rgb(31, 0, 0), rgb(0, 0, 31)
OPAQUE_RED, OPAQUE_BLUE = [255, 0, 0, 255], [0, 0, 255, 255]


def small_scene():
    scene = Scene({"DISPCNT": 0x1240, "BLDCNT": 0x0250, "BLDALPHA": 0x0808})
    return scene.flat_background(1, BLUE).flat_sprite(3, RED, x=10, y=20, attr0=0x4000)


@pytest.fixture(scope="module")
def frame():
    return small_scene().capture()


def test_a_capture_runs_one_frame_and_changes_nothing_else():
    captured, stepped = random_scene(0).machine(), random_scene(0).machine()
    frame = captured.capture()
    stepped.step()
    assert frame.frame_count == stepped.frame_count
    assert captured.save_state().digest == stepped.save_state().digest
    np.testing.assert_array_equal(frame.rgb, stepped.screen())
    np.testing.assert_array_equal(frame.rgb, captured.screen())


@pytest.mark.parametrize(("line", "frames"), [(0, 2), (159, 2), (161, 1), (227, 1)])
def test_a_capture_first_finishes_a_frame_that_has_begun(line, frames):
    gba = small_scene().machine()
    gba.run_until(Scanline(line), render=False)
    before = gba.frame_count
    assert gba.capture().color[0, 0] == BLUE
    assert gba.frame_count == before + frames


def test_a_machine_can_capture_again_after_a_callback_raised():
    gba = small_scene().machine()
    with gba.watch(Scanline(80), lambda event: 1 / 0), pytest.raises(ZeroDivisionError):
        gba.capture()
    assert (gba.capture().layers["bg1"].color == BLUE).all()


def test_a_frame_outlives_its_machine():
    scene = random_scene(2)
    with scene.machine() as gba:
        frame = gba.capture()
        random_scene(3).load(gba)
        gba.step()
    assert_same_frame(frame, reference.render(scene))


def test_arrays_have_their_documented_types_and_are_read_only(frame):
    layer = frame.layers["obj"]
    screen = (160, 240)
    for array, dtype, shape in [
        (frame.rgb, "u1", (*screen, 3)),
        (frame.color, "u2", screen),
        (frame.top, "u1", screen),
        (frame.window, "u1", screen),
        (frame.sprite_ids, "i1", screen),
        (frame.palette, "u2", (160, 512)),
        (frame.lines["BG2X"], "i4", (160,)),
        (frame.sprites["x"], "i2", (128,)),
        (layer.color, "u2", screen),
        (layer.mask, "?", screen),
        (layer.index, "u2", screen),
        (layer.priority, "u1", screen),
        (layer.rgba, "u1", (*screen, 4)),
    ]:
        assert (array.dtype, array.shape, array.flags.writeable) == (dtype, shape, False)
    with pytest.raises(AttributeError):
        frame.rgb = None
    assert np.asarray(frame) is frame.rgb
    assert np.array(frame).flags.writeable
    assert layer.rgba[20, 9:11].tolist() == [[0, 0, 0, 0], OPAQUE_RED]


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_frames_layers_and_reports_can_be_copied_and_pickled(duplicate):
    frame = random_scene(1).capture().recompose(hide=["bg0", 5], registers={"BLDY": 3})
    assert_same_frame(duplicate(frame), frame)
    np.testing.assert_array_equal(duplicate(frame.layers)["obj"].rgba, frame.layers["obj"].rgba)
    assert duplicate(frame.explain(30, 40)) == frame.explain(30, 40)


def test_a_pickle_of_version_1_still_opens():
    """It is small_scene(), in which line 100 gets new colours, tiles, OAM and a scroll."""
    pickled = zlib.decompress(STORED.read_bytes())
    frame, layer, report = pickle.loads(pickled)
    assert b"_graphics" not in pickled
    np.testing.assert_array_equal(frame.recompose().color, frame.color)
    assert frame.color[[20, 99, 100], 10].tolist() == [rgb(15, 0, 15), BLUE, RED]
    assert frame.lines["BG1HOFS"][99:101].tolist() == [0, 7]
    assert frame.sprites_at(101)["x"][3] == 50
    assert layer.mask.sum() == 16 * 8
    assert (report.color, report.blend.eva, report.layers["obj"].sprite) == ((15, 0, 15), 8, 3)
    assert "sprite 3" in str(report)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"version": 3}, "newer gbaemu"),
        ({"picture": b"short"}, "damaged"),
        ({"vram": b""}, "damaged"),
        ({"lines": None}, "damaged"),
        ({"oam_of": bytes([1]) * 160}, "damaged"),
        ({"changes": {"line": bytes(4), "offset": b"\xff" * 4, "data": bytes(64)}}, "damaged"),
        ({"late_writes": {}}, "damaged"),
    ],
)
def test_a_damaged_or_newer_pickle_is_refused(frame, damage, message):
    with pytest.raises(ValueError, match=message):
        Frame.__new__(Frame).__setstate__(frame.__getstate__() | damage)


def test_any_bytes_in_a_recordings_lines_can_be_drawn_and_explained():
    pickled = random_scene(0).capture().__getstate__()
    frame = Frame.__new__(Frame)
    random = np.random.default_rng(0)
    lines = {name: random.bytes(len(column)) for name, column in pickled["lines"].items()}
    frame.__setstate__(pickled | {"lines": lines})
    redrawn = frame.recompose()
    for y in range(0, 160, 4):
        assert redrawn.explain(y, y).color == tuple(redrawn.rgb[y, y] >> 3)


@pytest.mark.parametrize("seed", [0, 2, 6, 8])
def test_a_map_holds_what_the_layer_shows_along_its_footprint(seed):
    scene = random_scene(seed).changed(MOSAIC=0)
    scene.io["DISPCNT"] |= 0x0400
    scene.io["BG2CNT"] |= 0x2000
    frame = scene.capture()
    tilemap, ends = frame.tilemap("bg2"), np.floor(frame.footprint("bg2")).astype(int)
    along = tilemap[ends[..., 1] % tilemap.shape[0], ends[..., 0] % tilemap.shape[1]]
    np.testing.assert_array_equal(along, frame.layers["bg2"].rgba[:, [0, 239]])


def test_pictures_of_memory_are_as_the_line_saw_it():
    def repaint(gba):
        gba.mem.vram[32:64], gba.mem.palette[18] = 0x22, RED

    frame = small_scene().capture((100, repaint))
    for line, color in (99, OPAQUE_BLUE), (100, OPAQUE_RED):
        assert (frame.tilemap("bg1", line=line) == color).all()
        assert (frame.tiles("bg1", line=line)[:8, 8:16] == color).all()
    assert frame.swatches(line=100, scale=1)[1, 1:3].tolist() == [OPAQUE_BLUE, OPAQUE_RED]
    assert frame.swatches(scale=1)[3, 17].tolist() == OPAQUE_RED


def test_tiles_take_the_bank_that_shows_them(frame):
    assert frame.tiles().shape == (768, 256, 4)
    assert (frame.tiles("obj")[128:136, :16] == OPAQUE_RED).all()
    assert (frame.tiles("obj", bank=0)[128:136, :16] == [0, 0, 0, 255]).all()
    assert not frame.tiles("obj", bpp=8)[:64].any()


def test_a_sprites_picture_is_what_it_draws_unflipped():
    scene = random_scene(4).changed(DISPCNT=0x1000, MOSAIC=0)
    scene.oam[:, 0] = 0x200
    scene.oam[7, :3] = 0x4000, 0x9000, 0x5123
    frame = scene.capture()
    np.testing.assert_array_equal(frame.sprite(7)[:, ::-1], frame.layers["obj"].rgba[:16, :32])


def test_a_bitmap_is_its_page():
    scene = Scene({"DISPCNT": 0x0415})
    scene.vram[0xA002] = 31
    bitmap = scene.capture().bitmap()
    assert bitmap.shape == (128, 160, 4)
    assert bitmap[0, :2].tolist() == [[0, 0, 0, 255], OPAQUE_RED]


def test_outlines_and_shared_matrices(frame):
    assert frame.outlines()["corners"].tolist() == [[[10, 20], [26, 20], [26, 28], [10, 28]]]
    border = np.zeros((160, 240), bool)
    border[20:28, 10:26], border[21:27, 11:25] = True, False
    np.testing.assert_array_equal((frame.outlined() != frame.rgb).any(-1), border)
    assert len(frame.recompose(hide=3).outlines()) == 0

    turned = frame.recompose(oam={n: {"affine": True, "matrix": n // 4} for n in (1, 3, 4)})
    assert turned.shared_matrices() == {0: [1, 3], 1: [4]}
    assert np.isnan(turned.outlines()["corners"]).all()
    assert turned.outlined().shape == (160, 240, 3)


def test_frames_and_layers_show_crisp_pixels_in_a_notebook(frame):
    for shown in frame, frame.layers["bg1"]:
        assert "image-rendering: pixelated" in shown._repr_mimebundle_()["text/html"]
    assert "#7b007b" in frame.explain(10, 20)._repr_html_()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda f: f.explain(240, 0), ValueError, "x must be from 0 to 239"),
        (lambda f: f.explain(0, -1), ValueError, "y must be from 0 to 159"),
        (lambda f: f.explain(1.5, 0), TypeError, "x must be an integer"),
        (lambda f: f.layers["bg4"], KeyError, "'bg3' and 'obj'"),
        (lambda f: f.tilemap("sky"), ValueError, "'bg3' and 'obj'"),
        (lambda f: f.tilemap("obj"), ValueError, "have one: 'bg0', 'bg1', 'bg2' and 'bg3'"),
        (lambda f: f.recompose(registers={"DISPCNT": 2}).tilemap("bg0"), ValueError, "'bg2' and"),
        (lambda f: f.recompose(registers={"DISPCNT": 3}).tilemap("bg2"), ValueError, "bitmap()"),
        (lambda f: f.recompose(registers={"DISPCNT": 3}).footprint("bg0"), ValueError, "'bg2'"),
        (lambda f: f.bitmap(), ValueError, "mode 0"),
        (lambda f: f.tilemap("bg0", line=160), ValueError, "from 0 to 159"),
        (lambda f: f.sprites_at(-1), ValueError, "from 0 to 159"),
        (lambda f: f.sprite(128), ValueError, "from 0 to 127"),
        (lambda f: f.tiles(bpp=5), ValueError, "4 or 8"),
        (lambda f: Frame(), TypeError, "capture"),
    ],
)
def test_errors_list_what_is_valid(frame, call, error, message):
    with pytest.raises(error, match=message):
        call(frame)


def test_a_machine_can_draw_chosen_layers_and_list_its_sprites():
    scene = random_scene(0)
    gba = scene.machine()
    gba.step()
    gba._hide_layers(layer_mask(["bg2", "obj"]))
    gba.step()
    np.testing.assert_array_equal(
        gba.screen("bgr555"), reference.render(scene, ["bg2", "obj"]).color
    )
    np.testing.assert_array_equal(decode_sprites(gba.mem.oam)[0], gba.capture().sprites)
