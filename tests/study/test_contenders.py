"""compare with laws, contenders and --against, and what its verdict says."""

import h5py
import numpy as np
import pytest
import yaml
from loops import exact_delay_margin, integral_loop


def by_name(cases):
    return {case.attrs["contender"]: case for case in cases}


def section(case, name):
    return yaml.safe_load(case.attrs["scenario"]).get(name)


def test_a_contender_equals_the_scenario_with_its_keys(mrac, brief):
    brief["contenders"] = {
        "as it is": {}, "leaky": {"adaptation.sigma": 0.5}, "empty": None,
        "nested": {"adaptation": {"projection": None}, "features": {"bias": {}}},
        "linear": {"features": {"network": None, "state": None}, "features.command": {}}}
    settings = {"as it is": [], "empty": [], "leaky": ["adaptation.sigma=0.5"],
                "nested": ["adaptation.projection=null", "features.bias={}"],
                "linear": ["features={command: {}}"], "no adaptation": ["features=null"],
                "bias only": ["features={bias: {}}"]}
    cases = by_name(mrac.results("compare", brief, "--seeds", 2))
    assert cases.keys() == settings.keys()
    for name, case in cases.items():
        alone, = mrac.results("batch", brief, "--seeds", 2, *(f"--set={s}" for s in settings[name]))
        assert alone.bits() == case.bits(), name


def test_a_contenders_ranges_add_to_the_scenarios(mrac, brief):
    brief["tune"] = {"adaptation.gain": [1, 100], "features.network.sharpness": [1, 2]}
    brief["contenders"] = {
        "more": {"tune": {"adaptation.sigma": [0, 1], "adaptation": {"gain": [2, 3]}}},
        "fixed": {"adaptation.gain": 7},
        "fewer": {"tune": {"adaptation.gain": None}},
        "linear": {"features": {"network": None, "state": {}}}}
    cases = by_name(mrac.results("compare", brief, "--seeds", 2, "--tune", "--trials", 3))
    ranges = {name: {key.rpartition(".")[2]: high for key, high in
                     zip(case.attrs.get("searched", []), case.get("trials/high", []))}
              for name, case in cases.items()}
    assert ranges == {"more": {"gain": 3, "sharpness": 2, "sigma": 1}, "fixed": {"sharpness": 2},
                      "fewer": {"sharpness": 2}, "linear": {"gain": 100}, "no adaptation": {},
                      "bias only": {"gain": 100}}


def test_another_law_leaves_out_the_keys_that_it_cannot_use(mrac, brief):
    mrac.write({"equations": "f_hat = 0*x(1)"}, "idle.yaml")
    brief["adaptation"].update(sigma=0.1, hedge=True)
    cases = by_name(mrac.results("compare", brief, "--laws", "standard,momentum,idle.yaml",
                                 "--seeds", 2))
    assert section(cases["standard"], "adaptation") == brief["adaptation"]
    assert section(cases["momentum"], "adaptation").keys() == {"law", "gain", "projection"}
    assert cases["idle.yaml"]["metrics/rms_error"] == pytest.approx(
        cases["no adaptation"]["metrics/rms_error"], rel=1e-4)


def test_baselines_take_the_standard_law_beside_one_that_estimates_f(mrac, brief):
    """No contender keeps L1, which brings its own gain."""
    brief["adaptation"] = {"gain": 10}
    expected = mrac.results("compare", brief, "--laws", "standard", "--seeds", 2)
    brief["adaptation"] = {"law": "l1", "parameters": {"bandwidth": 7}}
    brief["contenders"] = {"other": {"adaptation": {"law": "low_frequency"}},
                           "own": {"adaptation.equations": "f_hat = 0*x(1)"}}
    cases = mrac.results("compare", brief, "--seeds", 2)
    assert [case.bits() for case in cases[-2:]] == [case.bits() for case in expected[-2:]]
    brief["contenders"]["same"] = {"adaptation.law": "L1"}
    cases = mrac.results("compare", brief, "--seeds", 2)
    assert ["parameters" in section(case, "adaptation") for case in cases] == [0, 0, 1, 1, 0]


def test_each_law_is_tuned_over_the_keys_that_it_uses(mrac, brief):
    def searched(*laws):
        cases = mrac.results("compare", brief, "--laws", ",".join(laws), "--seeds", 2, "--tune",
                             "--trials", 2)
        return [[key.rpartition(".")[2] for key in case.attrs.get("searched", [])]
                for case in cases[:len(laws)]]
    assert searched("gradient", "l1", "l1_piecewise") == [["gain", "sharpness"], ["gain"], []]
    brief["tune"] = {"adaptation.sigma": [0, 1], "adaptation.parameters.bandwidth": [1, 9]}
    assert searched("standard", "l1", "momentum") == [["sigma"], ["bandwidth"], []]


