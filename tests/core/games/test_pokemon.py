"""The start-up, interrupts and sound of FireRed and Emerald.

Their saves and clock are in test_cartridge.py, and their link code in test_link.py.
"""

import numpy as np
import pytest

from gbaemu import Exec
from tests.roms import Guest, run

PROGRAM = "games/pokemon"
FRAME_CYCLES = 280896
SAMPLES_PER_FRAME = 224


def listen(guest, frames):
    """The right side, after the sound has had time to start."""
    guest.gba.step(10)
    guest.gba.read_audio()
    guest.gba.step(frames)
    return guest.gba.read_audio()[:, 1].astype(float)


def share_near(sound, hertz):
    power = np.abs(np.fft.rfft((sound - sound.mean()) * np.hanning(len(sound)))) ** 2
    return power[np.abs(np.fft.rfftfreq(len(sound), 1 / 32768) - hertz) < 6].sum() / power.sum()


def test_start_up_survives_resetting_all_memory_with_a_stack_near_its_end():
    assert run(PROGRAM, "start_up") == [0x80, 0]


def test_horizontal_blanks_break_into_a_long_vertical_blank_handler():
    assert run(PROGRAM, "nested_interrupts") == [40, 40]


def test_the_trainer_id_depends_on_the_frame_of_the_press_and_on_nothing_else():
    def trainer_id(frames):
        guest = Guest(PROGRAM, "draw_trainer_id")
        guest.gba.step(frames)
        guest.gba.buttons = "A"
        return guest.run()[0]

    assert trainer_id(10) == trainer_id(10)
    assert (trainer_id(11) - trainer_id(10)) % 65536 == pytest.approx(FRAME_CYCLES % 65536, abs=30)


def test_a_scanline_effect_scrolls_each_line_by_its_own_entry():
    guest = Guest(PROGRAM, "scanline_effect")
    guest.run()
    assert guest.gba.screen("bgr555").argmax(axis=1).tolist() == [line % 7 for line in range(160)]


def test_the_sample_timer_never_drifts_from_the_display():
    counts = run(PROGRAM, "count_samples", 100, max_frames=110)
    assert set(np.diff(counts) % 65536) == {SAMPLES_PER_FRAME}


def test_the_sound_buffer_restarts_without_a_click():
    sound = listen(Guest(PROGRAM, "play_music", audio=True), 50)
    assert share_near(sound, 2**24 / FRAME_CYCLES * SAMPLES_PER_FRAME / 32) > 0.97
    slope = np.ptp(sound) / 16  # of the triangle, for each sample
    assert np.abs(np.diff(sound)).max() <= 1.5 * slope


def test_a_tone_channel_driven_by_bytes_plays_its_note():
    guest = Guest(PROGRAM, "play_tone", audio=True)
    assert share_near(listen(guest, 30), 440) > 0.75  # a square wave's first harmonic has 81%
    assert guest.results == [0x1177, 0x81]


def test_the_four_key_reset_silences_the_music_and_restarts_the_cartridge():
    guest = Guest(PROGRAM, "play_music", audio=True)
    assert np.ptp(listen(guest, 2)) > 0
    guest.gba.buttons = "A+B+SELECT+START"
    guest.gba.run_until(Exec(0x08000000), max_frames=5)
    guest["mailbox_entry"] = guest.symbols["finish"]
    assert np.ptp(listen(guest, 2)) == 0
    assert guest["mailbox_finished"]
