"""Each kind of symbol file, as real tools write it and as people save it."""

import copy
import gzip
import os
import pickle
import shutil
import struct
from pathlib import Path

import pytest

from gbaemu import DEMO_ROM, GBA, Symbol, SymbolError
from gbaemu._symbols import load_symbols, rows

FILES = Path(__file__).parent / "symbol_files"
TEXT_FILES = [
    "game.map",
    "nm.txt",
    "nm-sized.txt",
    "nm-of-the-host.txt",
    "objdump.txt",
    "pret.sym",
    "nocash.sym",
]
ROM = GBA(FILES / "game.elf").mem.rom.tobytes()
# From `readelf --syms game.elf`.
ADDRESSES = {
    "hp": 0x08000100,
    "player": 0x03000008,
    "score": 0x03000010,
    "a_static_function_with_a_long_name": 0x08000000,
    "arm_function": 0x08000010,
    "start": 0x0800002C,
    "twice": 0x0800005C,
    "greeting": 0x08000080,
}
SIZES = {"hp": 2, "player": 8, "score": 4, "greeting": 6}  # from game.c


def load(source):
    return load_symbols(source)


@pytest.fixture
def load_text(tmp_path):
    def load_text(content):
        path = tmp_path / "typed.sym"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path)

    return load_text


@pytest.mark.parametrize("name", ["game.elf", *TEXT_FILES])
def test_every_kind_gives_the_same_addresses_and_the_sizes_that_it_has(name):
    symbols = load(FILES / name)
    assert {name: symbols[name].address for name in ADDRESSES} == ADDRESSES
    if name != "nm.txt":
        assert {name: symbols[name].size for name in SIZES} == SIZES
    assert not [name for name in symbols if name.startswith(("$", ".thumb", ".byt", "0"))]


@pytest.mark.parametrize("name", ["game.elf", "nm-of-the-host.txt", "nocash.sym"])
def test_thumb_is_told_from_arm_and_data_where_the_file_says(name):
    symbols = load(FILES / name)
    thumb = [symbols[name].thumb for name in ("start", "twice", "arm_function", "greeting")]
    assert thumb == [True, True, False, False]


@pytest.mark.parametrize("name", ["game.map", "nm.txt", "pret.sym"])
def test_thumb_is_left_open_where_the_file_does_not_say(name):
    assert load(FILES / name)["start"].thumb is None


@pytest.mark.parametrize("name", ["game.elf", "game.map", "nm-sized.txt", "pret.sym"])
def test_renamed_symbols_are_found_by_their_names_in_the_source(name):
    symbols = load(FILES / name)
    found = [symbols[name].address for name in ("world::gravity", "world::fall", "calls")]
    assert found == [0x08000104, 0x0800004C, 0x03000000]


