"""The sound calls, and the driver as GBATEK describes it."""

import random
import struct

import numpy as np
import pytest

from tests.core.bios.calls import EWRAM, IWRAM, Call, Caller
from tests.roms import Guest

DMA1CNT_H = 0x040000C6
RATES = [5734, 7884, 10512, 13379, 15768, 18157, 21024, 26758, 31536, 36314, 40137, 42048]
START, RELEASE = 0x80, 0x40
SINE = np.round(100 * np.sin(np.arange(32) / 32 * 2 * np.pi))

# Offsets in the work area.
RATE, PLAYER, CHANNELS, CHANNEL_SIZE, ENVELOPE, BUFFERS = 0x14, 0x20, 0x50, 0x40, 9, 0x350


class Driver:
    """A program that calls the driver every frame."""

    def __init__(self, mode=0):
        self.guest = Guest("bios/system", "run_sound_driver", mode, audio=True)
        self.gba = self.guest.gba
        self.area = self.guest.symbols["sound_area"]
        self.gba.step(4)

    def play(
        self, hertz, *, channel=0, volumes=(255, 255), adsr=(255, 0, 255, 0), wave=SINE, loop=0
    ):
        flags = 0 if loop is None else 0x4000
        samples = np.array([*wave, 0 if loop is None else wave[loop]], np.int8).tobytes()
        self.gba.mem.write(
            EWRAM, struct.pack("<HHIII", 0, flags, 0, loop or 0, len(wave)) + samples
        )
        self.channel = self.area + CHANNELS + CHANNEL_SIZE * channel
        self.gba.mem.write(self.channel + 0x20, struct.pack("<II", hertz, EWRAM))
        self.gba.mem.write(self.channel, bytes([START, 0, *volumes, *adsr]))

    def listen(self, frames=20):
        self.gba.step(3)
        self.gba.read_audio()
        self.gba.step(frames)
        return self.gba.read_audio().astype(float)

    def levels(self, frames):
        """The envelope after each frame's mixing, which is over by the first line."""
        levels = []
        for _ in range(frames):
            self.gba.step()
            levels.append(self.gba.mem.u8[self.channel + ENVELOPE] * self.is_sounding)
        return levels

    @property
    def is_sounding(self):
        return self.gba.mem.u8[self.channel] != 0


def test_midi_key_to_freq_follows_the_formula():
    rng = random.Random(1)
    frequency = 22050 << 10
    notes = [(key, rng.choice([0, rng.getrandbits(8)])) for key in range(179)]
    caller = Caller({IWRAM + 4: struct.pack("<I", frequency)})
    outcomes = caller.call_each([(Call.MIDI_KEY_TO_FREQ, IWRAM, *note) for note in notes])
    for (key, fine), out in zip(notes, outcomes, strict=True):
        exact = frequency / 2 ** ((180 - key - fine / 256) / 12)
        assert out.r0 == pytest.approx(exact, rel=5e-4 if fine else 1e-6, abs=1)


@pytest.mark.parametrize(
    ("start", "level", "end"), [(0x4200, 0, 0x4000), (0x8000, 1, 0x8200), (0x3FE, 1, 0x200)]
)
def test_sound_bias_moves_the_level_and_keeps_the_resolution(start, level, end):
    caller = Caller()
    caller.gba.io.SOUNDBIAS = start
    caller.call(Call.SOUND_BIAS, level)
    assert end == caller.gba.io.SOUNDBIAS


@pytest.mark.parametrize("index", range(12))
def test_a_note_is_a_clean_tone_at_every_mixing_rate(index):
    driver = Driver(mode=index + 1 << 16)
    assert driver.gba.mem.u32[driver.area + RATE] == RATES[index]
    driver.play(440 * len(SINE))
    driver.gba.step(16)  # the FIFOs start empty, so the first turn of the ring runs long
    sound = driver.listen()[:, 0]
    power = np.abs(np.fft.rfft((sound - sound.mean()) * np.hanning(len(sound)))) ** 2
    near = np.abs(np.fft.rfftfreq(len(sound), 1 / 32768) - 440) < 10
    assert power[near].sum() / power.sum() > 0.97


