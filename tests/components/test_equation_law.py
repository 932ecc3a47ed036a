"""Laws written as equations: what they compute, what they store, and what is refused."""
import numpy as np
import pytest
import yaml

from reference.compare import DONE, FAILED, assert_accurate, misfit
from reference.laws import SHIPPED
from reference.scenarios import dense, lag, network, rocking
from test_own_law import scenario as tuner_scenario, solve as solve_tuner

PLAIN = "Theta(0) = zeros(N, l)\ndTheta/dt = Gamma*Phi*e'*P*B\nf_hat = Theta'*Phi\n"
TUNER = """
V(0) = zeros(N, l)
Theta(0) = zeros(N, l)
dV/dt = learning * Gamma * Phi * e' * P * B
dTheta/dt = beta * (V - Theta) * (1 + mu * Phi' * Phi)
f_hat = Theta' * Phi
"""


def own(equations, **adaptation):
    return rocking(adaptation={"equations": equations, **adaptation})


def assert_like_standard(mrac, scenario, sigma):
    """Returns the run of the law in equations.

    A high gain makes the solver's error in f_hat ten times that in x, hence the tolerance."""
    scenario = {**scenario, "simulation": {**scenario["simulation"], "tolerance": 1e-9}}
    standard = mrac.run(scenario, "--set", f"adaptation.sigma={sigma}")
    run = mrac.run(scenario, "--set", "adaptation.law=gradient",
                   "--set", f"adaptation.parameters.sigma={sigma}")
    for name in ("x", "u", "f_hat", "theta_norm"):
        assert misfit(run["signals/" + name], standard["signals/" + name], axis=0) < 1e-6, name
    assert misfit(run["states/Theta"].reshape(standard["theta"].shape), standard["theta"]) < 1e-6
    return run


@pytest.mark.parametrize("width", [8, 20000])
def test_gradient_agrees_with_standard(mrac, wing_rock, width):
    wing_rock["features"]["network"]["width"] = width
    assert_like_standard(mrac, wing_rock, 0)


@pytest.mark.parametrize("width, tolerance, name, within", [
    (8, None, "x", 1e-6), (20000, None, "x", 1e-6), (8, 1e-11, "f_hat", 2e-8)])
def test_the_two_differ_only_by_the_solvers_error(mrac, wing_rock, width, tolerance, name, within):
    wing_rock["features"]["network"]["width"] = width
    wing_rock["simulation"]["tolerance"] = tolerance
    standard, run = mrac.run(wing_rock), mrac.run(wing_rock, "--set", "adaptation.law=gradient")
    assert misfit(run["signals/" + name], standard["signals/" + name], axis=0) < within


def test_with_every_block_unequal_gains_a_leak_projection_and_a_freeze(mrac):
    scenario = dense(3)
    scenario["features"].update(state={"gain": 40}, command={}, polynomial={"degree": 2},
                                rbf={"centres": 5}, expressions={"terms": ["sin(t)*x1"]})
    scenario["adaptation"].update(projection={"bound": 0.1}, freeze_at=2.5)
    assert assert_like_standard(mrac, scenario, 0.01)["metrics/projection_time"] > 0.2


@pytest.mark.parametrize("width", [8, 64])
@pytest.mark.parametrize("beta", [2, 1e6])
def test_it_keeps_the_promised_accuracy_whether_stiff_or_not(mrac, width, beta):
    scenario = tuner_scenario(width, beta)
    scenario["adaptation"] = {"gain": 20, "equations": TUNER, "parameters": {"beta": beta, "mu": 1}}
    run = mrac.run(scenario, "--save", "weights")
    exact = solve_tuner(run, beta)
    assert_accurate(run, exact[:, :2])
    assert misfit(run["signals/states/Theta"], exact[:, 4 + width:]) < 1e-5
    assert run["metrics/steps"] < 5000 and (run["metrics/stiff_steps"] > 0) == (beta > 1e3)


def test_features_at_the_state_are_phi(mrac):
    scenario = {**own(PLAIN, gain=50), "features": {"bias": {}, "state": {}, **network(11)}}
    expected = mrac.run(scenario)["signals/x"]
    scenario["adaptation"]["equations"] = PLAIN.replace("Phi", "features(e + xr)")
    assert misfit(mrac.run(scenario)["signals/x"], expected) < 1e-6


