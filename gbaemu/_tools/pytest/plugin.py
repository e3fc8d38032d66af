"""The options, markers, fixtures and hooks that pytest sees."""

from __future__ import annotations

import re
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from gbaemu import GBA, Link
    from gbaemu._tools.pytest.bench import Bench
    from gbaemu._tools.pytest.coverage import CoverageReport
    from gbaemu._tools.pytest.machines import Machines
    from gbaemu._tools.pytest.snapshot import Album, Snapshot

_BENCH: pytest.StashKey[Bench] = pytest.StashKey()
_COVERAGE: pytest.StashKey[CoverageReport] = pytest.StashKey()
_ALBUM: pytest.StashKey[Album] = pytest.StashKey()  # while every phase of the test has passed
# A report's attributes travel from the workers of pytest-xdist to the process that prints.
_RECORDED = "gba_snapshots_recorded"
_FAULTS = "gba_faults"


def pytest_addoption(parser: pytest.Parser) -> None:
    """Declare the options."""
    add = parser.getgroup("gbaemu", "Game Boy Advance ROMs").addoption
    add("--gba-rom", metavar="PATH", help="the ROM that the fixture gba runs")
    add(
        "--gba-update-snapshots",
        action="store_true",
        help="record the pictures that gba_snapshot is compared with, in tests that pass",
    )
    add("--gba-artifacts", metavar="FOLDER", help="where the files of failed tests go")
    strict = "fail a test at a fault or an ERROR log line of its guest"
    accept = "a fault to pass over, as KIND or KIND:FUNCTION"
    add("--gba-strict", action="store_true", help=strict)
    add("--gba-accept", action="append", default=[], metavar="FAULT", help=accept)
    parser.addini("gba_strict", strict, type="bool", default=False)
    parser.addini("gba_accept", f"{accept}; one a line", type="linelist")
    cov = "report which lines, functions and branches of the ROM the tests ran"
    cov_file, cov_least = "write the coverage for lcov", "fail if fewer percent of the lines ran"
    add("--gba-cov", action="store_true", help=cov)
    add("--gba-cov-report", metavar="FILE", help=cov_file)
    add("--gba-cov-fail-under", metavar="PERCENT", help=cov_least)
    parser.addini("gba_cov", cov, type="bool", default=False)
    parser.addini("gba_cov_report", f"with gba_cov, {cov_file}")
    parser.addini("gba_cov_fail_under", f"with gba_cov, {cov_least}")
    parser.addini("gba_rom", "the ROM that the fixture gba runs, from this file's folder")
    parser.addini("gba_artifacts", "where the files of failed tests go", default="gba-failures")


def pytest_configure(config: pytest.Config) -> None:
    """Declare the markers, and start the coverage."""
    for line in (
        "gba_rom(path=None, **options): run this ROM, or pass these arguments to GBA",
        "gba_link(*roms): give the fixture gba_link these ROMs, or this number of machines",
        "gba_allow_crash: do not fail the test when the guest crashes",
        "gba_accept(*faults): pass over these faults, each KIND or KIND:FUNCTION",
    ):
        config.addinivalue_line("markers", line)
    options = ("gba_cov", "gba_cov_report", "gba_cov_fail_under")
    if any(map(config.getoption, options)) or config.getini("gba_cov"):
        _start_coverage(config)


def _start_coverage(config: pytest.Config) -> None:
    from gbaemu._tools.pytest.coverage import CoverageReport

    least = str(config.getoption("gba_cov_fail_under") or config.getini("gba_cov_fail_under"))
    number = re.fullmatch(r"(100(?:\.0*)?|[0-9]{1,2}(?:\.[0-9]*)?) ?%?", least.strip("\"' "))
    if least and not number:
        raise pytest.UsageError(f"gba-cov-fail-under is a percentage from 0 to 100, not {least!r}")
    try:
        path = _configured_path(config, "gba_cov_report")
        config.stash[_COVERAGE] = CoverageReport(path, float(number[1]) if number else None)
    except OSError as error:
        raise pytest.UsageError(f"gba-cov-report: {error}") from None
    config.pluginmanager.register(config.stash[_COVERAGE])


@pytest.fixture
def gba_rom(request: pytest.FixtureRequest) -> Path | bytes:
    """The ROM under test: the marker's, else that of --gba-rom, else the ini option's."""
    for marker in request.node.iter_markers("gba_rom"):
        rom = marker.args[0] if marker.args else marker.kwargs.get("path")
        if rom is not None:
            return rom if isinstance(rom, bytes) else request.config.rootpath / rom
    path = _configured_path(request.config, "gba_rom")
    if path is None:
        pytest.fail(
            "no ROM to test: set gba_rom in pytest's configuration file, pass --gba-rom=PATH, "
            "or mark the test with @pytest.mark.gba_rom(PATH)",
            pytrace=False,
        )
    return path


@pytest.fixture
def gba_options() -> dict[str, Any]:
    """Arguments of GBA, such as symbols or save. Override it to give every test the same."""
    return {}


@pytest.fixture
def gba(_gba_bench: Bench, _gba_setup: tuple[Path | bytes, dict[str, Any]]) -> GBA:
    """A machine that has just been switched on. A crash of its guest fails the test at once."""
    return _gba_bench.switch_on(*_gba_setup)


