"""Playing and waiting on a batch give what single machines do."""

import numpy as np
import pytest

from gbaemu import DEMO_ROM, GBA, Batch, Equals, WaitTimeout, Write


@pytest.fixture
def batch():
    gba = GBA(DEMO_ROM)
    gba.step(10)
    gba.press("START")
    return Batch(gba, 3, threads=2)


def test_each_member_plays_its_own_row(batch):
    inputs = np.random.default_rng(0).choice([0, 16, 32], (3, 50))
    singles = [member.copy() for member in batch]
    batch.play(inputs)
    for single, member, row in zip(singles, batch, inputs, strict=True):
        single.play(row)
        assert single.save_state().digest == member.save_state().digest
        assert (single.screen() == member.screen()).all()
    with pytest.raises(ValueError, match=r"\(3, frames\)"):
        batch.play(inputs[:2])


@pytest.mark.parametrize(
    "when", [Write("lives"), Equals("lives", 2), lambda gba: gba.mem.u8["lives"] < 3]
)
def test_each_member_stops_at_its_own_moment(batch, when):
    batch[1].step(7)
    batch[2].reset()  # on the title screen, no life is lost
    batch[2].step(5)
    batch[2].mem.u8["lives"] = 3
    singles = [member.copy() for member in batch]
    events = batch.run_until(when, max_frames=200)
    assert [event.cycle for event in events[:2]] == [s.run_until(when).cycle for s in singles[:2]]
    with pytest.raises(WaitTimeout):
        singles[2].run_until(when, max_frames=200)
    assert events[2] is None
    assert [s.save_state().digest for s in singles] == [m.save_state().digest for m in batch]


def test_a_frame_callback_sees_every_frame_drawn(batch):
    gba, seen = batch[0], []
    with gba.on_frame(lambda gba: seen.append((gba.frame_count, gba.screen().shape))):
        gba.step(2, render=False)
        with gba.lookahead():
            gba.step(5)
        batch.step("", 2, render=False)
    gba.step()
    assert seen == [(frame, (160, 240, 3)) for frame in range(15, 19)]


def test_machines_of_one_file_share_the_rom():
    first = GBA(DEMO_ROM)
    assert np.shares_memory(first.mem.rom, GBA(DEMO_ROM).mem.rom)