RECOVERY = """
    W(0) = zeros(N, l)
    dW/dt = Gamma * (Phi*e'*P*B - 0.1 * %s)
    f_hat = W' * Phi"""


@pytest.mark.parametrize("term", [
    "jacobian(Phi, x) * jacobian(Phi, x)' * W",
    "gradient(sum(gradient(W'*Phi, x).^2) / 2, W)",
    "jacobian([1; sin(e(1) + xr(1)); x1*e(2) + x1*xr(2)], x) * gradient(W'*features(x), x)"])
def test_phi_and_e_follow_x_in_a_derivative(mrac, term):
    """Calise and Yucelen's adaptive loop recovery, against its Jacobian written by hand."""
    features = {"features": {"expressions": {"terms": [1, "sin(x1)", "x1*x2"]}}}
    by_hand = RECOVERY % "J*J'*W" + "\nJ = [0, 0; cos(x1), 0; x2, x1]"
    found, expected, plain = (mrac.run({**own(law, gain=50), **features})["states/W"]
                              for law in (RECOVERY % term, by_hand, RECOVERY % 0))
    assert misfit(found, expected) < 1e-6 and misfit(plain, expected) > 0.1


def test_e_follows_xr_in_a_derivative(mrac):
    run = mrac.run(own("J(0) = jacobian(e, xr)\nf_hat = 0"))
    assert np.array_equal(run["states/J"], -np.eye(2))


