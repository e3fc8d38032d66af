from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gbaemu import DEMO_ROM, GBA
from gbaemu._tools.inspector.sheet import cell_corner
from tests.support.probe import PROBE


def cell(path, index, scale=2):
    left, top = cell_corner(index, scale)
    return np.asarray(Image.open(path))[top::scale, left::scale][:160, :240]


def captured(frame):
    gba = GBA(DEMO_ROM)
    gba.step(frame - 1)
    return gba.capture()


def test_the_sheet_has_the_screen_and_each_layer(cli):
    result = cli("inspect", DEMO_ROM, "--frame", 40)
    assert result == (0, "", "gbaemu: wrote the layers of frame 40 to layers.png\n")
    frame = captured(40)
    np.testing.assert_array_equal(cell("layers.png", 0), frame.rgb)
    for index, layer in enumerate(frame.layers.values(), 1):
        shown = cell("layers.png", index)[layer.mask]
        np.testing.assert_array_equal(shown, layer.rgba[layer.mask, :3])


def test_pixels_are_explained(cli):
    result = cli("inspect", "--frame", 40, "--pixel", "120,130", "--pixel", " (0, 159) ")
    frame = captured(40)
    assert result.out == f"{frame.explain(120, 130)}\n\n{frame.explain(0, 159)}\n"


def test_a_recording_leads_to_the_frame_that_run_ends_with(cli):
    gba = GBA(DEMO_ROM)
    with gba.record_input("keys.txt"):
        gba.step(10)
        gba.press("START")
        gba.buttons = "LEFT"
        gba.step(10)
    assert cli("inspect", "--input", "keys.txt", "-o", "end.png", "--scale", 1).code == 0
    np.testing.assert_array_equal(cell("end.png", 0, 1), gba.screen())


def test_a_state_leads_to_its_next_frame(cli):
    gba = GBA(DEMO_ROM)
    gba.step(20)
    gba.save_state().save("start.state")
    assert "frame 21 " in cli("inspect", "--load-state", "start.state").err
    gba.step()
    np.testing.assert_array_equal(cell("layers.png", 0), gba.screen())


def test_the_first_frame_is_not_whole(cli):
    result = cli("inspect", "--frame", 1)
    assert result.code == 0
    assert "frame 1 had already begun" in result.err
    assert "layers of frame 2 " in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--pixel", "240,0"], "X from 0 to 239 and Y from 0 to 159"),
        (["--pixel", "12"], "expected X,Y"),
        (["--frame", "0"], "from 1 to"),
        (["--output", "sheet.txt"], "end the name with .png"),
        (["--output", "missing/sheet.png"], "missing"),
        (["--load-state", "a.png", "--output", "a.png"], "would overwrite a.png"),
        (["missing.gba"], "missing.gba"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(cli, arguments, message):
    result = cli("inspect", *arguments)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
    assert list(Path().iterdir()) == []


def test_what_a_recording_changes_during_the_frame_is_in_it(cli):
    Path("run.txt").write_text("4+150000 write 0x05000000 1f00\n5 end")
    black, red = (
        cli("inspect", PROBE, "--input=run.txt", "--pixel", at).out for at in ("0,0", "0,159")
    )
    assert ("(31, 0, 0)" in black, "(31, 0, 0)" in red) == (False, True)
