"""What any released version stored still loads and continues."""

import json
import pickle
import pickletools
import zlib

import numpy as np
import pytest
from PIL import Image

from gbaemu import DEMO_ROM, GBA, Link, LinkRecording, Recording
from tests.library.states.layout import StateFile
from tests.library.states.store import STORED, TITLE, drive, facts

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


@pytest.mark.parametrize("folder", sorted(STORED.iterdir())[1:], ids=lambda p: p.name)
def test_stored_frames_patches_recordings_and_links_load(folder):
    frame = pickle.loads(zlib.decompress((folder / "frame.pickle.zlib").read_bytes()))
    assert np.array_equal(frame.recompose().rgb, Image.open(folder / "frame.png").convert("RGB"))

    loaded, replayed = GBA(DEMO_ROM), GBA(DEMO_ROM)
    loaded.load_state(folder / "patched.state")
    Recording.load(folder / "changes.txt").replay(replayed, check=False)
    for gba in loaded, replayed:
        assert (gba.mem.read(TITLE, 6), gba.mem.u32["best_score"]) == (b"STORED", 1234)

    with Link([GBA(DEMO_ROM), GBA(DEMO_ROM)]) as link:
        link.load_state(folder / "link.state")
        assert link.frame_count == 1
        assert link[1].mem.u32["score"] > 0
        LinkRecording.load(folder / "link.txt").replay(link, check=False)
        assert link.frame_count == 5


def test_a_pickle_names_no_private_module():
    gba = GBA(DEMO_ROM)
    operations = pickletools.genops(pickle.dumps([gba, gba.save_state(), gba.buttons], protocol=2))
    modules = {argument.split()[0] for op, argument, _ in operations if op.name == "GLOBAL"}
    assert {module for module in modules if module.startswith("gbaemu")} == {"gbaemu"}
