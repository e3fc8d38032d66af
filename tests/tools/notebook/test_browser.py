"""The inspector in real JupyterLab, under Chromium.

To look at it, set GBAEMU_SCREENSHOTS to a folder: each test leaves a picture there.
"""

import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

for module in "anywidget", "jupyterlab", "playwright":
    pytest.importorskip(module, reason=f"needs {module}, of the extra 'dev'")

from playwright.sync_api import expect, sync_playwright  # noqa: E402

from gbaemu import DEMO_ROM, GBA, affine  # noqa: E402
from tests.tools.notebook.browser import Notebook, decode  # noqa: E402
from tests.tools.notebook.jupyter import PATIENCE, jupyterlab, write_json  # noqa: E402
from tests.tools.notebook.scenes import SCENES, frame_of  # noqa: E402

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium: apt-get install chromium")

BACKGROUNDS = ["bg0", "bg1", "bg2", "bg3"]
EMPTY_NOTEBOOK = {
    "cells": [
        {"cell_type": "code", "source": "", "metadata": {}, "outputs": [], "execution_count": None}
    ],
    "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    "nbformat": 4,
    "nbformat_minor": 4,
}


@pytest.fixture(scope="module")
def complaints():
    """The errors of the widget's script, which is a blob, and requests beyond the server."""
    return []


@pytest.fixture(scope="module")
def notebook(tmp_path_factory, complaints):
    folder = tmp_path_factory.mktemp("jupyter")
    write_json(folder / "work/test.ipynb", EMPTY_NOTEBOOK)
    (folder / "work/frames").write_bytes(pickle.dumps({name: frame_of(name) for name in SCENES}))
    with jupyterlab(folder) as (address, token), sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=[offline, "--no-proxy-server", "--disable-gpu"],
            env={**os.environ, "LD_PRELOAD": ""},  # a sanitizer's runtime crashes Chromium
        )
        page = browser.new_page(viewport={"width": 1120, "height": 1300})
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{address}/doc/tree/test.ipynb?token={token}", wait_until="commit")
        notebook = Notebook(page)
        page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        local = address, "blob:", "data:"
        page.on(
            "pageerror", lambda error: "blob:" in error.stack and complaints.append(error.stack)
        )
        page.on("request", lambda r: r.url.startswith(local) or complaints.append(r.url))
        page.on("console", lambda m: "blob:" in m.location["url"] and complaints.append(m.text))
        yield notebook
        browser.close()


@pytest.fixture
def inspect(notebook, complaints, request):
    """Opens the inspector on a scene, and returns the scene's frame with it."""

    def open_inspector(scene, *arguments, **options):
        load = "import pathlib, pickle; frames = pickle.loads(pathlib.Path('frames').read_bytes())"
        code = f"{load}\nframes[{scene!r}].inspect(*{arguments!r}, **{options!r})"
        return frame_of(scene), notebook.inspect(code)

    complaints.clear()
    yield open_inspector
    if folder := os.environ.get("GBAEMU_SCREENSHOTS"):
        notebook.page.mouse.move(0, 0)
        output = notebook.page.locator(".gi-root, .jp-OutputArea-output img").last
        output.screenshot(path=Path(folder, f"{request.node.name}.png"))
    assert complaints == []


def assert_shows(inspector, frame, **changes):
    expected = frame.recompose(**changes).rgb
    assert not changes or (expected != frame.rgb).any(), "the change would not be seen"
    np.testing.assert_array_equal(inspector.pixels(), expected)


def test_a_click_shows_where_the_pixel_came_from(notebook):
    inspector = notebook.inspect(
        "import gbaemu; gba = gbaemu.GBA(gbaemu.DEMO_ROM); gba.track_origins(); gba.step(20); "
        "gba.press('START', release=30); gba.capture().inspect()"
    )
    inspector.click(120, 130)
    expect(inspector.root.get_by_text("obj's tile: from the ROM at 0x08")).to_be_visible()


def test_layers_switch_reorder_and_wipe(inspect):
    frame, inspector = inspect("layers")
    assert_shows(inspector, frame)
    inspector.toggle("bg2.show")
    assert_shows(inspector, frame, hide="bg2")
    inspector.press("0", within="bg3.priority")
    assert_shows(inspector, frame, hide="bg2", priority={"bg3": 0})
    assert inspector.text(".gi-code") == 'frame.recompose(hide=["bg2"], priority={"bg3": 0})'

    inspector.root.get_by_text("Hold for the original").hover()
    inspector.page.mouse.down()
    np.testing.assert_array_equal(decode(inspector.screen.screenshot())[:320:2, :480:2], frame.rgb)
    inspector.page.mouse.up()

    inspector.press("Reset")
    inspector.slide("Backgrounds only to sprites only", 1)
    assert_shows(inspector, frame, hide=BACKGROUNDS)
    inspector.slide("Backgrounds only to sprites only", 0)
    assert_shows(inspector, frame, hide="obj")
    inspector.set("Backgrounds only to sprites only", 100)
    halves = frame.recompose(hide=BACKGROUNDS).rgb[:, :100], frame.rgb[:, 100:]
    np.testing.assert_array_equal(inspector.pixels(), np.hstack(halves))


