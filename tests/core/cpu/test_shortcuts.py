"""No shortcut changes state, cycles or pixels. `--hypothesis-profile=long` tries more programs."""

from random import Random

import pytest

from gbaemu import DEMO_ROM, GBA, Crash, Exec, Irq, Read, Scanline, Swi, Write
from tests.core.cpu.programs import Program, layout
from tests.core.cpu.twins import (
    ALL,
    SETTINGS,
    assert_shortcuts_change_nothing,
    explain,
    outcome,
    random_programs,
    twin,
)
from tests.roms import FOLDER, Guest, cases

FRAMES = 2
GUESTS = sorted(f"{path.parent.name}/{path.stem}" for path in FOLDER.glob("*/*.gba"))


@pytest.mark.parametrize("seed", range(20))
def test_random_programs_keep_running(seed):
    gba = GBA(Program(seed).rom)
    crashes = gba.watch(Crash())
    gba.step(6, render=False)
    turns, ticks = gba.mem.u32[layout.TURNS], gba.mem.u32[layout.TICKS]
    gba.step(6, render=False)
    assert gba.mem.u32[layout.TURNS] > turns
    assert gba.mem.u32[layout.TICKS] > ticks
    assert not crashes.count


def check(program, shortcuts=(ALL,)):
    start = GBA(program.rom, save_type="sram", rtc=None)
    assert_shortcuts_change_nothing(start, FRAMES, shortcuts)


@pytest.mark.parametrize("homes", ["rom", "iwram", "ewram", "rom iwram ewram vram"])
@random_programs(0.3)
def test_random_programs_run_alike_wherever_they_lie(homes, seed):
    check(Program(seed, homes.split()))


@pytest.mark.parametrize("prefetch", [0, 0x4000])
@pytest.mark.parametrize("waits", range(8))
def test_random_programs_run_alike_with_each_wait_state(waits, prefetch):
    waitcnt = prefetch | waits << 2 | waits << 5 | waits << 8
    for seed in range(3):
        check(Program(waitcnt + seed, ["rom"], waitcnt))


@random_programs(0.08)
def test_each_shortcut_alone_changes_nothing(seed):
    check(Program(seed), SETTINGS.values())


def random_triggers(program, random):
    def instruction():
        code = random.choice(program.functions).code
        return code.start + random.randrange(0, len(code.bytes), code.size)

    def place(places):
        return random.choice(places), random.choice((1, 4, 8))

    triggers = [
        *(Exec(instruction()) for _ in range(4)),
        Read(instruction() & ~3, 4),
        Write(instruction() & ~3, 4),
        *(kind(*place(layout.RAM_DATA)) for kind in (Read, Read, Write, Write)),
        *(kind(*place(layout.VIDEO_DATA)) for kind in (Read, Write)),
        Read(*place(layout.ROM_DATA)),
        Read(layout.TICKS, 4),
        Read(layout.VCOUNT, 2),
        Write(layout.IME, 2),
        Write(layout.STACKS[0] - 8, 4),
        Read(layout.STACKS[0] - 4 * random.randint(1, 16), 4),
        Read(layout.IRQ_HANDLER, 4),
        Irq(),
        Swi(),
        Scanline(random.randrange(228)),
    ]
    return random.sample(triggers, random.randint(1, 6))


@random_programs(0.4)
def test_watches_see_the_same_events_and_change_nothing(seed):
    program = Program(seed)
    triggers = random_triggers(program, Random(seed))
    start = GBA(program.rom, save_type="sram", rtc=None)
    start.step()  # so that there is decoded code when the watches come

    def arm(gba):
        return [gba.watch(trigger, keep=50) for trigger in triggers]

    unwatched = twin(start, ALL)
    expected, seen = outcome(unwatched, 1), []
    for gba in (twin(start, 0), twin(start, ALL)):
        watches = arm(gba)
        assert outcome(gba, 1) == expected, explain(start, ALL, unwatched.cycles, arm)
        seen.append([(w.count, [(e.cycle, e.pc, repr(e)) for e in w.events]) for w in watches])
    assert seen[0] == seen[1]


@random_programs(0.2)
def test_stopping_and_reloading_change_nothing(seed):
    random = Random(seed)
    gba = GBA(Program(seed).rom, save_type="sram", rtc=None)
    expected = outcome(twin(gba, 0), FRAMES)[:2]
    first = gba.save_state()
    gba.step(FRAMES)  # leaves code in the caches that the older state has patched otherwise
    gba.load_state(first)
    for line in sorted(random.sample(range(150), 10)):
        gba.run_until(Scanline(line))
        gba._shortcuts = random.choice((ALL, random.randrange(ALL)))
        if random.getrandbits(1):
            gba.load_state(gba.save_state())
    gba._shortcuts = ALL
    assert outcome(gba, FRAMES - gba.frame_count)[:2] == expected


@pytest.mark.parametrize("program", GUESTS)
def test_guest_tests_run_alike(program):
    """Calls each function with small arguments, whether or not they make sense to it."""
    for name in cases(program):
        assert_shortcuts_change_nothing(Guest(program, name, 1, 2, 3, 4).gba, 1)


def test_the_demo_runs_alike():
    gba = GBA(DEMO_ROM)
    for buttons in ("start", "a", "right", "a"):
        gba.press(buttons, hold=4, release=20)
        assert_shortcuts_change_nothing(gba, 4)
