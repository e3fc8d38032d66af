"""Tasks as Python and files write them, and what earlier versions stored."""

import pickle
from pathlib import Path

import pytest

from gbaemu import DEMO_ROM, Exec, Log, Recording, State
from gbaemu.rl import GBAEnv, Task, TaskError, Variable
from tests.library.rl.road import BOTS, ROAD, playing

STORED = Path(__file__).with_name("stored") / "0.1.0"
TEXT = (BOTS / "road.toml").read_text()


def load(folder, data):
    (folder / "task.toml").write_bytes(data.encode() if isinstance(data, str) else data)
    return Task.load(folder / "task.toml")


def test_the_short_forms_mean_the_long_ones():
    short = Task(variables=["score"], reward={"score": 2}, terminate="score > 9", opening="start")
    assert short == Task(
        variables={"score": Variable("score")},
        reward=["2.0 * delta(score)"],
        terminate=["score > 9"],
        opening=[8],
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"reward": {"scroe": 1}}, r"reward: unknown variable 'scroe' \(did you mean 'score'\?\)"),
        ({"reward": "delta(Score)"}, "did you mean 'score'"),
        ({"terminate": "live == 0"}, "terminate: .*unknown variable 'live'"),
        ({"features": ["x"]}, "features: .*unknown variable 'x'"),
        ({"randomize": "seed"}, "randomize: unknown variable 'seed'"),
        ({"terminate": "score = 0"}, "is not a formula"),
        ({"reward": "score ** 2"}, "the operators are"),
        ({"reward": "open('x')"}, "unknown function 'open'"),
        ({"reward": "score.real"}, "only variables, numbers"),
        ({"reward": "delta(score, 1)"}, "takes 1 argument,"),
        ({"reward": "clip(score, 1)"}, "takes 3 arguments"),
        ({"reward": {"score": float("nan")}}, "finite"),
        ({"actions": "LEFT"}, "expected a list"),
        ({"actions": []}, "from 1 to 1024 choices"),
        ({"variables": {"v": (0, "f4")}}, "'f4' is not supported"),
        ({"variables": {"_v": "score"}}, "would clash"),
        ({"terminate": [Exec(0)] * 33}, "at most 32 triggers"),
        ({"features": ["1"] * 4097}, "limit of 4,096"),
    ],
)
def test_a_mistake_is_named_as_the_task_is_made(fields, message):
    with pytest.raises(TaskError, match=message):
        Task(**{"variables": ["score"], **fields})


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.replace("\n", "  \t\r\n").rstrip().encode(),
        b"# caf\xe9\n" + TEXT.encode(),
        TEXT.replace("version = 1", "").replace("Equals", "equals").replace("LEFT", " left"),
    ],
    ids=["bom", "powershell", "blanks", "latin-1", "typed"],
)
def test_a_file_reads_as_people_save_it(tmp_path, data):
    assert load(tmp_path, data).replace(start=()) == ROAD.replace(start=())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("version = 2", "newer gbaemu"),
        ("rewards = '1'", "did you mean 'reward'"),
        ("\n\nreward = ", "line 3|end of document"),
        ("```toml", "not valid TOML.*line 1"),
        ('{"info": {}}', "from_retro"),
        ("[variables]\nscore = 'score'\nmax_frames = 5", r"move this above \[variables\]"),
        ("variables.v = { address = 1 }", "variables: v: .*did you mean 'addr'"),
        ("terminate = { trigger = 'Equal' }", "did you mean 'Equals'"),
        ("terminate = { trigger = 'Equals', addr = 'v' }", "'value' is missing"),
        ("actions = ['JUMP']", "actions: unknown button 'JUMP'"),
        ('start = "states\\new.state"', "write / in a path"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("a" + ".a" * 100_000 + " = 1", "more than 16 parts"),
        ("#" * 2**20 + "\n", "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, text, message):
    with pytest.raises(TaskError, match=rf"task\.toml.*({message})"):
        load(tmp_path, text)


def test_a_saved_task_takes_its_starts_along(tmp_path):
    pytest.importorskip("tomli_w")
    (tmp_path / "old" / "states").mkdir(parents=True)
    playing().save(file := tmp_path / "old" / "states" / "game.state")
    starts = [file, playing(), Recording([1, 2], start=playing())]
    Task(start=starts).save(tmp_path / "old" / "task.toml")
    named, state, recording = Task.load(
        (tmp_path / "old").rename(tmp_path / "new") / "task.toml"
    ).start
    assert State(named).digest == State(state).digest == recording.start.digest == playing().digest


def test_a_task_with_a_function_is_not_saved(tmp_path):
    with pytest.raises(TaskError, match=r"on_reset: .* holds only data"):
        Task(start=playing(), on_reset=print).save(tmp_path / "task.toml")
    assert list(tmp_path.iterdir()) == []


def test_the_stored_file_means_what_it_did():
    task = Task.load(STORED / "task.toml")
    assert task.replace(start=(), rom_sha1=None) == Task(
        variables={
            "score": "score",
            "lives": Variable("lives", "u1", 15),
            "seed": "random_state",
            "gem": ("[next_obstacle]+2", "<i2"),
            "crash": Exec("lose_life"),
        },
        reward=["0.5 * delta(score)", "-10 * crash", "0.25 if lives == 3 else 0"],
        terminate=["lives == 0", Log("game over")],
        max_frames=600,
        randomize="seed",
        opening=["START", "START", ""],
        actions=[["", "LEFT", "RIGHT"], ["", "A"]],
        features=["gem / 32", "delta(score)"],
    )
    env = GBAEnv(DEMO_ROM, task, observation="features")
    assert [env.reset(options={"start": n})[1]["lives"] for n in (1, 2)] == [3, 3]


def test_a_stored_task_and_clone_go_on():
    """They were pickled after reset(seed=0) and 5 steps to the left, with sticky=0.25."""
    task, state = pickle.loads((STORED / "clone.pickle").read_bytes())
    assert task.replace(start=()) == ROAD.replace(start=())
    old, new = (GBAEnv(DEMO_ROM, task, observation="features", sticky=0.25) for _ in range(2))
    old.restore_state(state)
    new.reset(seed=0)
    for _ in range(5):
        new.step(1)
    for action in [2, 0, 2, 1, 2]:
        assert old.step(action)[1:] == new.step(action)[1:]
    assert old.recording().inputs.tolist() == new.recording().inputs.tolist()
