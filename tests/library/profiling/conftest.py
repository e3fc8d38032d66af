import pytest

from tests.library.debugging.build import start


@pytest.fixture
def gba():
    """calls.c, where its first update is about to begin."""
    with start("calls.c", "gcc -O2 -g") as gba:
        gba.step()
        yield gba
