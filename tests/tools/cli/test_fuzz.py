"""What is typed as an option is understood, or refused with a message."""

from argparse import ArgumentTypeError
from contextlib import suppress

from hypothesis import example, given
from hypothesis import strategies as st

from gbaemu import DEMO_ROM, GBA, GBAError
from gbaemu._base.dtypes import array_dtype, integer_type
from gbaemu._debugging.fault_list import Acceptance, FaultList
from gbaemu._tools.cli.conditions import parse_condition

WORDS = [
    *[
        "exec",
        "read",
        "write",
        "log",
        "swi",
        "fault",
        "scanline",
        "null",
        "score",
        "main",
        "main.c",
    ],
    *["u16", "d", "i", "3", "0x3000010", "9" * 30, "1.5", "Div"],
    *[":", ":", "==", "=", "-", "+", ">", "[", "]", ".", ",", "(", "*", " "],
]
texts = st.lists(st.sampled_from(WORDS) | st.text(max_size=1), max_size=6).map("".join)
DEMO = GBA(DEMO_ROM)


@given(texts)
def test_a_condition(text):
    with suppress(ArgumentTypeError, GBAError, ValueError):
        condition = parse_condition(text)
        DEMO.watch(condition.trigger).remove()
        assert condition.text == text


@given(texts)
def test_an_accepted_fault(text):
    with suppress(ValueError):
        assert not FaultList([Acceptance.parse(text)])


@given(texts)
@example(",")
def test_a_type(text):
    with suppress(TypeError, ValueError):
        assert array_dtype(text).itemsize
    try:
        found = integer_type(text)
    except ValueError:
        return
    assert integer_type(found.name) == integer_type(str(found)) == found
