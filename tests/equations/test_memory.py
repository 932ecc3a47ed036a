"""tf, delay and difference equations in every kind of block, against closed forms and SciPy."""

import math

import numpy as np
import pytest
from scipy import signal
from scipy.integrate import solve_ivp

TIMES = np.linspace(0, 3, 31)
KINDS = ["plant", "law", "reference", "baseline"]


def loop(kind, lines, **keys):
    """A scenario in which a block of that kind has the lines, which define w."""
    scenario = {"plant": {"A": -1, "B": 1}, "reference": {"error": "x - r"},
                "adaptation": {"equations": "u = 0"}, "outputs": {"seen": f"{kind}.w"},
                "simulation": {"duration": 3, "sample": 0.1}}
    if kind == "plant":
        scenario["plant"] = {"states": 1, "equations": f"{lines}\ndx/dt = u - x"}
        scenario["outputs"] = {"seen": "w"}
    elif kind == "reference":
        scenario["reference"]["equations"] = lines
    else:
        del scenario["adaptation"]
        scenario["adaptation" if kind == "law" else kind] = {"equations": f"{lines}\nu = 0"}
    return {**scenario, **keys}


def seen(mrac, kind, lines, **keys):
    return mrac.run(loop(kind, lines, **keys))["signals/seen"]


def assert_close(found, expected):
    assert np.abs(found - expected).max() <= 1e-5 * np.abs(expected).max()


@pytest.mark.parametrize("seed", range(12))
def test_random_transfer_functions_agree_with_scipy(mrac, seed):
    rng = np.random.default_rng(seed)
    order = seed % 6
    den = np.atleast_1d(rng.uniform(1, 5) * np.poly(-10 ** rng.uniform(-0.5, 2, order)))
    num = rng.normal(size=rng.integers(order + 1) + 1)
    found = seen(mrac, KINDS[seed % 4], f"w = tf({num.tolist()}, {den.tolist()}, 1 + t)")
    assert_close(found, signal.lsim((num, den), 1 + TIMES, TIMES)[1])


def test_tf_of_a_column_with_several_numerators(mrac):
    found = seen(mrac, "law", "w = tf(eye(2), [0 1 3 2], [1; t])")
    assert_close(found, np.transpose([signal.lsim((num, [1, 3, 2]), z, TIMES)[1]
                                      for num in ([1, 0], [1]) for z in (1 + 0 * TIMES, TIMES)]))


@pytest.mark.parametrize("lines", [
    "w = tf(1, [1 0], v)\nv = 1 - w", "v = 1 - w\nw = tf(1, [1 0], v)",
    "w = tf(1, [1 0], der(t) - w)"])
def test_a_strictly_proper_tf_may_close_a_loop(mrac, lines):
    assert_close(seen(mrac, "law", lines), 1 - np.exp(-TIMES))


def test_a_law_filters_its_own_control(mrac):
    run = mrac.run(loop("law", "", plant={"A": "-eye(2)", "B": "eye(2)"}, outputs={},
                        adaptation={"equations": "u = [1; 2] - [1 0; 0 2]*tf(1, [1 0], u)"}))
    assert_close(run["signals/u"], np.c_[np.exp(-TIMES), 2 * np.exp(-2 * TIMES)])


def retarded_decay(t, tau):
    """The solution of w'(t) = -w(t - tau) with w = 1 before t = 0, by the method of steps."""
    return sum((-1) ** k * (t - (k - 1) * tau) ** k / math.factorial(k)
               for k in range(min(int(t / tau) + 2, 60)))


@pytest.mark.parametrize("kind, tau, period", [
    *[(kind, 1, 0) for kind in KINDS], ("plant", 0.003, 0), ("law", 0.37, 0), ("plant", 0.37, 0.1),
    ("reference", 0.37, 0.1)])
def test_a_delay_equation(mrac, kind, tau, period):
    found = seen(mrac, kind, f"w(0) = 1\ndw/dt = -delay(w, {tau})", controller={"period": period})
    assert_close(found, [retarded_decay(t, tau) for t in TIMES])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("pulse, area", [("1e6*(t > 0.52 && t < 0.520001)", 1),
                                         ("1e4*exp(-(1e4*(t - 0.52))^2)", np.sqrt(np.pi))])
