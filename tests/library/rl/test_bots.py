"""The programs in examples/bots. What they record is replayed on a plain machine."""

import csv
import runpy

import pytest

from gbaemu import DEMO_ROM, GBA, Recording
from tests.library.rl.road import BOTS


@pytest.fixture
def example(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(BOTS)
    return lambda name: runpy.run_path(str(BOTS / f"{name}.py"))


@pytest.mark.parametrize(("name", "length"), [("ram_bot", 256), ("beam_search", 16)])
def test_a_bot_collects_gems_and_loses_no_life(example, name, length):
    example(name)["main"](length)
    gba = GBA(DEMO_ROM)
    Recording.load(f"{name}.txt").replay(gba)
    assert gba.mem.u8["lives"] == 3
    assert gba.mem.u32["score"] > 170  # driving alone gives 66


def test_the_stored_curve_can_be_plotted(example):
    pytest.importorskip("matplotlib")
    lines = example("learning_curve")["plot"](BOTS / "ppo.csv").axes[0].lines
    with (BOTS / "ppo.csv").open() as file:
        assert sum(len(line.get_xdata()) for line in lines) == len(list(csv.DictReader(file)))


@pytest.mark.slow
def test_ppo_trains_on_the_vector_environment(example):
    pytest.importorskip("stable_baselines3", reason="needs Stable-Baselines3 and PyTorch")
    episodes = example("ppo")["train"](2048, seed=0)
    assert len(episodes) > 8
    assert all(score > 0 and frames <= 2000 for _, score, frames in episodes)
