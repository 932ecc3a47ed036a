"""Turns SymPy's values into a scenario's, and SymPy's equations into a block of statements."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from ..command import InputError
from .printer import is_rate, is_time, name_of, text_of

Equation = tuple[Any, Any]  # its two sides, each of which is text or a SymPy object


def value_of(expr: Any) -> Any:
    """A number, a flag or text, or lists of them. A column is a flat list."""
    if isinstance(expr, (sp.NDimArray, sp.Tuple)):
        return [value_of(item) for item in expr]
    if isinstance(expr, sp.MatrixBase):
        rows = [[value_of(entry) for entry in row] for row in expr.tolist()]
        return [row[0] for row in rows] if expr.cols == 1 else rows
    if expr is sp.true or expr is sp.false:
        return bool(expr)
    if isinstance(expr, (sp.Integer, sp.Float)):
        return int(expr) if expr.is_Integer else float(expr)
    return text_of(expr.as_expr() if isinstance(expr, sp.Poly) else expr)


def sides(equation: Any) -> Equation:
    if not isinstance(equation, sp.Equality):
        raise InputError(f"{str(equation)[:100]} is not an equation; write Eq(left, right), "
                         "or give a dict from left sides to right sides")
    return equation.lhs, equation.rhs


def entry_by_entry(left: Any, right: Any) -> Iterator[Equation]:
    """An equation whose left side is a matrix of entries stands for one equation for each."""
    if not isinstance(right, (str, sp.Basic)):
        right = sp.Matrix(right) if isinstance(right, Sized) else sp.sympify(right, strict=True)
    if not isinstance(left, sp.MatrixBase):
        yield left, right
    elif getattr(right, "shape", None) == left.shape:
        yield from zip(left.flat(), sp.Matrix(right).flat())
    else:
        raise InputError(f"the right side of {left} must also be {left.rows} by {left.cols}")


def left_text(left: Any) -> str:
    """The left side of a definition, a first value or an update."""
    if isinstance(left, str):
        return left
    if isinstance(left, sp.Subs) and is_rate(left.expr) and is_time(left.variables[0]):
        return f"{text_of(left.expr)}({text_of(left.point[0])})"
    if isinstance(left, (sp.Symbol, sp.MatrixSymbol, AppliedUndef)):
        return text_of(left)
    raise InputError(f"the left side {str(left)[:100]} must be a name, a first value or a name's "
                     "derivative by t; sympy.solve gives a dict of that form")


def rate_statements(rate: Any, right: str, is_used: bool) -> list[str]:
    """An equation of order n is n of first order. A rate that is used elsewhere gets a name."""
    *states, highest = (name_of(rate.expr, order) for order in range(rate.derivative_count + 1))
    is_named = is_used and right != highest
    rates = [*states[1:], highest if is_named else right]
    lines = [f"d{state}/dt = {text}" for state, text in zip(states, rates)]
    return lines + [f"{highest} = {right}"] if is_named else lines


def statements(left: Any, right: Any, used_rates: set[Any]) -> list[str]:
    text = right if isinstance(right, str) else text_of(right)
    if is_rate(left):
        return rate_statements(left, text, left in used_rates)
    return [f"{left_text(left)} = {text}"]


def block_of(given: Any) -> str:
    """The text of one equation, of a dict from left to right sides, or of equations and lines."""
    lines: list[str] = []
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        items = list(given) if isinstance(given, Iterable) else [given]
        lines = [item for item in items if isinstance(item, str)]
        pairs = [sides(item) for item in items if not isinstance(item, str)]
    equations = [equation for pair in pairs for equation in entry_by_entry(*pair)]
    used_rates = {rate for _, right in equations if not isinstance(right, str)
                  for rate in right.atoms(sp.Derivative)}
    for left, right in equations:
        lines += statements(left, right, used_rates)
    return "\n".join(lines) + "\n"
