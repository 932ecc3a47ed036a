"""Writes a SymPy expression in the equation language, so that it keeps SymPy's value."""

from __future__ import annotations

from typing import Any, NoReturn

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom, BooleanFunction
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from ..command import InputError

NAN = "(0/0)"

# The text of each function, by SymPy's name for it. {0} is its first argument, and {all} is all.
SAME_NAME = ("sin cos tan asin acos atan atan2 sinh cosh tanh sech asinh acosh atanh "
             "exp log erf sign floor")
FUNCTIONS = {
    **{name: name + "({all})" for name in SAME_NAME.split()},
    "Abs": "abs({0})", "ceiling": "ceil({0})", "Max": "max({all})", "Min": "min({all})",
    "Mod": "mod({all})", "frac": "mod({0}, 1)", "erfc": "(1 - erf({0}))",
    "sinc": "(({0}) == 0 ? 1 : sin({0})./({0}))",
    "cot": "(1./tan({0}))", "sec": "(1./cos({0}))", "csc": "(1./sin({0}))",
    "coth": "(1./tanh({0}))", "csch": "(1./sinh({0}))",
    "acot": "atan(1./({0}))", "asec": "acos(1./({0}))", "acsc": "asin(1./({0}))",
    "acoth": "atanh(1./({0}))", "asech": "acosh(1./({0}))", "acsch": "asinh(1./({0}))",
}
OTHER_FORMS = {
    "Exp1": "exp(1)", "Pi": "pi", "Infinity": "inf", "NegativeInfinity": "(-inf)", "NaN": NAN,
    "BooleanTrue": "1", "BooleanFalse": "0", "Not": "(~({0}))", "ITE": "({0} ? {1} : {2})",
    "UnevaluatedExpr": "({0})", "Identity": "eye({0})", "ZeroMatrix": "zeros({all})",
    "OneMatrix": "ones({all})", "Trace": "trace({0})", "Determinant": "det({0})",
    "DotProduct": "dot({all})", "BlockMatrix": "{0}",
}

# These have a method below, or one of StrPrinter's whose notation is also the language's.
PRINTABLE = (
    sp.Add, sp.Mul, sp.Pow, sp.Rational, sp.Float, sp.NumberSymbol, sp.Symbol, AppliedUndef,
    sp.Derivative, sp.Piecewise, sp.Heaviside, Relational, BooleanFunction, BooleanAtom,
    sp.MatrixBase, sp.MatrixSymbol, MatrixElement, sp.MatrixSlice, sp.MatMul, sp.MatAdd, sp.MatPow,
    sp.Transpose, sp.HadamardProduct, sp.KroneckerProduct)

EVALUATE = "; work it out first, with .doit()"
REAL = "; every value is real, so make the symbols with real=True"
ADVICE = {"Integral": EVALUATE, "Sum": EVALUATE, "Product": EVALUATE, "Subs": EVALUATE,
          "Derivative": EVALUATE, "re": REAL, "im": REAL, "conjugate": REAL, "Adjoint": REAL,
          "Indexed": "; index a MatrixSymbol"}


def refuse(expr: Any) -> NoReturn:
    name = type(expr).__name__
    raise InputError(f"the equation language has no {name}, as in {str(expr)[:100]}"
                     + ADVICE.get(name, ""))


def is_time(expr: Any) -> bool:
    return isinstance(expr, sp.Symbol) and expr.name == "t"


def is_variable(expr: Any) -> bool:
    """Whether it is a symbol, or a function of time alone such as q(t)."""
    if isinstance(expr, AppliedUndef):
        return len(expr.args) == 1 and is_time(expr.args[0])
    return isinstance(expr, (sp.Symbol, sp.MatrixSymbol))


def is_rate(expr: Any) -> bool:
    """Whether it is a variable's derivative by time, of any order."""
    return (isinstance(expr, sp.Derivative) and is_variable(expr.expr) and all(
        is_time(variable) and count.is_Integer for variable, count in expr.variable_count))


def name_of(variable: Any, order: int = 0) -> str:
    """The name of a variable or of its derivative: q, q_dot, q_ddot and so on."""
    name = variable.name
    if isinstance(variable, sp.Dummy):
        raise InputError(f"{variable} is a Dummy; use a Symbol, whose name the scenario declares")
    if not (name.isascii() and name.isidentifier()):
        raise InputError(f"'{name}' is not a name: use ASCII letters, digits and _, "
                         "with no digit first")
    return f"{name}_{'d' * order}ot" if order else name


