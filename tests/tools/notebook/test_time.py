"""The inspector's timeline, and its slider over a history."""

import numpy as np
import pytest

pytest.importorskip("anywidget", reason="needs anywidget, of the extra 'dev'")

from gbaemu import DEMO_ROM, GBA


def test_the_slider_shows_each_frame_with_its_timeline():
    gba, screens = GBA(DEMO_ROM), []
    gba.step(30)
    with gba.history() as history:
        for number in range(20):
            gba.buttons = "START" if number == 5 else ""
            gba.step()
            screens.append(gba.screen())
    inspector = history.inspect()
    assert (inspector._view["history"], inspector._view["tabs"][-1]) == ([0, 19], "timeline")
    for number in (19, 0, 5, 12):
        inspector._request = inspector._request | {"frame": number, "beam": 160}
        assert np.array_equal(inspector.frame.rgb, screens[number])
        assert "vblank interrupt" in inspector._view["panel"]["events"][1]
    assert "timeline" not in gba.capture().inspect()._view["tabs"]
