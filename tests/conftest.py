"""Settings and fixtures for the whole suite."""

import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.conformance.corpus import FOLDER_VARIABLE, default_folder

# `short` is seeded, so that a run of the suite is repeatable; `long` explores.
settings.register_profile(
    "short", deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "long", deadline=None, max_examples=20_000, suppress_health_check=list(HealthCheck)
)
settings.load_profile("short")


def pytest_addoption(parser):
    parser.addoption("--corpus", metavar="FOLDER", help="the ROMs for tests/conformance")
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_configure():
    # A shell's background job inherits an ignored Ctrl-C, and the tests of it would never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("in the slower tier: pass --slow")


@pytest.fixture(scope="session")
def corpus(request):
    """The folder of public ROMs that tests/conformance/README.md describes."""
    folder = request.config.getoption("--corpus") or default_folder()
    if not folder:
        pytest.skip(f"needs a folder of public ROMs: pass --corpus=FOLDER or set {FOLDER_VARIABLE}")
    return Path(folder).expanduser()
