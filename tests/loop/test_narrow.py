"""Bumps, bands and brief touches that lie between the two ends of a step."""
import numpy as np
import pytest

from reference.compare import agree, assert_accurate
from reference.scenarios import METHODS, WIDE, lag, network

PATHS = {"adams": {"simulation.method": "adams", "simulation.shortcuts": "false"},
         "moving basis": {}, "bdf": {"simulation.method": "bdf"},
         "between ticks": {"controller.period": 0.5}}


def settings(path):
    return [word for key, value in PATHS[path].items() for word in ("--set", f"{key}={value}")]


def share_of_cells_within(z, low, high):
    """The share of each cell of a grid on which z, taken as straight, is between two levels."""
    return np.diff(np.clip(z, low, high)) / np.diff(z)


def mean_of_hat(z):
    inside = np.clip(z, -1, 1)
    return np.diff(inside - inside * abs(inside) / 2) / np.diff(z)


def at_middles(function):
    return lambda z: function((z[1:] + z[:-1]) / 2)


# Each shape, as typed and as its mean over each cell of a fine grid.
SHAPES = {
    "gaussian": ("exp(-{z}^2)", at_middles(lambda z: np.exp(-z**2))),
    "lorentzian": ("1/(1 + {z}^2)^4", at_middles(lambda z: (1 + z**2)**-4)),
    "smooth band": ("tanh({z} + 1) - tanh({z} - 1)",
                    at_middles(lambda z: np.tanh(z + 1) - np.tanh(z - 1))),
    "band": ("{z} > -1 && {z} < 1", lambda z: share_of_cells_within(z, -1, 1)),
    "band by abs": ("abs({z}) < 1", lambda z: share_of_cells_within(z, -1, 1)),
    "hat": ("max(0, 1 - abs({z}))", mean_of_hat),
    "table": ("interp1([-1 0 1], [0 1 0], {z})", mean_of_hat),
}
DURATION, DAMPING, LEAK = 6, 0.02, 0.1


def spiral(d, **parameters):
    """x1 and x2 circle slowly inward, x3 gathers d, and x4 keeps a network busy."""
    A = np.diag([-DAMPING, -DAMPING, -LEAK, -1.0])
    A[0, 1], A[1, 0] = -1, 1
    return {"parameters": parameters,
            "plant": {"A": A, "B": [0, 0, 0, 1], "f": 0.1, "d": [0, 0, d, 0], "x0": [1, 0, 0, 0]},
            "reference": {"A": A, "B": [0, 0, 0, 1]}, "domain": {"radius": 10},
            "limiter": {"type": "none"}, "features": network(WIDE), "adaptation": {"gain": 0.1},
            "simulation": {"duration": DURATION, "sample": 0.5}}


FINE = np.linspace(0, DURATION, 12 * 2**15 + 1)
FADING = np.exp(LEAK * (FINE[1:] + FINE[:-1]) / 2) * FINE[1]
X1, X2 = np.exp(-DAMPING * FINE) * [np.cos(FINE), np.sin(FINE)]


def gathered(means, time):
    sums = np.cumsum((means * FADING).reshape(len(time) - 1, -1).sum(axis=1))
    return np.r_[0, sums] * np.exp(-LEAK * time)


def assert_gathered(case, seed, means, within=1e-5):
    exact = gathered(means, case["time"])
    assert exact.max() > 0
    assert abs(case["signals/x"][seed, :, 2] - exact).max() <= within * exact.max(), seed


