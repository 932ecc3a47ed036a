"""Divergence and failure are recorded, with their time and cause."""
import numpy as np
import pytest

from reference.compare import DIVERGED, DONE, FAILED, assert_accurate
from reference.scenarios import METHODS, lag, rocking


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("f, x0, moment", [
    ("x1^3", 2, np.log(4 / 3) / 2), ("1e12*x1^3", 2e-6, np.log(4 / 3) / 2),
    ("x1^9", 2, -np.log1p(-2.0**-8) / 8), ("x1 + exp(x1)", 1, np.exp(-1))])
def test_a_blow_up_is_a_divergence_at_its_time(mrac, method, f, x0, moment):
    run = mrac.run(lag(1, 0.01, {"f": f, "x0": x0}), "--set", f"simulation.method={method}")
    assert run["status"] == DIVERGED
    assert run["metrics/end_time"] == pytest.approx(moment, rel=1e-5)


def test_what_follows_a_divergence_is_nan(mrac):
    run = mrac.run(lag(1, 0.01, {"f": "x1^3", "x0": 2}))
    before = run["time"] < np.log(4 / 3) / 2
    exact = (1 - 0.75 * np.exp(2 * run["time"][before]))**-0.5
    assert run["signals/x"][before, 0] == pytest.approx(exact, rel=1e-4)
    for name in ("x", "e", "u"):
        assert np.isnan(run["signals/" + name][~before]).all()
    for name in ("rms_error", "rms_error_tail", "max_error", "rms_control", "max_control"):
        assert np.isnan(run["metrics/" + name])


@pytest.mark.parametrize("x0", [1e-6, 1, 1e6])
def test_the_default_escape_is_a_million_times_the_scale(mrac, x0):
    run = mrac.run(lag(20, 1, {"f": "2*x1", "x0": x0}))
    assert run["status"] == DIVERGED
    assert run["metrics/end_time"] == pytest.approx(np.log(1e6), rel=1e-5)


@pytest.mark.parametrize("escape, status, end", [(100, DIVERGED, np.log(100)), (1e9, DONE, 20)])
def test_a_given_escape(mrac, escape, status, end):
    run = mrac.run(lag(20, 1, {"f": "2*x1", "x0": 1}), "--set", f"simulation.escape={escape}")
    assert run["status"] == status
    assert run["metrics/end_time"] == pytest.approx(end, rel=1e-5)


def test_a_large_response_to_a_tiny_start_is_no_divergence(mrac):
    run = mrac.run(lag(10, 1, {"f": 1, "x0": 1e-9}))
    assert run["status"] == DONE


def test_with_a_domain_the_escape_is_a_thousand_radii(mrac):
    run = mrac.run(lag(20, 1, {"f": "2*x1", "x0": 1}, domain={"radius": 2, "scale": 3},
                       limiter={"type": "none"}))
    assert run["status"] == DIVERGED
    assert run["metrics/end_time"] == pytest.approx(np.log(6000), rel=1e-5)


def test_a_bias_that_dwarfs_the_start_is_no_divergence(mrac):
    run = mrac.run(lag(40, 1, {"A": 0, "x0": 1e-7}, sensor={"bias": 1}))
    assert_accurate(run, np.expm1(-run["time"])[:, None])


@pytest.mark.parametrize("x0, ceiling, duration", [(1e-9, 1, 40), (1e-9, 1, 15), (1, 1e9, 40),
                                                   (1e-30, 1, 20)])
@pytest.mark.parametrize("sections", [{}, {"controller": {"period": 0.25}}])
def test_growth_that_levels_off_is_no_divergence(mrac, x0, ceiling, duration, sections):
    """Logistic growth, which in two of these is still exponential when the run ends."""
    run = mrac.run(lag(duration, 1, {"f": f"2*x1 - x1^2/{ceiling}", "x0": x0}, **sections))
    assert_accurate(run, ceiling / (1 + (ceiling / x0 - 1) * np.exp(-run["time"][:, None])))


def swinging(f, x0, duration, **sections):
    return {"plant": {"A": [[0, 1], [0, 0]], "B": [0, 1], "f": f, "x0": x0},
            "reference": {"A": [[0, 1], [-16, -8]]}, "simulation": {"duration": duration},
            **sections}


FREE = {"adaptation": {"equations": "u = 0"}}


def test_a_pendulum_that_falls_from_a_hair_off_the_top(mrac):
    run = mrac.run(swinging("9.81*sin(x1) - x2", [1e-6, 0], 60, **FREE))
    assert run["status"] == DONE
    assert run["signals/x"][-1] == pytest.approx([np.pi, 0], abs=1e-6)


def test_a_rotor_that_spins_up_to_a_steady_speed_is_not_running_away(mrac):
    """Its speed grows exponentially to 3,000 rad/s, and the steps shrink in proportion."""
    plant = {"states": 3, "A": "-eye(3)", "B": [0, 0, 1], "x0": [1, 0, 0.1],
             "equations": "dx/dt = [-x3*x2; x3*x1; 2*x3*(1 - x3/3000) + u]"}
    run = mrac.run({"plant": plant, "reference": {"A": "-eye(3)"},
                    "adaptation": {"equations": "u = 0"}, "simulation": {"duration": 8}})
    assert run["status"] == DONE
    assert run["signals/x"][-1, 2] == pytest.approx(3000 / (1 + 29999 * np.exp(-16)), rel=1e-5)


def test_a_rotor_that_spins_ever_faster_is_not_running_away(mrac):
    assert mrac.run(swinging("10 - 0.1*sin(x1)", [0, 0], 60, **FREE))["status"] == DONE


