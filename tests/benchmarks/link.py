"""The speed of linked machines in a match, as a share of the same machines' without a cable."""

import argparse
from pathlib import Path

from gbaemu import GBA, Exec, Link
from tests.benchmarks.harness import markdown_table, time_in_turns

RALLY = Path(__file__).parents[2] / "examples" / "rally" / "rally.gba"
TURNS = [20] * 60


def rally(_):
    link = Link([GBA(RALLY), GBA(RALLY)])
    link.step(10)
    return link


def universal(folder, count=2):
    link = Link([GBA(folder / "link" / "link-universal.gba") for _ in range(count)])
    link.step(30)
    link.press("START", release=200)
    return link


def bumper_neko_arena(folder):
    link = Link([GBA(folder / "link" / "bumper-neko-arena.gba") for _ in range(2)])
    for buttons in ("", "A", "DOWN", "A", "START", "DOWN", "DOWN", "DOWN"):
        link.press(buttons, 4, 90)

    # The game takes the other player's cat from a word of the stack that it has not set, and stops
    # with an error unless that is below 4. This is just after it has made room for that word.
    def choose_cat(event):
        gba = link[event.machine]
        gba.mem.u32[gba.cpu.sp + 0x3C] = 2

    with link.watch(Exec(0x08013D4C), choose_cat):
        link.press("A", 3, 9, machine=1)
        link.press("A", 3, 90, machine=0)
    return link


def skyland(folder):
    link = Link([GBA(folder / "games" / "skyland.gba") for _ in range(2)])
    link.step(400)
    link.press("A", release=200)
    link.press("LEFT", 4, 120)
    link.press("A", 4, 30, machine=1)
    link.press("A", 4, 400, machine=0)
    return link


def measure(link, *, render):
    """Return linked frames a second, their share of the unlinked, and transfers a frame.

    A game notices within frames that its cable is gone, so each turn begins from the match.
    """
    alone = [gba.copy() for gba in link]

    def run(subject, frames):
        for _ in range(frames if render else 1):
            subject.step(1 if render else frames, render=render)

    contenders = {
        "linked": lambda frames: run(link, frames),
        "alone": lambda frames: [run(gba, frames) for gba in alone],
    }
    seconds = dict.fromkeys(contenders, 0.0)
    for frames in TURNS:
        for gba, state in zip(alone, link.save_state().machines, strict=True):
            gba.load_state(state)
        for name, taken in time_in_turns(contenders, [frames]).items():
            seconds[name] += taken
    recent = [each for each in link.transfers if each.frame >= link.frame_count - 100]
    return sum(TURNS) / seconds["linked"], seconds["alone"] / seconds["linked"], len(recent) / 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of ROMs, as for tests.conformance")
    folder = parser.parse_args().folder
    matches = {
        "bumper-neko-arena": bumper_neko_arena,
        "skyland": skyland,
        "link-universal": universal,
        "link-universal, four": lambda folder: universal(folder, 4),
        "rally": rally,
    }
    rows = []
    for name, start in matches.items():
        link = start(folder)
        drawn, undrawn = (measure(link.copy(), render=render) for render in (True, False))
        cells = [
            f"{cell}" for fps, share, _ in (drawn, undrawn) for cell in (round(fps), f"{share:.0%}")
        ]
        rows.append([name, f"{drawn[2]:.1f}", *cells])
    header = [
        "Game",
        "Transfers a frame",
        "Drawn, fps",
        "of unlinked",
        "Undrawn, fps",
        "of unlinked",
    ]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
