"""plant.equations: names, hidden states, the linearisation, the trim, files, and what sees them."""
import numpy as np
import pytest
import yaml
from scipy.integrate import solve_ivp

from reference.compare import FAILED, assert_accurate


def loop(equations, states=("q",), **plant):
    return {"plant": {"states": states, "equations": equations, **plant},
            "reference": {"lqr": {"Q": 1}}, "simulation": {"duration": 2, "sample": 0.1}}


def uncontrolled(equations, **plant):
    return {**loop(equations, **plant), "controller": {"Kx": 0}}


def solution(rate, start, run):
    return solve_ivp(rate, run["time"][[0, -1]], start, "DOP853", run["time"], rtol=1e-11,
                     atol=1e-13).y.T


@pytest.mark.parametrize("plant", [
    dict(equations="dx/dt = [x2; sin(x1) + 2*u]", states=2),
    dict(equations="dx1/dt = x(2)\ndx2/dt = sin(x1) + 2*u1", states=None, x0=[0, 0]),
    dict(equations="dv/dt = sin(x) + 2*push\ndx/dt = v", states=["x", "v"], inputs=["push"]),
    dict(equations="du/dt = w; % speed\ndw/dt = sin(u) + 2*push;", states="u w", inputs="push")])
def test_ways_to_name_the_states_and_inputs(mrac, plant):
    found = mrac.json("check", loop(**plant))["design"]
    assert (found["A"], found["B"]) == ([[0, 1], [1, 0]], [[0], [2]])


def test_the_input_is_lambda_times_u_plus_f_and_d_is_added(mrac):
    scenario = loop("dq/dt = -q + u + u^3", effectiveness="1 + t", f="sin(q)", d="0.2*t", x0=0.3)
    scenario["disturbance"] = [{"type": "step", "input": 1, "amplitude": -0.1},
                               {"type": "step", "state": 1, "amplitude": -0.4}]
    run = mrac.run({**scenario, "controller": {"Kx": -2}})

    def rate(t, q):
        u = (1 + t) * (-2 * q + np.sin(q) - 0.1)
        return -q + u + u**3 + 0.2 * t - 0.4

    assert_accurate(run, solution(rate, [0.3], run))
    assert "signals/f" not in run


def test_each_seed_has_its_own_plant_and_the_design_has_the_medians(mrac):
    scenario = uncontrolled("dq/dt = -rate*q + k*u", x0="k")
    scenario["parameters"] = {"k": {"uniform": [1, 3]}, "rate": "k^2"}
    case, = mrac.results("batch", scenario, "--seeds", 4, "--save", "all")
    k = case["parameters/k"][:, None]
    assert (case["design/A"], case["design/B"]) == (-4, 2) and len(set(k.flat)) == 4
    assert case["signals/x"][..., 0] == pytest.approx(k * np.exp(-k**2 * case["time"]), abs=3e-5)


def test_a_and_b_beside_equations_are_the_designers_alone(mrac):
    run = mrac.run({**loop("dq/dt = q + 2*u", A=0, B=1, x0=1), "reference": {"A": -3}})
    assert run["design/Kx"] == -3
    assert_accurate(run, np.exp(-5 * run["time"])[:, None])


def test_matrix_parameters_and_tables(mrac):
    mrac.write("speed,drag\n0,0\n0.5,1\n2,1.5\n", "drag.csv")
    scenario = uncontrolled("dx/dt = M*x + [0; u - interp1(T(:, 1), T(:, 2), abs(x2))*x2]",
                            states=2, x0=[1, 0])
    run = mrac.run({**scenario, "parameters": {"M": [[0, 1], [-4, 0]], "T": {"file": "drag.csv"}}})
    assert_accurate(run, solution(lambda t, x: [
        x[1], -4 * x[0] - np.interp(abs(x[1]), [0, 0.5, 2], [0, 1, 1.5]) * x[1]], [1, 0], run))


def test_coulomb_friction_sticks(mrac):
    scenario = uncontrolled("dx/dt = [v; u - q - 0.3*sign(v)]", states=["q", "v"], x0=[2, 0])
    run = mrac.run(scenario, "--set", "simulation.duration=15")
    assert run["signals/x"][-1] == pytest.approx([-0.2, 0], abs=2e-5)


