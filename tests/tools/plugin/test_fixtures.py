"""Choosing the ROM, fresh machines, scenes, and the report of a failure."""

import os
import shlex
import tomllib
from pathlib import Path

import pytest
from PIL import Image

from gbaemu import GBA, Recording, State
from gbaemu._tools.cli import main
from tests.support.probe import GREEN, PROBE, digest, probe


def test_installing_is_all_the_set_up_and_other_runs_load_nothing(pytester, monkeypatch):
    with (Path(__file__).parents[3] / "pyproject.toml").open("rb") as file:
        module = tomllib.load(file)["project"]["entry-points"]["pytest11"]["gbaemu"]
    installed = pytester.mkdir("site") / "gbaemu-0.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: gbaemu\nVersion: 0\n")
    (installed / "entry_points.txt").write_text(f"[pytest11]\ngbaemu = {module}\n")
    monkeypatch.setenv("PYTHONPATH", str(installed.parent), prepend=os.pathsep)
    pytester.makepyfile(
        """
        import sys

        def test_unrelated():
            assert not {"numpy", "PIL", "gbaemu._core"} & sys.modules.keys()

        def test_rom(gba):
            assert gba.frame_count == 0
        """
    )
    result = pytester.runpytest_subprocess(f"--gba-rom={PROBE}", "-p", "no:hypothesispytest")
    result.assert_outcomes(passed=2)


def test_the_marker_beats_the_option_which_beats_the_ini_file(project, monkeypatch):
    for name, extra in (("option", 4), ("marker", 8)):
        (project.path / f"{name}.gba").write_bytes(PROBE.read_bytes() + bytes(extra))
    project.makepyfile(
        f"""
        import pytest

        def test_plain(gba):
            print("extra", gba.cart.size - {PROBE.stat().st_size})

        @pytest.mark.gba_rom("marker.gba")
        def test_marked(gba):
            test_plain(gba)
        """
    )
    monkeypatch.chdir(project.mkdir("elsewhere"))
    project.runpytest("..", "-s", "--strict-markers").stdout.fnmatch_lines(["*extra 0", "*extra 8"])
    result = project.runpytest("..", "-s", "--gba-rom=../option.gba")
    result.stdout.fnmatch_lines(["*extra 4", "*extra 8"])


def test_options_come_from_the_fixture_and_the_markers(project):
    (project.path / "game.sav").write_bytes(b"\7" * 0x8000)
    project.makepyfile(
        """
        import pytest

        pytestmark = pytest.mark.gba_rom(audio=True, save="missing.sav")

        @pytest.fixture
        def gba_options():
            return {"symbols": None, "audio": False}

        @pytest.mark.gba_rom(save="game.sav")
        def test_it(gba):
            gba.step()
            assert len(gba.read_audio()) and not gba.symbols and gba.cart.export_save()[0] == 7
        """
    )
    project.runpytest().assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("option", "says"),
    [("gba_rom=", "*no ROM to test*--gba-rom*"), ("gba_rom=x.gba", "*cannot start*x.gba*")],
)
def test_a_missing_rom_is_explained(project, option, says):
    project.makepyfile("def test_it(gba): pass")
    result = project.runpytest("-o", option)
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([says])


def test_each_test_has_a_fresh_machine_and_a_scene_is_played_once(project):
    project.makepyfile(
        """
        import pytest

        played = []

        def later(gba, frames):
            played.append(frames)
            gba.step(frames)

        @pytest.mark.parametrize("frames", [5, 5, 9, 5])
        def test_it(gba, gba_scene, frames):
            assert (gba.frame_count, gba.mem.u8[0x02000000]) == (0, 0)
            gba.mem.u8[0x02000000] = 1
            assert gba_scene(later, frames) is gba
            assert (gba.frame_count, gba.mem.u8[0x02000000]) == (frames, 0)
            gba.step()

        def test_count():
            assert played == [5, 9]
        """
    )
    project.runpytest().assert_outcomes(passed=5)
    assert not (project.path / "gba-failures").exists()


