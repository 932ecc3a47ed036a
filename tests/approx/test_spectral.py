"""The methods barron and jones, and the spectra that they sample."""

import subprocess

import numpy as np
import pytest

from approx_tools import SMOOTH, Cosines, ball, network, rms, slope, study

WIDTHS = [16, 64, 256]
ORDER = {"step": 1, "sign": 1, "relu": 2, "leaky_relu": 2}
# Theorems 4 to 7: the factors of C/sqrt(N) in the error, and of C in the sum of |c|.
FACTORS = {"step": (2, 2), "sign": (1, 1), "relu": (np.sqrt(16 / 3), 2),
           "leaky_relu": (np.sqrt(16 / 3) / 0.7, 2 / 0.7)}


@pytest.mark.parametrize("dimension", [1, 5])
@pytest.mark.parametrize("activation", ORDER)
def test_theorems_4_to_7(mrac, activation, dimension):
    f = Cosines(dimension)
    scenario = f.scenario(method="barron", test_points=1000,
                          network={"activation": activation, "sharpness": 1, "alpha": 0.3})
    cases = mrac.results("approx", scenario, "--widths", "16,64,256", "--seeds", 40)
    constant, (error_factor, sum_factor) = f.constant(ORDER[activation]), FACTORS[activation]
    errors = [rms(case["metrics/l2_error"]) for case in cases]
    for case, width, error in zip(cases, WIDTHS, errors):
        assert case["theory/constant"] == pytest.approx(constant, rel=1e-12)
        assert case["metrics/bound"] == pytest.approx(error_factor * constant / np.sqrt(width))
        assert error < error_factor * constant / np.sqrt(width)
        assert case["metrics/coefficient_sum"].max() <= sum_factor * constant
    assert slope(WIDTHS, errors) == pytest.approx(-0.5, abs=0.1)


def test_the_stored_network_with_its_affine_shift_approximates_the_target(mrac):
    f = Cosines(3)
    x = f.radius * ball(3, 1500)
    cases = mrac.results("approx", f.scenario(method="barron", test_points=1500), "--activations",
                         "step,sign,relu,leaky_relu", "--widths", 3000, "--save", "all")
    for case in cases:
        error = rms(network(case, 0, x)[:, 0] - f(x))
        assert case["metrics/l2_error"][0] == pytest.approx(error, rel=0.1)
        assert error < min(case["metrics/bound"][0], 0.25 * rms(f(x)))
        lengths = f.radius * np.linalg.norm(case["network/weights"][0], axis=1)
        path = np.abs(case["theta"][0, 4:, 0]) @ (lengths + np.abs(case["network/biases"][0]))
        assert case["metrics/path_norm"][0] == pytest.approx(path)
    step, sign, relu, _ = (case["shift"][0] for case in cases)
    value, gradient = f(np.zeros(3)), -(f.amplitude * np.sin(f.phase)) @ f.omega
    assert step == pytest.approx([value, 0, 0, 0])
    assert sign == pytest.approx([value + cases[1]["theta"][0, 4:].sum(), 0, 0, 0])
    assert relu == pytest.approx([value, *gradient])


@pytest.mark.parametrize("activation", SMOOTH)
def test_delta_of_corollary_1_falls_with_the_sharpness(mrac, activation):
    f = Cosines(2)
    scenario = f.scenario(method="barron", test_points=1000,
                          network={"activation": activation, "width": 100})
    cases = mrac.results("approx", scenario, "--sweep", "features.network.sharpness=2,8,32,128,512",
                         "--seeds", 8, "--save", "all")
    deltas = [rms(case["metrics/delta"]) for case in cases]
    assert np.all(np.diff(deltas) < 0) and deltas[-1] < 0.15 * deltas[0]
    assert all(rms(case["metrics/l2_error"]) < case["metrics/bound"].mean() for case in cases)
    limit = "step" if activation in ("sigmoid", "tanh") else "relu"
    exact, = mrac.results("approx", scenario, "--activations", limit, "--save", "all")
    x = f.radius * ball(2, 4000)
    distance = rms(network(exact, 0, x) - network(cases[0], 0, x))
    assert cases[0]["metrics/delta"][0] == pytest.approx(distance, rel=0.1)


STEEP_RAMP = """
#include <math.h>
#include <mrac/plugin.h>
static void apply(double *z, size_t count, double alpha, double scale) {
    for (size_t i = 0; i < count; i++)
        z[i] = scale * fmax(-1, fmin(1, 1000 * z[i]));
}
static const mrac_activation_type ramp = {"ramp", "a steep ramp", MRAC_KINKED, .apply = apply};
MRAC_EXPORT_ACTIVATION(ramp);
"""


def test_a_plug_in_that_is_nearly_a_step_still_has_its_delta(mrac, root, build):
    subprocess.run(["cc", "-shared", "-fPIC", "-I", root / "include", "-I", build / "include", "-x",
                    "c", "-", "-o", mrac.folder / "ramp.so", "-lm"], input=STEEP_RAMP, text=True,
                   check=True)
    scenario = Cosines(1).scenario(method="barron", test_points=200,
                                   network={"activation": "ramp", "sharpness": 1e-3})
    case, = mrac.results("approx", scenario, "--widths", 20000, "--plugin", mrac.folder / "ramp.so")
    assert case["metrics/bound"][0] / 2 < case["metrics/l2_error"][0] < case["metrics/bound"][0]


