"""The direction of includes in csrc. pyproject.toml has that of Python's imports."""

import re
from pathlib import Path

import pytest

CSRC = Path(__file__).parents[2] / "csrc"
DEVICES = r"core/(?!cpu/fast/|ppu/(render|capture)/)"

# By the longest prefix of a file's path: a pattern for the headers that it may include.
ALLOWED = {
    "include/": r"gba",
    "host/": r"gba|host/",
    "python/": r"gba|host/|python/",
    "core/": rf"gba|{DEVICES}",
    "core/machine.h": rf"{DEVICES}|core/cpu/fast/(fast|code_cache)\.h",
    "core/image.h": r"core/(base|cpu/fast/code_cache)\.h",
    "core/run.c": rf"{DEVICES}|core/cpu/fast/fast\.h",
    "core/bus/prefetcher_sums.h": r"core/cpu/fast/runner\.h",
    "core/debug/shown.c": rf"{DEVICES}|core/ppu/render/background\.h",
    "core/cpu/fast/": rf"{DEVICES}|core/cpu/fast/",
    "core/ppu/": rf"{DEVICES}|core/ppu/",
    # The renderer draws a Scene, and knows of no machine.
    "core/ppu/render/": r"core/base\.h|core/ppu/(render/|fields\.h|carry\.h|read_times\.h)",
}


@pytest.mark.skipif(not CSRC.exists(), reason="needs the C sources")
def test_each_file_includes_only_what_its_layer_may():
    refused = []
    for path in (path for path in CSRC.rglob("*.[ch]") if path.parent.name != "bios"):
        name = path.relative_to(CSRC).as_posix()
        allowed = ALLOWED[max(filter(name.startswith, ALLOWED), key=len)]
        for header in re.findall(r'#include "(.+)"', path.read_text(encoding="utf-8")):
            if not re.match(allowed, header):
                refused.append(f"{name} includes {header}")
    assert refused == []
