"""Find the demo's count of lives in RAM, and the code that takes a life, without any symbols."""

from gbaemu import DEMO_ROM, GBA, Log, Write


def lose_a_life(gba: GBA) -> None:
    """Let the car drive into the next obstacle, and the dust settle."""
    gba.run_until(Log("crash"))
    gba.step(10)


def main() -> None:
    """Narrow all of RAM down to one byte, then wait for a write to it."""
    gba = GBA(DEMO_ROM, symbols=None)
    gba.step(60)
    gba.press("START")
    game_start = gba.save_state()

    scan = gba.mem.scan("u1")
    scan.equal(3)  # the screen shows three lives
    print(f"{len(scan.addresses)} bytes hold 3")
    for lives in (2, 1):
        lose_a_life(gba)
        scan.equal(lives)
        print(f"{len(scan.addresses)} of them went on to {lives}")
    address = int(scan.addresses[0])

    gba.load_state(game_start)
    hit = gba.run_until(Write(address, 1))
    print(
        f"lives are at {address:#010x}, and {hit.pc:#010x} changed them from {hit.old} to {hit.new}"
    )

    # The demo does have symbols, so the answer can be checked.
    symbols = GBA(DEMO_ROM).symbols
    for found in (symbols.at(address), symbols.at(hit.pc)):
        print("that is", found[0].name if found else "nothing known")


if __name__ == "__main__":
    main()
