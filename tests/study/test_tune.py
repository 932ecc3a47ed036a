"""mrac tune and compare --tune, against closed forms and grids."""

import os
import time

import h5py
import numpy as np
import pytest
from loops import exact_delay_margin, integral_loop


@pytest.fixture
def lagging(brief):
    """Behind a delay, both the gain and the sharpness have a best value inside their ranges."""
    brief.update(actuator={"delay": 0.05}, simulation={"duration": 6, "sample": 6},
                 limiter={"type": "none"})
    brief["tune"] = {"adaptation.gain": [3, 1000], "features.network.sharpness": [0.3, 30]}
    return brief


def chosen(summary, key, case=0):
    return summary["cases"][case]["chosen"][key]


@pytest.mark.slow
def test_it_matches_a_fine_grid_with_a_tenth_of_the_runs(mrac, lagging):
    sweeps = [f"{key}=" + ",".join(map(str, np.geomspace(*ends, count)))
              for (key, ends), count in zip(lagging["tune"].items(), (30, 20))]
    grid = mrac.json("batch", lagging, "--seeds", 1, "--save", "metrics", "--sweep", sweeps[0],
                     "--sweep", sweeps[1])
    case, = mrac.results("tune", lagging, "--seeds", 2)
    assert len(case["trials/metric"]) <= len(grid["cases"]) / 10
    assert case["metrics/rms_error"][0] < 1.02 * min(c["median"] or np.inf for c in grid["cases"])


def test_the_best_gain_is_the_one_with_the_required_delay_margin(mrac):
    """Against a constant f, the error falls as the gain rises."""
    scenario = {**integral_loop(1), "tune": {"adaptation.gain": [1, 300]}}
    scenario["plant"].update(f=1, x0=0)
    summary = mrac.json("tune", scenario, "--seeds", 2, "--trials", 30, "--delay-margin",
                        exact_delay_margin(40))
    assert chosen(summary, "adaptation.gain") == {"value": pytest.approx(40, rel=0.05),
                                                  "range": [1, 300], "edge": None}
    assert summary["cases"][0]["failed_with_delay"] == 0 and "edge" not in summary["verdict"]


def test_without_a_delay_margin_the_best_setting_is_still_stable(mrac):
    """Behind a hold, the pole is 1 - gain T. The run is too short for x to grow far beyond it."""
    scenario = {"plant": {"A": 0, "B": 1, "x0": 1}, "reference": {"A": -1},
                "parameters": {"k": 1}, "adaptation": {"equations": "u = -gain*x", "gain": "k"},
                "controller": {"period": 0.1}, "simulation": {"duration": 20},
                "metrics": {"slowness": "1/k"}, "tune": {"parameters.k": [1, 20.5]}}
    summary = mrac.json("tune", scenario, "--seeds", 2, "--trials", 30, "--metric", "slowness")
    assert 19 < chosen(summary, "parameters.k")["value"] < 20
    assert "that shows no instability" in summary["verdict"]
    scenario["tune"]["parameters.k"] = [20.1, 20.5]
    assert "None of" in mrac.json("tune", scenario, "--seeds", 2, "--trials", 4,
                                  status=3)["verdict"]


def test_a_search_that_was_killed_goes_on_from_its_trials(mrac, lagging):
    """Each score and each test adds 56 bytes to the journal. A second link keeps it to be read."""
    words = ["tune", mrac.write(lagging), "--seeds", 4, "--trials", 30, "-j", 1]
    expected = mrac.results(*words)[0].bits()
    journal = mrac.folder / ".t.h5.mrac-tried"
    with mrac.start(*words, "-o", "t.h5") as first:
        while first.poll() is None and (not journal.exists() or journal.stat().st_size < 5 * 56):
            time.sleep(0.001)
        first.kill()
    done = journal.read_bytes()
    journal.write_bytes(done + b"torn")
    os.link(journal, mrac.folder / "kept")
    mrac(*words, "-o", "t.h5", "--resume")
    assert mrac.read("t.h5")[0].bits() == expected and not journal.exists()
    kept = (mrac.folder / "kept").read_bytes()
    keys = [kept[i:i + 8] for i in range(0, len(kept), 56)]
    assert kept.startswith(done) and len(kept) > len(done) and len(set(keys)) == len(keys)


