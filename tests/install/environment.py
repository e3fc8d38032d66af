"""A new virtual environment, and the script that shows an installation to work."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
DEMO = """
import pathlib, sys, gbaemu
assert pathlib.Path(gbaemu.__file__).is_relative_to(sys.prefix), gbaemu.__file__
gba = gbaemu.GBA(gbaemu.DEMO_ROM)
gba.step(60)
assert len({tuple(pixel) for pixel in gba.screen()[::4, ::4].reshape(-1, 3)}) > 4
assert "main" in gba.symbols
assert str(gba.capture().explain(120, 80))
assert (pathlib.Path(gbaemu.__file__).parent / "_core.pyi").exists()
print(sys.version.split()[0], sys.modules["numpy"].__version__, gba.save_state().digest)
"""


def run(*command, cwd=None, env=None):
    print("+", *(str(word).strip().partition("\n")[0] for word in command), flush=True)
    subprocess.run(command, cwd=cwd, env=env and os.environ | env, check=True)


class Environment:
    def __init__(self, folder, python):
        run(python, "-m", "venv", folder)
        self.folder = folder
        self.scripts = folder / ("Scripts" if os.name == "nt" else "bin")

    def python(self, *arguments, cwd=None, env=None):
        run(self.scripts / "python", "-I", *arguments, cwd=cwd or self.folder, env=env)

    def install(self, *requirements):
        self.python(
            "-m",
            "pip",
            "install",
            "-q",
            "--no-compile",
            "--disable-pip-version-check",
            *requirements,
        )

    def run_demo(self):
        self.python("-c", DEMO)
        run(self.scripts / "gbaemu", "--version", cwd=self.folder)
