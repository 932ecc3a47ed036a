"""adaptation.initial from an earlier results file."""

import re

import numpy as np
import pytest
import yaml

from approx_tools import rms


@pytest.fixture
def loop(wing_rock):
    wing_rock["features"] = {"bias": {}, "rbf": {"centres": 5}, "network": {"width": 20}}
    wing_rock["simulation"] = {"duration": 3, "sample": 0.1}
    return wing_rock


def starting(loop, source):
    return {**loop, "adaptation": {**loop["adaptation"], "initial": source}}


def test_a_run_starts_where_the_chosen_one_ended_on_its_network(mrac, loop):
    mrac("batch", loop, "--seeds", "7:10", "--sweep", "adaptation.gain=5,50", "--save", "all",
         "-o", "old.h5")
    old = mrac.read("old.h5")[1].row(1)
    for case in 1, "adaptation.gain=50":
        run = mrac.run(starting(loop, {"file": "old.h5", "case": case, "seed": 8}), "--seed", 99,
                       "--save", "weights")
        assert np.array_equal(run["signals/theta"][0], old["theta"])
        assert np.array_equal(run["network/weights"], old["network/weights"])


def test_the_file_is_found_beside_the_scenario_and_not_needed_again(mrac, loop):
    (mrac.folder / "sub").mkdir()
    mrac("run", loop, "--seed", 2 ** 64 - 1, "-o", "sub/old.results")
    first, = mrac.results("run", mrac.write(starting(loop, "old.results"), "sub/next.yaml"))
    (mrac.folder / "sub" / "old.results").unlink()
    stored = yaml.safe_load(first.attrs["scenario"])["features"]
    assert stored["rbf"]["seed"] == stored["network"]["seed"] == 2 ** 64 - 1
    assert np.array_equal(mrac.run(first.attrs["scenario"])["signals/x"], first["signals/x"][0])


def test_weights_pass_through_a_chain_of_runs(mrac, loop):
    mrac("run", loop, "--seed", 4, "-o", "a.h5")
    mrac("run", starting(loop, "a.h5"), "--seed", 5, "-o", "b.h5")
    weights = mrac.run(starting(loop, "b.h5"))["network/weights"]
    assert np.array_equal(weights, mrac.read("a.h5")[0]["network/weights"][0])


def test_fitted_weights_cancel_f_without_any_adaptation(mrac, wing_rock):
    wing_rock["plant"].update(A=np.zeros((2, 2)), B=np.eye(2), f=["sin(x2)", "0.8 + x1*x2/4"])
    wing_rock["adaptation"] = {"gain": 0}
    wing_rock["features"]["network"]["width"] = 100
    wing_rock["simulation"]["duration"] = 10
    warm = starting(wing_rock, "fit.h5")
    mrac("approx", warm, "--seed", 3, "--save", "all", "-o", "fit.h5")
    run = mrac.run(warm)
    miss = np.linalg.norm(run["signals/f"] - run["signals/f_hat"], axis=1)
    assert miss.max() <= mrac.read("fit.h5")[0]["metrics/sup_error"][0]
    assert rms(run["signals/e"]) < 0.01 * rms(mrac.run(wing_rock)["signals/e"])


def test_a_fit_says_how_to_get_within_the_projection(mrac, wing_rock):
    wing_rock["features"]["network"]["width"] = 64
    words = "approx", wing_rock, "--save", "all", "-o", "fit.h5", "--force"
    assert "approx.within_projection=true" in mrac(*words).stdout
    assert "projection.bound" in mrac.refusal("run", starting(wing_rock, "fit.h5"))
    mrac(*words, "--set", "approx.within_projection=true")
    warm, cold = mrac.run(starting(wing_rock, "fit.h5")), mrac.run(wing_rock)
    assert warm["metrics/max_error"] < cold["metrics/max_error"]


@pytest.mark.parametrize("setting, cause", [
    ("features.network.width=21", r"network \(21\) here and .*network \(20\) there"),
    ("features.bias=null", "the features are rbf"),
    ("features.network.activation=relu", "activation is relu here and not given there"),
    ("features.network.sharpness=3.001", "sharpness is 3.001 here"),
    ("features.network.seed=1", "seed is 1 here"),
    ("features.rbf.spread=0.3", "features.rbf gives other values.*spread"),
    ("domain.radius=5", "the domain reaches x1 = 5 here and 4 there"),
    ("domain.scale=[1, 2]", "the domain reaches x2 = 8 here"),
    ("plant={A: [0 0; 0 0], B: [1 0; 0 1]}", "for 1 inputs, and the plant has 2"),
    ("adaptation.initial=lost.h5", "lost.h5"),
    ("adaptation.initial={file: scenario.yaml}", "scenario.yaml"),
    ("adaptation.initial={file: old.h5, seed: 3}", "choose a seed"),
    ("adaptation.initial={file: old.h5, case: 1}", "choose a case"),
    ("adaptation.initial={fiel: old.h5}", "unknown key.*file"),
])
def test_weights_for_other_features_are_refused(mrac, loop, setting, cause):
    mrac("run", loop, "-o", "old.h5")
    message = mrac.refusal("run", starting(loop, "old.h5"), "--set", setting)
    assert "adaptation.initial" in message and re.search(cause, message)


@pytest.mark.parametrize("words, cause", [
    (["run", "--save", "error"], "--save all"),
    (["batch", "--seeds", 2, "--save", "all"], "choose a seed"),
    (["approx", "--widths", "10,20", "--save", "all"], "choose a case"),
    (["approx", "--method", "jones", "--save", "all"], "use the method fit"),
    (["run", "--set", "plant.f=99*x1^9", "--set", "limiter.type=none"], "diverged"),
])
def test_a_source_without_one_usable_run_is_refused(mrac, loop, words, cause):
    mrac(words[0], loop, *words[1:], "-o", "old.h5")
    assert cause in mrac.refusal("run", starting(loop, "old.h5"))