def test_updates_read_the_old_values_and_matrices_are_stored_by_rows(mrac):
    law = """
        a(0) = reshape(1:40, 5, 8)
        b(0) = -a
        count(0) = 0
        next(a, 1) = b
        next(b, 1) = a
        next(count, 0.25) = count + 1
        f_hat = 0"""
    run = mrac.run(lag(3.5, 0.5, adaptation={"equations": law}), "--save", "weights")
    first = np.arange(1, 41).reshape(8, 5).T
    assert np.array_equal(run["signals/states/a"], [first * (-1)**(k // 2) for k in range(8)])
    assert np.array_equal(run["states/b"], first) and run["states/count"] == 14


def test_a_law_that_defines_u_needs_no_match_unless_it_uses_the_gains(mrac):
    scenario = {"plant": {"A": [[-1, 0], [0, -2]], "B": [0, 1], "x0": [1, 1]},
                "reference": {"A": [[-3, 0], [0, -3]]}, "adaptation": {"equations": "u = -x2"},
                "simulation": {"duration": 2, "sample": 0.1}}
    run = mrac.run(scenario)
    assert_accurate(run, np.exp(np.outer(run["time"], [-1, -3])))
    assert "signals/f_hat" not in run
    assert "no gain Kx matches" in mrac.refusal(
        "run", scenario, "--set", "adaptation.equations=u = Kx*x")


def test_u_applied_is_the_command_within_the_position_limit(mrac):
    law = "area(0) = 0\ndarea/dt = u_applied\nu = 3\n"
    run = mrac.run(lag(adaptation={"equations": law}, actuator={"limit": 0.5}))
    assert run["states/area"] == pytest.approx(2)


def test_parameters_use_the_scenarios_medians_and_keep_their_letter_case(mrac):
    scenario = lag(parameters={"k": {"uniform": [1, 5]}}, plant={"x0": "k"}, adaptation={
        "equations": "u = k + 10*K + sum(M(:))", "parameters": {"k": "k", "K": 0, "M": "eye(n)"}})
    run = mrac.run(scenario, "--set", "adaptation.parameters.K=2")
    assert np.all(run["signals/u"] == 24) and run["signals/x"][0] != 3


def test_random_first_values_follow_the_seed_on_any_thread(mrac):
    scenario = rocking(1, adaptation={"law": "deep", "parameters": {"spread": 0.3}})
    one, two = (mrac.results("batch", scenario, "--seeds", 6, "--save", "all", "--jobs", count)[0]
                for count in (1, 2))
    assert one.bits() == two.bits() and len(set(one["metrics/rms_error"])) == 6


def test_features_beside_a_law_that_has_no_use_for_them_change_nothing(mrac):
    scenario = rocking(adaptation={"law": "l1_piecewise"})
    beside = mrac.results("run", scenario)[0]
    assert beside.bits() == mrac.results("run", scenario, "--set", "features=null")[0].bits()


@pytest.mark.parametrize("law", SHIPPED)
def test_each_shipped_law_works_on_the_quick_start(mrac, wing_rock, law):
    wing_rock["features"]["network"]["width"] = 32
    wing_rock["simulation"]["duration"] = 15
    unadapted = mrac.run(wing_rock, "--set", "features=null")["metrics/rms_error"]
    for edit in (f"adaptation.law={law}", f"adaptation={{law: {law}}}"):
        run = mrac.run(wing_rock, "--set", edit)
        assert run["status"] == DONE and run["metrics/rms_error"] < 0.7 * unadapted


@pytest.mark.parametrize("law", SHIPPED)
def test_each_shipped_law_takes_several_inputs_and_freezes(mrac, law):
    scenario = dense(1, duration=1, features={"bias": {}, "state": {}},
                     adaptation={"law": law, "freeze_at": 0.5})
    run = mrac.run(scenario, "--save", "weights")
    weights = next(run["signals/states/" + name] for name in ("Theta", "W", "W1", "sigma")
                   if "states/" + name in run)
    assert run["status"] == DONE and np.ptp(weights[:30], axis=0).any()
    assert np.ptp(weights[31:], axis=0).max() < 1e-12


def test_every_shipped_law_is_tested(root):
    assert sorted(SHIPPED) == sorted(path.stem for path in root.glob("models/laws/*.yaml"))


# ---- Files ----

def test_list_shows_each_laws_equations_and_parameters(mrac, root):
    text, listed = mrac("list", "laws").stdout, mrac.json("list", "laws")["laws"]
    assert [law["name"] for law in listed] == ["standard", *SHIPPED]
    for law in listed[1:]:
        file = yaml.safe_load((root / f"models/laws/{law['name']}.yaml").read_text())
        assert law["equations"] == file["equations"]
        assert all(line in text for line in file["equations"].splitlines())
        assert [key["name"] for key in law["keys"] if key["help"]] == list(file["parameters"])


def test_a_copy_of_a_shipped_law_runs_as_it_does(mrac):
    mrac("init", "laws/l1", "-o", "mine.yaml")
    copy, shipped = (mrac.results("run", rocking(1, adaptation={"law": law}))[0]
                     for law in ("mine.yaml", "l1"))
    assert copy.bits() == shipped.bits()


def test_a_results_file_reruns_without_the_laws_file(mrac):
    (mrac.folder / "laws").mkdir()
    table = mrac.write("2\n", "laws/mu.csv")
    file = mrac.write({"help": "A tuner", "parameters": {"beta": 1, "mu": {"file": "mu.csv"}},
                       "equations": TUNER}, "laws/mine.yaml")
    scenario = rocking(adaptation={"law": "laws/mine.yaml", "gain": 5, "parameters": {"Beta": 3}})
    first = mrac.results("run", scenario)[0]
    file.unlink()
    table.unlink()
    assert yaml.safe_load(first.attrs["scenario"])["adaptation"]["law"]["equations"] == TUNER
    again = mrac.results("run", first.attrs["scenario"])[0]
    inline = mrac.results("run", own(TUNER, gain=5, parameters={"beta": 3, "mu": 2}))[0]
    assert first.bits() == again.bits() == inline.bits()


@pytest.mark.parametrize("text, words", [
    ("help: Mine\nequations: |\n  a = 1\n  f_hat = b\n", "mine.yaml:4:"),
    ("parameters:\n  k: x\nequations: f_hat = k\n", "mine.yaml:2:"),
    ("equation: f_hat = 0\n", "did you mean 'equations'"),
    ("help: Mine\n", "equations: is missing"),
    ("f_hat = 0\n", "must be a map"),
    ("parameters: {k: }\nequations: f_hat = k\n", "adaptation.parameters.k: needs a value"),
    ("parameters: {k: j, j: k}\nequations: f_hat = k\n", "depends on itself"),
], ids=str)
def test_a_wrong_file_is_refused(mrac, text, words):
    mrac.write(text, "mine.yaml")
    assert words in mrac.refusal("run", lag(adaptation={"law": "mine.yaml"}))


# ---- Refusals ----

HEAD = """\
plant: {model: wing_rock}
parameters: {wn: 2}
reference: {A: [[0, 1], [-wn^2, -2.8]]}
domain: {radius: 4}
features: {network: {width: 9}}
simulation: {duration: 1}
adaptation:
  equations: |
    W(0) = zeros(N, l)
"""


@pytest.mark.parametrize("lines, words", [
    (["f_hat = W * Phi"], "cannot multiply a 9 by 1 matrix by a 9 by 1"),
    (["dW/dt = Phi'", "f_hat = W'*Phi"], "'W' is 9 by 1, but its rate is 1 by 9"),
    (["f_hat = Phi"], "f_hat must be 1 by 1"),
    (["f_hat = W'*Phy"], "did you mean 'Phi'"),
    (["f_hat = f"], "no controller knows f"),
    (["W_dot = Phi", "f_hat = W'*Phi"], "write dW/dt ="),
    (["f_hat = B'*I*e"], "eye(n)"),
    (["f_hat = wn"], "adaptation.parameters: {wn: wn}"),
    (["f_hat = phi"], "a law calls that state x(1)"),
    (["dW/dt = Phi*u", "f_hat = 0"], "is u_applied"),
    (["dV/dt = Phi", "f_hat = V'*Phi"], "'V' has no first value"),
    (["u = -z", "z = u_applied/2"], "algebraic loop"),
    (["f_hat = u_applied"], "algebraic loop"),
    (["u = 1 - u"], "'u' depends on itself"),
    (["V(0) = u_applied", "u = 0"], "algebraic loop"),
    (["f_hat = 1", "u = 2"], "both f_hat and u"),
    (["dW/dt = proj(2*W, Phi)", "u = 0"], "must be one of the law's states"),
    (["f_hat = W'*features(1)"], "needs a vector of 2 entries"),
], ids=str)
def test_a_wrong_line_is_refused_with_its_number(mrac, lines, words):
    message = mrac.refusal("run", HEAD + "".join(f"    {line}\n" for line in lines))
    assert message.startswith("scenario.yaml:10:") and words in message


@pytest.mark.parametrize("line, words", [
    ("gain: 5", "do not use gain or Gamma"), ("Q: 2", "do not use P or Q"),
    ("projection: {bound: 1}", "do not use proj"), ("freeze_at: 1", "do not use learning"),
    ("filter: 5", "do not use Phi_f or y_f"), ("sigma: 0.1", "belongs to the standard law"),
    ("parameters: {k: 1}", "do not use this parameter"), ("law: l1", "either law or equations"),
], ids=str)
def test_a_key_that_the_law_ignores_is_refused_with_its_line(mrac, line, words):
    message = mrac.refusal("run", f"{HEAD}    f_hat = W'*Phi\n  {line}\n")
    assert message.startswith("scenario.yaml:11:") and words in message


@pytest.mark.parametrize("scenario, words", [
    (own("a = 1"), 'needs a line "f_hat = ..." or "u = ..."'),
    (own(PLAIN), "adaptation.gain: is missing"),
    ({**own("u = Phi"), "features": {"bias": {"gain": 2}}}, "features.bias.gain: this law ignores"),
    (rocking(adaptation={"law": "l_1"}), "did you mean 'l1'"),
    (rocking(adaptation={"law": "absent.yaml"}), "cannot read"),
    (rocking(adaptation={"law": "l1", "parameters": {"bandwith": 1}}), "did you mean 'bandwidth'"),
    (rocking(adaptation={"law": "l1", "parameters": {"bandwidth": -1}}), "must be positive"),
    (rocking(adaptation={"law": "l1", "parameters": {"lowest": 2}}), "requires lowest < 1"),
    (rocking(adaptation={"law": "l1_piecewise", "gain": 5}), "the law l1_piecewise ignores"),
    (rocking(adaptation={"law": "least_squares"}, features=network(20000)), "would not fit"),
    (rocking(adaptation={"law": "l1"}, sensor={"output": ["x2"]}), "observer"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_other_refusals(mrac, scenario, words):
    assert words in mrac.refusal("run", scenario, timeout=10)


def test_a_rate_that_is_not_finite_is_named(mrac):
    scenario = rocking(adaptation={"law": "set_theoretic"})
    done = mrac("run", scenario, "--set", "reference.x0=[0, 0]", "-o", "out.h5", status=None)
    assert mrac.read("out.h5")[0]["status"] == FAILED
    assert "dTheta/dt in adaptation.law is not finite at t = 0" in done.stdout + done.stderr