@pytest.mark.parametrize("name", TEXT_FILES)
@pytest.mark.parametrize(
    ("encoding", "line_end", "last"),
    [
        ("utf-8-sig", "\r\n", ""),  # Notepad
        ("utf-16", "\r\n", ""),  # `nm game.elf > game.sym` in PowerShell
        ("ascii", "\r\n", "\x1a"),  # armips
        ("ascii", "\r", ""),
        ("ascii", "  \n\n", ""),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(name, encoding, line_end, last, load_text):
    text = (FILES / name).read_text().replace("\n", line_end) + last
    assert load_text(text.encode(encoding)) == load(FILES / name)


def test_a_typed_file_may_have_comments_prefixes_and_tabs(load_text):
    text = (
        "# Variabl\xe9s\n0x3000010\tscore  ; points\n  3000014 lives # three\n03000018 b // why\n"
    )
    symbols = load_text(text.encode("cp1252"))
    assert {name: symbol.address for name, symbol in symbols.items()} == {
        "score": 0x03000010,
        "lives": 0x03000014,
        "b": 0x03000018,
    }


def test_nm_lines_without_a_place_in_memory_are_passed_over(load_text):
    text = "\ngame.elf:\n         U puts\n         w hook\n08000000 T main\tsrc/main.c:3\n"
    assert list(load_text(text)) == ["main"]


def test_hidden_symbols_keep_objdumps_form_in_prets_files(load_text):
    symbols = load_text(
        "08000000 g 00000004 a\n08000010 g     F lib_text\t00000006 .hidden __div0\n"
    )
    assert symbols["__div0"] == Symbol("__div0", 0x08000010, 6)


def test_bytes_among_the_code_keep_their_odd_address(load_text):
    text = (FILES / "nm.txt").read_text() + "08000087 T a_byte\n"
    assert load_text(text)["a_byte"].address == 0x08000087
    assert load_text("08000001 g 00000000 Script\n")["Script"].address == 0x08000001


def test_a_map_in_another_language_has_assignments_and_sizes_from_the_neighbours(load_text):
    symbols = load_text(
        "Sections d'entrée éliminées\n"
        " .text.unused   0x00000000       0x10 main.o\n"
        ".bss            0x0000000003000000       0x10\n"
        "                0x0000000003007f00                __sp = (__top - 0x100)\n"
        "                0x0000000003000000                . = ALIGN (0x4)\n"
        "                [!provide]                        PROVIDE (end = .)\n"
        " COMMON         0x0000000003000000        0x6 C:\\My Games\\main.o\n"
        "                0x0000000003000004                second\n"
        "                0x0000000003000000                first\n"
    )
    assert {name: (s.address, s.size) for name, s in symbols.items()} == {
        "__sp": (0x03007F00, 0),
        "first": (0x03000000, 4),
        "second": (0x03000004, 2),
    }


def patched_elf(offset, data):
    elf = bytearray((FILES / "game.elf").read_bytes())
    elf[offset : offset + len(data)] = data
    return bytes(elf)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("03000000 a\n\nscore = 0x03000010\n", "line 3 is 'score = 0x03000010'"),
        ("03000000 two words\n", "line 1"),
        ("103000000 too_far\n", "line 1"),
        ("00:4000 GameBoyLabel\n", "line 1"),
        ("; only a comment\n", "no symbols"),
        pytest.param("03000000 " + "x" * 70_000, "a line of more than", id="long"),
        pytest.param(ROM, "neither an ELF file nor text", id="rom"),
        pytest.param((FILES / "game.elf").read_bytes()[:300], "damaged", id="truncated"),
        pytest.param(patched_elf(16, struct.pack("<H", 1)), "object file", id="object"),
        pytest.param(patched_elf(18, struct.pack("<H", 3)), "EM_386", id="x86"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(content, message, load_text):
    with pytest.raises(ValueError, match=rf"typed\.sym.*{message}"):
        load_text(content)


def test_there_is_a_limit_to_the_number_of_symbols(monkeypatch):
    monkeypatch.setattr(rows, "SYMBOL_LIMIT", 5)
    for name in ("game.elf", "game.map", "nm.txt"):
        with pytest.raises(ValueError, match="limit of 5"):
            load(FILES / name)


# ---- Through GBA ----


@pytest.mark.parametrize(
    ("rom", "beside", "source"),
    [
        ("game.gba", "game.elf", "game.elf"),
        ("game.gba", "GAME.SYM", "nocash.sym"),
        ("game.v1.gba", "game.v1.map", "game.map"),
        ("game.gba", "game.gba.sym", "pret.sym"),
        ("game.gba.gz", "game.sym", "nm.txt"),
    ],
)
def test_a_file_beside_the_rom_is_found(rom, beside, source, tmp_path):
    (tmp_path / rom).write_bytes(gzip.compress(ROM) if rom.endswith(".gz") else ROM)
    shutil.copy(FILES / source, tmp_path / beside)
    assert GBA(tmp_path / rom).symbols == load(FILES / source)
    assert len(GBA(tmp_path / rom, symbols=None).symbols) == 0


def test_an_unreadable_file_beside_the_rom_is_reported_only_when_a_name_is_used(tmp_path):
    (tmp_path / "game.gba").write_bytes(ROM)
    (tmp_path / "game.map").write_bytes(bytes(64))  # a tile map
    gba = GBA(tmp_path / "game.gba")
    with pytest.raises(SymbolError, match=r"game\.map: it is neither"):
        gba.mem.u8["hp"]


def another_build(tmp_path):
    """A ROM with one instruction changed, and beside it the ELF file of the build before."""
    (tmp_path / "game.gba").write_bytes(ROM[:0x100] + b"\x77" + ROM[0x101:])
    shutil.copy(FILES / "game.elf", tmp_path)
    return tmp_path / "game.gba"


def test_the_elf_of_another_build_is_used_only_when_it_is_asked_for(tmp_path):
    rom = another_build(tmp_path)
    with pytest.raises(SymbolError, match=r"game\.elf is of another build.*at 0x08000100"):
        GBA(rom).mem.u8["hp"]
    assert "hp" in GBA(rom, symbols=tmp_path / "game.elf").symbols


def test_a_fresh_listing_wins_over_a_stale_elf(tmp_path):
    rom = another_build(tmp_path)
    (tmp_path / "game.sym").write_text("03000040 score")
    assert GBA(rom).symbols["score"].address == 0x03000040


def test_the_map_that_was_linked_with_a_stale_elf_is_stale_too(tmp_path):
    rom = another_build(tmp_path)
    shutil.copy(FILES / "game.map", tmp_path)
    assert "score" in GBA(rom).symbols
    for name in ("game.elf", "game.map"):
        os.utime(tmp_path / name, (0, rom.stat().st_mtime - 60))
    with pytest.raises(SymbolError, match=r"game\.map is of another build"):
        GBA(rom).mem.u8["score"]


@pytest.mark.parametrize(
    ("rom", "patches"),
    [
        (ROM[:0xA0] + b"FIXED HEADER" + ROM[0xAC:], []),
        (ROM + b"an appended file system", []),
        (ROM.rstrip(b"\0"), []),
        (ROM, [b"PATCH\0\1\0\0\1\x77EOF"]),
    ],
    ids=["header", "appended", "trimmed", "patched"],
)
def test_an_elf_still_fits_after_what_tools_do_to_a_rom(rom, patches, tmp_path):
    another_build(tmp_path).write_bytes(rom)
    assert "hp" in GBA(tmp_path / "game.gba", patches=patches).symbols


def test_too_many_symbols_are_refused_before_any_line_is_parsed(monkeypatch, load_text):
    monkeypatch.setattr(rows, "SYMBOL_LIMIT", 5)
    with pytest.raises(ValueError, match="limit of 5"):
        load_text(b"a bad line\n" + b"03000000 name\n" * 6)
    assert len(load_text(b"; comment\n" * 9 + b"03000000 name\n" * 5)) == 1


def test_a_rom_that_is_an_elf_brings_its_own_symbols():
    gba = GBA((FILES / "game.elf").read_bytes())
    assert gba.mem.read("greeting") == b"hello\0"


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(FileNotFoundError):
        GBA(ROM, symbols=tmp_path / "missing.sym")
    with pytest.raises(TypeError, match="symbols must be"):
        GBA(ROM, symbols=5)


def test_names_can_be_added_to_a_running_machine():
    gba = GBA(DEMO_ROM)
    gba.symbols = [gba.symbols, {"spare": 0x02030000, "word": Symbol("word", 0x02030000, 4)}]
    gba.mem.u8["spare"] = 7
    assert gba.mem.read("word") == b"\7\0\0\0"
    assert "score" in gba.symbols


@pytest.mark.parametrize(
    "clone", [GBA.copy, copy.deepcopy, lambda gba: pickle.loads(pickle.dumps(gba))]
)
def test_symbols_survive_copies_and_pickles(clone):
    gba = GBA(ROM, symbols=FILES / "nm-sized.txt")
    twin = clone(gba)
    assert twin.symbols == gba.symbols
    with pytest.raises(SymbolError, match="2 symbols"):
        twin.symbols["counter"]
