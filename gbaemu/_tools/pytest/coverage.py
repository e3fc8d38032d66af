"""`--gba-cov`: the coverage of every test, scene and worker, summed for each ROM."""

from __future__ import annotations

import pickle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from gbaemu._base.file_kinds import Kind
from gbaemu._base.files import check_writable, write_atomically
from gbaemu._profiling.coverage import Stretches, stretches_of
from gbaemu._profiling.source_coverage import coverage_table, lcov, merged, percent_of

if TYPE_CHECKING:
    from gbaemu import Coverage

_FROM_WORKER = "gba_coverage"


class CoverageReport:
    """A plugin of its own, which is registered only when coverage is asked for."""

    def __init__(self, path: Path | None, fail_under: float | None) -> None:
        if path:
            check_writable(path, Kind.OTHER)
        self._path, self._fail_under = path, fail_under
        self._roms: dict[tuple[str, bool], Stretches] = {}  # by SHA-1, and whether it has source
        self._lines: list[str] = []
        self._failure = ""

    def add(self, sha1: str, coverage: Coverage) -> None:
        """Take in what one machine has run."""
        coverage.close()
        stretches = stretches_of(coverage)
        self._add((sha1, stretches.has_source), stretches)

    def _add(self, rom: tuple[str, bool], stretches: Stretches) -> None:
        self._roms[rom] = self._roms[rom].plus(stretches) if rom in self._roms else stretches

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Take in what a worker of pytest-xdist has found."""
        if found := getattr(node, "workeroutput", {}).get(_FROM_WORKER):
            for rom, stretches in pickle.loads(found).items():
                self._add(rom, stretches)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Write the file, and fail the session if too little ran."""
        if (output := getattr(session.config, "workeroutput", None)) is not None:
            output[_FROM_WORKER] = pickle.dumps(self._roms)
            return
        if session.config.option.collectonly:
            return
        roms = self._roms.values()
        files = merged(rom.files for rom in roms if rom.has_source)
        self._lines = coverage_table(files).split("\n") if files else []
        self._lines += [rom.describe_bytes() for rom in roms if not rom.has_source]
        if not files:
            hint = "Lines need an ELF file that was built with -g, beside the ROM."
            self._lines.append(hint if roms else "No test has used the fixture gba.")
        if self._fail_under is not None and (percent := percent_of(files)) < self._fail_under:
            self._failure = f"{percent:.2f}% of the lines ran, and {self._fail_under:g}% must"
        try:
            if self._path and files:
                write_atomically(self._path, lcov(files).encode(), Kind.OTHER)
                self._lines.append(f"Written to {self._path}")
        except OSError as error:
            self._failure = str(error)
        if self._failure and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        """Print the table."""
        if self._lines:
            terminalreporter.section("gbaemu coverage")
        for line in self._lines:
            terminalreporter.line(line)
        if self._failure:
            terminalreporter.line(f"FAIL: {self._failure}", red=True, bold=True)
