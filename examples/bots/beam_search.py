"""Search the road game's futures for a high score, knowing nothing but its rewards."""

from pathlib import Path

import numpy as np

from gbaemu import DEMO_ROM
from gbaemu.rl import EnvState, GBAVectorEnv, Task

ROAD = Task.load(Path(__file__).with_name("road.toml"))
TASK = ROAD.replace(reward={"score": 1, "lives": 100})
CHOICES = len(TASK.actions)


def beam_search(steps: int, width: int = 5, seed: int = 0) -> tuple[EnvState, float]:
    """Return the best state after `steps` steps of 16 frames, and the reward on the way there."""
    # One machine for each choice in each state of the beam, all stepped in one call.
    envs = GBAVectorEnv(
        DEMO_ROM, TASK, num_envs=width * CHOICES, observation="features", frame_skip=16
    )
    envs.reset(seed=seed)
    beam = [(envs.clone_state(0), 0.0)]
    for _ in range(steps):
        running = [entry for entry in beam if not entry[0].ended]
        if not running:
            break
        parents = [running[i // CHOICES % len(running)] for i in range(envs.num_envs)]
        envs.restore_state([state for state, _ in parents])
        _, rewards, _, _, infos = envs.step(np.arange(envs.num_envs) % CHOICES)
        totals = rewards + [total for _, total in parents]
        # Only the best way to each place on the road is kept, or the beam would fill with twins.
        best: dict[int, int] = {}
        for child in np.argsort(-totals, kind="stable").tolist():
            best.setdefault(infos["x"][child] // 16, child)
        beam = [(envs.clone_state(child), float(totals[child])) for child in best.values()][:width]
    envs.close()
    return beam[0]


def main(steps: int = 60) -> None:
    """Search, and write the best run as a recording."""
    state, reward = beam_search(steps)
    state.recording().save("beam_search.txt")
    print(f"reward {reward:.0f}; the inputs are in beam_search.txt")


if __name__ == "__main__":
    main()
