"""A full disk or a kill during a write leaves the old file whole."""

import signal
import subprocess
import sys

import pytest

from tests.support.machines import racing

resource = pytest.importorskip("resource", reason="needs POSIX's limit on the size of files")

WRITERS = {
    "old.state": lambda gba, path: gba.save_state().save(path),
    "old.png": lambda gba, path: gba.screenshot(path),
    "old.sav": lambda gba, path: gba.cart.export_save(path),
}
ROOM = 1000  # bytes; each of the files is longer

KILLED_WRITER = f"""
import resource, signal, sys
from gbaemu import DEMO_ROM, GBA
state = GBA(DEMO_ROM).save_state()
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, ({ROOM}, {ROOM}))
state.save(sys.argv[1])
"""


@pytest.mark.parametrize("name", WRITERS)
def test_a_write_that_runs_out_of_room_leaves_the_old_file_and_no_other(name, tmp_path):
    gba, path = racing(), tmp_path / name
    WRITERS[name](gba, path)  # also loads what it imports
    path.write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM, limits[1]))
    try:
        with pytest.raises(OSError, match=f"too large.*{name}"):
            WRITERS[name](gba, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [(name, b"old")]


def test_a_process_that_dies_in_the_middle_of_a_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "old.state"
    path.write_bytes(b"old")
    result = subprocess.run([sys.executable, "-c", KILLED_WRITER, path], check=False)
    assert result.returncode == -signal.SIGXFSZ
    assert path.read_bytes() == b"old"
