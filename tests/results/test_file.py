"""The layout, other programs' view of it, and files that are not what they should be."""

import shlex
import shutil
import subprocess

import h5py
import numpy as np
import pytest
import yaml

READERS = [["summary"], ["export"], ["merge", "-o", "merged.h5"], ["run", "-o", "run.h5"]]


def test_shapes_and_types(mrac, brief):
    case, = mrac.results("batch", brief, "--seeds", "4:7", "--save", "weights")
    shapes = {"time": (5,), "signals/e": (3, 5, 2), "signals/u": (3, 5, 1), "signals/mu": (3, 5),
              "signals/theta": (3, 5, 8, 1), "theta": (3, 8, 1), "network/weights": (3, 8, 2),
              "network/scale": (), "parameters/lam": (3,), "metrics/rms_state_error": (3, 2),
              "design/Kx": (1, 2), "limiter/S": (2, 2), "limiter/kappa": (3, 1), "guarantee": (3,)}
    assert {name: case[name].shape for name in shapes} == shapes
    assert case["seed"].dtype == np.uint64 and list(case["seed"]) == [4, 5, 6]
    assert list(case["status"]) == [1, 1, 1]
    assert {case[name].dtype for name in case if name not in ("seed", "status")} == {np.dtype("f8")}
    assert np.allclose(case["signals/e"], case["signals/x"] - case["signals/x_ref"], atol=1e-12)


def test_attributes(mrac, brief):
    words = ["batch", mrac.write(brief, "it's é.yaml").name, "--seeds", "1", "-o", "a b.h5",
             "--sweep", "plant.x0=[1, 0],[0, 1]"]
    mrac(*words)
    with h5py.File(mrac.folder / "a b.h5") as file:
        assert (file.attrs["format"], file.attrs["format_version"]) == ("mrac", 1)
        assert (file.attrs["mode"], file.attrs["save"]) == ("batch", "error")
        assert shlex.split(file.attrs["command"])[1:] == words
        assert f"mrac {file.attrs['version']}\n" == mrac("--version").stdout
        attrs = file["cases/1"].attrs
        assert (list(attrs["keys"]), list(attrs["values"])) == (["plant.x0"], ["[0, 1]"])
        assert (attrs["label"], attrs["kind"], attrs["baseline"]) == ("plant.x0=[0, 1]", "loop", 0)
        assert yaml.safe_load(attrs["scenario"])["plant"]["x0"] == [0, 1]


def test_save_levels_add_arrays_and_change_no_bit(mrac, brief):
    levels = [mrac.results("batch", brief, "--seeds", 2, "--save", level)[0].bits()
              for level in ("metrics", "error", "all", "weights")]
    assert set(levels[1]) - set(levels[0]) == {"signals/e"}
    for lower, higher in zip(levels, levels[1:]):
        assert lower.items() < higher.items()


def test_a_scenario_of_megabytes_is_stored_and_reruns(mrac, brief):
    times = np.linspace(0, 1, 30000)
    np.savetxt(mrac.folder / "table.csv", np.c_[times * 3000, np.sin(times)], delimiter=",")
    brief["command"] = [{"type": "table", "file": "table.csv"}]
    first, = mrac.results("run", brief, "--seed", 2**64 - 1)
    (mrac.folder / "table.csv").unlink()
    assert len(first.attrs["scenario"]) > 500_000 and first["seed"][0] == 2**64 - 1
    assert mrac.results("run", first.attrs["scenario"])[0].bits() == first.bits()


def test_xarray_sees_named_dimensions(mrac, brief):
    xarray = pytest.importorskip("xarray")
    case, = mrac.results("batch", brief, "--seeds", 3, "--save", "weights")
    for group in ["", "signals", "metrics", "network", "design", "limiter"]:
        with xarray.open_dataset(mrac.folder / "results.h5", group=f"cases/0/{group}".rstrip("/"),
                                 engine="h5netcdf") as data:
            for name, variable in data.variables.items():
                assert np.array_equal(variable, case[f"{group}/{name}".lstrip("/")], equal_nan=True)
            if group == "signals":
                assert data["x"].dims == ("seed", "time", "state")


