"""Where the package finds the command, and the files that a dict names."""

import sys
from pathlib import Path

import numpy as np
import pytest
from driving import package_finds_the_command  # noqa: F401

import mrac as package

SCENARIO = {"plant": {"model": "lag.yaml", "x0": 1}, "reference": {"A": -1},
            "adaptation": {"law": "push.yaml"}, "simulation": {"duration": 1}}


@pytest.fixture(autouse=True)
def own_files(package_finds_the_command):  # noqa: F811
    Path("lag.yaml").write_text("states: [q]\nequations: dq/dt = u - q\n")
    Path("push.yaml").write_text("equations: u = -x\n")


def test_a_plant_and_a_law_are_found_from_the_current_folder():
    case = package.run(SCENARIO)[0]
    np.testing.assert_allclose(case.signals["x"].ravel(), np.exp(-2 * case.time), atol=1e-6)
    with pytest.raises(package.InputError, match=f"{Path.cwd()}/absent.yaml"):
        package.run(SCENARIO, set={"adaptation.law": "absent.yaml"})


def test_laws_to_compare_are_found_from_the_current_folder():
    Path("shove.yaml").write_text("equations: u = -2*x\n")
    results = package.compare(SCENARIO, laws=["push.yaml", Path("shove.yaml")], seeds=2)
    assert {"push.yaml", "shove.yaml"} <= {case.label for case in results}


def test_the_command_is_found_beside_the_interpreter(binary, monkeypatch):
    monkeypatch.delenv("MRAC_COMMAND")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "executable", str(binary.with_name("python")))
    assert list(package.run(SCENARIO)[0].status) == ["ok"]
