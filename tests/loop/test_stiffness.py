"""Loops that are stiff from the start, or that turn stiff and back."""
import pytest

from reference.compare import DONE, PROMISE_WITH_JUMPS, agree, assert_accurate
from reference.scenarios import NARROW, WIDE, dense, network, rocking

pytestmark = pytest.mark.parametrize("width", [NARROW, WIDE])
STIFF_METHODS = ("bdf", "auto")


def fast_actuator(rate):
    return {"numerator": [rate], "denominator": [1, rate]}


@pytest.mark.parametrize("actuator", [
    fast_actuator(1e3), fast_actuator(1e5), fast_actuator(1e8),
    {"numerator": [1e10], "denominator": [1, 1.4e5, 1e10]}])
def test_a_fast_actuator_costs_few_steps(mrac, width, actuator):
    run, _ = agree(mrac, rocking(3, features=network(width), actuator=actuator),
                   methods=STIFF_METHODS, tolerance=1e-9)
    assert run["metrics/steps"] < 5000


def test_fast_actuators_on_several_inputs(mrac, width):
    scenario = dense(2, duration=2, features=network(width), actuator=fast_actuator(1e5))
    assert agree(mrac, scenario, methods=STIFF_METHODS)[0]["metrics/steps"] < 5000


def test_stiffness_that_comes_and_goes(mrac, width):
    plant = {"model": "wing_rock", "f": "t > 1 && t < 2 ? -1e6*x2 : 0.8"}
    scenario = rocking(3, plant=plant, features=network(width), limiter={"type": "none"})
    run, _ = agree(mrac, scenario, methods=STIFF_METHODS, edges=[1, 2])
    assert run["metrics/steps"] < 5000


@pytest.mark.parametrize("margin", [0.1, 1e-4])
def test_projection_that_comes_and_goes(mrac, width, margin):
    adaptation = {"gain": 500, "projection": {"bound": 1, "margin": margin}}
    run, _ = agree(mrac, rocking(features=network(width), adaptation=adaptation),
                   methods=STIFF_METHODS)
    assert 0.05 < run["metrics/projection_time"] < 0.95
    assert run["metrics/steps"] < 10000


def test_a_stiff_leak(mrac, width):
    scenario = rocking(features=network(width), adaptation={"gain": 1e6, "sigma": 0.1})
    assert agree(mrac, scenario, methods=STIFF_METHODS)[0]["metrics/steps"] < 5000


def test_stiff_learning(mrac, width):
    adaptation = {"gain": 500, "composite": {"gain": 100},
                  "concurrent": {"gain": 100, "size": 5, "period": 0.3}}
    scenario = rocking(2, features=network(width), adaptation=adaptation)
    run, _ = agree(mrac, scenario, methods=STIFF_METHODS, tolerance=1e-8)
    assert run["metrics/steps"] < 10000


def test_leaning_on_the_limiter(mrac, width):
    command = [{"type": "pulse", "amplitude": 100, "start": 0.5, "end": 2}]
    scenario = rocking(3, features=network(width), command=command,
                       adaptation={"gain": 50, "projection": {"bound": 20}})
    run, _ = agree(mrac, scenario, methods=STIFF_METHODS)
    assert run["metrics/limiter_time"] > 0.3
    assert run["metrics/steps"] < 10000


@pytest.mark.parametrize("activation", ["sign", "step"])
def test_jumping_features_regulating_to_a_constant_do_not_stall(mrac, width, activation):
    scenario = rocking(60, features=network(width, activation=activation),
                       command=[{"type": "constant", "amplitude": 0.5}], adaptation={"gain": 500})
    run = mrac.run(scenario)
    assert run["status"] == DONE and run["metrics/steps"] < 200000
    assert run["signals/x"][-1] == pytest.approx([0.5, 0], abs=PROMISE_WITH_JUMPS)


@pytest.mark.parametrize("layer", [1e-4, 1e-5, 1e-6, 1e-7, 1e-8])
def test_a_thin_boundary_layer_moves_the_solver_to_bdf(mrac, width, layer):
    """Stability holds Adams's steps there at about half of the fast mode's time constant."""
    plant = {"A": [[0, 1], [0, 0]], "B": [0, 1], "f": f"-1.5*tanh(x2/{layer})", "x0": [1, 0]}
    scenario = rocking(10, features=network(width), adaptation={"gain": 2}, plant=plant)
    run = mrac.run(scenario, "--set", "simulation.max_steps=6000")
    assert run["metrics/stiff_steps"] > 500


@pytest.mark.parametrize("shortcuts", [True, False])
def test_stiff_learning_takes_few_iterations(mrac, width, shortcuts):
    """The Jacobian has to find the stiff directions of the stored samples by itself."""
    adaptation = {"gain": 500, "concurrent": {"gain": 10, "size": 30}}
    scenario = rocking(6, features=network(width), adaptation=adaptation)
    scenario["simulation"].update(method="bdf", shortcuts=shortcuts)
    run = mrac.run(scenario)
    assert run["metrics/evaluations"] < 3 * run["metrics/steps"]
    scenario["simulation"].update(method="adams", duration=1.5, sample=6 / 80)
    assert_accurate(mrac.run(scenario), run["signals/x"][:21])
