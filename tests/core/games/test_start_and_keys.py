"""Where a multiboot image starts, and when the buttons interrupt."""

import struct

import pytest

from gbaemu import GBA
from tests.core.sound.rig import SPIN

EWRAM = 0x02000000
LOOP, NOP = 0xEAFFFFFE, 0xE1A00000
KEYPAD = 0x1000
ANY_OF, ALL_OF, A, B = 0x4000, 0xC000, 1, 2


@pytest.mark.parametrize(
    ("fixed_byte", "entry", "start"),
    [(0x96, LOOP, 0xC0), (0x96, NOP, 0xC0), (0x96, 0, 0), (0, NOP, 0)],
)
def test_a_multiboot_image_starts_after_its_header_if_it_has_one(
    tmp_path, fixed_byte, entry, start
):
    (tmp_path / "game.mb").write_bytes(struct.pack("<I174xB13xI", LOOP, fixed_byte, entry))
    assert GBA(tmp_path / "game.mb").cpu.pc == EWRAM + start


@pytest.mark.parametrize(
    ("before", "after", "interrupts"),
    [
        ((ALL_OF | A, 0), (ALL_OF | A, "A"), True),
        ((ALL_OF | A, "A"), (ALL_OF | A, "A"), False),
        ((ALL_OF | A, "A"), (ALL_OF | A, "A+B"), True),
        ((ALL_OF | A, "A+B"), (ALL_OF | A | B, "A+B"), True),
        ((ALL_OF | A | B, "A+B"), (ALL_OF | B, "A+B"), False),
        ((ALL_OF | A | B, "A"), (ALL_OF | A, "A"), True),
        ((ANY_OF | A | B, 0), (ANY_OF | A | B, "B"), True),
        ((ANY_OF | A, 0), (ANY_OF | A, "B"), False),
        ((A, 0), (A, "A"), False),
    ],
)
def test_the_keypad_interrupts_when_its_condition_is_met_anew(before, after, interrupts):
    gba = GBA(SPIN)
    gba.io.KEYCNT, gba.buttons = before
    gba.step()
    gba.io.IF = KEYPAD
    gba.io.KEYCNT, gba.buttons = after
    gba.step()
    assert bool(gba.io.IF & KEYPAD) == interrupts
