"""Cycles of calls from IWRAM, as the mGBA suite and PeterLemon's ROMs measured them on hardware."""

import struct

import pytest

from tests.core.bios.calls import EWRAM, IWRAM, Call, Caller

FILL = 1 << 24
WORDS = 1 << 26

MEASURED = [
    (Call.DIV, (0x12345678, 0xFF), 330),
    (Call.DIV, (0xFF, 0x12345678), 70),
    (Call.DIV, (0xFEDCBA98, 0x1234), 226),
    (Call.DIV_ARM, (0x1234, 0xFEDCBA98), 229),
    (Call.SQRT, (0,), 99),
    (Call.SQRT, (0xFF,), 214),
    (Call.SQRT, (0x12345678,), 1130),
    (Call.SQRT, (0xFEDCBA98,), 585),
    (Call.ARC_TAN, (0xFF,), 99),
    (Call.ARC_TAN, (0xFEDCBA98,), 106),
    (Call.ARC_TAN2, (0xFEDCBA98, 0x12345678), 200),
    (Call.CPU_SET, (IWRAM, EWRAM, 2048), 0x6861),
    (Call.CPU_SET, (IWRAM, EWRAM, FILL | 2048), 0x5062),
    (Call.CPU_SET, (IWRAM, EWRAM, WORDS | 1024), 0x3C5F),
    (Call.CPU_SET, (IWRAM, EWRAM, WORDS | FILL | 1024), 0x3060),
    (Call.CPU_FAST_SET, (IWRAM, EWRAM, 1024), 0x1FDE),
    (Call.CPU_FAST_SET, (IWRAM, EWRAM, FILL | 1024), 0x1AE8),
    (Call.CPU_FAST_SET, (EWRAM, EWRAM, 256), 3390),
    (Call.CHECKSUM, (), 0xA033),
    (Call.REGISTER_RAM_RESET, (0x04,), 0x39A),
    (Call.REGISTER_RAM_RESET, (0x08,), 0xFCFA),
    (Call.REGISTER_RAM_RESET, (0x10,), 0x29A),
    (Call.REGISTER_RAM_RESET, (0x20,), 0x154),
    (Call.REGISTER_RAM_RESET, (0x40,), 0x185),
    (Call.SOUND_BIAS, (0x200,), 0x47),
    (Call.MIDI_KEY_TO_FREQ, (IWRAM, 48, 0), 0x8C),
    (Call.SOUND_JUMP_LIST, (IWRAM,), 0x4DA),
    # Before SoundDriverInit.
    (Call.SOUND_MODE, (), 0x50),
    (Call.SOUND_MAIN, (), 0x41),
    (Call.SOUND_VSYNC, (), 0x43),
    (Call.SOUND_CHANNEL_CLEAR, (), 0x52),
    (Call.SOUND_VSYNC_OFF, (), 0x51),
    (Call.SOUND_VSYNC_ON, (), 0x3C),
]


@pytest.mark.parametrize(
    ("call", "arguments", "cycles"), MEASURED, ids=[f"{c.name}-{n}" for c, _, n in MEASURED]
)
def test_a_call_takes_the_measured_cycles(call, arguments, cycles):
    assert Caller().call(call, *arguments).cycles == cycles


def test_the_affine_calls_take_the_measured_cycles():
    source = struct.pack("<iihhhhH", 0x20000, 0x20000, 120, 80, 0x100, 0x100, 0x1234)
    background, sprite = Caller({IWRAM: source}).call_each(
        [
            (Call.BG_AFFINE_SET, IWRAM, IWRAM + 32, 1),
            (Call.OBJ_AFFINE_SET, IWRAM + 12, IWRAM + 32, 1, 2),
        ]
    )
    assert (background.cycles, sprite.cycles) == (0x9A, 0x76)


@pytest.mark.parametrize(
    ("call", "kind", "destination", "cycles"),
    [
        (Call.DIFF8_WRAM, 0x81, EWRAM, 0xF051),
        (Call.DIFF8_VRAM, 0x81, 0x06000000, 0x13853),
        (Call.DIFF16, 0x82, EWRAM, 0x7851),
    ],
)
def test_the_filters_take_the_measured_cycles(call, kind, destination, cycles):
    caller = Caller({IWRAM: struct.pack("<I", 4096 << 8 | kind)})
    assert caller.call(call, IWRAM, destination).cycles == cycles
