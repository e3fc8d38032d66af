"""StateArchive: what goes in comes out, equal memory stands once, and damage is refused."""

import pickle
import zipfile
from collections import defaultdict
from fractions import Fraction
from http import HTTPMethod
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbaemu import DEMO_ROM, GBA, Button, StateArchive, StateError
from tests.support.damage import damage

STORED = Path(__file__).with_name("archive-1.zip")


class Cell(NamedTuple):
    x: int


class Key(NamedTuple):
    values: object

    def __hash__(self):
        return 0


def explored(count):
    gba, archive = GBA(DEMO_ROM), StateArchive()
    gba.step(10)
    gba.press("START")
    for i in range(count):
        gba.step(render=i % 7 == 0)
        archive[i] = gba.save_state()
    return archive


def test_states_and_keys_come_back_in_their_order(tmp_path):
    archive = explored(30)
    for key in ("text", b"bytes", (1, np.int64(2)), Cell(3), frozenset([4.5])):
        archive[key] = archive[3]
    archive.save(tmp_path / "cells")
    loaded = StateArchive.load(tmp_path / "cells")
    assert [(k, bytes(v)) for k, v in loaded.items()] == [(k, bytes(v)) for k, v in archive.items()]
    assert loaded["text"] is loaded[3]
    assert (tmp_path / "cells").stat().st_size < sum(len(bytes(s)) for s in archive.values()) / 5
    with pytest.raises(TypeError, match="States and EnvStates"):
        archive[0] = 5


def test_a_shared_page_outlives_the_states_that_had_it_first():
    pickled = [pickle.dumps(state) for state in explored(4).values()]
    digests = [pickle.loads(each).digest for each in pickled]
    first, second = ([pickle.loads(each) for each in pickled] for _ in range(2))
    del first
    assert [state.digest for state in second] == digests


def test_clones_keep_their_episodes_and_share_their_past(tmp_path):
    pytest.importorskip("gymnasium")
    from tests.library.rl.road import in_game

    env, archive = in_game({"observation": "ram", "ram": "score"}), StateArchive()
    for i in range(300):
        env.step(i % 3)
        env.user_state["seen"] = {i}
        archive[i] = env.clone_state()
    archive.save(tmp_path / "cells")
    loaded = StateArchive.load(tmp_path / "cells")
    assert str(loaded[299].recording()) == str(archive[299].recording())
    assert any(node is loaded[5]._past.last for node in loaded[299]._past.nodes())
    env.restore_state(loaded[7])
    assert env.user_state == {"seen": {7}}


def test_other_classes_need_trust(tmp_path):
    StateArchive({Fraction(1, 2): explored(1)[0]}).save(tmp_path / "cells")
    with pytest.raises(StateError, match=r"fractions\.Fraction.*trusted=True"):
        StateArchive.load(tmp_path / "cells")
    assert list(StateArchive.load(tmp_path / "cells", trusted=True)) == [0.5]


def test_enums_and_defaultdicts_need_no_trust(tmp_path, monkeypatch):
    as_in_3_11_2 = lambda member, _: (getattr, (type(member), member.name))  # noqa: E731
    monkeypatch.setattr(HTTPMethod, "__reduce_ex__", as_in_3_11_2)
    key = Key([HTTPMethod.GET, Button.A | Button.B, defaultdict(float), defaultdict(dict)])
    StateArchive({key: explored(1)[0]}).save(tmp_path / "cells")
    assert repr(list(StateArchive.load(tmp_path / "cells"))) == repr([key])


def test_numpys_values_come_back_without_numpys_pickles(tmp_path):
    state, grid = explored(1)[0], np.arange(12, dtype=">u2").reshape(3, 4)
    values = [grid, grid, grid.T[::2], np.zeros((0, 2)), np.array(5), np.zeros(2, "u1, 2f4")]
    values += [np.float32(0.5), np.True_, np.str_("text"), np.str_("")]
    StateArchive({Key(values): state}).save(tmp_path / "cells")
    (loaded,) = StateArchive.load(tmp_path / "cells")
    assert list(map(repr, loaded.values)) == list(map(repr, values))
    assert loaded.values[0] is loaded.values[1]
    assert loaded.values[0].flags.writeable

    StateArchive({Key(np.array([None])): state}).save(tmp_path / "objects")
    with pytest.raises(StateError, match=r"numpy.*trusted=True"):
        StateArchive.load(tmp_path / "objects")
    assert len(StateArchive.load(tmp_path / "objects", trusted=True)) == 1


def test_a_failed_save_leaves_the_old_file_and_no_other_kind_is_replaced(tmp_path):
    archive = explored(1)
    archive.save(path := tmp_path / "cells")
    with pytest.raises(FileExistsError, match="archive of states"):
        archive[0].save(path)
    archive[lambda: "unpicklable"] = archive[0]
    with pytest.raises((pickle.PicklingError, AttributeError)):
        archive.save(path)
    assert list(StateArchive.load(path)) == [0]
    assert list(tmp_path.iterdir()) == [path]


def test_version_1_loads_and_a_newer_one_says_so(tmp_path):
    gba = GBA(DEMO_ROM)
    gba.load_state(StateArchive.load(STORED)["level", 1], check_rom=False)
    assert gba.frame_count == 2
    with zipfile.ZipFile(tmp_path / "new", "w") as file:
        file.writestr("gbaemu-states.json", '{"version": 2}')
    with pytest.raises(StateError, match="newer gbaemu"):
        StateArchive.load(tmp_path / "new")


@pytest.fixture(scope="module")
def with_clones(tmp_path_factory):
    """An archive of clones, whose keys have several kinds."""
    pytest.importorskip("gymnasium")
    from tests.library.rl.road import in_game

    env, archive = in_game({"observation": "ram", "ram": "score"}), StateArchive()
    for key in ("text", (1, np.int64(2)), Cell(3)):
        env.step(1)
        archive[key] = env.clone_state()
    archive.save(path := tmp_path_factory.mktemp("archive") / "cells")
    return path


# The pickles are left whole: four wrong bytes make Python's own reader fill many GiB.
@given(st.sampled_from(["gbaemu-states.json", "states", "states"]), damage(reach=9000))
def test_damage_behind_valid_checksums_is_refused_or_an_archive(with_clones, name, damage):
    path = with_clones.with_name("damaged")
    with zipfile.ZipFile(with_clones) as whole, zipfile.ZipFile(path, "w") as file:
        for member in whole.namelist():
            content = whole.read(member)
            file.writestr(member, damage(content) if member == name else content)
    try:
        loaded = StateArchive.load(path)
    except StateError:
        return
    assert all(bytes(clone.machine) for clone in loaded.values())


@given(st.integers(0, 1 << 20), st.integers(0, 255), st.booleans())
def test_a_damaged_file_is_refused_or_unharmed(tmp_path_factory, at, byte, cut):
    data = bytearray(STORED.read_bytes())
    data[-at % len(data)] = byte
    (path := tmp_path_factory.getbasetemp() / "damaged").write_bytes(data[: at if cut else None])
    try:
        loaded = StateArchive.load(path)
    except StateError:
        return
    assert bytes(loaded["level", 1]) == bytes(StateArchive.load(STORED)["level", 1])
