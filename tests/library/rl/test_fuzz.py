"""Task files, stable-retro's files and formulas: any input gives a task or a TaskError."""

import json
import math
import warnings

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gbaemu import (
    DEMO_ROM,
    GBA,
    Crash,
    Equals,
    Exec,
    GBAError,
    Irq,
    Log,
    Read,
    Recording,
    Scanline,
    Swi,
    Write,
)
from gbaemu.rl import GBAEnv, Task, TaskError, Variable
from gbaemu.rl._formula import Tallies, compile_formula
from tests.library.rl.road import BOTS, machine, playing

tomli_w = pytest.importorskip("tomli_w")

_WORDS = """version addr dtype mask trigger value size changed inputs recording a b Exec Equals
    Log Irq source substring u2 >d3 A+B buttons delta(a) info address type <u2 done nodes condition
    Write all op equal sign reference penalty time measurement delta"""
WORDS = [*Task.__dataclass_fields__, *_WORDS.split()]
words = st.sampled_from(WORDS)
leaves = (
    words
    | st.text(max_size=6)
    | st.integers()
    | st.sampled_from([0x03000000, 10**400])
    | st.floats()
    | st.booleans()
)
trees = st.recursive(
    leaves,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)


with_files = settings(max_examples=settings().max_examples // 3)  # these examples are slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def load_or_refuse(path, data):
    path.write_bytes(data)
    try:
        task = Task.load(path)
    except (TaskError, OSError):  # the latter for a recording's file that it names
        return
    task.save(path)
    assert comparable(Task.load(path)) == comparable(task)
    try:  # with another start, as a damaged recording can be hours long
        env = GBAEnv(DEMO_ROM, task.replace(start=playing()), frame_skip=1, observation="sprites")
    except (GBAError, ValueError):
        return
    with env:
        env.reset(seed=0)
        assert math.isfinite(env.step(np.zeros(env.action_space.shape, int))[1])


def comparable(task):
    return task.replace(start=()), [str(start) for start in task.start]


@with_files
@given(st.dictionaries(st.sampled_from(list(Task.__dataclass_fields__)), trees, max_size=2))
def test_any_table_is_a_task_or_refused(folder, table):
    table = {"variables": {"a": "score"}} | table
    load_or_refuse(folder / "table.toml", tomli_w.dumps(table).encode())


@with_files
@given(
    st.sampled_from(["Exec", "Write", "Equals", "Log", "Irq", "Swi", "Scanline", "Crash"]),
    st.dictionaries(
        st.sampled_from(["addr", "value", "dtype", "size", "changed", "source", "number"])
        | st.sampled_from(["line", "substring"]),
        st.sampled_from(["score", "[next_obstacle]", 1]) | trees,
        max_size=3,
    ),
)
def test_any_trigger_is_read_or_refused(folder, kind, arguments):
    table = {"terminate": {"trigger": kind, **arguments}}
    load_or_refuse(folder / "trigger.toml", tomli_w.dumps(table).encode())


edits = st.tuples(
    st.integers(0, 800), st.integers(0, 8), st.binary(max_size=3) | words.map(str.encode)
)


@with_files
@given(st.lists(edits, max_size=3))
def test_a_damaged_file_is_a_task_or_refused(folder, changes):
    data = (BOTS / "road.toml").read_bytes()
    for place, length, insertion in changes:
        data = data[:place] + insertion + data[place + length :]
    load_or_refuse(folder / "damaged.toml", data)


names = st.text(min_size=1, max_size=6).filter(lambda n: n.isprintable() and n[0] != "_")
addresses = st.integers(0, 2**32 - 1) | st.text(max_size=6)
triggers = st.one_of(
    st.builds(Exec, addresses),
    st.builds(Read, addresses, st.none() | st.integers(1, 8)),
    st.builds(Write, addresses, changed=st.booleans()),
    st.builds(Equals, addresses, st.integers(0, 100), st.sampled_from([None, "u1", "i4"])),
    st.builds(Scanline, st.integers(0, 227)),
    st.sampled_from([Swi(), Swi(0), Irq("vblank"), Log(), Log('a "b"\\\r\n'), Crash()]),
)
variables = st.builds(
    Variable, addresses, st.sampled_from([None, "u2", ">d3"]), st.none() | st.integers(0, 255)
)
masks = st.lists(st.integers(0, 1023), min_size=1, max_size=3)


@with_files
@given(
    st.dictionaries(names | words, variables | triggers, max_size=3),
    st.lists(triggers, max_size=2),
    st.floats(-1e9, 1e9),
    masks | st.lists(masks, min_size=1, max_size=2),
    masks,
)
def test_a_saved_task_loads_as_it_was(folder, named, endings, weight, actions, inputs):
    task = Task(
        variables=named,
        reward=dict.fromkeys(named, weight),
        terminate=endings,
        actions=actions,
        opening=inputs,
        start=Recording(inputs),
    )
    task.save(folder / "saved.toml")
    assert comparable(Task.load(folder / "saved.toml")) == comparable(task)


entries = st.dictionaries(
    st.sampled_from(["op", "reference", "reward", "penalty", "measurement"]), leaves, max_size=2
)
sections = trees | st.fixed_dictionaries({"variables": st.fixed_dictionaries({"a": entries})})
GOOD = {"address": 0x03000000, "type": "<u2"}


@with_files
@given(
    st.just(GOOD)
    | trees
    | st.dictionaries(st.sampled_from([*GOOD, "mask"]), trees).map(GOOD.__or__),
    st.dictionaries(st.sampled_from(["reward", "done", "actions"]), sections),
)
def test_any_integration_is_imported_or_refused(folder, variable, scenario):
    (folder / "data.json").write_text(json.dumps({"info": {"a": variable}}))
    (folder / "scenario.json").write_text(json.dumps(scenario))
    try:
        with warnings.catch_warnings(action="ignore"):
            task = Task.from_retro(folder)
    except TaskError:
        return
    assert list(task.variables) == ["a"]


def compound(inner):
    operators = st.sampled_from(["+", "-", "*", "/", "//", "%", "==", "!=", "<", "<=", ">", ">="])
    return st.one_of(
        st.builds("({} {} {})".format, inner, operators, inner),
        st.builds("(bool({} {} {}))".format, inner, st.sampled_from(["and", "or"]), inner),
        st.builds("({} {})".format, st.sampled_from(["-", "not"]), inner),
        st.builds("({} < {} <= {})".format, inner, inner, inner),
        st.builds("({} if {} else {})".format, inner, inner, inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
        st.builds("abs({})".format, inner),
    )


formulas = st.recursive(
    st.sampled_from(["a", "b", "delta(a)", "0", "3", "0.5", "0x10"]), compound, max_leaves=6
)


@given(formulas, st.integers(-99, 99), st.integers(-99, 99))
def test_a_formula_gives_what_python_would(text, a, b):
    formula = compile_formula(text.replace("bool", ""), {"a": 0, "b": 1}, Tallies())
    value = formula(np.array([[a, b]], float), np.array([[7, 0]], float))
    try:
        expected = eval(text, {"a": a, "b": b, "delta": lambda a: a - 7})
    except ZeroDivisionError:
        assert np.isfinite(value).all()
    else:
        assert math.isclose(np.ravel(value)[0], expected, abs_tol=1e-9)


@given(st.text("ab01.e_()[]'\"+-*/&<=,:# \n\\\0é", max_size=12))
@example("-" * 9000 + "a")
@example("(" * 4000 + "a" + ")" * 4000)
@example("a" + "+a" * 4000)
@example("9" * 5000)
def test_any_text_is_a_formula_or_refused(text):
    try:
        formula = compile_formula(text, {"a": 0, "b": 1}, Tallies())
    except TaskError:
        return
    assert np.shape(formula(np.ones((3, 2)), np.ones((3, 2)))) in ((), (3,))


extremes = st.recursive(
    st.sampled_from(["a", "delta(a)", "0", "1e19", "-1e19", "1e-320", "0xFFFFFFFFFFFFFFFF"]),
    lambda inner: st.builds(
        "({} {} {})".format, inner, st.sampled_from([*"+-*/%&<", "//", "* a *", "or"]), inner
    ),
    max_leaves=5,
)
places = (
    st.sampled_from(["score", "lives", "player", "main", "VCOUNT", "scroe", "", "[score]"])
    | st.builds("{}{:+}".format, st.sampled_from(["player", "[next_obstacle]"]), st.integers())
    | st.builds(
        lambda region, offset: (region << 24) + offset, st.integers(1, 16), st.integers(-9, 9)
    )
)
dtypes = st.sampled_from([None, "u1", "i2", "u3", ">i4", "d8", ">n3"])
in_the_demo = st.one_of(
    st.builds(Variable, places, dtypes, st.none() | st.integers(0, 2**63 - 1)),
    st.builds(Exec, places),
    st.builds(Read, places, st.none() | st.integers(1, 8)),
    st.builds(Write, places, changed=st.booleans()),
    st.builds(Equals, places, st.integers(0, 3), st.sampled_from([None, "u1", "i4"])),
)


@settings(max_examples=settings().max_examples // 2)
@given(in_the_demo, extremes, extremes, st.booleans(), st.integers(1, 5))
@example(Variable("score"), "a", "a & 1e19", False, 1)
@example(Variable("score", "d8"), "a * a * a", "a", False, 1)
@example(Variable(0x08000000, "u1"), "a", "a", True, 1)
@example(Exec("[next_obstacle]+16775448"), "a", "a", False, 1)
def test_a_task_is_refused_before_a_step_or_plays_as_it_replays(a, term, end, random, limit):
    try:
        task = Task(
            variables={"a": a},
            reward=term,
            terminate=end,
            features=term,
            randomize="a" if random else (),
            max_frames=limit,
            start=playing(),
        )
        env = GBAEnv(machine(playing()), task, observation="features", frame_skip=2)
    except (GBAError, ValueError):
        return
    with env, warnings.catch_warnings(action="error"):
        env.reset(seed=0)
        for action in (3, 4):
            seen, reward, *_ = env.step(action)
            assert math.isfinite(reward)
            assert seen in env.observation_space
        gba = GBA(DEMO_ROM, symbols=None)
        env.recording().replay(gba, render=False)
        assert gba.save_state().digest == env.gba.save_state().digest
