"""Tables as spreadsheets and scripts save them."""

import re

import numpy as np
import pytest

SCENARIO = {"plant": {"A": -1, "B": 1}, "reference": {"A": -1, "B": 1},
            "command": {"type": "table", "file": "table é.csv"},
            "simulation": {"duration": 3, "sample": 0.25}}
TIMES, VALUES = [0, 0.5, 2], [1, -2.25, 1500]

SAVED = {
    "bare": "0,1\n0.5,-2.25\n2,1500",
    "header": "time,value\n0,1\n0.5,-2.25\n2,1500\n",
    "title": "Flight 12, run 3\nDate,2024\n\nTime (s),Roll (deg)\n0,1\n0.5,-2.25\n2,1500\n",
    "blank rows": "t,r\n,\n0,1\n\n0.5,-2.25\n,\n2,1500\n,\n\n",
    "empty columns": ",t,r,\n,0,1,\n,0.5,-2.25,\n,2,1500,\n",
    "tabs": "t\tr\n0\t1\n0.5\t-2.25\n2\t1.5E+03\n",
    "tabs and decimal commas": "0\t1\n0,5\t-2,25\n2\t1500\n",
    "semicolons and decimal commas": "sep=;\nZeit;Wert\n0;1\n0,5;-2,25\n2;1500\n",
    "quoted decimal commas": '"t","r"\n"0","1"\n"0,5","-2,25"\n"2","1500"\n',
    "spaces": "# t r\n  0.0e+00   1\n  5.0e-01  -2.25\n  2.0e+00   1500\n",
    "spaces after commas": "0, 1\n0.5, -2.25\n2, 1500\n",
    "windows": "\ufeff0,1\r\n0.5,-2.25\r\n2,1500\r\n",
    "old mac": "0,1\r0.5,-2.25\r2,1500\r",
    "a column of notes": "t,r,note\n0,1,start\n0.5,-2.25,\n2,1500,\"gust, 2 s\"\n",
    "a column of labels": "leg;t;r\nA;0;1\nB;0,5;-2,25\nC;2;1500\n",
    "time in the second column": "roll,Time\n1,0\n-2.25,0.5\n1500,2\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_saved_table(mrac, name):
    table = mrac.write(SAVED[name].encode(), "table é.csv")
    case = mrac.results("run", SCENARIO)[0]
    assert case["signals/r"].ravel() == pytest.approx(np.interp(case["time"], TIMES, VALUES))
    table.unlink()
    assert mrac.results("run", case.attrs["scenario"])[0].bits() == case.bits()


def test_a_table_is_found_beside_its_scenario(mrac):
    (mrac.folder / "study").mkdir()
    mrac.write(b"0,1\n3,4\n", "study/table é.csv")
    run = mrac.run(mrac.write(SCENARIO, "study/scenario.yaml"))
    assert run["signals/r"].ravel() == pytest.approx(1 + run["time"])


@pytest.mark.parametrize("text, cause", [
    (b"t,r\n0,1\n2,2\n1,3\n", r":4: .*out of order"),
    (b"0,1\n1,\n2,3\n", r":2: .*a time and a value"),
    (b"0,one\n1,2\n2,3\n", r":1: .*a time and a value"),
    (b"0,1\n1,NaN\n", r":2: .*a time and a value"),
    (b"0,1\n1,2\ntotal,3\n", r":3: .*a time and a value"),
    (b"0,0,1\n1,0.5,2\n", r":1: has 3 columns"),
    (b"0,1,\n1,,7\n", r":2: .*other columns"),
    (b"0;1.5\n1;2,5\n", r":2: .*both commas and points"),
    (b"0\t1,500\n1\t2,250\n", r":2: .*could be 1 or 1000"),
    ("0,1\n1,\u22122\n".encode(), r":2: .*typographic minus"),
    ("0,1\n1,2\n".encode("utf-16"), r".*not UTF-8"),
    (b"time,value\n", r".*no row of two numbers"),
])
def test_unclear_table(mrac, text, cause):
    mrac.write(text, "table é.csv")
    assert re.search(r"command\.0\.file: table é\.csv" + cause, mrac.refusal("run", SCENARIO))


def test_a_table_named_on_the_command_line_is_found_in_the_current_folder(mrac):
    (mrac.folder / "study").mkdir()
    mrac.write(b"0,1\n3,4\n", "here.csv")
    run = mrac.run(mrac.write(SCENARIO, "study/scenario.yaml"), "--set", "command.file=here.csv")
    assert run["signals/r"].ravel() == pytest.approx(1 + run["time"])
