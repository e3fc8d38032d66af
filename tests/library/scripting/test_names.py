"""Looking symbols up, and the expressions that work wherever an address does."""

import pytest

from gbaemu import DEMO_ROM, GBA, AddressError, Symbol, SymbolError, Symbols

SYMBOLS = Symbols(
    [
        Symbol("STACK_SIZE", 0x100),
        Symbol("__bss_start", 0x03000000),
        Symbol("player", 0x03000000, 16),
        Symbol("pointer", 0x03000020, 4),
        Symbol("counter", 0x03000030, 4),
        Symbol("counter", 0x03000040, 2),
        Symbol("main", 0x08000100, 0x40, thumb=True),
        Symbol("main_loop", 0x08000110),
        Symbol("operator+(int, int)", 0x08000200, 4),
        Symbol("label", 0x08000300),
    ]
)


@pytest.fixture
def gba():
    return GBA(DEMO_ROM, symbols=SYMBOLS)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        (0x03000000, ("player", 0)),
        (0x0300000F, ("player", 15)),
        (0x03000010, None),
        (0x08000110, ("main_loop", 0)),
        (0x08000112, ("main", 0x12)),
        (0x08000140, None),
        (0x08000400, ("label", 0x100)),
        (0x09000000, None),
        (0x104, None),
        (-1, None),
    ],
)
def test_at_finds_the_symbol_that_holds_an_address(address, expected):
    found = SYMBOLS.at(address)
    assert (found and (found[0].name, found[1])) == expected


def test_an_ambiguous_name_lists_candidates_that_work():
    with pytest.raises(SymbolError, match=r"'counter@03000030'.*'counter@03000040'"):
        SYMBOLS["counter"]
    assert SYMBOLS["counter@03000040"] == Symbol("counter", 0x03000040, 2)
    assert "counter" not in SYMBOLS
    assert len(dict(SYMBOLS)) == len(SYMBOLS) == 10


def test_a_symbol_that_is_listed_twice_is_not_ambiguous():
    symbols = Symbols([Symbol("f", 0x08000000, 8), Symbol("f", 0x08000000, thumb=True)])
    assert dict(symbols) == {"f": Symbol("f", 0x08000000, 8, thumb=True)}


@pytest.mark.parametrize("typed", ["gPlayerPraty", "gplayerparty", "PlayerParty", "xPlayerParty"])
@pytest.mark.parametrize("others", [3, 5000])
def test_an_unknown_name_suggests_near_ones(typed, others):
    names = [*(f"gPlayerField{i}" for i in range(others)), "gPlayerParty"]
    with pytest.raises(SymbolError, match="did you mean 'gPlayerParty'"):
        Symbols(Symbol(name, 0x02000000) for name in names)[typed]


def test_without_symbols_the_error_says_how_to_get_them():
    with pytest.raises(SymbolError, match="symbols="):
        GBA(DEMO_ROM, symbols=None).mem.u8["score"]


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("player", 0x03000000),
        (" player + 4 ", 0x03000004),
        ("pointer-0x10+1", 0x03000011),
        ("player+2*6", 0x0300000C),
        ("0x0300_0008", 0x03000008),
        ("[pointer]", 0x02000100),
        ("[pointer]+4", 0x02000104),
        ("4+[player+0x20]", 0x02000104),
        ("[[pointer]+8]-2", 0x020001FE),
        ("counter@03000040+1", 0x03000041),
        ("operator+(int, int)", 0x08000200),
        ("VCOUNT", 0x04000006),
        ("REG_BG2PA+2", 0x04000022),
    ],
)
def test_an_expression_stands_for_its_address(gba, text, address):
    gba.mem.u32["pointer"] = 0x02000100
    gba.mem.u32[0x02000108] = 0x02000200
    assert gba._address(text) == address


def test_a_pointer_is_followed_at_every_read(gba):
    gba.mem.ewram[:8] = range(8)
    for offset in (1, 5):
        gba.mem.u32["pointer"] = 0x02000000 + offset
        assert gba.mem.u8["[pointer]+1"] == offset + 1


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("", ValueError, "missing"),
        ("player+", ValueError, "missing"),
        ("[pointer", ValueError, "']' is missing"),
        ("player 4", ValueError, "out of place"),
        ("03000010", ValueError, "write 0x03000010"),
        ("player+1C", ValueError, "write 0x1C"),
        ("[pointer]+[pointer]", ValueError, "fixed offset"),
        ("[pointer]*2", ValueError, "multiplied"),
        ("[" * 100 + "pointer" + "]" * 100, ValueError, "more than 16 pointers"),
        ("player-0x4000000", AddressError, "outside"),
        ("playr+4", SymbolError, "'player'"),
    ],
)
def test_a_bad_expression_says_what_is_wrong(gba, text, error, message):
    with pytest.raises(error, match=message):
        gba.mem.u8[text]


def test_only_a_bare_name_has_a_size(gba):
    assert len(gba.mem.read("player")) == 16
    with pytest.raises(ValueError, match="size"):
        gba.mem.read("player+4")
