"""Play the demo's road game from RAM alone, and keep the game as an input recording."""

from gbaemu import DEMO_ROM, GBA, Button


def steer(gba: GBA) -> int:
    """Head for the next gem, which never shares its lane with a car."""
    gap = gba.mem.i16["[next_obstacle]+2"] - gba.mem.i16["player"]
    return Button.RIGHT if gap > 0 else Button.LEFT if gap < 0 else 0


def main(frames: int = 2000) -> None:
    """Drive until the game or the time is over. No picture is drawn."""
    gba = GBA(DEMO_ROM)
    with gba.record_input("ram_bot.txt"):
        gba.step(10)
        gba.press("START")
        for _ in range(frames):
            if gba.mem.u8["game_over"]:
                break
            gba.buttons = steer(gba)
            gba.step(render=False)
    print(
        f"score {gba.mem.u32['score']}, lives {gba.mem.u8['lives']}; the inputs are in ram_bot.txt"
    )


if __name__ == "__main__":
    main()
