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
