"""GBATEK, "Writing 8bit Data to Video Memory"."""

import pytest

from tests.core.hardware.harness import EWRAM, OAM, PALETTE, VRAM, measure

IGNORED, DOUBLED, STORED = 0x44332211, 0x4433ABAB, 0x4433AB11


@pytest.mark.parametrize(
    ("mode", "address", "word"),
    [
        (0, EWRAM, STORED),
        (0, PALETTE, DOUBLED),
        (0, OAM, IGNORED),
        (0, VRAM + 0xFFFC, DOUBLED),
        (0, VRAM + 0x10000, IGNORED),
        (3, VRAM + 0x13FFC, DOUBLED),
        (3, VRAM + 0x14000, IGNORED),
    ],
)
def test_a_byte_fills_its_halfword_but_never_reaches_sprites(mode, address, word):
    assert measure("devices", "store_byte", mode, address + 1) == [word]
