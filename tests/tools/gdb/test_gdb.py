"""Sessions of a real gdb."""

import re
import shutil
import subprocess

import pytest

from tests.library.debugging.build import build, line_of

pytestmark = pytest.mark.skipif(not shutil.which("gdb-multiarch"), reason="needs gdb-multiarch")


@pytest.fixture
def debug(serve):
    def run(source, commands, server=("gdb", "--port")):
        elf = build(source)
        process = serve(server[0], elf, *server[1:])
        lines = [f"target remote 127.0.0.1:{process.port}", *commands.split("; "), "kill"]
        options = [part for line in lines for part in ("-ex", line)]
        done = subprocess.run(
            ["gdb-multiarch", "-nx", "-batch", elf, *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=60,
        )
        assert process.wait(20) == 0, done.stdout
        return done.stdout

    return run


def values(output):
    return re.findall(r"^\$\d+ = (.*)", output, re.MULTILINE)


def test_breakpoints_steps_and_variables(debug):
    output = debug(
        "calls.c",
        "break update; continue; continue; print frame; delete; next; step; backtrace; finish; "
        "set var copy[2] = 0x237d2a24; print/x copy[2]; print recurse(3); print frame",
    )
    assert re.search(r"#0  recurse \(left=5\).*\n#1 .* in update \(frame=1\).*\n#2 .* main", output)
    assert values(output) == ["1", "0x237d2a24", "3", "1"], output


def test_next_goes_over_interrupts_both_ways(debug):
    line = line_of("calls.c", "spin")
    # Backwards, gdb stops twice on the line of the loop.
    turns = "; ".join(["next"] * 60), "; ".join(["reverse-next"] * 90)
    output = debug(
        "calls.c",
        "break after_the_jump; continue; delete; "
        "set *(short *)0x04000100 = 0xFC00; "  # a quicker timer
        f"break after_the_jump; continue; delete; tbreak {line}; continue; "
        "print ticks; print turns; "
        f"{turns[0]}; print ticks; print turns; {turns[1]}; print turns",
    )
    ticks, turns, later_ticks, later_turns, back = map(int, values(output))
    assert later_ticks > ticks
    assert (later_turns, back) == (turns - 30, turns)


def test_watchpoints_stop_just_after_the_write_and_just_before_it_in_reverse(debug):
    output = debug(
        "calls.c",
        "break main; continue; delete; watch ticks; continue; continue; x/i $pc - 2; "
        "reverse-continue; print ticks; x/i $pc; reverse-continue; print ticks; reverse-continue",
    )
    assert "Old value = 1\nNew value = 2" in output
    after, before = re.findall(r"<on_timer\+\d+>:\s+(\w+)", output)
    assert after == before == "str"
    assert values(output) == ["1", "0"]
    assert "No more reverse-execution history" in output


@pytest.mark.parametrize(
    ("bug", "signal", "said"), [(22, "SIGSEGV", "Crash()"), (7, "SIGBUS", "misaligned")]
)
def test_it_stops_at_crashes_and_faults(debug, bug, signal, said):
    output = debug("game.c", f"set *(int *)0x0203E004 = {bug}; continue; monitor last 3")
    assert f"Program received signal {signal}" in output
    assert said in output
    assert len(re.findall(r"^0[38]\w{6}  ", output, re.MULTILINE)) >= 3


def test_the_log_and_monitor(debug):
    output = debug(
        "game.c",
        "set *(int *)0x0203E004 = 29; monitor buttons a + right; monitor frames 20; "
        "print/x *(short *)0x04000130; monitor press start 3; monitor buttons z; monitor frames",
    )
    assert "ERROR: " in output
    assert values(output) == ["0x3ee"]
    assert "Frame 25, scanline 160" in output


def test_the_window_waits_for_gdb(debug):
    pytest.importorskip("pygame")
    commands = (
        "break main; continue; break update; ignore 2 5; continue; print frame; reverse-continue"
    )
    output = debug("calls.c", f"{commands}; print frame", ("play", "--no-save", "--gdb"))
    assert values(output) == ["5", "4"]
