"""Comparisons and summaries against SciPy, on files whose numbers the tests plant."""

import itertools

import h5py
import numpy as np
import pytest
import yaml
from scipy import stats


def plant(mrac, scores):
    """Gives results.h5 these errors [cases, seeds]: inf diverged, -inf failed, NaN pending."""
    with h5py.File(mrac.folder / "results.h5", "r+") as file:
        for index, row in enumerate(scores):
            case = file[f"cases/{index}"]
            case["metrics/rms_error"][...] = np.where(np.isfinite(row), row, np.nan)
            case["status"][...] = np.select([np.isnan(row), row == np.inf, row == -np.inf],
                                            [0, 2, 3], 1)
    return mrac.json("summary", "results.h5")


def compare(mrac, scenario, seeds, *options):
    return mrac.results("compare", scenario, "--activations", "tanh,relu", "--seeds", seeds,
                        "--save", "metrics", *options)


def finite(values):
    return pytest.approx([float(v) if np.isfinite(v) else None for v in values], abs=1e-12)


def median_interval(values):
    count = len(values)
    left_out = np.flatnonzero(stats.binom.cdf(np.arange(count), count, 0.5) <= 0.025)
    return np.sort(values)[[left_out[-1], -1 - left_out[-1]]] if len(left_out) else [np.inf] * 2


def signed_rank_p(differences):
    """SciPy's exact test ignores ties, so small samples go through all their signs."""
    kept = np.nan_to_num(differences[differences != 0], posinf=1e9, neginf=-1e9)
    if len(kept) > 50:
        return stats.wilcoxon(kept, method="approx").pvalue
    if len(set(abs(kept))) == len(kept):
        return stats.wilcoxon(kept, method="exact").pvalue
    ranks = np.sign(kept) * stats.rankdata(abs(kept))
    return stats.permutation_test([ranks], np.sum, permutation_type="samples", vectorized=True,
                                  n_resamples=np.inf).pvalue


@pytest.mark.parametrize("seeds, rough", [(5, False), (12, True), (30, False), (50, False),
                                          (51, False), (200, True)])
def test_statistics_match_scipy(mrac, brief, seeds, rough):
    labels = [case.attrs["label"] for case in compare(mrac, brief, seeds)]
    random = np.random.default_rng(seeds)
    planted = random.lognormal([[0], [0.2], [1.5], [0.5]], 1, (4, seeds))
    if rough:
        planted = np.round(planted * 4) / 4
        planted[random.random(planted.shape) < 0.15] = np.inf
        planted[1, 0] = -np.inf
    summary = plant(mrac, planted)
    scores = dict(zip(labels, abs(planted)))
    ranked = [case["label"] for case in summary["cases"]]
    assert (np.diff([np.median(scores[label]) for label in ranked]) >= 0).all()
    for case in summary["cases"]:
        values, row = scores[case["label"]], planted[case["case"]]
        assert [case["median"], *case["interval"]] == finite([np.median(values),
                                                              *median_interval(values)])
        assert case["runs"] == seeds
        for name, count in ("diverged", sum(row == np.inf)), ("failed", sum(row == -np.inf)):
            exact = stats.binomtest(count, seeds).proportion_ci(method="exact")
            assert case[name] == count
            assert case[f"{name}_interval"] == pytest.approx(tuple(exact), abs=1e-9)
    assert [(p["a"], p["b"]) for p in summary["pairs"]] == list(itertools.combinations(ranked, 2))
    order = sorted(pair["p"] for pair in summary["pairs"])
    for pair in summary["pairs"]:
        a, b = scores[pair["a"]], scores[pair["b"]]
        differences = np.subtract(a, b, out=np.zeros(seeds), where=a != b)
        assert [pair["difference"], *pair["interval"]] == finite([np.median(differences),
                                                                  *median_interval(differences)])
        assert pair["p"] == pytest.approx(signed_rank_p(differences), rel=1e-9)
        holm = min(1, max((6 - i) * p for i, p in enumerate(order) if p <= pair["p"]))
        assert pair["p_holm"] == pytest.approx(holm)
        assert (pair["better"] is None) == (holm > 0.05)


