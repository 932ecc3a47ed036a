"""What generated code does beyond the simulation: switches, bad samples and very small steps."""
import numpy as np
import pytest

from generated import PERIOD, Generated, swinging, swinging_plant

KX, KR = np.array([-4, -2.8]), 4
NO_LIMITER = {"type": "none"}
PRECISIONS = pytest.mark.parametrize("options, huge", [([], 1e200), (["--float"], 1e20)],
                                     ids=["double", "float"])


def inputs(count):
    """A y and an r for each tick, well inside the ball."""
    return [([0.3 * np.cos(t), 0.2 * np.sin(3 * t)], [0.2 + 0.1 * t])
            for t in PERIOD * np.arange(count)]


def with_integrator(**sections):
    """x1 integrates x2 - r, and the gains are Kx = (-6, -4) and Kr = 0."""
    return swinging(**{
        "plant": {"A": [[0, 1], [0, -1]], "B": [0, 1], "Bc": [-1, 0], "f": 0.3},
        "reference": {"A": [[0, 1], [-6, -5]], "B": [-1, 0]}, "limiter": NO_LIMITER, **sections})


@pytest.mark.parametrize("adaptation", [{"gain": 20}, {"law": "gradient", "gain": 20}])
def test_the_weights_stand_still_while_learning_is_off(mrac, adaptation):
    switched = Generated(mrac, swinging(adaptation=adaptation, limiter=NO_LIMITER)).load()()
    y, r = inputs(1)[0]
    for sample in inputs(50):
        switched(*sample)
    switched.set_learning(False)
    held = [switched(y, r)[0] for _ in range(20)]
    assert len(set(held)) == 1 and abs(held[0] - KX @ y - KR * r[0]) > 1e-3
    switched.set_learning(True)
    assert [switched(y, r)[0] == held[0] for _ in range(2)] == [True, False]


def test_a_law_that_cannot_be_frozen_has_no_switch(mrac):
    code = Generated(mrac, swinging(
        adaptation={"equations": "w(0) = 0\ndw/dt = e(2)\nf_hat = w"}, features=None))
    assert "void controller_set_learning" not in code.header + code.source
    assert "never reads `learning`" in " ".join(code.header.replace(" * ", " ").split())


@pytest.mark.parametrize("adaptation", [
    {"gain": 20, "hedge": True, "composite": {"gain": 1},
     "concurrent": {"gain": 1, "period": 0.05}},
    {"law": "l1", "gain": 5}, {"law": "deep"}])
def test_a_reset_law_is_a_new_one(mrac, adaptation):
    start = Generated(mrac, swinging(adaptation=adaptation, actuator={"limit": 0.5})).load()
    used, new = start(), start()
    for y, r in inputs(100):
        used(np.negative(y), r)
    used.reset_law()
    for sample in inputs(30):
        assert used(*sample).tolist() == new(*sample).tolist()
    assert used.fallbacks == 0


def test_a_reset_keeps_the_integrators(mrac):
    step = Generated(mrac, with_integrator()).load()()
    for _ in range(100):
        step([0, 0.3], [0.1])
    step.reset_law()
    np.testing.assert_allclose(step([0, 0.3], [0.1]), -6 * 0.2 - 4 * 0.3, rtol=1e-12)


@PRECISIONS
@pytest.mark.parametrize("method", ["euler", "rk4"])
def test_it_recovers_from_one_huge_sample(mrac, options, huge, method):
    scenario = swinging(controller={"period": PERIOD, "method": method}, domain={"radius": 4},
                        adaptation={"gain": 10, "projection": {"bound": 50}})
    step = Generated(mrac, scenario, *options).load()()
    x = np.array([0.3, 0])
    for tick in range(2000):
        u = step([huge, 0] if tick == 300 else x, [0.5])
        assert np.isfinite(u).all() and step.fallbacks == (tick >= 300)
        x = x + PERIOD * swinging_plant(0, x, np.clip(u, -20, 20))
    np.testing.assert_allclose(x, [0.5, 0], atol=1e-3)