def test_integrators_are_found_among_the_equations(mrac):
    def integral(rate):
        scenario = loop(f"dI/dt = {rate}\ndq/dt = u - q^3", states=["I", "q"], Bc=[-1, 0])
        run = mrac.run({**scenario, "sensor": {"bias": [5, 0]}, "command": [{"type": "step"}]})
        return (run["signals/y"] - run["signals/x"])[-1, 0]

    assert integral("q") == pytest.approx(0, abs=1e-6)  # the controller's own, so it has no sensor
    assert integral("q + (q > 9)") == pytest.approx(5)
    assert integral("sin(q)") == pytest.approx(5)


# ---- Hidden states ----

def test_hidden_states_move_and_are_stored(mrac):
    run = mrac.run(uncontrolled("xr(0) = 2*q\ndxr/dt = -xr\nM(0) = [1 2 3; 4 5 6]\ndM/dt = -M\n"
                                "dq/dt = xr + M(1, 3) + u", x0=1), "--save", "weights")
    decay = np.exp(-run["time"])
    assert_accurate(run, (6 - 5 * decay)[:, None])
    assert run["signals/states/xr"] == pytest.approx(2 * decay, rel=1e-4)
    assert run["states/M"] == pytest.approx(decay[-1] * np.array([[1, 2, 3], [4, 5, 6]]), rel=1e-4)
    assert run["signals/x_ref"][0] == 1


@pytest.mark.parametrize("equations, A, B", [
    ("z(0) = 0\ndz/dt = 50*(3*u - q - z)\ndq/dt = z", -1, 3),
    ("z(0) = 1\ndz/dt = 4 - z^2\ndq/dt = z*(q + u)", 2, 2),
    ("z(0) = 0.5\ndz/dt = q - abs(q)*z\ndq/dt = z*q + u", 0.5, 1),
    ("c(0) = 7\ndc/dt = 1 + (c - 2)^2\nz(0) = 0\ndz/dt = 2*u - z\ndq/dt = c*q + z", 7, 2)])
def test_hidden_states_are_linearised_at_their_steady_state_if_any(mrac, equations, A, B):
    found = mrac.json("check", loop(equations))["design"]
    assert (found["A"][0][0], found["B"][0][0]) == pytest.approx((A, B), rel=1e-9)


def test_a_random_first_value_follows_the_seed(mrac):
    case, = mrac.results("batch", uncontrolled("z(0) = rand()\ndq/dt = z + u"), "--seeds", 3,
                         "--save", "all")
    assert len(set(case["states/z"])) == 3
    assert case["signals/x"][:, -1, 0] == pytest.approx(2 * case["states/z"], rel=1e-5)


@pytest.mark.parametrize("period", [0, 0.2])
def test_a_hidden_state_may_be_updated_at_its_own_ticks(mrac, period):
    scenario = loop("z(0) = 0\nnext(z, 0.75) = z + 1\ndq/dt = z + u")
    run = mrac.run({**scenario, "controller": {"Kx": 0, "period": period}})
    ramps = np.maximum(run["time"][:, None] - [0.75, 1.5], 0).sum(axis=1)
    assert_accurate(run, ramps[:, None])


# ---- The trim ----

TANK = dict(equations="outflow = sqrt(level)\ndlevel/dt = pump^2 - outflow", states=["level"],
            inputs=["pump"], trim={"x": 16, "u": 1, "free": ["pump"]})


def test_everything_but_the_equations_is_a_deviation_from_the_trim(mrac):
    scenario = {**loop(**TANK, x0=2, effectiveness=0.5), "reference": {"A": -1},
                "sensor": {"output": "8*outflow"},
                "outputs": {"height": "level", "flow": "outflow", "drive": "pump"}}
    run = mrac.run(scenario)
    assert [run[name].item() for name in ("trim/x", "trim/u", "design/A", "design/B")] == \
        pytest.approx([16, 2, -1 / 8, 4], rel=1e-12)
    exact = solution(lambda t, x: (2 - 0.5 * 7 / 32 * 8 * (np.sqrt(16 + x) - 4))**2
                     - np.sqrt(16 + x), [2], run)
    assert_accurate(run, exact)
    assert run["signals/y"] == pytest.approx(8 * (np.sqrt(16 + exact) - 4), rel=1e-4)
    assert run["signals/height"] == pytest.approx(exact[:, 0], rel=1e-4)
    assert run["signals/flow"] == pytest.approx(np.sqrt(16 + exact[:, 0]), rel=1e-5)
    assert run["signals/drive"] == pytest.approx(run["signals/u"][:, 0])