def test_a_batch_summary_matches_numpy(mrac, brief):
    case, = mrac.results("batch", brief, "--seeds", 41, "--set", "limiter.type=none", "--set",
                         "plant.x0=[5*lam, 0]")
    summary, = mrac.json("summary", "results.h5")["cases"]
    for name in "rms_error", "max_control", "max_radius":
        found = [summary["metrics"][name][key] for key in "q05 q25 median q75 q95 worst".split()]
        assert found == finite(np.quantile(case[f"metrics/{name}"], [.05, .25, .5, .75, .95, 1]))
    outside = int(sum(case["metrics/max_radius"] > 1))
    assert 0 < outside < 41 and summary["left_ball"] == outside
    exact = stats.binomtest(outside, 41).proportion_ci(method="exact")
    assert summary["left_ball_interval"] == pytest.approx(tuple(exact))


def test_diverged_runs_rank_worst_and_are_not_dropped(mrac, brief):
    compare(mrac, brief, 40)
    scores = np.arange(4)[:, None] + np.linspace(1, 1.1, 40)
    scores[0, :30] = np.inf
    summary = plant(mrac, scores)
    assert (summary["cases"][-1]["label"], summary["cases"][-1]["median"]) == ("tanh", None)
    assert summary["winner"] == "relu"
    assert plant(mrac, np.full((4, 40), np.inf))["winner"] is None


def test_equal_activations_tie(mrac, brief):
    """With alpha 1, elu and celu are one function."""
    summary = mrac.json("compare", brief, "--activations", "ELU, celu", "--seeds", 20, "-o", "c.h5")
    assert "celu" in next(case for case in summary["cases"] if case["label"] == "elu")["ties"]
    assert summary["winner"] not in ("elu", "celu")
    assert summary == mrac.json("summary", "c.h5")
    assert "this gain and sharpness only" in mrac("summary", "c.h5").stdout


def test_tuning_uses_the_even_seeds_and_the_report_the_odd(mrac, brief):
    cases = compare(mrac, brief, "1:21", "--sweep", "adaptation.gain=5,50", "--sweep",
                    "features.network.sharpness=1,2")
    assert [case.attrs["contender"] for case in cases] == (
        ["tanh"] * 4 + ["relu"] * 4 + ["no adaptation"] + ["bias only"] * 2)
    scores = np.random.default_rng(1).uniform(1, 2, (11, 20))
    odd, even = scores[:, 0::2], scores[:, 1::2]
    even[2], odd[2] = 0.1, 7  # the best where it is tuned, and the worst where it is reported
    summary = plant(mrac, scores)
    assert [case["median"] for case in summary["tuning"]] == finite(np.median(even, axis=1))
    for case in summary["cases"]:
        own = [i for i, c in enumerate(cases) if c.attrs["contender"] == case["contender"]]
        best = min(own, key=lambda i: np.median(even[i]))
        assert (case["label"], case["runs"]) == (cases[best].attrs["label"], 10)
        assert case["median"] == pytest.approx(np.median(odd[best]))
    assert summary["cases"][-1]["median"] == 7


def test_cases_that_do_not_differ_are_rarely_told_apart(mrac, brief):
    """Through the whole command, tuning included; test_statistics.c has the larger counts."""
    compare(mrac, brief, 40, "--sweep", "features.network.sharpness=1,2")
    random = np.random.default_rng(0)
    wrong = 0
    for _ in range(60):
        summary = plant(mrac, random.lognormal(size=(6, 40)) * random.lognormal(size=40))
        wrong += any(pair["better"] for pair in summary["pairs"])
    assert stats.binomtest(wrong, 60, 0.05, alternative="greater").pvalue > 0.05


def test_an_unfinished_comparison_uses_the_seeds_that_all_cases_have(mrac, brief):
    compare(mrac, brief, 10)
    scores = np.tile(np.arange(10.0), (4, 1))
    scores[1, 7:] = scores[2, :2] = np.nan
    summary = plant(mrac, scores)
    assert {(case["runs"], case["median"]) for case in summary["cases"]} == {(5, 4)}
    scores[3] = np.nan
    assert plant(mrac, scores)["verdict"].startswith("No verdict")
    assert "No verdict" in mrac("summary", "results.h5").stdout


