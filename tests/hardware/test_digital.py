"""A digital controller, against an independent simulation and against the continuous loop."""
import numpy as np
import pytest
from scipy.integrate import solve_ivp

from reference.compare import DIVERGED, DONE, misfit
from reference.digital import DigitalLoop
from reference.scenarios import network, rocking

# The first state is an integrator of the command's error.
A = np.array([[0, 1, 0], [0, -1, 0.9], [0, 0.8, -1.1]])
B, BC = np.array([[0, 0], [0.2, 1], [-3, 0.3]]), np.array([-1, 0, 0])
PERIOD, GAIN, BOUND = 0.02, 30, 0.4


def every_effect(method="euler", **adaptation):
    return {
        "seed": 5,
        "plant": {"A": A, "B": B, "Bc": BC, "effectiveness": [0.7, 1.2], "x0": [0, 0.1, -0.2],
                  "f": ["0.3*sin(2*x2) + 0.2", "0.4*x2*x3"]},
        "reference": {"lqr": {"Q": [20, 1, 1]}},
        "command": {"type": "sine", "amplitude": 0.8, "omega": 3, "phase": 1},
        "features": {"bias": {}, "state": {}},
        "adaptation": {"gain": GAIN, "projection": {"bound": BOUND}, **adaptation},
        "actuator": [
            {"delay": 0.013, "range": [-0.3, 0.15], "bandwidth": 25, "rate": 1.2},
            {"delay": 0.04, "range": [-2, 1], "numerator": [0.5, 40], "denominator": [1, 40]}],
        "sensor": {"delay": [0, 0.007, 0.04], "bias": [9, 0.01, -0.02], "noise": [9, 0.01, 0.02],
                   "quantum": [0, 0.004, 0.01]},
        "controller": {"period": PERIOD, "delay": 0.005, "method": method},
        "simulation": {"duration": 3, "sample": 0.015}}


def command(t):
    return 0.8 * np.sin(3 * t + 1)


def plant(t, x, u):
    x = np.r_[0, x[1:]]
    f = [0.3 * np.sin(2 * x[1]) + 0.2, 0.4 * x[1] * x[2]]
    return (A @ x + B @ ([0.7, 1.2] * (u + f))) * [0, 1, 1]


class Controller:
    """The standard law with projection. Its states are the integrator, xr and Theta."""

    def __init__(self, run, method):
        self.Kx, self.Ar, self.P = (run["design/" + name] for name in ("Kx", "Ar", "P"))
        self.method, self.z, self.history = method, None, []

    def evaluate(self, z, y, r):
        x, xr, theta = np.r_[z[0], y[1:]], z[1:4], z[4:].reshape(4, 2)
        phi = np.r_[1, x]
        rate = GAIN * np.outer(phi, (x - xr) @ self.P @ B)
        for column, dcolumn in zip(theta.T, rate.T):
            depth = (1.1 * column @ column - BOUND**2) / (0.1 * BOUND**2)
            if depth > 0 and column @ dcolumn > 0:
                dcolumn -= depth * column * (column @ dcolumn) / (column @ column)
        return self.Kx @ x - phi @ theta, np.r_[x[1] - r, self.Ar @ xr + BC * r, rate.ravel()]

    def __call__(self, t, y):
        if self.z is None:
            self.z = np.r_[0, 0, y[1:], np.zeros(8)]
        self.history.append(self.z)
        u, rate = self.evaluate(self.z, y, command(t))
        if self.method == "rk4":
            stages = [rate]
            for share in (0.5, 0.5, 1):
                stages.append(self.evaluate(self.z + share * PERIOD * stages[-1], y, command(t))[1])
            rate = np.array([1, 2, 2, 1]) @ stages / 6
        self.z = self.z + PERIOD * rate
        theta = self.z[4:].reshape(4, 2)
        theta /= np.maximum(1, np.linalg.norm(theta, axis=0) / BOUND)
        return u


def assert_matches_reference(run, scenario):
    """Returns the controller's states at each sample."""
    controller = Controller(run, scenario["controller"]["method"])
    exact = DigitalLoop(scenario, plant, scenario["plant"]["x0"], controller).signals(run["time"])
    held = np.array(controller.history)[np.floor(run["time"] / PERIOD + 1e-6).astype(int)]
    exact["x"][:, 0] = exact["y"][:, 0] = held[:, 0]
    for name, values in {**exact, "x_model": held[:, 1:4]}.items():
        assert misfit(run["signals/" + name], values, axis=0) < 1e-5, name
    return held


