"""The inspector's half in the kernel, driven by the messages that a browser would send."""

import base64
import io
import json
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from gbaemu import DEMO_ROM, GBA, affine
from gbaemu._tools.inspector import assets
from gbaemu._tools.inspector.panels import TABS
from tests.tools.notebook.scenes import SCENES, frame_of

pytest.importorskip("anywidget", reason="needs anywidget, of the extra 'notebook'")

WIDGET = "application/vnd.jupyter.widget-view+json"


def ask(inspector, **parts):
    request = {**inspector._request, **parts, "serial": inspector._request["serial"] + 1}
    inspector.set_state({"_request": request})
    assert inspector._view["serial"] == request["serial"]
    return inspector._view


def decode(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def texel(frame, x, y):
    return np.array(frame.explain(x, y).layers["bg2"].transform.point) / 256


@pytest.mark.parametrize("scene", SCENES)
def test_every_tab_answers_with_json_and_the_game_s_picture(scene):
    frame = frame_of(scene)
    inspector = frame.inspect()
    for tab in TABS:
        view = ask(inspector, tab=tab, outlines=True)
        assert view["tab"] == tab
        json.dumps(view, allow_nan=False, default=bytes.hex)
        np.testing.assert_array_equal(decode(inspector._screen), frame.rgb)


@pytest.mark.parametrize(
    "registers",
    [
        *({"DISPCNT": 0x1F40 | mode} for mode in range(8)),
        {"DISPCNT": 0},
        {"DISPCNT": 0x80},
        {"DISPCNT": np.where(np.arange(160) < 32, 0x1F40, 0x1C42)},
        {"BG2PA": 0, "BG2PC": 0},
        {"BG2PA": -0x8000, "BG2X": 0x7FFFFFF},
    ],
)
def test_unusual_frames_have_every_tab(registers):
    no_inverse = {5: {"affine": True, "pa": 0, "pb": 0}}
    inspector = frame_of("road").recompose(registers=registers, oam=no_inverse).inspect()
    for tab in TABS:
        for y, edits in (0, {}), (159, {"bg2.angle": 45, "bg2.zoom": 1 / 8, "bg3.show": 1}):
            view = ask(inspector, tab=tab, y=y, edits=edits)
            assert "error" not in view
            json.dumps(view, allow_nan=False, default=bytes.hex)


@pytest.mark.parametrize(
    ("edits", "register", "value"),
    [
        # The bits are GBATEK's. The scene has zeros in these registers.
        ({"win1.left": 0x12, "win1.right": 0x34}, "WIN1H", 0x1234),
        ({"win0.top": 0x56, "win0.bottom": 0x78}, "WIN0V", 0x5678),
        ({"win0.bg1": 1, "win1.effects": 1}, "WININ", 0x2002),
        ({"outside.obj": 1, "objwin.bg3": 1}, "WINOUT", 0x0810),
        ({"first.backdrop": 1, "effect": 2, "second.bg0": 1}, "BLDCNT", 0x01A0),
        ({"eva": 6, "evb": 16}, "BLDALPHA", 0x1006),
        ({"mosaic.bg_height": 2, "mosaic.obj_width": 3}, "MOSAIC", 0x0320),
    ],
)
def test_controls_set_their_own_bits(edits, register, value):
    inspector = frame_of("layers").recompose(registers={register: 0}).inspect()
    ask(inspector, edits=edits)
    assert inspector.changes == {"registers": {register: value}}


def test_a_control_keeps_the_rest_of_a_register_that_changes_between_lines():
    weights = np.arange(160) // 10
    inspector = frame_of("road").recompose(registers={"BLDALPHA": weights}).inspect()
    view = ask(inspector, y=125, edits={"evb": 3})
    assert view["values"]["eva"] == 12
    assert "eva" in view["varying"]
    np.testing.assert_array_equal(inspector.frame.lines["BLDALPHA"], weights | 0x300)


def test_the_code_that_is_shown_gives_the_picture():
    frame = frame_of("rotation")
    inspector = frame.inspect()
    edits = {"bg0.show": 0, "bg1.priority": 3, "bg2.angle": 77, "bg2.wrap": 0, "sprite.0.x": 9}
    code = ask(inspector, edits=edits)["code"]
    for again in eval(code, {"frame": frame}), frame.recompose(**inspector.changes):
        np.testing.assert_array_equal(again.rgb, decode(inspector._screen))
    assert (inspector.frame.rgb != frame.rgb).any()
    inspector.reset()
    assert (inspector.changes, inspector.frame) == ({}, frame)


def test_a_layer_that_the_game_has_off_can_be_switched_on():
    frame = frame_of("layers")
    inspector = frame.recompose(registers={"DISPCNT": frame.lines["DISPCNT"] ^ 0x400}).inspect()
    assert inspector._view["values"]["bg2.show"] == 0
    ask(inspector, edits={"bg2.show": 1})
    np.testing.assert_array_equal(inspector.frame.rgb, frame.rgb)
    np.testing.assert_array_equal(decode(inspector._sheet)[320:480], frame.layers["bg2"].rgba)


def test_the_wiped_part_is_explained_as_it_is_shown():
    inspector = frame_of("layers").inspect(pixel=(5, 140))
    assert inspector.report.layer == "bg1"
    ask(inspector, wipe=6)
    assert inspector.report.layer == "backdrop"
    ask(inspector, wipe=5)
    assert inspector.report.layer == "bg1"


def test_a_map_turns_about_the_middle_of_the_screen():
    frame = frame_of("rotation")
    inspector = frame.inspect("map")
    view = ask(inspector, edits={"bg2.angle": 90, "bg2.zoom": 2})
    assert view["panel"]["matrix"] == [0, 128, -128, 0]
    np.testing.assert_array_equal(texel(inspector.frame, 120, 80), texel(frame, 120, 80))
    # Turned clockwise, the top line runs up the map's left side.
    corners = np.array(view["panel"]["paths"][0]) - texel(frame, 120, 80)
    np.testing.assert_allclose(corners, [(-40, 60), (-40, -59.5)], atol=0.01)


def test_a_turned_floor_keeps_its_perspective():
    floor = affine.perspective(76, 44, camera=(512, 900))
    frame = frame_of("road").recompose(registers=floor)
    inspector = frame.inspect("map")
    ask(inspector, edits={"bg2.angle": -90})
    pivot = texel(frame, 120, 118)  # the middle of lines 77 to 159
    for x, y in (0, 90), (239, 159), (120, 118):
        across, along = texel(frame, x, y) - pivot
        np.testing.assert_allclose(
            texel(inspector.frame, x, y) - pivot, (-along, across), atol=0.01
        )


def test_the_footprint_of_a_floor_that_wraps_is_in_one_piece():
    panel = frame_of("road").inspect("lines")._view["panel"]
    assert [path is not None for path in panel["paths"]] == [line > 76 for line in range(160)]
    depths = [path[0][1] for path in panel["paths"][77:]]
    steps = dict(panel["curves"])["texels a pixel"][77:]
    np.testing.assert_allclose(steps, 44 / np.arange(1, 84), atol=1 / 512)
    np.testing.assert_allclose(np.polyval(np.polyfit(steps, depths, 1), steps), depths, atol=0.1)


@pytest.mark.parametrize("mapping_1d", [0, 1])
@pytest.mark.parametrize(("bpp", "tile"), [(4, 0), (4, 1021), (8, 61), (8, 1020)])
def test_the_tiles_that_are_listed_are_those_that_the_renderer_reads(mapping_1d, bpp, tile):
    place = {"x": 0, "y": 0, "width": 32, "height": 32, "bpp": bpp, "tile": tile}
    inspector = frame_of("mapping").recompose(oam={0: place}).inspect("sprites")
    view = ask(inspector, sprite=0, edits={"mapping_1d": mapping_1d})
    for (row, column), number in np.ndenumerate(view["panel"]["sprite"]["tiles"]):
        sample = inspector.frame.explain(8 * column, 8 * row).sprites[0]
        assert sample.address == 0x06010000 + 32 * number


def test_turning_a_matrix_turns_all_its_sprites_and_keeps_a_mirror():
    frame = frame_of("shared matrix").recompose(oam={0: {"pa": 256, "pb": 0, "pc": 0, "pd": -256}})
    inspector = frame.inspect("sprites")
    view = ask(inspector, sprite=1, edits={"matrix.0.zoom": 2})
    assert view["panel"]["sprite"]["sharers"] == [0]
    assert inspector.frame.sprites[["pa", "pd"]][:2].tolist() == [(128, -128)] * 2


def test_a_picture_is_sent_only_when_it_changes():
    inspector = frame_of("road").inspect("map")
    sent = []
    inspector.observe(lambda change: sent.append(change.name), ["_screen", "_sheet"])
    ask(inspector, y=100)
    ask(inspector, edits={"bg2.angle": 10})
    assert sent == ["_screen"]
    ask(inspector, layer="bg1")
    np.testing.assert_array_equal(decode(inspector._sheet), frame_of("road").tilemap("bg1"))


def test_a_refused_edit_is_reported_and_changes_nothing():
    inspector = frame_of("layers").inspect()
    assert "from 0 to 31" in ask(inspector, edits={"eva": 32})["error"]
    assert inspector.changes == {}
    assert "error" not in ask(inspector, edits={})


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"tab": "tiles"}, ValueError, "the tabs are 'layers', 'sprites'"),
        ({"pixel": (240, 0)}, ValueError, "x must be from 0 to 239"),
        ({"pixel": 5}, TypeError, r"must be \(x, y\)"),
        ({"title": b"x"}, TypeError, "title must be a str"),
    ],
)
def test_wrong_arguments_say_what_is_valid(arguments, error, message):
    with pytest.raises(error, match=message):
        frame_of("layers").inspect(**arguments)


