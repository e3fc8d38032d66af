"""Frames of the demo, by the numbers in docs/demo.md."""

from functools import cache

from gbaemu import DEMO_ROM, GBA

SCENES = ["title", "road", "layers", "mapping", "windows", "blending", "mosaic", "rotation"]
SCENES += ["shared matrix", "double size"]


@cache
def frame_of(scene):
    with GBA(DEMO_ROM) as gba:
        gba.step(10, render=False)
        if scene == "road":
            gba.press("START")
            gba.step(120, render=False)
        else:
            gba.mem.u8["scene"] = SCENES.index(scene)
            gba.step(40, render=False)
        return gba.capture()
