"""The method fit."""

import os

import numpy as np
import pytest
from scipy import optimize

from approx_tools import ball, features, network, rms, study

TARGET = "exp(-x1^2) * sin(2*x2) + abs(x1)*x2"


def target(x):
    return np.exp(-x[:, 0] ** 2) * np.sin(2 * x[:, 1]) + np.abs(x[:, 0]) * x[:, 1]


def fit(mrac, scenario, *arguments, **options):
    return mrac.results("approx", scenario, "--save", "all", *arguments, **options)


def check_errors(case, row, errors):
    assert case["metrics/l2_error"][row] == pytest.approx(rms(errors), rel=0.08)
    assert 0.9 * errors.max() <= case["metrics/sup_error"][row] <= 2 * errors.max()


def test_reported_errors_match_the_stored_network_on_fresh_points(mrac):
    scenario = study(TARGET, 2, radius=2)
    scenario["domain"]["scale"] = [0.5, 1]
    x = ball(2) * [1, 2]
    cases = fit(mrac, scenario, "--activations", "tanh,relu,step,cos,gelu", "--widths", "12,150",
                "--seeds", 2)
    assert [case["width"] for case in cases] == [12, 150] * 5
    for case in cases:
        for row in range(2):
            check_errors(case, row, np.abs(network(case, row, x)[:, 0] - target(x)))
            outer = case["network/scale"] * np.abs(case["theta"][row]).sum()
            assert case["metrics/coefficient_sum"][row] == pytest.approx(outer)


@pytest.mark.parametrize("width, approx", [(600, {"points": 200}), (1100, {})])
def test_errors_are_honest_when_features_outnumber_the_usual_points(mrac, width, approx):
    case, = fit(mrac, study(TARGET, 2, **approx), "--activations", "relu", "--widths", width)
    x = ball(2, 8000)
    check_errors(case, 0, np.abs(network(case, 0, x)[:, 0] - target(x)))


@pytest.mark.parametrize("simd", ["avx512", "avx2", "portable"])
@pytest.mark.parametrize("width", [1, 7, 23, 130])
def test_it_fits_as_well_as_an_svd(mrac, simd, width):
    scenario = study("sin(2*x1) * exp(x2)", 2, network={"width": width})
    case, = fit(mrac, scenario, env={**os.environ, "MRAC_SIMD": simd})
    x, fresh = ball(2, 6000, 1), ball(2, 6000, 2)
    theta = np.linalg.lstsq(features(case, 0, x), np.sin(2 * x[:, 0]) * np.exp(x[:, 1]), None)[0]
    exact = np.sin(2 * fresh[:, 0]) * np.exp(fresh[:, 1])
    best = rms(features(case, 0, fresh) @ theta - exact)
    assert rms(network(case, 0, fresh)[:, 0] - exact) < 1.06 * best


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_target_in_the_span_is_recovered_in_any_units(mrac, unit):
    scenario = study(f"3 - 2*x1/{unit} + 5*x1*x2/{unit}^2", 2, radius=unit)
    scenario["features"] = {"bias": {}, "polynomial": {"degree": 2}}
    case, = fit(mrac, scenario)
    scaled = case["theta"][0, :, 0] * unit ** np.array([0, 1, 1, 2, 2, 2.0])
    assert scaled == pytest.approx([3, -2, 0, 0, 5, 0], abs=1e-9)


def test_a_given_regularisation_is_that_ridge_penalty(mrac):
    case, = fit(mrac, study(TARGET, 2, network={"width": 30}, regularisation=0.05))
    x = ball(2, 200000)
    phi = features(case, 0, x)
    gram = phi.T @ phi / len(x) + 0.05 ** 2 * np.mean(phi ** 2) * np.eye(30)
    theta = np.linalg.solve(gram, phi.T @ target(x) / len(x))
    assert rms(case["theta"][0, :, 0] - theta) < 0.03 * rms(theta)


def test_it_draws_the_closed_loops_network(mrac, brief):
    case, = fit(mrac, brief, "--seeds", "5:6")
    run = mrac.run(brief, "--seed", 5)
    for name in "network/weights", "network/biases":
        assert np.array_equal(case[name][0], run[name])
    assert case["network/scale"] == run["network/scale"]


def test_each_input_of_a_plant_gets_a_column(mrac):
    scenario = {"plant": {"A": np.zeros((2, 2)), "B": np.eye(2), "states": ["p", "q"],
                          "f": ["sin(p)", "100*p*q"]},
                "domain": {"radius": 1}, "features": {"bias": {}, "network": {"width": 20}}}
    x = ball(2)
    exact = np.column_stack([np.sin(x[:, 0]), 100 * x[:, 0] * x[:, 1]])
    case, = fit(mrac, scenario)
    check_errors(case, 0, np.linalg.norm(network(case, 0, x) - exact, axis=1))
    assert np.all(rms(network(case, 0, x) - exact, 0) < 0.05 * rms(exact, 0))
    case, = fit(mrac, scenario, "--set", "approx.input=2")
    check_errors(case, 0, np.abs(network(case, 0, x)[:, 0] - exact[:, 1]))


def test_a_built_in_plant_fits_as_its_expression_does(mrac, wing_rock):
    wing_rock["features"]["network"]["width"] = 20
    inline, = fit(mrac, wing_rock)
    model, = fit(mrac, {**wing_rock, "plant": {"model": "wing_rock"}})
    assert model["theta"] == pytest.approx(inline["theta"], rel=1e-6)


def test_within_projection_is_the_best_fit_of_that_norm(mrac):
    scenario = study(TARGET, 2, network={"width": 30}, within_projection=True)
    scenario["adaptation"] = {"projection": {"bound": 4, "margin": 0.21}}
    case, = fit(mrac, scenario)
    x = ball(2)
    u, s, _ = np.linalg.svd(features(case, 0, x), full_matrices=False)
    along = u.T @ target(x)
    ridge = optimize.brentq(lambda k: np.linalg.norm(s * along / (s * s + k)) - 4 / 1.1, 1e-9, 1e9)
    assert 0.999 * 4 / 1.1 < np.linalg.norm(case["theta"]) <= 4 / 1.1
    best = rms(u @ (s * s * along / (s * s + ridge)) - target(x))
    assert case["metrics/l2_error"][0] == pytest.approx(best, rel=0.03)


def test_a_bounded_fit_is_the_best_within_the_bound_of_theorem_3(mrac):
    base = {"weights": 0.5, "biases": 0.2, "coefficients": 0.3}
    scenario = study("sin(5*x1)", 1, network={"width": 24, "mollification": 2}, bounded=True,
                     base=base)
    case, = fit(mrac, scenario)
    bound = 0.3 * 3 ** 2 / 24 * (2 / 0.443993816168 / np.e) ** 2
    assert 10 ** case["theory/log10_coefficient_bound"] == pytest.approx(bound)
    assert 0.999 * bound < np.abs(case["network/scale"] * case["theta"]).max() <= bound
    x = np.linspace(-1, 1, 4001)[:, None]
    phi = features(case, 0, x) / case["network/scale"]
    best = optimize.lsq_linear(phi, np.sin(5 * x[:, 0]), (-bound, bound), method="bvls")
    assert case["metrics/l2_error"][0] == pytest.approx(rms(best.fun), rel=0.01)
    assert case["metrics/l2_error"][0] < case["metrics/bound"][0]
