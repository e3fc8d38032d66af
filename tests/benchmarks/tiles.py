"""The speed of `observation="tiles"` as a share of an environment that observes four bytes.

Run `python -m tests.benchmarks.tiles FOLDER` with the benchmark's ROMs. Neither draws.
"""

import statistics
import sys
import time

from gbaemu.rl import TASKS, GBAVectorEnv

KINDS = ({"observation": "ram", "ram": (0x03000000, 4)}, {"observation": "tiles"})


def share(task, folder):
    both = [GBAVectorEnv(folder, task, num_envs=4, threads=1, **kind) for kind in KINDS]
    for envs in both:
        envs.reset(seed=0)
    ratios = []
    for _ in range(15):
        actions, seconds = [both[0].action_space.sample() for _ in range(8)], []
        for envs in both:
            began = time.process_time()
            for action in actions:
                envs.step(action)
            seconds.append(time.process_time() - began)
        ratios.append(seconds[0] / seconds[1])
    return statistics.median(ratios)


if __name__ == "__main__":
    for name, task in TASKS.items():
        print(f"{name}: {share(task, sys.argv[1]):.0%}", flush=True)
