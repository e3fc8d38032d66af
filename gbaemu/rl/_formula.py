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
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbaemu.rl._errors import TaskError, brief, unknown
from gbaemu.rl._operations import FUNCTIONS, NUMBER_LIMIT, OPERATORS, REDUCTIONS, Operation

LENGTH_LIMIT = 10_000
DEPTH_LIMIT = 100
_CALLABLE = dict.fromkeys(["delta", "best", "places", *FUNCTIONS, *REDUCTIONS])

Values = NDArray[np.float64]  # the last axis is the variable
Formula = Callable[[Values, Values], Any]  # of the values now and before
Columns = Mapping[str, int | slice]  # where each variable is; an array has a slice


class Tally(NamedTuple):
    """A part of a formula that needs the episode's past, and so has a column of its own."""

    kind: str  # "best", "places", or "last" for a value whose change is wanted
    column: int
    arguments: list[Formula]


class Tallies(dict[str, Tally]):
    """Those of a task by their text, each after those that it uses."""

    def __init__(self, first_column: int = 0) -> None:
        self.first_column = first_column


class _Term(NamedTuple):
    evaluate: Formula
    length: int | None = None  # of an array, which is the last axis of the result
    looks_back: bool = False  # it reads the values before


def quote(name: str) -> str:
    """Return a variable's name as a formula writes it."""
    plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    return name if plain else repr(name)


def compile_formula(text: str, columns: Columns, tallies: Tallies) -> Formula:
    """Return the function that `text` describes. It adds those that it needs to `tallies`."""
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
        return _number(_Compiler(columns, tallies).compile(tree.body, 0))
    except TaskError as error:
        raise TaskError(f"in {brief(text)}: {error}") from None


def _number(term: _Term) -> Formula:
    if term.length is not None:
        raise TaskError("expected a number, not an array: index it, or take its sum, min or max")
    return term.evaluate


def _as_array(term: _Term) -> Formula:
    if term.length is not None:
        return term.evaluate
    return lambda now, before: np.asarray(term.evaluate(now, before))[..., None]


def _applied(operation: Operation, *terms: _Term) -> _Term:
    """Apply it element by element. A number goes with each element of an array."""
    lengths = sorted({term.length for term in terms if term.length is not None})
    if len(lengths) > 1:
        raise TaskError(f"arrays of {lengths[0]} and {lengths[1]} elements do not go together")
    operands = [_as_array(term) if lengths else term.evaluate for term in terms]
    return _Term(
        lambda now, before: operation(*[operand(now, before) for operand in operands]),
        lengths[0] if lengths else None,
        any(term.looks_back for term in terms),
    )


def _reduced(reduction: Operation, term: _Term) -> _Term:
    array = _as_array(term)
    return _Term(lambda now, before: reduction(array(now, before)), None, term.looks_back)


def _column(column: int | slice) -> _Term:
    length = column.stop - column.start if isinstance(column, slice) else None
    return _Term(lambda now, before: now[..., column], length)


class _Compiler:
    def __init__(self, columns: Columns, tallies: Tallies) -> None:
        self.columns, self.tallies = columns, tallies

    def compile(self, node: ast.expr, depth: int) -> _Term:
        if depth > DEPTH_LIMIT:
            raise TaskError(f"a formula is at most {DEPTH_LIMIT} operations deep")

        def parts(*nodes: ast.expr) -> list[_Term]:
            return [self.compile(part, depth + 1) for part in nodes]

        match node:
            case ast.Name(name) | ast.Constant(str(name)):
                if name not in self.columns:
                    raise TaskError(unknown("variable", name, self.columns))
                return _column(self.columns[name])
            case ast.Constant(int(number) | float(number)):
                constant = np.float64(finite(number))
                return _Term(lambda now, before: constant)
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
            case ast.Subscript(array, ast.Slice() as bounds):
                return _sliced(parts(array)[0], bounds)
            case ast.Subscript(array, index):
                return _indexed(parts(array)[0], parts(index)[0], _literal(index))
            case ast.Call(ast.Name(name), arguments, []):
                if name not in _CALLABLE:
                    raise TaskError(unknown("function", name, _CALLABLE))
                return self.call(name, parts(*arguments), node)
        raise TaskError("a formula has only variables, numbers, operators and a few functions")

    def operation(self, operator: ast.AST) -> Operation:
        if type(operator) not in OPERATORS:
            raise TaskError(
                "the operators are + - * / // % & | ^ ~ << >> == != < <= > >= and or not"
            )
        return OPERATORS[type(operator)]

    def call(self, name: str, terms: list[_Term], node: ast.Call) -> _Term:
        if name in REDUCTIONS and len(terms) == 1 and (terms[0].length or name not in FUNCTIONS):
            return _reduced(REDUCTIONS[name], terms[0])
        if name == "places" and terms:
            return self.tally(name, [_as_array(term) for term in terms], node)
        expected = FUNCTIONS[name][1] if name in FUNCTIONS else 1
        if len(terms) != expected:
            raise TaskError(
                f"{name} takes {expected} argument{'s' * (expected > 1)}, not {len(terms)}"
            )
        if name == "best":
            return self.tally(name, [_number(terms[0])], node)
        if name != "delta":
            return _applied(FUNCTIONS[name][0], *terms)
        (term,) = terms
        if term.looks_back:  # its earlier value would need the values of two frames ago
            term = self.tally("last", [_number(term)], node)
        value = term.evaluate
        return _Term(lambda now, before: value(now, now) - value(before, before), term.length, True)

    def tally(self, kind: str, arguments: list[Formula], node: ast.Call) -> _Term:
        new = Tally(kind, self.tallies.first_column + len(self.tallies), arguments)
        return _column(self.tallies.setdefault(ast.unparse(node), new).column)


def _literal(node: ast.expr | None) -> int | None:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return -number
    return None


def _length(term: _Term) -> int:
    if term.length is None:
        raise TaskError("only an array can be indexed: give the variable a count")
    return term.length


def _sliced(array: _Term, node: ast.Slice) -> _Term:
    bounds = [node.lower, node.upper, node.step]
    if any(bound is not None and _literal(bound) is None for bound in bounds):
        raise TaskError("a slice has whole numbers, like [2:8]")
    part = slice(*map(_literal, bounds))
    if part.step == 0 or not (length := len(range(_length(array))[part])):
        raise TaskError("a slice has at least one element")
    whole = array.evaluate
    return _Term(lambda now, before: whole(now, before)[..., part], length, array.looks_back)


def _indexed(array: _Term, index: _Term, literal: int | None) -> _Term:
    length, position = _length(array), _number(index)
    if literal is not None and not -length <= literal < length:
        raise TaskError(f"an array of {length} elements has no index {literal}")

    def element(now: Values, before: Values) -> Any:
        elements = array.evaluate(now, before)
        if literal is not None:
            return elements[..., literal]
        chosen = np.floor(position(now, before))[..., None] == np.arange(length)
        return (elements * chosen).sum(axis=-1)  # 0 outside the array

    return _Term(element, None, array.looks_back or index.looks_back)


def _chained(tests: list[Operation], *operands: Any) -> Any:
    results = [test(a, b) for test, (a, b) in zip(tests, pairwise(operands), strict=True)]
    return functools.reduce(np.multiply, results)


def finite(number: Any) -> float:
    """Return a weight or a constant as a float."""
    if not isinstance(number, int | float | np.integer | np.floating):
        raise TypeError(f"expected a number, not {brief(number)}")
    if not -NUMBER_LIMIT <= number <= NUMBER_LIMIT:
        raise TaskError("a number must be finite, and at most 2**64 in size")
    return float(number)