@pytest.mark.parametrize("load", [0.02, 4e5])
def test_a_default_range_widens_to_a_best_gain_beyond_either_end(mrac, load):
    """This law's estimate is its gain, so the best gain is the load."""
    scenario = {"plant": {"A": -1, "B": 1, "f": load}, "reference": {"A": -1},
                "adaptation": {"equations": "f_hat = gain"}, "simulation": {"duration": 1}}
    summary = mrac.json("tune", scenario, "--seeds", 2, "--trials", 30)
    gain = chosen(summary, "adaptation.gain")
    assert gain["value"] == pytest.approx(load, rel=0.05) and gain["edge"] is None
    assert gain["range"][0] < gain["value"] < gain["range"][1]
    assert summary["cases"][0]["trials"] <= 30


def test_a_range_that_is_given_never_widens(mrac):
    scenario = {**integral_loop(1, 10), "tune": {"adaptation.gain": [1, 1e4]}}
    scenario["plant"].update(f=1, x0=0)
    assert chosen(mrac.json("tune", scenario, "--seeds", 2, "--trials", 12), "adaptation.gain") == {
        "value": 1e4, "range": [1, 1e4], "edge": "high"}


def test_a_law_brings_its_own_range_of_gains(mrac, brief):
    law = {"gain_range": [2, 50], "equations": "f_hat = gain*e(1)"}
    mrac.write(law, "own.yaml")
    words = ["compare", brief, "--laws", "own.yaml,rls", "--seeds", 2, "--tune", "--trials", 1]
    own, rls, *_ = (case.attrs.get("search") for case in mrac.results(*words))
    assert "gain from 2 to 50" in own and "gain from 100 to 10000000000" in rls
    mrac.write({**law, "gain_range": [50, 2]}, "own.yaml")
    assert "gain_range: must be [low, high]" in mrac.refusal(*words)


def test_it_finds_a_narrow_window_between_a_requirement_and_the_delay(mrac):
    scenario = {**integral_loop("g", 300), "parameters": {"g": 1}, "requirements": {"up": "g > 36"},
                "tune": {"parameters.g": [1, 1000]}}
    scenario["plant"].update(f=1, x0=0)
    summary = mrac.json("tune", scenario, "--seeds", 2, "--delay-margin", exact_delay_margin(40))
    assert 36 < chosen(summary, "parameters.g")["value"] < 40


@pytest.fixture
def lag():
    """x follows a unit step as 1 - exp(-w t), and the control starts at w."""
    return {"parameters": {"w": 1}, "plant": {"A": 0, "B": 1}, "reference": {"A": "-w", "B": "w"},
            "command": {"type": "constant", "amplitude": 1}, "simulation": {"duration": 1},
            "metrics": {"left": "1 - final(x1)"}, "requirements": {"gentle": "max_control < 3"},
            "tune": {"parameters.w": [0.5, 4]}}


def test_requirements_bound_the_search(mrac, lag):
    summary = mrac.json("tune", lag, "--seeds", 2, "--metric", "left")
    assert 2.99 < chosen(summary, "parameters.w")["value"] <= 3
    lag["requirements"]["quick"] = "left < exp(-3.5)"
    summary = mrac.json("tune", lag, "--seeds", 2, "--metric", "left", status=3)
    assert summary["verdict"].startswith("None of") and not summary["cases"][0]["eligible"]


def test_allow_lets_a_share_of_the_seeds_fail(mrac, lag):
    lag["parameters"]["most"] = {"uniform": [1, 3]}
    lag["plant"]["f"] = "0*most"
    lag["requirements"]["gentle"] = "max_control < most"
    for allow, place in (0, 0), (0.2, 2):
        case, = mrac.results("tune", lag, "--metric", "left", "--allow", allow, status=None)
        assert float(case.attrs["values"][0]) == pytest.approx(
            np.sort(case["parameters/most"][::2])[place], rel=0.005)


def test_a_setting_that_is_refused_only_loses(mrac, lag):
    lag["tune"] = {"parameters": {"w": [-1, 2]}}
    case, = mrac.results("tune", lag, "--seeds", 2, "--metric", "left")
    assert np.array_equal(np.isnan(case["trials/metric"]), case["trials/settings"][:, 0] <= 0)
    assert np.isnan(case["trials/metric"]).any() and list(case.attrs["values"]) == ["2"]