def test_a_hidden_state_can_start_at_the_trim(mrac):
    run = mrac.run(loop("z(0) = u\ndz/dt = u - z\ndq/dt = z - q^2", trim={"x": 3, "free": "u"}))
    assert run["trim/u"] == pytest.approx(9) and np.abs(run["signals/x"]).max() < 1e-12


def test_a_hidden_state_that_is_free_starts_at_its_steady_state(mrac):
    """A stirred tank, whose concentration c is hidden."""
    equations = """c(0) = 0.5
        k = 7.2e10 * exp(-8750/T)
        dc/dt = 1 - c - k*c
        dT/dt = 350 - T + 200*k*c + 2*(u - T)"""
    k = 7.2e10 * np.exp(-8750 / 360)
    free, kept = (mrac.run(loop(equations, ["T"], trim={"x": 360, "free": names}),
                           "--set", "reference={A: -10}") for names in (["u", "c"], ["u"]))
    for run in (free, kept):
        assert run["trim/hidden"] == pytest.approx(1 / (1 + k))
        assert run["trim/u"] == pytest.approx(365 - 100 * k / (1 + k))
    assert np.abs(free["signals/x"]).max() < 1e-9 < 1 < np.abs(kept["signals/x"]).max()


@pytest.mark.parametrize("rate", ["", "dz/dt = q - 1", "dz/dt = (q - 1) - abs(q - 1)*z"])
def test_a_hidden_state_without_a_steady_state_of_its_own_does_not_balance_the_trim(mrac, rate):
    scenario = loop(f"z(0) = 2\n{rate}\ndq/dt = u - z*q", trim={"x": 1, "free": "u"})
    run = mrac.run(scenario)
    assert run["trim/u"] == pytest.approx(2) and np.abs(run["signals/x"]).max() < 1e-9
    run = mrac.run(scenario, "--set", "plant.trim={x: 1, u: 5, free: z}")
    assert run["trim/hidden"] == pytest.approx(5) and np.abs(run["signals/x"]).max() < 1e-9


def test_forces_from_an_energy_are_taken_at_the_true_values(mrac):
    """A levitated ball. At rest the magnet carries its weight, and weakens as 1/(0.05 + gap)^2."""
    found = mrac.json("check", loop("""
        L = 0.02 + 0.01/(1 + gap/0.05)
        dx/dt = [v; 9.81 + gradient(L*u^2/2, gap)/0.1]""", ["gap", "v"],
                                    trim={"x": [0.05, 0], "u": 5, "free": "u"}))
    assert found["trim"]["u"][0] == pytest.approx(np.sqrt(2 * 0.981 / 0.05))
    assert found["design"]["A"][1] == pytest.approx([2 * 9.81 / 0.1, 0])


# ---- The sensor and the outputs ----

@pytest.mark.parametrize("output", ["[x1; x2]", "C*x", ["q", "v"], "[x(1:2)]", "x'", "both"])
def test_forms_of_a_measurement(mrac, output):
    scenario = loop("both = [q; v]\ndx/dt = [v; u]", states=["q", "v"], x0=[1, 0])
    run = mrac.run({**scenario, "parameters": {"C": "eye(2)"}, "sensor": {"output": output}})
    assert np.array_equal(run["signals/y"], run["signals/x"])


def test_a_measurement_may_be_a_hidden_state(mrac):
    scenario = loop("z(0) = 0\ndz/dt = 3*(q - z)\ndq/dt = u", x0=1)
    run = mrac.run({**scenario, "sensor": {"output": "z"}, "metrics": {"most": "highest(z)"}})
    exact = solution(lambda t, x: [-x[1], 3 * (x[0] - x[1])], [1, 0], run)
    assert_accurate(run, exact[:, :1])
    assert run["metrics/most"] == pytest.approx(exact[:, 1].max(), rel=0.01)


