"""Train Stable-Baselines3's PPO on the road game, on the CPU, and plot it beside a random policy.

It needs `pip install stable-baselines3 matplotlib`, and writes ppo.csv and ppo.png.
"""

import argparse
import csv
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from gbaemu import DEMO_ROM
from gbaemu.rl import GBAVectorEnv

ENVS = 8


class Adapter(VecEnv):  # type: ignore[misc, unused-ignore]
    """Stable-Baselines3 has its own interface to vector environments, with same-step autoreset."""

    def __init__(self, seed: int) -> None:
        self.envs = GBAVectorEnv(
            DEMO_ROM,
            Path(__file__).with_name("road.toml"),
            num_envs=ENVS,
            observation="features",
            autoreset_mode="SameStep",
        )
        super().__init__(ENVS, self.envs.single_observation_space, self.envs.single_action_space)
        self.first_seed, self.steps = seed, 0
        self.episodes: list[tuple[int, int, int]] = []  # steps so far, score, frames

    def reset(self) -> Any:
        return self.envs.reset(seed=self.first_seed)[0]

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, batched = self.envs.step(self.actions)
        self.steps += ENVS
        infos: list[dict[str, Any]] = [{} for _ in range(ENVS)]
        for i in np.flatnonzero(terminated | truncated):
            infos[i]["terminal_observation"] = batched["final_obs"][i]
            infos[i]["TimeLimit.truncated"] = truncated[i] and not terminated[i]
            final = batched["final_info"]
            self.episodes.append((self.steps, final["score"][i], final["episode_frames"][i]))
        return observations, rewards, terminated | truncated, infos

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name)] * ENVS

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        raise NotImplementedError("the members of a batch are not separate environments")

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * ENVS


def train(steps: int, seed: int) -> list[tuple[int, int, int]]:
    """Return the episodes that PPO played while it learned."""
    torch.set_num_threads(1)  # the network is tiny, and the cores are the emulator's
    envs = Adapter(seed)
    settings: dict[str, Any] = {"n_steps": 256, "batch_size": 256, "learning_rate": 1e-3}
    PPO("MlpPolicy", envs, gamma=0.95, seed=seed, device="cpu", **settings).learn(steps)
    return envs.episodes


def play_at_random(steps: int, seed: int) -> list[tuple[int, int, int]]:
    """Return the episodes of a policy that picks any action."""
    envs, random = Adapter(seed), np.random.default_rng(seed)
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
