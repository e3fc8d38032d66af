"""The NEON kernels, cross-compiled and run under QEMU, against this host's."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.library.graphics.scenes import random_scene

COMPILER, EMULATOR = "aarch64-linux-gnu-gcc", "qemu-aarch64"
HERE = Path(__file__).parent
CSRC = HERE.parents[2] / "csrc"
SOURCES = [
    "background",
    "convert",
    "plain",
    "../capture/replay",
    "reuse",
    "scene",
    "spans",
    "sprite",
    "vector/base",
    "vector/avx2",
]
FORMATS = ["rgb", "rgba", "gray", "bgr555"]


@pytest.mark.skipif(
    not (shutil.which(COMPILER) and shutil.which(EMULATOR)),
    reason=f"needs {COMPILER} and {EMULATOR}",
)
def test_neon_draws_and_converts_the_same(tmp_path):
    program = tmp_path / "draw"
    sources = [
        HERE / "draw_recordings.c",
        *(CSRC / f"core/ppu/render/{name}.c" for name in SOURCES),
    ]
    flags = [
        "-std=c11",
        "-O1",
        "-O1",
        "-static",
        "-Wall",
        "-Wextra",
        "-Werror",
        f"-I{CSRC}",
        f"-I{CSRC}/include",
    ]
    subprocess.run([COMPILER, *flags, *sources, "-o", program], check=True, timeout=300)

    outputs = [(format, size) for format in FORMATS for size in [(240, 160), (84, 84), (9, 7)]]
    recordings, expected = [], []
    for seed in range(24):
        gba = random_scene(seed).machine()
        recording = gba.capture()._recording
        recordings += recording.lines, recording.palettes, recording.oams, recording.vram
        expected += [gba.screen(format, size=size).tobytes() for format, size in outputs]
    arguments = [f"{FORMATS.index(format)},{width},{height}" for format, (width, height) in outputs]
    drawn = subprocess.check_output(
        [EMULATOR, program, *arguments], input=b"".join(recordings), timeout=300
    )
    same = drawn == b"".join(expected)  # pytest would take minutes to show a difference
    assert same
