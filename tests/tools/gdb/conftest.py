import re
import subprocess
import sys
from pathlib import Path

import pytest

import gbaemu


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Starts the command line on a free port, and returns its process with the `port`."""
    monkeypatch.setenv("PYTHONPATH", str(Path(gbaemu.__file__).parents[1]))
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "gbaemu", *map(str, arguments), "0", "-q"]
        process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        processes.append(process)
        said = process.stderr.readline()
        process.port = int(re.search(r"127\.0\.0\.1:(\d+)", said)[1])
        return process

    yield start
    for process in processes:
        process.kill()
        assert "Traceback" not in process.communicate()[1]
