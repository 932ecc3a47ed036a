"""Every command that writes: the old file or a whole new one, and never over an input."""

import json
import os
import resource
import shutil
import signal
import subprocess

import numpy as np
import pytest
from faults import fault_fixture, wait_until  # noqa: F401

import mrac as package

OLD = b"the old file"
WRITERS = {
    "run": ["scenario.yaml", "-o", "old.h5"],
    "batch": ["scenario.yaml", "--seeds", 2, "-j", 1, "-o", "old.h5"],
    "compare": ["scenario.yaml", "--activations", "tanh", "--seeds", 2, "-j", 1, "-o", "old.h5"],
    "approx": ["scenario.yaml", "--widths", 4, "-o", "old.h5"],
    "merge": ["study.h5", "-o", "old.h5"],
    "export": ["study.h5", "-o", "old.csv"],
    "init": ["-o", "old.yaml"],
    "plot": ["study.h5", "-o", "old.svg"],
    "report": ["study.h5", "-o", "old.md"],
}


@pytest.fixture
def study(mrac, brief):
    mrac("batch", brief, "--seeds", 2, "-o", "study.h5")
    return mrac.folder / "study.h5"


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.mark.parametrize("command", WRITERS)
def test_an_old_file_is_replaced_only_by_a_whole_one(mrac, study, fault, command):
    words = [command, *WRITERS[command], "--force"]
    old = mrac.write(OLD, words[-2])
    old.chmod(0o640)
    listing = sorted(os.listdir(mrac.folder))

    starved = mrac(*words, status=1, preexec_fn=limit_file_size)
    assert old.name in starved.stderr and "File too large" in starved.stderr
    assert old.read_bytes() == OLD and sorted(os.listdir(mrac.folder)) == listing

    mrac(*words, status=130, env=fault(on_fsync=int(signal.SIGTERM)))
    assert sorted(os.listdir(mrac.folder)) == listing
    if command in ("run", "batch", "compare", "approx"):  # the signal came with the first run
        assert mrac.read(old)[0]["status"][0] == 1
        old.write_bytes(OLD)
    assert old.read_bytes() == OLD

    mrac(*words, env=fault(log="calls"))
    calls = [line.split()[0] for line in (mrac.folder / "calls").read_text().splitlines()]
    renamed = len(calls) - 1 - calls[::-1].index("rename")
    assert calls[renamed - 1:renamed + 2] == ["sync", "rename", "sync_folder"]
    assert old.stat().st_size > 100 and old.stat().st_mode & 0o777 == 0o640


