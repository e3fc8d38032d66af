"""The benchmark's tasks and the example that reads a menu, on the real games."""

import runpy
import sys
from pathlib import Path

import pytest

# What the screen showed after this random play, as a model read it: the reward has to agree.
SHOWN = {"2048": 444, "ButanoFighter": 3, "CollieDefense": -3, "MicroCity": 480}


@pytest.mark.parametrize("name", SHOWN)
def test_the_reward_is_what_the_screen_shows(corpus, name):
    gym = pytest.importorskip("gymnasium")
    env = gym.make(f"gbaemu.rl:gbaemu/{name}-v0", rom=corpus / "games", observation="features")
    env.reset(seed=3)
    env.action_space.seed(1)
    score, ended = 0, False
    while not ended:
        _, reward, terminated, truncated, _ = env.step(env.action_space.sample())
        score, ended = score + reward, terminated or truncated
    assert score == SHOWN[name]


def test_the_example_reads_a_menu_and_chooses_from_it(corpus, monkeypatch, capsys):
    pytest.importorskip("pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setattr(sys, "argv", ["", str(corpus / "games/ucity-advance.gba")])
    runpy.run_path(Path(__file__).parents[2] / "examples/bots/read_menu.py", run_name="__main__")
    chosen, after = capsys.readouterr().out.split("\n\n")
    assert "▶ Load Scenario" in chosen
    assert "Random Map" not in after
