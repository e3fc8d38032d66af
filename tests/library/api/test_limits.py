"""Input past a limit is refused within 1 GiB of memory. The ROM has its own tests."""

import pytest

from tests.support.capped import needs_a_cap, outcomes_under_the_cap

PROGRAM = """
import os, sys
from gbaemu import *
from gbaemu.rl import GBAEnv, Task
os.chdir(sys.argv[1])
gba = GBA(DEMO_ROM)
for name, statement in {statements!r}.items():
    try:
        exec(statement)
        print(name, "accepted")
    except (GBAError, ValueError) as error:
        print(name, error)
"""

# A statement, and words from its refusal.
CASES = {
    "bios": ("GBA(DEMO_ROM, bios='huge')", "16 KiB"),
    "symbols": ("GBA(DEMO_ROM, symbols='huge')", "limit"),
    "state": ("gba.load_state('huge')", "limit"),
    "recording": ("Recording.load('huge')", "limit"),
    "recorded_frames": ("Recording.parse('10000000000 end').inputs", "50,000,000"),
    "task": ("Task.load('huge')", "limit"),
    "members": ("Batch(gba, 10**6)", "to 16384"),
    "threads": ("Batch(gba, 2, threads=10**6)", "to 1024"),
    "scale": ("gba.step(); gba.screenshot('large.png', scale=1000)", "to 32"),
    "stack": ("GBAEnv(DEMO_ROM, stack=10**6)", "to 256"),
    "address": ("gba.mem.u8['[' * 10**6 + '0' + ']' * 10**6]", "1000 characters"),
}


@needs_a_cap
def test_limits_hold_under_a_cap_of_one_gib(tmp_path):
    pytest.importorskip("gymnasium")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(8 << 30)
    statements = {name: statement for name, (statement, _) in CASES.items()}
    outcomes = outcomes_under_the_cap(PROGRAM.format(statements=statements), tmp_path)
    for name, (_, words) in CASES.items():
        assert words in outcomes[name], name
