import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gbaemu import GBA, Link, LinkRecording, LinkState

RALLY = Path(__file__).parents[3] / "examples" / "rally" / "rally.gba"


@pytest.fixture
def project(project):
    for suffix in (".gba", ".sym"):
        shutil.copy(RALLY.with_suffix(suffix), project.path / f"game{suffix}")
    return project


def test_a_failure_shows_every_machine_and_can_be_replayed(project):
    project.makepyfile(
        test_it="""
        import pytest

        @pytest.mark.gba_link(3)
        def test_it(gba_link):
            gba_link[1].buttons = "DOWN"
            gba_link.step(20, render=False)
            assert False
        """
    )
    result = project.runpytest()
    result.stdout.fnmatch_lines(
        [
            *(f"link[[]{index}[]]: frame 20, *" for index in range(3)),
            "The last transfers:",
            "  frame 19, cycle *: multiplayer 1200 1280 1200",
            "screens: *screens.png",
        ]
    )
    folder = project.path / "gba-failures" / "test_it" / "test_it"
    link = Link(GBA(RALLY) for _ in range(3))
    LinkRecording.load(folder / "link-input.txt").replay(link)
    assert link.save_state().digest == LinkState(folder / "link.state").digest
    assert (np.asarray(Image.open(folder / "screens.png")) == np.hstack(link.screens())).all()


def test_markers_crashes_and_a_pulled_cable(project):
    project.makeini("[pytest]")
    project.makepyfile(
        """
        import pytest

        pytestmark = pytest.mark.gba_link("game.gba", None)

        def test_roms(gba_link):
            assert [gba.cart.title for gba in gba_link] == ["RALLY", ""]

        def test_crash(gba_link):
            gba_link[1].cpu.pc = 0x01000000
            gba_link.step()

        def test_pulled(gba_link):
            gba_link.step(3)
            gba_link.close()
            gba_link[0].step(render=False)
            assert False

        @pytest.mark.gba_link(5)
        def test_five(gba_link):
            pass
        """
    )
    result = project.runpytest()
    result.assert_outcomes(passed=1, failed=2, errors=1)
    result.stdout.fnmatch_lines(
        ["*a number from 2 to 4*", "*the guest crashed*link[[]1[]]*", "*where the cable was pulled"]
    )
