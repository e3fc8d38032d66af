"""The two sample FIFOs, against GBATEK and the hardware results of alyosha's fifo_dma ROMs."""

import numpy as np
import pytest

from tests.core.sound import rig
from tests.core.sound.rig import A_FULL, A_LEFT, STEP, listen, machine, record, runs, start_timer

NOISE = np.random.default_rng(0).integers(-128, 128, 20_000)
FULL = 4 * STEP  # at full volume, 8 bits span the 10 of the output


def fifo_a():
    gba = machine()
    gba.io.SOUNDCNT_H = A_FULL | A_LEFT
    return gba


def queue(gba, words):
    """Queue the samples 1, 2, 3 and so on."""
    for word in np.arange(1, 4 * words + 1, dtype=np.uint8).view("<u4"):
        gba.io.FIFO_A = int(word)


def played(gba):
    start_timer(gba, 0, 2048)
    levels = runs(listen(gba, 0.02))[0]
    return (levels[levels != 0] // FULL).tolist()


@pytest.mark.parametrize("repeats", [1, 2, 4])
def test_dma_streams_every_sample_at_the_timers_rate(repeats):
    gba = fifo_a()
    rig.stream(gba, "A", NOISE)
    start_timer(gba, 0, 512 * repeats)
    samples = record(gba, 0.3)
    assert rig.holds(samples[:2100, 0], np.repeat(NOISE, repeats)[:2000] * FULL)
    assert rig.holds(samples[-2100:, 0], np.repeat(NOISE, repeats)[7740:9740] * FULL)
    assert not samples[:, 1].any()


def test_each_fifo_follows_its_own_timer_side_and_volume():
    gba = machine()
    gba.io.SOUNDCNT_H = rig.A_RIGHT | rig.A_TIMER_1 | rig.B_LEFT | rig.B_FULL
    rig.stream(gba, "A", NOISE)
    rig.stream(gba, "B", NOISE[::-1])
    start_timer(gba, 0, 512)
    start_timer(gba, 1, 1536)
    left, right = record(gba, 0.05).T
    assert rig.holds(left, NOISE[::-1][:1500] * FULL)
    assert rig.holds(right, np.repeat(NOISE[:500], 3) * FULL // 2)


@pytest.mark.parametrize("period", [1254, 532, 399])
def test_a_streamed_sine_has_its_pitch_at_any_rate(period):
    gba = fifo_a()
    rig.stream(gba, "A", 100 * np.sin(np.arange(50_000) * 2 * np.pi / 20))
    start_timer(gba, 0, period)
    assert rig.pitch(listen(gba, 1)) == pytest.approx(2**24 / period / 20, abs=0.5)


def test_seven_words_fit_and_play_low_byte_first():
    gba = fifo_a()
    queue(gba, 7)
    assert played(gba) == list(range(1, 29))


def test_an_eighth_word_wraps_the_queue_around():
    gba = fifo_a()
    queue(gba, 9)
    assert played(gba) == [33, 34, 35, 36]


def test_the_reset_bit_empties_the_queue_and_reads_as_zero():
    gba = fifo_a()
    queue(gba, 4)
    gba.io.SOUNDCNT_H |= rig.A_RESET
    queue(gba, 1)
    assert gba.io.SOUNDCNT_H == A_FULL | A_LEFT
    assert played(gba) == [1, 2, 3, 4]


def test_sound_off_empties_the_queue_and_takes_no_samples():
    gba = fifo_a()
    queue(gba, 2)
    gba.io.SOUNDCNT_X = 0
    queue(gba, 3)
    gba.io.SOUNDCNT_X = rig.POWER
    assert played(gba) == []


@pytest.mark.parametrize(("words", "overflow"), [(0, 1), (3, 1), (4, 2), (5, 6), (7, 14)])
def test_dma_is_requested_once_fewer_than_four_words_are_queued(words, overflow):
    gba = fifo_a()
    queue(gba, words)
    rig.stream(gba, "A", NOISE)
    gba.io.DMA1CNT_H |= 1 << 14  # its flag in IF tells when it has run
    begun = gba.cycles
    start_timer(gba, 0, 1000)
    while not gba.io.IF and gba.cycles < begun + 20_000:
        gba.step_instruction(5)
    assert (gba.cycles - begun) // 1000 == overflow
