"""No command loses a file, however it is called and however it ends."""

import os
import shutil
import signal
import subprocess
import sys
import wave
from pathlib import Path

import pytest

from gbaemu import DEMO_ROM, GBA, Recording, State
from tests.library.recordings.test_movies import bk2
from tests.support.probe import PROBE, probe

SAVE = b"\5".ljust(0x8000, b"\0")
COMMAND = [sys.executable, "-m", "gbaemu"]


@pytest.fixture
def files(cli):
    """Returns a function that tells whether the folder is as it was."""
    shutil.copy(PROBE, "game.gba")
    Path("game.sav").write_bytes(SAVE)
    probe(3).save_state().save("old.state")
    Recording([0], start=State("old.state")).save("old.txt")
    Path("press.txt").write_text("3 R\n30 end")

    def contents():
        return {path.name: path.read_bytes() for path in Path().iterdir()}

    before = contents()
    return lambda: contents() == before


@pytest.fixture
def play(cli, monkeypatch, tmp_path_factory):
    pygame = pytest.importorskip("pygame", reason="needs the extra 'play'")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    data = tmp_path_factory.mktemp("data")
    monkeypatch.setattr(pygame.system, "get_pref_path", lambda *_: str(data))
    keys = iter([0] * 3 + [0x100] * 2 + [0] * 99)  # R, on which the probe saves
    monkeypatch.setattr("gbaemu._tools.play.controls.Controls.take_buttons", lambda _: next(keys))

    def run(*arguments):
        return cli("play", *arguments, "--frames", 8)

    run.data = data
    return run


@pytest.mark.parametrize(
    "arguments",
    [
        "run --save-state game.gba",
        "run game.gba --wav game.sav",
        "run game.gba --save-state game.sav",
        "run game.gba --export-save old.state",
        "run game.gba --load-state old.state --wav old.state",
        "run game.gba --input press.txt --save-state press.txt",
    ],
)
def test_an_output_never_replaces_another_kind(cli, files, arguments):
    result = cli(*arguments.split())
    assert (result.code, "would overwrite" in result.err, files()) == (2, True, True)


@pytest.mark.parametrize("option", ["--record-input", "--save-state"])
def test_nor_does_one_of_play(play, files, option):
    assert (play("game.gba", option, "game.sav").code, files()) == (2, True)


@pytest.mark.parametrize("start", ["--load-state=old.state", "--input=old.txt"])
def test_a_state_that_contradicts_the_save_is_refused(cli, files, start):
    result = cli("run", "game.gba", "--save=game.sav", start, "--export-save=game.sav")
    assert (result.code, "its own battery save" in result.err, files()) == (2, True, True)
    assert cli("inspect", "game.gba", "--save=game.sav", start).code == 2
    probe(3, save=SAVE).save_state().save("same.state")
    assert cli("run", "game.gba", "--save=game.sav", "--load-state=same.state").code == 0


def test_a_state_does_not_override_other_options_in_silence(cli, files):
    assert cli("run", "game.gba", "--load-state=old.state", "--save-type=flash64").code == 2
    assert cli("run", "game.gba", "--input=old.txt", "--rtc=host").code == 2
    assert "--save-type" in cli("run", "game.gba", "--input=old.txt", "--save-type=flash64").err
    assert cli("run", "game.gba", "--input=old.txt", "--save-type=sram").code == 0
    movie = bk2([0], "StartsFromSaveRam True", **{"MovieSaveRam.bin": bytes(0x8000)})
    Path("movie.bk2").write_bytes(movie)
    assert "leave out --save" in cli("run", "game.gba", "--input=movie.bk2", "--save=game.sav").err
    cli("run", "game.gba", "--load-state=old.state", "--rtc=2004-11-21", "--save-state=new.state")
    gba = probe()
    gba.load_state("new.state")
    assert gba.cart.time.year == 2004


def test_an_unwritten_chip_fails_alone(cli, files):
    result = cli("run", "game.gba", "--frames=10", "--export-save=game.sav", "--save-state=s")
    assert (result.code, "game.sav is left as it is" in result.err) == (2, True)
    assert (Path("game.sav").read_bytes(), State("s").frame_count) == (SAVE, 10)


def test_a_save_of_another_game_is_kept_under_a_name_that_is_told(cli, files):
    Path("other.sav").write_bytes(b"\x09" * 0x8000)
    result = cli("run", "game.gba", "--save=other.sav", "--export-save=game.sav")
    assert (result.code, "kept as game.old-1.sav" in result.err) == (0, True)
    assert Path("game.old-1.sav").read_bytes() == SAVE


@pytest.mark.parametrize("command", ["run", "inspect", "info"])
def test_no_check_covers_states(cli, files, command):
    Path("new.gba").write_bytes(PROBE.read_bytes() + b"more")
    result = cli(command, "new.gba", "--load-state=old.state")
    assert (result.code, "--no-check" in result.err, "check_rom" in result.err) == (2, True, False)
    assert cli(command, "new.gba", "--load-state=old.state", "--no-check").code == 0


def test_play_keeps_the_save_beside_the_rom(play, files):
    assert play("game.gba").code == 0
    assert Path("game.sav").read_bytes() == b"\6" + SAVE[1:]


def test_play_may_decline_to(play, files):
    assert (play("game.gba", "--no-save", "--save=game.sav").code, files()) == (0, True)


def test_the_demo_is_saved_in_the_users_folder(play):
    GBA(DEMO_ROM).cart.export_save(play.data / "demo.sav")
    assert play("--save-state", play.data / "demo.sav").code == 2  # which shows that it is in use
    assert not list(DEMO_ROM.parent.glob("*.sav"))


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX's signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
@pytest.mark.parametrize("command", ["run", "play"])
def test_a_signal_loses_no_output(command, name, tmp_path):
    outputs = {"run": ["--wav=a.wav", "--record=a.gif"], "play": ["--record-input=a.txt"]}[command]
    if command == "play":
        pytest.importorskip("pygame", reason="needs the extra 'play'")
    arguments = [*COMMAND, command, PROBE, "--frames=1000000", "--save-state=a.state", *outputs]
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    number = getattr(signal, name)
    with subprocess.Popen(
        arguments,
        cwd=tmp_path,
        env=environment,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # a runner may ignore it
    ) as process:
        try:
            assert b"ready" in process.stdout.readline()
            process.send_signal(number)
            assert process.wait(60) == 128 + number
        finally:
            process.kill()
    names = {path.name for path in tmp_path.iterdir()} - {"a.gif"}  # which may have no frame yet
    assert names == {"a.state", outputs[0].partition("=")[2]}


def test_a_full_disk_under_one_output_drops_no_other(cli):
    resource = pytest.importorskip("resource", reason="needs POSIX's limit on the size of files")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        result = cli(
            "run", PROBE, "--frames=200", "--wav=a.wav", "--record=a.gif", "--save-state=s"
        )
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (result.code, "error: a.wav: File too large" in result.err) == (2, True)
    assert (sorted(os.listdir()), State("s").frame_count) == (["a.gif", "s"], 200)  # noqa: PTH208


def test_a_replay_with_a_reset_has_all_of_its_sound(cli):
    Path("run.txt").write_text("30 reset\n60 end")
    assert cli("run", PROBE, "--input=run.txt", "--wav=a.wav").code == 0
    with wave.open("a.wav") as sound:
        assert 0.95 < sound.getnframes() / sound.getframerate() < 1.01
