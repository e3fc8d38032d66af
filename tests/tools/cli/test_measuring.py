"""`gbaemu run --profile` and `--coverage`."""

import json
from pathlib import Path

from tests.library.debugging.build import build


def test_both_are_written_also_when_the_run_fails(cli):
    result = cli(
        "run", build("calls.c"), "--fail-on=update", "--profile=p.json", "--coverage=c.info"
    )
    assert result.code == 1
    assert {"name": "main"} in json.loads(Path("p.json").read_text())["shared"]["frames"]
    assert "FNDA:1,main" in Path("c.info").read_text()
    assert "TOTAL" in result.err


def test_they_cannot_share_a_file(cli):
    result = cli("run", "--profile=out", "--coverage=out")
    assert result.code == 2
    assert "also the file of --profile" in result.err
