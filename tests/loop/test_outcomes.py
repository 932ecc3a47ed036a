"""Divergence and failure are recorded, with their time and cause."""
import numpy as np
import pytest

from reference.compare import DIVERGED, DONE, FAILED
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
