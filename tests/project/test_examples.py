"""Runs the programs in examples/. The expected values are those of docs/demo.md."""

import runpy
import shutil
from pathlib import Path

import pytest

from gbaemu import DEMO_ROM, GBA, Recording

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run_example(capsys, monkeypatch, tmp_path):
    def run(name):
        monkeypatch.chdir(tmp_path)
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_find_variable_finds_the_lives_and_who_takes_them(run_example):
    assert run_example("find_variable.py").endswith("3 to 2\nthat is lives\nthat is lose_life\n")


def test_lucky_number_records_a_run_that_draws_77(run_example):
    run_example("lucky_number.py")
    gba = GBA(DEMO_ROM)
    Recording.load("lucky.txt").replay(gba)
    assert gba.mem.u8["lucky_number"] == 77


def test_call_function_tabulates_the_gems(run_example):
    output = run_example("call_function.py")
    assert "20 25 30 35 40 45 50 50 50" in output
    assert "clamp is right" in output


@pytest.mark.parametrize(("project", "count"), [("homebrew", 9), ("rally", 7)])
def test_a_game_passes_its_own_suite(project, count, pytester, monkeypatch):
    shutil.copytree(
        EXAMPLES / project,
        pytester.path,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.runpytest_subprocess("-p", "gbaemu._tools.pytest.plugin").assert_outcomes(passed=count)
