"""Writes the stored files of one version: python -m tests.library.states.store

Run it for each release. The files of a released version are never written again.
"""

import hashlib
import json
import pickle
import tomllib
import zlib
from pathlib import Path

from gbaemu import DEMO_ROM, GBA, Batch, Link, Scanline

STORED = Path(__file__).with_name("stored")
TITLE = 0x080000A0


def facts(gba):
    """What any later version must find just after loading, however its timing has changed."""
    return {
        "frame_count": gba.frame_count,
        "cycles": gba.cycles,
        "scanline": gba.scanline,
        "buttons": int(gba.buttons),
        "pc": gba.cpu.pc,
        "iwram": hashlib.sha256(gba.mem.iwram).hexdigest(),
        "screen": hashlib.sha256(gba.screen("bgr555")).hexdigest(),
    }


def drive(gba):
    """The game's own variables after another second. No cycle-level change can alter them."""
    gba.step(60)
    return {name: gba.mem.read(name).hex() for name in ("frame_counter", "score", "player")}


def store_other_formats(gba, folder):
    """What 0.2.0 added: frames with named fields, patches, changes in recordings, and links."""
    with gba.copy() as machine:
        frame = machine.capture()
        frame.screenshot(folder / "frame.png")
        (folder / "frame.pickle.zlib").write_bytes(zlib.compress(pickle.dumps(frame, protocol=5)))
        with machine.record_input(folder / "changes.txt"):
            machine.step(2)
            machine.mem.u32["best_score"] = 1234
            machine.patch(TITLE, b"STORED")
            machine.step(2)
        machine.save_state().save(folder / "patched.state")
    with Link([gba.copy(), gba.copy()]) as link:
        link.step()
        link.save_state().save(folder / "link.state")
        with link.record_input(folder / "link.txt"):
            link.press("A", machine=1)


def main(name):
    gba = GBA(DEMO_ROM, audio=True)
    gba.step(60)
    gba.press("START")
    gba.buttons = "A+LEFT"
    gba.step(100)
    gba.run_until(Scanline(100))

    folder = STORED / name
    folder.mkdir(parents=True, exist_ok=True)
    gba.save_state().save(folder / "demo.state")
    objects = {"gba": gba, "state": gba.save_state(), "batch": Batch(gba, 2)}
    (folder / "demo.pickle").write_bytes(pickle.dumps(objects, protocol=5))
    store_other_formats(gba, folder)
    expected = {"loaded": facts(gba), "later": drive(gba)}
    (folder / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")


if __name__ == "__main__":
    main(tomllib.loads((STORED.parents[3] / "pyproject.toml").read_text())["project"]["version"])
