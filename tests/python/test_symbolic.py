"""SymPy's expressions, matrices and equations in a scenario. lambdify gives the expected values."""

import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from driving import package_finds_the_command  # noqa: F401
from equations.driver import Driver
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from sympy.physics.mechanics import LagrangesMethod, dynamicsymbols

import mrac as package
from mrac.symbolic.printer import FUNCTIONS, text_of

a, b, k, t, u, x1, x2 = sp.symbols("a b k t u x1 x2")
q, w, z = dynamicsymbols("q w z")
M, v = sp.MatrixSymbol("M", 2, 2), sp.MatrixSymbol("v", 2, 1)
half = sp.S.Half

# Every pair of these is tried, so each jump and each edge of a function's domain is met exactly.
VALUES = [-2.5, -1, -0.3, 0, 0.3, 1, 2.5]
PAIRS = np.array([(first, second) for first in VALUES for second in VALUES])
OF_TWO = {"atan2", "Max", "Min", "Mod"}

SCALARS = [
    *(getattr(sp, name)(a - b) for name in FUNCTIONS if name not in OF_TWO),
    *(3 / getattr(sp, name)(a / 2) ** 3 for name in FUNCTIONS if name not in OF_TWO),
    sp.atan2(a, b), sp.Max(a, b, half), sp.Min(a, -b), -2 * sp.Mod(a, b + 4), sp.Mod(a, b - 4),
    *(2 * sp.Heaviside(a, at_zero) for at_zero in (half, 0, 1, sp.Rational(1, 4))),
    sp.Heaviside(a - b) ** 2, -sp.Heaviside(-a),
    sp.Piecewise((sp.sqrt(a), a > 0), (-a, b <= -1), (7, True)) ** 2,
    sp.Piecewise((1, a > 0), (2, a < 0)),
    sp.Piecewise((sp.Piecewise((a, b > 0), (b, True)), a > b), (3, sp.Eq(a, 0)), (4, True)),
    *(sp.Piecewise((1, condition), (2, True)) for condition in [
        sp.Ne(a, b), (a > 0) & (b > 0) | (a < -1), ((a > 0) | (b > 0)) & (a < 1),
        ~((a > 0) & (b >= 1)), sp.ITE(a > 0, b > 0, b < -1)]),
    -a ** 2, (-a) ** 3, (a ** 2) ** b, 2 ** -(a ** 2), (-2) ** sp.floor(a), half ** a, 1 / (a * b),
    a / (b + 4) / 3, -(a - b) / 7, sp.sqrt(a) ** -3, sp.cbrt(a), a ** -2.5, sp.log(a, 10),
    sp.E * a + sp.pi ** b - sp.GoldenRatio * sp.EulerGamma, 0.1 + a / 3.0 - 1.2345678901234e-20 * b,
    sp.Mul(a, sp.Pow(a + b, -1, evaluate=False), -2, evaluate=False), a / sp.UnevaluatedExpr(a + b),
]

MATRICES = [
    M * v, -M.T * M / 3 + 2 * sp.Identity(2), (M + M.T).I * v, M ** 3, M ** -2, v.T * M * v,
    sp.Transpose(M * M), sp.Trace(M) * v, sp.Determinant(M) * v, M[1, 0] * v - v, M[:, 1],
    M[1:, :], sp.HadamardProduct(M + M.T, M) * v, sp.BlockMatrix([[M, v]]), sp.Matrix(M).inv(),
    sp.KroneckerProduct(M, v), (M * v).applyfunc(sp.tanh), M.applyfunc(sp.sec) * v,
    sp.Matrix([[v[0], -v[1]], [v[0] - 1, -2]]) * M, sp.OneMatrix(1, 2) * M,
]


@pytest.fixture(scope="module")
def driver(build):
    with Driver(build) as running:
        yield running


# SymPy 1.11's lambdify lacks these, or rewrites them without the brackets that a power needs.
MISSING = {"cot": lambda z: np.cos(z) / np.sin(z), "coth": lambda z: np.cosh(z) / np.sinh(z),
           "sec": lambda z: 1 / np.cos(z), "sech": lambda z: 1 / np.cosh(z),
           "csc": lambda z: 1 / np.sin(z), "csch": lambda z: 1 / np.sinh(z),
           "acoth": lambda z: np.log1p(2 / (z - 1)) / 2, "frac": lambda z: z - np.floor(z),
           "Trace": np.trace, "Determinant": np.linalg.det}


def lambdified(symbols, expression, points):
    function = sp.lambdify(symbols, expression, [MISSING, "scipy", "numpy"])
    with np.errstate(all="ignore"):
        return np.array([function(*point) for point in points], dtype=float)


