"""On real programs, a recording redraws the screen and a report recomputes its pixel."""

import numpy as np
import pytest

import gbaemu
from tests.conformance.corpus import CASES
from tests.library.graphics.recompute import assert_report_recomputes

FRAMES = {"games": (300, 900, 1500, 2400), "tonc": (300,)}
PIXELS = 60


@pytest.mark.parametrize(
    "case", [case for case in CASES if case.group in FRAMES], ids=lambda case: case.name
)
def test_captures_redraw_and_explain_the_screen(case, corpus):
    gba = gbaemu.GBA(case.rom(corpus))
    inputs = case.inputs(max(FRAMES[case.group]))
    random = np.random.default_rng(0)
    for number in FRAMES[case.group]:
        gba.play(inputs[gba.frame_count : number])
        twin = gba.copy()
        frame = gba.capture()
        np.testing.assert_array_equal(frame.recompose().rgb, gba.screen())

        twin.step()
        np.testing.assert_array_equal(frame.rgb, twin.screen())
        for x, y in random.integers([240, 160], size=(PIXELS, 2)):
            assert_report_recomputes(frame, x, y, frame._recording.vram_at(y))