def test_a_failure_shows_the_machine_and_can_be_reproduced(project):
    project.makepyfile(
        test_game="""
        from gbaemu import GBA, Exec

        def test_it(gba):
            gba.step(3)
            gba.press("L")
            gba.buttons = "A"
            gba.step(3, render=False)
            gba.run_until(Exec("on_frame"), render=False)
            print("digest", gba.save_state().digest)
            assert False
        """
    )
    result = project.runpytest()
    result.stdout.fnmatch_lines(
        [
            "*- gbaemu -*",
            "frame 10, pc 0x08* (on_frame)",
            "*\\x1b*alert",
            "*r0 *r3 *",
            "cpsr*holding A",
        ]
    )
    folder = project.path / "gba-failures" / "test_game" / "test_it"
    failed_at = State(folder / "failure.state").digest
    result.stdout.fnmatch_lines([f"digest {failed_at}"])
    assert Image.open(folder / "screen.png").convert("RGB").getpixel((0, 0)) == GREEN

    gba = probe()
    Recording.load(folder / "input.txt").replay(gba)
    assert digest(gba) == failed_at
    (command,) = (line for line in result.outlines if line.startswith("gbaemu run"))
    assert main([*shlex.split(command)[1:], "--save-state", "again"]) == 0
    assert State("again").digest == failed_at

    project.makepyfile(test_game="def test_it(gba): pass")
    project.runpytest()
    assert not folder.exists()


def test_the_recording_of_a_failure_has_the_tests_writes_and_calls(project):
    project.makepyfile(
        "def test_it(gba): gba.step(); gba.mem.ewram[0] = 1; gba.call('on_frame'); assert False"
    )
    project.runpytest("--gba-artifacts=out").stdout.no_fnmatch_line("*ends elsewhere*")
    [folder] = project.path.glob("out/*/test_it")
    gba = GBA(project.path / "game.gba")
    Recording.load(folder / "input.txt").replay(gba)
    assert gba.save_state().digest == State(folder / "failure.state").digest


def test_a_failure_after_a_scene_replays_on_a_new_machine(project):
    project.makepyfile(
        """
        def later(gba):
            gba.step(3)
            gba.press("L")
            gba.buttons = "A"

        def test_it(gba_scene):
            gba = gba_scene(later)
            gba.step(2)
            gba.mem.u8[0x02000000] = 1
            gba.press("R")
            assert False
        """
    )
    result = project.runpytest()
    (command,) = (line for line in result.outlines if line.startswith("gbaemu run"))
    assert main([*shlex.split(command)[1:], "--save-state", "again"]) == 0
    [failure] = project.path.glob("gba-failures/*/test_it/failure.state")
    assert (State("again").frame_count, State("again").digest) == (13, State(failure).digest)


def test_a_failure_inside_a_scene_shows_the_scene(project):
    project.makepyfile(
        """
        def stuck(gba):
            gba.run_until(lambda _: False, max_frames=7)

        def test_it(gba_scene):
            gba_scene(stuck)
        """
    )
    project.runpytest().stdout.fnmatch_lines(["*WaitTimeout*", "frame 7, *"])


def test_a_crash_fails_the_test_at_once(project):
    project.makepyfile(
        """
        import pytest

        def test_crash(gba):
            gba.step(3)
            try:
                gba.press("SELECT", hold=20)
            except Exception:
                pass

        @pytest.mark.gba_allow_crash
        def test_allowed(gba):
            test_crash(gba)
        """
    )
    result = project.runpytest()
    result.assert_outcomes(failed=1, passed=1)
    result.stdout.fnmatch_lines(["*the guest crashed*in frame 3*(crash*", "frame 3, *"])


def test_a_closed_machine_or_an_expected_failure_does_no_harm(project):
    project.makepyfile(
        """
        import pytest

        def test_closed(gba):
            gba.close()
            assert 1 == 2

        @pytest.mark.xfail
        def test_known(gba):
            assert False
        """
    )
    project.runpytest().assert_outcomes(failed=1, xfailed=1)
    assert not list(project.path.rglob("test_known"))
