"""What the ARM7TDMI does where its manual gives no answer."""

import pytest

from tests.core.hardware.harness import measure

LARGEST, SMALLEST = 0x7FFFFFFF, -0x80000000


@pytest.mark.parametrize(
    ("multiplicand", "multiplier", "signed", "unsigned"),
    [
        (1, 1, 0, 0),
        (-1, -1, 0, 1),
        (0, LARGEST, 0, 0),
        (1, LARGEST, 0, 0),
        (-1, LARGEST, 1, 1),
        (LARGEST, LARGEST, 0, 0),
        (SMALLEST, LARGEST, 1, 1),
        (SMALLEST + 1, LARGEST, 1, 1),
        (0, SMALLEST, 1, 0),
        (1, SMALLEST, 1, 0),
        (-1, SMALLEST, 0, 1),
        (LARGEST, SMALLEST, 1, 0),
        (SMALLEST, SMALLEST, 0, 1),
        (SMALLEST + 1, SMALLEST, 0, 1),
    ],
)
@pytest.mark.parametrize("before", [0, 1])
def test_a_multiplication_leaves_its_adders_carry(
    multiplicand, multiplier, signed, unsigned, before
):
    """The flags are those of the mGBA suite's long multiplications."""
    assert measure("cpu", "smull_carry", multiplicand, multiplier, before) == [signed]
    assert measure("cpu", "umull_carry", multiplicand, multiplier, before) == [unsigned]


def test_the_instruction_after_a_user_bank_load_reads_both_banks_at_once():
    """alyosha's LDM tests."""
    assert measure("cpu", "read_after_user_load", 0x1100, 0x0011) == [0x1111, 0x1100]
