"""Makes the README's picture, a sheet of every scene: `python gallery.py OUT.png`."""

import sys

from PIL import Image

from gbaemu import DEMO_ROM, GBA

TITLE, GAME = 0, 1
GAP = 12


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


def place(picture: Image.Image, scale: int, x: int, y: int) -> None:
    """Put a picture on the sheet, magnified without smoothing."""
    sheet.paste(picture.resize((240 * scale, 160 * scale), Image.Resampling.NEAREST), (x, y))


sheet = Image.new("RGBA", (4 * 480 + 3 * GAP, 640 + 2 * (320 + GAP)))
place(screen(TITLE, 598), 4, 0, 0)
place(screen(GAME, 418), 4, 960 + 3 * GAP, 0)
for i, scene in enumerate(range(2, 10)):
    place(screen(scene, 40), 2, i % 4 * (480 + GAP), 640 + GAP + i // 4 * (320 + GAP))
sheet.save(sys.argv[1], optimize=True)