def test_the_page_shows_crisp_pixels_and_explains_a_clicked_one(inspect):
    frame, inspector = inspect("road", title="Afterglow")
    inspector.click(238, 159)
    inspector.page.keyboard.press("ArrowRight")
    assert inspector.text(".gi-headline") == str(frame.explain(239, 159)).splitlines()[0]
    shot = decode(inspector.screen.screenshot())
    np.testing.assert_array_equal(shot[:300, :480], frame.rgb[:150].repeat(2, 0).repeat(2, 1))
    expect(inspector.page.locator("[class^=gbaemu-still]")).to_be_hidden()

    inspector.click(160, 100)
    inspector.root.get_by_text("Layers that do not show here").click()
    for line in str(frame.explain(160, 100)).splitlines()[1:]:
        assert line[10:] in inspector.text(".gi-report")


def test_sprites_are_decoded_outlined_remapped_and_dragged(inspect):
    frame, inspector = inspect("mapping")
    inspector.press("Sprites")
    sprite = frame.sprites[2]
    x, y = int(sprite["x"]), int(sprite["y"])
    inspector.click(x + 16, y + 16)
    assert f"tile {sprite['tile']}," in inspector.text(".gi-attributes")
    np.testing.assert_array_equal(inspector.pixels(".gi-detail canvas"), frame.sprite(2)[..., :3])

    inspector.root.get_by_label("Outline sprites").click()
    expect(inspector.root.locator(".gi-outline")).to_have_count(len(frame.outlines()))
    inspector.drag((x + 16, y + 16), (x + 46, y + 36))
    moved = {2: {"x": x + 30, "y": y + 20}}
    assert_shows(inspector, frame, oam=moved)
    inspector.press("2D")
    assert_shows(inspector, frame, oam=moved, registers={"DISPCNT": frame.lines["DISPCNT"] ^ 0x40})
    inspector.press("Next sprite")
    assert "Sprite 3" in inspector.text(".gi-panel")


def test_an_affine_sprite_turns_and_gains_double_size(inspect):
    sprite = frame_of("double size").sprites[0]
    x, y = int(sprite["x"]), int(sprite["y"])
    frame, inspector = inspect("double size", "sprites", pixel=(x + 32, y + 32))
    inspector.toggle("sprite.0.double_size")
    doubled = {"double_size": True, "x": x - 32, "y": y - 32}
    assert_shows(inspector, frame, oam={0: doubled})
    inspector.set("Angle", 90)
    inspector.set("Scale", 1)  # the power of two
    assert_shows(inspector, frame, oam={0: doubled | {"pa": 0, "pb": 128, "pc": -128, "pd": 0}})
    assert "also turns sprite 1" in inspector.text(".gi-panel")


def test_windows_move_resize_and_change_their_masks(inspect):
    frame, inspector = inspect("windows", "windows")
    (left, right), (top, bottom) = (
        divmod(int(frame.lines[r][80]), 256) for r in ("WIN0H", "WIN0V")
    )

    def registers(left, right, top, bottom):
        return {"WIN0H": left << 8 | right, "WIN0V": top << 8 | bottom}

    inspector.drag((left + 20, top + 20), (left + 50, top + 5))
    left, right, top, bottom = left + 30, right + 30, top - 15, bottom - 15
    assert_shows(inspector, frame, registers=registers(left, right, top, bottom))
    inspector.drag((right, bottom), (right + 40, bottom - 10))
    resized = registers(left, right + 40, top, bottom - 10)
    assert_shows(inspector, frame, registers=resized)
    inspector.toggle("win0.bg2")
    assert_shows(inspector, frame, registers=resized | {"WININ": frame.lines["WININ"] ^ 4})


def test_a_window_that_the_game_does_not_use_starts_open(inspect):
    frame, inspector = inspect("blending", "windows")
    inspector.toggle("win1.on")
    assert_shows(inspector, frame)
    inspector.toggle("win1.obj")
    changed = np.argwhere((inspector.pixels() != frame.rgb).any(-1))
    assert (changed.min(0) >= (56, 128)).all()
    assert (changed.max(0) < (128, 216)).all()


def test_the_weights_of_blending_slide(inspect):
    frame, inspector = inspect("blending", "blending")
    inspector.slide("EVA", 1)
    inspector.set("EVB", 5)
    assert_shows(inspector, frame, registers={"BLDALPHA": 0x0510})
    inspector.press("Darken")
    inspector.set("EVY", 13)
    darkened = {"BLDALPHA": 0x0510, "BLDCNT": frame.lines["BLDCNT"] | 0xC0, "BLDY": 13}
    assert_shows(inspector, frame, registers=darkened)


