"""Nothing finished is lost: kills, Ctrl-C, a full disk and a second writer."""

import os
import resource
import shlex
import signal

import h5py
import numpy as np
import pytest

BATCH = ["batch", "scenario.yaml", "--seeds", 3, "--sweep", "adaptation.gain=50,500", "-j", 1]


@pytest.fixture
def whole(mrac, brief):
    mrac.write(brief)
    return mrac.results(*BATCH)


@pytest.fixture
def fault(build):
    """The environment in which write number `at` goes wrong; see fault.c."""
    def environment(at, signal_number=0):
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return {**os.environ, "LD_PRELOAD": str(build / "tests/results/libfault.so"),
                "FAULT_AT": str(at), "FAULT_SIGNAL": str(int(signal_number)),
                "ASAN_OPTIONS": sanitizer}
    return environment


@pytest.fixture
def midway(mrac, whole, fault):
    """The number of a write in the third run from the end."""
    low, high = 1, 4096
    while high - low > 1:
        middle = (low + high) // 2
        done = mrac(*BATCH, "-o", "results.h5", "--force", "-q", status=None,
                    env=fault(middle, signal.SIGKILL))
        low, high = (middle, high) if done.returncode else (low, middle)
    return low - 5 * len(whole[0].per_run) // 2


def finished_runs(cases, whole):
    """Demands that every run marked as done is intact, and counts them."""
    for case, expected in zip(cases, whole, strict=True):
        done = case["status"] != 0
        for name in expected.per_run:
            assert case[name][done].tobytes() == expected[name][done].tobytes(), name
    return sum(np.count_nonzero(case["status"]) for case in cases)


def assert_same(cases, whole):
    assert [case.bits() for case in cases] == [case.bits() for case in whole]


def test_a_kill_at_any_write_loses_nothing(mrac, whole, fault):
    """Every seventh write, from the first that HDF5 makes; a run takes some twenty."""
    path, counts = mrac.folder / "killed.h5", set()
    for at in range(1, 10000, 7):
        killed = mrac(*BATCH, "-o", path, status=None, env=fault(at, signal.SIGKILL))
        if killed.returncode == 0:
            break
        assert killed.returncode == -signal.SIGKILL
        counts.add(finished_runs(mrac.read(path), whole) if path.exists() else None)
        mrac(*BATCH, "-o", path, "--resume", "-q")
        assert_same(mrac.read(path), whole)
        assert not list(mrac.folder.glob(".*"))
        path.unlink()
    assert counts == {None, 0, 1, 2, 3, 4, 5}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_cleanly_and_says_how_to_resume(mrac, whole, fault, midway, number):
    stopped = mrac(*BATCH, "--force", status=130, env=fault(midway, number))
    assert finished_runs(mrac.read("scenario.h5"), whole) == 4
    assert "4 of 6 runs are safe" in stopped.stderr
    assert mrac.json("summary", "scenario.h5")["pending"] == 2
    assert "Unfinished: 2 of 6" in mrac("summary", "scenario.h5").stdout
    assert np.isnan(mrac.read("scenario.h5")[1]["signals/e"][1:]).all()
    mrac(*shlex.split(stopped.stderr.splitlines()[-1])[1:])
    assert_same(mrac.read("scenario.h5"), whole)


def test_a_disk_that_fills_in_mid_study(mrac, whole, fault, midway):
    failed = mrac(*BATCH, "-o", "full.h5", status=1, env=fault(midway))
    assert "full.h5: cannot write: No space left on device" in failed.stderr
    assert finished_runs(mrac.read("full.h5"), whole) == 3
    half_written = mrac("export", "full.h5").stdout.splitlines()[4].split(",")
    assert set(half_written[half_written.index("pending") + 1:]) == {"NaN"}
    mrac(*BATCH, "-o", "full.h5", "--resume")
    assert_same(mrac.read("full.h5"), whole)


@pytest.mark.parametrize("at", [1, 2, 20, 60])
def test_a_disk_that_is_full_at_the_start_harms_no_file(mrac, whole, fault, at):
    failed = mrac(*BATCH, "-o", "results.h5", "--force", status=1, env=fault(at))
    assert "results.h5: cannot write: No space left on device" in failed.stderr
    assert sorted(os.listdir(mrac.folder)) == ["results.h5", "scenario.yaml"]
    assert_same(mrac.read("results.h5"), whole)


def test_a_limit_on_file_size_is_an_error_not_a_crash(mrac, brief):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    assert "cannot write" in mrac("run", brief, status=1, preexec_fn=limit).stderr
    assert os.listdir(mrac.folder) == ["scenario.yaml"]


def test_a_running_batch_admits_readers_and_no_second_writer(mrac, whole, fault, midway):
    first = mrac.start(*BATCH, "-o", "live.h5", env=fault(midway, signal.SIGSTOP))
    try:
        os.waitpid(first.pid, os.WUNTRACED)
        for option in "--resume", "--force":
            assert "another mrac is writing" in mrac.refusal(*BATCH, "-o", "live.h5", option)
        assert mrac.json("summary", "live.h5")["pending"] == 3
        with h5py.File(mrac.folder / "live.h5", "r"):
            first.send_signal(signal.SIGCONT)
            first.communicate(timeout=60)
    finally:
        first.kill()
    assert first.returncode == 0
    assert_same(mrac.read("live.h5"), whole)


def test_an_open_reader_stops_neither_resume_nor_force(mrac, whole):
    with h5py.File(mrac.folder / "results.h5", "r") as held:
        mrac(*BATCH, "-o", "results.h5", "--resume")
        mrac("run", "scenario.yaml", "-o", "results.h5", "--force")
        assert np.array_equal(held["cases/1/signals/e"], whole[1]["signals/e"])


@pytest.mark.parametrize("change, message", [
    (["--set", "domain.radius=5"], "different scenario"),
    (["--save", "all"], "different --save"),
    (["--sweep", "domain.radius=4,5"], "different number of cases"),
    (["--shard", "0/2"], "holds 3 seeds"),
])
def test_resume_refuses_another_study(mrac, whole, change, message):
    assert message in mrac.refusal(*BATCH, *change, "-o", "results.h5", "--resume")
    assert_same(mrac.read("results.h5"), whole)


@pytest.mark.parametrize("name, message", [("version", "version"), ("plugin_digest", "plug-ins")])
def test_resume_refuses_another_program(mrac, whole, name, message):
    with h5py.File(mrac.folder / "results.h5", "r+") as file:
        file.attrs[name] = "other"
    assert message in mrac.refusal(*BATCH, "-o", "results.h5", "--resume")
