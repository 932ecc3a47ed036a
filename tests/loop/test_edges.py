"""Jumps in time, whether a signal declares them or an expression hides them."""
import numpy as np
import pytest

from reference.compare import agree, assert_accurate
from reference.scenarios import METHODS, NARROW, WIDE, lag, network, rocking


def pulse_response(time, start, end=np.inf):
    def step(at):
        return -np.expm1(-np.maximum(time - at, 0))
    return (step(start) - step(end))[:, None]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("section, target", [
    ("command", "channel"), ("disturbance", "input"), ("disturbance", "state")])
def test_a_short_pulse_late_in_a_quiet_run_is_felt(mrac, section, target, method):
    pulse = {"type": "pulse", "start": 90.05, "end": 90.051, target: 1}
    run = mrac.run(lag(100, 0.1, **{section: [pulse]}), "--set", f"simulation.method={method}")
    assert_accurate(run, pulse_response(run["time"], 90.05, 90.051))


@pytest.mark.parametrize("start", [0.3, 3 * 0.1, 0.3 - 1e-15, 0.3 + 1e-12, 1e-300, 1e-14, 0, -1])
def test_an_edge_beside_a_sample(mrac, start):
    run = mrac.run(lag(1, 0.1, command=[{"type": "step", "start": start}]))
    assert_accurate(run, pulse_response(run["time"], max(start, 0)))


def test_a_sample_on_an_edge_has_the_new_value(mrac):
    run = mrac.run(lag(1, 0.1, command=[{"type": "pulse", "start": 0.3, "end": 0.7}]))
    assert run["signals/r"][:, 0].tolist() == [0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0]


def test_edges_that_differ_by_rounding(mrac):
    command = [{"type": "pulse", "start": 0.1, "end": 0.3}, {"type": "square", "period": 0.2},
               {"type": "pulse", "start": 3 * 0.1, "end": 1 - 1e-16}, {"type": "step", "start": 1}]
    agree(mrac, rocking(1, command=command, adaptation={"gain": 50, "freeze_at": 0.1 * 7}))


def test_many_edges_between_two_samples(mrac):
    run = mrac.run(lag(2, 1, command=[{"type": "square", "period": 0.002}]))
    swing = np.tanh(0.001 / 2)
    assert_accurate(run, swing * np.expm1(-run["time"])[:, None])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("place", ["f", "d", "command", "disturbance"])
def test_a_pulse_in_an_expression_that_lasts_one_sample_is_felt(mrac, place, method):
    pulse = "t >= 90.03 && t < 90.13 ? 1 : 0"
    signal = {"type": "expression", "value": pulse}
    sections = {"command": {"command": [signal]},
                "disturbance": {"disturbance": [dict(signal, input=1)]}}
    scenario = lag(100, 0.1, **sections.get(place, {"plant": {place: pulse}}))
    run = mrac.run(scenario, "--set", f"simulation.method={method}")
    assert_accurate(run, pulse_response(run["time"], 90.03, 90.13))


@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
def test_a_late_jump_out_of_rest(mrac, size):
    run = mrac.run(lag(1000, 1, plant={"f": f"t > 990.5 ? {size} : 0"}))
    assert_accurate(run, size * pulse_response(run["time"], 990.5))


@pytest.mark.parametrize("width", [NARROW, WIDE])
def test_jumps_in_the_plant_and_the_features(mrac, width):
    plant = {"model": "wing_rock", "effectiveness": "t < 1.23 ? 1 : 0.3",
             "d": ["t > 2.01 ? 0.2 : 0", 0]}
    features = {"expressions": {"terms": ["t > 0.77 ? x1 : 1"]}, **network(width)}
    agree(mrac, rocking(3, plant=plant, features=features), methods=METHODS,
          edges=[0.77, 1.23, 2.01])


def test_a_duration_that_is_no_multiple_of_the_sample(mrac):
    run = mrac.run(lag(1, 0.3, command=[{"type": "constant"}]))
    assert run["time"] == pytest.approx([0, 0.3, 0.6, 0.9, 1])
    assert_accurate(run, pulse_response(run["time"], 0))


@pytest.mark.parametrize("method", METHODS)
def test_a_jump_wherever_it_falls_within_a_step(mrac, method):
    scenario = lag(20, 0.1, {"f": "t > start && t < start + length ? 1 : 0"},
                   parameters={"start": {"uniform": [1, 15]}, "length": {"loguniform": [0.1, 3]}})
    scenario["simulation"]["method"] = method
    case, = mrac.results("batch", scenario, "--seeds", 150, "--save", "all")
    for seed, (start, length) in enumerate(zip(case["parameters/start"],
                                               case["parameters/length"])):
        assert_accurate(case.row(seed), pulse_response(case["time"], start, start + length))


@pytest.mark.parametrize("signal, period, ticks_at_one", [
    ("t >= 1", 0.25, [4, 5, 6, 7]), ("t > 1", 0.25, [5, 6, 7]), ("t >= 0.9", 0.3, [3, 4, 5, 6, 7]),
    ("t >= 0.3 && t < 0.31", 0.1, [3]), ("t <= 0.3", 0.1, [0, 1, 2, 3]), ("t == 0.7", 0.1, [7]),
    ("mod(t, 0.3) < 0.05", 0.1, [0, 3, 6]), ("floor(t/2)", 0.5, [4, 5, 6, 7])])
@pytest.mark.parametrize("through", ["r", "y", None])
def test_a_jump_on_a_tick_is_read_on_that_tick(mrac, signal, period, ticks_at_one, through):
    scenario = lag(8 * period, period, {"A": 0}, controller={"period": period},
                   command={"type": "expression", "value": signal},
                   adaptation={"equations": f"u = {through or signal}"})
    if through == "y":
        scenario["sensor"] = {"output": f"0*x1 + ({signal})"}
    run = mrac.run(scenario)
    exact = np.isin(np.arange(8), ticks_at_one).astype(float)
    assert run["signals/u"][:8, 0].tolist() == run["signals/r"][:8, 0].tolist() == exact.tolist()
    assert run["signals/x"][-1, 0] == pytest.approx(period * exact.sum())


def test_a_jump_at_the_very_end_shows_in_the_last_sample_alone(mrac):
    run = mrac.run({"plant": {"A": 0, "B": 1}, "reference": {"A": -1, "B": 1},
                    "command": {"type": "step", "start": 2, "amplitude": 5},
                    "controller": {"period": 0.1}, "simulation": {"duration": 2},
                    "metrics": {"most": "peak(u)"}})
    assert run["signals/u"][-1, 0] == 5
    assert run["metrics/max_control"] == run["metrics/control_variation"] == 0
    assert run["metrics/most"] == 0
