"""The method mollified: Theorems 1 to 3."""

import itertools
import re

import numpy as np
import pytest
import yaml
from scipy import integrate

from approx_tools import ACTIVATIONS, LIPSCHITZ, Cosines, ball, network, rms, slope, study

MASS = integrate.quad(lambda s: np.exp(-1 / (1 - s * s)), -1, 1)[0]
UNITS, C = np.array([[0.8, 0.3], [-0.5, 0.6], [1, -0.9]]), np.array([1, -0.7, 0.5])
SLOPES = {"sigmoid": 0.25, "selu": 1.0507009873554805 * 1.6732632423543772, "gelu": 1.1289041,
          "silu": 1.0998393}


@pytest.fixture
def three(root):
    """The base of UNITS and C, with tanh."""
    return yaml.safe_load((root / "scenarios" / "approx_mollified.yaml").read_text())


def mollified(sigma, units, c, lam, x, nodes=40):
    """Equation (5), by a product rule over all n + 1 parameters."""
    s = (np.arange(nodes) + 0.5) / nodes * 2 - 1
    grid = np.array(list(itertools.product(s, repeat=units.shape[1])))
    masses = np.exp(-1 / (1 - grid ** 2)).prod(axis=1)
    z = np.column_stack([x, np.ones(len(x))])
    return sum(each * sigma(z @ (unit + grid / lam).T) @ masses / masses.sum()
               for unit, each in zip(units, c))


def theorem_3(lam, width, risk=0.05):
    """For the base above: n = 1, L = 1 and sigma(0) = 0."""
    z, corner = np.sqrt(4 / 3), np.sqrt(2) * (1 + 1 / lam)
    peak = 2.2 * (lam / MASS / np.e) ** 2 * (2 + 2 / lam) ** 2
    return (2.2 * np.sqrt(2) * z / lam
            + peak / np.sqrt(width) * corner * z * (1 + 2 * np.sqrt(np.log(1 / risk) / 2)))


def test_the_worked_example(mrac, three):
    cases = mrac.results("approx", three, "--mollification", "2,4,8", "--seeds", 10)
    table = [(0.0193, 1.80, 0.02, 4.59), (0.00494, 0.898, 0.02, 10.6), (0.00124, 0.449, 0.05, 31.0)]
    for case, (distance, first, random, second) in zip(cases, table):
        found = (case["metrics/mollified_error"][0], case["theory/mollified_bound"],
                 10 ** case["theory/log10_random_bound"])
        assert [float(f"{value:.3g}") for value in found] == [distance, first, second]
        assert random / 2 < np.median(case["metrics/random_error"]) < 2 * random


def test_the_confidence_covers_an_activation_that_is_not_zero_at_zero(mrac, three):
    """By McDiarmid's inequality, R independent terms of norm M/R or less are within
    (1 + sqrt(2 ln(1/risk))) M/sqrt(R) of their mean. A sigmoid has L = 1/4 and sigma(0) = 1/2."""
    case, = mrac.results("approx", three, "--activations", "sigmoid", "--mollification", 2)
    unit = np.sqrt(4 / 3) * np.sqrt(2) * 1.5 / 4 + 1 / 2
    most = 2.2 * (2 / MASS / np.e) ** 2 * 3 ** 2 * unit
    assert 10 ** case["theory/log10_random_bound"] == pytest.approx(
        (1 + np.sqrt(2 * np.log(20))) * most / np.sqrt(case["width"]))


@pytest.mark.parametrize("activation", ["tanh", "relu", "selu"])
def test_the_mollified_function_in_two_dimensions(mrac, activation):
    units = np.array([[0.9, -0.4, 0.1], [0.2, 1, -0.5]])
    base = {"weights": units[:, :2], "biases": units[:, 2], "coefficients": C[:2]}
    scenario = study(None, 2, 3, {"activation": activation, "width": 1, "mollification": 1.5},
                     method="mollified", base=base)
    del scenario["target"]
    case, = mrac.results("approx", scenario)
    k = np.arange(600)
    y = np.sqrt((k + 0.5) / 600)[:, None] * np.column_stack([np.cos(2.4 * k), np.sin(2.4 * k)])
    sigma = ACTIVATIONS[activation]
    smeared = mollified(lambda s: sigma(3 * s), units, C[:2], 1.5, y, 16)
    exact = sigma(3 * (y @ units[:, :2].T + units[:, 2])) @ C[:2]
    assert case["metrics/mollified_error"][0] == pytest.approx(rms(smeared - exact), rel=0.01)


def test_the_mean_of_the_random_network_tends_to_the_mollified_function(mrac, three):
    three["approx"]["test_points"] = 64
    case, = mrac.results("approx", three, "--mollification", 1, "--widths", 1000, "--seeds", 400,
                         "--save", "all")
    x = np.linspace(-1, 1, 21)[:, None]
    draws = np.array([network(case, row, x)[:, 0] for row in range(400)])
    standard_error = draws.std(axis=0) / 20
    assert np.all(np.abs(draws.mean(0) - mollified(np.tanh, UNITS, C, 1, x)) < 4 * standard_error)
    base = np.tanh(x * UNITS[:, 0] + UNITS[:, 1]) @ C
    assert np.any(np.abs(draws.mean(0) - base) > 10 * standard_error)


