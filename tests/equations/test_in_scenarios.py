"""MATLAB's meaning in whole scenarios: masks, comments, tags, jumps in runs, and derivatives."""

import numpy as np
import pytest
import yaml

IDLE = "reference: {A: -1, B: 1}\nadaptation: {equations: u = 0}\nsimulation: {duration: 1}\n"


def plant(*lines, parameters="k: 1", x0=0):
    equations = "".join(f"    {line}\n" for line in lines)
    return (f"parameters:\n  {parameters}\n{IDLE}"
            f"plant:\n  states: 1\n  x0: {x0}\n  equations: |\n{equations}")


def last_state(mrac, scenario):
    return mrac.run(scenario)["signals/x"][-1].item()


def test_a_block_comment_is_not_run(mrac):
    scenario = plant("%{", "k = 3;", "%}", "dx/dt = -k*x + u", x0=1)
    assert last_state(mrac, scenario) == pytest.approx(np.exp(-1), rel=1e-6)


@pytest.mark.parametrize("parameter, line, expected", [
    ("top: 1", "free = ~(want > top)", 3), ("top: 1", "free = [3 1 2] > top", 2.5),
    ("m: want < 1", "free = m", 3), ("m: [1 > 0, 2 > 0, 3 > 0]", "free = m", 3),
    ("m: [1, 1, 1]", "free = m", 4.5), ("m: want > 1", "free = m", 0)])
def test_a_mask_picks_its_true_entries(mrac, parameter, line, expected):
    scenario = plant(line, "dx/dt = G(:, free)*want(free) + u",
                     parameters=f"G: [3 1 2]\n  want: [0.5, 0.5, 0.5]\n  {parameter}")
    assert last_state(mrac, scenario) == pytest.approx(expected)


def test_a_mask_that_a_draw_decides_is_refused(mrac):
    scenario = plant("v = [1 2]", "dx/dt = sum(v(v > k)) + u", parameters="k: {uniform: [0, 3]}")
    assert "write v .* mask" in mrac.refusal("check", scenario)


def test_mod_gives_a_pulse_on_every_tenth_tick(mrac):
    assert last_state(mrac, {
        "plant": {"A": 0, "B": 1}, "reference": {"A": -1, "B": 1}, "controller": {"period": 0.01},
        "adaptation": {"equations": "u = mod(t, 0.1) < 0.005"},
        "simulation": {"duration": 30, "sample": 0.01}}) == pytest.approx(3)


@pytest.mark.parametrize("rate, integral", [
    ("interp1([0 0.5 0.50001 2], [0 1e5 0 0], t, 'previous')", 1),
    ("interp1([0 0.5 0.50001 0.50002], [0 0 1e5 0], t, 'nearest')", 1),
    ("interp1(0:0.001:0.999, (0:999) == 617, t, 'previous')", 0.001),
    ("interp1([0.2 0.4], [1 2], t, 'linear', 'extrap')", 2.5),
    ("interp1([0.2 0.4], [1 2], t, 'linear', 0)", 0.3),
    ("mod(t, 0.1)", 0.05), ("mod(t, 0*x)", 0.5), ("rem(t - 0.25, 0.1)", 0.025),
    ("fix(10*t - 2.5)", 2.25), ("sind(90*t)", 2 / np.pi), ("polyval([3 2 1], t)", 3),
    ("exp(5e4*(sind(18000*t) - 1))", 0.00178412858)])  # I0(z)/exp(z), with the Bessel function I0
def test_the_solver_integrates_it(mrac, rate, integral):
    assert last_state(mrac, plant(f"dx/dt = {rate} + u")) == pytest.approx(integral, rel=1e-4)


def test_a_state_slides_on_the_step_of_a_table(mrac):
    scenario = plant("dx/dt = interp1([-1 0.3 1], [1 -2 -2], x, 'previous') + u")
    assert last_state(mrac, scenario) == pytest.approx(0.3, abs=1e-7)


def test_in_metrics_mean_is_the_mean_over_time(mrac):
    scenario = plant("dx/dt = mean([1 3]) + u") + "metrics: {average: mean(x1)}"
    assert mrac.run(scenario)["metrics/average"] == pytest.approx(1)


@pytest.mark.parametrize("value, columns", [
    ("[1, 2,\n    3, 4]", 1), ('"[1, 2,\n    3, 4]"', 4), ("2*[1, 2, 3,\n    4]", 4),
    ("[1 2\n    3 4]", 2), ("2*[1, 2, ...\n    3, 4]", 4)])
def test_a_wrapped_list_stays_one_list(mrac, value, columns):
    scenario = plant("dx/dt = size(K, 2) + u", parameters=f"K: {value}")
    assert last_state(mrac, scenario) == pytest.approx(columns)


@pytest.mark.parametrize("digits", range(1, 13))
def test_a_row_in_equations_stays_a_row_wherever_a_program_folds_it(mrac, digits):
    row = " ".join([f"{1:.{digits}f}"] + ["1.000000000"] * 7)
    scenario = yaml.safe_load(plant("dx/dt = u"))
    scenario["plant"]["equations"] = f"dx/dt = u + sum(1*[{row}]) / 4\n"
    assert last_state(mrac, yaml.safe_dump(scenario)) == pytest.approx(2)


