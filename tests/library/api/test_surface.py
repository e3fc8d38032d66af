"""What is public is pinned, documented, and cheap to import."""

import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import gbaemu
from tests.library.api.surface import PINNED, public_objects, surface

REFERENCE = Path(__file__).parents[3] / "docs" / "api.md"
OPTIONAL = {
    *("PIL", "tqdm", "elftools", "anywidget", "matplotlib", "pygame", "av", "capstone"),
    *("gymnasium", "ray", "pytest"),
}


def test_public_names_and_signatures_are_the_pinned_ones():
    """After adding one, run `python -m tests.library.api.surface`, and add it to docs/api.md."""
    assert surface() == PINNED.read_text().splitlines()


def test_no_module_is_public_by_accident():
    modules = {module.name for module in pkgutil.iter_modules(gbaemu.__path__)}
    assert {name for name in modules if not name.startswith("_")} <= {"affine", "rl"}


def test_everything_public_has_a_docstring():
    undocumented = [
        name
        for name, value, is_field in public_objects()
        if not is_field and not (value.__doc__ if inspect.isclass(value) else inspect.getdoc(value))
    ]
    assert not undocumented


def test_the_reference_names_everything_public():
    words = set(re.findall(r"\w+", REFERENCE.read_text(encoding="utf-8")))
    words |= {f"r{n}" for n in range(16)}
    names = [name for name, _, _ in public_objects() if name.count(".") <= 2]
    assert not [name for name in names if name.rpartition(".")[2] not in words]


def test_public_classes_pickle_under_a_public_module():
    classes = [value for _, value, _ in public_objects() if inspect.isclass(value)]
    assert not [cls for cls in classes if "._" in cls.__module__]


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("import gbaemu", OPTIONAL | {"numpy", "gbaemu._core"}),
        ("from gbaemu import *; GBA(DEMO_ROM).step()", OPTIONAL),
    ],
    ids=["the package", "every name"],
)
def test_importing_loads_no_extra(statement, unwanted):
    command = [sys.executable, "-c", f"import sys; {statement}; print(*sys.modules)"]
    assert not unwanted & set(subprocess.check_output(command, text=True).split())
