"""A frame's timeline puts each thing at the beam's position."""

import numpy as np

from gbaemu import FrameTimeline, Irq, Write


def test_it_agrees_with_watches_and_a_profile(gba):
    gba.step()
    twin = gba.copy()
    interrupts, writes = twin.watch(Irq()), twin.watch(Write(0x04000010, 2))
    with twin.profile() as profile:
        twin.step()
    timeline = gba.timeline()
    assert gba.save_state().digest == twin.save_state().digest
    assert np.array_equal(timeline.frame.rgb, twin.screen())

    def of(kind):
        return [event for event in timeline.events if event.kind == kind]

    assert [(e.cycle, e.line) for e in of("interrupt")] == [
        (e.cycle, e.scanline) for e in interrupts.events
    ]
    assert sum(e.cycles for e in of("halt")) == profile.halted
    assert [(e.name, e.cycles) for e in of("dma")] == [("dma3", profile.dma)]
    (scroll,) = (e for e in of("write") if e.name == "BG0HOFS")
    assert (scroll.line, scroll.value, scroll.pc) == (20, 1, writes.events[0].pc)

    activity = np.array(FrameTimeline.ACTIVITIES)[np.asarray(timeline)]
    assert activity.shape == (228, 308) == timeline.rgb.shape[:2]
    assert activity[scroll.line, scroll.dot] == "write"
    assert set(activity[:20].flat) == {"cpu", "interrupt", "write"}  # it spins until line 20
    assert abs((activity == "halt").sum() * 4 - profile.halted) < profile.halted / 100
    assert activity[161, 0] == "interrupt"  # on_vblank takes lines
