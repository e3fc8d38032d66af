"""No file is taken for one of another kind, or replaced by one."""

import gzip
import io
import tarfile

import pytest

from gbaemu import DEMO_ROM, GBA, Recording, RomError
from tests.support.machines import arm_program
from tests.support.probe import PROBE, probe

SAVE = b"HERO".ljust(0x8000, b"\xff")
FILES = {
    "rom": PROBE.read_bytes(),
    "state": bytes(probe().save_state()),
    "save": SAVE,
    "recording": b"gbaemu-recording 1\n5 A\n",
    "patch": b"PATCHEOF",
}
WRITERS = {
    "state": lambda gba, path: gba.save_state().save(path),
    "save": lambda gba, path: gba.cart.export_save(path),
    "recording": lambda gba, path: Recording([1]).save(path),
    "recorder": lambda gba, path: gba.record_input(path).close(),
    "screenshot": lambda gba, path: gba.screenshot(path),
    "frame": lambda gba, path: gba.capture().screenshot(path),
}


@pytest.mark.parametrize("old", FILES)
@pytest.mark.parametrize("new", WRITERS)
def test_a_file_is_replaced_only_by_its_own_kind(old, new, tmp_path):
    gba, path = probe(2, save=SAVE), tmp_path / "nameless"
    path.write_bytes(FILES[old])
    if new.replace("recorder", "recording") == old:
        WRITERS[new](gba, path)
        return
    with pytest.raises(FileExistsError, match="nameless: that would overwrite a"):
        WRITERS[new](gba, path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [FILES[old]]


@pytest.mark.parametrize(
    ("content", "read"),
    [
        (arm_program(0xE3A00001), GBA),
        (b"03000000 score", lambda path: probe(symbols=path)),
        (b"5 A", Recording.load),
        (bytes(0x4000), lambda path: probe(bios=path)),
    ],
    ids=["rom", "symbols", "recording", "bios"],
)
def test_an_input_that_shows_no_sign_of_its_kind_is_known_under_any_name(content, read, tmp_path):
    (tmp_path / "input").write_bytes(content)
    (tmp_path / "link.gif").hardlink_to(tmp_path / "input")
    read(tmp_path / "input")
    with pytest.raises(FileExistsError):
        probe().record_video(tmp_path / "link.gif")


def test_a_state_of_mgba_is_not_taken_for_a_picture(tmp_path):
    probe(2).screenshot(tmp_path / "game.png")
    (tmp_path / "game.png").rename(tmp_path / "game.ss1")
    with pytest.raises(FileExistsError, match="another emulator"):
        probe().save_state().save(tmp_path / "game.ss1")


def test_a_read_only_file_stays(tmp_path, monkeypatch):
    (tmp_path / "old.state").write_bytes(FILES["state"])
    monkeypatch.setattr("os.access", lambda path, _: path.is_dir())  # root may write anything
    with pytest.raises(PermissionError, match="read-only"):
        probe().save_state().save(tmp_path / "old.state")


def tar_of_a_rom():
    with io.BytesIO() as file:
        with tarfile.open(fileobj=file, mode="w") as archive:
            archive.add(DEMO_ROM, "demo.gba")
        return file.getvalue()


NOT_ROMS = {
    "HTML": b"\n<!DOCTYPE html><html><title>Not found</title></html>",
    "PNG": b"\x89PNG\r\n\x1a\n" + bytes(100),
    "tar archive": gzip.compress(tar_of_a_rom()),
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 4\n",
    "battery save": SAVE,
    "gbaemu state": FILES["state"],
    "input recording": FILES["recording"],
    "text file": b"404: Not Found. " * 20,
    "Game Boy Color": bytes(0x104) + bytes.fromhex("ceed6666cc0d") + bytes(0x8000),
}


@pytest.mark.parametrize("kind", NOT_ROMS)
def test_what_is_no_rom_is_named_whatever_its_name(kind, tmp_path):
    (tmp_path / "game.gba").write_bytes(NOT_ROMS[kind])
    for source in (tmp_path / "game.gba", NOT_ROMS[kind]):
        with pytest.raises(RomError, match=f"is .*{kind}.* not a ROM"):
            GBA(source)


def test_a_program_without_a_header_still_runs_at_the_size_of_a_save():
    gba = GBA(arm_program(0xE3A00007).ljust(0x8000, b"\0"))
    gba.step()
    assert gba.cpu.r0 == 7


def test_a_state_of_retroarch_is_not_replaced_by_one_of_ours(tmp_path):
    (tmp_path / "game.state").write_bytes(b"#RZIPv\1#" + bytes(50))
    with pytest.raises(FileExistsError, match="state of another emulator"):
        probe().save_state().save(tmp_path / "game.state")
