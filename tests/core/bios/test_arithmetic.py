"""Div, Sqrt, ArcTan and the affine calls, over random inputs of every magnitude."""

import math
import random
import struct

import pytest

from tests.core.bios.calls import EWRAM, IWRAM, RETURN_ADDRESS, Call, Caller, signed, unsigned

EDGES = [0, 1, -1, 2, 3, 4, 0x3FFF, 0x4000, -0x4000, 0xFFFF, 2**31 - 1, -(2**31)]


def numbers(seed, count=250):
    rng = random.Random(seed)
    return [signed(rng.getrandbits(32)) >> rng.randrange(32) for _ in range(count)]


def truncated_quotient(number, divisor):
    return abs(number) // abs(divisor) * (-1 if (number < 0) != (divisor < 0) else 1)


def arc_tan(tangent):
    """The result, r1 and r3, in 32-bit arithmetic."""
    square = -(signed(tangent * tangent) >> 14)
    total = 0xA9
    for coefficient in (0x390, 0x91C, 0xFB6, 0x16AA, 0x2081, 0x3651, 0xA2F9):
        total = (signed(total * square) >> 14) + coefficient
    return unsigned(signed(total * tangent) >> 16), unsigned(square), unsigned(total)


@pytest.mark.parametrize("call", [Call.DIV, Call.DIV_ARM])
@pytest.mark.parametrize(
    "pairs",
    [[(n, d) for n in EDGES for d in EDGES], list(zip(numbers(1), numbers(2), strict=True))],
    ids=["edges", "random"],
)
def test_division_rounds_towards_zero(call, pairs):
    pairs = [(number, divisor) for number, divisor in pairs if divisor]
    calls = [(call, *(pair if call == Call.DIV else pair[::-1])) for pair in pairs]
    for (number, divisor), out in zip(pairs, Caller().call_each(calls), strict=True):
        quotient = truncated_quotient(number, divisor)
        assert out[:3] == (unsigned(quotient), unsigned(number - quotient * divisor), abs(quotient))


def test_square_root_rounds_down():
    squares = [n * n + step for n in (1, 2, 3, 255, 256, 46341, 65535) for step in (-1, 0, 1)]
    inputs = [unsigned(n) for n in EDGES + squares + numbers(3)]
    outcomes = Caller().call_each([(Call.SQRT, n) for n in inputs])
    assert [out.r0 for out in outcomes] == [math.isqrt(n) for n in inputs]


def test_arc_tan_is_close_to_the_true_angle_within_an_eighth_of_a_turn():
    inputs = range(-0x4000, 0x4001, 128)
    outcomes = Caller().call_each([(Call.ARC_TAN, n) for n in inputs])
    for tangent, out in zip(inputs, outcomes, strict=True):
        exact = math.atan(tangent / 0x4000) / math.tau * 0x10000
        assert signed(out.r0) == pytest.approx(exact, abs=2)


def test_arc_tan_overflows_like_its_polynomial():
    assert arc_tan(0xC000) == (0xFFFFC360, 0x1C000, 0x10480)  # the mGBA suite's figures
    inputs = EDGES + numbers(4)
    outcomes = Caller().call_each([(Call.ARC_TAN, n) for n in inputs])
    assert [out[:3] for out in outcomes] == [arc_tan(n) for n in inputs]


def test_arc_tan2_gives_the_angle_in_every_octant_and_on_their_borders():
    rng = random.Random(5)
    points = [(x, y) for x in (-300, 0, 300) for y in (-300, 0, 300)]
    points += [(rng.randint(-0x8000, 0x7FFF), rng.randint(-0x8000, 0x7FFF)) for _ in range(250)]
    outcomes = Caller().call_each([(Call.ARC_TAN2, *point) for point in points])
    for (x, y), out in zip(points, outcomes, strict=True):
        exact = round(math.atan2(y, x) / math.tau * 0x10000)
        assert abs(signed(out.r0 - exact, 16)) <= 2
        assert (out.r0 >> 16, out.r3) == (0, RETURN_ADDRESS)


def matrix(x_scale, y_scale, angle):
    turn = (angle >> 8) * math.tau / 256
    sine, cosine = int(math.sin(turn) * 0x4000), int(math.cos(turn) * 0x4000)
    return (
        x_scale * cosine >> 14,
        -(x_scale * sine >> 14),
        y_scale * sine >> 14,
        y_scale * cosine >> 14,
    )


def transforms():
    """Random scales at each of the 256 angles."""
    rng = random.Random(6)
    return [
        (rng.randint(-0x8000, 0x7FFF), rng.randint(-0x400, 0x400), step << 8 | rng.getrandbits(8))
        for step in range(256)
    ]


@pytest.mark.parametrize("stride", [2, 8])
def test_obj_affine_set_writes_each_matrix_at_the_stride(stride):
    sources = transforms()
    caller = Caller({IWRAM: b"".join(struct.pack("<hhH2x", *source) for source in sources)})
    caller.call(Call.OBJ_AFFINE_SET, IWRAM, EWRAM, len(sources), stride)
    values = [value for source in sources for value in matrix(*source)]
    expected = b"".join(struct.pack("<h", signed(v, 16)).ljust(stride, b"\0") for v in values)
    assert caller.read(EWRAM, len(expected) + 8) == expected + bytes(8)


def test_bg_affine_set_puts_the_texture_centre_at_the_screen_centre():
    rng = random.Random(7)
    sources, expected = b"", b""
    for transform in transforms():
        u, v = rng.getrandbits(28), rng.getrandbits(28)
        x, y = rng.randint(-500, 500), rng.randint(-500, 500)
        pa, pb, pc, pd = matrix(*transform)
        sources += struct.pack("<iihhhhH2x", u, v, x, y, *transform)
        expected += struct.pack("<4h", *(signed(value, 16) for value in (pa, pb, pc, pd)))
        expected += struct.pack("<ii", u - pa * x - pb * y, v - pc * x - pd * y)
    caller = Caller({IWRAM: sources})
    caller.call(Call.BG_AFFINE_SET, IWRAM, EWRAM, 256)
    assert caller.read(EWRAM, len(expected) + 16) == expected + bytes(16)


@pytest.mark.parametrize("call", [Call.BG_AFFINE_SET, Call.OBJ_AFFINE_SET])
def test_no_transforms_write_nothing(call):
    caller = Caller({IWRAM: b"\x01" * 20})
    caller.call(call, IWRAM, EWRAM, 0, 2)
    assert caller.read(EWRAM, 16) == bytes(16)
