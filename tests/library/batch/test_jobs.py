"""The one call that the vector environment makes in each step."""

import numpy as np
import pytest

from gbaemu import Batch, Equals, Exec
from gbaemu._batch import SKIP
from gbaemu._internal import set_tripwires
from tests.support.machines import digest, racing

LEFT, RIGHT = 0x20, 0x10


def test_members_run_their_own_frames_and_inputs():
    batch = Batch(racing(), 4)
    inputs = np.array([[LEFT, 0, RIGHT]] * 4, np.uint16)
    x = np.full((4, 3), 99, "<i2")
    frames = np.array([5, 2, 0, SKIP])
    batch._run(frames, inputs=inputs, variables=batch._variable("player", 2), values=x, rows=3)
    for n, count in enumerate(frames[:3]):
        single, seen = racing(), []
        for frame in range(count):
            single.play([inputs[n, min(frame, 2)]])
            seen.append(single.mem.i16["player"])
        assert digest(batch[n]) == digest(single)
        assert x[n].tolist() == (seen[:2] + [single.mem.i16["player"]] * 3)[:3]
    assert (x[3].tolist(), digest(batch[3])) == ([99] * 3, digest(racing()))


@pytest.mark.parametrize("frames", [2, 4, 17])
def test_two_drawn_frames_give_their_maximum(frames):
    batch, single = Batch(racing(), 2), racing()
    pictures = batch._run(frames, drawn=2, format="rgb")
    single.step(frames - 1)
    earlier = single.screen()
    single.step()
    assert np.array_equal(pictures[1], np.maximum(earlier, single.screen()))
    assert not np.array_equal(pictures[1], single.screen())


def test_an_unmapped_variable_reads_as_zero():
    batch = Batch(racing(), 1)
    values = np.ones((1, 2), np.uint8)
    variables = batch._variable("[lives]+0x10000000", 1) + batch._variable("lives", 1)
    batch._run(1, variables=variables, values=values)
    assert values.tolist() == [[0, 3]]


def test_hits_are_reported_by_member_and_frame():
    batch = Batch(racing(), 2)
    for member in batch:
        set_tripwires(member, [Exec("lose_life"), Exec("read_keys"), Equals("lives", 2)])
    batch[1].mem.u8["lives"] = 2
    hits = np.full((2, 3), 99, np.uint32)
    batch._run(3, hits=hits, rows=3)
    assert hits.tolist() == [[0b010] * 3, [0b110] * 3]


def test_arrays_that_do_not_fit_are_refused():
    batch = Batch(racing(), 2)
    for job in (
        {"hits": np.zeros(1, np.uint32)},
        {"variables": batch._variable("player", 16), "values": np.zeros((2, 15), np.uint8)},
        {"inputs": np.zeros(3, np.uint16)},
    ):
        with pytest.raises(ValueError, match="do not fit"):
            batch._run(1, **job)
