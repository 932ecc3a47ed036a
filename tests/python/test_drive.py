"""mrac.run, batch, compare and approx."""

import gc
import os
from pathlib import Path

import numpy as np
import pytest
from driving import package_finds_the_command  # noqa: F401
from scipy import signal

import mrac as package

# dx/dt = -2 x + 2 r from rest.
LAG = {"plant": {"A": -2, "B": 2}, "reference": {"A": -2, "B": 2},
       "command": [{"type": "constant", "amplitude": 1}], "simulation": {"duration": 1}}


def system(A, B, **options):
    return signal.StateSpace(A, B, np.eye(len(A)), np.zeros(np.shape(B)), **options)


def test_a_dict_runs_to_the_closed_form():
    case = package.run(LAG)[0]
    np.testing.assert_allclose(case.signals["x"][0, :, 0], 1 - np.exp(-2 * case.time), atol=1e-6)


def test_arrays_and_state_space_models_equal_the_file(mrac, brief):
    expected = mrac.run(brief, "--seed", 3)["signals/x"]
    path = mrac.write(brief, "-odd name é.yaml").name
    plant, reference = brief["plant"], brief["reference"]
    rich = {**brief, "name": "aile 🛩", "reference": system(reference["A"], reference["B"]),
            "plant": {"model": system(plant["A"], plant["B"]), "f": tuple(plant["f"]),
                      "x0": np.array(plant["x0"]), "effectiveness": "lam"},
            "domain": {"radius": np.float32(4)}}
    for scenario in (path, Path(path), rich):
        case = package.run(scenario, seed=np.int64(3))[0]
        np.testing.assert_array_equal(case.signals["x"][0], expected)
    assert case.name == "aile 🛩"


def test_a_discrete_model_is_refused():
    with pytest.raises(package.InputError, match="discrete"):
        package.run({**LAG, "plant": system([[0.5]], [[1]], dt=0.1)})


def test_a_table_is_found_in_the_current_folder():
    Path("ramp.csv").write_text("0,0\n1,3\n")
    table = [{"type": "table", "file": "ramp.csv"}]
    for results in package.run({**LAG, "command": table}), package.run(LAG, set={"command": table}):
        np.testing.assert_allclose(results[0].signals["r"][0, :, 0], 3 * results[0].time)


def test_a_batch_equals_the_command(mrac, brief):
    expected = mrac.results("batch", brief, "--seeds", "2:5", "--set", "adaptation.hedge=true",
                            "--sweep", "features.network.activation=relu,cos",
                            "--sweep", "plant.x0=[1, 0],[0, 1]")
    results = package.batch(brief, range(2, 5), set={"adaptation.hedge": True}, jobs=2, sweep={
        "features.network.activation": ["relu", "cos"], "plant.x0": np.eye(2, dtype=int)})
    for case, arrays in zip(results, expected, strict=True):
        assert case.label == arrays.attrs["label"]
        np.testing.assert_array_equal(case.signals["e"], arrays["signals/e"])


def test_compare_and_approx_give_their_summaries(mrac, brief, root):
    expected = mrac.json("compare", brief, "--activations", "tanh,relu", "--seeds", 6)
    results = package.compare(brief, ["tanh", "relu"], 6)
    assert results.summary()["pairs"] == expected["pairs"]
    assert results.summary("max_error")["metric"] == "max_error"
    fits = package.approx(root / "scenarios/approx_smooth.yaml", widths=[4, 8])
    assert [case["width"] for case in fits] == [4, 8]


@pytest.mark.parametrize("change, options, message", [
    ({"simulation": {"durration": 1}}, {}, r"^simulation\.durration: unknown key.*duration"),
    ({"plant": {"A": np.nan, "B": 1}}, {}, r"^plant\.A"),
    ({"plant": {"A": 1j, "B": 1}}, {}, "complex"),
    ({}, {"sead": 1}, "--sead"),
    ({}, {"set": "a=1"}, "must be a dict"),
    ({}, {"resume": True}, "output"),
])
def test_bad_input_raises_the_message(change, options, message):
    with pytest.raises(package.InputError, match=message):
        package.run({**LAG, **change}, **options)


def test_nothing_is_overwritten_without_force():
    Path("kept.h5").write_text("mine")
    with pytest.raises(package.InputError, match="exists"):
        package.run(LAG, output="kept.h5")
    assert Path("kept.h5").read_text() == "mine"


def test_divergence_is_a_result_and_failure_is_not(risky):
    assert set(package.batch(risky, 12)[0].status) == {"ok", "diverged"}
    failing = {**LAG, "plant": {"A": -2, "B": 2, "f": "sqrt(0.5 - t)"}}
    with pytest.raises(package.RunFailed, match=r"plant\.f") as caught:
        package.run(failing)
    assert list(caught.value.results[0].status) == ["failed"]
    with pytest.warns(RuntimeWarning):
        assert list(package.batch(failing, 2)[0].status) == ["failed"] * 2


def test_a_temporary_file_lives_as_long_as_its_cases():
    results = package.run(LAG)
    case, path = results[0], results.path
    del results
    gc.collect()
    assert case.time[-1] == 1
    del case
    gc.collect()
    assert not os.path.exists(path) and not os.listdir()


def test_a_missing_command_is_explained(monkeypatch):
    monkeypatch.setenv("MRAC_COMMAND", "/nowhere/mrac")
    with pytest.raises(package.Error, match="MRAC_COMMAND"):
        package.run(LAG)
