"""The harness for guest programs, on its two examples."""

import pytest

from tests.roms import FOLDER, Guest, rom_bytes, run


def test_arguments_go_in_and_results_come_back():
    assert run("examples/in_c", "divide", -7, 2) == [-3 & 0xFFFFFFFF, -1 & 0xFFFFFFFF]


def test_variables_are_read_by_name():
    guest = Guest("examples/in_c", "wait_frames", 3)
    guest.run()
    assert guest["vblanks"] == 3


def test_code_is_copied_to_both_rams():
    assert run("examples/in_c", "code_in_ram") == [3, 7, 2, 8]


def test_assembly_runs_cycle_for_cycle():
    assert run("examples/in_assembly", "time_four_nops") == [4]


def test_a_program_that_never_finishes_fails_with_its_results():
    with pytest.raises(AssertionError, match=r"after 2 frames.*0xabc"):
        run("examples/in_c", "hang", max_frames=2)


@pytest.mark.parametrize("code", [None, "BPRE"])
def test_headers_have_a_valid_checksum_and_no_logo(code):
    rom = rom_bytes("examples/in_c", code=code)
    assert (sum(rom[0xA0:0xBE]) + 0x19) % 256 == 0
    assert not any(rom[0x04:0xA0])


def test_every_program_is_built_and_every_rom_has_its_source():
    def programs(pattern):
        return {p.with_suffix("") for p in FOLDER.glob(pattern) if p.parent.name != "runtime"}

    assert programs("*/*.[cS]") == programs("*/*.gba") == programs("*/*.sym")