def test_it_chooses_on_even_seeds_reports_on_odd_ones_and_keeps_its_trials(mrac, brief):
    summary = mrac.json("tune", brief, "--seeds", "3:11", "--trials", 12, "-o", "t.h5")
    case, = mrac.read("t.h5")
    errors, best = case["metrics/rms_error"], int(case["trials/best"])
    assert summary["cases"][0]["median"] == np.median(errors[0::2])
    assert case["trials/metric"][best] == np.median(errors[1::2])
    assert summary == mrac.json("summary", "t.h5")
    others = np.delete(np.arange(len(case["trials/metric"])), best)[::4]
    for values, metric in zip(case["trials/settings"][others], case["trials/metric"][others]):
        again, = mrac.results("batch", brief, "--seeds=3:11", "--set=simulation.tolerance=1e-6", *(
            f"--set={key}={value}" for key, value in zip(case.attrs["searched"], values)))
        assert np.median(again["metrics/rms_error"][1::2]) == metric


def test_a_width_stays_whole_and_a_wide_range_is_logarithmic(mrac, brief):
    brief["tune"] = {"features.network.width": [2, 12], "adaptation.gain": [1, 100]}
    case, = mrac.results("tune", brief, "--seeds", 2, "--trials", 20)
    widths, gains = case["trials/settings"].T
    assert (widths[0], gains[0]) == (7, 10) and np.isfinite(case["trials/metric"]).all()
    assert (widths == widths.round()).all() and (gains != gains.round()).any()


def test_an_ideal_loop_takes_the_top_gain_and_the_verdict_has_the_cure(mrac, brief):
    words = ["compare", brief, "--activations", "tanh,relu", "--seeds", 20]
    for way in ["--tune", "--trials", 30], ["--sweep", "adaptation.gain=1,10,100"]:
        summary = mrac.json(*words, *way)
        assert "adaptation.gain is at the top edge of its range for" in summary["verdict"]
        assert "--delay-margin" in summary["verdict"] and "untuned" not in summary["verdict"]
        for case in summary["cases"][:-1]:
            assert case["chosen"]["adaptation.gain"]["edge"] == "high"


def test_every_contender_gets_the_same_budget_and_its_own_keys(mrac, brief):
    cases = mrac.results("compare", brief, "--activations", "tanh,cos", "--seeds", 2, "--tune",
                         "--trials", 9)
    both = ["adaptation.gain", "features.network.sharpness"]
    assert [list(case.attrs.get("searched", [])) for case in cases] == [both, both, [], both[:1]]
    assert "gain from 1 to 10000; features.network.sharpness from 0.3 to 30" in \
        cases[0].attrs["search"]
    assert all("in 9 trials" in case.attrs["search"] for case in cases)
    assert all(len(case.get("trials/metric", [])) <= 9 for case in cases)


def test_threads_shards_and_resuming_give_the_same_bits(mrac, lagging):
    lagging["simulation"] = {"duration": 2, "sample": 1}
    words = ["compare", lagging, "--activations", "tanh", "--seeds", 8, "--tune", "--trials", 15,
             "--delay-margin", 0.05]
    expected = [case.bits() for case in mrac.results(*words, "-j", 1)]
    for shard in 0, 1:
        mrac(*words, "-j", 3 + 4 * shard, "--shard", f"{shard}/2", "-o", f"{shard}.h5")
    mrac("merge", "0.h5", "1.h5", "-o", "whole.h5")
    assert [case.bits() for case in mrac.read("whole.h5")] == expected
    with h5py.File(mrac.folder / "results.h5", "r+") as file:
        file["cases/0/status"][2:] = 0
        file["cases/0/metrics/rms_error"][2:] = np.nan
    for other, message in (("--trials", 16), "search"), (("--delay-margin", 0.06), "--delay"):
        changed = [*words]
        changed[words.index(other[0]) + 1] = other[1]
        assert f"different {message}" in mrac.refusal(*changed, "-o", "results.h5", "--resume")
    mrac(*words, "-o", "results.h5", "--resume")
    assert [case.bits() for case in mrac.read("results.h5")] == expected


@pytest.mark.parametrize("tune, options, message", [
    ({"adaptation.gian": [1, 2]}, [], "gain"),
    ({"adaptation.gain": [2, 1]}, [], "tune.adaptation.gain: the low end"),
    ({"adaptation.gain": 5}, [], "[low, high]"),
    ([1, 2], [], "map of ranges"),
    ({}, [], "nothing to tune"),
    ({"seed": [1, 9]}, [], "--seeds"),
    (None, ["--seeds", 1], "at least 2"),
    (None, ["--trials", 0], "--trials"),
    (None, ["--metric", "eror"], "no such metric"),
    (None, ["--delay-margin", "40ms"], "in seconds"),
    (None, ["--delay-margin", "-1"], "in seconds"),
])
def test_refusals(mrac, brief, tune, options, message):
    assert message in mrac.refusal("tune", {**brief, "tune": tune}, *options)