def test_the_sizes_of_mosaic_slide(inspect):
    frame, inspector = inspect("mosaic", "mosaic")
    for label, size in ("BG width", 9), ("BG height", 2), ("Sprite width", 1), ("Sprite height", 6):
        inspector.set(label, size)
    assert_shows(inspector, frame, registers={"MOSAIC": 0x6129})


def test_a_map_turns_shrinks_and_stops_wrapping(inspect):
    frame, inspector = inspect("rotation", "map")
    before = inspector.pixels(".gi-map canvas")
    inspector.set("Angle", -90)
    inspector.set("Scale", -1)
    pivot = np.array(frame.explain(120, 80).layers["bg2"].transform.point) / 256
    registers = affine.registers(affine.matrix(-90, 0.5), pivot)
    assert_shows(inspector, frame, registers=registers)
    assert (inspector.pixels(".gi-map canvas") != before).any()
    inspector.toggle("bg2.wrap")
    assert_shows(inspector, frame, registers=registers | {"BG2CNT": frame.lines["BG2CNT"] ^ 0x2000})
    inspector.toggle("bg2.wrap")
    inspector.set("Angle", 30)
    inspector.set("Scale", 0.5)


def test_a_picked_line_shows_its_matrix_and_path(inspect):
    _, inspector = inspect("road", "lines", title="Afterglow")
    inspector.set("Line", 120)
    assert inspector.text(".gi-reading") == "1"  # 44 / (120 - 76) texels a pixel
    before = inspector.pixels(".gi-map canvas")
    inspector.drag((150, 120), (150, 98))
    assert inspector.text(".gi-reading") == "2"
    assert inspector.text(".gi-matrix").split()[:3] == ["PA", "512", "2"]
    assert (inspector.pixels(".gi-map canvas") != before).any()
    inspector.click(52, 104)  # for the README's picture


def test_text_from_a_rom_stays_text(inspect):
    title = "<b id=markup>A</b> &amp; <i>B"
    _, inspector = inspect("title", title=title)
    assert inspector.text(".gi-heading b") == title
    expect(inspector.page.locator("#markup")).to_have_count(0)


def test_show_is_live_and_takes_keys_while_its_cell_runs(notebook, complaints):
    notebook.run(
        "from gbaemu import *\n"
        "gba = GBA(DEMO_ROM)\n"
        "with gba.show(scale=2):\n"
        "    gba.run_until(lambda gba: gba.buttons == Button.L, max_frames=20_000)\n"
        "print('L was', 'pressed')",
        wait=False,
    )
    page = notebook.page
    picture, output = page.locator(".gbaemu-show"), page.locator(".jp-OutputArea").first
    expect(picture).to_have_js_property("naturalWidth", 240)
    page.get_by_role("button", name="Take the controls").click()
    expect(output).to_contain_text("You have the controls")
    title = picture.get_attribute("src")
    page.keyboard.press("Enter", delay=300)
    expect(picture).not_to_have_attribute("src", title)
    page.keyboard.press("p")
    expect(output).to_contain_text("Paused")
    if folder := os.environ.get("GBAEMU_SCREENSHOTS"):
        page.screenshot(path=Path(folder, "show-notebook.png"))
    page.keyboard.press("p")
    page.keyboard.down("a")
    expect(output).to_contain_text("L was pressed")
    page.keyboard.up("a")
    assert not complaints


def test_a_history_has_a_slider_and_a_timeline(inspect, notebook):
    inspector = notebook.inspect(
        "import gbaemu; gba = gbaemu.GBA(gbaemu.DEMO_ROM); history = gba.history()\n"
        "gba.step(30); gba.press('START', 2, 40); history.inspect()"
    )
    inspector.set("History", 20)
    gba = GBA(DEMO_ROM)
    gba.step(20)
    assert_shows(inspector, gba.capture())
    assert "Frame 21" in inspector.text(".gi-heading")
    assert "vblank interrupt" in inspector.text(".gi-events")
    inspector.set("Scanline", 40)
    assert "dma" in inspector.text(".gi-events")


# This shuts down the kernel that all the tests share, so it has to be the last.
def test_a_saved_notebook_shows_the_picture_without_a_kernel(inspect, notebook):
    frame, inspector = inspect("road")
    notebook.command("docmanager:save")
    page = notebook.page
    page.evaluate("""async () => {
        const { shell, commands } = jupyterapp;
        const { context } = shell.currentWidget;
        await context.sessionContext.shutdown();
        shell.currentWidget.dispose();
        const kernelPreference = { shouldStart: false, canStart: false };
        await commands.execute("docmanager:open", { path: context.path, kernelPreference });
    }""")
    expect(inspector.root).to_have_count(0)
    picture = page.locator(".jp-Cell-outputArea img")
    expect(picture).to_be_visible()
    np.testing.assert_array_equal(decode(picture.screenshot())[1:320:2, 1:480:2], frame.rgb)
