"""Find the frame on which to press START for the demo's golden car, and record the run.

The game steps its random numbers once a frame, so each frame of waiting gives another draw.
"""

from gbaemu import DEMO_ROM, GBA

GOLDEN_CAR = 77
PATIENCE = 3600  # frames


def next_draw(gba: GBA) -> int:
    """Return the number that pressing START now would draw, and leave the machine as it is."""
    with gba.lookahead():
        gba.press("START")
        return gba.mem.u8["lucky_number"]


def main() -> None:
    """Wait on the title until the draw is right, and write lucky.txt and lucky.png."""
    gba = GBA(DEMO_ROM)
    with gba.record_input("lucky.txt"):  # lookaheads are not part of a recording
        gba.step(10)
        while next_draw(gba) != GOLDEN_CAR:
            if gba.frame_count > PATIENCE:
                raise SystemExit(f"no {GOLDEN_CAR} in {PATIENCE} frames")
            gba.step(render=False)
        print(f"press START after frame {gba.frame_count}")
        gba.press("START")
        gba.step(30)
    gba.screenshot("lucky.png", scale=2)
    print(f"drew {gba.mem.u8['lucky_number']}; replay it with: gbaemu run --input lucky.txt")


if __name__ == "__main__":
    main()
