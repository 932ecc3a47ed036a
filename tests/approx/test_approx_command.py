"""mrac approx as a command: cases, summaries, repeatability and refusals."""

import re

import h5py
import numpy as np
import pytest

from approx_tools import Cosines, rms, slope, study

METHODS = ["fit", "barron", "mollified", "jones", "interpolate", "path_norm"]


def small(method):
    return study("sin(2*x1)", 1, method=method, test_points=100, points=200, steps=20, samples=20,
                 base_width=10)


@pytest.mark.parametrize("method", METHODS)
def test_the_bits_depend_on_neither_threads_nor_save_and_the_scenario_reruns(mrac, method):
    words = "approx", small(method), "--widths", "9,70", "--seeds", 4
    one = mrac.results(*words, "-j", 1, "--save", "all")
    three = mrac.results(*words, "-j", 3, "--save", "all")
    assert [case.bits() for case in one] == [case.bits() for case in three]
    lean = mrac.results(*words)[1]
    assert "theta" not in lean and lean.bits().items() <= one[1].bits().items()
    again, = mrac.results("approx", one[1].attrs["scenario"], "--seed", 3, "--save", "all")
    assert np.array_equal(again["theta"][0], one[1]["theta"][3])


def test_the_summary_gives_the_spread_the_rate_and_the_bound(mrac):
    words = ("approx", Cosines(2).scenario(method="barron", test_points=200), "--activations",
             "step,relu", "--widths", "10,40,90", "--seeds", 9, "-o", "out.h5", "--force")
    text, summary = mrac(*words).stdout, mrac.json(*words)
    cases = mrac.read("out.h5")
    assert (text, summary) == (mrac("summary", "out.h5").stdout, mrac.json("summary", "out.h5"))
    assert [series["label"] for series in summary["series"]] == ["step", "relu"]
    for series in summary["series"]:
        errors = [cases[i]["metrics/l2_error"] for i in series["cases"]]
        rate = slope([10, 40, 90], rms(errors, 1))
        assert series["rates"]["l2_error"] == pytest.approx(rate)
        assert f"l2_error ~ width^{rate:.2f}" in text
    for case in cases:
        low, median, high = np.quantile(case["metrics/l2_error"], [0.05, 0.5, 0.95])
        row = (f"{case['width']:.0f} {median:.4g} {low:.3g} to {high:.3g} "
               f"{rms(case['metrics/l2_error']):.4g} {case['metrics/bound'][0]:.4g}")
        assert row in " ".join(text.split())


def test_shards_merge_into_the_whole_study(mrac):
    words = "approx", small("fit"), "--widths", "5,9", "--seeds", 4
    for shard in 0, 1:
        mrac(*words, "--shard", f"{shard}/2", "-o", f"{shard}.h5")
    mrac("merge", "0.h5", "1.h5", "-o", "both.h5")
    assert [c.bits() for c in mrac.read("both.h5")] == [c.bits() for c in mrac.results(*words)]


def test_an_unfinished_file_is_summarised_and_resumed(mrac):
    words = "approx", small("barron"), "--widths", "5,9", "--seeds", 3, "-o", "out.h5"
    mrac(*words)
    whole = mrac.read("out.h5")
    with h5py.File(mrac.folder / "out.h5", "r+") as file:
        file["cases/0/status"][2] = 0
        file["cases/1/status"][:] = 0
    assert "4 of 6 runs are pending" in mrac("summary", "out.h5").stdout
    first = mrac.json("summary", "out.h5")["cases"][0]["metrics"]["l2_error"]
    assert first["rms"] == pytest.approx(rms(whole[0]["metrics/l2_error"][:2]))
    mrac(*words, "--resume")
    assert [case.bits() for case in mrac.read("out.h5")] == [case.bits() for case in whole]


