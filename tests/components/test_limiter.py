"""The ellipsoid, its certificate, and the guarantee that rests on them."""
import numpy as np
import pytest
from scipy.optimize import minimize

from reference.compare import DONE, agree
from reference.design import Design
from reference.loop import Loop
from reference.scenarios import METHODS, NARROW, WIDE, dense, network, rocking

ROUNDING = 1 + 1e-6


def overdriven(seed):
    """A random plant whose commands are a hundred times the radius."""
    n = 1 + seed % 5
    inputs = 1 + seed // 5 % min(n, 3)
    activation = ["tanh", "relu", "cos", "sigmoid"][seed % 4]
    scenario = dense(seed, n, inputs, inputs, duration=6, amplitude=200,
                     features=network([NARROW, WIDE][seed % 2], activation=activation))
    scenario["command"].append({"type": "square", "amplitude": 200, "period": 2.5})
    scenario["adaptation"]["projection"] = {"bound": 10}
    scenario["simulation"]["sample"] = 0.01
    return scenario


def level(run):
    return np.sum(run["signals/x"] @ run["limiter/S"] * run["signals/x"], axis=1)


def semi_axes(run, scenario):
    extent = Design(scenario).extent
    return np.linalg.eigvalsh(run["limiter/S"] * np.outer(extent, extent))**-0.5


@pytest.mark.parametrize("seed", range(20))
def test_the_state_stays_in_the_ball_and_the_weights_in_their_bound(mrac, seed):
    run = mrac.run(overdriven(seed))
    assert run["status"] == DONE and run["metrics/limiter_time"] > 0.5
    assert level(run).max() <= ROUNDING and run["metrics/max_radius"] <= ROUNDING
    assert run["signals/theta_norm"].max() <= 10 * ROUNDING
    free = mrac.run(overdriven(seed), "--set", "limiter.type=none",
                    "--set", "simulation.escape=20")
    assert free["metrics/max_radius"] > 2


@pytest.mark.parametrize("n, inputs", [(1, 1), (2, 1), (4, 2), (7, 3), (16, 4), (20, 5)])
def test_the_certificate(mrac, n, inputs):
    scenario = dense(n, n, inputs, duration=0.1)
    run = mrac.run(scenario)
    loop = Loop(scenario, run)
    assert semi_axes(run, scenario).max() == pytest.approx(1, abs=1e-2)
    assert semi_axes(run, scenario).max() <= ROUNDING
    assert loop.limiter.alpha >= loop.design.limiter_rates()[0] / ROUNDING
    for name in ("alpha", "delta", "kappa"):
        assert run["limiter/" + name] == pytest.approx(getattr(loop.limiter, name), rel=1e-6)


def test_no_larger_ellipsoid_meets_the_constraints(mrac):
    scenario = dense(8, 3, 1, duration=0.1, domain={"radius": 1})
    design, lower = Design(scenario), np.tril_indices(3)
    alpha0, kappa0 = design.limiter_rates()

    def slack(entries):
        root = np.zeros((3, 3))
        root[lower] = entries
        X = root @ root.T
        flow = design.Ar @ X + X @ design.Ar.T + alpha0 * X - 2 * design.B * kappa0 @ design.B.T
        return np.concatenate([1 - np.linalg.eigvalsh(X), -np.linalg.eigvalsh(flow)])
    best = minimize(lambda entries: -np.log(entries[[0, 2, 5]]**2).sum(), 0.3 * np.eye(3)[lower],
                    constraints={"type": "ineq", "fun": slack}, options={"maxiter": 300})
    assert slack(best.x).min() > -1e-4
    S = mrac.run(scenario)["limiter/S"]
    assert np.linalg.slogdet(S)[1] == pytest.approx(best.fun, abs=0.02)


def test_the_shortest_semi_axis_of_wing_rock(mrac):
    assert semi_axes(mrac.run(rocking()), rocking()).min() == pytest.approx(0.80, abs=0.01)


def test_the_shortest_semi_axis_of_the_lateral_aircraft(mrac):
    scenario = rocking(plant={"model": "lateral_aircraft"}, command=None,
                       reference={"lqr": {"Q": 1}, "B": [0, 0, 0, 0]})
    assert semi_axes(mrac.run(scenario), scenario).min() == pytest.approx(0.71, abs=0.01)


@pytest.mark.parametrize("f, x0", [
    ("x1^3 - x2", [1, 0]), ("5*exp(-(x1 - 1)^2 - x2^2)", [0, 0]), ("x1*x2*sin(t)", [0, 0]),
    ("t > 3.5 ? x1^2 : 0", [0, 0]), ("x1^3 - x2", [5, 1])])
def test_the_auto_bound_is_a_quarter_above_the_largest_uncertainty(mrac, f, x0):
    scenario = rocking(plant={"model": "wing_rock", "f": f, "x0": x0, "effectiveness": 0.9})
    run = mrac.run(scenario)
    loop, S = Loop(scenario, run), run["limiter/S"]
    disc = np.outer(np.linspace(0, 1, 21), np.exp(1j * np.linspace(0, 2 * np.pi, 90))).ravel()
    points = np.c_[disc.real, disc.imag] @ np.linalg.inv(np.linalg.cholesky(S))
    points *= max(1, np.sqrt(x0 @ S @ x0))
    mismatch = loop.design.Kx - loop.ideal_Kx / 0.9
    largest = max(abs(loop.plant.f(t, x) + mismatch @ x)[0]
                  for x in points for t in (np.pi / 2, 4))
    assert run["limiter/bound"][0] == pytest.approx(1.25 * largest, rel=0.02)


@pytest.mark.parametrize("limiter", [
    {}, {"type": "radial"}, {"band": 0.4}, {"bound": [30, 40]}, {"effectiveness": [0.3, 2]},
    {"bound": ["20 + x1^2", "15 + 3*abs(x2)"]}], ids=str)
def test_the_limited_loop_agrees_with_the_reference(mrac, limiter):
    run, _ = agree(mrac, dense(7, 3, duration=1.5, amplitude=8, limiter=limiter),
                   methods=METHODS, tolerance=1e-9)
    assert run["metrics/limiter_time"] > 0.2


def test_a_state_that_starts_outside_comes_in_and_stays(mrac):
    run, _ = agree(mrac, rocking(plant={"model": "wing_rock", "x0": [6, 3]}))
    inside = level(run) <= 1
    assert not inside[0] and inside[-1] and np.all(inside[inside.argmax():])


def test_the_guarantee_covers_a_failing_actuator(mrac):
    plant = {"model": "wing_rock", "effectiveness": "t < 2 ? 1 : 0.05"}
    run = mrac.run(rocking(8, plant=plant, command=[{"type": "square", "amplitude": 400,
                                                     "period": 3}]))
    assert run["status"] == DONE and level(run).max() <= ROUNDING


def test_an_idle_limiter_changes_nothing(mrac):
    limited, free = mrac.run(rocking()), mrac.run(rocking(limiter={"type": "none"}))
    assert limited["metrics/limiter_time"] == 0
    assert limited["signals/x"] == pytest.approx(free["signals/x"], abs=1e-6)