def test_baselines(mrac, brief):
    brief["features"]["network"]["gain"] = 7
    *_, none, bias = compare(mrac, brief, 2)
    assert none.attrs["baseline"] and bias.attrs["baseline"]
    for case, features in (none, "null"), (bias, "{bias: {gain: 7}}"):
        alone, = mrac.results("batch", brief, "--seeds", 2, "--save", "metrics", "--set",
                              f"features={features}")
        assert alone.bits() == case.bits()
    assert "features" not in yaml.safe_load(none.attrs["scenario"])


@pytest.mark.parametrize("own, expected", [
    ({}, "{state: {}, command: {gain: 3}, bias: {gain: 7}}"),
    ({"bias": None}, "{state: {}, command: {gain: 3}, bias: {gain: 27}}"),
    ({"bias": {"gain": "1 + 1"}}, "{state: {}, command: {gain: 3}, bias: {gain: 9}}"),
])
def test_the_bias_replaces_the_network_alone(mrac, brief, own, expected):
    brief["adaptation"]["gain"] = 20
    brief["features"] = {"state": {}, "command": {"gain": 3}, **own,
                         "network": {"width": 8, "gain": 7}}
    bias = compare(mrac, brief, 2)[-1]
    alone, = mrac.results("batch", brief, "--seeds", 2, "--save", "metrics", "--set",
                          f"features={expected}")
    assert alone.bits() == bias.bits()


def test_the_bias_is_tuned_over_the_other_blocks_too(mrac, brief):
    brief["features"]["state"] = {}
    cases = compare(mrac, brief, 2, "--sweep", "features.state.gain=1,2", "--sweep",
                    "features.network.sharpness=1,2")
    assert [case.attrs["label"] for case in cases if case.attrs["baseline"]] == [
        "no adaptation", "bias only, features.state.gain=1", "bias only, features.state.gain=2"]


def test_another_metric_keeps_the_tuned_settings(mrac, brief):
    cases = compare(mrac, brief, 6, "--sweep", "adaptation.gain=5,500")
    tuned = mrac.json("summary", "results.h5")
    other = mrac.json("summary", "results.h5", "--metric", "steps")
    assert np.median(cases[0]["metrics/steps"]) < np.median(cases[1]["metrics/steps"])
    assert 1 in {case["case"] for case in tuned["cases"]}
    assert {case["case"] for case in other["cases"]} == {case["case"] for case in tuned["cases"]}
    for case in other["cases"]:
        assert case["median"] == np.median(cases[case["case"]]["metrics/steps"][1::2])
    assert other["tuning"] == tuned["tuning"] and "chosen by rms_error" in other["caveat"]


def test_all_activations_and_another_metric(mrac, brief):
    summary = mrac.json("compare", brief, "--activations", "all", "--seeds", 3, "--metric",
                        "max_control", "-o", "all.h5")
    names = {entry["name"] for entry in mrac.json("list")["activations"]}
    assert {case["label"] for case in summary["cases"]} == names | {"no adaptation", "bias only"}
    medians = sorted(np.median(case["metrics/max_control"]) for case in mrac.read("all.h5"))
    assert [case["median"] for case in summary["cases"]] == medians
    needed = next(n for n in range(99) if len(summary["pairs"]) * 2 / 2**n <= 0.05)
    assert summary["winner"] is None and f"fewer than {needed} paired seeds" in summary["verdict"]
    assert summary == mrac.json("summary", "all.h5")


@pytest.mark.parametrize("options, message", [
    ([], "needs --activations"),
    (["--activations", "tanh,tnah"], "tnah"),
    (["--activations", "tanh,TANH"], "listed twice"),
    (["--activations", "tanh", "--set", "features=null"], "no features.network"),
    (["--activations", "tanh", "--sweep", "features.network.activation=relu"], "--activations"),
    (["--activations", "tanh", "--sweep", "adaptation.gain=1,2", "--seeds", 1], "at least 2"),
])
def test_refusals(mrac, brief, options, message):
    seeds = [] if "--seeds" in options else ["--seeds", 2]
    assert message in mrac.refusal("compare", brief, *seeds, *options)
