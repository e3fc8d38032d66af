"""stable-retro's files. integration/ has a pair for the demo."""

import json
from pathlib import Path

import pytest

from gbaemu import DEMO_ROM
from gbaemu.rl import GBAEnv, Task, TaskError
from tests.library.rl.road import playing

INTEGRATION = Path(__file__).with_name("integration")
FREE = 0x0203F000
DATA = {"info": {"v": {"address": FREE, "type": "|i1"}}}


def imported(folder, scenario, data=DATA, **options):
    (folder / "data.json").write_text(json.dumps(data), encoding="utf-8-sig")
    (folder / "scenario.json").write_text(json.dumps(scenario), encoding="utf-16")
    return Task.from_retro(folder, **options)


def test_an_episode_earns_what_it_did_in_stable_retro():
    """The figures are those of stable-retro 1.0.1, with the same files and buttons."""

    def title(gba):
        gba.step(10)
        gba.mem.u32["random_state"] = 1

    task = Task.from_retro(INTEGRATION).replace(start=title, opening=["START", "START"])
    env = GBAEnv(DEMO_ROM, task, observation="features", frame_skip=1)
    env.reset()
    total = 0
    for frame in range(900):
        _, reward, terminated, _, info = env.step([1 + (frame + 12) // 24 % 2, 0])
        total += reward
        if terminated:
            break
    assert total == -44.875
    assert info.pop("episode_frames") == 101
    assert info == {"continue": 0, "digits": 1900, "lives": 2, "player-x": -10, "score": 25}


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (None, [-2, 0, 2, 3]),
        ("equal", [0, 0, 1, 0]),
        ("negative-equal", [1, 0, 0, 0]),
        ("not-equal", [1, 1, 0, 1]),
        ("less-than", [1, 1, 0, 0]),
        ("greater-than", [0, 0, 0, 1]),
        ("less-or-equal", [1, 1, 1, 0]),
        ("greater-or-equal", [0, 0, 1, 1]),
        ("nonzero", [1, 0, 1, 1]),
        ("zero", [0, 1, 0, 0]),
        ("positive", [0, 0, 1, 1]),
        ("negative", [1, 0, 0, 0]),
        ("sign", [-1, 0, 1, 1]),
    ],
)
def test_each_operation_rewards_and_ends_as_documented(tmp_path, op, expected):
    rule = {"measurement": "absolute", "reference": 2} | ({"op": op} if op else {})
    scenario = {
        "reward": {"variables": {"v": rule | {"reward": 10, "penalty": 3}}},
        "done": {"variables": {"v": rule}},
    }
    task = imported(tmp_path, scenario).replace(start=playing())
    env = GBAEnv(DEMO_ROM, task, observation="features", frame_skip=1)
    for value, result in zip([-2, 0, 2, 3], expected, strict=True):
        env.reset()
        env.gba.mem.i8[FREE] = value
        assert env.step([0] * 4)[1:3] == (result * (10 if result > 0 else 3), result > 0)


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"crop": [0, 0, 9, 9]}, r"'crop' is not supported.*ignore=\['crop'\]"),
        ({"scripts": ["a.lua"]}, "'scripts' is not supported"),
        ({"done": {"script": "lua:done"}}, "done: 'script' is not supported"),
        ({"rewards": [{}, {}]}, "'rewards' is not supported"),
        ({"reward": {"variables": {"w": {}}}}, "unknown variable 'w'"),
        ({"done": {"variables": {"v": {"op": "equals"}}}}, "done: v: .*did you mean 'equal'"),
        ({"actions": [[["X"]]]}, "actions: unknown button 'X'"),
        ([], "expected an object"),
    ],
)
def test_what_a_scenario_cannot_have_is_refused_by_name(tmp_path, scenario, message):
    with pytest.raises(TaskError, match=rf"scenario\.json: .*{message}"):
        imported(tmp_path, scenario)


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        ({"address": FREE, "type": "><d4"}, "'><d4' is not supported"),
        ({"address": FREE, "type": "<u8"}, "'<u8' is not supported"),
        ({"address": 0xFF0010, "type": ">u2"}, "another console"),
        ({"address": hex(FREE), "type": "<u2"}, "decimal number without quotes"),
        ({"address": FREE}, "needs an 'address' and a 'type'"),
    ],
)
def test_what_the_data_cannot_have_is_refused_by_name(tmp_path, variable, message):
    with pytest.raises(TaskError, match=rf"data\.json: info\.v: .*{message}"):
        imported(tmp_path, {}, {"info": {"v": variable}})


def test_an_address_may_be_written_as_a_float(tmp_path):
    data = {"info": {"v": {"address": float(FREE), "type": "|i1"}}}
    assert imported(tmp_path, {}, data) == imported(tmp_path, {})


def test_a_negative_mask_keeps_all_bits_but_some(tmp_path):
    data = {"info": {"v": {"address": FREE, "type": "|u1", "mask": ~0x70}}}
    env = GBAEnv(DEMO_ROM, imported(tmp_path, {}, data).replace(start=playing()))
    env.reset()
    env.gba.mem.u8[FREE] = 0xFF
    assert env.step([0] * 4)[4]["v"] == 0x8F


def test_a_file_that_is_not_json_is_told_so(tmp_path):
    (tmp_path / "data.json").write_text('{"info": {},\n}')
    with pytest.raises(TaskError, match=r"data\.json: it is not valid JSON: .*line \d"):
        Task.from_retro(tmp_path)


def test_what_is_ignored_leaves_the_rest(tmp_path):
    scenario = {"crop": [0, 0, 9, 9], "reward": {"variables": {"v": {"reward": 1, "penalty": 1}}}}
    assert imported(tmp_path, scenario, ignore=["crop"]).reward == ("1.0 * delta(v)",)


def test_a_time_penalty_does_nothing_as_in_stable_retro_and_says_so(tmp_path):
    with pytest.warns(UserWarning, match="no effect in stable-retro"):
        assert imported(tmp_path, {"reward": {"time": {"penalty": 1}}}).reward == ()
