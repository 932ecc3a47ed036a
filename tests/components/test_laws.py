"""Each adaptive law, alone and with the others."""
import numpy as np
import pytest

from reference.compare import agree, misfit
from reference.scenarios import METHODS, NARROW, WIDE, dense, network, rocking

LAWS = {
    "sigma": {"sigma": 0.05},
    "e_modification": {"e_modification": 0.5},
    "dead_zone": {"dead_zone": 0.08},
    "projection": {"projection": {"bound": 0.3, "margin": 0.2}},
    "freeze": {"freeze_at": 0.93},
    "hedge": {"hedge": True},
    "composite": {"composite": {"gain": 0.5}, "filter": 7},
    "concurrent": {"concurrent": {"gain": 0.3, "size": 3, "period": 0.23, "novelty": 0.05}},
}


def saturating(width, **adaptation):
    scenario = dense(5, 3, duration=2, features={"bias": {"gain": 3}, **network(width)},
                     actuator={"limit": [0.3, 0.4]}, controller={"effectiveness": [1.1, 0.9]})
    scenario["adaptation"].update(adaptation)
    return scenario


@pytest.mark.parametrize("width", [NARROW, WIDE])
@pytest.mark.parametrize("law", LAWS)
def test_each_law(mrac, law, width):
    run, _ = agree(mrac, saturating(width, **LAWS[law]), methods=METHODS, tolerance=1e-9)
    assert misfit(mrac.run(saturating(width))["signals/x"], run["signals/x"]) > 1e-3


@pytest.mark.parametrize("width", [NARROW, WIDE])
def test_all_laws_together(mrac, width):
    scenario = saturating(width, **{key: value for law in LAWS.values()
                                    for key, value in law.items()})
    scenario["adaptation"]["freeze_at"] = 1.7
    scenario["reference"].update(feedback=[[2, 0.5, 0], [0, 1, 0], [-0.3, 0, 3]], x0=[0.1, 0, 0])
    scenario["actuator"].update(numerator=[40], denominator=[1, 40])
    scenario["command"].append({"type": "pulse", "amplitude": 3, "start": 0.4, "end": 0.9})
    agree(mrac, scenario, methods=METHODS, tolerance=1e-9)


@pytest.mark.parametrize("width", [NARROW, WIDE])
def test_a_closed_loop_reference_model(mrac, width):
    scenario = rocking(features=network(width))
    scenario["reference"]["feedback"] = 10
    agree(mrac, scenario, methods=METHODS)


def test_integral_action_under_the_limiter_with_every_use_of_bc(mrac):
    scenario = rocking(
        3, plant={"model": "short_period"}, reference={"lqr": {"Q": [10, 0, 0]}},
        command=[{"type": "pulse", "amplitude": 1, "start": 0.2, "end": 1.5}],
        domain={"radius": 0.3, "scale": [1, 1, 3]}, features={"state": {}},
        adaptation={"gain": 400, "Q": 100, "hedge": True, "composite": {"gain": 1}})
    assert agree(mrac, scenario, methods=METHODS)[0]["metrics/limiter_time"] > 0.1


@pytest.mark.parametrize("width", [NARROW, WIDE])
def test_initial_weights(mrac, width):
    initial = np.random.default_rng(0).normal(size=(width + 1, 2)) / 10
    run, _ = agree(mrac, saturating(width, initial=initial.tolist()), tolerance=1e-9)
    assert misfit(run["signals/theta"][0], initial) < 1e-14


def test_frozen_weights_do_not_move(mrac):
    run = mrac.run(rocking(adaptation={"gain": 50, "freeze_at": 2, "sigma": 1}), "--save=weights")
    frozen = run["signals/theta"][run["time"] >= 2]
    assert frozen.any() and misfit(frozen, frozen[:1].repeat(len(frozen), 0)) < 1e-12


TERMS = ["1", "x1", "x2", "abs(x1)*x2", "abs(x2)*x2", "x1^3"]
IDEAL = np.array([0.8, 0.2314, 0.6918, -0.6245, 0.0095, 0.0214])


@pytest.mark.parametrize("law", [{}, {"projection": {"bound": 1.35}}])
def test_the_lyapunov_function_never_rises_and_the_error_vanishes(mrac, law):
    effectiveness, gain = 0.7, 30
    scenario = rocking(plant={"model": "wing_rock", "effectiveness": effectiveness},
                       controller={"effectiveness": effectiveness},
                       features={"expressions": {"terms": TERMS}}, adaptation={"gain": gain, **law},
                       command=[{"type": "chirp", "omega": 1, "omega_end": 3, "end": 20}],
                       simulation={"duration": 80, "sample": 0.05})
    run = mrac.run(scenario, "--save", "weights")
    e, miss = run["signals/e"], run["signals/theta"][:, :, 0] - IDEAL
    V = np.sum(e @ run["design/P"] * e, axis=1) + effectiveness / gain * np.sum(miss**2, axis=1)
    assert np.diff(V).max() < 1e-7 * V[0]
    assert run["metrics/rms_error_tail"] < 1e-5 * run["metrics/max_error"]
    fixed = mrac.run(scenario, "--set", "features=null")
    assert fixed["metrics/rms_error_tail"] > 0.1


def test_concurrent_learning_finds_the_true_weights(mrac):
    scenario = rocking(30, features={"expressions": {"terms": TERMS}},
                       adaptation={"gain": 30, "concurrent": {"gain": 10}})
    assert mrac.run(scenario)["theta"][:, 0] == pytest.approx(IDEAL, abs=1e-4)


def test_the_hedge_hides_saturation_from_a_perfect_controller(mrac):
    scenario = rocking(features={"expressions": {"terms": TERMS}}, actuator={"limit": 2},
                       adaptation={"gain": 30, "initial": IDEAL, "hedge": True})
    run = mrac.run(scenario)
    assert run["metrics/max_error"] > 0.1
    assert run["theta"][:, 0] == pytest.approx(IDEAL, abs=1e-5)