@pytest.mark.parametrize("method", ["euler", "rk4"])
def test_every_effect_at_once(mrac, method):
    scenario = every_effect(method)
    run = mrac.run(scenario, "--save", "weights")
    held = assert_matches_reference(run, scenario)
    assert misfit(run["signals/theta"], held[:, 4:].reshape(-1, 4, 2)) < 1e-5
    for share in ("position_limit_time", "rate_limit_time", "projection_time"):
        assert 0.05 < run["metrics/" + share] < 0.95
    ideal = solve_ivp(lambda t, x: run["design/Ar"] @ x + BC * command(t), (0, 3),
                      scenario["plant"]["x0"], t_eval=run["time"], rtol=1e-10, atol=1e-12).y.T
    assert misfit(run["signals/x_ref"], ideal, axis=0) < 1e-5
    assert np.allclose(run["signals/e"], run["signals/x"] - ideal, atol=1e-6)


def test_metrics_between_ticks(mrac):
    """Against sums over samples that are forty times as dense as the ticks."""
    run = mrac.run(every_effect(), "--set", "simulation.sample=0.0005")
    coarse = mrac.run(every_effect(), "--set", "simulation.sample=3")
    e, u = np.linalg.norm(run["signals/e"], axis=1), run["signals/u"]
    steps = np.abs(np.diff(u, axis=0)).sum(axis=1)
    assert coarse["metrics/rms_error"] == pytest.approx(np.sqrt(np.mean(e**2)), rel=1e-3)
    assert coarse["metrics/max_error"] == pytest.approx(e.max(), rel=1e-3)
    assert coarse["metrics/control_variation"] == pytest.approx(steps.sum(), rel=1e-9)
    assert coarse["metrics/control_variation_tail"] == pytest.approx(steps[4500:].sum(), rel=1e-9)


@pytest.mark.parametrize("method", ["euler", "rk4"])
def test_it_converges_to_the_continuous_loop_at_first_order(mrac, method):
    scenario = rocking(4, features=network(32), adaptation={"gain": 50})
    continuous = mrac.run(scenario)["signals/x"]
    errors = [misfit(mrac.run({**scenario, "controller": {"period": period, "method": method}})
                     ["signals/x"], continuous) for period in (4e-3, 2e-3, 1e-3, 5e-4)]
    assert np.log2(errors[:-1]) - np.log2(errors[1:]) == pytest.approx(1, abs=0.1)


def test_a_stiff_plant_between_ticks_takes_bdf(mrac):
    scenario = rocking(1, controller={"period": 0.05}, limiter={"type": "none"})
    direct = mrac.run(scenario)
    run = mrac.run({**scenario, "actuator": {"bandwidth": 1e8}})
    assert run["metrics/stiff_steps"] > 0 and run["metrics/steps"] < 10000
    assert misfit(run["signals/x"], direct["signals/x"], axis=0) < 1e-5


def test_a_controller_that_is_too_slow_diverges(mrac):
    scenario = rocking(2000, controller={"period": 2}, limiter={"type": "none"},
                       actuator={"limit": 0.1}, plant={"A": [[0, 1], [-1, -1]], "B": [0, 1]})
    assert mrac.run(scenario)["status"] == DIVERGED


def test_concurrent_learning_offers_its_samples_at_ticks(mrac):
    adaptation = {"gain": 5, "concurrent": {"gain": 1, "period": 0.1, "size": 10}}
    scenario = rocking(3, features=network(8), adaptation=adaptation)
    run = mrac.run({**scenario, "controller": {"period": 1e-4}})
    assert run["status"] == DONE
    assert misfit(run["theta"], mrac.run(scenario)["theta"]) < 2e-3
    assert "must be a multiple of controller.period" in mrac.refusal(
        "run", {**scenario, "controller": {"period": 0.03}})


@pytest.mark.parametrize("sections, words", [
    ({"controller": {"period": 1e-9}}, "ticks in a run"),
    ({"controller": {"period": 1e-5, "delay": 2}}, "ticks of controller.period"),
    ({"controller": {"period": 1e-5}, "sensor": {"delay": 2}}, "ticks of controller.period"),
    ({"controller": {"period": 1e-5}, "actuator": {"delay": 2}}, "ticks of controller.period"),
    ({"actuator": {"rate": 1}}, "needs a bandwidth"),
    ({"actuator": {"range": [1, -1]}}, "low below high"),
    ({"actuator": {"range": [-1, 1], "limit": 1}}, "either limit or range"),
    ({"actuator": [{}, {}]}, "one map for each of the 1 inputs"),
    ({"sensor": {"noise": 0.1}}, "sensor.bandwidth"),
    ({"sensor": {"quantum": 0.1}}, "controller.period"),
    ({"sensor": {"output": ["x1"]}}, "observer"),
], ids=str)
def test_refusals(mrac, sections, words):
    assert words in mrac.refusal("run", rocking(5, **sections))
