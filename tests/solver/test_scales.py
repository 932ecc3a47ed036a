"""Loops in which the obvious measure of the states' size, or of the error, misleads."""
import numpy as np
import pytest
from scipy.integrate import solve_ivp

from reference.compare import DONE, agree, assert_accurate
from reference.scenarios import lag, rocking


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


def test_a_lightly_damped_loop_does_not_gather_error(mrac):
    """Three thousand cycles of the oscillation between the error and a bias."""
    scenario = lag(20, 0.1, {"A": -0.01, "f": 1}, reference={"A": -0.01, "B": 1},
                   features={"bias": {}}, adaptation={"gain": 2e4})
    omega = np.sqrt(1e6 - 0.005**2)
    run = mrac.run(scenario)
    time = run["time"][:, None]
    assert_accurate(run, np.exp(-0.005 * time) * np.sin(omega * time) / omega)


def test_a_narrow_dead_zone_is_not_stepped_over(mrac):
    def rate(t, y):
        return [-y[0] + np.sin(5 * t) - y[1], np.clip(2 * abs(y[0]) / 3e-3 - 1, 0, 1) * 25 * y[0]]
    scenario = lag(4, plant={"f": "sin(5*t)"}, features={"bias": {}},
                   adaptation={"gain": 50, "dead_zone": 3e-3})
    run = mrac.run(scenario)
    exact = solve_ivp(rate, (0, 4), [0, 0], t_eval=run["time"], rtol=1e-10, atol=1e-12,
                      max_step=1e-3)
    assert_accurate(run, exact.y[:1].T, within=1e-6)
