"""Variables, rewards and endings, against the demo's documented rules."""

import pytest
from gymnasium.error import ResetNeeded

from gbaemu import DEMO_ROM, AddressError, Equals, Exec, Log, SymbolError, Write
from gbaemu.rl import GBAEnv, Task, TaskError, Variable
from tests.library.rl.road import LEFT, NONE, before_a_crash, in_game

FREE = 0x0203F000  # the demo leaves it alone
BLIND = {"observation": "sprites"}


def near_crash(**fields):
    """The life is lost in the ninth frame of the episode: the first of its third step."""
    return in_game(BLIND, start=before_a_crash(), **fields)


@pytest.mark.parametrize(
    ("dtype", "data", "value"),
    [
        # The examples of stable-retro's manual.
        ("<u2", "0201", 0x0102),
        (">u2", "0102", 0x0102),
        ("|i1", "81", -127),
        ("|d1", "81", 81),
        ("|n1", "81", 1),
        (">d2", "1234", 1234),
        ("<u3", "030201", 0x010203),
        (">n4", "01020304", 1234),
        ("i32", "feffffff", -2),
        (">i3", "fffffe", -2),
        ("uint32", "ffffffff", 2**32 - 1),
        ("u8", "ff01", 255),
        ("d8", "9999999999999999", 10**16 - 1),
    ],
)
def test_types_decode_as_documented(dtype, data, value):
    env = in_game(BLIND, variables={"a": "lives", "v": (FREE, dtype), "z": "lives"})
    env.gba.mem.write(FREE, bytes.fromhex(data))
    assert env.step(NONE)[4] == {"a": 3, "v": value, "z": 3, "episode_frames": 4}


def test_a_mask_limits_both_reading_and_randomizing():
    def fill(gba):
        gba.step(10)
        gba.mem.u16[FREE] = 0x1234

    variables = {"part": Variable(FREE, "u2", mask=0x0FF0), "whole": (FREE, "u2")}
    env = in_game(BLIND, start=fill, variables=variables, randomize="part")
    infos = [env.reset(seed=seed)[1] for seed in range(4)]
    assert all(info["whole"] == 0x1004 | info["part"] for info in infos)
    assert len({info["part"] for info in infos}) > 1


def test_a_pointer_is_followed_at_each_read_and_a_bad_one_gives_zero():
    env = in_game(BLIND, variables={"v": (f"[{FREE}]+4", "u4")})
    env.gba.mem.u32[FREE + 12] = 77
    seen = []
    for pointer in (0, FREE + 8, 0xF0000000):
        env.gba.mem.u32[FREE] = pointer
        seen.append(env.step(NONE)[4]["v"])
    assert seen == [0, 77, 0]


def test_a_reward_is_summed_over_frames():
    # Driving gives a point every 4 frames, and the car moves 2 a frame.
    variables = {"score": "score", "x": ("player", "i2")}
    env = in_game(BLIND, variables=variables, reward=[{"score": 10}, "abs(delta(x))", "-0.25"])
    assert env.step(LEFT)[1] == 10 + 8 - 1


@pytest.mark.parametrize(
    "ending",
    [
        "lives < 3",
        "delta(lives) == -1",
        Equals("lives", 2),
        Exec("lose_life"),
        Write("lives"),
        Log("crash"),
    ],
    ids=str,
)
def test_an_ending_stops_the_rewards_at_its_frame(ending):
    env = near_crash(variables=["lives"], reward="1", terminate=ending)
    for _ in range(2):
        assert [env.step(NONE)[1:3] for _ in range(3)] == [(4, False), (4, False), (1, True)]
        env.reset()


def test_info_is_that_of_the_frame_that_ended_the_episode():
    env = in_game(BLIND, variables={"x": ("player", "i2")}, terminate="x == -4")
    assert env.step(LEFT)[4]["x"] == -4
    assert env.gba.mem.i16["player"] == -8


def test_a_trigger_as_a_variable_counts_the_frames_in_which_it_fires():
    variables = {"crash": Exec("lose_life"), "keys": Exec("read_keys")}
    env = near_crash(variables=variables, reward={"crash": -5})
    steps = [env.step(NONE) for _ in range(4)]
    assert [(s[1], s[4]["crash"], s[4]["keys"]) for s in steps] == [
        *[(0, 0, 4), (0, 0, 4), (-5, 1, 4), (0, 0, 4)]
    ]


def test_the_time_limit_truncates_at_its_very_frame():
    env = in_game(BLIND, max_frames=10, reward="1")
    first = env.gba.frame_count
    steps = [env.step(NONE)[1:4] for _ in range(3)]
    assert steps == [(4, False, False), (4, False, False), (2, False, True)]
    assert env.gba.frame_count == first + 10


def test_functions_see_the_machine_and_the_variables_before_and_after():
    env = near_crash(
        variables=["lives"],
        reward=["1", lambda gba, before, after: 10 * (after["lives"] - before["lives"])],
        terminate=lambda gba, before, after: gba.mem.u8["lives"] < 3,
    )
    assert [env.step(NONE)[1:3] for _ in range(3)] == [(4, False), (4, False), (-6, True)]


def test_after_an_exception_in_a_step_a_reset_is_needed():
    env = in_game(BLIND, reward=lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        env.step(NONE)
    with pytest.raises(ResetNeeded):
        env.step(NONE)


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"variables": ["scroe"]}, SymbolError, "variable 'scroe'.*score"),
        ({"variables": ["player"]}, TaskError, "needs a dtype.*16 bytes"),
        ({"variables": {"v": FREE}}, TaskError, "needs a dtype"),
        ({"variables": {"v": (0x10000000, "u1")}}, AddressError, "variable 'v'"),
        ({"terminate": Exec("loose_life")}, SymbolError, "lose_life"),
        ({"terminate": Equals("[next_obstacle]", 1)}, ValueError, "needs a dtype"),
        ({"rom_sha1": "ab" * 20}, TaskError, "the task is for the ROM"),
    ],
)
def test_a_task_that_does_not_fit_the_rom_makes_no_environment(fields, error, message):
    with pytest.raises(error, match=message):
        GBAEnv(DEMO_ROM, Task(**fields))