def test_a_viewer_without_widgets_gets_the_picture():
    frame = frame_of("road")
    data, _ = frame.inspect()._repr_mimebundle_()
    assert WIDGET in data
    np.testing.assert_array_equal(decode(base64.b64decode(data["image/png"]))[::2, ::2], frame.rgb)


def test_inspecting_leaves_the_machine_alone():
    gba = GBA(DEMO_ROM)
    gba.step(30)
    inspector, digest = gba.capture().inspect(), gba.save_state().digest
    ask(inspector, edits={"bg0.show": 0, "eva": 1})
    assert gba.save_state().digest == digest


def test_the_script_needs_nothing_else_and_writes_no_markup():
    script = assets.script()
    assert not re.search(r"\bimport\b|fetch\(|innerHTML|insertAdjacentHTML", script)
    assert not re.search(r"@import|url\(", assets.style())
    names = re.findall(r"^(?:export )?(?:const|function|class) (\w+)", script, re.MULTILINE)
    assert len(names) == len(set(names)) > 0


def test_without_the_extra_the_error_says_what_to_install():
    code = "import sys, gbaemu; sys.modules['anywidget'] = None; "
    code += "gbaemu.GBA(gbaemu.DEMO_ROM).capture().inspect()"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "extra 'notebook'" in result.stderr.splitlines()[-1]
