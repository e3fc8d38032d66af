from pathlib import Path

import numpy as np
import pytest

from gbaemu import Equals, Write

pettingzoo_test = pytest.importorskip("pettingzoo.test")

from gymnasium.error import ResetNeeded  # noqa: E402

from gbaemu.rl import GBAParallelEnv, Task, TaskError  # noqa: E402

RALLY = Path(__file__).parents[3] / "examples" / "rally" / "rally.gba"
TASK = Task(
    variables={"my_score": "my_score", "their_score": "their_score", "tick": "tick"},
    reward="delta(my_score) - delta(their_score)",
    terminate="their_score == 3",
    actions=["", "UP", "DOWN"],
)
STILL = {"player_0": 0, "player_1": 0}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {"size": (30, 20)},
        {"observation": ["features", "sprites", "tiles"], "stack": 2, "players": 3},
    ],
)
def test_pettingzoo_s_own_tests(options):
    def make():
        return GBAParallelEnv(
            RALLY, TASK.replace(max_frames=250), sticky=0.3, noop_max=9, **options
        )

    pettingzoo_test.parallel_api_test(make(), num_cycles=100)
    pettingzoo_test.parallel_seed_test(make, num_cycles=20)


def test_one_player_s_gain_is_the_other_s_loss():
    env = GBAParallelEnv(RALLY, TASK, render_mode="rgb_array")
    observations, _ = env.reset(seed=0)
    assert (env.render() == np.hstack(list(observations.values()))).all()
    totals = np.zeros(2)
    while env.agents:
        observations, rewards, terminated, truncated, infos = env.step(STILL)
        totals += list(rewards.values())
        assert all(env.observation_space(agent).contains(o) for agent, o in observations.items())
    assert totals.tolist() == [3, -3]
    assert (list(terminated.values()), list(truncated.values())) == ([True] * 2, [False] * 2)
    assert infos["player_1"]["their_score"] == 3
    with pytest.raises(ResetNeeded):
        env.step(STILL)


def test_actions_starts_triggers_and_the_time_limit():
    variables = {"moves": Write("tick"), "high": Equals("bats+2", 52, "i16")}
    tasks = [TASK, Task(variables=variables, max_frames=18, actions=["", "UP"])]
    env = GBAParallelEnv(RALLY, tasks, start=lambda link: link.step(30), hold=2)
    _, infos = env.reset()
    assert infos["player_0"]["tick"] > 25
    steps = [env.step({"player_0": 0, "player_1": int(i < 3)}) for i in range(5)]
    assert [step[4]["player_1"]["moves"] for step in steps] == [4, 4, 4, 4, 2]
    assert [step[4]["player_1"]["high"] for step in steps][::3] == [0, 4]
    assert [step[3]["player_0"] for step in steps] == [False] * 4 + [True]
    assert env.link[0].mem.i16["bats+2"] == 64 - 12


def test_mistakes():
    with pytest.raises(TaskError, match="environment's start="):
        GBAParallelEnv(RALLY, TASK.replace(opening="A"))
    with pytest.raises(ValueError, match="differ"):
        GBAParallelEnv([RALLY] * 2, players=3)
    with pytest.raises(TypeError, match="max_pool"):
        GBAParallelEnv(RALLY, max_pool=True)
    env = GBAParallelEnv(RALLY)
    env.reset()
    with pytest.raises(ValueError, match="for each of"):
        env.step({"player_0": 0})
