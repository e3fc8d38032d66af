"""One vocabulary of types, and values that never take in a symbol's neighbours."""

import numpy as np
import pytest

from gbaemu import DEMO_ROM, GBA, AddressError, Batch, Equals, Symbol

FREE = 0x02030000
DATA = bytes.fromhex("1234567801020384")
VALUES = {
    "u8": 0x12,
    "<u8": 0x12,
    "i8": 0x12,
    "u16": 0x3412,
    "u2": 0x3412,
    "u32": 0x78563412,
    ">u16": 0x1234,
    ">i32": 0x12345678,
    "u3": 0x563412,
    "d2": 3412,
    ">d3": 123456,
    ">n5": 24681,
}


@pytest.fixture
def gba():
    names = [Symbol("byte", FREE, 1), Symbol("pointer", FREE + 16, 4)]
    gba = GBA(DEMO_ROM, symbols={symbol.name: symbol for symbol in names})
    gba.mem.write(FREE, DATA)
    return gba


@pytest.mark.parametrize(("dtype", "value"), VALUES.items())
def test_a_type_means_the_same_everywhere(gba, dtype, value):
    assert Batch(gba, 2).read(FREE, dtype).tolist() == [value, value]
    assert FREE in gba.mem.scan(dtype).equal(value).addresses
    if dtype not in ("u3", ">d3", ">n5"):
        assert gba.run_until(Equals(FREE, value, dtype), max_frames=0).new == value
    if dtype not in ("u3", "d2", ">d3", ">n5"):
        assert gba.mem.view(FREE, dtype).tolist() == [value]


@pytest.mark.parametrize(
    "dtype",
    [
        [("u8", "u8"), ("b", "i16", (1,))],
        "u8, (1,)i16",
        {"names": ["u8", "b"], "formats": ["u8", ("i16", (1,))]},
        {"u8": ("u8", 0), "b": (("i16", (1,)), 1)},
    ],
)
def test_the_fields_of_a_structure_count_bits_too(gba, dtype):
    first, second = gba.mem.view(FREE, dtype)[0]
    assert (first, second.tolist()) == (0x12, [0x5634])


def test_64_bits_have_their_own_name(gba):
    for dtype in ("u64", "uint64", np.uint64):
        assert gba.mem.view(FREE, dtype)[0] == int.from_bytes(DATA, "little")


def test_digits_are_found_at_any_address(gba):
    gba.mem.write(FREE + 33, b"\x09\x08\x07\x06")
    scan = gba.mem.scan(">n4").equal(9876)
    gba.mem.write(FREE + 35, b"\x08\x00")
    assert scan.increased(by=4).addresses == [FREE + 33]


@pytest.mark.parametrize(
    "use",
    [
        lambda gba, name: gba.mem.u16[name],
        lambda gba, name: gba.mem.i32.__setitem__(name, 1),
        lambda gba, name: gba.mem.view(name, "u32"),
        lambda gba, name: gba.mem.write(name, np.array([3])),
        lambda gba, name: Batch(gba, 1).read(name, "u16"),
        lambda gba, name: gba.watch(Equals(name, 1, "u16")),
    ],
)
def test_a_value_wider_than_its_symbol_is_refused(gba, use):
    with pytest.raises(ValueError, match=r"'byte' has 1 byte.*'byte\+0'"):
        use(gba, "byte")
    assert gba.mem.read(FREE, 8) == DATA
    use(gba, "byte+0")


@pytest.mark.parametrize("pointer", [0, 0x100])
def test_a_null_pointer_does_not_lead_into_the_bios(gba, pointer):
    gba.mem.u32["pointer"] = pointer
    with pytest.raises(AddressError, match="the pointer at 0x02030010 is"):
        gba.mem.u8["[pointer]+4"]
    with pytest.raises(AddressError, match="null pointer"):
        Batch(gba, 1).read("[pointer]+4", "u8")


def test_an_offset_of_zero_is_no_null_pointer(gba):
    assert gba.mem.u8["byte+[pointer]"] == Batch(gba, 1).read("byte+[pointer]", "u8")[0] == 0x12


@pytest.mark.parametrize("flags", [np.array([1, 0, 1, 0], "u1"), [1, 0, 1, 0], np.uint8([1, 0])])
def test_flags_are_not_taken_for_the_indices_of_members(gba, flags):
    batch, start = Batch(gba, len(flags)), gba.save_state()
    batch.step("", 2)
    with pytest.raises(ValueError, match=r"astype\(bool\)"):
        batch.load_state(start, flags)
    batch.load_state(start, np.asarray(flags).astype(bool))
    assert [member.frame_count for member in batch] == [0 if flag else 2 for flag in flags]
