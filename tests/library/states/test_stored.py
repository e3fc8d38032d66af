"""What any released version stored still loads and continues."""

import json
import pickle
import pickletools

import numpy as np
import pytest

from gbaemu import DEMO_ROM, GBA
from tests.library.states.layout import StateFile
from tests.library.states.store import STORED, drive, facts

each_release = pytest.mark.parametrize("folder", sorted(STORED.iterdir()), ids=lambda p: p.name)


def machines(folder):
    objects = pickle.loads((folder / "demo.pickle").read_bytes())
    from_file, from_pickled_state = GBA(DEMO_ROM), GBA(DEMO_ROM)
    from_file.load_state(folder / "demo.state")
    from_pickled_state.load_state(objects["state"])
    return [from_file, from_pickled_state, objects["gba"], *objects["batch"]]


@each_release
def test_stored_states_and_pickles_load_and_continue(folder):
    expected = json.loads((folder / "expected.json").read_text())
    for gba in machines(folder):
        assert facts(gba) == expected["loaded"]
        assert drive(gba) == expected["later"]
        assert len(np.unique(gba.screen("bgr555"))) > 20


@each_release
def test_no_stored_field_was_renamed_or_dropped(folder):
    """Loading skips unknown fields, so a renamed one would silently get its default."""
    gba = GBA(DEMO_ROM)
    gba.load_state(folder / "demo.state")
    stored = StateFile.parse((folder / "demo.state").read_bytes())
    assert set(stored.fields) <= set(StateFile.parse(bytes(gba.save_state())).fields)


def test_a_pickle_names_no_private_module():
    gba = GBA(DEMO_ROM)
    operations = pickletools.genops(pickle.dumps([gba, gba.save_state(), gba.buttons], protocol=2))
    modules = {argument.split()[0] for op, argument, _ in operations if op.name == "GLOBAL"}
    assert {module for module in modules if module.startswith("gbaemu")} == {"gbaemu"}
