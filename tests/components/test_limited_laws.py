"""The limiter keeps the state in the ball, whatever the law does."""
import pytest

from reference.compare import DONE
from reference.laws import SHIPPED
from reference.scenarios import network, rocking

DESTABILISING = [
    "u = 40*x1 + 40*x2 + 5",
    "Theta(0) = zeros(N, l)\ndTheta/dt = -100*Phi*e'*P*B\nf_hat = Theta'*Phi - x2\n"]


@pytest.mark.parametrize("law", SHIPPED)
def test_around_each_shipped_law_with_a_command_far_too_large(mrac, law):
    scenario = rocking(6, features=network(16), adaptation={"law": law},
                       command={"type": "square", "amplitude": 40, "period": 4})
    run = mrac.run(scenario)
    assert run["status"] == DONE and run["metrics/limiter_time"] > 0.3
    assert 0.5 < run["metrics/max_radius"] <= 1


@pytest.mark.parametrize("equations", DESTABILISING, ids=["feedback", "ascent"])
def test_around_a_destabilising_law(mrac, equations):
    scenario = rocking(10, features=network(16), adaptation={"equations": equations})
    run = mrac.run(scenario)
    assert run["status"] == DONE and run["metrics/max_radius"] <= 1
    free = mrac.run({**scenario, "limiter": {"type": "none"}}, "--set", "simulation.escape=20")
    assert free["metrics/max_radius"] > 2
