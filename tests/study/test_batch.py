"""Seeds, sweeps, shards and limits; and the same bits however the runs are spread out."""

import os
import pty
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from loops import integral_loop
import yaml

STUDY = ["batch", "scenario.yaml", "--seeds", "3:40", "--sweep", "adaptation.gain=50,500",
         "--save", "all"]


def bits(cases):
    return [case.bits() for case in cases]


@pytest.fixture
def serial(mrac, brief):
    mrac.write(brief)
    return mrac.results(*STUDY, "-j", 1)


@pytest.mark.parametrize("threads", [2, 7])
def test_threads_change_no_bit(mrac, serial, threads):
    assert bits(mrac.results(*STUDY, "-j", threads)) == bits(serial)
    assert len(set(serial[0]["metrics/rms_error"])) == 37


def test_run_and_compare_give_the_bits_of_a_batch(mrac, serial):
    single = mrac.run("scenario.yaml", "--seed", 20, "--set", "adaptation.gain=50")
    for name, values in serial[0].row(17).items():
        assert single[name].tobytes() == values.tobytes(), name
    compared = mrac.results("compare", *STUDY[1:], "--activations", "tanh")
    assert bits(compared[:2]) == bits(serial)


@pytest.mark.parametrize("key, values", [
    ("adaptation.gain", [5, 50]), ("domain.radius", [1.6, 2]), ("plant.f", ["x1", "3*x1^2"]),
    ("features.network.sharpness", [1, 5]), ("features.network.sampling", ["box", "sphere"]),
    ("features.network.activation", ["tanh", "relu"]), ("plant.effectiveness", ["lam", "2*lam"])])
def test_cases_that_share_design_work_give_the_bits_of_single_runs(mrac, brief, key, values):
    mrac.write(brief)
    cases = mrac.results("batch", "scenario.yaml", "--seeds", 1, "--save", "all", "--sweep",
                         f"{key}={values[0]},{values[1]}", "-j", 1)
    assert bits(cases[1:]) == bits(mrac.results("run", "scenario.yaml", "--save", "all", "--set",
                                                f"{key}={values[1]}"))


def test_shards_merge_into_the_same_bits(mrac, serial):
    for shard in range(3):
        mrac(*STUDY, "--shard", f"{shard}/3", "-o", f"{shard}.h5")
        assert set(mrac.read(f"{shard}.h5")[1]["seed"] % 3) == {shard}
    partial = mrac("merge", "2.h5", "0.h5", "-o", "partial.h5")
    assert "12 missing: 4, 7, 10" in partial.stderr
    assert mrac("merge", "partial.h5", "1.h5", "-o", "all.h5").stderr == ""
    assert bits(mrac.read("all.h5")) == bits(serial)
    assert "seed 3 is in both" in mrac.refusal("merge", "all.h5", "0.h5", "-o", "twice.h5")
    assert "is an input" in mrac.refusal("merge", "0.h5", "1.h5", "-o", "0.h5", "--force")


def test_shards_that_are_missing_at_either_end_are_noticed(mrac, brief):
    for shard in range(4):
        mrac("batch", brief, "--seeds", "10:14", "--shard", f"{shard}/4", "-o", f"{shard}.h5")
    middle = mrac.json("merge", "3.h5", "0.h5", "-o", "middle.h5")
    assert "only 2 of the seeds 10 to 13" in middle["warnings"][0]
    assert not mrac.json("merge", "2.h5", "middle.h5", "1.h5", "-o", "all.h5")["warnings"]


@pytest.mark.parametrize("change, message", [
    (["--set", "domain.radius=5"], "different scenario"), (["--save", "all"], "different --save")])
def test_merge_refuses_another_study(mrac, brief, change, message):
    mrac("batch", brief, "--seeds", "0:2", "-o", "a.h5")
    mrac("batch", brief, "--seeds", "2:4", "-o", "b.h5", *change)
    assert message in mrac.refusal("merge", "a.h5", "b.h5", "-o", "c.h5")


