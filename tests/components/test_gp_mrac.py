"""The example of a law in C, against figures from an independent simulation."""
import numpy as np
import pytest

from reference.laws import UNCERTAINTY, cost, loop_w
from reference.scenarios import dense


@pytest.fixture(scope="module")
def plugin(compile_library):
    return f"--plugin={compile_library('examples/gp_mrac.c')}"


def told_the_truth(**parameters):
    scenario = loop_w(law="gp_mrac", gain=0, parameters={"target": "features", **parameters})
    return {**scenario, "features": {"expressions": {"terms": [UNCERTAINTY]}}}


@pytest.mark.parametrize("budget, J, centres", [(100, 0.00247139, 25), (10, 0.00342698, 10)])
def test_its_cost_when_it_samples_the_true_f(mrac, plugin, budget, J, centres):
    run = mrac.run(told_the_truth(budget=budget), plugin)
    assert cost(run) == pytest.approx(J, rel=1e-5) and run["states/centres"] == centres


def test_while_every_sample_is_a_centre_it_is_the_exact_posterior_mean(mrac, plugin):
    run = mrac.run(told_the_truth(period=1, width=0.3, novelty=1e-9), plugin)
    x, f = run["signals/x"], run["signals/f"]

    def kernel(a, b):
        return np.exp(-((a[:, None] - b)**2).sum(axis=2) / (2 * 0.3**2))
    centres, samples, last = x[:400:20], f[:400:20], slice(380, 400)
    alpha = np.linalg.solve(kernel(centres, centres) + 0.03**2 * np.eye(20), samples)
    assert run["signals/f_hat"][last] == pytest.approx(kernel(x[last], centres) @ alpha, abs=1e-6)


@pytest.mark.parametrize("period", [0, 0.005])
def test_it_learns_from_what_a_real_controller_knows(mrac, plugin, period):
    for scenario in (loop_w(), dense(2, duration=10)):
        scenario.update(adaptation={"law": "gp_mrac", "filter": 100}, controller={"period": period})
        frozen = mrac.run(scenario, plugin, "--set", "adaptation.freeze_at=0")
        assert frozen["states/centres"] == 0
        assert cost(mrac.run(scenario, plugin)) < 0.2 * cost(frozen)
