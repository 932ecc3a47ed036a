"""mrac codegen: its options, its refusals and its files."""
import re
import resource

import numpy as np
import pytest

from generated import Generated, swinging

FILES = ["controller.c", "controller.h", "controller_test.c"]


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_the_header_says_what_the_controller_is(mrac):
    scenario = swinging(name="roll hold", units={"phi": "rad", "p": "rad/s", "aileron": "N m",
                                                 "r": "rad"})
    scenario["plant"].update(states=["phi", "p"], inputs=["aileron"])
    header = Generated(mrac, scenario, "--seed", 7, "--set", "adaptation.gain=12").header
    for pattern in (r'"roll hold"', r"Scenario +scenario\.yaml", r"adaptation\.gain=12", r"Seed +7",
                    r"Period +0\.01 s", r"y\[0\] +phi, in rad\n", r"y\[1\] +p, in rad/s\n",
                    r"r\[0\] +r1, in rad\n", r"u\[0\] +aileron, in N m\n",
                    r"#define CONTROLLER_PERIOD 0\.01"):
        assert re.search(pattern, header), pattern


def test_the_seed_picks_the_network(mrac):
    for seed in (0, 3):
        run = mrac.run(swinging(), "--seed", seed)
        layer = np.column_stack([run["network/weights"], run["network/biases"]])
        source = Generated(mrac, swinging(), "--seed", seed).source
        listed = re.search(r"(?s)\.layer = \{(.*?)\}", source)[1]
        assert np.array(listed.split(","), float).tolist() == layer.ravel().tolist()


def test_two_controllers_share_a_program(mrac):
    Generated(mrac, swinging(), "--name", "mrac", name="mrac")
    code = Generated(mrac, swinging(), "--name", "Pitch_2", "--float", name="Pitch_2")
    assert "controller_" not in code.header + code.source and "double" not in code.source
    assert code.replay("-include", "mrac.h", "mrac.c") < 1e-3


def test_a_controller_may_have_the_name_of_one_of_its_blocks(mrac):
    counting = swinging(adaptation={"equations": "c(0) = 0\nc(k+1) = c + e(1)\nf_hat = c / 100"})
    assert Generated(mrac, counting, "--name", "law", name="law").replay() < 1e-9


def test_the_test_program_catches_a_changed_controller(mrac):
    code = Generated(mrac, swinging())
    assert ".Gamma = 20.0," in code.source
    changed = code.source.replace(".Gamma = 20.0,", ".Gamma = 20.001,")
    (code.folder / "controller.c").write_text(changed)
    with pytest.raises(AssertionError, match="FAILED: 301 ticks"):
        code.replay()


def test_a_run_that_diverges_is_reported(mrac):
    scenario = swinging(limiter={"type": "none"}, adaptation={"gain": 1e7})
    assert "the simulated run diverged" in mrac("codegen", scenario).stderr


@pytest.mark.parametrize("options, words", [
    (["--set", "controller=null"], "controller.period"),
    (["--name", "2fast"], "must be a letter"), (["--name", "../a"], "must be a letter"),
    (["--name", ""], "--name"), (["--name", "a" * 25], "at most 24"),
    (["--name", "math"], "a header of that name"), (["--name", "mrac_long"], "start with mrac_"),
    (["--float", "--set", "adaptation.projection.bound=1e60"], "too large for single precision"),
    (["-o", "scenario.yaml"], "is not a folder"), (["-o", "no/such"], "cannot make the folder")])
def test_refusals(mrac, options, words):
    assert words in mrac.refusal("codegen", swinging(), *options)


@pytest.mark.parametrize("source, sections, key", [
    ("examples/squareplus.c", {"features": {"network": {"width": 4, "activation": "squareplus"}}},
     "features.network.activation: 'squareplus'"),
    ("examples/harmonics.c", {"features": {"harmonics": {"angle": 1, "order": 2}}},
     "features.harmonics: 'harmonics'"),
    ("tests/components/tuner_law.c", {"adaptation": {"law": "tuner", "gain": 5}},
     "adaptation.law: 'tuner'")])
def test_a_plug_in_is_refused_by_name(mrac, compile_library, source, sections, key):
    message = mrac.refusal("codegen", swinging(**sections), "--plugin", compile_library(source))
    assert f"{key} is a plug-in's" in message


def test_no_file_changes_unless_all_may(mrac):
    folder = mrac.folder / "c"
    folder.mkdir()
    (folder / "controller_test.c").write_text("mine")
    assert "--force" in mrac.refusal("codegen", swinging(), "-o", "c")
    assert contents(folder) == {"controller_test.c": "mine"}
    mrac("codegen", swinging(), "-o", "c/", "--force")
    assert sorted(contents(folder)) == FILES and "main" in contents(folder)["controller_test.c"]


@pytest.mark.parametrize("too_large", ["controller.c", "controller_test.c"])
def test_a_full_disk_leaves_all_the_old_files(mrac, too_large):
    mrac("codegen", swinging(), "-o", "c")
    before = contents(mrac.folder / "c")
    room = len(before[too_large]) // 2
    assert room > len(before["controller.h"])
    done = mrac("codegen", swinging(), "-o", "c", "--seed", 1, "--float", "--force", status=None,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert done.returncode and "cannot write" in done.stderr
    assert contents(mrac.folder / "c") == before


def test_an_input_is_never_overwritten(mrac):
    scenario = mrac.write(swinging(), "controller.c")
    table = mrac.write("t,r\n0,0\n3,1\n", "pilot_test.c")
    reading = mrac.write(swinging(command={"type": "table", "file": table.name}))
    before = contents(mrac.folder)
    mrac.refusal("codegen", scenario, "--force")
    assert table.name in mrac.refusal("codegen", reading, "--name", "pilot", "--force")
    assert contents(mrac.folder) == before


def test_a_results_file_gives_the_same_controller(mrac):
    mrac.run(swinging(), "--seed", 4)
    stored = Generated(mrac, "results.h5", "--case", 0)
    assert re.search(r"Scenario +results.h5\n.*With +case 0\n", stored.header)
    assert stored.source == Generated(mrac, swinging(), "--seed", 4).source
