"""Loops in which the obvious measure of the states' size, or of the error, misleads."""
import numpy as np
import pytest

from reference.compare import DONE, agree, assert_accurate
from reference.scenarios import METHODS, dense, lag, rocking


@pytest.mark.parametrize("place", ["f", "command"])
def test_a_forcing_that_is_zero_at_every_sample(mrac, place):
    wave = "sin(2*pi*t)"
    sections = ({"plant": {"f": wave}} if place == "f"
                else {"command": [{"type": "expression", "value": wave}]})
    run = mrac.run(lag(10, 1, **sections))
    assert_accurate(run, 2 * np.pi * np.expm1(-run["time"])[:, None] / (1 + 4 * np.pi**2))


def overdriven(amplitude, **sections):
    return rocking(command=[{"type": "square", "amplitude": amplitude, "period": 3}], **sections)


@pytest.mark.parametrize("radius", [1e-3, 1e-5])
def test_a_ball_far_smaller_than_the_reference_still_holds(mrac, radius):
    run = mrac.run(overdriven(400, plant={"model": "wing_rock", "x0": [0, 0]},
                              domain={"radius": radius},
                              adaptation={"gain": 50, "projection": {"bound": 50}}))
    assert run["status"] == DONE and run["metrics/max_radius"] <= 1 + 1e-6


def test_a_state_held_far_below_its_reference_is_accurate(mrac):
    agree(mrac, overdriven(400, duration=10, adaptation={"gain": 500}), tolerance=1e-9)


def test_the_range_of_the_effectiveness_does_not_depend_on_the_sample(mrac):
    scenario = rocking(10, plant={"model": "wing_rock", "effectiveness": "1 - 0.9*sin(8*pi*t)^2"})
    steady = rocking(10, plant={"model": "wing_rock", "effectiveness": 0.1})
    assert mrac.run(scenario)["limiter/kappa"] == pytest.approx(mrac.run(steady)["limiter/kappa"],
                                                                rel=0.01)


def test_a_narrow_dead_zone_is_not_stepped_over(mrac):
    scenario = dense(45, 2, 1, 1, duration=4, features={"bias": {}},
                     command=[{"type": "square", "amplitude": 0.3, "period": 0.5}],
                     adaptation={"gain": 200, "dead_zone": 1e-3})
    agree(mrac, scenario, max_step=5e-4)


def touched(level, time):
    """dx/dt = cos t - max(x - level, 0) from 0, to first order in the loss."""
    half = np.arccos(level)
    return np.sin(time) - 2 * (np.sin(half) - level * half) * (time > np.pi / 2)


@pytest.mark.parametrize("method", ["adams", "bdf"])
@pytest.mark.parametrize("corner", ["in f", "in the actuator"])
def test_a_corner_that_is_barely_touched(mrac, corner, method):
    scenario = {"parameters": {"level": {"uniform": [0.997, 1]}}, "plant": {"A": 0, "B": 1},
                "reference": {"A": -1, "B": 1}, "controller": {"Kx": 0, "Kr": 1},
                "command": {"type": "sine", "omega": 1, "phase": "pi/2"},
                "simulation": {"duration": 3, "sample": 1, "method": method}}
    if corner == "in f":
        scenario["plant"]["f"] = "-max(x1 - level, 0)"
    else:
        scenario.update(actuator={"limit": "level"}, command={"type": "sine", "omega": 1})
    case = mrac.results("batch", scenario, "--seeds", 500, "--save", "all")[0]
    time, level = case["time"], case["parameters/level"][:, None]
    exact = touched(level, time) + (0 if corner == "in f" else 1 - np.cos(time) - np.sin(time))
    loss = abs(touched(level, 3) - np.sin(3))  # the second order is below 15% of it
    assert np.all(abs(case["signals/x"][..., 0] - exact) <= 2e-6 + 0.15 * loss)


