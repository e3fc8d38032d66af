"""The operators and functions of formulas, on arrays of floats. No result is NaN or infinite."""

import ast
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

NUMBER_LIMIT = 2.0**64
_EXACT_LIMIT = 2.0**53  # of the whole numbers that a float holds
_WORD_BITS = 32

Operation = Callable[..., Any]


def _clipped(value: Any, low: float, high: float) -> Any:
    return np.minimum(np.maximum(value, low), high)


def _saturating(operation: Operation) -> Operation:
    """Products and quotients stop at the limit, so that no sum of them overflows a float32."""

    def saturated(a: Any, b: Any) -> Any:
        with np.errstate(all="ignore"):
            return _clipped(operation(a, b), -NUMBER_LIMIT, NUMBER_LIMIT)

    return saturated


def _dividing(divide: Operation) -> Operation:
    """Dividing by zero gives 0: one NaN among the rewards would ruin a network."""
    return _saturating(lambda a, b: np.where(b == 0, 0.0, divide(a, b)))


def _testing(test: Operation) -> Operation:
    return lambda *operands: test(*operands).astype(np.float64)


def _folding(pair: Operation) -> Operation:
    return lambda *operands: functools.reduce(pair, operands)


def _whole(value: Any) -> Any:
    return _clipped(value, -_EXACT_LIMIT, _EXACT_LIMIT - 1).astype(np.int64)


def _bitwise(operation: Operation) -> Operation:
    return lambda *operands: operation(*map(_whole, operands)).astype(np.float64)


def _shifted(value: Any, places: Any) -> Any:
    scale = np.exp2(_clipped(_whole(places), -64, 64))
    return _clipped(np.floor(_whole(value) * scale), -NUMBER_LIMIT, NUMBER_LIMIT)


_BITS_SET = np.array([byte.bit_count() for byte in range(256)], np.float64)


def _popcount(value: Any) -> Any:
    """A negative number has the bits of a word."""
    whole = _whole(value)
    bits = np.where(whole < 0, whole % (1 << _WORD_BITS), whole)
    return _BITS_SET[np.ascontiguousarray(bits[..., None]).view(np.uint8)].sum(axis=-1)


OPERATORS: dict[type[ast.AST], Operation] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: _saturating(np.multiply),
    ast.Div: _dividing(np.divide),
    ast.FloorDiv: _dividing(np.floor_divide),
    ast.Mod: _dividing(np.mod),
    ast.BitAnd: _bitwise(np.bitwise_and),
    ast.BitOr: _bitwise(np.bitwise_or),
    ast.BitXor: _bitwise(np.bitwise_xor),
    ast.Invert: _bitwise(np.invert),
    ast.LShift: _shifted,
    ast.RShift: lambda value, places: _shifted(value, -places),
    ast.UAdd: np.positive,
    ast.USub: np.negative,
    ast.Not: _testing(np.logical_not),
    ast.And: _testing(_folding(np.logical_and)),
    ast.Or: _testing(_folding(np.logical_or)),
    ast.Eq: _testing(np.equal),
    ast.NotEq: _testing(np.not_equal),
    ast.Lt: _testing(np.less),
    ast.LtE: _testing(np.less_equal),
    ast.Gt: _testing(np.greater),
    ast.GtE: _testing(np.greater_equal),
}
# With the number of arguments of each.
FUNCTIONS: dict[str, tuple[Operation, int]] = {
    "abs": (np.abs, 1),
    "sign": (np.sign, 1),
    "min": (np.minimum, 2),
    "max": (np.maximum, 2),
    "clip": (np.clip, 3),
    "popcount": (_popcount, 1),
}
# Each makes one number of an array.
REDUCTIONS: dict[str, Operation] = {
    "sum": lambda array: array.sum(axis=-1),
    "min": lambda array: array.min(axis=-1),
    "max": lambda array: array.max(axis=-1),
    "any": _testing(lambda array: array.any(axis=-1)),
    "all": _testing(lambda array: array.all(axis=-1)),
    "popcount": lambda array: _popcount(array).sum(axis=-1),
}
