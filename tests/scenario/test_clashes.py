"""Names and keys that are each harmless, and must stay so together."""

import numpy as np
import pytest

from reference.limiter import SHIELD
from reference.scenarios import lag


def test_a_value_does_not_hide_a_function_of_signals(mrac):
    """x = 1 - exp(-t), which passes 1/2 at log 2."""
    scenario = lag(command={"type": "step"}, parameters={"delay": 1},
                   metrics={"twice": "2*peak", "peak": "peak(x1)", "late": "peak(old)",
                            "above": "integral(integral > 0.5)", "last": "final(integral(1))"})
    scenario["plant"] = {"states": ["integral"],
                         "equations": "dintegral/dt = u - integral\nold = delay(integral, delay)"}
    run = mrac.run(scenario)
    end = -np.expm1(-4)
    assert [run[f"metrics/{name}"] for name in scenario["metrics"]] == pytest.approx(
        [2 * end, end, -np.expm1(-3), 4 - np.log(2), end])


@pytest.mark.parametrize("f", ["step(x1)", "step(x1 > 0)", "step(0.5)"])
def test_a_hidden_built_in_function_is_named(mrac, f):
    assert "hides the function" in mrac.refusal("check", lag(plant={"f": f},
                                                             parameters={"step": 2}))


def test_the_state_stays_limited_without_the_reference_limiter(mrac):
    keys = {"domain": {"radius": 2}, "limiter": {"reference": False}}
    digital = lag(baseline={"equations": "u = r - x"}, reference="baseline",
                  controller={"period": 0.05}, **keys)
    assert mrac.run(digital)["limiter/type"] == SHIELD
    slow = lag(actuator={"bandwidth": 5, "rate": 1}, **keys)
    assert mrac.run(slow)["limiter/type"] == 0  # invariant


def test_a_law_with_no_features_changes_nothing(mrac):
    run = mrac.run(lag(plant={"f": 1}, adaptation={"law": "momentum"}))
    assert run["signals/x"][:, 0] == pytest.approx(-np.expm1(-run["time"]))