@pytest.mark.parametrize("setting", [*(f"simulation.method={name}" for name in METHODS),
                                     "controller.period=0.5"])
@pytest.mark.parametrize("ratio", [1e-6, 1e-10, 1e-30])
@pytest.mark.parametrize("cause", ["x0", "x1"])
def test_a_tiny_state_is_accurate_to_its_own_peak(mrac, cause, ratio, setting):
    """x2 and x3 turn quickly, from their own start or driven by the slow and large x1."""
    A = np.array([[-0.2, 0, 0], [ratio * (cause == "x1"), -0.1, 9], [0, -9, -0.1]])
    x0 = [1, ratio * (cause == "x0"), 0]
    run = mrac.run({"plant": {"A": A, "B": [1, 0, 0], "x0": x0},
                    "reference": {"A": A, "B": [1, 0, 0]},
                    "simulation": {"duration": 10, "sample": 0.1}}, "--set", setting)
    time = run["time"]
    turning = np.exp((-0.1 - 9j) * time)
    pair = ratio * (turning if cause == "x0" else (np.exp(-0.2 * time) - turning) / (9j - 0.1))
    assert_accurate(run, np.c_[np.exp(-0.2 * time), pair.real, pair.imag])


def test_a_tiny_channel_of_an_adaptive_loop(mrac):
    """Two loops side by side, with no domain.scale to say how small the second is."""
    def twins(small):
        return {"plant": {"A": np.zeros((2, 2)), "B": np.eye(2), "f": [1, f"{small}*sin(9*t)"]},
                "reference": {"A": -np.eye(2), "B": np.eye(2)}, "features": {"bias": {}},
                "adaptation": {"gain": 10}, "simulation": {"duration": 10, "sample": 1}}
    assert_accurate(mrac.run(twins(1e-10)), mrac.run(twins(1))["signals/x"] * [1, 1e-10])


@pytest.mark.parametrize("noise", ["(x1 + 0.1) - x1 - 0.1", "sin(t)^2 + cos(t)^2 - 1"])
def test_a_state_that_holds_only_rounding_noise_does_not_stall(mrac, noise):
    scenario = {"plant": {"A": -np.eye(2), "B": [1, 0], "d": ["sin(t)", noise], "x0": [1, 0]},
                "reference": {"A": -np.eye(2), "B": [1, 0]},
                "simulation": {"duration": 10, "sample": 1}}
    run = mrac.run(scenario)
    assert run["status"] == DONE and run["metrics/steps"] < 1000
    assert 0 < abs(run["signals/x"][:, 1]).max() < 1e-15


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sections", [
    {"baseline": {"equations": "u = r"}, "reference": "baseline", "command": {"type": "step"}},
    {"adaptation": {"equations": "u = 1"}}])
def test_a_tiny_term_beside_a_drive_in_the_scenarios_own_equations(mrac, sections, method):
    """A step passes 2/(s + 2) and then 1/(s + 1)."""
    run = mrac.run(lag(plant={"f": 1e-98}, actuator={"bandwidth": 2}, **sections),
                   "--set", f"simulation.method={method}")
    assert_accurate(run, np.expm1(-run["time"][:, None])**2)


@pytest.mark.parametrize("reference", ["baseline", {"equations": "yd = r", "error": "x - yd"}])
def test_a_command_far_outside_the_ball_is_no_divergence(mrac, reference):
    run = mrac.run(lag(baseline={"equations": "u = r"}, reference=reference, domain={"radius": 1},
                       limiter={"type": "none"}, command={"type": "step", "amplitude": 1e5}))
    assert_accurate(run, -1e5 * np.expm1(-run["time"][:, None]))


def test_a_loop_that_is_tiny_throughout(mrac):
    run = mrac.run(lag(plant={"f": "1e-80*sin(t)"}))
    t = run["time"][:, None]
    assert_accurate(run, 1e-80 * (np.sin(t) - np.cos(t) + np.exp(-t)) / 2)
