"""Every call under an interrupt handler that destroys r11, as Mario & Luigi's does."""

import random
import struct

import pytest

from tests.core.bios.calls import EWRAM, IWRAM, VRAM, Call, Caller
from tests.core.bios.test_decompression import FORMATS

DATA = bytes(random.Random(1).choices(b"\0\0\0\0\1\x12\x80", k=256))
FILL, WORDS = 1 << 24, 1 << 26
WIDTHS = struct.pack("<HBBI", 64, 2, 8, 1)

# What lies at IWRAM, the call, and its arguments.
CASES = {
    **{name: (encode(DATA), call, IWRAM, VRAM) for name, (call, _, encode) in FORMATS.items()},
    **{
        f"{call.name} {mode:#x}": (DATA, call, IWRAM, VRAM, mode | 64)
        for call in (Call.CPU_SET, Call.CPU_FAST_SET)
        for mode in (0, FILL, WORDS, FILL | WORDS)
    },
    "bit unpack": (WIDTHS + DATA, Call.BIT_UNPACK, IWRAM + 8, VRAM, IWRAM),
    "background matrices": (DATA, Call.BG_AFFINE_SET, IWRAM, VRAM, 12),
    "sprite matrices": (DATA, Call.OBJ_AFFINE_SET, IWRAM, VRAM, 30, 2),
    "divide": (b"", Call.DIV, 0x7654321, 13),
    "root": (b"", Call.SQRT, 0x7654321),
    "tangent": (b"", Call.ARC_TAN, 0x1234),
    "angle": (b"", Call.ARC_TAN2, 0x1234, -0x987),
    "checksum": (b"", Call.CHECKSUM),
    "key": (struct.pack("<2I", 0, 22050 << 10), Call.MIDI_KEY_TO_FREQ, IWRAM, 71, 9),
    "jump list": (b"", Call.SOUND_JUMP_LIST, VRAM),
    "bias": (b"", Call.SOUND_BIAS, 0),
    "clear": (b"", Call.REGISTER_RAM_RESET, 0x14),
    "sound driver": (b"", Call.SOUND_INIT, EWRAM),
}


@pytest.mark.parametrize("name", CASES)
def test_a_call_gives_the_same_under_a_careless_handler(name):
    data, *call = CASES[name]

    def effects(entry):
        caller = Caller({IWRAM: data}, entry)
        outcomes = caller.call_each([call] * 8)  # so that interrupts fall on many instructions
        memory = caller.gba.mem
        written = [memory.vram.tobytes(), memory.oam.tobytes(), caller.read(EWRAM, 0x1000)]
        return [outcome[:2] for outcome in outcomes], written, caller.guest["interruptions"]

    *undisturbed, _ = effects("make_calls")
    *disturbed, interruptions = effects("make_interrupted_calls")
    assert interruptions >= 8
    assert disturbed == undisturbed
