"""Bad input exits with 2, names the file, line and key with the cause, and writes nothing."""

import re

import pytest

from test_forms import AR, CLEAN, F

# name: (old text, new text, line, key, words of the cause)
MISTAKES = {
    "A not square": ("[[0, 1], [0, 0]]", "[0, 1, 0, 0]", 4, "plant.A", "square"),
    "ragged rows": ("[[0, 1], [0, 0]]", "[0 1; 0]", 4, "plant.A", "row 2 has 1"),
    "B of another size": ("[[0], [1]]", "[0, 0, 1]", 5, "plant.B", "2 rows"),
    "B is zero": ("[[0], [1]]", "[0, 0]", 5, "plant.B", "zero"),
    "x0 too short": ("[1, -0.5]", "1", 7, "plant.x0", "2 by 1"),
    "two f for one input": (F, '["x1", "x2"]', 6, "plant.f", "needs 1 expression"),
    "not Hurwitz": (AR, "[0 1; 4 -2.8]", 9, "reference.A", "Hurwitz"),
    "marginal": (AR, "[0 1; -4 0]", 9, "reference.A", "Hurwitz"),
    "no Kx": (AR, "[0 1.1; -4 -2.8]", 9, "reference.A", "row 1"),
    "no Kr": ("[[0], [4]]", "[1, 4]", 10, "reference.B", "row 1"),
    "Q indefinite": ("[[2, 0], [0, 3]]", "[1 2; 2 1]", 17, "adaptation.Q", "positive definite"),
    "Q unsymmetric": ("[[2, 0], [0, 3]]", "[2 1; 0 3]", 17, "adaptation.Q", "symmetric"),
    "negative gain": ("500", "-1", 17, "adaptation.gain", "negative"),
    "no gain": ("gain: 500, ", "", 17, "adaptation.gain", "missing"),
    "empty value": ("  x0: [1, -0.5]", "  x0:", 7, "plant.x0", "no value"),
    "no duration": ("duration: 1, ", "", 18, "simulation.duration", "missing"),
    "fractional width": ("width: 8", "width: 8.5", 16, "features.network.width", "whole"),
    "no domain": ("domain: {radius: 4}", "seed: 1", 16, "features.network", "domain"),
    "negative effectiveness": ("  x0:", "  effectiveness: 1 - 2*t\n  x0:", 7,
                               "plant.effectiveness", "t = 0.5"),
    "no such channel": ("omega: 0.5", "omega: 0.5, channel: 2", 12,
                        "command.0.channel", "at most 1"),
    "key of another signal": ("omega: 0.5", "omega: 0.5, period: 2", 12,
                              "command.0.period", "square"),
    "unknown key": ("duration", "duraton", 18, "simulation.duraton", "did you mean 'duration'"),
    "unknown section": ("adaptation", "adaption", 17, "adaption", "did you mean 'adaptation'"),
    "unknown block": ("bias", "bais", 15, "features.bais", "did you mean 'bias'"),
    "unknown activation": ("leaky_relu", "tahn", 16, "features.network.activation", "mean 'tanh'"),
    "unknown signal": ("sine", "sin", 12, "command.0.type", "did you mean 'sine'"),
    "repeated key": ("  x0:", "  B: [0, 2]\n  x0:", 7, "B", "repeated key, first given on line 5"),
    "repeated in capitals": ("  x0:", "  b: [0, 2]\n  x0:", 5, "plant.b", "again on line 7"),
    "colon without a space": ("radius: 4", "radius:4", 13, "domain.radius:4", "space"),
    "unknown state": ("x2^2", "x3^2", 6, "plant.f", "unknown name 'x3'"),
    "unknown function": ("sin(x1)", "rnd()", 6, "plant.f", "unknown function 'rnd'"),
    "missing operand": ("x2^2", "x2^", 6, "plant.f", "missing"),
    "missing star": ("0.5*sin", "0.5sin", 6, "plant.f", "needs *"),
    "decimal comma": ("0.5*sin(x1)", "0,5*x1", 6, "plant.f", "decimals with a point"),
    "decimal comma unquoted": (F, "[0,5*x1]", 6, "plant.f", "decimal comma"),
    "decimal comma in a map": ("omega: 0.5", "omega: 0,5", 12, "command.0.5", "decimals"),
    "decimal comma or list": ("{gain: 500, Q: [[2, 0], [0, 3]]}", "\n  gain: 1\n  Q: 1,5", 19,
                              "adaptation.Q", "a decimal comma, or a list"),
    "decimal commas in a row": ("[1, -0.5]", "1,5 -0,5", 7, "plant.x0", "ambiguous"),
    "factor of one or all": ("[1, -0.5]", "1.0e+03 * 1.5 2.5", 7, "plant.x0", "1e3*[1 2; 3 4]"),
    "remainder": ("x2^2", "x2 % 2", 6, "plant.f", "mod(a, b)"),
    "matrix for a number": ("500", "eye(2)", 17, "adaptation.gain", "one number"),
    "vector for one input": (F, "2*x", 6, "plant.f", "needs 1 expression, but has 2"),
    "scalar for a column": ("  x0:", "  d: x1\n  x0:", 7, "plant.d", "needs 2 expressions"),
    "shapes": (AR, "eye(2)*ones(3)", 9, "reference.A", "2 by 2 matrix by a 3 by 3"),
    "missing star after a name": ("x2^2", "wn(x2 + 1)", 6, "plant.f", "needs *"),
    "python's index": ("x2^2", "x[1]", 6, "plant.f", "count from 1"),
    "infinite entry": (AR, "[0 1; 1/0 2]", 9, "reference.A", "row 2, column 1"),
    "missing parameter table": ("wn: 2", "wn: {file: none.csv}", 2, "parameters.wn.file",
                                "No such file"),
    "assignment": ("x2^2", "x1=5", 6, "plant.f", "assign"),
    "chained comparison": ("x2^2", "(1<x1<2)", 6, "plant.f", "do not chain"),
    "numpy's repr": (AR, "array([[0., 1.], [-4., -2.8]])", 9, "reference.A", "list of rows"),
    "cut at its comma": (F, "[atan2(x1,x2)]", 6, "plant.f", "quotes"),
    "typographic minus": ("-2.8", "\u22122.8", 9, "reference.A", "typographic minus"),
    "dash in an expression": ("+ x2", "\u2013 x2", 6, "plant.f", "typographic minus"),
    "time in a constant": ("500", "500*t", 17, "adaptation.gain", "cannot depend on t"),
    "infinite constant": ("500", "1/0", 17, "adaptation.gain", "finite"),
    "circular parameters": ("{wn: 2}", "{wn: k, k: wn}", 2, "parameters.wn", "itself"),
    "reserved parameter": ("{wn: 2}", "{wn: 2, pi: 3}", 2, "parameters.pi", "meaning"),
    "dispersed controller": ("{wn: 2}", "{wn: {uniform: [1, 2]}}", 2, "parameters.wn", "--sweep"),
    "missing table": ("sine, amplitude: 1, omega: 0.5", "table, file: none.csv", 12,
                      "command.0.file", "No such file"),
    "improper actuator": ("domain:", "actuator: {numerator: [1, 0], denominator: 1}\ndomain:", 13,
                          "actuator.numerator", "proper"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_mistake(mrac, name):
    old, new, line, key, cause = MISTAKES[name]
    message = mrac.refusal("run", CLEAN.replace(old, new, 1))
    assert re.search(rf"scenario\.yaml:{line}:\d+: {re.escape(key)}: .*{re.escape(cause)}", message)


@pytest.mark.parametrize("text, line, cause", [
    (CLEAN.replace("  B: [[0], [1]]", "\tB: [[0], [1]]").encode(), 5, "tab"),
    (CLEAN.replace("\n  ", "\n\t").encode(), 4, "tab"),
    ((CLEAN + "---\nname: again\n").encode(), 19, "second document"),
    (CLEAN.replace("domain:", "# réglage\ndomain:").encode("latin-1"), 13, "UTF-8"),
    (CLEAN.encode("utf-16"), 1, "UTF-8"),
    (CLEAN.replace(F, "t > 1 ? 1 : 0").encode(), 6, "quotes"),
    (CLEAN.replace("name: ", "name:\u00a0").encode(), 1, "no-break space"),
    (f"```yaml\n{CLEAN}```\n".encode(), 1, "code fence"),
    (b"", 1, "map of keys"),
    (b"- 1\n- 2\n", 1, "map of keys"),
], ids=["tab", "tabs", "documents", "latin-1", "utf-16", "colon", "no-break", "fence",
        "empty", "list"])
def test_broken_file(mrac, text, line, cause):
    assert re.search(rf"scenario\.yaml:{line}:\d+: .*{cause}", mrac.refusal("run", text))


@pytest.mark.parametrize("old, paste", [
    ("[[0], [1]]", "[0 1]'"), (AR, "[0 1; -4 -2.8];"), (AR, "[0 0.5; -2 -1.4]*2"),
    (AR, "[[ 0.   1. ]\n      [-4.  -2.8]]"), ("[[2, 0], [0, 3]]", "diag([2 3])"),
])
def test_a_paste_that_yaml_refuses_is_shown_as_it_works(mrac, old, paste):
    message = mrac.refusal("run", CLEAN.replace(old, paste))
    spelling = re.search(r'put it in quotes: (".*")', message, re.S)[1]
    assert spelling == f'"{paste}"'
    assert (mrac.results("run", CLEAN.replace(old, spelling))[0].bits()
            == mrac.results("run", CLEAN)[0].bits())


def test_missing_file_and_folder(mrac):
    assert re.search("none.yaml.*No such file", mrac.refusal("run", "none.yaml"))
    assert "directory" in mrac.refusal("check", ".")


@pytest.mark.parametrize("setting, cause", [
    ("adaptation.gian=1", "did you mean 'gain'"), ("parameters.wm=3", "did you mean 'wn'"),
    ("command.3.omega=1", "list of 1"), ("adaptation.gain=[1", "not valid YAML"),
    ("adaptation.gain= ", "empty"), ("name.first=1", "no place"), ("a..b=1", "dotted key"),
    ("adaptation.Q=1,5", "ambiguous"), ("domain.scale=1,5", "ambiguous"),
    ("adaptation.gain=1,5", "decimals with a point"), ("plant.x0=[1 0]'", "quotes: \"[1 0]'\""),
])
def test_bad_setting(mrac, setting, cause):
    assert cause in mrac.refusal("run", CLEAN, "--set", setting)


def test_an_existing_file_is_not_harmed(mrac):
    kept = mrac.write(b"earlier results", "kept.h5")
    mrac.refusal("run", CLEAN.replace("500", "-1"), "-o", kept, "--force")
    mrac.refusal("run", CLEAN, "-o", kept)
    assert kept.read_bytes() == b"earlier results"


def test_a_message_cannot_drive_the_terminal(mrac):
    assert "\x1b" not in mrac.refusal("run", CLEAN + '"\\e[2Jkey": 1\n')
