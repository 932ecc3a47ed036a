"""What `check` and `run` say about the guarantee."""
import numpy as np
import pytest
from scipy import linalg

from reference.design import Design
from reference.scenarios import dense, rocking

NONE, VOID, ESTIMATED, HOLDS = range(4)


def plant(**keys):
    return {"plant": {"model": "wing_rock", **keys}}


@pytest.mark.parametrize("sections, verdict, word", [
    ({}, HOLDS, "proved"),
    ({"disturbance": [{"type": "sine", "omega": 1, "input": 1}]}, HOLDS, "proved"),
    ({"limiter": {"bound": 30}}, HOLDS, "holds"),
    ({"limiter": {"bound": "1 + abs(x1) + abs(x2) + abs(x1*x2) + abs(x1)^3"}}, HOLDS, "holds"),
    ({"limiter": {"type": "none"}}, NONE, "no limiter"),
    ({"limiter": {"type": "radial"}}, NONE, "radial"),
    ({"limiter": {"bound": 1}}, VOID, "bound"),
    ({"limiter": {"bound": 30}, "disturbance": [
        {"type": "pulse", "amplitude": 50, "start": 1.234, "end": 1.235, "input": 1}]},
     VOID, "bound"),
    ({"limiter": {"effectiveness": [2, 3]}}, VOID, "effectiveness"),
    ({"limiter": {"effectiveness": [0.1, 0.2]}}, VOID, "effectiveness"),
    (plant(x0=[3.9, 3.9]), VOID, "x0"),
    (plant(d=["0.1", 0]), VOID, "unmatched"),
    ({"disturbance": [{"type": "step", "state": 1}]}, VOID, "unmatched"),
    ({"actuator": {"limit": 100}}, HOLDS, "proved"),
    ({"actuator": {"range": [-30, 100]}}, VOID, "position limit"),
    ({"limiter": {"type": "reference"}}, NONE, "only the reference"),
    (plant(f="1/(x1 - 1.1)"), VOID, "not finite"),
    ({"actuator": {"numerator": 100, "denominator": [1, 100]}}, VOID, "actuator"),
], ids=str)
def test_the_verdict_and_its_reason(mrac, sections, verdict, word):
    scenario = rocking(2, **sections)
    assert mrac.run(scenario)["guarantee"] == verdict
    assert word in mrac("check", scenario).stdout


def test_a_draw_that_breaks_the_certificate_voids_the_guarantee(mrac):
    scenario = rocking(0.1, parameters={"drift": {"uniform": [-3, 3]}},
                       **plant(A=[["drift", 1], [0, 0]]))
    case, = mrac.results("batch", scenario, "--seeds", 20, "--save", "all")
    S, B = case["limiter/S"], np.array([[0], [1]])
    kappa0 = Design(scenario).limiter_rates()[1]
    closed = [np.array([[drift, 1], [-4, -2.8]]) - kappa0 * B @ B.T @ S
              for drift in case["parameters/drift"]]
    alpha = np.array([-linalg.eigh(A.T @ S + S @ A, S)[0].max() for A in closed])
    sound = alpha > 0.622 * case["limiter/delta"]
    assert 0 < sound.sum() < 20
    assert case["guarantee"].tolist() == np.where(sound, HOLDS, VOID).tolist()


@pytest.mark.parametrize("scenario", [
    rocking(command=[{"type": "sine", "amplitude": 5, "omega": 1.9}]),
    rocking(command=[{"type": "step", "amplitude": 9}], limiter={"band": 0.3}),
    dense(7, 3, amplitude=8)], ids=["sine", "wide band", "two inputs"])
def test_the_clear_radius_is_the_least_that_clears_the_reference(mrac, scenario):
    radius = float(mrac.run(scenario, "--set", "simulation.sample=1")["clear_radius"])
    assert radius > scenario["domain"]["radius"]
    cleared = mrac.run(scenario, "--set", f"domain.radius={1.001 * radius}",
                       "--set", "simulation.sample=0.005")
    assert cleared["clear_radius"] == 0
    path = cleared["signals/x_ref"]
    reach = np.sqrt(np.sum(path @ cleared["limiter/S"] * path, axis=1).max())
    assert reach == pytest.approx(1 - scenario.get("limiter", {}).get("band", 0.1), rel=0.01)
