"""No file or expression gives anything but the right symbols or a clear error."""

import io
import pickle
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from gbaemu import GBA, AddressError, Symbol, SymbolError, Symbols
from gbaemu._symbols import parse_address
from gbaemu._symbols.elf import read_elf
from gbaemu._symbols.load import read_symbol_text
from gbaemu._symbols.rows import SymbolFileError
from tests.library.scripting.test_symbol_files import FILES, TEXT_FILES
from tests.support.machines import arm_program

ELF = (FILES / "game.elf").read_bytes()
LINES = [(FILES / name).read_text().splitlines() for name in TEXT_FILES]
PIECES = [
    *[
        "0x",
        "08000001",
        "ffffffff",
        "100000000",
        "T",
        "g",
        "U",
        ".thumb",
        ".byt:4",
        "$t",
        ",",
        ";",
        ":",
        "=",
        "(",
        "@",
        "_Z",
        "_ZN",
        "3foo",
        "E",
        ".0",
    ],
    *(" ", "\t", "\n", "\r", " " * 16, ".text.f", "a@08000001"),
]
scraps = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join)
names = st.from_regex(r"[A-Za-z_][A-Za-z0-9_]{0,12}", fullmatch=True)
words = st.integers(0, 0xFFFFFFFF)


def check_table(rows):
    symbols = Symbols._of_rows(rows)
    for key, symbol in symbols.items():
        assert 0 <= symbol.address <= 0xFFFFFFFF
        assert symbol.size >= 0
        assert parse_address(symbols, key).base == symbol.address
        if found := symbols.at(symbol.address + 1):
            assert found[0].address + found[1] == symbol.address + 1
    assert "no such name\n" not in symbols
    assert pickle.loads(pickle.dumps(symbols)) == symbols


@given(st.sampled_from(LINES), st.data())
def test_damaged_text_is_read_or_refused(lines, data):
    start = data.draw(st.integers(0, len(lines) - 1))
    text = "\n".join(lines[start : start + data.draw(st.integers(0, 30))])
    for _ in range(data.draw(st.integers(0, 4))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(scraps) + text[at + data.draw(st.integers(0, 12)) :]
    with suppress(SymbolFileError):
        check_table(read_symbol_text(text))


@given(
    st.lists(st.tuples(st.integers(4, len(ELF)), st.binary(min_size=1, max_size=4)), max_size=6),
    st.just(len(ELF)) | st.integers(0, len(ELF)),
)
def test_a_damaged_elf_is_read_or_refused(edits, length):
    elf = bytearray(ELF)
    for at, data in edits:
        elf[at : at + len(data)] = data
    with suppress(SymbolFileError):
        check_table(read_elf(io.BytesIO(elf[:length])))


@given(
    st.dictionaries(names, st.tuples(words, words), min_size=1),
    st.sampled_from(
        [
            "{address:08x} {size:08x} B {name}",
            "{address:016x} {size:016x} r {name}",
            "{address:08x} g {size:08x} {name}",
            "{address:08x} l     O .bss\t{size:08x} {name}",
            "{address:08X} {name},{size:08X}",
        ]
    ),
)
def test_a_written_listing_reads_back(table, form):
    text = "\n".join(form.format(name=n, address=a, size=s) for n, (a, s) in table.items())
    assert {row[0]: row[1:3] for row in read_symbol_text(text)} == table


@given(st.dictionaries(names | scraps, st.tuples(words, st.integers(0, 0xFFFF)), min_size=1))
def test_any_name_is_refused_or_saved_as_it_is(table):
    symbols = Symbols([Symbol("first", 0x02000000)])
    for name, (address, size) in table.items():
        with suppress(ValueError):
            symbols[name] = Symbol(name, address, size)
    with tempfile.TemporaryDirectory() as folder:
        symbols.save(path := Path(folder, "saved.sym"))
        loaded = GBA(arm_program(), symbols=path).symbols
    assert {name: (s.address, s.size) for name, s in loaded.items()} == {
        name: (s.address, s.size) for name, s in symbols.items()
    }


@given(
    st.lists(
        st.tuples(st.integers(0, 60), st.integers(1, 30)), max_size=8, unique_by=lambda s: s[0]
    ),
    st.integers(0, 100),
)
def test_at_finds_a_symbol_whenever_one_holds_the_address(spans, offset):
    base = 0x02000000
    symbols = Symbols(Symbol(f"s{start}", base + start, size) for start, size in spans)
    holders = [f"s{start}" for start, size in spans if start <= offset < start + size]
    found = symbols.at(base + offset)
    assert found[0].name in holders if holders else found is None


@given(st.lists(st.sampled_from([*"[]+-* 07", "hp", "0x", "FF", "IE"]) | st.text(max_size=2)))
def test_any_expression_is_an_address_or_refused(tokens):
    with suppress(SymbolError, AddressError, ValueError):
        address = parse_address(Symbols([Symbol("hp", 0x02000000)]), "".join(tokens))
        assert 0 <= address.resolve(lambda at: at ^ 0x55) <= 0xFFFFFFFF