@pytest.fixture
def gba_link(
    request: pytest.FixtureRequest, _gba_bench: Bench, _gba_arguments: dict[str, Any]
) -> Link:
    """Machines on a link cable that have just been switched on: two, or as the marker says."""
    from gbaemu._tools.pytest.link import setups_for

    return _gba_bench.plug_in(setups_for(request, _gba_arguments))


@pytest.fixture
def gba_scene(gba: GBA, _gba_bench: Bench) -> Callable[..., GBA]:
    """gba_scene(play, *args) puts gba where play(gba, *args) leaves a fresh machine.

    Each scene is played once, and loaded as a state from then on.
    """
    return _gba_bench.enter_scene


@pytest.fixture
def gba_snapshot(request: pytest.FixtureRequest, _gba_bench: Bench) -> Snapshot:
    """Equal to a screen that matches its stored PNG: assert gba_snapshot == gba.screen()."""
    from gbaemu._tools.pytest.snapshot import Snapshot

    return Snapshot(_gba_bench.album)


@pytest.fixture
def _gba_setup(
    request: pytest.FixtureRequest, gba_rom: Path | bytes, _gba_arguments: dict[str, Any]
) -> tuple[Path | bytes, dict[str, Any]]:
    rom = gba_rom if isinstance(gba_rom, bytes) else request.config.rootpath / gba_rom
    return rom, _gba_arguments


@pytest.fixture
def _gba_arguments(request: pytest.FixtureRequest, gba_options: dict[str, Any]) -> dict[str, Any]:
    from gbaemu._tools.pytest.machines import anchor_paths

    options = dict(gba_options)
    for marker in reversed(list(request.node.iter_markers("gba_rom"))):
        options |= {name: value for name, value in marker.kwargs.items() if name != "path"}
    return anchor_paths(options, request.config.rootpath)


@pytest.fixture(scope="session")
def _gba_machines() -> Machines:
    from gbaemu._tools.pytest.machines import Machines

    return Machines()


@pytest.fixture
def _gba_bench(request: pytest.FixtureRequest, _gba_machines: Machines) -> Iterator[Bench]:
    from gbaemu._tools.pytest.bench import Bench

    artifacts = _configured_path(request.config, "gba_artifacts") or request.config.rootpath
    coverage = request.config.stash.get(_COVERAGE, None)
    bench = request.node.stash[_BENCH] = Bench(request.node, _gba_machines, artifacts, coverage)
    request.node.stash[_ALBUM] = bench.album
    yield bench
    del request.node.stash[_BENCH]
    bench.close()


@pytest.hookimpl(wrapper=True, tryfirst=True)  # outermost, to see the outcome after xfail
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Add the machine's condition to a failure, and store the snapshots of a success."""
    report = yield
    _store_snapshots(item, report)
    if (bench := item.stash.get(_BENCH, None)) is None:
        return report
    setattr(report, _FAULTS, bench.faults.take_reports())
    if report.failed and (text := bench.describe_failure()):
        # Unlike the report's own sections, these are shown whatever --show-capture says.
        if add_section := getattr(report.longrepr, "addsection", None):
            add_section("gbaemu", text)
        else:
            report.sections.append(("gbaemu", text))
    return report


def _store_snapshots(item: pytest.Item, report: pytest.TestReport) -> None:
    """The screen of a test that goes on to fail is no picture to keep."""
    album = item.stash.get(_ALBUM, None)
    if album is None or (report.passed and report.when != "teardown"):
        return
    del item.stash[_ALBUM]
    try:
        setattr(report, _RECORDED, album.store() if report.passed else [])
    except OSError as error:
        report.outcome, report.longrepr = "failed", f"cannot store a snapshot: {error}"


def pytest_assertrepr_compare(op: str, left: object, right: object) -> list[str] | None:
    """Say how a screen differs from its snapshot, in place of printing both."""
    for side in (left, right):
        if op == "==" and type(side).__module__ == "gbaemu._tools.pytest.snapshot":
            return getattr(side, "explanation", None)
    return None


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """List the faults, once for each place, and the snapshots that were recorded."""
    reports = [report for group in terminalreporter.stats.values() for report in group]
    faults: dict[str, str] = {}
    for report in reports:
        for place, text in getattr(report, _FAULTS, ()):
            faults.setdefault(place, f"{report.nodeid}: {text}")
    if faults:
        title = f"gbaemu found {len(faults)} fault{'s' * (len(faults) > 1)}"
        terminalreporter.section(title, yellow=True)
        for text in faults.values():
            terminalreporter.line(text)
    if paths := sorted(path for report in reports for path in getattr(report, _RECORDED, ())):
        terminalreporter.section(f"gbaemu recorded {len(paths)} snapshot{'s' * (len(paths) > 1)}")
        for path in paths:
            terminalreporter.line(path)


def _configured_path(config: pytest.Config, name: str) -> Path | None:
    """Return an option's path from where pytest was started, or the ini option's from its file."""
    if option := config.getoption(name):
        return config.invocation_params.dir / Path(option).expanduser()
    if ini := config.getini(name).strip("\"'"):
        folder = config.inipath.parent if config.inipath else config.rootpath
        return folder / Path(ini).expanduser()
    return None