@pytest.mark.parametrize("dimension", [1, 20])
def test_jones_has_the_monte_carlo_error_in_any_dimension(mrac, dimension):
    f = Cosines(dimension, terms=12)
    scenario = f.scenario(method="jones", test_points=400)
    summary = mrac.json("approx", scenario, "--widths", "8,64,512", "--seeds", 40)
    assert summary["series"][0]["rates"]["l2_error"] == pytest.approx(-0.5, abs=0.07)
    x = f.radius * ball(dimension)
    square = f.constant(0) * np.cos(x @ f.omega.T + f.phase) ** 2 @ np.abs(f.amplitude)
    variance = np.mean(square - f(x) ** 2)
    for case in summary["cases"]:
        assert case["theory"]["constant"] == pytest.approx(f.constant(0))
        expected = np.sqrt(variance / case["width"])
        assert case["metrics"]["l2_error"]["rms"] == pytest.approx(expected, rel=0.2)
        assert "bound" not in case["metrics"]


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_the_fft_finds_a_gaussians_constants(mrac, dimension):
    """Its transform is the normal density with variance 2a, so they are moments of a chi law."""
    a, mean_length = 12, {1: np.sqrt(2 / np.pi), 2: np.sqrt(np.pi / 2), 3: np.sqrt(8 / np.pi)}
    square = "+".join(f"x{i + 1}^2" for i in range(dimension))
    scenario = study(f"exp(-{a}*({square}))", dimension, method="barron", test_points=500)
    step, relu = mrac.results("approx", scenario, "--activations", "step,relu", "--widths", 4000)
    first = np.sqrt(2 * a) * mean_length[dimension]  # a periodic extension does a little better
    assert 0.96 * first < step["theory/constant"] < 1.001 * first
    assert relu["theory/constant"] == pytest.approx(2 * a * dimension, 1e-3)
    for case in step, relu:
        assert case["metrics/l2_error"][0] < case["metrics/bound"][0]


@pytest.mark.parametrize("method, activation", [("barron", "sign"), ("barron", "relu"),
                                                ("jones", "cos")])
def test_networks_from_an_fft_converge_to_the_target(mrac, method, activation):
    scenario = study("1 + x2 + exp(x1/2)*sin(x1 + x2)", 2, method=method, test_points=200)
    case, = mrac.results("approx", scenario, "--activations", activation, "--widths", 200000)
    assert case["metrics/l2_error"][0] < 2 * case["theory/constant"] / np.sqrt(200000)
    assert case["metrics/l2_error"][0] < 0.03 * case["theory/target_rms"]


@pytest.mark.parametrize("target, activation, inside", [
    ("abs(x1)", "step", False), ("abs(x1)*x1", "step", True), ("abs(x1)*x1", "relu", False),
    ("1/(x1 + 1.5)", "relu", True), ("log(x1 + 1.3)", "relu", True), ("2*x1 + 1", "relu", True),
    ("1000*sin(3*x1) + abs(x1 - 0.3)", "step", False), ("abs(x1 - 0.3)^3", "relu", True),
    ("100*sin(3*x1) + abs(x1)*x1", "step", True), ("100*sin(3*x1) + abs(x1)*x1", "relu", False)])
def test_a_constant_that_grows_with_the_grid_gives_no_bound(mrac, target, activation, inside):
    text = mrac("approx", study(target, 1, method="barron"), "--activations", activation,
                "--widths", 50, "-o", "out.h5").stdout
    assert ("upper estimate" in text) == inside and ("grows" in text) != inside
    assert np.isfinite(mrac.read("out.h5")[0]["metrics/bound"][0]) == inside


@pytest.mark.parametrize("target, dimension, radius", [
    ("cos(x1)", 3, 100), ("cos(268*x1)", 2, 1), ("sin(x1) + cos(268*x1)/1000", 2, 1)])
def test_a_frequency_that_both_grids_take_for_a_low_one_gives_no_bound(mrac, target, dimension,
                                                                       radius):
    scenario = study(target, dimension, radius, method="barron", test_points=50)
    case, = mrac.results("approx", scenario, "--activations", "step", "--widths", 50)
    assert case["theory/settled"] == 0 and np.isnan(case["metrics/bound"][0])


def test_the_bound_includes_what_the_fft_leaves_out(mrac):
    """A ripple at the grid's own frequency is taken for a constant, which misses it by its size."""
    scenario = study("100*sin(x1) + cos(2048*pi*x1/1.5)/1e5", 1, method="barron", test_points=50)
    case, = mrac.results("approx", scenario, "--activations", "step", "--widths", 100)
    assert 0.5e-5 < case["theory/remainder"] < 2e-5
    expected = 2 * case["theory/constant"] / 10 + case["theory/remainder"]
    assert case["metrics/bound"][0] == pytest.approx(expected, rel=1e-12)


def test_the_printed_bound_is_above_the_rms_error_when_delta_is_most_of_it(mrac):
    scenario = study("sin(3*x1)", 1, method="barron", test_points=100,
                     network={"activation": "softplus", "sharpness": 0.03, "width": 256})
    lines = mrac("approx", scenario, "--seeds", 60).stdout.splitlines()
    row, = (line.split() for line in lines if line.startswith("  256"))
    error, bound, delta = map(float, row[5:8])
    assert bound / 2 < delta and error < bound
