"""Laws in equations under a digital controller."""
import numpy as np
import pytest

from reference.compare import DONE, misfit
from reference.laws import SHIPPED
from reference.scenarios import lag, network, rocking
from test_digital import BOUND, assert_matches_reference, every_effect


@pytest.mark.parametrize("method", ["euler", "rk4"])
def test_every_effect_at_once(mrac, method):
    scenario = every_effect(method, law="gradient")
    run = mrac.run(scenario, "--save", "weights")
    held = assert_matches_reference(run, scenario)
    assert misfit(run["signals/states/Theta"], held[:, 4:].reshape(-1, 4, 2)) < 1e-5
    assert run["signals/theta_norm"].max() == pytest.approx(BOUND, rel=1e-6)


@pytest.mark.parametrize("law", SHIPPED)
def test_each_shipped_law_converges_to_its_continuous_loop_at_first_order(mrac, law):
    scenario = rocking(2, features=network(8), adaptation={"law": law})
    continuous = mrac.run(scenario)["signals/x"]
    errors = [misfit(mrac.run({**scenario, "controller": {"period": period}})["signals/x"],
                     continuous) for period in (4e-4, 2e-4)]
    assert np.log2(errors[0] / errors[1]) == pytest.approx(1, abs=0.15)


def test_an_update_comes_before_the_control_and_must_fall_on_a_tick(mrac):
    scenario = lag(1, 0.1, adaptation={"equations": "k(0) = 0\nnext(k, 2*Ts) = k + 1\nu = k\n"},
                   controller={"period": 0.1})
    run = mrac.run(scenario)
    assert run["status"] == DONE
    assert run["signals/u"].ravel().tolist() == [k // 2 for k in range(11)]
    scenario["adaptation"]["equations"] = "k(0) = 0\nnext(k, 0.15) = k + 1\nu = k\n"
    assert "must be a multiple of controller.period" in mrac.refusal("run", scenario)
