import pytest

import gbaemu
from tests.conformance.checks import run_case
from tests.conformance.corpus import CASES, read_expected

EXPECTED = read_expected()


@pytest.mark.parametrize(
    "case", [case for case in CASES if EXPECTED.get(case.name)], ids=lambda case: case.name
)
def test_no_result_falls(case, corpus):
    result = run_case(case, gbaemu.GBA(case.rom(corpus)))
    assert result.passes >= EXPECTED[case.name], result.text
