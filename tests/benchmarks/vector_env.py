"""The vector environment beside the bare Batch, with a frame skip of 4 and 84x84 gray pictures.

With stable-retro and OpenCV installed, it is also timed beside stable-retro under AsyncVectorEnv,
else beside one mGBA. All figures but the last share are in wall time, so they need idle cores.
"""

import importlib.util
import json
import tempfile
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import gymnasium as gym
import numpy as np
from PIL import Image

from gbaemu import Batch, Button, Crash
from gbaemu.rl import GBAVectorEnv, Task
from tests.benchmarks.harness import (
    FIRST_FRAME,
    LAST_FRAME,
    game_parser,
    markdown_table,
    parse_games,
    time_in_turns,
)

FRAME_SKIP, SIZE = 4, (84, 84)
# The games have no symbols. These words are as costly to read as a score and lives would be.
SCORE, LIVES = 0x03000100, 0x03000104
TASK = Task(
    variables={"score": (SCORE, "u4"), "lives": (LIVES, "u1")},
    reward={"score": 1},
    terminate=["lives > 255", Crash()],
    max_frames=108_000,
    actions=list(range(1 << len(Button))),
)
INTEGRATION = {
    "data.json": {
        "info": {
            "score": {"address": SCORE, "type": "<u4"},
            "lives": {"address": LIVES, "type": "|u1"},
        }
    },
    "scenario.json": {
        "reward": {"variables": {"score": {"reward": 1, "penalty": 1}}},
        "done": {"variables": {"lives": {"op": "greater-than", "reference": 255}}},
    },
}


def each(step):
    def run(masks):
        for mask in masks.tolist():
            step(mask)

    return run


def bare_batch(gba, n, threads):
    batch = Batch(gba, n, threads=threads)
    pictures = np.empty((n, *SIZE), np.uint8)
    batch.step(0)  # as a reset does

    def step(mask):
        batch.step(mask, FRAME_SKIP)
        batch.screens("gray", size=SIZE, out=pictures)

    return each(step)


def vector_env(gba, n, threads):
    envs = GBAVectorEnv(
        gba, TASK, num_envs=n, threads=threads, observation="gray", size=SIZE, frame_skip=FRAME_SKIP
    )
    envs.reset(seed=0)
    return each(lambda mask: envs.step(np.full(n, mask)))


class RetroSteps(gym.Wrapper):
    """An action is a mask. Skipped frames go straight to the emulator, which is cheapest."""

    def __init__(self, folder, lead_in):
        import stable_retro as retro

        retro.data.Integrations.add_custom_path(folder)
        super().__init__(
            retro.make(
                "Game-GbAdvance",
                state=retro.State.NONE,
                inttype=retro.data.Integrations.CUSTOM_ONLY,
                use_restricted_actions=retro.Actions.ALL,
                render_mode=None,
            )
        )
        self.bits = np.array([Button[name] if name else 0 for name in self.env.buttons])
        self.lead_in = lead_in
        self.action_space = gym.spaces.Discrete(1 << len(Button))
        self.observation_space = gym.spaces.Box(0, 255, SIZE, np.uint8)

    def hold(self, mask):
        buttons = (self.bits & mask != 0).astype(np.uint8)
        self.env.em.set_button_mask(buttons, 0)
        return buttons

    def shrunk(self, picture):
        import cv2

        gray = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        return cv2.resize(gray, SIZE, interpolation=cv2.INTER_AREA)

    def reset(self, **options):
        picture, info = self.env.reset(**options)
        for mask in self.lead_in[2:]:  # making and resetting have run a frame each
            self.hold(mask)
            self.env.em.step()
        return self.shrunk(picture), info

    def step(self, mask):
        buttons = self.hold(mask)
        for _ in range(FRAME_SKIP - 1):
            self.env.em.step()
        picture, *outcome = self.env.step(buttons)
        return self.shrunk(picture), *outcome


def stable_retro(game, n, stack):
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    (integration := Path(folder, "Game-GbAdvance")).mkdir()
    (integration / "rom.gba").write_bytes(game.rom)
    for name, content in INTEGRATION.items():
        (integration / name).write_text(json.dumps(content))
    makers = [partial(RetroSteps, folder, game.inputs[:FIRST_FRAME])] * n
    envs = stack.enter_context(closing(gym.vector.AsyncVectorEnv(makers)))
    envs.reset(seed=0)
    return each(lambda mask: envs.step(np.full(n, mask)))


def one_mgba(game):
    mgba = game.mgba()

    def step(mask):
        mgba.play(np.full(FRAME_SKIP, mask, np.uint16))
        Image.fromarray(mgba.screen()).convert("L").resize(SIZE, Image.Resampling.BOX)

    return each(step)


def measure(game, options, peer):
    """Return the frames per second of the batch, the environment and the peer, and a share."""
    gba, n = game.gbaemu(), options.envs
    turns = game.inputs[FIRST_FRAME:LAST_FRAME:FRAME_SKIP][: options.turns * 5].reshape(-1, 5)
    with ExitStack() as stack:
        # The peer comes first: its processes are forked before ours start any thread.
        peers = {
            "stable-retro": lambda: stable_retro(game, n, stack),
            "mGBA": lambda: one_mgba(game),
        }
        contenders = {peer: peers[peer]()} if peer else {}
        contenders |= {"batch": bare_batch(gba, n, None), "env": vector_env(gba, n, None)}
        seconds = time_in_turns(contenders, turns, time.perf_counter)
    cpu = time_in_turns({"batch": bare_batch(gba, n, 1), "env": vector_env(gba, n, 1)}, turns)
    frames = turns.size * FRAME_SKIP
    speeds = [frames * n / seconds["batch"], frames * n / seconds["env"]]
    if peer:
        speeds.append(frames * (1 if peer == "mGBA" else n) / seconds[peer])
    return *speeds, cpu["batch"] / cpu["env"]


def main():
    parser = game_parser(__doc__)
    parser.add_argument("--envs", type=int, default=16, help="machines, and processes of the peer")
    parser.add_argument("--turns", type=int, default=20, help="of 5 steps each; at most 45")
    options, games = parse_games(parser)
    has_retro = all(map(importlib.util.find_spec, ["stable_retro", "cv2"]))
    peer = "stable-retro" if has_retro else "mGBA" if options.mgba else None

    results = {game.name: measure(game, options, peer) for game in games}
    results["Geometric mean"] = tuple(map(geometric_mean, zip(*results.values(), strict=True)))
    header = ["Game", "Batch, frames/s", "Environment", "Share", "Share on 1 thread, CPU time"]
    rows = [
        [name, f"{batch:,.0f}", f"{env:,.0f}", f"{env / batch:.0%}", f"{share:.0%}"]
        + [text for speed in theirs for text in (f"{speed:,.0f}", f"{env / speed:.1f}")]
        for name, (batch, env, *theirs, share) in results.items()
    ]
    print(markdown_table(header + ([peer, f"Ours / {peer}"] if peer else []), rows))


if __name__ == "__main__":
    main()
