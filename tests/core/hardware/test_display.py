"""The cycles at which the display's flags change: NanoBoyAdvance's status-irq-dma test."""

from functools import cache

import pytest

from tests.core.hardware.harness import DISPSTAT, IF, VCOUNT, first_change, measure

LINE_CYCLES = 1232
LINE_START = 144  # on that test's scale


def changes_at(line, address, mask, start, end):
    return first_change(
        lambda delay: measure("probe", "read_in_line", line, address, delay)[0] & mask, start, end
    )


@cache
def next_line():
    return changes_at(130, VCOUNT, 0xFF, 0, LINE_CYCLES)


@pytest.mark.parametrize(
    ("line", "address", "mask", "measured"),
    [
        pytest.param(130, DISPSTAT, 2, 1151 - LINE_CYCLES, id="hblank flag rises"),
        pytest.param(130, DISPSTAT, 2, 144, id="hblank flag falls"),
        pytest.param(130, DISPSTAT, 4, 145, id="match flag rises"),
        pytest.param(159, DISPSTAT, 1, 144, id="vblank flag rises"),
        pytest.param(226, DISPSTAT, 1, 144, id="vblank flag falls"),
        pytest.param(130, IF, 2, 1153 - LINE_CYCLES, id="hblank request"),
        pytest.param(200, IF, 2, 1153 - LINE_CYCLES, id="hblank request in the vertical blank"),
        pytest.param(159, IF, 1, 146, id="vblank request"),
        pytest.param(130, IF, 4, 147, id="match request"),
    ],
)
def test_a_flag_changes_at_its_cycle(line, address, mask, measured):
    expected = next_line() + measured - LINE_START
    assert changes_at(line, address, mask, expected - 4, expected + 4) == expected
