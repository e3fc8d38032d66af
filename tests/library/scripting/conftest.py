import pytest

from gbaemu import GBA, _core
from tests.roms import rom_path


@pytest.fixture(params=[_core.SHORTCUT_ALL, 0], ids=["fast", "plain"])
def shortcuts(request):
    """Watches take code off the fast path, so each test runs with it and without."""
    return request.param


@pytest.fixture
def bare(shortcuts):
    """tests/roms/scripting/accesses.S, idling after its start-up code."""
    gba = GBA(rom_path("scripting/accesses"), save_type="sram")
    gba._shortcuts = shortcuts
    gba.mem.u32["mailbox_entry"] = gba.symbols["finish"].address
    gba.step()
    return gba


@pytest.fixture
def game(shortcuts):
    """tests/roms/scripting/game.c, halted in the BIOS at the end of frame 2."""
    gba = GBA(rom_path("scripting/game"))
    gba._shortcuts = shortcuts
    gba.step(2)
    return gba
