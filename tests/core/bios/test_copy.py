"""CpuSet and CpuFastSet."""

import random

import pytest

from tests.core.bios.calls import EWRAM, IWRAM, RETURN_ADDRESS, Call, Caller

FILL = 1 << 24
WORDS = 1 << 26
DATA = random.Random(1).randbytes(1024)


@pytest.mark.parametrize("count", [0, 1, 2, 7, 8, 9, 201])
@pytest.mark.parametrize("mode", [0, FILL, WORDS, WORDS | FILL])
def test_cpu_set_moves_exactly_its_count(mode, count):
    unit = 4 if mode & WORDS else 2
    caller = Caller({IWRAM: DATA})
    out = caller.call(Call.CPU_SET, IWRAM, EWRAM, mode | count)
    expected = DATA[:unit] * count if mode & FILL else DATA[: unit * count]
    assert caller.read(EWRAM, 1024) == expected.ljust(1024, b"\0")
    assert out.r3 == RETURN_ADDRESS


@pytest.mark.parametrize(("count", "words"), [(0, 0), (1, 8), (8, 8), (9, 16), (201, 208)])
@pytest.mark.parametrize("mode", [0, FILL])
def test_cpu_fast_set_rounds_up_to_eight_words(mode, count, words):
    caller = Caller({IWRAM: DATA})
    caller.call(Call.CPU_FAST_SET, IWRAM, EWRAM, mode | count)
    expected = DATA[:4] * words if mode & FILL else DATA[: 4 * words]
    assert caller.read(EWRAM, 1024) == expected.ljust(1024, b"\0")


def test_only_21_bits_are_the_count():
    caller = Caller({IWRAM: DATA})
    caller.call(Call.CPU_SET, IWRAM, EWRAM, 0x00E00003)
    assert caller.read(EWRAM, 8) == DATA[:6] + bytes(2)


def test_an_odd_halfword_source_is_read_rotated():
    """The figures are the mGBA suite's."""
    caller = Caller({IWRAM: (0xDEADBEEF).to_bytes(4, "little")})
    caller.call(Call.CPU_SET, IWRAM + 1, EWRAM, 2)
    assert caller.gba.mem.u32[EWRAM] == 0x00DE00BE


@pytest.mark.parametrize("call", [Call.CPU_SET, Call.CPU_FAST_SET])
@pytest.mark.parametrize("source", [0, 0x3FF0, 0x01FFFFF0, 0x0FFFFFF0, 0xFFFFFFF0])
def test_a_source_that_starts_or_ends_in_the_bios_is_refused(call, source):
    caller = Caller({EWRAM: DATA})
    caller.call(call, source, EWRAM, WORDS | 16)
    assert caller.read(EWRAM, len(DATA)) == DATA