@pytest.mark.parametrize("scenario", [
    swinging("-9.81*sin(x1)", [0.5, 0], 40, actuator={"delay": 0.5}),
    swinging("x2 - x1^3", [1, 0], 200, **FREE),
    swinging("x2 - abs(x1)*x1", [1, 0], 200, domain={"radius": 1e6}, limiter={"type": "none"},
             **FREE)])
def test_an_unstable_loop_that_gets_ever_faster_diverges_soon(mrac, scenario):
    run = mrac.run(scenario)
    assert run["status"] == DIVERGED and run["metrics/steps"] < 70000


def test_a_reversed_input_diverges_soon(mrac):
    """Seed 2 draws a negative gain, and the controller is designed for the median of 1."""
    scenario = rocking(10, parameters={"g": {"uniform": [-1, 3]}}, domain={"radius": 4},
                       adaptation={"gain": 500, "projection": {"bound": 50}})
    scenario["plant"]["B"] = [0, "g"]
    run = mrac.run(scenario, "--seed", 2)
    assert run["parameters/g"] < 0
    assert run["status"] == DIVERGED and run["metrics/steps"] < 20000


def failure(mrac, scenario):
    done = mrac("run", scenario, "-o", "failed.h5", status=1)
    run = mrac.read("failed.h5")[0].row(0)
    assert run["status"] == FAILED and np.isnan(run["metrics/rms_error"])
    return run, done.stdout + done.stderr


NAN_AT_1 = "sqrt(1 - t)"


@pytest.mark.parametrize("key, sections", [
    ("plant.f", {"plant": {"f": NAN_AT_1}}),
    ("plant.d", {"plant": {"d": NAN_AT_1}}),
    ("plant.f", {"plant": {"f": "0*sqrt(x1 - exp(-1))", "x0": 1}}),
    ("command.0", {"command": [{"type": "expression", "value": NAN_AT_1}]}),
    ("disturbance.0", {"disturbance": [{"type": "expression", "value": NAN_AT_1, "state": 1}]}),
    ("features.expressions", {"features": {"expressions": {"terms": NAN_AT_1, "gain": 1}}})])
def test_a_nan_fails_at_once_and_names_its_key(mrac, key, sections):
    run, message = failure(mrac, lag(**sections))
    assert key in message
    assert run["metrics/end_time"] == pytest.approx(1, abs=0.05)
    assert run["metrics/steps"] < 1000


def test_a_nan_at_the_start(mrac):
    run, message = failure(mrac, lag(plant={"f": "log(x1)", "x0": -1}))
    assert "plant.f" in message and run["metrics/end_time"] == 0


def test_a_nan_that_only_a_trial_step_would_meet_is_harmless(mrac):
    run = mrac.run(lag(30, 1, {"f": "-x1*sqrt(x1)", "x0": 1}))
    assert run["status"] == DONE


def test_max_steps_covers_the_whole_run(mrac):
    scenario = rocking(command=[{"type": "square", "period": 0.1}])
    scenario["simulation"]["max_steps"] = 200
    run, message = failure(mrac, scenario)
    assert "max_steps" in message
    assert run["metrics/steps"] <= 201 and 0 < run["metrics/end_time"] < 4


def test_a_run_is_not_touched_by_the_divergence_before_it(mrac):
    scenario = lag(1, 0.1, {"f": "x1^3", "x0": "start"}, parameters={"start": {"uniform": [0, 2]}})
    case, = mrac.results("batch", scenario, "--seeds", 16, "-j", 1, "--save", "all")
    start = case["parameters/start"]
    left = 1 + (start**-2 - 1) * np.exp(2)
    assert case["status"].tolist() == np.where(left > 0, DONE, DIVERGED).tolist()
    assert 0 < np.sum(left > 0) < 16
    assert case["signals/x"][left > 0, -1, 0] == pytest.approx(left[left > 0]**-0.5, rel=1e-5)


@pytest.mark.parametrize("term, value", [
    ("atan2(x1, x2)", 0), ("atan2(x1, -1 - t)", np.pi), ("atan(1/x1)", np.pi / 2),
    ("exp(-1/(1 - cos(x1)))", 0)])
def test_a_state_may_rest_where_a_term_is_singular(mrac, term, value):
    plant = {"A": "-eye(3)", "B": [0, 0, 1], "f": f"1 + {term}"}
    run = mrac.run({"plant": plant, "reference": {"A": "-eye(3)"},
                    "simulation": {"duration": 5, "max_steps": 2000}})
    assert_accurate(run, np.outer(-np.expm1(-run["time"]), [0, 0, 1 + value]))


def test_a_run_that_fails_as_it_leaves_rest_has_not_diverged(mrac):
    """Forty weights slide at once from the start, which is more than the solver follows."""
    law = "W(0) = zeros(40, 1)\ndW/dt = (1:40)'*e - sign(W)\nf_hat = sum(W)"
    scenario = {"plant": {"A": 0, "B": 1, "f": 1}, "reference": {"A": -1},
                "adaptation": {"equations": law}, "simulation": {"duration": 1}}
    assert mrac.run(scenario, status=None)["status"] != DIVERGED


def test_a_law_that_blows_up_behind_a_limit_has_diverged(mrac):
    """w = 1/(1 - t)."""
    run = mrac.run({"plant": {"A": -1, "B": 1}, "reference": {"A": -1}, "actuator": {"limit": 1},
                    "adaptation": {"equations": "w(0) = 1\ndw/dt = w^2\nu = w"},
                    "simulation": {"duration": 2}})
    assert run["status"] == DIVERGED and run["metrics/end_time"] == pytest.approx(1, rel=1e-5)