def cpu_seconds(process):
    with open(f"/proc/{process.pid}/stat") as stat:
        return sum(map(int, stat.read().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def slow_scenario(states=100):
    """As many inputs as states, which makes for a long set-up, and a run that takes hours."""
    mixing = np.random.default_rng(0).normal(size=(states, states)) / states
    return {"plant": {"A": mixing, "B": np.eye(states), "f": ["sin(x1)"] * states},
            "reference": {"A": mixing - np.eye(states), "B": np.ones((states, 1))},
            "command": {"type": "sine", "omega": 100}, "domain": {"radius": 100},
            "features": {"network": {"width": 2000}}, "adaptation": {"gain": 1},
            "simulation": {"duration": 1e4, "sample": 100}}


@pytest.mark.parametrize("words", [
    ["run"], ["batch", "--seeds", 2], ["compare", "--activations", "tanh", "--seeds", 2],
    ["approx"], ["bound"]], ids=lambda words: words[0])
def test_a_signal_before_the_first_run_ends_is_obeyed_and_keeps_the_old_file(mrac, words):
    old = mrac.write(OLD, "old.h5")
    output = [] if words == ["bound"] else ["-o", old, "--force"]
    process = mrac.start(*words, json.dumps(slow_scenario(), default=np.ndarray.tolist).encode(),
                         *output)
    try:
        wait_until(lambda: cpu_seconds(process) > 0.4)
        process.terminate()
        message = process.communicate(timeout=10)[1]
    finally:
        process.kill()
    assert process.returncode == 130 and "--resume" not in message
    assert old.read_bytes() == OLD and not list(mrac.folder.glob(".*"))


@pytest.fixture
def inputs(mrac, brief, build):
    """The words of a run that reads a scenario, a table, initial weights and a plug-in."""
    mrac("run", brief, "-o", "weights.h5")
    mrac.write(b"0,0\n1,1\n", "table")
    shutil.copy(build / "examples/squareplus.so", mrac.folder / "plugin")
    brief["command"] = {"type": "table", "file": "table"}
    brief["adaptation"]["initial"] = "weights.h5"
    return [mrac.write(brief).name, "--plugin", "./plugin"]


@pytest.mark.parametrize("name", ["scenario.yaml", "table", "weights.h5", "plugin"])
def test_no_input_of_a_study_is_its_output(mrac, inputs, name):
    before = (mrac.folder / name).read_bytes()
    os.link(mrac.folder / name, mrac.folder / "hard.h5")
    os.symlink(name, mrac.folder / "soft.h5")
    for output in name, "hard.h5", "soft.h5":
        for words in ["run", "--force"], ["batch", "--seeds", 1, "--resume"]:
            assert "is an input" in mrac.refusal(*words, *inputs, "-o", output)
    assert (mrac.folder / name).read_bytes() == before


def test_a_table_that_only_one_case_reads_is_an_input(mrac, inputs):
    mrac.write(b"0,0\n1,2\n", "other")
    assert "is an input" in mrac.refusal("batch", *inputs, "--seeds", 1, "--sweep",
                                         "command.file=table,other", "-o", "other", "--force")


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_results_are_not_replaced_by_what_is_made_from_them(mrac, study, binary, monkeypatch, link):
    monkeypatch.setenv("MRAC_COMMAND", str(binary))
    before = study.read_bytes()
    for command, ending in ("merge", "h5"), ("export", "csv"), ("plot", "png"), ("report", "md"):
        link(study, mrac.folder / f"link.{ending}")
        assert "is an input" in mrac.refusal(command, study, "-o", f"link.{ending}", "--force")
    with pytest.raises(package.InputError, match="is an input"):
        package.report(study, mrac.folder / "link.md", force=True)
    assert study.read_bytes() == before


def test_export_still_writes_into_a_pipe(mrac, study):
    piped = mrac("export", study, "-o", "/dev/stdout", "--force")
    assert piped.stdout == mrac("export", study).stdout


@pytest.mark.parametrize("command", ["export", "run", "merge", "init"])
def test_a_name_that_promises_another_format_is_refused(mrac, study, command):
    operands = [] if command == "init" else [study]
    for name in "c.fmu", "c.c", "c.H", "c.tsv", "c.csv.gz", "c.parquet":
        assert "end the name with" in mrac.refusal(command, *operands, "-o", name)
    for name in "gain0.5", "a.dat", "v1.x/a":
        (mrac.folder / "v1.x").mkdir(exist_ok=True)
        mrac(command, *operands, "-o", name)


@pytest.mark.parametrize("stem", ["-z", os.fsdecode("caf\xe9 l'\xe9t\xe9".encode("latin-1"))],
                         ids=["dash", "latin-1"])
def test_json_is_valid_and_its_replay_works_for_any_file_name(mrac, brief, binary, stem):
    del brief["name"]
    mrac.write(brief, f"{stem}.yaml")
    summary = mrac.json("batch", f"./{stem}.yaml", "--seeds", 2, "-o", f"{stem}.h5")
    case, = summary["cases"]
    subprocess.run(case["replay"] + " -q -o again.h5", shell=True, check=True, cwd=mrac.folder,
                   env={**os.environ, "PATH": f"{binary.parent}:{os.environ['PATH']}"})
    assert mrac.read("again.h5")[0]["metrics/rms_error"] == case["metrics"]["rms_error"]["worst"]
    mrac.json("check", f"./{stem}.yaml")
    mrac("report", f"./{stem}.h5", "-q", "-o", "page.html")
