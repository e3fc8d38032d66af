"""Formulas over a task's variables, such as "delta(score) / 50" and "lives == 0 or time < 0".

They are parsed as Python and never executed as such. Each becomes a function of NumPy arrays, so
that one call covers every frame of every machine.
"""

import ast
import functools
import keyword
import warnings
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbaemu.rl._errors import TaskError, brief, unknown

LENGTH_LIMIT = 10_000
DEPTH_LIMIT = 100
NUMBER_LIMIT = 2.0**64
_EXACT_LIMIT = 2.0**53  # of the whole numbers that a float holds

Values = NDArray[np.float64]  # the last axis is the variable
Formula = Callable[[Values, Values], Any]  # of the values now and before
_Operation = Callable[..., Any]


def _clipped(value: Any, low: float, high: float) -> Any:
    return np.minimum(np.maximum(value, low), high)


def _saturating(operation: _Operation) -> _Operation:
    """Products and quotients stop at the limit, so that no sum of them overflows a float32."""

    def saturated(a: Any, b: Any) -> Any:
        with np.errstate(all="ignore"):
            return _clipped(operation(a, b), -NUMBER_LIMIT, NUMBER_LIMIT)

    return saturated


def _dividing(divide: _Operation) -> _Operation:
    """Dividing by zero gives 0: one NaN among the rewards would ruin a network."""
    return _saturating(lambda a, b: np.where(b == 0, 0.0, divide(a, b)))


def _testing(test: _Operation) -> _Operation:
    return lambda *operands: test(*operands).astype(np.float64)


def _folding(pair: _Operation) -> _Operation:
    return lambda *operands: functools.reduce(pair, operands)


def _common_bits(a: Any, b: Any) -> Any:
    a, b = (_clipped(each, -_EXACT_LIMIT, _EXACT_LIMIT - 1).astype(np.int64) for each in (a, b))
    return (a & b).astype(np.float64)


_OPERATORS: dict[type[ast.AST], _Operation] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: _saturating(np.multiply),
    ast.Div: _dividing(np.divide),
    ast.FloorDiv: _dividing(np.floor_divide),
    ast.Mod: _dividing(np.mod),
    ast.BitAnd: _common_bits,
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
_FUNCTIONS: dict[str, tuple[_Operation, int]] = {
    "abs": (np.abs, 1),
    "sign": (np.sign, 1),
    "min": (np.minimum, 2),
    "max": (np.maximum, 2),
    "clip": (np.clip, 3),
}


def quote(name: str) -> str:
    """Return a variable's name as a formula writes it."""
    plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    return name if plain else repr(name)


def compile_formula(text: str, columns: Mapping[str, int]) -> Formula:
    """Return the function that `text` describes. `columns` says where each variable is."""
    if len(text) > LENGTH_LIMIT:
        raise TaskError(f"a formula has at most {LENGTH_LIMIT:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"(\n{text}\n)", mode="eval")  # in brackets, it may span lines
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise TaskError(
            f"{brief(text)} is not a formula, like 'delta(score) / 10' or 'lives == 0'"
        ) from None
    try:
        return _Compiler(columns).compile(tree.body, 0)
    except TaskError as error:
        raise TaskError(f"in {brief(text)}: {error}") from None


def _applied(operation: _Operation, *operands: Formula) -> Formula:
    return lambda now, before: operation(*[operand(now, before) for operand in operands])


class _Compiler:
    def __init__(self, columns: Mapping[str, int]) -> None:
        self.columns = columns

    def compile(self, node: ast.expr, depth: int) -> Formula:
        if depth > DEPTH_LIMIT:
            raise TaskError(f"a formula is at most {DEPTH_LIMIT} operations deep")

        def parts(*nodes: ast.expr) -> list[Formula]:
            return [self.compile(part, depth + 1) for part in nodes]

        match node:
            case ast.Name(name) | ast.Constant(str(name)):
                column = self.column(name)
                return lambda now, before: now[..., column]
            case ast.Constant(int(number) | float(number)):
                constant = np.float64(finite(number))
                return lambda now, before: constant
            case ast.UnaryOp(operator, operand):
                return _applied(self.operation(operator), *parts(operand))
            case ast.BinOp(left, operator, right):
                return _applied(self.operation(operator), *parts(left, right))
            case ast.BoolOp(operator, operands):
                return _applied(self.operation(operator), *parts(*operands))
            case ast.Compare(left, comparisons, others):
                tests = [self.operation(comparison) for comparison in comparisons]
                return _applied(functools.partial(_chained, tests), *parts(left, *others))
            case ast.IfExp(test, body, otherwise):
                return _applied(np.where, *parts(test, body, otherwise))
            case ast.Call(ast.Name("delta"), [ast.Name(name) | ast.Constant(str(name))], []):
                column = self.column(name)
                return lambda now, before: now[..., column] - before[..., column]
            case ast.Call(ast.Name("delta")):
                raise TaskError("delta takes the name of one variable")
            case ast.Call(ast.Name(name), arguments, []):
                return _applied(self.function(name, len(arguments)), *parts(*arguments))
        raise TaskError("a formula has only variables, numbers, operators and a few functions")

    def column(self, name: str) -> int:
        if name not in self.columns:
            raise TaskError(unknown("variable", name, self.columns))
        return self.columns[name]

    def operation(self, operator: ast.AST) -> _Operation:
        if type(operator) not in _OPERATORS:
            raise TaskError("the operators are + - * / // % & == != < <= > >= and or not")
        return _OPERATORS[type(operator)]

    def function(self, name: str, count: int) -> _Operation:
        if name not in _FUNCTIONS:
            raise TaskError(unknown("function", name, ["delta", *_FUNCTIONS]))
        function, expected = _FUNCTIONS[name]
        if count != expected:
            raise TaskError(f"{name} takes {expected} arguments, not {count}")
        return function


def _chained(tests: list[_Operation], *operands: Any) -> Any:
    results = [test(a, b) for test, (a, b) in zip(tests, pairwise(operands), strict=True)]
    return functools.reduce(np.multiply, results)


def finite(number: Any) -> float:
    """Return a weight or a constant as a float."""
    if not isinstance(number, int | float | np.integer | np.floating):
        raise TypeError(f"expected a number, not {brief(number)}")
    if not -NUMBER_LIMIT <= number <= NUMBER_LIMIT:
        raise TaskError("a number must be finite, and at most 2**64 in size")
    return float(number)
