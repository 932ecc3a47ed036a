"""mrac plot and mrac report as commands: files, refusals, and finding Python."""

import os
import sys

import pytest


@pytest.fixture
def results(mrac, brief):
    mrac("batch", brief, "--seeds", 2, "--sweep", "adaptation.gain=1,2", "-o", "étude 1.h5")
    return "étude 1.h5"


def test_the_default_name_is_free_and_the_current_folder_is_not_imported(mrac, results, tmp_path):
    (tmp_path / "étude 1.png").write_text("mine")
    for name in ("mrac", "h5py", "json"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(9)")
    done = mrac("plot", results)
    assert (done.stdout, done.stderr) == ("Wrote étude 1-2.png\n", "")
    assert (tmp_path / "étude 1-2.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "étude 1.png").read_text() == "mine"


def test_force_replaces_a_file_but_never_the_results(mrac, results, tmp_path):
    (tmp_path / "old.PDF").write_text("mine")
    assert "--force" in mrac.refusal("plot", results, "-o", "old.PDF")
    assert "input" in mrac.refusal("plot", results, "-o", results, "--force")
    done = mrac("plot", results, "-o", "old.PDF", "--force", "--quiet", "--no-title",
                "--case", "adaptation.gain=2", "--seed", 1, "--states", "x2")
    assert done.stdout == "" and (tmp_path / "old.PDF").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("words, cause", [
    (["plot", "-o", "a.jpg"], ".png, .svg, .pdf"),
    (["report", "--metric", "rms_eror"], "rms_error"),
    (["plot", "--case", "7"], "from 0 to 1"),
    (["plot", "--seed", "0"], "--case"),
])
def test_bad_options_are_refused(mrac, results, words, cause):
    assert cause in mrac.refusal(*words, results)


@pytest.mark.parametrize("command", ["plot", "report"])
def test_other_files_are_refused(mrac, brief, command):
    assert "scenario.yaml" in mrac.refusal(command, brief)


def test_without_python_or_its_packages_it_says_what_to_install(mrac, results, tmp_path):
    bare = tmp_path / "bare-python"
    bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S -E "$@"\n')
    bare.chmod(0o755)
    for command, python in ("plot", tmp_path / "absent"), ("report", bare):
        message = mrac(command, results, status=1,
                       env={**os.environ, "MRAC_PYTHON": str(python)}).stderr
        assert "python3-matplotlib" in message and "Traceback" not in message
