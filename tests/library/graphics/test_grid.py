"""The screen as tiles and text, tables, and text in memory."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbaemu import DEMO_ROM, GBA, TableError
from gbaemu._base.tables import parse_table

SPIN = bytes.fromhex("feffffea") * 64  # b .
MAP = 0x0600F800
EWRAM = 0x02000000


@pytest.fixture
def gba():
    gba = GBA(SPIN)
    gba.io.DISPCNT, gba.io.BG0CNT = 0x0100, 31 << 8
    gba.step(2)
    return gba


@pytest.mark.parametrize("size", range(4))
@pytest.mark.parametrize(("left", "top"), [(0, 0), (3, 4), (4, 3), (300, 500)])
def test_a_cell_has_the_entry_under_its_middle(gba, size, left, top):
    entries = np.random.default_rng(size).integers(1 << 16, size=(4, 32, 32), dtype=np.uint16)
    gba.mem.write(0x0600E000, entries)
    gba.io.BG0CNT, gba.io.BG0HOFS, gba.io.BG0VOFS = 28 << 8 | size << 14, left, top
    a, b, c, d = entries
    whole = np.block([[[a]], [[a, b]], [[a], [b]], [[a, b], [c, d]]][size])
    expected = np.tile(whole, (4, 4))[(top + 4) // 8 :, (left + 4) // 8 :][:20, :30]
    grid, frame_count = gba.tile_grid("bg0"), gba.frame_count
    joined = (
        grid["tile"] | grid["hflip"] << 10 | grid["vflip"] << 11 | grid["bank"].astype(int) << 12
    )
    assert (joined == expected).all()
    assert gba.frame_count == frame_count
    assert (gba.capture().tile_grid("bg0") == grid).all()


def test_an_affine_layer_ends_where_its_map_does(gba):
    gba.io.DISPCNT, gba.io.BG2CNT = 0x0402, 31 << 8
    gba.mem.write(MAP, bytes(range(256)))
    tiles = gba.tile_grid("bg2")["tile"]
    assert (tiles[:16, :16].ravel() == range(256)).all()
    assert (tiles[16:] == -1).all()
    assert (gba.tile_grid("bg0")["tile"] == -1).all()


def test_a_pattern_follows_the_pixels_and_not_the_slot(gba):
    for tile, pixels in {1: b"\x12" * 32, 2: b"\x21" * 32, 700: b"\x12" * 32}.items():
        gba.mem.write(0x06000000 + 32 * tile, pixels)
    gba.mem.write(MAP + 64, np.array([1, 2, 700 | 0x3400], np.uint16))
    first, second, third = gba.tile_grid("bg0")["pattern"][1, :3]
    assert first == third != second
    assert gba.text("bg0", {first: "O", 2: "H"}) == "\nOHO" + "\n" * 18
    assert gba.capture().text("bg0", {2: "H"}, unknown=".").split()[1].startswith(".H.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_file_decodes_strings(gba, tmp_path, encoding):
    path = tmp_path / "game.tbl"
    path.write_bytes(
        "# font\r\n00= \r\nbb=A\r\nBB01=é\r\n35==\r\n*FE\r\n/FF=<end>\r\n".encode(encoding)
    )
    gba.mem.write(EWRAM, bytes.fromhex("bb00bb0135fe7fffbb"))
    assert gba.mem.string(EWRAM, path) == "A é=\n<7F>"
    assert gba.mem.string(EWRAM, {0xBB: "A"}) == "A"
    assert gba.mem.string(EWRAM, path, size=2) == "A "


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"41=A\nB=", None),
        (b"41=A\nhello", "line 2: expected an entry"),
        (b"41=A\n41=B", "both 'A' and 'B'"),
        ("41=あ".encode("shift-jis"), "UTF-8"),
        (b"", "no entries"),
    ],
)
def test_a_damaged_table_names_its_line(gba, tmp_path, content, message):
    (path := tmp_path / "bad.tbl").write_bytes(content)
    if message is None:
        assert gba.text("bg0", path) == "\n" * 19
        return
    with pytest.raises(TableError, match=message):
        gba.text("bg0", path)


@given(st.text("01aF=/*$#\r\n x\\né"), st.binary(max_size=20))
def test_any_text_is_a_table_or_an_error(text, data):
    try:
        table = parse_table(text, "t")
    except TableError:
        return
    assert isinstance(table.decode(data), str)


@given(st.dictionaries(st.integers(1, 254), st.text("ab =#", min_size=1), min_size=1))
def test_a_written_table_reads_back(texts):
    table = parse_table("\n".join(f"{code:02X}={text}" for code, text in texts.items()), "t")
    assert table.decode(bytes(texts) + b"\0x") == "".join(texts.values())


def test_find_looks_in_ram_and_rom():
    gba = GBA(DEMO_ROM)
    title = gba.mem.read(0x080000A0, 12)
    gba.mem.write(0x03000101, title)
    assert gba.mem.find(title)[:2] == [0x03000101, 0x080000A0]
    assert gba.mem.string(0x03000101) == gba.cart.title
    with pytest.raises(ValueError, match="more than 100,000"):
        gba.mem.find(b"\0")