class Printer(StrPrinter):
    """Refuses what it does not know. Each form that is not SymPy's own has brackets around it."""

    printmethod = "_mrac"

    def _print(self, expr: Any, **_: Any) -> str:
        name = type(expr).__name__
        if isinstance(expr, AppliedUndef):
            return self.call(expr)
        if name in FUNCTIONS and any(argument.is_Matrix for argument in expr.args):
            raise InputError(f"{name} of a matrix is ambiguous, as in {expr}; "
                             f"for each entry, use .applyfunc({name})")
        if name in FUNCTIONS or name in OTHER_FORMS:
            return self.fill(FUNCTIONS.get(name) or OTHER_FORMS[name], expr.args)
        if name == "ElementwiseApplyFunction":
            return self.each_entry(expr)
        if not isinstance(expr, PRINTABLE):
            refuse(expr)
        return super()._print(expr)

    def fill(self, form: str, arguments: Any) -> str:
        texts = [self._print(argument) for argument in arguments]
        return form.format(*texts, all=", ".join(texts))

    def call(self, expr: Any) -> str:
        """Function("relu")(z) is the language's function of that name, and q(t) is q."""
        return name_of(expr) + ("" if is_variable(expr) else self.fill("({all})", expr.args))

    def each_entry(self, expr: Any) -> str:
        body = expr.function.expr
        if body.args != expr.function.variables:
            raise InputError(f"applyfunc takes one plain function, such as tanh, and not {body}")
        if isinstance(body, AppliedUndef):
            return self.fill(name_of(body) + "({0})", [expr.expr])
        return self.fill(FUNCTIONS.get(type(body).__name__) or refuse(body), [expr.expr])

    def joined(self, operator: str, expr: Any) -> str:
        return "(" + operator.join(map(self.operand, expr.args)) + ")"

    def operand(self, expr: Any) -> str:
        return self.parenthesize(expr, PRECEDENCE["Pow"])

    def _print_Symbol(self, expr: Any) -> str:
        return name_of(expr)

    _print_MatrixSymbol = _print_Dummy = _print_Symbol

    def _print_Float(self, expr: Any) -> str:
        return repr(float(expr))

    _print_NumberSymbol = _print_Float
    _print_GoldenRatio = _print_TribonacciConstant = _print_Float
    _print_EulerGamma = _print_Catalan = _print_Float

    def _print_Derivative(self, expr: Any) -> str:
        return name_of(expr.expr, int(expr.derivative_count)) if is_rate(expr) else refuse(expr)

    def _print_Relational(self, expr: Any) -> str:
        return f"({self._print(expr.lhs)} {expr.rel_op} {self._print(expr.rhs)})"

    def _print_And(self, expr: Any) -> str:
        return self.joined(" && ", expr)

    def _print_Or(self, expr: Any) -> str:
        return self.joined(" || ", expr)

    def _print_BooleanFunction(self, expr: Any) -> str:
        return self._print(expr.to_nnf())

    _print_Xor = _print_Implies = _print_Equivalent = _print_BooleanFunction

    def _print_Piecewise(self, expr: Any) -> str:
        """Where no condition holds, the value is NaN."""
        text = NAN
        for value, condition in reversed(expr.args):
            piece = self._print(value)
            text = piece if condition is sp.true else f"{self._print(condition)} ? {piece} : {text}"
        return f"({text})"

    def _print_Heaviside(self, expr: Any) -> str:
        """Its second argument is its value at 0, which is 1/2 by default."""
        forms = {sp.S.Half: "((1 + sign({0}))/2)", sp.S.One: "({0} >= 0)", sp.S.Zero: "({0} > 0)"}
        return self.fill(forms.get(expr.args[1], "({0} == 0 ? {1} : {0} > 0)"), expr.args)

    def _print_MatrixBase(self, expr: Any) -> str:
        return "[" + "; ".join(self.fill("{all}", row) for row in expr.tolist()) + "]"

    def entries(self, matrix: Any, rows: str, columns: str) -> str:
        if not isinstance(matrix, sp.MatrixSymbol):
            raise InputError(f"only a named matrix can be indexed, and not {str(matrix)[:100]}; "
                             "use .as_explicit()")
        return f"{name_of(matrix)}({rows}, {columns})"

    def _print_MatrixElement(self, expr: Any) -> str:
        return self.entries(expr.parent, self._print(expr.i + 1), self._print(expr.j + 1))

    def _print_MatrixSlice(self, expr: Any) -> str:
        rows, columns = (self.fill("({0}):({1}):({2})", [start + 1, step, stop])
                         for start, stop, step in (expr.rowslice, expr.colslice))
        return self.entries(expr.parent, rows, columns)

    def _print_Transpose(self, expr: Any) -> str:
        return self.operand(expr.arg) + "'"

    def _print_MatPow(self, expr: Any) -> str:
        if not expr.exp.is_Integer or expr.exp == 0:
            raise InputError(f"the power of a matrix must be a whole number, unlike in {expr}")
        factor = self.operand(expr.base) if expr.exp > 0 else f"inv({self._print(expr.base)})"
        return "(" + "*".join([factor] * abs(int(expr.exp))) + ")"

    _print_Inverse = _print_MatPow

    def _print_HadamardProduct(self, expr: Any) -> str:
        return self.joined(".*", expr)

    def _print_KroneckerProduct(self, expr: Any) -> str:
        *factors, text = map(self._print, expr.args)
        for factor in reversed(factors):
            text = f"kron({factor}, {text})"
        return text


def text_of(expr: Any) -> str:
    return Printer().doprint(expr)