def test_the_format_is_that_of_hdf5_1_8(mrac, brief):
    mrac("run", brief, "-o", "run.h5")
    assert (mrac.folder / "run.h5").read_bytes()[8] <= 2  # the superblock's version
    dump = subprocess.run(["h5dump", "run.h5"], cwd=mrac.folder, capture_output=True, text=True)
    assert (dump.returncode, dump.stderr) == (0, "") and 'DATASET "rms_error"' in dump.stdout


def test_a_compressed_copy_reads_the_same(mrac, brief):
    batch = ["batch", brief, "--seeds", 200]
    mrac(*batch, "-o", "plain.h5")
    subprocess.run(["h5repack", "-f", "GZIP=1", "plain.h5", "small.h5"], cwd=mrac.folder,
                   check=True)
    assert mrac("export", "small.h5").stdout == mrac("export", "plain.h5").stdout
    assert "repacked" in mrac.refusal(*batch, "-o", "small.h5", "--resume")
    mrac("merge", "small.h5", "-o", "copy.h5")
    mrac(*batch, "-o", "copy.h5", "--resume")


def truncate(path):
    path.write_bytes(path.read_bytes()[:-100])


def edit(change):
    def damage(path):
        with h5py.File(path, "r+") as file:
            change(file)
    return damage


def shorten(file):
    del file["cases/0/metrics/rms_error"]
    file["cases/0/metrics/rms_error"] = [1.0]
    file["cases/0/metrics/rms_error"].attrs["axes"] = ["seed"]


@pytest.mark.parametrize("damage, message", [
    (truncate, "truncated or damaged"),
    (edit(shorten), "truncated or damaged"),
    (edit(lambda file: file.pop("cases/0/status")), "truncated or damaged"),
    (edit(lambda file: file["cases/0/status"].write_direct(np.uint8([9, 9]))), "damaged"),
    (edit(lambda file: file.attrs.modify("format_version", 2)), "format version 2"),
    (edit(lambda file: file.attrs.clear()), "not an mrac results file"),
])
def test_every_reader_refuses_a_bad_file(mrac, brief, damage, message):
    batch = ["batch", brief, "--seeds", 2, "-o", "bad.h5"]
    mrac(*batch)
    damage(mrac.folder / "bad.h5")
    before = (mrac.folder / "bad.h5").read_bytes()
    for words in [[name, "bad.h5", *rest] for name, *rest in READERS] + [batch + ["--resume"]]:
        refusal = mrac.refusal(*words)
        assert refusal.startswith("bad.h5: ") and message in refusal and refusal.count("\n") == 1
    assert (mrac.folder / "bad.h5").read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"name: wing rock\n"])
def test_what_is_not_hdf5_is_foreign(mrac, content):
    mrac.write(content, "other.h5")
    for name, *rest in READERS[:3]:
        assert "other.h5: not an mrac results file" in mrac.refusal(name, "other.h5", *rest)
        assert "absent.h5: cannot read" in mrac.refusal(name, "absent.h5", *rest)


def test_a_file_of_format_version_1_opens_whole(mrac, root):
    """The fixture is never made again: it stands for the files that users already have."""
    shutil.copy(root / "tests/fixtures/format-1.h5", mrac.folder / "old.h5")
    old = mrac.read("old.h5")
    ranked = mrac.json("summary", "old.h5")["cases"]
    assert {case["label"]: case["median"] for case in ranked} == pytest.approx(
        {case.attrs["label"]: np.median(case["metrics/rms_error"]) for case in old})
    assert [case.bits() for case in mrac.results("merge", "old.h5")] == [c.bits() for c in old]
    assert len(mrac("export", "old.h5").stdout.splitlines()) == 1 + 3 * len(old[0]["seed"])
    again = mrac.run(mrac.folder / "old.h5", "--case", "tanh", "--seed", 1)
    assert again["status"] == 1 and again["signals/x"].shape == old[0]["signals/x"][1].shape
