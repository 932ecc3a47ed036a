import csv
import io

import numpy as np


def table(mrac, *words):
    return list(csv.DictReader(io.StringIO(mrac("export", "results.h5", *words).stdout)))


def column(rows, name):
    return [float(row[name]) for row in rows]


def test_metrics_keep_every_digit(mrac, brief):
    cases = mrac.results("compare", brief, "--activations", "relu", "--seeds", 3, "--sweep",
                         "adaptation.gain=5,50")
    rows = table(mrac)
    assert [row["label"] for row in rows[::3]] == [case.attrs["label"] for case in cases]
    assert [row["adaptation.gain"] for row in rows[::3]] == ["5", "50", "", "5", "50"]
    assert column(rows, "seed") == [0, 1, 2] * 5
    assert column(rows, "rms_error") == [v for case in cases for v in case["metrics/rms_error"]]
    second = table(mrac, "--case", "relu, adaptation.gain=50")
    assert column(second, "rms_state_error_2") == list(cases[1]["metrics/rms_state_error"][:, 1])
    assert column(second, "parameters/lam") == list(cases[1]["parameters/lam"])


def test_diverged_runs_stay_in_the_table(mrac, risky):
    case, = mrac.results("batch", risky, "--seeds", 4200, "--set",
                         "simulation={duration: 0.4, sample: 0.4, tolerance: 1e-4}")
    rows = table(mrac)  # more than one block of rows
    assert 2 in case["status"]
    assert [row["status"] == "diverged" for row in rows] == list(case["status"] == 2)
    assert np.array_equal(column(rows, "rms_error"), case["metrics/rms_error"], equal_nan=True)


def test_signals(mrac, brief):
    case, = mrac.results("batch", brief, "--seeds", "5:8", "--save", "weights")
    rows = table(mrac, "--seed", 6)
    assert column(rows, "time") == list(case["time"])
    assert column(rows, "x_ref_2") == list(case["signals/x_ref"][1, :, 1])
    assert column(rows, "mu") == list(case["signals/mu"][1])
    for words in ["--signals"], ["--seed", 2]:
        assert "from 5 to 7" in mrac.refusal("export", "results.h5", *words, "-o", "a.csv")
    mrac.results("run", brief, "--save", "metrics")
    assert "no signals" in mrac.refusal("export", "results.h5", "--signals")


def test_the_scenario_and_files(mrac, brief):
    cases = mrac.results("batch", brief, "--seeds", 1, "--sweep", "adaptation.gain=5,50")
    assert "--case" in mrac.refusal("export", "results.h5", "--scenario")
    mrac("export", "results.h5", "--scenario", "--case", 1, "-o", "second.yaml")
    assert (mrac.folder / "second.yaml").read_text() == cases[1].attrs["scenario"]
    assert "is an input" in mrac.refusal("export", "results.h5", "-o", "results.h5", "--force")


def test_a_contender_names_its_case_unless_it_has_several(mrac, brief):
    compare = ["compare", brief, "--activations", "tanh,relu", "--seeds", 2, "--sweep"]
    mrac.results(*compare, "adaptation.gain=5")
    assert {row["label"] for row in table(mrac, "--case", "relu")} == {"relu, adaptation.gain=5"}
    mrac.results(*compare, "adaptation.gain=5,50")
    assert "choose a case" in mrac.refusal("export", "results.h5", "--case", "relu")


def test_text_is_never_a_formula(mrac, brief):
    brief["name"] = '=1+1, "b"'
    mrac.results("run", brief)
    assert table(mrac)[0]["label"] == "'=1+1, \"b\""
    mrac.results("batch", brief, "--seeds", 1, "--sweep", "command.0.amplitude=-1,-pi/4")
    assert [row["command.0.amplitude"] for row in table(mrac)] == ["-1", "'-pi/4"]