@pytest.mark.parametrize("shape", SHAPES)
def test_no_hidden_bump_or_band_is_missed(mrac, shape):
    text, mean = SHAPES[shape]
    scenario = spiral(text.format(z="((cos(mix)*x1 + sin(mix)*x2 - place)/width)"),
                      mix={"uniform": [0, 6.3]}, place={"uniform": [-0.7, 0.7]},
                      width={"loguniform": [1e-3, 1e-1]})
    cases = [mrac.results("batch", scenario, "--seeds", 20, "--save", "all", *settings(path))[0]
             for path in PATHS]
    drawn = [cases[0][f"parameters/{name}"] for name in ("mix", "place", "width")]
    for seed, (mix, place, width) in enumerate(zip(*drawn)):
        means = mean((np.cos(mix) * X1 + np.sin(mix) * X2 - place) / width)
        for case in cases:
            assert_gathered(case, seed, means)


@pytest.mark.parametrize("path", PATHS)
def test_a_brief_touch_in_a_mix_of_states(mrac, path):
    """A touch this shallow magnifies the error in x1 + x2 by about 1/(2 depth)."""
    top = (X1 + X2).max()
    scenario = spiral(f"x1 + x2 > {top:.15f} - depth", depth={"loguniform": [1e-4, 1e-2]})
    case, = mrac.results("batch", scenario, "--seeds", 20, "--save", "all", *settings(path))
    for seed, depth in enumerate(case["parameters/depth"]):
        assert_gathered(case, seed, share_of_cells_within(X1 + X2, top - depth, 2), 1e-6 / depth)


def crossing(f, duration=3, **sections):
    return {"plant": {"A": [[0, 1], [0, 0]], "B": [0, 1], "f": f, "x0": [1, 0]},
            "reference": {"A": [[0, 1], [-4, -2.8]], "B": [0, 4]},
            "command": [{"type": "sine", "omega": 0.7},
                        {"type": "sine", "amplitude": 0.5, "omega": 1.9}],
            "domain": {"radius": 4}, "features": network(64, activation="tanh"),
            "adaptation": {"gain": 50}, "simulation": {"duration": duration, "sample": 0.1},
            **sections}


BUMP = "2*exp(-((x1 - 0.5)/0.002)^2)"


def test_a_bump_in_a_loop_that_is_otherwise_perfect(mrac):
    """The figure is SciPy's, with steps of at most half a millisecond."""
    assert mrac.run(crossing(BUMP, 20))["metrics/rms_error"] == pytest.approx(0.00138, abs=5e-6)


@pytest.mark.parametrize("f, features", [
    (BUMP, network(64)), ("1*(x1 > 0.5 && x1 < 0.53)", network(64)),
    (1, {"expressions": {"terms": [BUMP, "abs(x1 - 0.7) < 0.01"]}}),
    (1, {"rbf": {"grid": 17, "spread": 5e-4, "inputs": ["x1"]}})])
def test_narrow_terms_and_features_in_a_closed_loop(mrac, f, features):
    agree(mrac, crossing(f, 4, features=features), methods=METHODS, max_step=2e-3)


@pytest.mark.parametrize("path", ["adams", "bdf", "between ticks"])
@pytest.mark.parametrize("pulse, area", [("abs(t - 7.3) < 1e-5", 2e-5),
                                         ("exp(-((t - 7.3)/1e-4)^2)", 1e-4 * np.sqrt(np.pi))])
def test_a_pulse_in_an_expression_far_shorter_than_a_sample(mrac, pulse, area, path):
    scenario = lag(10, 1, disturbance=[{"type": "expression", "value": pulse, "input": 1}])
    run = mrac.run(scenario, *settings(path))
    since = run["time"][:, None] - 7.3
    assert_accurate(run, area * np.exp(-since) * (since > 0))


def test_a_band_in_the_sensor(mrac):
    """dx/dt = -y with y = 1 + (x in the band), so x crosses the band at twice the speed."""
    scenario = lag(2, 0.5, {"A": 0, "x0": 1}, sensor={"output": "1 + (abs(x1 - 0.25) < 1e-3)"},
                   adaptation={"equations": "u = -y"})
    run = mrac.run(scenario)
    time = run["time"][:, None]
    assert_accurate(run, 1 - time - 1e-3 * (time > 0.75))