@pytest.mark.slow
def test_mpi_changes_no_bit(mrac, serial, binary):
    if not (binary.with_name("mrac-mpi").exists() and shutil.which("mpirun")):
        pytest.skip("built without MPI")

    def mpirun(*words):
        allow = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
                 "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_btl": "self,vader",
                 "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
                 "ASAN_OPTIONS": "detect_leaks=0"}  # Open MPI does not free its own memory
        return subprocess.run(["mpirun", "-n", "3", binary.with_name("mrac-mpi"), *words],
                              cwd=mrac.folder, env={**os.environ, **allow}, timeout=120,
                              capture_output=True, text=True)

    done = mpirun(*STUDY, "-o", "mpi.h5")
    assert done.returncode == 0, done.stderr
    assert done.stdout == mrac("summary", "mpi.h5").stdout
    assert bits(mrac.read("mpi.h5")) == bits(serial)
    loop = mrac.write(integral_loop(40, 5), "loop.yaml").name
    for words in ["margin", loop], ["tune", loop, "--trials", "3", "--delay-margin", "0.01"]:
        assert mpirun(*words, "--seeds", "3", "-o", "more.h5", "--force").returncode == 0
        assert bits(mrac.read("more.h5")) == bits(mrac.results(*words, "--seeds", 3))
    plotted = mpirun("plot", "mpi.h5")
    assert (plotted.returncode, plotted.stdout) == (0, "Wrote mpi.png\n"), plotted.stderr
    refused = mpirun(*STUDY, "-o", "mpi.h5")
    assert refused.returncode == 2 and refused.stderr.count("the file exists") == 1


def test_plain_mrac_does_not_repeat_a_study_on_every_rank(mrac, brief):
    ranks = {**os.environ, "OMPI_COMM_WORLD_SIZE": "3"}
    assert "mrac-mpi" in mrac.refusal("batch", brief, "--seeds", 4, env=ranks)
    mrac("batch", brief, "--seeds", 4, "--shard", "0/3", "-o", "shard.h5", env=ranks)


def test_sweeps_multiply_and_apply_after_set(mrac, brief):
    cases = mrac.results("batch", brief, "--seeds", 1, "--sweep", "adaptation.gain=1,2,3",
                         "--sweep", "plant.x0=[1, 0],[0.5,0]", "--set", "adaptation.gain=9")
    stored = [yaml.safe_load(case.attrs["scenario"]) for case in cases]
    assert [(s["adaptation"]["gain"], s["plant"]["x0"][0]) for s in stored] == [
        (gain, start) for gain in (1, 2, 3) for start in (1, 0.5)]
    assert cases[1].attrs["label"] == "adaptation.gain=1, plant.x0=[0.5,0]"


def test_cases_may_differ_in_shape(mrac, brief):
    cases = mrac.results("batch", brief, "--seeds", 2, "--save", "all", "--sweep",
                         "features.network.width=3,20", "--sweep", "simulation.duration=1,2")
    assert [(c["theta"].shape[1], len(c["time"])) for c in cases] == [(3, 5), (3, 9), (20, 5),
                                                                      (20, 9)]


def test_a_batch_goes_on_past_divergence_and_says_so_first(mrac, risky):
    done = mrac("batch", risky, "--seeds", 30, "-o", "risky.h5")
    case, = mrac.read("risky.h5")
    doomed = case["parameters/start"] > 1
    assert 0 < doomed.sum() < 30 and np.array_equal(case["status"], np.where(doomed, 2, 1))
    assert done.stdout.startswith(f"{doomed.sum()} of 30 runs diverged")
    assert done.stdout == mrac("summary", "risky.h5").stdout


def test_a_batch_goes_on_past_failures_and_names_the_first(mrac, risky):
    risky["plant"]["f"] = "sqrt(1 - x1) - 1"
    done = mrac("batch", risky, "--seeds", 30, "-o", "failing.h5", status=1)
    case, = mrac.read("failing.h5")
    assert np.array_equal(case["status"], np.where(case["parameters/start"] > 1, 3, 1))
    assert done.stderr.count("failed: ") == 3 and "plant.f" in done.stderr


