"""Coverage of lines, functions, branches and bytes."""

import shutil
import subprocess

import numpy as np
import pytest

from gbaemu import DEMO_ROM, GBA, Exec, Read
from tests.library.debugging.build import line_of, start

ROM = 0x08000000


@pytest.mark.parametrize("how", ["gcc -O0 -g", "gcc -O2 -g"])
def test_lines_functions_and_branches(how):
    gba = start("calls.c", how)
    with gba.coverage() as coverage:
        gba.step(9)
    (file,) = (file for file in coverage.files.values() if file.name == "calls.c")
    counts = [file.lines[line_of("calls.c", mark)] for mark in ("branch", "sometimes", "unused")]
    assert counts == [8, 2, 0]
    assert file.lines[line_of("calls.c", "never")] == 0
    calls = {name: count for name, (_, count) in file.functions.items()}
    assert (calls["recurse"], calls["sum_in_iwram"], calls["unused"]) == (48, 8, 0)
    assert sorted(file.branches[line_of("calls.c", "branch"), 0]) == [2, 6]
    assert 50 < coverage.percent < 100


def test_counts_equal_watches_also_in_a_skipped_wait(gba):
    twin, wait = gba.copy(), gba.symbols["wait_for_line"]
    addresses = range(wait.address, wait.address + wait.size, 2)
    watches = [twin.watch(Exec(address), keep=0) for address in addresses]
    with gba.coverage() as coverage:
        gba.step(3)
    twin.step(3)
    assert [coverage.count(address) for address in addresses] == [w.count for w in watches]
    assert max(watch.count for watch in watches) > 1000


def test_an_instruction_that_is_about_to_run_has_not(gba):
    with gba.coverage() as coverage:
        gba.run_until(Exec("catcher"))
        assert coverage.count("catcher") == 0
        gba.step_instruction()
        assert coverage.count("catcher") == 1


def test_the_bytes_that_were_read_are_those_that_a_watch_sees(tmp_path):
    gba = GBA(DEMO_ROM, symbols=None)
    twin, size = gba.copy(), DEMO_ROM.stat().st_size
    watch = twin.watch(Read(ROM, size), keep=1_000_000)
    with gba.coverage() as coverage:
        gba.step(20)
    twin.step(20)
    seen = np.zeros(size, bool)
    for event in watch.events:
        seen[event.addr - ROM :][: event.access.size] = True
    assert np.array_equal(coverage.read, seen)
    assert coverage.executed[:4].all()
    assert not coverage.executed[4:0xC0].any()
    coverage.save(tmp_path / "bytes.txt")
    assert "ran 08000000 08000004\n" in (tmp_path / "bytes.txt").read_text()


@pytest.mark.skipif(not shutil.which("genhtml"), reason="needs lcov")
def test_genhtml_reads_it(gba, tmp_path):
    with gba.coverage() as coverage:
        gba.step(8)
    coverage.save(tmp_path / "lcov.info")
    command = ["genhtml", "--branch-coverage", "lcov.info"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert f"{coverage.percent:.1f}%" in done.stdout
