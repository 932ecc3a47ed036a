"""Actuators and sensors around a continuous controller, against closed forms."""
import numpy as np
import pytest

from reference.scenarios import METHODS, rocking


@pytest.mark.parametrize("method", METHODS)
def test_a_lag_moves_at_its_rate_limit_and_then_settles(mrac, method):
    """u is 3 until t = 4, and then 0. The range holds it to 2."""
    run = mrac.run({
        "plant": {"A": -1, "B": 1}, "reference": {"A": -1, "B": 1},
        "command": {"type": "pulse", "amplitude": 3, "end": 4},
        "actuator": {"range": [-1, 2], "bandwidth": 5, "rate": 1},
        "simulation": {"duration": 8, "sample": 0.1, "method": method}})

    def rise(t, size):
        ramp = size - 0.2
        return np.where(t < ramp, np.maximum(t, 0), size - 0.2 * np.exp(-5 * np.abs(t - ramp)))
    t, top = run["time"], rise(4, 2)
    exact = np.where(t < 4, rise(t, 2), top - rise(t - 4, top))
    assert run["signals/u_actual"][:, 0] == pytest.approx(exact, abs=1e-6)
    assert run["metrics/position_limit_time"] == pytest.approx(0.5, abs=1e-6)
    assert run["metrics/rate_limit_time"] == pytest.approx(3.6 / 8, abs=1e-4)
    assert run["actuator/range"].tolist() == [[-1, 2]]


def test_corners_of_a_control_beyond_its_limit_count_as_saturated(mrac):
    """The plant never feels them, so the solver's steps pass over them."""
    run = mrac.run({
        "plant": {"A": -1, "B": 1, "f": "sin(3*t)"}, "reference": {"A": -1, "B": 1},
        "adaptation": {"equations": "u = 3 + 30*clip(50*sin(7*t), 0, 1)"},
        "actuator": {"limit": 1}, "simulation": {"duration": 4, "sample": 0.1}})
    assert run["metrics/position_limit_time"] == pytest.approx(1, abs=1e-9)


def test_corners_that_a_limit_hides_do_not_inflate_the_fit_error(mrac):
    run = mrac.run({
        "plant": {"A": -1, "B": 1, "f": "sin(3*t)"}, "reference": {"A": -1, "B": 1},
        "adaptation": {"equations": "f_hat = -3 - 30*clip(50*sin(2*t), 0, 1)"},
        "actuator": {"limit": 1}, "simulation": {"duration": 4, "sample": 0.1}})
    t = np.linspace(3, 4, 10001)
    miss = np.sin(3 * t) + 3 + 30 * np.clip(50 * np.sin(2 * t), 0, 1)
    assert run["metrics/rms_fit_error"] == pytest.approx(np.sqrt(np.mean(miss**2)), rel=7e-3)


@pytest.mark.parametrize("controller", [{}, {"period": 0.01}], ids=["continuous", "digital"])
def test_the_integrator_is_the_controllers_and_works_on_measurements(mrac, controller):
    """It makes the measured x2 meet the command, and its own entry's bias is never read."""
    run = mrac.run({
        "plant": {"A": [[0, 1], [0, -1]], "B": [0, 1], "Bc": [-1, 0]},
        "reference": {"A": [[0, 1], [-4, -4]]}, "command": {"type": "constant"},
        "sensor": {"bias": [5, 0.1]}, "controller": controller, "simulation": {"duration": 15}})
    assert run["signals/x"][-1, 1] == pytest.approx(0.9, abs=1e-6)
    assert run["signals/x_ref"][-1, 1] == pytest.approx(1, abs=1e-6)
    assert run["signals/y"][:, 0] == pytest.approx(run["signals/x"][:, 0], abs=1e-7)


def test_a_state_with_an_input_or_a_dispersion_stays_in_the_plant(mrac):
    for plant in [{"B": [0.1, 1]}, {"d": ["0.1*x2", 0]}, {"A": [[0, "k"], [0, -1]]}]:
        run = mrac.run({
            "parameters": {"k": {"uniform": [0.9, 1.1]}},
            "plant": {"A": [[0, 1], [0, "-k"]], "B": [0, 1], "Bc": [-1, 0], **plant},
            "reference": {"lqr": {"Q": 1}}, "sensor": {"bias": [5, 0]},
            "simulation": {"duration": 1}})
        assert run["signals/y"] - run["signals/x"] == pytest.approx(np.tile([5, 0], (1001, 1)))


def test_error_feedback_cannot_improve_the_error_of_an_uncontrolled_plant(mrac):
    scenario = rocking(10, features={}, limiter={"type": "none"})
    plain, pulled = mrac.run(scenario), mrac.run(scenario, "--set", "reference.feedback=1000")
    assert pulled["metrics/rms_error"] == pytest.approx(plain["metrics/rms_error"], rel=1e-5)
    assert np.abs(pulled["signals/x_model"] - pulled["signals/x"]).max() < 0.01


@pytest.mark.parametrize("seed", [1, 2])
def test_each_input_has_its_own_actuator_as_the_seed_draws_it(mrac, seed):
    """Every u is 2. The first input is ideal, and the others lack one part or another."""
    actuators = [{}, {"limit": "k"}, {"bandwidth": "k"}, {"numerator": "k", "denominator": 4},
                 {"limit": 1, "numerator": ["k", 0], "denominator": [1, "k"]}]
    unit = np.eye(len(actuators))
    run = mrac.run({
        "parameters": {"k": {"uniform": [1.2, 1.8]}}, "actuator": actuators,
        "plant": {"A": (-unit).tolist(), "B": unit.tolist()},
        "reference": {"A": (-unit).tolist(), "B": [[1]] * len(actuators)},
        "command": {"type": "constant", "amplitude": 2},
        "simulation": {"duration": 2, "sample": 0.1}}, "--seed", str(seed))
    k, t = run["parameters/k"], run["time"]
    exact = np.broadcast_arrays(2, k, 2 - 2 * np.exp(-k * t), k / 2, k * np.exp(-k * t))
    assert run["signals/u_actual"] == pytest.approx(np.column_stack(exact), abs=1e-6)
