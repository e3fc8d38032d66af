"""Loops that use video memory while it is shown take the same time and draw the same picture."""

import pytest

from tests.core.cpu.bench import DATA, Bench
from tests.core.cpu.twins import ALL
from tests.library.graphics.scenes import random_scene

PALETTE, VRAM, OAM = 0x05000000, 0x06000000, 0x07000000

# ARM code, with r0 at the memory and r8 at I/O.
START_DMA = [0xE588E0D4, 0xE58800D8, 0xE588D0DC]  # lr, r0 and sp into DMA 3's registers
ACCESSES = {
    "bytes": [0xE5D07001, 0xE5C06000],  # ldrb r7, [r0, #1]; strb r6, [r0]
    "halfwords": [0xE1D070B2, 0xE1C060B0],  # ldrh r7, [r0, #2]; strh r6, [r0]
    "words": [0xE5907004, 0xE5806000],  # ldr r7, [r0, #4]; str r6, [r0]
    "multiple": [0xE89000A0, 0xE8801FF8],  # ldm r0, {r5, r7}; stm r0, {r3-r12}
    "DMA of halfwords": START_DMA,
    "DMA of words": [0xE38DD301, *START_DMA],  # orr sp, #0x04000000
}
NEXT_PLACE = [0xE0844003, 0xE0040002, 0xE0800001]  # r4 += r3; r0 = r1 + (r4 & r2)
NEXT_VALUE = [0xE0866007, 0xE02463E6]  # r6 = r4 ^ (r6 + r7) ror 7
# In each r10th turn, DISPCNT = r11 ^= r12.
SOMETIMES_SWITCH = [0xE2599001, 0x01A0900A, 0x002BB00C, 0x01C8B0B0]

# The memory's start and size, DISPCNT, and the bits of it that switch.
PLACES = {
    "tiles": (VRAM, 0x10000, 0x0700, 0x0A00),
    "two affine layers": (VRAM, 0x10000, 0x0C02, 0x0080),
    "one bitmap": (VRAM + 0x4000, 0x10000, 0x1403, 0x1000),
    "two pages": (VRAM + 0x4000, 0x10000, 0x1404, 0x0010),
    "pages or none": (VRAM + 0x8000, 0x10000, 0x0415, 0x0006),
    "sprites' tiles": (VRAM + 0x10000, 0x8000, 0x1140, 0x0020),
    "palette": (PALETTE, 0x400, 0x1300, 0x0200),
    "OAM": (OAM, 0x400, 0x1140, 0x0020),
}


@pytest.mark.parametrize("access", ACCESSES)
@pytest.mark.parametrize("place", PLACES)
def test_a_loop_leaves_what_the_exact_stepper_would(place, access):
    start, size, dispcnt, switched = PLACES[place]
    body = [*NEXT_PLACE, *ACCESSES[access], *NEXT_VALUE, *SOMETIMES_SWITCH]
    body.append(0xEA000000 | -len(body) - 2 & 0xFFFFFF)
    period = 701 if "DMA" in access else 3001
    scene = random_scene(len(place)).changed(DISPCNT=dispcnt, BG2PC=0, BG2X=0, BG2Y=0)
    scene.io |= {"BG2PA": 256, "BG2PB": 0, "BG2PD": 256}
    seen = []
    for shortcuts in (0, ALL):
        bench = Bench(shortcuts)
        gba = bench.gba
        scene.load(gba)
        places = {"r1": start, "r2": size - 4, "r3": 0x1234, "r8": 0x04000000}
        switching = {"r9": period, "r10": period, "r11": dispcnt, "r12": switched}
        bench.run(*body, **places, **switching, lr=DATA, sp=0x80000019)
        gba.step(2, render=False)
        gba.step()
        screen = gba.screen("bgr555").tobytes()
        frame = gba.capture()
        seen.append((gba.save_state().digest, screen, frame.color.tobytes(), frame._recording))
    assert [a == b for a, b in zip(*seen, strict=True)] == [True] * 4