@PRECISIONS
def test_a_huge_sample_does_not_reach_the_integrators(mrac, options, huge):
    step = Generated(mrac, with_integrator(features={"state": {}}), *options).load()()
    for sample in [0.3] * 100 + [huge] * 3:
        u = step([0, sample], [0.1])
    np.testing.assert_allclose(u, -4 * huge, rtol=1e-6)
    assert step.fallbacks == 3
    np.testing.assert_allclose(step([0, 0.3], [0.1]), -6 * 0.2 - 4 * 0.3, rtol=1e-5)


@PRECISIONS
def test_u_is_held_if_even_the_baseline_overflows(mrac, options, huge):
    step = Generated(mrac, swinging(), *options).load()()
    before = step([0.1, 0], [0])
    assert step([np.finfo(step.real).max, 0], [0]).tolist() == before.tolist()
    assert step.fallbacks == 1


@pytest.mark.parametrize("equations", ["f_hat = sqrt(1 - x2)",
                                       "w(0) = 0\ndw/dt = sqrt(1 - x2)\nu = w"])
def test_the_baseline_integrates_while_the_law_keeps_failing(mrac, equations):
    scenario = with_integrator(adaptation={"equations": equations}, features=None, command=None)
    step = Generated(mrac, scenario).load()()
    given = [step([0, 2], [0.5])[0] for _ in range(40)]
    np.testing.assert_allclose(given, -6 * 1.5 * PERIOD * np.arange(40) - 4 * 2, rtol=1e-12)
    assert step.fallbacks == 40


def test_a_baseline_of_difference_equations_runs_on_and_outlives_a_huge_first_sample(mrac):
    baseline = "total(0) = x1\ntotal(k+1) = total + u_applied - u + x2\nu = -total"
    step = Generated(mrac, swinging(
        baseline={"equations": baseline}, features=None, domain=None, command=None,
        adaptation={"equations": "f_hat = sqrt(1 - x2)"}, actuator={"limit": 100})).load()()
    step([1e200, 0], [0])
    assert [step([0.5, 2], [0])[0] for _ in range(4)] == [-0.5, -2.5, -4.5, -6.5]
    assert step.fallbacks == 5


def test_the_limiter_still_guards_the_baseline(mrac):
    equations = "w(0) = 0\ndw/dt = sqrt(0.9 - x2 - r)\nf_hat = w"
    start = Generated(mrac, swinging(adaptation={"equations": equations}, features=None,
                                     limiter={"type": "radial", "reference": False})).load()
    failing, sound = start(), start()
    u = failing([0, 1.1], [0])
    assert u.tolist() == sound([0, 1.1], [-1]).tolist() and u[0] < 2 * KX[1]
    assert (failing.fallbacks, sound.fallbacks) == (1, 0)


def test_a_law_that_fails_outside_the_ball_restarts_as_in_the_simulation(mrac):
    """The limiter has all the control, so u is finite, and only the blame carries the NaN."""
    scenario = swinging(adaptation={"equations": "f_hat = sqrt(1.2 - x2)"}, features=None,
                        limiter={"type": "radial"})
    scenario["plant"].update(x0=[0, 1.3], f=0)
    assert Generated(mrac, scenario).replay() < 1e-9


CLOSED_LOOP = """#include "controller.h"
#include <stdio.h>
int main(void) {
    static controller_state state;
    const float r = 1;
    double x = 0;
    controller_init(&state);
    for (int tick = 0; tick < 600000; tick++) {
        float y = (float)x, u;
        controller_step(&state, &y, &r, &u);
        x += 0.001 * (-x + (double)u + 20);
    }
    return printf("%g", x - 1) < 0;
}
"""


@pytest.mark.parametrize("method, flags", [
    ("euler", ["-O2"]), ("rk4", ["-O2"]),
    ("euler", ["-O2", "-funsafe-math-optimizations"])])
def test_weights_learn_from_increments_below_their_resolution(mrac, method, flags):
    """A weight near 20 has steps of 2e-6, and plain sums would leave an error of 0.017."""
    code = Generated(mrac, {
        "plant": {"A": -1, "B": 1, "f": 20}, "reference": {"A": -1, "B": 1},
        "command": {"type": "constant", "amplitude": 1}, "features": {"bias": {}},
        "adaptation": {"gain": 0.1}, "controller": {"period": 0.001, "method": method},
        "simulation": {"duration": 1}}, "--float")
    (code.folder / "main.c").write_text(CLOSED_LOOP)
    assert abs(float(code.run("main.c", *flags))) < 1e-5
