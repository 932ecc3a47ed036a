"""A law with states of its own, which nothing under src/ knows of."""
import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import solve_continuous_lyapunov

from reference.compare import assert_accurate, misfit
from reference.scenarios import dense

AR, BR = np.array([[0, 1], [-4, -2]]), np.array([0, 4])


@pytest.fixture(scope="module")
def plugin(compile_library):
    return f"--plugin={compile_library('tests/components/tuner_law.c')}"


def scenario(width, beta):
    return {
        "plant": {"A": [[0, 1], [0, 0]], "B": [0, 1], "f": "0.8 + 0.7*x2 - sin(x1)"},
        "reference": {"A": AR, "B": BR}, "command": {"type": "sine", "omega": 1},
        "domain": {"radius": 4}, "features": {"network": {"width": width}},
        "adaptation": {"gain": 20, "law": "tuner", "parameters": {"beta": beta}},
        "simulation": {"duration": 7, "sample": 0.1}}


def solve(run, beta):
    weights, biases = run["network/weights"], run["network/biases"]
    PB = solve_continuous_lyapunov(AR.T, -np.eye(2))[:, 1]

    def rate(t, z):
        x, xr, (xi, theta) = z[:2], z[2:4], z[4:].reshape(2, -1)
        phi = run["network/scale"] * np.tanh(weights @ x + biases)
        left = 0.8 + 0.7 * x[1] - np.sin(x[0]) - theta @ phi
        return np.r_[AR @ x + BR * np.sin(t) + [0, left], AR @ xr + BR * np.sin(t),
                     20 * phi * (PB @ (x - xr)), beta * (xi - theta) * (1 + phi @ phi)]
    return solve_ivp(rate, (0, 7), np.zeros(4 + 2 * len(biases)), "LSODA", run["time"],
                     rtol=1e-10, atol=1e-12).y.T


@pytest.mark.parametrize("width", [8, 64])
@pytest.mark.parametrize("beta", [2, 1e6])
def test_it_matches_an_independent_solution_whether_stiff_or_not(mrac, plugin, width, beta):
    run = mrac.run(scenario(width, beta), plugin, "--save", "weights")
    exact = solve(run, beta)
    assert_accurate(run, exact[:, :2])
    assert misfit(run["signals/states/Theta"], exact[:, 4 + width:]) < 1e-5
    assert misfit(run["states/Xi"], exact[-1, 4:4 + width]) < 1e-5
    assert run["metrics/steps"] < 5000
    assert (run["metrics/stiff_steps"] > 0) == (beta > 1e3)
    assert run["solver/moving_basis_steps"] == run["solver/arrowhead_steps"] == 0


def test_a_sample_on_a_tick_shows_the_new_value(mrac, plugin):
    run = mrac.run(scenario(8, 2), plugin, "--save", "weights",
                   "--set", "adaptation.parameters.period=0.7")
    assert run["signals/states/ticks"].tolist() == [k // 7 for k in range(71)]


def test_its_refusals_and_the_keys_that_it_ignores(mrac, plugin):
    two_inputs = dense(2, adaptation={"gain": 1, "law": "tuner"})
    assert "the tuner is for one input" in mrac.refusal("run", two_inputs, plugin)
    for edit, words in [("sigma=0.1", "belongs to the standard law"),
                        ("parameters.period=1e-9", "adaptation.parameters.period"),
                        ("parameters.betta=1", "did you mean 'beta'")]:
        assert words in mrac.refusal("run", scenario(8, 2), plugin, "--set", f"adaptation.{edit}")
