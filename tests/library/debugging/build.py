"""Compiles the programs here, in the many ways in which users compile theirs."""

import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from gbaemu import GBA

PROGRAMS = Path(__file__).parent / "programs"
RUNTIME = Path(__file__).parents[2] / "roms" / "runtime"
GCC = ["arm-none-eabi-gcc", "-mcpu=arm7tdmi", "-mthumb"]
COMPILERS = {
    "gcc": [*GCC, "-fno-delete-null-pointer-checks"],
    "clang": ["clang", "--target=thumbv4t-none-eabi", "-mthumb", "-fshort-enums"],
}
_OUTPUT = tempfile.TemporaryDirectory(prefix="gbaemu-tests-")


def _run(command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, cwd=PROGRAMS, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr


@cache
def _runtime():
    path = Path(_OUTPUT.name) / "runtime.o"
    sources = [RUNTIME / "start.S", RUNTIME / "support.c"]
    _run([*GCC, "-O2", "-ffreestanding", "-nostdlib", "-r", *sources, "-o", path])
    return path


@cache
def build(source, how="gcc -O0 -g"):
    """The ELF file of a program. `how` is a compiler and its options."""
    compiler, *options = how.split()
    elf = Path(tempfile.mkdtemp(dir=_OUTPUT.name)) / "game.elf"
    compiled = elf.with_suffix(".o")
    if compiler == "rustc":
        command = ["rustc", "--target=thumbv4t-none-eabi", "--emit=obj", *options]
        _run([*command, source, "-o", compiled], env=os.environ | {"RUSTC_BOOTSTRAP": "1"})
    else:
        is_cpp = source.endswith(".cpp")
        language = ["-std=c++17", "-fno-exceptions", "-fno-rtti"] if is_cpp else ["-ffreestanding"]
        common = ["-fno-strict-aliasing", "-w", f"-I{RUNTIME}", "-c", source, "-o", compiled]
        _run([*COMPILERS[compiler], *language, *options, *common])
    link = ["-nostdlib", "-T", RUNTIME / "link.ld", _runtime(), compiled, "-lgcc", "-o", elf]
    _run([*GCC, *(options if "-flto" in options else ()), *link])
    return elf


def start(source, how="gcc -O0 -g", bug=0, **options):
    """A machine at power-on, whose `main` will get `bug` as its argument."""
    gba = GBA(build(source, how), **options)
    gba.mem.u32[0x0203E000] = 0  # mailbox_entry
    gba.mem.u32[0x0203E004] = bug  # mailbox_arguments
    return gba


def line_of(source, comment):
    """The number of the line that ends in a comment."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))
    return number
