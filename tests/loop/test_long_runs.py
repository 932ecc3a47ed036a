"""The steps share the tolerance for as long as their errors last, and no longer."""
import numpy as np

from reference.compare import assert_accurate
from reference.scenarios import lag, rocking


def oscillator(duration, f, x0=(1, 0), **sections):
    """x1'' = -x1 + f + u, with u = 0 unless the sections give a law."""
    return {"plant": {"A": [[0, 1], [-1, 0]], "B": [0, 1], "f": f, "x0": list(x0)},
            "reference": {"A": [[0, 1], [-1, -2]], "B": [0, 1]}, "limiter": {"type": "none"},
            "adaptation": {"equations": "u = 0"}, "simulation": {"duration": duration}, **sections}


def assert_as_with_a_tight_tolerance(mrac, scenario):
    assert_accurate(mrac.run(scenario),
                    mrac.run(scenario, "--set=simulation.tolerance=1e-12")["signals/x"])


def test_a_lightly_damped_loop_does_not_gather_error(mrac):
    """Three thousand cycles of the oscillation between the error and a bias."""
    scenario = lag(20, 0.1, {"A": -0.01, "f": 1}, reference={"A": -0.01, "B": 1},
                   features={"bias": {}}, adaptation={"gain": 2e4})
    omega = np.sqrt(1e6 - 0.005**2)
    run = mrac.run(scenario)
    time = run["time"][:, None]
    assert_accurate(run, np.exp(-0.005 * time) * np.sin(omega * time) / omega)


def test_a_well_damped_loop_keeps_its_pace_in_a_longer_run(mrac):
    """Sharing the tolerance among all steps would make the longer run's a third shorter."""
    command = [{"type": "sine", "omega": 5}]
    short, long = (mrac.run(lag(duration, 0.5, command=command)) for duration in (20, 200))
    time = long["time"][:, None]
    assert_accurate(long, (np.sin(5 * time) - 5 * np.cos(5 * time) + 5 * np.exp(-time)) / 26)
    assert long["metrics/steps"] < 1.1 * 10 * short["metrics/steps"]


def test_a_loop_that_loses_its_damping(mrac):
    """It starts on the steady response to the forcing, and swings freely from t = 100."""
    run = mrac.run(oscillator(10000, "t < 100 ? 2*cos(t) - 2*x2 : 0", x0=(0, 1)))
    assert_accurate(run, np.column_stack([np.sin(run["time"]), np.cos(run["time"])]))


def test_a_limit_cycle_that_is_damped_for_most_of_each_turn(mrac):
    assert_as_with_a_tight_tolerance(mrac, oscillator(600, "0.3*tanh(50*x2) - 0.5*x2", x0=(2, 0)))


def test_damping_that_a_delay_takes_away(mrac):
    """With a delay of one period, u cancels the damping of a swing at 1 rad/s."""
    assert_as_with_a_tight_tolerance(mrac, oscillator(
        3000, "-x2", adaptation={"equations": "u = x(2)"}, actuator={"delay": "2*pi"}))


def test_weights_that_freeze_at_a_high_gain(mrac):
    """The small, fast ripple of the error becomes a lasting bias."""
    assert_as_with_a_tight_tolerance(mrac, rocking(60, adaptation={"gain": 1e5, "freeze_at": 50}))


def test_a_long_run_that_is_not_stiff_stays_with_adams(mrac):
    assert mrac.run(rocking(300, adaptation={"gain": 500}))["metrics/stiff_steps"] == 0
