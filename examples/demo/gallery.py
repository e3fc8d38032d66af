"""Makes the README's picture, the title among the other scenes: `python gallery.py OUT.png`."""

import sys

from PIL import Image

from gbaemu import DEMO_ROM, GBA

GAME = 1

# Column, row and scale on a grid of screens, then the scene and the frames to run it for.
PANELS = [
    (0, 0, 2, 0, 58),
    (2, 0, 1, GAME, 425),
    (2, 1, 1, 2, 40),
    (0, 2, 1, 5, 40),
    (1, 2, 1, 7, 40),
    (2, 2, 1, 4, 40),
]


def screen(scene: int, frames: int) -> Image.Image:
    """Return a scene's picture after some frames."""
    with GBA(DEMO_ROM) as gba:
        gba.step(2)
        gba.mem.u8["scene"] = scene
        for _ in range(frames):
            if scene == GAME:  # head for the next gem
                gap = gba.mem.i16["[next_obstacle]+2"] - gba.mem.i16["player"]
                gba.buttons = "RIGHT" if gap > 0 else "LEFT" if gap < 0 else ""
            gba.step()
        return Image.fromarray(gba.screen())


sheet = Image.new("RGB", (3 * 480, 3 * 320))
for column, row, scale, scene, frames in PANELS:
    panel = screen(scene, frames).resize((480 * scale, 320 * scale), Image.Resampling.NEAREST)
    sheet.paste(panel, (480 * column, 320 * row))
sheet.save(sys.argv[1], optimize=True)
