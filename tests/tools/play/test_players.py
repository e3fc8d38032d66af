"""`gbaemu play --players`, on SDL's stand-ins for real devices."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from gbaemu import GBA, Button, Link, LinkRecording, LinkState
from gbaemu._tools.cli import main

pygame = pytest.importorskip("pygame", reason="needs the extra 'play'")

from gbaemu._tools.play.linked import LinkedControls, LinkedGame  # noqa: E402
from gbaemu._tools.play.window import Window  # noqa: E402
from tests.support.probe import PROBE  # noqa: E402

RALLY = Path(__file__).parents[3] / "examples" / "rally" / "rally.gba"


@pytest.fixture(autouse=True)
def _no_devices(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)
    yield
    pygame.quit()


def send(controls, kind, **attributes):
    controls.notice(pygame.event.Event(kind, **attributes))


def test_each_controller_has_its_seat(monkeypatch):
    def gamepad(index):
        return SimpleNamespace(as_joystick=lambda: SimpleNamespace(get_instance_id=lambda: index))

    monkeypatch.setattr("pygame._sdl2.controller.Controller", gamepad)
    controls = LinkedControls(4)
    for key in (pygame.K_x, pygame.K_i):
        send(controls, pygame.KEYDOWN, key=key)
    assert controls.take_each() == [Button.A, Button.UP, 0, 0]
    for pad, button in ((7, pygame.CONTROLLER_BUTTON_B), (3, pygame.CONTROLLER_BUTTON_START)):
        send(controls, pygame.CONTROLLERDEVICEADDED, device_index=pad)
        send(controls, pygame.CONTROLLERBUTTONDOWN, instance_id=pad, button=button)
    assert controls.take_each() == [Button.B, Button.START, Button.A, Button.UP]
    send(controls, pygame.CONTROLLERDEVICEREMOVED, instance_id=7)
    assert controls.take_each() == [Button.A, Button.START, Button.UP, 0]
    assert controls.move_keyboard() == "Arrows: player 3. IJKL: player 4"
    assert controls.take_each() == [0, Button.START, Button.A, Button.UP]


def test_each_player_has_a_save_and_the_run_replays(monkeypatch):
    shutil.copy(PROBE, "game.gba")
    keys = iter([[0, 0, 0]] * 3 + [[0, Button.R, 0]] * 2 + [[0, 0, 0]] * 99)  # the probe saves on R
    monkeypatch.setattr(LinkedControls, "take_each", lambda _: next(keys))
    options = "--players 3 --frames 8 --record-input run.txt --save-state end.state"
    assert main(["play", "game.gba", *options.split()]) == 0
    assert sorted(path.name for path in Path().glob("game.sa*")) == ["game.sa2"]
    link = Link(GBA(PROBE) for _ in range(3))
    LinkRecording.load("run.txt").replay(link)
    assert link.save_state().digest == LinkState("end.state").digest
    assert Path("game.sa2").read_bytes() == link[1].cart.export_save()


def test_the_save_of_a_rom_in_a_read_only_folder_is_kept_elsewhere(monkeypatch, tmp_path, capsys):
    for name in ("roms", "own"):
        Path(name).mkdir()
    shutil.copy(PROBE, "roms/game.gba")
    Path("roms/game.sav").write_bytes(b"\5".ljust(0x8000, b"\0"))
    # Permissions would not hold up root, as whom CI runs.
    monkeypatch.setattr("os.access", lambda path, _: Path(path).name != "roms")
    monkeypatch.setattr("pygame.system.get_pref_path", lambda *_: str(tmp_path / "own"))
    for count in (6, 7):  # the probe adds one on R
        keys = iter([[0, 0]] * 3 + [[Button.R, 0]] * 2 + [[0, 0]] * 99)
        monkeypatch.setattr(LinkedControls, "take_each", lambda _, keys=keys: next(keys))
        assert main(["play", "roms/game.gba", "--players", "2", "--frames", "8"]) == 0
        (kept,) = Path("own").iterdir()
        assert kept.read_bytes()[0] == count
        assert kept.name in capsys.readouterr().err
    assert sorted(path.name for path in Path("roms").iterdir()) == ["game.gba", "game.sav"]
    assert Path("roms/game.sav").read_bytes()[0] == 5


def test_other_roms_and_contradictions(capsys):
    common = [
        "play",
        str(RALLY),
        "--no-save",
        "--frames",
        "2",
        "--with",
        "none",
        "--with",
        str(PROBE),
    ]
    assert main([*common, "--save-state", "end.state"]) == 0
    hashes = [GBA(rom).cart.sha1 for rom in (RALLY, None, PROBE)]
    assert [state.rom_sha1 for state in LinkState("end.state").machines] == hashes
    assert main([*common, "--load-state", "end.state"]) == 0
    assert main([*common, "--players", "2"]) == 2
    assert "3 ROMs, for 2 players" in capsys.readouterr().err


def test_slots_and_rewinding_take_in_both_machines():
    link = Link([GBA(RALLY), GBA(RALLY)])
    game = LinkedGame(link, Path("rally"))
    for _ in range(15):
        game.advance(0, Button.UP)
    saved = link.save_state().digest
    assert game.save_slot() == Path("rally-2p-1.state")
    game.rewind()
    assert [gba.frame_count for gba in link] == [11, 11]
    game.load_slot()
    assert link.save_state().digest == saved


def test_four_screens_stand_in_two_rows():
    window = Window("four", 1, 4)
    picture = GBA(RALLY).capture().rgb.copy()
    for screen in range(4):
        picture[:] = 10 * screen
        window.set_picture(picture, screen)
    window.draw("")
    surface = pygame.display.get_surface()
    assert [surface.get_at((x, y)).r for y in (159, 161) for x in (239, 241)] == [0, 10, 20, 30]
