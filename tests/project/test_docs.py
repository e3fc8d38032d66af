"""Runs the Python blocks of the README and the manual, so that their examples stay true.

A page's blocks share one namespace and an empty folder. A line `<!-- not run -->` above a block
leaves it out. Blocks that define `test_` functions or fixtures are run by pytest, on the demo.
"""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

from gbaemu import DEMO_ROM

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\s*)?^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FOR_PYTEST = re.compile(r"^(def test_|@pytest\.)", re.MULTILINE)
OPTIONAL = {
    "IPython",
    "anywidget",
    "av",
    "capstone",
    "gymnasium",
    "matplotlib",
    "pettingzoo",
    "pygame",
    "ray",
}


def blocks(page):
    """The blocks to run, each after blank lines so that tracebacks point into the page."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, match.start(2)) + match[2]
        for match in BLOCK.finditer(text)
        if not match[1]
    ]


def pages(*, for_pytest):
    for page in PAGES:
        if code := [
            block for block in blocks(page) if bool(FOR_PYTEST.search(block)) == for_pytest
        ]:
            yield pytest.param(page, code, id=page.name)


@pytest.mark.parametrize(("page", "code"), list(pages(for_pytest=False)))
def test_the_examples_run(page, code, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    module = ModuleType("manual_page")  # a real one, for dataclasses and pickles
    monkeypatch.setitem(sys.modules, module.__name__, module)
    try:
        for block in code:
            exec(compile(block, page, "exec"), vars(module))
    except ModuleNotFoundError as error:
        if not error.name or error.name.partition(".")[0] not in OPTIONAL:
            raise
        pytest.skip(f"{page.name} needs {error.name}")


@pytest.mark.parametrize(("page", "code"), list(pages(for_pytest=True)))
def test_the_example_tests_pass(page, code, pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile("\n".join(block.lstrip() for block in code))
    options = "-p", "gbaemu._tools.pytest.plugin", f"--gba-rom={DEMO_ROM}", "--gba-update-snapshots"
    assert pytester.runpytest_subprocess(*options).ret == pytest.ExitCode.OK


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
