"""The methods interpolate and path_norm."""

import numpy as np
import pytest

from approx_tools import ball, network, rms, slope, study


@pytest.mark.parametrize("text, f, lipschitz", [
    ("abs(x1 - 0.3)", lambda x: np.abs(x - 0.3), 1), ("sin(7*x1)", lambda x: np.sin(7 * x), 7)])
def test_the_interpolant_meets_the_lipschitz_constant_over_the_width(mrac, text, f, lipschitz):
    cases = mrac.results("approx", study(text, 1, 2, method="interpolate"), "--widths", "1,5,64",
                         "--save", "all")
    x = np.linspace(-2, 2, 40001)
    for case, width in zip(cases, [1, 5, 64]):
        knots = np.linspace(-2, 2, width + 1)
        line = np.interp(x, knots, f(knots))
        assert network(case, 0, x[:, None])[:, 0] == pytest.approx(line, abs=1e-10)
        assert case["theory/target_lipschitz"] == pytest.approx(2 * lipschitz, rel=1e-6)
        assert case["metrics/sup_error"][0] == pytest.approx(np.abs(line - f(x)).max(), rel=1e-3)
        assert case["metrics/sup_error"][0] <= 2 * lipschitz / width
        assert case["theory/sup_bound"] == pytest.approx(2 * lipschitz / width, rel=1e-6)


@pytest.mark.parametrize("target, lipschitz", [
    ("sqrt(abs(x1))", False), ("sign(x1 - 0.3)", False), ("abs(x1)^1.5", True),
    ("1e6 + x1", True)])
def test_only_a_lipschitz_target_gets_a_bound_on_its_interpolant(mrac, target, lipschitz):
    text = mrac("approx", study(target, 1, method="interpolate"), "--widths", 8).stdout
    assert ("Lip(f)/m" in text) == lipschitz and ("not to be Lipschitz" in text) != lipschitz


def test_the_test_risk_falls_with_the_samples(mrac):
    scenario = study("30*sin(x1)*x2 + 10*x3", 3, 2, method="path_norm", steps=500, noise=1)
    cases = mrac.results("approx", scenario, "--samples", "16,64,256", "--widths", 24, "--seeds", 6,
                         "--save", "all")
    risks = [np.median(case["metrics/test_risk"]) for case in cases]
    assert risks[0] > 2 * risks[1] > 4 * risks[2]
    x = 2 * ball(3)
    for case in cases:
        error = rms(network(case, 0, x)[:, 0] - 30 * np.sin(x[:, 0]) * x[:, 1] - 10 * x[:, 2])
        assert case["metrics/test_risk"][0] == pytest.approx(error ** 2 / 2, rel=0.15)
        assert np.all(case["metrics/training_risk"] < 0.02 * case["theory/target_rms"] ** 2)


def test_the_penalty_lowers_the_path_norm(mrac):
    scenario = study("sin(3*x1)", 1, method="path_norm", steps=400, samples=64)
    cases = mrac.results("approx", scenario, "--widths", 16, "--sweep", "approx.penalty=0,0.1,100")
    free, some, all_of_it = (case["metrics/path_norm"][0] for case in cases)
    assert free > some > 1 > 100 * all_of_it


def test_the_rademacher_complexity_matches_a_scan_of_all_units(mrac):
    scenario = study("x1", 1, method="path_norm", steps=1, test_points=8)
    cases = mrac.results("approx", scenario, "--samples", "16,64,256", "--widths", 1, "--seeds", 30)
    found = [case["metrics/rademacher"].mean() for case in cases]
    assert slope([16, 64, 256], found) == pytest.approx(-0.5, abs=0.07)
    generator, b = np.random.default_rng(0), np.tile(np.linspace(-1, 1, 101), 2)
    w = np.repeat([-1, 1], 101) * (1 - np.abs(b))
    x, signs = generator.uniform(-1, 1, (500, 64, 1)), generator.choice([-1, 1], (500, 64, 1))
    expected = np.abs((signs * np.maximum(x * w + b, 0)).mean(axis=1)).max(axis=1).mean()
    assert found[1] == pytest.approx(expected, rel=0.12)