def test_all_laws_are_those_that_suit_the_sensor(mrac, brief, root):
    names = {path.stem for path in (root / "models/laws").glob("*.yaml")} - {"observer"}
    brief["simulation"] = {"duration": 0.1}
    cases = by_name(mrac.results("compare", brief, "--laws", "all", "--seeds", 1))
    assert cases.keys() == names | {"standard", "no adaptation", "bias only"}


def test_all_laws_are_refused_if_none_suits(mrac):
    scenario = {"plant": {"A": [[0, 1], [-1, -1]], "B": [0, 1]}, "sensor": {"output": ["x1"]},
                "reference": {"equations": "dxr/dt = -xr + [r; 0]"}}
    message = mrac.refusal("compare", scenario, "--laws", "all", "--seeds", 2)
    assert "no shipped law suits" in message


def test_a_summary_fits_a_screen_and_has_the_pairs_behind_an_option(mrac, brief):
    words = ["compare", brief, "--activations", "tanh,relu,cos,step", "--seeds", 2, "--force"]
    for more, pairs in [(("--sweep", "adaptation.gain=1,10"), 15),
                        (("--against", "adaptation.gain=1,10"), 30)]:
        short = mrac(*words, *more, "-o", "a.h5").stdout
        assert len(short.splitlines()) <= 24 and "mrac summary a.h5 --pairs" in short
        full = mrac("summary", "a.h5", "--pairs").stdout
        assert "p (Holm)" not in short and full.count(" tie\n") == pairs


def test_against_repeats_the_comparison_at_each_value(mrac, brief):
    words = ["compare", brief, "--activations", "tanh,relu", "--seeds", 8]
    summary = mrac.json(*words, "--against", "features.network.width=2,6", "-o", "a.h5")
    assert summary["verdict"].startswith("Untuned") and summary == mrac.json("summary", "a.h5")
    table = [line.split() for line in mrac("summary", "a.h5").stdout.splitlines()]
    row = next(row for row in table[table.index(["features.network.width", "2", "6"]):]
               if row[0] == "relu")
    for i, width in enumerate((2, 6)):
        alone = mrac.json(*words, "--set", f"features.network.width={width}")
        assert summary["against"][i]["verdict"] == alone["verdict"]
        assert ([pair["p_holm"] for pair in summary["pairs"][6 * i:][:6]]
                == [pair["p_holm"] for pair in alone["pairs"]])
        median = next(case["median"] for case in alone["cases"] if case["label"] == "relu")
        assert row[1 + i].rstrip("*") == f"{median:.4g}"


def test_several_keys_give_every_combination(mrac, brief):
    brief["simulation"]["duration"] = 4
    words = ["compare", brief, "--activations", "tanh", "--seeds", 2]
    summary = mrac.json(*words, "--against", "features.network.width=2,6", "--against",
                        "delay-margin=0.001,0.002", "--against", "plant.x0=[1, 0],[0, 1]", "-o",
                        "a.h5")
    assert summary["verdict"].startswith("Untuned") and len(summary["against"]) == 8
    alone = mrac.json(*words, "--set=features.network.width=6", "--delay-margin=0.001",
                      "--set=plant.x0=[0, 1]")
    assert summary["against"][5]["against"] == (
        "features.network.width=6, delay-margin=0.001, plant.x0=[0, 1]")
    for key in "contender", "median", "required_delay":
        assert [case[key] for case in summary["cases"][15:18]] == [
            case[key] for case in alone["cases"]]
    assert mrac("summary", "a.h5").stdout.count("\nplant.x0  ") == 4
    assert "undo the earlier --against" in mrac.refusal(
        *words, "--against", "adaptation.gain=1,2", "--against", "adaptation.gain=3")


def test_the_slope_is_the_median_of_the_held_out_seeds_slopes(mrac, brief):
    """The 2nd and 9th of 10 order statistics cover the median with a probability of 97.9%."""
    widths = [2, 5, 16]
    cases = mrac.results("compare", brief, "--activations", "tanh,relu", "--seeds", 20,
                         "--sweep", "features.network.sharpness=3", "--against",
                         "features.network.width=2,5,16", "--against", "adaptation.gain=5,50")
    summary = mrac.json("summary", "results.h5")
    for case in summary["cases"]:
        if case["baseline"]:
            assert "slope" not in case
            continue
        line = cases[case["case"] % 8::8]
        slopes = np.sort(np.polyfit(
            np.log(widths), np.log([each["metrics/rms_error"][1::2] for each in line]), 1)[0])
        assert [case["slope"], *case["slope_interval"]] == pytest.approx(
            [np.median(slopes), slopes[1], slopes[8]])


