"""The baselines of a law that defines u, against the closed form of its fixed part."""

import numpy as np
import pytest

FIXED = "w(0) = zeros(N, 1)\nu = -k*x - w'*Phi\n"


def plant_under(adaptation):
    """Without adaptation, u = -k x leaves x = (1 - exp(-(1 + k) t)) / (1 + k)."""
    return {"plant": {"A": -1, "B": 1, "f": 1}, "reference": {"A": -1}, "domain": {"radius": 9},
            "limiter": {"type": "none"}, "features": {"network": {"width": 4}},
            "adaptation": adaptation, "metrics": {"left": "abs(final(x1))"},
            "simulation": {"duration": 20}}


def own_law(rate, **keys):
    equations = f"{FIXED}dw/dt = {rate}*Phi*x"
    return plant_under({"equations": equations, "parameters": {"k": 4}, **keys})


def compared(mrac, scenario, *options):
    summary = mrac.json("compare", scenario, "--metric", "left", "--seeds", 2, "-o", "a.h5",
                        "--force", *options)
    return {case["contender"]: case["median"] for case in summary["cases"]}, summary


@pytest.mark.parametrize("rate, keys", [("gain", {"gain": 9}), ("learning*9", {}),
                                        ("Gamma", {"gain": 9})])
def test_no_adaptation_is_the_law_with_its_adaptation_off(mrac, rate, keys):
    scenario = own_law(rate, **keys)
    if rate == "Gamma":
        scenario["features"]["network"]["gain"] = 20
    scenario["contenders"] = {"as it is": {}, "standard": {"adaptation": {"law": "standard",
                                                                          "gain": 1}}}
    for options in ["--activations", "tanh"], []:
        left, _ = compared(mrac, scenario, *options)
        assert left["no adaptation"] == pytest.approx(1 / 5) and left["bias only"] < 1e-6


def test_laws_that_all_define_u_take_the_first_as_their_baseline(mrac):
    for name, k in ("a.yaml", 4), ("b.yaml", 9):
        mrac.write({"equations": f"{FIXED}dw/dt = gain*Phi*x", "parameters": {"k": k}}, name)
    scenario = plant_under({"gain": 9})
    assert compared(mrac, scenario, "--laws", "b.yaml,a.yaml")[0]["no adaptation"] == pytest.approx(
        1 / 10)
    assert compared(mrac, scenario, "--laws", "a.yaml,gradient")[0]["no adaptation"] == (
        pytest.approx(1))


def test_the_fixed_part_is_tuned_too(mrac):
    left, _ = compared(mrac, own_law("gain", gain=9), "--activations", "tanh",
                       "--sweep", "adaptation.parameters.k=4,9")
    assert left["no adaptation"] == pytest.approx(1 / 10)


def test_l1_without_adaptation_keeps_its_filter(mrac):
    """The step passes 3/(s + 3) and then 1/(s + 1)."""
    scenario = plant_under({"law": "l1", "gain": 10, "parameters": {"bandwidth": 3}})
    scenario.update(plant={"A": -1, "B": 1}, reference={"A": -1, "B": 1}, contenders={"l1": {}},
                    command={"type": "step"}, simulation={"duration": 1})
    left, _ = compared(mrac, scenario)
    assert left["no adaptation"] == pytest.approx(1 - 1.5 * np.exp(-1) + 0.5 * np.exp(-3))
    assert "bias only" in left


def test_an_output_of_the_law_leaves_out_only_the_baseline_that_lacks_it(mrac):
    scenario = {**plant_under({"law": "gradient"}), "outputs": {"weight": "law.Theta(1)"}}
    left, summary = compared(mrac, scenario, "--activations", "tanh")
    assert left.keys() == {"tanh", "bias only"}
    assert "a name of the law" in " ".join(summary["warnings"])


def test_a_baseline_that_cannot_be_made_is_left_out_with_the_reason(mrac):
    left, summary = compared(mrac, own_law("9"), "--activations", "tanh,relu")
    assert left.keys() == {"tanh", "relu", "bias only"}
    assert "`no adaptation` is left out" in " ".join(summary["warnings"])
    assert "neither `gain` nor `learning`" in " ".join(mrac("summary", "a.h5").stdout.split())
    sized = own_law("9")
    sized["adaptation"]["equations"] += "\nunused = Phi(4)"
    left, summary = compared(mrac, sized, "--activations", "tanh,relu")
    assert left.keys() == {"tanh", "relu"} and "baseline" not in summary["verdict"]
    assert "`bias only` is left out" in " ".join(summary["findings"])
    assert "nothing to be compared with" in mrac.refusal("compare", sized, "--activations", "tanh",
                                                         "--seeds", 2)


def test_a_plug_in_that_defines_u(mrac, compile_library):
    options = ["--plugin", compile_library("tests/study/own_control.c"), "--laws"]
    left, _ = compared(mrac, plant_under({"gain": 9}), *options, "heeding,deaf")
    assert left.keys() == {"heeding", "deaf", "no adaptation"}
    assert left["no adaptation"] == pytest.approx(1 / 5)
    left, summary = compared(mrac, plant_under({"gain": 9}), *options, "deaf,heeding")
    assert left.keys() == {"heeding", "deaf"} and "neither" in " ".join(summary["warnings"])