def test_a_delayed_jump_or_bump_is_found(mrac, kind, pulse, area):
    found = seen(mrac, kind, f"w(0) = 0\ndw/dt = delay(delay({pulse}, 0.7), 0.9)")
    assert_close(found, area * (TIMES > 2.12))


def test_a_delay_starts_at_the_first_value_of_the_plants_input(mrac):
    found = seen(mrac, "plant", "w = [delay(u, 1); delay(u, 0.95, 7); delay(u, 0)]",
                 adaptation={"equations": "u = 2 + t"})
    assert_close(found, np.c_[2 + np.maximum(TIMES - 1, 0), np.where(TIMES < 1, 7, TIMES + 1.05),
                              2 + TIMES])


@pytest.mark.parametrize("period", [0, 0.05])
def test_a_delay_may_close_a_loop(mrac, period):
    found = seen(mrac, "law", "w = [1; 2] + delay(w, 0.75, [0; 0])", controller={"period": period})
    assert_close(found, np.outer(1 + np.floor(TIMES / 0.75 + 1e-9), [1, 2]))


def test_a_digital_controller_delays_its_held_signal(mrac):
    found = seen(mrac, "law", "w = delay(1 + t, 0.25)", controller={"period": 0.1})
    assert_close(found, 1 + np.maximum(TIMES - 0.3, 0))


def test_a_plants_delay_and_filter_may_be_dispersed(mrac):
    case = mrac.results("batch", loop(
        "plant", "w = [delay(t, delay); tf(1, [delay + 1, 1], 1)]",
        parameters={"delay": {"uniform": [0, 1]}}), "--seeds", 3, "--save", "all")[0]
    for tau, found in zip(case["parameters/delay"], case["signals/seen"]):
        assert_close(found, np.c_[np.maximum(TIMES - tau, 0), 1 - np.exp(-TIMES / (tau + 1))])


