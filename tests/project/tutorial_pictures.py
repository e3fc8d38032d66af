"""Makes the tutorials' pictures anew, by running their code on the demo.

python -m tests.project.tutorial_pictures
"""

import contextlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from gbaemu import DEMO_ROM
from tests.project.test_docs import FOR_PYTEST, ROOT, blocks

TUTORIALS = ROOT / "docs" / "tutorials"


def fail_a_snapshot(tests):
    """Does what "Read a failure" tells the reader, and sets its three pictures side by side."""
    plugin = "--disable-plugin-autoload", "-p", "gbaemu._tools.pytest.plugin"
    command = [sys.executable, "-B", "-m", "pytest", "-q", *plugin, f"--gba-rom={DEMO_ROM}"]
    Path("test_game.py").write_text(tests, encoding="utf-8")
    subprocess.run([*command, "--gba-update-snapshots"], check=True)
    steering = tests.replace("gba.step(30)", 'gba.step(30); gba.press("LEFT", hold=20)')
    Path("test_game.py").write_text(steering, encoding="utf-8")
    subprocess.run(command, check=False)
    folder = Path("gba-failures/test_game/test_the_game_begins")
    names = "expected", "actual", "difference"
    pictures = [Image.open(folder / f"{name}.png").convert("RGB") for name in names]
    Image.fromarray(np.hstack(pictures)).save("failure.png")


def main():
    for page in sorted(TUTORIALS.glob("*.md")):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            namespace = {}
            for block in blocks(page):
                if FOR_PYTEST.search(block):
                    fail_a_snapshot(block)
                else:
                    exec(compile(block, page, "exec"), namespace)
            for name in re.findall(r"\]\(images/(.+?)\)", page.read_text(encoding="utf-8")):
                shutil.copy(name, TUTORIALS / "images")


if __name__ == "__main__":
    main()
