"""--gba-cov."""

import shutil
from pathlib import Path

import pytest

import gbaemu
from tests.library.debugging.build import build, line_of

TESTS = """
def scene(gba):
    gba.call("unused")

def test_one(gba):
    gba.step(3)

def test_other(gba):
    gba.step(5)

def test_scene(gba_scene):
    gba_scene(scene)
"""


@pytest.mark.parametrize("workers", [0, 2])
def test_it_sums_tests_scenes_and_workers(project, monkeypatch, workers):
    monkeypatch.setenv("PYTHONPATH", str(Path(gbaemu.__file__).parents[1]))
    shutil.copy(build("calls.c"), project.path / "calls.elf")
    project.makepyfile(TESTS)
    options = ["-p", "xdist", f"-n{workers}"] if workers and pytest.importorskip("xdist") else []
    result = project.runpytest_subprocess(
        "--gba-rom=calls.elf", "--gba-cov-report=lcov.info", "--gba-cov-fail-under=99.5%", *options
    )
    result.assert_outcomes(passed=3)
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        ["calls.c *%*", "TOTAL *", "FAIL: *% of the lines ran, and 99.5% must"]
    )
    lines = (project.path / "lcov.info").read_text().splitlines()
    assert {"FNDA:6,update", f"DA:{line_of('calls.c', 'unused')},1"} <= set(lines)


def test_without_source_it_counts_bytes_and_meets_no_figure(project):
    project.makepyfile("def test_it(gba):\n    gba.step(2)")
    result = project.runpytest("--gba-cov")
    assert result.ret == 0
    result.stdout.fnmatch_lines(
        ["Of the ROM's * bytes, * ran and * were read.", "Lines need an ELF*"]
    )
    assert project.runpytest("--gba-cov-fail-under=1").ret == 1
    assert project.runpytest("--gba-cov-fail-under=most").ret == pytest.ExitCode.USAGE_ERROR
