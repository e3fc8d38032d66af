"""read_audio, and that listening changes nothing."""

import pickle
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gbaemu
from tests.core.sound import rig
from tests.core.sound.rig import CYCLES_PER_SAMPLE, RATE, machine, shape, start

SOUND_REGISTERS = [
    *(name for pair in rig.REGISTERS.values() for name in pair),
    *("SOUND1CNT_L", "SOUND3CNT_L", "SOUNDCNT_L", "SOUNDCNT_H", "SOUNDCNT_X", "SOUNDBIAS"),
    *("WAVE_RAM0", "WAVE_RAM3", "FIFO_A", "FIFO_B", "TM0CNT_L", "TM1CNT_L", "TM1CNT_H"),
]
# Each is followed by this many instructions.
writes = st.lists(
    st.tuples(st.sampled_from(SOUND_REGISTERS), st.integers(0, 0xFFFF), st.integers(1, 3000)),
    max_size=12,
)


def band(audio=True):
    """Return a machine on which all six channels play."""
    noise = np.random.default_rng(0).integers(-30, 30, 100_000)
    gba = machine(audio)
    gba.io.SOUNDBIAS = 0x4200
    gba.io.SOUNDCNT_H = 1 | rig.A_LEFT | rig.B_RIGHT | rig.B_TIMER_1
    gba.io.SOUND1CNT_L = 0x2E
    rig.load_wave(gba, "0123456789abcdef" * 2)
    start(gba, 1, shape(time=2), 1900)
    start(gba, 2, shape(duty=1, length=20), rig.TIMED | 2041)
    start(gba, 3, rig.WAVE_FULL, 2030)
    start(gba, 4, shape(volume=2, up=True, time=1), 0x03)
    for timer, (fifo, period) in enumerate([("A", 1254), ("B", 399)]):
        rig.stream(gba, fifo, noise)
        rig.start_timer(gba, timer, period)
    return gba


def test_read_audio_drains_one_stereo_sample_for_every_512_cycles():
    gba = band()
    begun, total = gba.cycles, 0
    for frames in (1, 1, 7, 60):
        gba.step(frames)
        samples = gba.read_audio()
        total += len(samples)
        assert (samples.dtype, samples.shape[1:]) == (np.int16, (2,))
        assert total == gba.cycles // CYCLES_PER_SAMPLE - begun // CYCLES_PER_SAMPLE
    assert gba.read_audio().shape == (0, 2)


def test_without_audio_there_are_no_samples():
    gba = band(audio=False)
    gba.step(5)
    assert gba.read_audio().shape == (0, 2)


def test_an_undrained_buffer_keeps_the_last_64_seconds():
    drained, undrained = band(), band()
    parts = []
    for _ in range(40):
        drained.step(100, render=False)
        parts.append(drained.read_audio())
    undrained.step(4000, render=False)
    assert np.array_equal(undrained.read_audio(), np.concatenate(parts)[-64 * RATE :])


@given(writes)
def test_sound_and_slicing_change_neither_digest_nor_samples(writes):
    silent, whole, sliced = band(audio=False), band(), band()
    parts = []
    for name, value, instructions in writes:
        for gba in (silent, whole, sliced):
            setattr(gba.io, name, value)
        for gba in (silent, whole):
            gba.step_instruction(instructions)
        for part in np.array_split(np.arange(instructions), min(instructions, 7)):
            sliced.step_instruction(len(part))
            parts.append(sliced.read_audio())
    for gba in (silent, whole, sliced):
        gba.step(2)
    assert silent.save_state().digest == whole.save_state().digest == sliced.save_state().digest
    assert np.array_equal(whole.read_audio(), np.concatenate([*parts, sliced.read_audio()]))


@given(writes)
def test_samples_continue_exactly_from_a_state_file(writes):
    gba = band()
    for name, value, instructions in writes:
        with suppress(gbaemu.WaitTimeout):  # a timer can be so fast that DMA keeps the bus
            gba.step_instruction(instructions)
        setattr(gba.io, name, value)
    other = gbaemu.GBA(rig.SPIN, audio=True)
    other.load_state(bytes(gba.save_state()))
    gba.read_audio()
    gba.step(3)
    other.step(3)
    assert np.array_equal(other.read_audio(), gba.read_audio())


@pytest.mark.parametrize(
    "clone", [lambda gba: gba.copy(), lambda gba: pickle.loads(pickle.dumps(gba))]
)
def test_a_copy_goes_on_with_the_same_samples(clone):
    gba = band()
    gba.step(5)
    gba.read_audio()
    other = clone(gba)
    gba.step(5)
    other.step(5)
    assert np.array_equal(other.read_audio(), gba.read_audio())


def test_a_state_saved_without_audio_sounds_when_loaded_with_it():
    silent, heard = band(audio=False), gbaemu.GBA(rig.SPIN, audio=True)
    silent.step(5)
    heard.load_state(silent.save_state())
    assert rig.record(heard, 0.05).std(axis=0).min() > 1000
    heard.io.SOUNDCNT_X = 0
    assert not rig.record(heard, 0.05).any(), "no offset is left behind"


def test_lookahead_leaves_no_samples_behind():
    gba, straight = band(), band()
    gba.step(3)
    with gba.lookahead():
        gba.io.SOUNDCNT_L = 0
        gba.step(20)
    gba.step(3)
    straight.step(6)
    assert np.array_equal(gba.read_audio(), straight.read_audio())
