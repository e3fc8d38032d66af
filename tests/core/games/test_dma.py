"""DMA as games use and misuse it."""

import numpy as np
import pytest

from tests.roms import Guest, run, symbols

PROGRAM = "games/dma"
EWRAM = 0x02000000
FROM_DOWN, FROM_FIXED = 0x080, 0x100
IN_ROM, IN_RAM = symbols(PROGRAM)["in_rom"], symbols(PROGRAM)["in_ram"]
ROM_WORDS, RAM_WORDS = [0xA0A0A0A0, 0xB1B1B1B1], [0xD3D3D3D3, 0xE4E4E4E4]


def halfwords_written(*case):
    guest = Guest(PROGRAM, *case)
    guest.run()
    return np.count_nonzero(guest.gba.mem.ewram[:0x30000])


def test_a_loop_over_unmapped_memory_ends_when_it_reads_a_transfers_value():
    [line] = run(PROGRAM, "loop_until_dma_is_on_the_bus")
    assert line < 160


@pytest.mark.parametrize("source", [0, 0x3FF0, 0x01000000], ids=hex)
def test_below_ewram_a_channel_repeats_its_own_last_value(source):
    assert run(PROGRAM, "read_from", source) == [0x22222222] * 2


def test_a_write_only_register_gives_the_last_value_of_any_channel():
    assert run(PROGRAM, "read_from_right_after_another_channel", 0x04000010) == [0x11111111]


@pytest.mark.parametrize(
    ("channel", "count", "moved"),
    [(0, 0, 0x4000), (2, 0, 0x4000), (1, 0x4005, 5), (3, 0x4005, 0x4005), (3, 0, 0x10000)],
)
def test_the_count_has_14_bits_or_16_and_zero_is_the_most(channel, count, moved):
    assert halfwords_written("fill_ewram", channel, count) == moved


@pytest.mark.parametrize(
    ("channel", "source", "destination", "control", "words"),
    [
        pytest.param(3, IN_RAM + 3, EWRAM + 1, 0, RAM_WORDS, id="aligned"),
        pytest.param(0, IN_RAM | 1 << 27, EWRAM | 1 << 27, 0, RAM_WORDS, id="27 bits"),
        pytest.param(1, IN_ROM | 1 << 28, EWRAM | 1 << 27, 0, ROM_WORDS, id="28-bit source"),
        pytest.param(3, IN_RAM, EWRAM | 1 << 27, 0, [0, 0], id="28-bit destination"),
        pytest.param(3, IN_ROM, EWRAM, FROM_FIXED, ROM_WORDS, id="ROM is never fixed"),
        pytest.param(3, IN_ROM, EWRAM, FROM_DOWN, ROM_WORDS, id="ROM never counts down"),
    ],
)
def test_addresses_are_cut_to_what_a_channel_can_do(channel, source, destination, control, words):
    assert run(PROGRAM, "copy_two_words", channel, source, destination, control) == words


def test_a_transfer_starts_after_the_next_instructions_read():
    assert run(PROGRAM, "read_as_dma_starts") == [0, RAM_WORDS[0]]


def test_a_table_of_matrices_reaches_each_line_of_a_floor():
    guest = Guest(PROGRAM, "affine_floor")
    guest.gba.step(4)
    assert guest.gba.screen("bgr555")[:, 0].tolist() == list(range(159, -1, -1))


def test_hblank_transfers_repeat_their_count_on_the_visible_lines_only():
    assert halfwords_written("count_hblank_transfers") == 3 * 160