def test_the_random_error_falls_as_the_root_of_the_width(mrac, three):
    three["approx"]["test_points"] = 64
    cases = mrac.results("approx", three, "--mollification", 3, "--widths", "100,1000,10000",
                         "--seeds", 100)
    errors = [rms(case["metrics/random_error"]) for case in cases]
    assert slope([100, 1000, 10000], errors) == pytest.approx(-0.5, abs=0.06)


def test_the_whole_chain_meets_its_bounds_for_every_lipschitz_activation(mrac):
    f = Cosines(2)
    scenario = f.scenario(method="mollified", base_width=32, test_points=300,
                          network={"width": 500, "mollification": 2})
    cases = mrac.results("approx", scenario, "--activations", "all", "--seeds", 20, "--save", "all")
    names = [case.attrs["label"].split("=")[1] for case in cases]
    assert sorted(names) == sorted(LIPSCHITZ)
    x = f.radius * ball(2, 1000)
    for name, case in zip(names, cases):
        assert case["theory/lipschitz"] == pytest.approx(3 * SLOPES.get(name, 1), rel=1e-5)
        terms = case["metrics/mollified_error"], case["metrics/random_error"]
        second = 10 ** case["theory/log10_random_bound"]
        assert np.all(terms[0] <= case["theory/mollified_bound"])
        assert np.mean(terms[1] <= second) >= 0.95
        assert np.mean(case["metrics/l2_error"] <= case["metrics/bound"]) >= 0.95
        assert np.all(case["metrics/l2_error"] <= case["theory/base_error"] + sum(terms))
        assert case["metrics/bound"] == pytest.approx(
            case["theory/base_error"] + case["theory/mollified_bound"] + second)
        assert np.abs(case["theta"][:, 3:]).max() <= 10 ** case["theory/log10_coefficient_bound"]
        assert name == "cos" or case["theory/base_error"] < case["theory/base_bound"]
        error = rms(network(case, 0, x)[:, 0] - f(x))
        assert case["metrics/l2_error"][0] == pytest.approx(error, rel=0.15)


def test_a_base_from_the_user_is_measured_against_the_target(mrac, three):
    case, = mrac.results("approx", {**three, "target": "x1"}, "--widths", 10)
    x = np.linspace(-1, 1, 20001)
    base = np.tanh(x[:, None] * UNITS[:, 0] + UNITS[:, 1]) @ C
    assert case["theory/base_error"] == pytest.approx(rms(base - x), rel=0.01)


def test_the_best_lambda_and_the_width_needed(mrac, three):
    three["approx"].update(error=0.5, confidence=0.99)
    case, = mrac.results("approx", three)
    lams = np.geomspace(0.1, 100, 100001)
    bounds = theorem_3(lams, 10000, 0.01)
    assert case["theory/mollification"] == pytest.approx(lams[bounds.argmin()], rel=1e-3)
    assert case["metrics/bound"][0] == pytest.approx(bounds.min())
    width = 10 ** case["theory/log10_width_needed"]
    assert theorem_3(case["theory/mollification_needed"], width, 0.01) == pytest.approx(0.5)
    assert theorem_3(lams, 0.999 * width, 0.01).min() > 0.5


def test_a_bound_past_a_double_is_printed_as_a_power_of_ten(mrac):
    scenario = Cosines(80).scenario(method="mollified", base_width=4, test_points=20)
    text = mrac("approx", scenario, "--widths", 10, "--mollification", 1e5, "-o", "out.h5").stdout
    case, = mrac.read("out.h5")
    assert case["theory/log10_bound"] > 81 * np.log10(2e5 / MASS / np.e) > 400
    assert f"10^{case['theory/log10_bound']:.1f}" in text and not re.search(r"\b(inf|nan)\b", text)


def test_a_plugged_in_activation_goes_through_the_chain(mrac, build):
    """Squareplus tends to the ReLU, and its slope to 1."""
    f = Cosines(1)
    case, = mrac.results("approx", f.scenario(method="mollified", test_points=200), "--widths", 50,
                         "--activations", "squareplus", "--set", "features.network.sharpness=20",
                         "--plugin", build / "examples" / "squareplus.so")
    assert case["theory/constant"] == pytest.approx(f.constant(2))
    assert case["theory/lipschitz"] == pytest.approx(20, rel=1e-5)
    assert case["theory/base_error"] < case["theory/base_bound"]


def test_a_base_may_have_an_activation_with_no_value_at_zero(mrac):
    """The base is sinc(x + 2), so K = 1, and sigma tends to 1 at zero."""
    scenario = {"dimension": 1, "domain": {"radius": 1}, "activations": {"s": "sin(z)/z"},
                "features": {"network": {"activation": "s", "sharpness": 1, "width": 20}},
                "approx": {"method": "mollified",
                           "base": {"weights": 1, "biases": 2, "coefficients": 1}}}
    case, = mrac.results("approx", scenario)
    square = integrate.quad(lambda z: (np.sin(z) / z) ** 2, 1, 3)[0] / 2
    assert case["theory/target_rms"] == pytest.approx(np.sqrt(square), rel=1e-3)
    lam, lipschitz = case["theory/mollification"], case["theory/lipschitz"]
    unit_norm = lipschitz * np.hypot(1 + 1 / lam, 2 + 1 / lam) * np.sqrt(4 / 3) + 1
    factor = np.sqrt(20) * unit_norm * (1 + np.sqrt(2 * np.log(20)))
    assert case["theory/log10_random_bound"] == pytest.approx(
        case["theory/log10_coefficient_bound"] + np.log10(factor))
