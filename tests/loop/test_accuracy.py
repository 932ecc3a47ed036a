"""x stays within the promised distance of an independent solution."""
import numpy as np
import pytest

from reference.compare import PROMISE, PROMISE_WITH_JUMPS, agree, assert_accurate, misfit
from reference.features import ACTIVATIONS
from reference.scenarios import METHODS, NARROW, WIDE, dense, in_units, lag, network, rocking


def test_the_quick_start(mrac, wing_rock):
    agree(mrac, wing_rock, methods=METHODS, method="DOP853")


@pytest.mark.parametrize("width", [NARROW, WIDE])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_activation(mrac, activation, width):
    jumps = activation in ("step", "sign")
    agree(mrac, rocking(3, features=network(width, activation=activation)), methods=METHODS,
          within=PROMISE_WITH_JUMPS if jumps else PROMISE, tolerance=1e-8 if jumps else 1e-10)


@pytest.mark.parametrize("n, inputs, commands, width", [
    (1, 1, 1, WIDE), (3, 2, 1, NARROW), (3, 3, 2, WIDE), (4, 2, 3, 29), (6, 3, 2, 100),
    (9, 2, 2, NARROW), (18, 9, 2, WIDE)])
def test_dense_plants(mrac, n, inputs, commands, width):
    scenario = dense(n, n, inputs, commands, duration=2)
    scenario["features"].update(network(width))
    agree(mrac, scenario, methods=METHODS, method="DOP853")


@pytest.mark.parametrize("width, subspace", [
    *((width, False) for width in (1, 7, 8, 9, 31, 32, 33)), (20000, False), (20000, True)])
def test_any_width(mrac, width, subspace):
    scenario = rocking(2, features=network(width))
    scenario["simulation"]["subspace"] = subspace
    run, exact = agree(mrac, scenario, method="DOP853")
    assert misfit(run["theta"], exact.signals["theta"][-1]) < 1e-4


def test_a_wide_network_with_a_leak(mrac):
    scenario = rocking(2, features=network(20000), adaptation={"gain": 50, "sigma": 0.01})
    scenario["simulation"]["subspace"] = False
    agree(mrac, scenario, methods=("bdf", "auto"), method="DOP853")


@pytest.mark.parametrize("path", ["avx2", "portable"])
def test_narrower_vector_instructions(mrac, monkeypatch, path):
    monkeypatch.setenv("MRAC_SIMD", path)
    agree(mrac, dense(1, duration=1), methods=METHODS)


@pytest.fixture(scope="module", params=[NARROW, WIDE])
def in_plain_units(module_mrac, request):
    return request.param, agree(module_mrac, in_units((1, 1), width=request.param))[1].signals["x"]


@pytest.mark.parametrize("states, control, time", [
    ((1e-6, 1e-6), 1e-6, 1), ((1e6, 1e6), 1e6, 1), ((1e-6, 1e-6), 1, 1), ((1e6, 1e6), 1, 1),
    ((1e3, 1e-3), 1, 1), ((1e-6, 1e6), 1e3, 1), ((1, 1), 1e-8, 1), ((1, 1), 1e8, 1),
    ((1, 1), 1, 1e-6), ((1, 1), 1, 1e6), ((1e-9, 1e-3), 1e3, 1e-6)])
def test_units_do_not_matter(mrac, in_plain_units, states, control, time):
    width, exact = in_plain_units
    for method in METHODS:
        run = mrac.run(in_units(states, control, time, width), f"--set=simulation.method={method}")
        assert_accurate(run, exact * states)


@pytest.mark.parametrize("size", [1e-12, 1e-6, 1e6])
@pytest.mark.parametrize("source", ["x0", "command", "disturbance", "f", "d"])
def test_the_scale_may_come_from_anywhere(mrac, source, size):
    signal = {"type": "constant", "amplitude": size}
    sections = {"command": {"command": [signal]},
                "disturbance": {"disturbance": [dict(signal, state=1)]}}
    run = mrac.run(lag(**sections.get(source, {"plant": {source: size}})))
    decay = np.exp(-run["time"])[:, None]
    assert_accurate(run, size * (decay if source == "x0" else 1 - decay))


def test_a_domain_far_larger_than_the_motion(mrac):
    scenario = in_units((1e-6, 1e-6), 1e-6)
    scenario["domain"] = {"radius": 4}
    agree(mrac, scenario)


def test_a_loop_at_rest_stays_there(mrac):
    run = mrac.run(lag(features={"bias": {}, "state": {}}, adaptation={"gain": 1}))
    assert_accurate(run, np.zeros((81, 1)), within=0)
    assert run["metrics/rms_error"] == 0


def test_a_tighter_tolerance_gives_a_smaller_error(mrac):
    scenario = rocking(3, plant={"model": "wing_rock", "f": "sin(x1)*x2"})
    scenario["simulation"]["tolerance"] = 1e-12
    agree(mrac, scenario, within=1e-9, methods=METHODS, tolerance=1e-13, method="DOP853")
