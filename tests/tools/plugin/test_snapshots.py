"""The fixture gba_snapshot."""

import numpy as np
import pytest
from PIL import Image

from gbaemu._tools.pytest.names import file_name
from tests.support.probe import BLUE, GREEN

UPDATE = "--gba-update-snapshots"


def write_test(project, body):
    project.makepyfile(
        test_game="def test_it(gba, gba_snapshot):\n"
        "    gba.play(['A'] * 4)\n"
        "    screen = gba.screen()\n" + "".join(f"    {line}\n" for line in body)
    )


def stored(project):
    return sorted(path.name for path in project.path.glob("snapshots/test_game/*"))


def colour(path, xy=(0, 0)):
    with Image.open(path) as image:
        return image.convert("RGB").getpixel(xy)


def test_a_missing_snapshot_fails_until_it_is_recorded(project):
    write_test(project, ["assert gba_snapshot == screen"])
    result = project.runpytest()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*no snapshot yet*", f"*{UPDATE}*"])
    assert stored(project) == []

    project.runpytest(UPDATE).stdout.fnmatch_lines(["*recorded 1 snapshot *", "*1 passed*"])
    assert colour(project.path / "snapshots/test_game/test_it.png") == GREEN
    project.runpytest().assert_outcomes(passed=1)
    project.runpytest(UPDATE).stdout.no_fnmatch_line("*gbaemu recorded*")


@pytest.mark.parametrize("ending", ["assert False", "import pytest; pytest.xfail()"])
def test_a_test_that_does_not_pass_replaces_no_snapshot(project, ending):
    write_test(project, ["assert gba_snapshot == screen"])
    project.runpytest(UPDATE)
    write_test(project, [f"screen[:] = {BLUE}", "assert gba_snapshot == screen", ending])
    project.runpytest(UPDATE).stdout.no_fnmatch_line("*gbaemu recorded*")
    assert colour(project.path / "snapshots/test_game/test_it.png") == GREEN


@pytest.mark.parametrize("comparison", ["gba_snapshot == screen", "screen == gba_snapshot"])
def test_a_mismatch_writes_the_three_pictures(project, comparison):
    write_test(project, [f"assert {comparison}"])
    project.runpytest(UPDATE)
    write_test(project, [f"screen[20:23, 10:15] = {BLUE}", f"assert {comparison}"])
    result = project.runpytest()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*15 pixels differ*(10, 20, 5, 3)", "*difference: *.png"])
    folder = project.path / "gba-failures/test_game/test_it"
    assert colour(folder / "expected.png", (10, 20)) == GREEN
    assert colour(folder / "actual.png", (10, 20)) == BLUE
    with Image.open(folder / "difference.png") as image:
        assert (np.asarray(image) == (255, 0, 255)).all(axis=2).sum() == 15


@pytest.mark.parametrize(
    ("ignore", "outcome"),
    [
        ("[(10, 20, 5, 3)]", "passed"),
        ("(10, 20, 5, 3)", "passed"),
        ("[(10, 20, 4, 3), (14, 0, 1, 160)]", "passed"),
        ("[(10, 20, 4, 3)]", "failed"),
        ("[(0, 0, 241, 160)]", "failed"),
    ],
)
def test_regions_can_be_ignored(project, ignore, outcome):
    write_test(project, ["assert gba_snapshot == screen"])
    project.runpytest(UPDATE)
    write_test(
        project, ["screen[20:23, 10:15] = 9", f"assert gba_snapshot(ignore={ignore}) == screen"]
    )
    project.runpytest().assert_outcomes(**{outcome: 1})


def test_snapshots_are_numbered_or_named_and_take_any_picture(project):
    write_test(
        project,
        [
            "assert gba_snapshot == gba",
            "assert gba_snapshot == gba.screen('gray')[:10]",
            "assert gba_snapshot('title') == gba.screen('rgba')",
            "assert gba_snapshot('title') == gba.capture()",
            "assert gba_snapshot('title') != screen // 2",
        ],
    )
    project.runpytest(UPDATE).assert_outcomes(passed=1)
    assert stored(project) == ["test_it.2.png", "test_it.png", "test_it.title.png"]
    project.runpytest().assert_outcomes(passed=1)


@pytest.mark.parametrize(
    "body",
    [
        ["assert gba_snapshot != screen"],
        ["assert gba_snapshot == gba.screen"],
        ["assert gba_snapshot == gba.screen('bgr555')"],
        ["assert gba_snapshot('a') == screen", "assert gba_snapshot('a') == screen // 2"],
    ],
)
def test_a_meaningless_comparison_fails_even_while_recording(project, body):
    write_test(project, body)
    project.runpytest(UPDATE).assert_outcomes(failed=1)


def test_a_damaged_snapshot_is_named(project):
    write_test(project, ["assert gba_snapshot == screen"])
    project.runpytest(UPDATE)
    (project.path / "snapshots/test_game/test_it.png").write_text("version git-lfs")
    project.runpytest().stdout.fnmatch_lines(["*the snapshot is damaged*", "*1 failed*"])


def test_file_names_are_safe_distinct_and_stay_as_they_are():
    assert file_name("TestMenu.test_it[A+B-3]") == "TestMenu.test_it[A+B-3]"
    # The suffix is the start of the name's SHA-256.
    assert file_name("test_it[../a b]") == "test_it[.._a_b]-83f7200e"
    names = {file_name(text) for text in ("a/b", "a:b", "a_b", "..", "", "x" * 300, "x" * 301)}
    assert len(names) == 7
    assert all(0 < len(name) < 120 and name[0] != "." for name in names)


def test_it_works_under_xdist(project):
    pytest.importorskip("xdist", reason="needs pytest-xdist")
    project.makepyfile(
        test_game="""
        import pytest

        def start(gba):
            gba.step(3)

        @pytest.mark.parametrize("buttons", ["A", "START", "SELECT"])
        def test_it(gba, gba_scene, gba_snapshot, buttons):
            gba_scene(start).play([buttons] * 3)
            assert gba_snapshot == gba.screen()
        """
    )
    result = project.runpytest_subprocess("-p", "xdist.plugin", "-n", "2", UPDATE)
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*- gbaemu -*", "state: *failure.state", "*recorded 2 snapshots*"])
    assert colour(project.path / "snapshots/test_game/test_it[START].png") == BLUE
