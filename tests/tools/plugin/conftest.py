import shutil

import pytest

from tests.support.probe import PROBE


@pytest.fixture
def project(pytester, monkeypatch):
    """A project whose ROM is the probe. The plugin is loaded by name, installed or not."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "gbaemu._tools.pytest.plugin")
    monkeypatch.setenv("COLUMNS", "300")
    # pytester unloads the modules that a run imports, which NumPy and Pillow do not survive.
    import PIL.PngImagePlugin  # noqa: F401

    import gbaemu._tools.pytest.bench  # noqa: F401

    for suffix in (".gba", ".sym"):
        shutil.copy(PROBE.with_suffix(suffix), pytester.path / f"game{suffix}")
    pytester.makeini("[pytest]\ngba_rom = game.gba")
    return pytester