@pytest.mark.parametrize("expression", SCALARS, ids=str)
def test_a_scalar_has_sympys_value(driver, expression):
    found = driver(f"a = x(1)\nb = x(2)\ny = {text_of(expression)}", PAIRS[:, :, None]).values
    expected = lambdified([a, b], expression, PAIRS)
    np.testing.assert_allclose(found.ravel(), expected, rtol=1e-12, atol=2e-15)


@pytest.mark.parametrize("expression", MATRICES, ids=str)
def test_a_matrix_has_sympys_value(driver, expression):
    points = np.random.default_rng(0).normal(size=(3, 2, 3))
    found = driver(f"M = x(:, 1:2)\nv = x(:, 3)\ny = {text_of(expression)}", points).values
    expected = lambdified([M, v], expression.as_explicit() if expression.is_MatrixExpr else
                          expression, [(point[:, :2], point[:, 2:]) for point in points])
    np.testing.assert_allclose(found, expected, rtol=1e-12)


def follows(results, rate, x0):
    """Demands that the run is SciPy's solution of dx/dt = rate(t, x)."""
    case = results[0]
    solution = solve_ivp(rate, case.time[[0, -1]], x0, t_eval=case.time, rtol=1e-10, atol=1e-12)
    np.testing.assert_allclose(case.signals["x"][0], solution.y.T, atol=2e-6)


# With these gains u is 0, so the plant runs free.
FREE = {"reference": {"A": [[0, 1], [-1, -2]]}, "simulation": {"duration": 3, "sample": 0.25},
        "controller": {"Kx": 0, "Kr": 0}}


def test_expressions_matrices_and_names_stand_anywhere_in_a_scenario():
    A = sp.Matrix([[0, 1], [-k, -half]])
    f = sp.Piecewise((-q ** 3, q > 0), (-sp.sin(q), True)) + sp.Heaviside(t - 1) * q.diff(t) / 5
    scenario = {**FREE, "parameters": {k: sp.sqrt(2)}, "units": {q: "rad"}, "outputs": {a: f},
                "plant": {"states": sp.Matrix([q, q.diff(t)]), "A": A, "B": sp.Matrix([0, 1]),
                          "f": f, "x0": sp.Array([sp.pi / 4, 0.5])},
                "requirements": {"small": sp.Function("peak")(q) < 2}}
    results = package.run(scenario)
    f = sp.lambdify([t, x1, x2], f.subs({q.diff(t): x2}).subs({q: x1}))
    follows(results, lambda t, x: [x[1], -2 ** 0.5 * x[0] - x[1] / 2 + f(t, *x)], [np.pi / 4, 0.5])
    assert results[0].states == ["q", "q_dot"] and results[0]["requirements/small"][0] == 1


def test_overrides_and_sweeps_take_sympy():
    scenario = {"plant": {"A": -1, "B": 1}, "reference": {"A": -1}, "simulation": {"duration": 2}}
    results = package.batch(scenario, 1, set={"plant.x0": sp.Rational(1, 3)}, save="all",
                            sweep={"plant.f": [sp.Mod(t, 1), sp.Max(x1, t, half)]})
    follows([results[0]], lambda t, x: t % 1 - x, [1 / 3])
    follows([results[1]], lambda t, x: max(x[0], t, 0.5) - x, [1 / 3])


def test_a_law_in_matrix_symbols_equals_the_standard_law(brief):
    N, n, inputs, gain = sp.symbols("N n l gain")
    Theta, Phi, e, P, B = (sp.MatrixSymbol(*shape) for shape in [
        ("Theta", N, inputs), ("Phi", N, 1), ("e", n, 1), ("P", n, n), ("B", n, inputs)])
    law = {"Theta(0)": sp.ZeroMatrix(N, inputs), "f_hat": Theta.T * Phi,
           sp.Derivative(Theta, t): gain * Phi * e.T * P * B}
    brief["adaptation"] = {"gain": 100}
    own, standard = (package.run(brief, set=changes)[0].signals["x"]
                     for changes in ({"adaptation.equations": law}, {}))
    np.testing.assert_allclose(own, standard, atol=1e-7)


@pytest.mark.parametrize("equations, words", [
    ([sp.Eq(2 * q.diff(t), u)], "equations: the left side 2*Derivative(q(t), t) must be a name"),
    ([q.diff(t) - u], "is not an equation"), (sp.Eq(q, q), "True is not an equation"),
    ({sp.ImmutableMatrix([q, w]).diff(t): [1, 2, 3]}, "must also be 2 by 1"),
    ({q.diff(t): sp.gamma(q)}, "no gamma"),
], ids=str)
def test_an_equation_that_is_not_a_statement_is_refused(equations, words):
    with pytest.raises(package.InputError) as refusal:
        package.check({**FREE, "plant": {"states": [q, w], "equations": equations}})
    assert words in str(refusal.value)