@pytest.mark.parametrize("actuator", [{"bandwidth": 5}, {"numerator": 5, "denominator": [1, 5]}])
def test_a_measurement_may_feel_an_input_that_lags(mrac, actuator):
    scenario = {**loop("dq/dt = u", x0=1), "sensor": {"output": "q + u/2"}}
    assert "algebraic loop" in mrac.refusal("check", scenario)
    case, = mrac.results("batch", {**scenario, "actuator": actuator}, "--seeds", 3, "--save", "all")
    run = case.row(2)
    exact = solution(lambda t, x: [x[1], 5 * (-x[0] - x[1] / 2 - x[1])], [1, 0], run)
    assert_accurate(run, exact[:, :1])
    assert np.array_equal(case["signals/y"][0], run["signals/y"])


def test_a_digital_controller_measures_the_input_that_it_still_holds(mrac):
    run = mrac.run({**loop("dq/dt = u", x0=1), "sensor": {"output": "q + u/2"},
                    "controller": {"period": 0.1}})
    q, u = [1.0], 0.0
    for _ in range(20):
        u = -(q[-1] + u / 2)
        q.append(q[-1] + 0.1 * u)
    assert_accurate(run, np.array(q)[:, None])


# ---- Files ----

SPRING = """help: A spring.
states: [q, v]
parameters:
  m: 2
  M: {value: 3*m, positive: true, help: A second mass.}
  k: {file: k.csv}
equations: |
  force = k(2)*q
  dq/dt = v
  dv/dt = (u - force) / (m + M)
x0: [1, 0]
"""


@pytest.fixture
def spring(mrac):
    (mrac.folder / "plants").mkdir()
    mrac.write(SPRING, "plants/spring.yaml")
    mrac.write("k\n1\n32\n", "plants/k.csv")
    return {"plant": {"model": "plants/spring.yaml"}, "reference": {"lqr": {"Q": 1}},
            "controller": {"Kx": 0}, "simulation": {"duration": 2, "sample": 0.1}}


def test_a_plants_file_is_stored_so_that_it_reruns_alone(mrac, spring):
    case, = mrac.results("run", {**spring, "outputs": {"pull": "force/m"}})
    run = case.row(0)
    assert run["signals/x"][:, 0] == pytest.approx(np.cos(2 * run["time"]), abs=1e-5)
    assert run["signals/pull"] == pytest.approx(16 * run["signals/x"][:, 0])
    assert "spring.yaml" in mrac.refusal("run", spring, "-o", "plants/spring.yaml", "--force")
    for path in (mrac.folder / "plants").iterdir():
        path.unlink()
    again = mrac.run(case.attrs["scenario"])
    assert np.array_equal(again["signals/x"], run["signals/x"])


@pytest.mark.parametrize("edits, mass", [(["m=1"], 4), (["M=1"], 3), (["m=5", "M=11"], 16)])
def test_the_scenario_sets_a_files_parameters(mrac, spring, edits, mass):
    checked = mrac.json("check", spring, *(f"--set=plant.parameters.{edit}" for edit in edits))
    assert checked["design"]["B"] == [[0], [1 / mass]]


def test_a_file_keeps_its_own_names(mrac, spring):
    spring["parameters"] = {"m": 100}
    spring["plant"].update(states=["a", "b"], f="a*m")
    assert mrac.json("check", spring)["design"]["B"] == [[0], [1 / 8]]


@pytest.mark.parametrize("old, new, words", [
    ("u - force", "u - forse", ["spring.yaml:10:", "did you mean", "force"]),
    ("x0: [1, 0]", "x0: [1, 0, 0]", ["spring.yaml:11:", "2 by 1"]),
    ("x0:", "start:", ["spring.yaml:11:", "unknown key"]),
    ("m: 2", "m: -2", ["spring.yaml:5:", "must be positive"]),
    ("m: 2", "m: M", ["depends on itself"]),
    ("m: 2", "m: {uniform: [1, 2]}", ["spring.yaml:4:", "plant.parameters.m"]),
    ("m: 2", "m:", ["plant.parameters.m: needs a value"]),
    ("help: A spring.", "plant: {}", ["not a plant's file"])])
