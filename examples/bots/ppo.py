"""Train Stable-Baselines3's PPO on the road game, on the CPU, and plot it beside a random policy.

It needs the extra `sb3` and Matplotlib, and writes ppo.csv and ppo.png.
"""

import argparse
import csv
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnvWrapper

from gbaemu import DEMO_ROM
from gbaemu.rl import GBAVectorEnv

ENVS = 8


class Logged(VecEnvWrapper):  # type: ignore[misc, unused-ignore]
    """The road game for Stable-Baselines3, with a note of each episode's end."""

    def __init__(self, seed: int) -> None:
        task = Path(__file__).with_name("road.toml")
        envs = GBAVectorEnv(DEMO_ROM, task, num_envs=ENVS, observation="features")
        super().__init__(envs.to_sb3())
        self.seed(seed)
        self.steps = 0
        self.episodes: list[tuple[int, int, int]] = []  # steps so far, score, frames

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        self.steps += ENVS
        for i in np.flatnonzero(dones):
            self.episodes.append((self.steps, infos[i]["score"], infos[i]["episode_frames"]))
        return observations, rewards, dones, infos


def train(steps: int, seed: int) -> list[tuple[int, int, int]]:
    """Return the episodes that PPO played while it learned."""
    torch.set_num_threads(1)  # the network is tiny, and the cores are the emulator's
    envs = Logged(seed)
    settings: dict[str, Any] = {"n_steps": 256, "batch_size": 256, "learning_rate": 1e-3}
    PPO("MlpPolicy", envs, gamma=0.95, seed=seed, device="cpu", **settings).learn(steps)
    return envs.episodes


def play_at_random(steps: int, seed: int) -> list[tuple[int, int, int]]:
    """Return the episodes of a policy that picks any action."""
    envs, random = Logged(seed), np.random.default_rng(seed)
    envs.reset()
    while envs.steps < steps:
        envs.step(random.integers(3, size=ENVS))
    return envs.episodes


def main() -> None:
    """Run both policies for the same number of steps."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=61_440, help="of 4 frames each")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    from learning_curve import plot  # now, so that a missing Matplotlib costs no training

    rows = []
    for policy, run in {"PPO": train, "random": play_at_random}.items():
        began = time.process_time()
        episodes = run(options.steps, options.seed)
        rows += [(policy, *episode) for episode in episodes]
        score = np.mean([score for _, score, _ in episodes[-20:]])
        seconds = time.process_time() - began
        print(f"{policy}: {score:.0f} points in its last 20 episodes; {seconds:.0f} CPU-seconds")
    with Path("ppo.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [("policy", "step", "score", "frames"), *rows]
        )
    plot(Path("ppo.csv")).savefig("ppo.png")


if __name__ == "__main__":
    main()
