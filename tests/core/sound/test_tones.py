"""The four tone channels, against the formulas of GBATEK's "GBA Sound Controller"."""

import numpy as np
import pytest

from tests.core.sound import rig
from tests.core.sound.rig import FULL_TONE, RATE, TIMED, listen, machine, pitch, runs, shape, start

RAMP = "0123456789abcdeffedcba9876543210"
HIGH_LOW = "f" * 16 + "0" * 16
ONE_DIGIT_A_SAMPLE = 2048 - 64


def playing(gba):
    return [channel for channel in rig.REGISTERS if gba.io.SOUNDCNT_X >> (channel - 1) & 1]


def wave_levels(digits):
    return np.array([(2 * int(digit, 16) - 15) * FULL_TONE // 15 for digit in digits])


@pytest.mark.parametrize("channel", [1, 2])
@pytest.mark.parametrize("rate", [0, 1046, 1750, 2000, 2037])
def test_square_pitch(channel, rate):
    gba = machine()
    start(gba, channel, shape(), rate)
    assert pitch(listen(gba, 1)) == pytest.approx(131072 / (2048 - rate), abs=0.5)


@pytest.mark.parametrize("channel", [1, 2])
@pytest.mark.parametrize(("duty", "share"), [(0, 0.125), (1, 0.25), (2, 0.5), (3, 0.75)])
def test_square_duty(channel, duty, share):
    gba = machine()
    start(gba, channel, shape(duty=duty), 1024)
    samples = listen(gba, 1 / 8)
    assert set(samples) == {-FULL_TONE, FULL_TONE}
    assert (samples > 0).mean() == share


def test_a_new_frequency_needs_no_restart():
    gba = machine()
    start(gba, 2, shape(), 1024)
    gba.io.SOUND2CNT_H = 1792
    assert pitch(listen(gba, 0.5)) == pytest.approx(512, abs=1)


@pytest.mark.parametrize("channel", [1, 2, 4])
@pytest.mark.parametrize("time", [1, 3, 7])
@pytest.mark.parametrize("up", [False, True])
def test_envelope_steps_every_n_64ths_of_a_second_and_stays_at_its_end(channel, time, up):
    gba = machine()
    start(gba, channel, shape(volume=0 if up else 15, up=up, time=time), 0x60)
    levels, lengths = runs(abs(listen(gba, 18 * time / 64)))
    volumes = list(range(16)) if up else list(range(15, -1, -1))
    assert levels.tolist() == [volume * FULL_TONE // 15 for volume in volumes]
    assert set(lengths[1:-1]) == {time * RATE // 64}
    assert playing(gba) == [channel], "the end of an envelope leaves the flag set"


@pytest.mark.parametrize(
    ("channel", "length", "ticks"),
    [(1, 0, 64), (2, 32, 32), (2, 60, 4), (3, 0, 256), (3, 200, 56), (4, 16, 48)],
)
def test_length_ends_the_sound_and_clears_its_flag(channel, length, ticks):
    gba = machine()
    rig.load_wave(gba, HIGH_LOW)
    start(gba, channel, (rig.WAVE_FULL if channel == 3 else shape(duty=0)) | length, TIMED | 0x60)
    assert playing(gba) == [channel]
    sounding = np.count_nonzero(listen(gba, 1.1)) + 1
    # The 256 Hz clock runs freely, so the first tick can come at any time.
    assert ticks - 1 <= sounding * 256 / RATE <= ticks
    assert playing(gba) == []


def test_writing_one_byte_leaves_the_other_bytes_work_alone():
    gba = machine()
    start(gba, 2, shape(length=32), TIMED | 1792)
    gba.step(4)
    rig.write_byte(gba, 0x69, 0x80)  # the envelope: it must not reload the length
    rig.write_byte(gba, 0x6C, 0x80)  # the frequency's low byte: it must not restart
    samples = listen(gba, 0.2)
    assert abs(samples).max() == FULL_TONE
    assert pitch(samples) == pytest.approx(1024, abs=5)
    assert np.count_nonzero(samples) / RATE == pytest.approx(32 / 256 - 3.15 / 59.73, abs=1 / 256)


def test_length_counts_only_with_its_flag():
    gba = machine()
    start(gba, 2, shape(length=63), 1024)
    assert listen(gba, 0.5).all()


def test_a_restart_after_the_length_ran_out_plays_the_longest():
    gba = machine()
    start(gba, 2, shape(length=63), TIMED)
    gba.step(2)
    gba.io.SOUND2CNT_H = rig.RESTART | TIMED
    assert np.count_nonzero(listen(gba, 0.5)) == pytest.approx(RATE / 4, abs=RATE / 256)


@pytest.mark.parametrize("channel", [1, 2, 4])
def test_volume_zero_going_down_switches_a_channel_off(channel):
    gba = machine()
    start(gba, channel, shape(), 0)
    setattr(gba.io, rig.REGISTERS[channel][0], shape(volume=0))
    assert playing(gba) == []
    assert not listen(gba, 0.1).any()


def volumes_heard(gba, seconds):
    return list(rig.runs(abs(listen(gba, seconds)) * 15 // FULL_TONE)[0])


@pytest.mark.parametrize("channel", [1, 2, 4])
@pytest.mark.parametrize(("up", "volumes"), [(False, range(8, -1, -1)), (True, range(8, 16))])
def test_an_envelope_written_in_mid_note_starts_from_the_present_volume(channel, up, volumes):
    gba = machine()
    start(gba, channel, shape(volume=8), 0x60)
    gba.step(10)
    setattr(gba.io, rig.REGISTERS[channel][0], shape(volume=3, up=up, time=2))
    assert volumes_heard(gba, 0.5) == list(volumes)


def test_a_time_of_zero_written_in_mid_note_holds_the_volume():
    gba = machine()
    start(gba, 2, shape(time=4), 0x60)
    gba.step(20)
    gba.io.SOUND2CNT_L = shape()
    [volume] = volumes_heard(gba, 0.5)
    assert volume in (9, 10)


def test_an_envelope_that_has_run_out_rests_until_a_restart():
    gba = machine()
    start(gba, 2, shape(volume=2, time=1), 0x60)
    gba.step(10)
    gba.io.SOUND2CNT_L = shape(up=True, time=1)
    assert volumes_heard(gba, 0.3) == [0]


def test_duty_and_frequency_change_in_mid_note():
    gba = machine()
    start(gba, 2, shape(duty=2), 1024)
    gba.step(2)
    gba.io.SOUND2CNT_L, gba.io.SOUND2CNT_H = shape(duty=1), 1792
    gba.step()
    samples = listen(gba, 1)
    assert (pitch(samples), (samples > 0).mean()) == (512, 0.25)


@pytest.mark.parametrize(("down", "rate", "shift"), [(True, 1900, 5), (False, 1600, 6)])
def test_sweep_changes_the_frequency_by_a_shifted_copy(down, rate, shift):
    gba = machine()
    gba.io.SOUND1CNT_L = 7 << 4 | down << 3 | shift
    start(gba, 1, shape(), rate)
    span = 7 * RATE // 128
    for part in listen(gba, 6 * 7 / 128).reshape(6, span):
        # The first step can come up to 1/128 s early.
        assert pitch(part[: -RATE // 128]) == pytest.approx(131072 / (2048 - rate), rel=0.015)
        rate += (-1 if down else 1) * (rate >> shift)


def test_sweep_past_the_highest_frequency_stops_the_channel():
    gba = machine()
    gba.io.SOUND1CNT_L = 4 << 4 | 2
    start(gba, 1, shape(), 1000)  # 1250, 1562, then 1952, whose successor is too high
    assert 11 <= np.count_nonzero(listen(gba, 0.5)) * 128 / RATE <= 12
    assert playing(gba) == []


def test_sweep_time_zero_keeps_the_frequency():
    gba = machine()
    gba.io.SOUND1CNT_L = 1 << 3 | 1
    start(gba, 1, shape(), 1792)
    assert pitch(listen(gba, 1)) == 512


@pytest.mark.parametrize(("digits", "factor"), [(HIGH_LOW, 1), ("ffff0000" * 4, 4)])
@pytest.mark.parametrize("rate", [1000, 1900, 2020])
def test_wave_pitch(digits, factor, rate):
    gba = machine()
    rig.load_wave(gba, digits)
    start(gba, 3, rig.WAVE_FULL, rate)
    assert pitch(listen(gba, 1)) == pytest.approx(factor * 65536 / (2048 - rate), abs=0.5)


@pytest.mark.parametrize(("bits", "share"), [(0, 0), (1, 1), (2, 0.5), (3, 0.25), (5, 0.75)])
@pytest.mark.parametrize("bank", [0, 1])
def test_wave_plays_the_selected_bank_high_digit_first(bits, share, bank):
    digits = "0123456789abcdef" * 2
    gba = machine()
    rig.load_wave(gba, HIGH_LOW, 1 - bank)
    rig.load_wave(gba, digits, bank)
    start(gba, 3, bits << 13, ONE_DIGIT_A_SAMPLE)
    assert rig.holds(listen(gba, 0.01), wave_levels(2 * digits) * share)
    assert rig.wave_ram(gba) == HIGH_LOW, "the guest sees the other bank"


@pytest.mark.parametrize("first", [0, 1])
def test_two_banks_play_in_turn_from_the_selected_one(first):
    gba = machine()
    rig.load_wave(gba, HIGH_LOW, 1 - first)
    rig.load_wave(gba, RAMP, first)
    gba.io.SOUND3CNT_L |= rig.WAVE_BOTH_BANKS
    start(gba, 3, rig.WAVE_FULL, 2048 - 4 * 64)
    assert (listen(gba, 512 / RATE)[1::4] == wave_levels(2 * (RAMP + HIGH_LOW))).all()


@pytest.mark.parametrize("audio", [False, True])
def test_wave_ram_is_a_shift_register(audio):
    gba = machine(audio)
    rig.load_wave(gba, RAMP)
    start(gba, 3, rig.WAVE_FULL, 1000)
    begun = gba.cycles
    gba.step(3)
    turned = (gba.cycles - begun) // (8 * (2048 - 1000)) % 32
    gba.io.SOUND3CNT_L = rig.WAVE_BANK_1
    assert turned
    assert rig.wave_ram(gba) == RAMP[turned:] + RAMP[:turned]
    assert playing(gba) == [], "clearing the playback bit stops the channel"


def noise_levels(width, count):
    state, levels = 1 << (width - 1), []
    for _ in range(count):
        carry, state = state & 1, state >> 1
        state ^= carry * (0x60 if width == 7 else 0x6000)
        levels.append(FULL_TONE if carry else -FULL_TONE)
    return np.array(levels)


@pytest.mark.parametrize("width", [7, 15])
@pytest.mark.parametrize(
    ("ratio", "shift"), [(0, 0), (1, 0), (3, 0), (7, 0), (1, 3), (5, 4), (0, 7)]
)
def test_noise_follows_the_shift_register_at_its_frequency(width, ratio, shift):
    gba = machine()
    gba.step()
    begun = gba.cycles
    start(gba, 4, shape(), shift << 4 | (width == 7) << 3 | ratio)
    samples = listen(gba, 0.1)
    frequency = 524288 / (ratio or 0.5) / 2 ** (shift + 1)
    cycles = (begun // 512 + 1 + np.arange(len(samples))) * 512 - begun
    steps = cycles // round(2**24 / frequency)
    expected = noise_levels(width, steps[-1])[steps - 1]
    assert (samples == expected)[steps > 0].all()
