"""Volumes, sides, bias and the master switch, against GBATEK's "GBA Sound Control Registers"."""

import numpy as np
import pytest

import gbaemu
from tests.core.sound import rig
from tests.core.sound.rig import FULL_TONE, STEP, listen, machine, record, shape, start


def test_a_silent_machine_gives_zeros():
    assert not record(gbaemu.GBA(rig.SPIN, audio=True), 0.1).any()


@pytest.mark.parametrize(("ratio", "share"), [(0, 0.25), (1, 0.5), (2, 1)])
@pytest.mark.parametrize(("left", "right"), [(7, 0), (3, 5)])
def test_master_volumes_and_ratio_scale_the_tones(ratio, share, left, right):
    gba = machine()
    gba.io.SOUNDCNT_L = 0xFF00 | left << 4 | right
    gba.io.SOUNDCNT_H = ratio
    start(gba, 2, shape(), 1024)
    expected = [FULL_TONE * share * (volume + 1) / 8 for volume in (left, right)]
    assert (abs(record(gba, 0.05)) == expected).all()


@pytest.mark.parametrize("channel", [1, 2, 3, 4])
def test_each_tone_has_a_switch_for_each_side(channel):
    for switch in range(8):
        gba = machine()
        gba.io.SOUNDCNT_L = 0x100 << switch | 0x77
        rig.load_wave(gba, "f0" * 16)
        start(gba, channel, rig.WAVE_FULL if channel == 3 else shape(), 0)
        heard = record(gba, 0.01).any(axis=0).tolist()
        assert heard == [switch == channel + 3, switch == channel - 1]


@pytest.mark.parametrize("bias", [0x200, 0x100, 0x300, 0x3FE, 0])
def test_the_sum_is_biased_and_clipped_to_ten_bits(bias):
    ramp = np.arange(-128, 128)
    gba = machine()
    gba.io.SOUNDBIAS = bias
    gba.io.SOUNDCNT_H = rig.A_FULL | rig.A_LEFT | rig.B_LEFT
    rig.stream(gba, "A", np.tile(ramp, 4))
    rig.stream(gba, "B", np.tile(ramp, 4))
    rig.start_timer(gba, 0, 512)
    output = np.clip(ramp * 4 + ramp * 2 + bias, 0, 0x3FF)
    assert rig.holds(listen(gba, 0.02), np.clip((output - bias) * STEP, -32768, 32767))


@pytest.mark.parametrize("resolution", [1, 2, 3])
def test_a_higher_sampling_rate_averages_out_what_would_alias(resolution):
    gba = machine()
    start(gba, 2, shape(), 2044)  # 32,768 Hz
    assert (abs(listen(gba, 0.01)) == FULL_TONE).all()
    gba.io.SOUNDBIAS = resolution << 14 | 0x200
    assert not listen(gba, 0.01).any()


def test_sound_off_clears_and_locks_the_tone_registers_alone():
    gba = machine()
    rig.load_wave(gba, "0123456789abcdef" * 2, bank=1)
    start(gba, 1, shape(), rig.TIMED)
    gba.io.SOUNDCNT_X = 0
    start(gba, 2, shape(), 0)
    gba.io.SOUNDCNT_L = 0x1177
    gba.io.SOUNDCNT_H = 0x0301
    gba.io.SOUNDBIAS = 0x4200
    cleared = ["SOUND1CNT_H", "SOUND1CNT_X", "SOUND2CNT_L", "SOUNDCNT_L", "SOUNDCNT_X"]
    assert [getattr(gba.io, name) for name in cleared] == [0] * len(cleared)
    assert (gba.io.SOUNDCNT_H, gba.io.SOUNDBIAS) == (0x0301, 0x4200)
    assert rig.wave_ram(gba) == "0123456789abcdef" * 2
    assert not record(gba, 0.05).any()