def test_the_printed_command_replays_the_worst_seed(mrac, brief):
    summary = mrac.json("batch", brief, "--seeds", 9, "--sweep", "adaptation.gain=5,50", "-o",
                        "my $tudy's.h5")["cases"][1]
    (mrac.folder / "scenario.yaml").unlink()
    errors = mrac.read("my $tudy's.h5")[1]["metrics/rms_error"]
    assert summary["worst_seeds"] == list(np.argsort(-errors)[:5])
    assert summary["replay"] in mrac("summary", "my $tudy's.h5").stdout
    assert mrac.json(*shlex.split(summary["replay"])[1:])["metrics"]["rms_error"] == errors.max()


def test_a_bad_draw_is_found_before_any_run(mrac, brief):
    brief["parameters"]["lam"] = {"normal": [1, 0.5]}
    assert "seed" in mrac.refusal("batch", brief, "--seeds", 1000)


def test_progress_is_one_redrawn_line_on_a_terminal(mrac, wing_rock):
    ours, theirs = pty.openpty()
    process = mrac.start("batch", wing_rock, "--seeds", 100000, "--save", "metrics", stderr=theirs)
    os.close(theirs)
    shown = b""
    while shown.count(b"left") < 2:
        shown += os.read(ours, 1000)
    process.terminate()
    process.communicate()
    os.close(ours)
    assert b"\n" not in shown and b"/100000 runs, 0 diverged, 0 failed" in shown
    assert process.returncode == 130


THOUSAND = ",".join(map(str, range(1, 1001)))


@pytest.mark.parametrize("options, message", [
    (["--seeds", "0"], "--seeds 0: expected"),
    (["--seeds", "-1"], "--seeds -1: expected"),
    (["--seeds", "5:5"], "--seeds 5:5: expected"),
    (["--seeds", "1e3"], "--seeds 1e3: expected"),
    (["--seeds", 2**64], "expected"),
    (["--seeds", 2**64 - 1], "the limit is 10000000"),
    (["--seed", 5], "did you mean --seeds"),
    ([], "needs --seeds"),
    (["--seeds", 2, "--resume"], "needs -o"),
    (["--seeds", 2, "--shard", "0/2"], "needs -o"),
    (["--seeds", 2, "--shard", "2/2", "-o", "a.h5"], "from 0 to N-1"),
    (["--seeds", 2, "--shard", "3/4", "-o", "a.h5"], "none of the seeds"),
    (["--seeds", 2, "-j", 0], "--jobs"),
    (["--seeds", 2, "--metric", "tail"], "rms_error_tail"),
    (["--seeds", 2, "--sweep", "seed=1,2"], "--seeds"),
    (["--seeds", 2, "--sweep", "adaptation.gian=1,2"], "gain"),
    (["--seeds", 2, "--sweep", "adaptation.gain=1,-2"], "in the case adaptation.gain=-2"),
    (["--seeds", 2, "--sweep", "name=a", "--sweep", "name=b"], "sweep a key once"),
    (["--seeds", 2, *(f"--sweep=k{i}={THOUSAND}" for i in range(3))], "1000000000 cases"),
    (["--seeds", 2, *(f"--sweep=k{i}=1,2" for i in range(64))], "cases"),
    (["--seeds", 10**6, f"--sweep=adaptation.gain={THOUSAND}"], "runs (cases times seeds)"),
    (["--seeds", 10**7, "--save", "weights", "--set", "features.network.width=100000"], "GB"),
])
def test_refusals(mrac, brief, options, message):
    assert message in mrac.refusal("batch", brief, *options)


def test_a_random_first_value_of_the_plant_leaves_the_next_seed_alone(mrac):
    plant = "z(0) = randn(1, 1)\ndz/dt = -3*(z - tanh(20*x))\ndx/dt = u + 0.2*z"
    scenario = {"plant": {"states": 1, "equations": plant, "A": 0, "B": 1},
                "reference": {"A": -2}, "simulation": {"duration": 4}}
    second = mrac.results("batch", scenario, "--seeds", "2", "-j", "1", "--save", "all")[0].row(1)
    assert np.array_equal(second["signals/x"], mrac.run(scenario, "--seed", "1")["signals/x"])