def test_a_list_that_a_program_has_folded_stays_one_list(mrac):
    first = "1." + "0" * 80
    folded = yaml.safe_dump({"parameters": {"K": f"2*[{first}, 2]"}}).split("\n", 1)[1].strip()
    assert ",\n" in folded
    assert last_state(mrac, plant("dx/dt = size(K, 2) + u", parameters=folded)) == pytest.approx(2)


@pytest.mark.parametrize("equations", [
    "dx/dt = u + [1 1]*[1; 1]" + 12 * " + [1 0]*[1; 1] - 1*[1]",
    "k = 2\ndx/dt = u + k" + 12 * " + [1 0]*[1; 1] - 1*[1]" + "\n",
    "k = 2\ndx/dt = u + [1 0]*[k" + 30 * " * 1" + "; 1" + 30 * " - 1" + "]\n"])
def test_equations_that_a_program_has_folded_mean_the_same(mrac, equations):
    scenario = yaml.safe_load(plant("dx/dt = u"))
    scenario["plant"]["equations"] = equations
    assert last_state(mrac, yaml.safe_dump(scenario)) == pytest.approx(2)


@pytest.mark.parametrize("value", ["2*[1, 2,\n    3, 4]", "|\n    [1, 2,\n    3, 4]",
                                   "|\n    [1 2\n    3 4;]", "2*[1, 2,\n    ones(1, 2)]"])
def test_lines_that_could_be_rows_are_refused(mrac, value):
    scenario = plant("dx/dt = size(K, 2) + u", parameters=f"K: {value}")
    assert "end a line with ;" in mrac.refusal("check", scenario)


@pytest.mark.parametrize("section", [
    "requirements:\n  small: ! (max_error > 1)", "requirements:\n  small: !(max_error>1) & 1<2",
    "requirements:\n  small: ! 'max_error > 1'", "outputs:\n  a: [! x1, 2]",
    "outputs:\n  a: ! [1, 0]", "outputs:\n  a:\n  - ! 'x1 > 0'", "outputs: !x {a: x1}",
    "outputs: {! a: x1}", "outputs:\n  a: !!float 2"])
def test_no_tag_is_dropped(mrac, section):
    assert "as a tag" in mrac.refusal("check", plant("dx/dt = u") + section)


def test_a_tag_in_a_setting_is_refused(mrac):
    assert "as a tag" in mrac.refusal("check", plant("dx/dt = u"), "--set", "plant.f=! (x1 > 0)")


@pytest.mark.parametrize("force, slopes", [
    ("u - 9*sign(q)*min(abs(q), 1)", (-9, 0, 1)), ("sign(u)*min(abs(u), 5)", (0, 0, 1)),
    ("u - interp1([-1 0 1], [-1 0 3], q) - (v > 0 ? v : 2*v)", (-2, -1.5, 1)),
    ("u - max([q v 0]) - v*norm(x)", (-0.5, -0.5, 1)),
    ("u + det([q 0 0; 0 2 1; v 0 3])", (6, 0, 1))])
def test_the_linearisation_takes_the_mean_of_both_sides(mrac, force, slopes):
    design = mrac.json("check", {
        "plant": {"states": ["q", "v"], "equations": f"dq/dt = v\ndv/dt = {force}"},
        "reference": {"A": [[0, 1], [-4, -2.8]], "B": [0, 4]},
        "simulation": {"duration": 1}})["design"]
    assert (*design["A"][1], *np.ravel(design["B"][1])) == pytest.approx(slopes)


def law(text):
    return {"plant": {"A": -1, "B": 1}, "reference": {"A": -1, "B": 1},
            "command": {"type": "sine", "omega": 1},
            "features": {"state": {}}, "adaptation": {"equations": f"f_hat = {text}"},
            "simulation": {"duration": 1}}


@pytest.mark.parametrize("text, cause", [
    ("jacobian(r, t)", "derivative of r by t"), ("gradient(x*sin(t), t)", "derivative of x by t"),
    ("jacobian(e, t)", "derivative of e by t"),
    ("jacobian(y, x)", "how y changes"), ("jacobian(x, y)", "change with y"),
    ("gradient(x^2, e)", "by x"), ("jacobian(Phi, e)", "by x"), ("jacobian(Phi, r)", "on r"),
    ("jacobian(u_applied, x)", "u_applied is not known"), ("diff(r)", "not a derivative"),
    ("diff(x, t)", "write jacobian")])
def test_a_law_cannot_have_this_derivative(mrac, text, cause):
    assert cause in mrac.refusal("check", law(text))


def test_a_slope_on_a_corner_goes_through_the_features(mrac):
    scenario = law("0\nz(0) = 0\ndz/dt = jacobian(sign(x) * abs(Phi), x)")
    del scenario["command"]
    assert mrac.run(scenario)["states/z"].item() == pytest.approx(1)


def test_a_plant_has_the_derivative_by_time_only_of_a_function_of_time(mrac):
    assert last_state(mrac, plant("dx/dt = jacobian(t^3, t) + u")) == pytest.approx(1)
    assert "derivative of u by t" in mrac.refusal("check", plant("dx/dt = jacobian(u, t) + u"))
    assert "depend on each other" in mrac.refusal(
        "check", plant("dx/dt = u") + "outputs:\n  slope: jacobian(e, x)")
