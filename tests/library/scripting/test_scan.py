"""Finding a variable by its changes."""

import pytest

from gbaemu import DEMO_ROM, GBA


def test_a_scan_finds_the_score_of_the_demo():
    gba = GBA(DEMO_ROM)
    gba.step(5)
    gba.press("START")
    scan = gba.mem.scan("u4")
    for _ in range(3):
        gba.step(20, render=False)
        scan.increased().equal(gba.mem.u32["score"])
    assert scan.addresses == [gba.symbols["score"].address]
    assert "(score)" in repr(scan)


@pytest.mark.parametrize(
    ("test", "arguments", "kept"),
    [
        ("equal", [-1], [0x03007FFE]),
        ("changed", [], [0x02000000, 0x0203FFFE, 0x03007FFE]),
        ("unchanged", [], [0x03000000]),
        ("increased", [], [0x02000000, 0x0203FFFE]),
        ("increased", [2], [0x0203FFFE]),
        ("decreased", [], [0x03007FFE]),
        ("decreased", [5], []),
    ],
)
def test_each_test_compares_with_the_one_before(test, arguments, kept):
    gba = GBA(DEMO_ROM)
    later = {0x02000000: 6, 0x0203FFFE: 7, 0x03000000: 5, 0x03007FFE: -1}
    scan = gba.mem.scan("i2")
    for address in later:
        gba.mem.i16[address] = 5
    scan.equal(5)
    for address, value in later.items():
        gba.mem.i16[address] = value
    assert getattr(scan, test)(*arguments).addresses == kept
    assert scan.values == [later[address] for address in kept]


def test_a_dtype_may_be_named_in_bits_as_mem_does():
    mem = GBA(DEMO_ROM).mem
    assert [len(mem.scan(dtype)) for dtype in ("u8", "u16", "u4")] == [0x48000, 0x24000, 0x12000]


def test_a_value_that_the_dtype_cannot_hold_is_refused():
    with pytest.raises(ValueError, match="255"):
        GBA(DEMO_ROM).mem.scan("u1").equal(300)


@pytest.mark.parametrize("dtype", ["u8", "u16", ">i32", "u3", "d2"])
def test_a_scan_names_its_type_as_it_was_given(dtype):
    assert repr(GBA(DEMO_ROM).mem.scan(dtype)).startswith(f"<Scan of {dtype}: ")
