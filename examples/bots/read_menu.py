"""Read the menu of µCity Advance as text, and choose from it while a window shows the game.

The game is free: docs/benchmark.md says where it comes from. The window needs the extra `play`.
"""

import argparse

from gbaemu import GBA

CURSOR = "▶"
FONT = {code: chr(code) for code in range(32, 127)} | {
    138: CURSOR
}  # its tiles are in ASCII's order


def menu(gba: GBA) -> list[str]:
    """Return the lines of text on the screen."""
    return [line.strip() for line in gba.text("bg1", FONT).splitlines() if line.strip()]


def choose(gba: GBA, wanted: str) -> None:
    """Move the cursor down to an entry, and press A."""
    for _ in menu(gba):
        if any(CURSOR in line and wanted in line for line in menu(gba)):
            print(*menu(gba), sep="\n", end="\n\n")
            gba.press("A", release=40)
            return
        gba.press("DOWN", release=20)
    raise SystemExit(f"the menu has no {wanted!r}, only {menu(gba)}")


def main() -> None:
    """Go from the title screen to the scenarios."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rom")
    parser.add_argument("entry", nargs="?", default="Load Scenario")
    options = parser.parse_args()
    with GBA(options.rom) as gba, gba.show():
        gba.step(120)
        gba.press("START")
        gba.run_until(lambda gba: any(CURSOR in line for line in menu(gba)))
        choose(gba, options.entry)
        print(*menu(gba), sep="\n")


if __name__ == "__main__":
    main()
