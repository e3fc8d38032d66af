"""Runs a program within 1 GiB of memory."""

import os
import subprocess
import sys

import pytest

CAP = "import resource; resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))\n"

needs_a_cap = pytest.mark.skipif(
    sys.platform != "linux" or "san" in os.environ.get("LD_PRELOAD", ""),
    reason="needs a limit on address space, which sanitizers exceed",
)


def outcomes_under_the_cap(program, folder):
    """The program gets the folder as its argument, and prints lines of a name and an outcome."""
    command = [sys.executable, "-c", CAP + program, folder]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output(command, text=True, env=environment, timeout=120)
    return dict(line.split(" ", 1) for line in output.splitlines())