def test_a_contender_that_cannot_take_the_delay_cannot_win(mrac):
    scenario = {**integral_loop(4, 100), "contenders": {"slow": {"adaptation.gain": 10},
                                                        "fast": {"adaptation.gain": 100}}}
    assert exact_delay_margin(100) < 0.2 < exact_delay_margin(10)
    summary = mrac.json("compare", scenario, "--seeds", 8, "--against", "delay-margin=0.02,0.2")
    last = [case for case in summary["cases"] if case["rank"] == 4][1]
    assert summary["cases"][0]["contender"] == last["contender"] == "fast"
    assert (last["eligible"], last["failed_with_delay"]) == (False, 8)
    assert "Not eligible: fast. A contender needs a setting that survives 0.2 s" in \
        summary["against"][1]["verdict"]


def test_the_caveat_counts_the_odd_seeds_that_fail_with_the_delay(mrac):
    """The closed form leaves room for the delay behind the even seed's lag, and not the odd's."""
    scenario = {**integral_loop(40, 100), "contenders": {"plain": {}},
                "parameters": {"lag": {"uniform": [0, 0.1]}}, "actuator": {"delay": "lag"}}
    lags = mrac.results("batch", scenario, "--seeds", 20)[0]["parameters/lag"]
    first = next(seed for seed in range(0, 20, 2) if lags[seed] + 0.04 < lags[seed + 1])
    delay = exact_delay_margin(40) - lags[first] - 0.03
    scenario["plant"]["f"] = "0.1*sin(t)"
    summary = mrac.json("compare", scenario, "--seeds", f"{first}:{first + 2}",
                        "--sweep", "adaptation.gain=40", "--delay-margin", delay,
                        "--metric", "rms_error_tail")
    assert summary["caveat"].endswith("survives the delay in 0 of 1 runs.")


def test_baselines_need_not_meet_the_requirements(mrac, brief):
    words = ["compare", brief, "--activations", "tanh", "--seeds", 2]
    adaptive, fixed, _ = (case["metrics/rms_error"] for case in mrac.results(*words))
    brief["requirements"] = {"close": f"rms_error < {(adaptive.max() + fixed.min()) / 2}"}
    assert "Not eligible: no adaptation." in mrac.json(*words)["verdict"]
    brief["requirements"] = {"close": "rms_error < 0"}
    assert mrac.json(*words, status=3)["verdict"].startswith("No winner")


@pytest.mark.parametrize("errors, expected", [
    ([1, 2, 8, 4], "tanh beats the best baseline, bias only: its median is 75% lower"),
    ([5, 6, 8, 4], "No network is shown to beat the best baseline, bias only: the median of tanh "
                   "is 25% higher"),
    ([3, 3, 4, 8], "tanh beats the best baseline, no adaptation: its median is 25% lower")])
def test_the_verdict_measures_the_best_against_the_best_baseline(mrac, brief, errors, expected):
    mrac.results("compare", brief, "--activations", "tanh,relu", "--seeds", 10)
    with h5py.File(mrac.folder / "results.h5", "r+") as file:
        for index, error in enumerate(errors):
            file[f"cases/{index}/metrics/rms_error"][...] = np.full(10, error)
    verdict = mrac.json("summary", "results.h5")["verdict"]
    assert expected in verdict and "untuned" in verdict.split(". ")[0]


@pytest.mark.parametrize("contenders, options, message", [
    (["a", "b"], [], "contenders: must be a map"),
    ({"a": 3}, [], "contenders.a: must be a map"),
    ({"Bias Only": {}}, [], "name of its own"),
    ({"a": {"adaptation.sgima": 1}}, [], "in the case a"),
    ({"a": {"adaptation..sigma": 1}}, [], "dotted key"),
    ({"a": {}}, ["--laws", "standard", "--activations", "tanh"], "either"),
    ({"a": {}}, ["--against", "width"], "--against width: expected KEY="),
    ({"a": {}}, ["--against", "delay-margin=0.1,soon"], "soon"),
    ({"a": {}}, ["--against", "adaptation.gain=1,2", "--sweep", "adaptation.gain=3,4"], "undo"),
    ({"a": {"adaptation.law": "l1"}}, ["--sweep", "adaptation.sigma=1,2"], "no contender has"),
    ({"a": {}}, ["--tune", "--set", "tune={adaptation.parameters.k: [1, 2]}"], "no contender has"),
    ({"a": {}}, ["--trials", 5], "--tune"),
])
def test_refusals(mrac, brief, contenders, options, message):
    assert message in mrac.refusal("compare", {**brief, "contenders": contenders}, "--seeds", 2,
                                   *options)