def test_a_mistake_in_a_file_is_shown_there(mrac, spring, old, new, words):
    mrac.write(SPRING.replace(old, new), "plants/spring.yaml")
    message = mrac.refusal("check", spring)
    assert all(word in message for word in words), message


def test_a_draw_must_keep_a_positive_parameter_positive(mrac, spring):
    spring["parameters"] = {"load": {"normal": [1, 10]}}
    spring["plant"]["parameters"] = {"M": "load"}
    message = mrac.refusal("batch", spring, "--seeds", 20)
    assert "plant.parameters.M: must be positive" in message and "seed" in message


def test_init_copies_a_shipped_plant(mrac, root):
    mrac("init", "plants/f16")
    assert (mrac.folder / "f16_plant.yaml").read_text() == \
        (root / "models" / "plants" / "f16.yaml").read_text()
    scenario = yaml.safe_load((root / "scenarios" / "f16.yaml").read_text())
    assert mrac.json("check", scenario, "--set", "plant.model=f16_plant.yaml") == \
        mrac.json("check", scenario)
    listed = {entry["name"]: entry for entry in mrac.json("list", "plants")["plants"]}
    assert [listed["f16"][key] for key in ("states", "inputs", "file")] == [4, 2, "plants/f16"]
    assert "plants/cart_pole" in mrac.refusal("init", "plants/cart")


# ---- Refusals ----

@pytest.mark.parametrize("plant, words", [
    (dict(equations="dq/dt = u", states=["q", "v"]), "dv/dt"),
    (dict(equations="dx/dt = u\ndq/dt = u"), "already has a rate"),
    (dict(equations="q(0) = 1\ndq/dt = u"), "plant.x0"),
    (dict(equations="push = 1\ndq/dt = push", inputs="push"), "cannot be defined"),
    (dict(equations="dq/dt = u", states=None), "plant.states"),
    (dict(equations="dq/dt = u", inputs="q"), "has the name of"),
    (dict(equations="dq/dt = q*u"), "no effect"),
    (dict(equations="du/dt = -u", states=["u"]), "call the input u1"),
    (dict(equations="dq/dt = u - sqrt(q)"), "no finite derivative"),
    (dict(equations="dq/dt = u", f="u"), "cannot depend on the input"),
    (dict(equations="z(0) = zeros(101, 1)\ndq/dt = u"), "limit is 100"),
    (dict(equations="dq/dt = 1 + u^2", trim={"u": 1, "free": "u"}), "rate of q stays"),
    (dict(equations="z(0) = 0\ndz/dt = 1\ndq/dt = u", trim={"free": "z"}), "rate of z stays"),
    (dict(equations="dq/dt = u - q", trim={"x": 1}), "no equilibrium"),
    (dict(equations="dq/dt = u", trim={"free": "qq"}), "neither a state nor an input"),
    (dict(equations=None, A=0, B=1, trim={"x": 1}), "needs plant.equations"),
    (dict(equations=["dq/dt = u"]), "equations: |")])
def test_refusals(mrac, plant, words):
    assert words in mrac.refusal("check", loop(**plant))


def test_a_hidden_state_cannot_share_a_name_with_a_laws(mrac):
    scenario = {**loop("z(0) = 0\ndq/dt = u"), "adaptation": {"equations": "z(0) = 0\nf_hat = z"}}
    assert "states/z" in mrac.refusal("check", scenario)


def test_a_rate_that_is_not_finite_is_blamed_on_the_equations(mrac):
    done = mrac("run", uncontrolled("dq/dt = u + sqrt(1 - t)"), "-o", "out.h5", status=None)
    assert mrac.read("out.h5")[0]["status"] == FAILED
    assert "plant.equations" in done.stdout + done.stderr


def test_the_approximation_tools_need_the_matched_form_or_a_target(mrac):
    scenario = {**loop("dq/dt = u*(2 + q)"), "domain": {"radius": 1}, "adaptation": {"gain": 1},
                "features": {"network": {"width": 16}}}
    assert "target: is missing" in mrac.refusal("approx", scenario)
    mrac("approx", {**scenario, "target": "sin(q)"})
    assert "not in the form" in mrac("bound", scenario, status=None).stdout
