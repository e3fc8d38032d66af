"""Score no action, random play, a simple search or PPO on the games of `gbaemu.rl.TASKS`.

docs/benchmark.md says where the ROMs come from. PPO needs the extra `sb3`.
"""

import argparse
from typing import Any

import gymnasium as gym
import numpy as np

from gbaemu.rl import TASKS

BRANCHES, BRANCH_FRAMES = 4, 96  # of the search
PICTURES: dict[str, Any] = {"observation": "gray", "size": (48, 32), "stack": 2}  # for PPO


def play(env: Any, seed: int, policy: Any) -> float:
    """Return the score of one episode."""
    observation, _ = env.reset(seed=seed)
    env.action_space.seed(seed)
    score, ended = 0.0, False
    while not ended:
        observation, reward, terminated, truncated, _ = env.step(policy(observation))
        score, ended = score + reward, terminated or truncated
    return score


def search(env: Any, seed: int, steps: int) -> float:
    """Try a few stretches of random play, and go on from the best, a living one if there is any."""
    env.reset(seed=seed)
    env.action_space.seed(seed)
    score, state = 0.0, env.clone_state()
    while not state.ended:
        branches = []
        for _ in range(BRANCHES):
            env.restore_state(state, random=False)
            earned = 0.0
            for _ in range(steps):
                _, reward, terminated, truncated, _ = env.step(env.action_space.sample())
                earned += reward
                if terminated or truncated:
                    break
            branches.append((not terminated, earned, env.clone_state()))
        _, earned, state = max(branches, key=lambda branch: branch[:2])
        score += earned
    return score


def train(name: str, folder: str, steps: int) -> Any:
    """Return the policy that PPO has learned from small gray pictures."""
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    torch.set_num_threads(1)  # the network is tiny, and the cores are the emulator's
    envs: Any = gym.make_vec(f"gbaemu/{name}-v0", 8, rom=folder, **PICTURES)
    scaled = VecNormalize(envs.to_sb3(), norm_obs=False)
    model = PPO("MlpPolicy", scaled, n_steps=128, batch_size=256, n_epochs=4, seed=100)
    model.learn(steps)
    return lambda observation: model.predict(observation)[0]


def scores(name: str, player: str, folder: str, episodes: int, steps: int) -> list[float]:
    """Return a player's score for each of the seeds from 0 on."""
    options = PICTURES if player == "ppo" else {"observation": "features"}
    env: Any = gym.make(f"gbaemu/{name}-v0", rom=folder, **options).unwrapped
    if player == "search":
        stretch = BRANCH_FRAMES // env.spec.kwargs["frame_skip"]
        return [search(env, seed, stretch) for seed in range(episodes)]
    policies = {
        "none": lambda _: np.zeros(env.action_space.shape, int),
        "random": lambda _: env.action_space.sample(),
    }
    policy = train(name, folder, steps) if player == "ppo" else policies[player]
    return [play(env, seed, policy) for seed in range(episodes)]


def main() -> None:
    """Print the mean and the standard deviation for each game and player."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="of the ROMs")
    parser.add_argument("--games", nargs="+", choices=TASKS, default=list(TASKS))
    players = ["none", "random", "search", "ppo"]
    parser.add_argument("--players", nargs="+", choices=players, default=players[:3])
    parser.add_argument("--episodes", type=int, default=5)
    parser.add_argument("--steps", type=int, default=40_960, help="of PPO's training")
    options = parser.parse_args()
    for name in options.games:
        for player in options.players:
            found = scores(name, player, options.folder, options.episodes, options.steps)
            print(f"{name} {player}: {np.mean(found):.1f} ± {np.std(found):.1f}", flush=True)


if __name__ == "__main__":
    main()