def test_the_two_volumes_go_to_their_own_sides():
    driver = Driver()
    driver.play(14080, volumes=(240, 60))
    left, right = driver.listen().std(axis=0)
    assert right / left == pytest.approx(4, rel=0.05)


def test_the_master_volume_scales_every_channel():
    def loudness(volume):
        driver = Driver(mode=volume << 12)
        driver.play(14080)
        return driver.listen().std()

    assert loudness(15) / loudness(7) == pytest.approx(2, rel=0.05)


def test_the_envelope_adds_to_attack_and_multiplies_to_decay_and_release():
    driver = Driver()
    driver.play(14080, adsr=(100, 128, 50, 64))
    assert driver.levels(7) == [100, 200, 255, 127, 63, 50, 50]
    driver.gba.mem.u8[driver.channel] |= RELEASE
    assert driver.levels(3) == [12, 3, 0]
    assert not driver.is_sounding


def test_a_wave_without_a_loop_stops_at_its_end():
    driver = Driver()
    driver.play(6000, wave=[50] * 450, loop=None)  # four and a half frames
    assert driver.levels(6) == [255, 255, 255, 255, 0, 0]


def test_a_loop_leaves_out_the_start_of_the_wave():
    driver = Driver()
    driver.play(30000, wave=[-100] * 50 + [64] * 2, loop=50)
    driver.gba.step(10)
    assert set(driver.gba.mem.read(driver.area + BUFFERS, 7 * 224)) == {63}


@pytest.mark.parametrize(("count", "is_heard"), [(0, False), (8, False), (9, True), (15, True)])
def test_only_the_chosen_number_of_channels_is_mixed(count, is_heard):
    driver = Driver(mode=count << 8)
    driver.play(14080, channel=8)
    assert (driver.listen(3).std() > 0) == is_heard


@pytest.mark.parametrize(("mode", "echoes"), [(0x80 | 100, True), (100, False)])
def test_reverb_sounds_on_after_the_note_and_dies_away(mode, echoes):
    driver = Driver(mode)
    driver.play(6000, wave=[80] * 200, loop=None)
    driver.gba.step(4)
    assert (np.ptp(driver.listen(10)) > 1000) == echoes
    driver.gba.step(150)
    assert not any(driver.gba.mem.read(driver.area + BUFFERS, 2 * 1584))


def test_the_programs_music_player_runs_once_a_frame():
    driver = Driver()
    hook = struct.pack("<II", driver.guest.symbols["count_player_call"], 3)
    driver.gba.mem.write(driver.area + PLAYER, hook)
    driver.gba.step(5)
    assert driver.guest["player_calls"] == 15


@pytest.mark.parametrize(("calls", "control"), [([], 0xB600), ([0x28], 0), ([0x28, 0x29], 0xB600)])
def test_vsync_off_and_on_stop_and_restart_the_dma(calls, control):
    caller = Caller()
    caller.call_each([(Call.SOUND_INIT, IWRAM), *((number,) for number in calls)])
    assert caller.gba.mem.u16[DMA1CNT_H] == control


def test_channel_clear_stops_every_channel():
    caller = Caller({EWRAM: bytes([START]) * (12 * CHANNEL_SIZE)})
    start_all = (Call.CPU_SET, EWRAM, IWRAM + CHANNELS, 6 * CHANNEL_SIZE)
    caller.call_each([(Call.SOUND_INIT, IWRAM), start_all, (Call.SOUND_CHANNEL_CLEAR,)])
    channels = caller.read(IWRAM + CHANNELS, 12 * CHANNEL_SIZE)
    assert (set(channels[::CHANNEL_SIZE]), set(channels[1::CHANNEL_SIZE])) == ({0}, {START})