@pytest.mark.parametrize("method", METHODS)
def test_a_target_of_zero_has_no_error(mrac, method):
    case, = mrac.results("approx", {**small(method), "target": "0*x1"}, "--widths", 5)
    assert case["status"][0] == 1 and case["metrics/sup_error"][0] == 0


def test_a_target_in_time_is_taken_at_the_given_moment(mrac):
    scenario = {**study("t*x1", 1, time=2.5), "features": {"state": {}}}
    assert mrac.results("approx", scenario, "--save", "all")[0]["theta"] == pytest.approx(2.5)


@pytest.mark.parametrize("scenario, words, cause", [
    (small("mollified"), ["--activations", "tanh,step"], "step is not covered.*Lipschitz"),
    (small("mollified"), ["--activations", "sign"], "sign is not covered"),
    (small("mollified"), ["--set", "approx.confidence=1"], "must be below 1"),
    (small("barron"), ["--activations", "cos"], "cos is not covered.*jones"),
    (small("jones"), ["--activations", "tanh"], "jones is for cos alone"),
    (small("path_norm"), ["--widths", 10001], "at most 10000"),
    (small("fit"), ["--widths", 10001], "at most 10000"),
    (small("fit"), ["--samples", 10], "--samples is for"),
    (small("fit"), ["--set", "approx.bounded=true"], "affine shift"),
    (small("fit"), ["--set", "approx.bounded=true", "--set", "approx.regularisation=1"],
     "does not combine with regularisation"),
    (study("1e-200*sin(x1)", 1), [], "less than 1e-100"),
    (small("fit"), ["--set", "approx.within_projection=true"], "needs adaptation.projection"),
    (small("fit"), ["--set", "approx.metod=fit"], "unknown key.*method"),
    (small("fit"), ["--set", "domain=null"], "domain: is missing"),
    (small("fit"), ["--set", "dimension=null"], "dimension: is missing"),
    (small("fit"), ["--set", "target=null"], "target: is missing"),
    (study("x1*x2", 2, method="interpolate"), [], "one dimension, and this target has 2"),
    (study("x1*x6", 6, method="barron"), [], "at most 3 dimensions, not 6"),
    ({**small("jones"), "approx": {"base": {"weights": 1, "biases": 0, "coefficients": 1}}},
     ["--set", "target=null", "--method", "jones"], "approx.base cannot serve"),
    (study("log(x1)", 1), [], "no finite value.*x = "),
    (study("sqrt(1 - x1^2)", 1, method="jones"), [], "finite out to 1.1"),
    (study("t*x1", 1), [], "depends on t.*approx.time"),
    (study(["x1", "x2"], 2, method="jones"), [], "has 2 entries.*approx.input"),
    (study([{"omega": [1, 2, 3]}], 2), [], "target.0.omega"),
    (study("x1", 100, test_points=10 ** 6), [], "pass the limit"),
])
def test_what_does_not_apply_says_why(mrac, scenario, words, cause):
    assert re.search(cause, mrac.refusal("approx", scenario, *words))


def test_run_points_a_target_to_approx(mrac):
    assert "mrac approx" in mrac.refusal("run", small("fit"))


def test_a_closed_loop_ignores_the_section_approx(mrac, brief):
    plain = mrac.run(brief)["signals/x"]
    assert np.array_equal(mrac.run({**brief, "approx": {"method": "jones"}})["signals/x"], plain)


def test_the_examples_do_what_their_comments_say(mrac, root):
    def rates(name, *words):
        summary = mrac.json("approx", root / "scenarios" / f"approx_{name}.yaml", *words)
        return [series["rates"]["l2_error"] for series in summary["series"]]

    tanh, relu, step = rates("smooth", "--activations", "tanh,relu,step", "--seeds", 2)
    assert tanh < -3 < relu < step < 0
    for words in ["--activations", "sign,relu"], ["--method", "jones"]:
        assert np.array(rates("cosines", "--seeds", 20, *words)) == pytest.approx(-0.5, abs=0.15)
