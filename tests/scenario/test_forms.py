"""A file as people save or type it gives the same bits as the clean one."""

import json
import os

import numpy as np
import pytest
import yaml

CLEAN = """\
name: forms
parameters: {wn: 2}
plant:
  A: [[0, 1], [0, 0]]
  B: [[0], [1]]
  f: ["0.5*sin(x1) + x2^2"]
  x0: [1, -0.5]
reference:
  A: [[0, 1], [-wn^2, -2.8]]
  B: [[0], [4]]
command:
  - {type: sine, amplitude: 1, omega: 0.5}
domain: {radius: 4}
features:
  bias: {}
  network: {activation: leaky_relu, width: 8}
adaptation: {gain: 500, Q: [[2, 0], [0, 3]]}
simulation: {duration: 1, sample: 0.25}
"""
AR = "[[0, 1], [-wn^2, -2.8]]"
F = '["0.5*sin(x1) + x2^2"]'

EDITS = {
    "matlab": (AR, "[0 1; -wn^2 -2.8]"),
    "matlab with commas": (AR, "[0, 1; -wn^2, -2.8]"),
    "matlab in quotes": (AR, '"[0 1; -4 -2.8]"'),
    "matlab with a closing semicolon": (AR, "[0 1; -4 -2.8;]"),
    "matlab over two lines": (AR, "[ 0  1\n      -4 -2.8]"),
    "matlab over two lines with commas": (AR, "[ 0, 1\n      -4, -2.8]"),
    "matlab over two lines with a semicolon": (AR, "[0 1;\n      -4 -2.8]"),
    "matlab in quotes over two lines": (AR, '"[0 1\n      -4 -2.8]"'),
    "spaced operators are one entry": (AR, "[0 2 - 1; -wn * wn -sqrt (7.84)]"),
    "numpy's print": (AR, '"[[ 0.   1. ]\\n [-4.  -2.8]]"'),
    "rows without commas": (AR, "[[0 1], [-4 -2.8]]"),
    "rows with tabs": (AR, "[[0\t1], [-4\t-2.8]]"),
    "block rows": (AR, "\n    - [0, 1]\n    - [-4, -2.8]"),
    "a block of text": (AR, "|\n    0 1\n    -4 -2.8"),
    "quoted entries": (AR, '[["0", "2 -1"], ["-wn^2", "-2.8"]]'),
    "a factor": (AR, "2*[0 0.5; -2 -1.4]"),
    "a factor over two lines": (AR, "2*[0 0.5\n      -2 -1.4]"),
    "matlab's display": (AR, "|\n    1.0e+03 *\n\n    0  0.001\n    -0.004 -0.0028"),
    "matlab's display with no bar": (AR, "\n    1.0e+03 *\n\n    0  0.001\n    -0.004 -0.0028"),
    "matlab's display in brackets": (AR, "[1.0e+03 *\n\n    0  0.001\n    -0.004 -0.0028]"),
    "continued": (AR, "[0, ...\n      1; ...\n      -4 -2.8]"),
    "continued without a semicolon": (AR, "[0 ...\n      1\n      -4 -2.8]"),
    "comments": (AR, "|\n    [0 1   % angle\n    -4 -2.8];  % rate"),
    "transposed": (AR, '"[0 -4; 1 -2.8]\'"'),
    "transposed over two lines": (AR, '"[0 -4\n      1 -2.8]\'"'),
    "closed by a semicolon": (AR, '"[0 1; -4 -2.8];"'),
    "blocks": ("[[0, 1], [0, 0]]", "[zeros(2,1), eye(2,1)]"),
    "diag": ("[[2, 0], [0, 3]]", '"diag([2 3])"'),
    "eye": ("[[2, 0], [0, 3]]", '"2*eye(2) + [0 0; 0 1]"'),
    "zeros": ("  x0:", "  d: zeros(2,1)\n  x0:"),
    "indices": (F, "0.5*sin(x(1)) + x(end)^2"),
    "a product of vectors": (F, '"[0.5 1] * [sin(x1); x2^2]"'),
    "one expression for a column": ("  x0:", "  d: 0*x\n  x0:"),
    "exponent": ("500", "5e2"),
    "no leading zero": ("omega: 0.5", "omega: .5"),
    "plus sign": ("amplitude: 1", "amplitude: +1"),
    "quoted number": ("500", '"500"'),
    "count with an exponent": ("width: 8", "width: 0.8e1"),
    "activation in capitals": ("leaky_relu", "Leaky_ReLU"),
    "activation with a hyphen": ("leaky_relu", "leaky-relu"),
    "signal in capitals": ("sine", "SINE"),
    "key in capitals": ("reference:", "Reference:"),
    "two stars": ("x2^2", "x2**2"),
    "elementwise": ("x2^2", "x2.^2"),
    "space before a bracket": ("sin(x1)", "sin (x1)"),
    "function in capitals": ("sin(x1)", "Sin(x1)"),
    "flat column": ("[[0], [1]]", "[0, 1]"),
    "matlab column": ("[[0], [1]]", "[0; 1]"),
    "matlab vector": ("[1, -0.5]", "[1 -0.5]"),
    "diagonal": ("[[2, 0], [0, 3]]", "[2, 3]"),
    "one expression": (F, "0.5*sin(x1) + x2^2"),
    "unquoted expression": (F, "[0.5*sin(x1) + x2^2]"),
    "one signal": ("command:\n  - ", "command: "),
    "bare block": ("bias: {}", "bias:"),
    "blocks in another order": ("  bias: {}\n  network: {activation: leaky_relu, width: 8}",
                                "  network: {activation: leaky_relu, width: 8}\n  bias: {}"),
    "alias": ("domain: {radius: 4}", "domain: {<<: &size {radius: 4}, scale: 1}"),
    "parameters in any order": ("{wn: 2}", "{wn: 2*half*2, half: 0.5}"),
    "document markers": ("name: forms\n", "%YAML 1.1\n---\nname: forms\n"),
}
ENCODINGS = {
    "a matrix as a parameter": CLEAN.replace(AR, "Ar").replace(
        "{wn: 2}", "{wn: 2, Ar: [[0, 1], [-wn^2, -2.8]]}"),
    "a flat list is a column": CLEAN.replace(AR, "[0 1; -k']").replace(
        "{wn: 2}", "{k: [4, 2.8]}"),
    "a parameter hides a function": CLEAN.replace("wn", "norm"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "crlf inside a matrix": CLEAN.replace(AR, "[0 1\n      -4 -2.8]").replace("\n", "\r\n"),
    "byte-order mark": "\ufeff" + CLEAN,
    "accents before a matrix": "# θ é\n" + CLEAN.replace(AR, "[0 1\n      -4 -2.8]"),
    "closing marker": CLEAN + "---\n",
    "json": json.dumps(yaml.safe_load(CLEAN)),
    "json with tabs": json.dumps(yaml.safe_load(CLEAN), indent="\t", sort_keys=True),
}
FORMS = {**{name: CLEAN.replace(*edit) for name, edit in EDITS.items()}, **ENCODINGS}


@pytest.fixture(scope="module")
def clean(module_mrac):
    return module_mrac.results("run", CLEAN)[0].bits()


@pytest.mark.parametrize("name", FORMS)
def test_form_and_its_stored_copy(mrac, clean, name):
    assert FORMS[name] != CLEAN
    case = mrac.results("run", FORMS[name].encode())[0]
    assert case.bits() == clean
    assert mrac.results("run", case.attrs["scenario"])[0].bits() == clean


def test_a_path_with_spaces_and_accents_in_any_locale(mrac, clean):
    path = mrac.write(CLEAN, "étude à deux.yaml")
    for locale in ("C", "de_DE.UTF-8", "tr_TR.ISO-8859-9"):
        mrac("run", path, "-o", "résultat 1.h5", "--force", env={**os.environ, "LC_ALL": locale})
        assert mrac.read("résultat 1.h5")[0].bits() == clean


@pytest.mark.parametrize("text, value", [
    ("-2^2", -4), ("2^-1", 0.5), ("2^(3^2)", 512), ("10*deg", np.radians(10)), ("pi", np.pi),
    ("mod(-1, 3)", 2), ("pow(2, 0.5)", 2 ** 0.5), ("floor(-1.5) + ceil(0.2)", -1),
    ("erf(1)", 0.8427007929497149), ("log(exp(2))", 2), ("1 < 2 && 2 ~= 3 ? 4 : 5", 4),
    ("(1 < 2) < 2", 1), ("max(1, 2, 3) - min(4, 5)", -1), ("asinh(1e-20)", 1e-20),
    ("hypot(3, 4)", 5), ("atan2(1, -1)", 0.75 * np.pi), ("K + k", 3),
    ("(0.5 || 0.25) ? 7 : 3", 7), ("0.5 && 0.25", 1), ("eye(1) * trace(eye(3))", 3),
])
def test_expression_value(mrac, text, value):
    scenario = {"parameters": {"k": 1, "K": 2}, "plant": {"A": -1, "B": 1},
                "reference": {"A": -1}, "controller": {"Kr": text}, "simulation": {"duration": 1}}
    assert mrac.run(scenario)["design/Kr"].item() == pytest.approx(value, rel=1e-15)


def test_set_reaches_into_lists_and_maps(mrac, clean):
    other = CLEAN.replace("omega: 0.5", "omega: 9").replace("  bias: {}\n", "  state: {}\n")
    settings = ["command.0.omega=0.5", "features.state=null", "features.bias={}",
                "PLANT.a=[0 1;0 0]", "parameters.unit=1", "command.amplitude=unit"]
    assert mrac.results("run", other, *(f"--set={s}" for s in settings))[0].bits() == clean


def test_set_keeps_the_letter_case_of_own_names(mrac):
    scenario = {"plant": {"A": -1, "B": 1, "x0": 1}, "reference": {"A": -1},
                "simulation": {"duration": 1}, "outputs": {"v": "x1", "V": "2*x1"},
                "metrics": {"j": "final(v)", "J": "final(V)"}}
    run = mrac.run(mrac.write(yaml.safe_dump(scenario, sort_keys=False)),
                   "--set", "Outputs.V=3*x1", "--set", "metrics.J=2*final(V)")
    assert [run["metrics/j"], run["metrics/J"]] == pytest.approx(np.exp(-1) * np.array([1, 6]),
                                                                 rel=1e-5)


def test_an_array_that_set_adds_and_nothing_uses_is_refused(mrac):
    np.save(mrac.folder / "w.npy", [2.0])
    assert "neither has nor uses" in mrac.refusal("run", CLEAN, "--set=parameters.w={file: w.npy}")


def test_a_parameter_from_a_file_is_stored_with_the_scenario(mrac, clean):
    table = mrac.write("Reference model\nangle;rate\n0;1\n-4;-2,8\n", "model.csv")
    case = mrac.results("run", CLEAN.replace(AR, "M").replace("wn: 2", "M: {file: model.csv}"))[0]
    table.unlink()
    assert case.bits() == clean
    assert mrac.results("run", case.attrs["scenario"])[0].bits() == clean


def test_a_lone_zero_is_the_integrator(mrac):
    run = mrac.run({"plant": {"A": 0, "B": 1, "x0": 1}, "reference": {"A": -2},
                    "simulation": {"duration": 1}})
    assert run["signals/x"][-1].item() == pytest.approx(np.exp(-2), rel=1e-5)


def test_a_nan_inside_max_fails_the_run(mrac):
    done = mrac("run", CLEAN.replace("0.5*sin(x1)", "max(0, sqrt(-x1))"), status=None)
    assert done.returncode != 0 and "plant.f" in done.stdout + done.stderr


@pytest.mark.parametrize("rows, columns", [(1, 12), (1, 25), (2, 12), (3, 18)])
def test_rows_that_pyyaml_has_folded_keep_their_shape(mrac, rows, columns):
    matrix = "[" + "\n".join([" ".join(["0.123456"] * columns)] * rows) + "]"
    run = mrac.run(mrac.write(dumped_with(matrix)))
    assert [run["metrics/rows"], run["metrics/columns"]] == [rows, columns]


def test_a_row_that_is_folded_into_equal_lines_is_refused(mrac):
    text = dumped_with("[" + " ".join(["0.123456"] * 18) + "]")
    assert "one row that a program has folded" in mrac.refusal("run", mrac.write(text))


def dumped_with(matrix):
    return yaml.safe_dump({"parameters": {"M": matrix}, "plant": {"A": -1, "B": 1},
                           "reference": {"A": -1}, "simulation": {"duration": 1},
                           "metrics": {"rows": "size(M, 1)", "columns": "size(M, 2)"}})
