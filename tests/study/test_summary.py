"""What a summary says beside its statistics, so that they are not misread."""

import numpy as np
import pytest


def test_one_state_can_rank_the_runs(mrac, brief):
    brief["simulation"] = {"duration": 0.01, "sample": 0.01}
    case, = mrac.results("batch", brief, "--seeds", 2100, "--metric", "rms_state_error_2")
    errors = case["metrics/rms_state_error"]
    for state, words in ((1, []), (0, ["--metric", "rms_state_error_1"])):
        summary, = mrac.json("summary", "results.h5", *words)["cases"]
        assert summary["median"] == pytest.approx(np.median(errors[:, state]), rel=1e-14, abs=0)
        assert summary["worst_seeds"][0] == errors[:, state].argmax()


@pytest.mark.parametrize("ending", ["", "_0", "_3", "_1x", "_" + "9" * 30])
def test_a_state_that_is_not_there_is_refused(mrac, brief, ending):
    message = mrac.refusal("batch", brief, "--seeds", 1, "--metric", "rms_state_error" + ending)
    assert "rms_state_error_1 to _2" in message


def test_a_run_gives_the_error_of_each_state(mrac, brief):
    brief["plant"]["states"] = ["roll", "rate"]
    roll, rate = mrac.run(brief)["metrics/rms_state_error"]
    assert f"roll {roll:.4g}, rate {rate:.4g}" in mrac("summary", "results.h5").stdout


def test_a_study_of_one_repeated_run_says_so(mrac, brief):
    def warnings(*words):
        return " ".join(mrac.json(*words, brief, "--seeds", 3)["warnings"])
    assert warnings("batch") == ""
    brief["parameters"]["lam"] = 1
    assert warnings("compare", "--activations", "tanh") == ""
    assert "same run in 1 of 2" in warnings("batch", "--sweep", "features.network.seed=null,1")
    brief["features"]["network"]["seed"] = 1
    assert "same run, so" in warnings("compare", "--activations", "tanh")
    assert "Every seed gave the same run" in mrac("batch", brief, "--seeds", 3).stdout


def test_runs_that_all_diverge_are_still_told_apart(mrac, risky):
    risky["parameters"]["start"] = {"uniform": [2, 3]}
    assert mrac.json("batch", risky, "--seeds", 3)["warnings"] == []
    risky["parameters"]["start"] = 2
    assert len(mrac.json("batch", risky, "--seeds", 3)["warnings"]) == 1


def test_a_norm_over_unlike_states_is_pointed_out(mrac, brief):
    brief["domain"]["scale"] = [1, 100]
    warning, = mrac.json("batch", brief, "--seeds", 2, "-o", "a.h5")["warnings"]
    assert "--metric rms_state_error_1" in warning
    assert mrac.json("summary", "a.h5", "--metric", "rms_state_error_1")["warnings"] == []


def test_a_sweep_ends_with_its_medians_side_by_side(mrac, brief):
    cases = mrac.results("batch", brief, "--seeds", 3, "--sweep", "adaptation.gain=1,100")
    rows = [line.split() for line in mrac("summary", "results.h5").stdout.splitlines()[-4:-2]]
    assert [(row[1], row[-1]) for row in rows] == [
        (f"{np.median(case['metrics/rms_error']):.4g}", case.attrs["label"]) for case in cases]


def test_a_sweep_of_an_unused_key_is_pointed_out(mrac, brief):
    words = ["--seeds", 2, "--sweep", "adaptation.gain=1,100"]
    assert mrac.json("batch", brief, *words)["warnings"] == []
    brief["features"]["network"]["gain"] = 5
    assert "changed no median" in mrac.json("batch", brief, *words)["warnings"][0]


def test_a_comparison_that_tunes_the_task_is_pointed_out(mrac, brief):
    words = ["compare", brief, "--activations", "tanh", "--seeds", 4, "--sweep"]
    assert mrac.json(*words, "adaptation.gain=1,100")["warnings"] == []
    assert "easiest" in mrac.json(*words, "command.0.omega=1,2")["warnings"][0]
    assert "easiest" in mrac.json(*words, "Command.0.omega=1,2")["warnings"][0]
