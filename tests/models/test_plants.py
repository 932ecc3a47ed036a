"""The built-in plants, and the known answers that they must give."""
import numpy as np
import pytest
import yaml

from reference.compare import DIVERGED, agree, misfit
from reference.plant import MODELS


def regulated(model, **plant):
    n = len(MODELS[model]["A"])
    return {"plant": {"model": model, "x0": np.linspace(0.4, -0.3, n).tolist(), **plant},
            "reference": {"lqr": {"Q": 1}, "B": MODELS[model].get("Bc", [0] * n)},
            "command": [{"type": "step", "amplitude": 0.1}],
            "simulation": {"duration": 1, "sample": 0.05}}


@pytest.mark.parametrize("model", MODELS)
def test_each_model_is_its_published_equations(mrac, model):
    run, exact = agree(mrac, regulated(model))
    assert misfit(run["design/Ar"], exact.loop.design.Ar) < 1e-9
    assert run["signals/f"] == pytest.approx(exact.signals["f"], rel=1e-5, abs=1e-5)


def test_every_model_has_published_equations_here(root):
    files = (root / "models" / "plants").glob("*.yaml")
    assert {path.stem for path in files if "equations:" not in path.read_text()} == {*MODELS}


@pytest.mark.parametrize("model, parameters, written_out", [
    ("wing_rock", dict(trim=1, stiffness=2, damping=-3, angle_damping=4, rate_damping=5, cubic=6,
                       effectiveness=0.5),
     {"f": "1 + 2*phi - 3*p + 4*abs(phi)*p + 5*abs(p)*p + 6*phi^3", "effectiveness": 0.5}),
    ("delta_wing", dict(stiffness=1, damping=2, angle_damping=3, rate_damping=4, cubic=-5,
                        effectiveness=2),
     {"A": [[0, 1], [1, 2]], "f": "(3*abs(phi)*p + 4*abs(p)*p - 5*phi^3)/2", "effectiveness": 2}),
    ("short_period", dict(Z_alpha=-1, Z_elevator=-0.1, M_alpha=-3, M_q=-4, M_elevator=-5, k_alpha=6,
                          k_q=0.7, bump=0.8, bump_centre=0.1, bump_width=0.2, effectiveness=0.9),
     {"A": [[0, 1, 0], [0, -1, 1], [0, -3, -4]], "B": [0, -0.1, -5], "effectiveness": 0.9,
      "f": "6*alpha + 0.7*q + 0.8*exp(-((alpha - 0.1)/0.2)^2/2)"}),
    ("lateral_aircraft", dict(Y_phi=1, Y_beta=2, Y_rudder=3, L_beta=4, L_p=5, L_r=6, L_aileron=7,
                              L_rudder=8, N_beta=9, N_p=10, N_r=11, N_aileron=12, N_rudder=-13,
                              aileron=0.8, rudder=0.9),
     {"A": [[0, 0, 1, 0], [1, 2, 0, -1], [0, 4, 5, 6], [0, 9, 10, 11]],
      "B": [[0, 0], [0, 3], [7, 8], [12, -13]], "effectiveness": [0.8, 0.9]}),
    ("helicopter", dict(M_q=1, M_cyclic=2, effectiveness=3, friction=0.4, steepness=5),
     {"A": 1, "B": 2, "effectiveness": 3, "f": "0.4*tanh(5*q)"})])
def test_each_parameter_goes_where_its_help_says(mrac, model, parameters, written_out):
    by_name = mrac.run(regulated(model, parameters=parameters))
    inline = mrac.run(regulated(model, **written_out))
    assert misfit(by_name["signals/x"], inline["signals/x"]) < 1e-6


@pytest.fixture
def shipped(root):
    return lambda name: yaml.safe_load((root / "scenarios" / f"{name}.yaml").read_text())


@pytest.mark.parametrize("name, controller, answers", [
    ("lekang_lamperski", None,
     {"P": [5.625, 0.125, 0.125, 1.28125], "Kx": [-2.66667, -6.66667], "Kr": [5.33333]}),
    ("delta_wing", {"effectiveness": 0.75},
     {"P": [1.414286, 0.5, 0.5, 0.714286], "Kx": [-1.309333, -1.886667], "Kr": [1.333333]}),
    ("helicopter", None, {"Kx": [0.509774], "Kr": [-0.601504]})])
def test_known_gains(mrac, shipped, name, controller, answers):
    scenario = shipped(name)
    scenario["simulation"] = {"duration": 0.1}
    if controller:
        scenario["controller"] = controller
    run = mrac.run(scenario)
    for key, value in answers.items():
        assert run["design/" + key].ravel() == pytest.approx(value, rel=2e-6)


def test_rohrs_known_trajectory(mrac, shipped):
    run = mrac.run(shipped("rohrs"), "--save", "weights")
    gains = np.array([-0.65, 1.14]) - run["signals/theta"][:, :, 0]
    assert run["time"][[1000, 2000]] == pytest.approx([10, 20])
    assert gains[1000] == pytest.approx([-1.699451, 3.768532], rel=1e-5)
    assert gains[2000] == pytest.approx([-12.63937, 14.59251], rel=1e-5)
    assert run["status"] == DIVERGED
    escaped = mrac.run(shipped("rohrs"), "--set", "simulation.escape=10")
    assert escaped["metrics/end_time"] == pytest.approx(20.69, abs=0.01)