@pytest.mark.parametrize("value, words", [
    (sp.besselj(0, x1), "f: the equation language has no besselj, as in besselj(0, x1)"),
    (1 + sp.DiracDelta(t), "no DiracDelta"), (sp.I * x1, "no ImaginaryUnit"),
    (sp.zoo, "no ComplexInfinity"), (sp.Integral(x1, t), "no Integral"),
    (sp.Sum(x1 ** k, (k, 1, 3)), ".doit()"), (sp.Abs(x1).diff(x1), "real=True"),
    (sp.Derivative(x1 ** 2, x1), "no Derivative"), (sp.IndexedBase("x")[1], "no Indexed"),
    (sp.Symbol("x1 + x2"), "'x1 + x2' is not a name"), (sp.Symbol("θ"), "'θ' is not a name"),
    (sp.Dummy("x1"), "is a Dummy"), (sp.exp(M), "exp of a matrix is ambiguous"),
    (M ** half, "whole number"), (M.applyfunc(lambda z: z * z), "one plain function"),
    (sp.Function("lift")(x1), "lift"), (sp.Symbol("drag"), "drag"),
], ids=str)
def test_what_the_language_cannot_express_is_refused_by_name(value, words):
    with pytest.raises(package.InputError) as refusal:
        package.check({**FREE, "plant": {"A": [[0, 1], [0, 0]], "B": [0, 1], "f": value}})
    assert words in str(refusal.value)


def test_the_package_does_not_need_sympy(root):
    script = ("import sys; sys.modules['sympy'] = None; import mrac; "
              "mrac.check('../../scenarios/wing_rock.yaml', set={'plant.x0': [1, 0]})")
    subprocess.run([sys.executable, "-c", script], check=True, cwd=root / "tools/python")


def test_lagranges_equations_run_as_sympy_solves_them():
    """A mass on a spring that swings, so its two accelerations are solved for together."""
    dq, dw = q.diff(t), w.diff(t)
    lagrangian = (dw ** 2 + (1 + w) ** 2 * dq ** 2) / 2 + (1 + w) * sp.cos(q) - 5 * w ** 2 / 2
    method = LagrangesMethod(lagrangian, [q, w])
    motion = method.form_lagranges_equations() - sp.Matrix([u, 0])
    plant = {"states": [q, w, dq, dw], "x0": [1, 0, 0, 0], "A": -sp.eye(4), "B": [0, 0, 1, 0],
             "equations": sp.solve(motion, [q.diff(t, 2), w.diff(t, 2)])}
    rate = sp.lambdify([t, [q, w, dq, dw]], list(method.rhs()))
    results = package.run({**FREE, "plant": plant, "reference": {"A": -sp.eye(4)}})
    follows(results, rate, plant["x0"])


LAGGING = {
    "a list": [sp.Eq(a, -z), sp.Eq(q.diff(t), w), sp.Eq(w.diff(t), u + a - q.diff(t) - z.diff(t)),
               sp.Eq(z.subs(t, 0), half), sp.Eq(z.diff(t), q - z)],
    "matrices": [sp.Eq(sp.Matrix([q, w, z]).diff(t), sp.Matrix([w, u - q - w, q - z])),
                 "z(0) = 0.5"],
    "a dict": {"dx/dt": sp.Matrix([w, u - q - w]), z.subs(t, 0): 0.5, z.diff(t): "q - z"},
    "second order": {"dx/dt": [w, u - q - w], z.subs(t, 0): 0, z.diff(t).subs(t, 0): 1,
                     z.diff(t, 2): -z},
}


@pytest.mark.parametrize("form", LAGGING)
def test_each_form_of_equations_gives_the_same_plant(form):
    plant = {"states": [q, w], "x0": [1, 0], "equations": LAGGING[form]}
    case = package.run({**FREE, "plant": plant})[0]
    follows([case], lambda t, x: [x[1], -x[0] - x[1]], [1, 0])
    lag = (expm(3 * np.array([[0, 1, 0], [-1, -1, 0], [1, 0, -1]])) @ [1, 0, 0.5])[2]
    expected = np.sin(3) if form == "second order" else lag
    np.testing.assert_allclose(case["states/z"].ravel(), [expected], atol=2e-6)