@pytest.mark.parametrize("method", ["euler", "rk4"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_difference_equation_holds_each_value_for_a_tick(mrac, kind, method):
    found = seen(mrac, kind, "w(0) = 0\nv(k) = sin(k) + t\n"
                             "w(k+1) = 0.5*w(k) - 0.2*w(k-1) + v + 2*v(k-2)",
                 controller={"period": 0.2, "method": method})
    k = np.arange(16)
    expected = signal.lfilter([0, 1, 0, 2], [1, -0.5, 0.2], np.sin(k) + 0.2 * k)
    np.testing.assert_allclose(found, np.repeat(expected, 2)[:31], atol=1e-13)


@pytest.mark.parametrize("equations, late", [
    ("x(k+1) = [0.9*x1(k) + u(k); x2 + x1]", 0), ("a(k+1) = 0.9*a + u\nx2(k+1) = b + a", 1)])
def test_a_discrete_plant_gets_that_ticks_input(mrac, equations, late):
    run = mrac.run(loop("law", "", outputs={}, reference={"error": "a - r"},
                        plant={"states": ["a", "b"], "x0": [1, 0], "equations": equations},
                        actuator={"delay": 0.1 * late, "limit": 0.3}, controller={"period": 0.1},
                        adaptation={"equations": "u = -0.5*x1"}))
    x, inputs = [np.array([1.0, 0])], [0] * late
    for k in range(30):
        inputs.append(np.clip(-0.5 * x[k][0], -0.3, 0.3))
        x.append(np.array([0.9 * x[k][0] + inputs[k], x[k].sum()]))
    np.testing.assert_allclose(run["signals/x"], x, atol=1e-14)


TICKS = {"controller": {"period": 0.1}}
NETWORK = {"networks": {"net": {"inputs": 1, "width": 1}}}


@pytest.mark.parametrize("kind, lines, keys, advice", [
    ("law", "w = tf([1 0 0], [1 1], t)", {}, "must be proper"),
    ("law", "w = tf(1, [1 t], t)", {}, "must list finite constants"),
    ("law", "w = tf(1, [0 0], t)", {}, "must not be zero"),
    ("law", "w = tf(1, [1 1])", {}, "write tf(num, den, z)"),
    ("law", "w = tf([1 0], [1 1], w)", {}, "depends on itself"),
    ("law", "w = tf(1, [1 1], [1; 2] - w)", {}, "Filter each entry"),
    ("law", "w = delay(t, -1)", {}, "not negative"),
    ("plant", "w = delay(x, 1 + t)", {}, "does not change"),
    ("law", "w = delay(t, abs(net(1)))", NETWORK, "the same for every seed"),
    ("law", "w = delay(t, abs(net(1)))", {**NETWORK, **TICKS}, "the same for every seed"),
    ("law", "w = 1 + delay(w, 1)", {}, "delay(z, tau, 0)"),
    ("law", "w = der(delay(t, 1))", {}, "delay(der(z), tau, 0)"),
    ("law", "w = delay(t*ones(300, 1), 1)", {}, "the limit is 256"),
    ("law", "w = delay(t, 1e9)", TICKS, "the limit is 10000"),
    ("law", "w = 0", {"plant": {"A": 1, "B": 1, "f": "delay(x, 1)"}}, "in the equations of"),
    ("plant", "w(0) = 0\nw(k+1) = u", {}, "needs a period"),
    ("law", "w(k+1) = t", TICKS, "add a line w(0)"),
    ("law", "w(k) = w(k-1) + 1", TICKS, "w(-1) = 0"),
    ("law", "w(k) = y(k+1)", TICKS, "lies in the future"),
    ("law", "w(k) = y(k-51)", TICKS, "use delay(y, tau)"),
    ("law", "w(0) = 0\nw(k+1) = 1\ndw/dt = 1", TICKS, "keep one"),
    ("plant", "w = 0\nx(k+1) = u", TICKS, "keep one")])
def test_refusals_quote_their_line(mrac, kind, lines, keys, advice):
    message = mrac.refusal("check", loop(kind, lines, **keys))
    assert advice in message and 'in "' in message and "scenario.yaml:" in message


@pytest.mark.parametrize("seed", range(6))
def test_random_delay_equations_agree_with_the_method_of_steps(mrac, seed):
    """Odd seeds have a digital controller, whose every tick sends a kink through the delay."""
    rng = np.random.default_rng(seed)
    A, D = np.diag([-1, -10 ** rng.uniform(0, 3)]) + [[0, 3], [-3, 0]], 2 * rng.normal(size=(2, 2))
    x0, lag, period = rng.normal(size=2), rng.integers(1, 20), 0.1 * (seed % 2)
    length, pieces = 0.05, []

    def at(t):
        return x0 if t <= 0 else pieces[min(int(t / length), len(pieces) - 1)].sol(t)

    def rate(t, x):
        u = np.sin(7 * read) - at(read)[0] if period else np.sin(7 * t) - x[0]
        return A @ x + D @ np.tanh(at(t - lag * length)) + [5 * u, 0]

    for k in range(60):
        read = k // 2 * period
        pieces.append(solve_ivp(rate, length * np.array([k, k + 1]), at(k * length), "LSODA",
                                rtol=1e-10, atol=1e-12, dense_output=True))
    run = mrac.run(loop("law", "", outputs={}, parameters={"A": A, "D": D},
                        adaptation={"equations": "u = sin(7*t) - x1"},
                        controller={"period": period},
                        plant={"x0": x0, "equations":
                               f"dx/dt = A*x + D*tanh(delay(x, {lag * length})) + [5*u; 0]"}))
    for found, expected in zip(run["signals/x"].T, np.transpose([at(t) for t in TIMES])):
        assert_close(found, expected)


@pytest.mark.parametrize("period", [0, 0.1])
def test_an_empty_value_and_a_matrix_keep_their_shapes(mrac, period):
    found = seen(mrac, "law", "none = [tf(1, [1 1], Phi); tf([1 0], [1 1], Phi); delay(Phi, 1)]\n"
                              "w = [none; delay(tf(1, [1 0], [1 2; 3 4]), 1) * [1; 10]]",
                 controller={"period": period})
    assert_close(found, np.outer(np.maximum(TIMES - 1, 0), [21, 43]))


def test_a_gain_called_k_still_indexes_constants(mrac):
    found = seen(mrac, "plant", "w(0) = 1\nw(k+1) = v(k)*w(k) + k", **TICKS,
                 parameters={"k": 2, "v": [7, 0.5]})
    assert_close(found, 4 - 3 * 0.5 ** np.arange(31))
