"""Every kind of fault and crash, planted in a C game and in a C++ game."""

import pickle
import re

import pytest

from gbaemu import DEMO_ROM, GBA, Crash, Exec, Fault, Symbol, WaitTimeout, Write
from gbaemu._debugging.fault_list import Acceptance, FaultList
from tests.library.debugging.build import PROGRAMS, start

GAMES = ["game.c", "game.cpp"]
BUILDS = ["gcc -O0 -g", "gcc -O2 -g"]


def planted(source):
    for line, text in enumerate((PROGRAMS / source).read_text().splitlines(), 1):
        for bug, kind in re.findall(r"(?://|,) (\d+) ([a-z_]+)(?=,|$)", text):
            yield pytest.param(source, int(bug), kind, line, id=f"{source}-{bug}-{kind}")


def first_report(source, how, bug, kinds=None, **options):
    return start(source, how, bug, **options).run_until(Fault(kinds), Crash(), max_frames=20)


@pytest.mark.parametrize("source", GAMES)
def test_each_game_has_every_kind(source):
    assert {case.values[2] for case in planted(source)} == {*Fault.KINDS, "crash"}


@pytest.mark.parametrize("how", BUILDS)
@pytest.mark.parametrize(("source", "bug", "kind", "line"), [c for g in GAMES for c in planted(g)])
def test_a_planted_bug_is_reported_at_its_line(source, how, bug, kind, line):
    event = first_report(source, how, bug, Fault.KINDS if kind == "uninitialised" else None)
    assert event.kind == kind, event.report()
    # The line may be that of a call of a helper that is inlined, such as start_dma.
    own = next(f for f in event.backtrace if f.file == source and "hw::bios" not in f.function)
    assert own.line == line, event.report()
    assert f"{source}:{line}" in event.report()
    assert event.backtrace[-1].function == "main", event.report()


@pytest.mark.parametrize("how", [*BUILDS, "clang -O2 -g"])
def test_the_sound_builds_report_nothing(how):
    for source in GAMES[: 1 if "clang" in how else 2]:
        gba = start(source, how)
        watches = gba.watch(Fault()), gba.watch(Crash())
        gba.step(120)
        assert gba.vars.frame > 100
        assert [event.report() for watch in watches for event in watch.events] == []


def test_the_demo_has_no_fault():
    gba = GBA(DEMO_ROM)
    with gba.watch(Fault()) as watch:
        for buttons in ["START", "A", "LEFT", "SELECT"] * 4:
            gba.press(buttons, hold=30)
    assert [event.report() for event in watch.events] == []


@pytest.mark.parametrize("bug", [case.values[1] for case in planted("game.c")])
def test_faults_change_nothing_and_do_not_depend_on_shortcuts(bug):
    plain, fast, exact = (start("game.c", BUILDS[1], bug) for _ in range(3))
    exact._shortcuts = 0
    watches = [gba.watch(Fault(), keep=50) for gba in (fast, exact)]
    for gba in plain, fast, exact:
        gba.step(12, render=False)
    assert plain.save_state().digest == fast.save_state().digest == exact.save_state().digest
    assert watches[0].events == watches[1].events


@pytest.mark.parametrize("shortcuts", [0, 1, 255], ids=["the stepper", "op by op", "all"])
def test_a_push_that_crosses_into_the_data_is_seen(shortcuts):
    gba = start("types.c")
    gba.run_until(Exec("factorial"))
    gba._shortcuts = shortcuts
    gba.symbols = ["auto", {"table": Symbol("table", 0x03007000, gba.cpu.sp - 28 - 0x03007000)}]
    event = gba.run_until(Fault("stack_overflow"), max_frames=1)
    assert "4 bytes into the program's data (table)" in str(event)
    assert event.pc == gba.symbols["factorial"].address


def test_a_kind_picks_its_faults_and_once_its_first():
    gba = start("game.c", bug=7)
    others, each = gba.watch(Fault(["null", "dma"])), gba.watch(Fault("misaligned"))
    once = gba.watch(Fault(once=True))
    gba.step(12)
    assert (others.count, once.count) == (0, 1)
    assert each.count > 3
    with pytest.raises(ValueError, match="did you mean 'misaligned'"):
        Fault("unaligned")


def test_a_report_says_what_where_and_what_a_console_does():
    report = first_report("game.c", BUILDS[0], 9).report()
    assert "a 16-bit read from 0x04000010 (BG0HOFS), which is write-only" in report
    assert "A console does not give what was written." in report
    assert re.search(r"#0 +touch_memory at game.c:\d+\n +#1 +main at game.c:\d+", report)


def test_a_crash_has_the_registers_and_the_instruction_of_the_jump():
    gba = start("game.c", bug=22)
    event = gba.run_until(Crash())
    assert (event.addr, gba.cpu.pc) == (0, 0)
    assert event.registers["pc"] == event.caller
    assert event.registers["r0"] == gba.symbols["enemies"].address
    assert gba.symbols.at(event.caller)[0].name == "play"
    assert re.search(r"The instruction: bl .*\n +r0=03", event.report())


def test_a_backtrace_is_of_the_moment_of_the_fault():
    gba = start("game.c", bug=13)
    watch = gba.watch(Fault("stack_overflow"))
    gba.step(8)
    del gba
    frames = watch.events[0].backtrace
    assert [frame.locals["left"] for frame in frames[-5:-2]] == [218, 219, 220]
    assert re.search(r"depth at game.c:\d+, 1\d\d times", str(frames))
    assert pickle.loads(pickle.dumps(watch.events[0])) == watch.events[0]


def test_without_symbols_a_fault_still_has_its_callers():
    named = first_report("game.cpp", BUILDS[1], 2)
    gba = start("game.cpp", BUILDS[1], 2, symbols=None)
    bare = gba.run_until(Fault())
    expected = [frame.pc for frame in named.backtrace if not frame.inlined]
    assert [frame.pc for frame in bare.backtrace][: len(expected)] == expected


@pytest.mark.parametrize(
    ("bug", "reason"),
    [
        (0, "It is in the BIOS call VBlankIntrWait."),
        (15, "VBlankIntrWait waits for vblank, which DISPSTAT does not request"),
        (25, "while the CPSR masks interrupts"),
        (27, "does not acknowledge it"),
    ],
)
def test_a_timeout_in_the_bios_names_the_call_and_why_it_cannot_end(bug, reason):
    with pytest.raises(WaitTimeout, match=reason):
        start("game.c", bug=bug).run_until(Write(0x02020000), max_frames=12)


@pytest.mark.parametrize(
    ("rule", "accepted"),
    [
        ("null", True),
        ("null:game::Actor::health", True),
        ("null:Scene::update", True),
        ("*:game::Act*", True),
        ("null:game::Scene::show", False),
        ("dma:game::Actor::health", False),
    ],
)
def test_faults_are_accepted_by_kind_and_function(rule, accepted):
    event, faults = first_report("game.cpp", BUILDS[0], 1), FaultList([Acceptance.parse(rule)])
    assert faults.add(event) is not accepted
    assert not faults.add(event)


def test_each_caller_of_a_dma_helper_is_a_place_of_its_own():
    faults = FaultList()
    events = [first_report("game.c", BUILDS[0], bug) for bug in (11, 12, 11)]
    assert [faults.add(event) for event in events] == [True, True, False]
