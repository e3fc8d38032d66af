import gzip
import hashlib
import struct
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbaemu import GBA, RomError
from gbaemu._cartridge import load_rom
from tests.library.cartridge import patch_writers
from tests.library.cartridge.images import (
    CARTRIDGE,
    EWRAM,
    MARK,
    MARK_ADDRESS,
    elf,
    program,
    zipped,
)

ROM, MULTIBOOT = program(CARTRIDGE), program(EWRAM)
FROM_A_MAC = {
    "My Game/": b"",
    "My Game/.DS_Store": b"\0\0\0\1Bud1",
    "My Game/README.txt": b"Have fun",
    "My Game/Pok\u00e9 game.GBA": ROM,
    "__MACOSX/My Game/._Pok\u00e9 game.GBA": b"\0\5\x16\7",
}
FILES = {
    "game.gba": ROM,
    "GAME.AGB": ROM,
    "padded.gba": ROM.ljust(1 << 19, b"\xff"),
    "odd size.gba": ROM + b"\1",
    "game.gba.gz": gzip.compress(ROM),
    "mac.ZIP": zipped(FROM_A_MAC),
    "stored.zip": zipped({"game.agb": ROM}, zipfile.ZIP_STORED),
    "build.zip": zipped({"game.elf": b"\x7fELF", "game.gba": ROM, "bios.bin": b"?"}),
    "game.elf": elf((CARTRIDGE, CARTRIDGE, ROM)),
    "elf.zip": zipped({"game.elf": elf((CARTRIDGE, CARTRIDGE, ROM))}),
    "boot.mb": MULTIBOOT,
    "boot_mb.gba": MULTIBOOT,
    "boot.elf": elf((EWRAM, EWRAM, MULTIBOOT)),
    "boot.zip": zipped({"boot.mb": MULTIBOOT}),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_runs_from_a_path_and_from_bytes(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    for source in (tmp_path / name, str(tmp_path / name), FILES[name], bytearray(FILES[name])):
        gba = GBA(source)
        gba.step()
        assert gba.mem.u32[MARK_ADDRESS] == MARK
        assert (gba.cart.title, gba.cart.multiboot) == ("TINY", name.startswith("boot"))
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_the_identity_is_that_of_the_unpacked_and_patched_rom():
    hack = program(CARTRIDGE, title=b"HACK", code=b"BPEE")
    cart = GBA(gzip.compress(ROM), patches=[patch_writers.bps(ROM, hack)]).cart
    assert (cart.title, cart.code, cart.save_type) == ("HACK", "BPEE", "flash128")
    assert (cart.sha1, cart.size) == (hashlib.sha1(hack).hexdigest(), len(hack))


def test_the_header_is_read_as_gbatek_lays_it_out():
    fields = b"POKEMON EMERBPEE01\x96".ljust(0x1C, b"\0") + b"\0\x72\0\0"
    cart = GBA(ROM[:0xA0] + fields).cart
    assert (cart.title, cart.code, cart.maker, cart.version) == ("POKEMON EMER", "BPEE", "01", 0)
    assert cart.checksum_ok
    assert not GBA(ROM).cart.checksum_ok


def test_a_title_cannot_command_a_terminal():
    assert GBA(program(CARTRIDGE, title=b"\x1b[2J\x9b\n")).cart.title == "?[2J??"


def test_a_rom_shorter_than_a_header_runs():
    gba = GBA(struct.pack("<2I", 0xE3A0002A, 0xEAFFFFFE))  # mov r0, #42; b .
    gba.step()
    assert (gba.cpu.r0, gba.cart.title, gba.cart.code) == (42, "", "")


def test_pointers_into_ewram_do_not_make_a_cartridge_multiboot():
    pointers = struct.pack("<64I", *range(EWRAM + 0xC0, EWRAM + 0x1C0, 4))
    assert not load_rom(ROM + pointers).multiboot
    # Nor does loading one, in code that has no need of pointers into the ROM.
    plain_header = MULTIBOOT[:0xC0] + MULTIBOOT[0xE0:]
    assert not load_rom(plain_header + pointers).multiboot


def test_a_jump_into_its_own_image_in_ewram_shows_multiboot():
    jump = struct.pack("<3I", 0xE51FF004, EWRAM + 0xC8, 0xEAFFFFFE)  # ldr pc, =next; next: b .
    assert load_rom(ROM[:0xC0] + jump).multiboot


def test_the_suffix_mb_says_multiboot_where_the_code_does_not(tmp_path):
    (tmp_path / "GAME.MB").write_bytes(ROM[:0xC0])
    assert load_rom(tmp_path / "GAME.MB").multiboot
    (tmp_path / "GAME.MB").write_bytes(bytes(0x40001))
    with pytest.raises(RomError, match="256 KiB"):
        load_rom(tmp_path / "GAME.MB")


def test_elf_segments_lie_at_their_load_addresses():
    file = elf(
        (CARTRIDGE + 8, 0x03000000, b"data"), (CARTRIDGE, CARTRIDGE, b"code"), (EWRAM, EWRAM, b"")
    )
    assert load_rom(file).data == b"code\0\0\0\0data"


REFUSED = {
    "is empty": b"",
    "ROM is empty": zipped({"game.gba": b""}),
    r"several ROMs: 'a\.gba', 'b/c\.AGB'": zipped({"a.gba": ROM, "b/c.AGB": ROM, "d.txt": b""}),
    r"holds no \.gba.*'game\.nes'": zipped({"game.nes": b"NES"}),
    "it has none": zipped({}),
    "cannot be unpacked": zipped({"game.gba": ROM})[:-30],
    "cut short": gzip.compress(ROM)[:-9] + b"\xff",
    "other than Deflate": zipped({"game.gba": ROM}, zipfile.ZIP_BZIP2),
    "is a patch": patch_writers.ips(ROM, MULTIBOOT),
    "7-Zip archive": b"7z\xbc\xaf\x27\x1c\0\4",
    "EM_X86_64": elf((CARTRIDGE, CARTRIDGE, ROM), machine=62),
    "nothing to load": elf(),
    "at 0x00008000": elf((0x8000, 0x8000, ROM)),
    "at 0x09FFFFFF": elf((0x09FFFFFF, 0, ROM)),
    "two segments": elf((CARTRIDGE, 0, ROM), (CARTRIDGE + 4, 0, ROM)),
    "is cut short": elf((CARTRIDGE, CARTRIDGE, ROM))[:-1],
    "damaged ELF": b"\x7fELF\1\1\1",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_file_without_a_usable_rom_says_why(message):
    with pytest.raises(RomError, match=message):
        load_rom(REFUSED[message])


def test_a_missing_or_mistyped_rom_is_a_plain_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        load_rom(tmp_path / "absent.gba")
    with pytest.raises(TypeError, match="path or bytes, not int"):
        load_rom(5)


@given(
    name=st.sampled_from(["game.gba.gz", "mac.ZIP", "stored.zip", "game.elf", "boot_mb.gba"]),
    edits=st.lists(st.tuples(st.integers(0, 2000), st.binary(min_size=1, max_size=4)), max_size=6),
)
def test_a_damaged_file_gives_a_rom_or_a_rom_error(name, edits):
    file = bytearray(FILES[name])
    for position, data in edits:
        start = position % len(file)
        file[start : start + len(data)] = data
    with suppress(RomError):
        assert 0 < len(load_rom(file).data) <= 32 << 20
