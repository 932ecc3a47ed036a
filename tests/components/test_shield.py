"""The shield keeps the state in the ball behind real hardware, and says what that rests on."""
import re

import numpy as np
import pytest

from reference.compare import DONE
from reference.limiter import NONE, REFERENCE, SHIELD
from reference.scenarios import rocking
from shielded_plants import HOSTILE, SHIPPED, outcome, random_loop

NO_GUARANTEE, VOID, ESTIMATED = range(3)
SERVO = {"limit": 4, "bandwidth": 30, "rate": 30}
HUGE = {"type": "square", "amplitude": 1000, "period": 3}


@pytest.mark.slow
def test_a_tenth_of_the_random_plants(mrac):
    """Each plant meets the hostile laws and one of the shipped ones."""
    outcomes = [outcome(mrac, seed, [SHIPPED[seed % len(SHIPPED)]]) for seed in range(20)]
    designed = [each for each in outcomes if each.usable_radius]
    assert len(designed) >= 18
    assert max(max(each.radii) for each in designed) <= 1
    assert np.median([each.usable_radius for each in designed]) >= 0.7
    assert np.mean([each.untouched for each in designed]) >= 0.9
    assert np.mean([list(each.returns.values())[0] < 0.05 for each in designed]) >= 0.9


def pendulum(rate="3*sin(x1) + u", more="", **sections):
    """Upright, behind a servo and a delay. `sections` replace those of the same name."""
    scenario = {
        "plant": {"states": 2, "inputs": 1, "equations": f"{more}dx/dt = [x2; {rate}]"},
        "actuator": SERVO, "controller": {"period": 0.02, "delay": 0.03},
        "reference": {"A": [[0, 1], [-4, -3]], "B": [0, 4]},
        "command": HUGE, "domain": {"radius": 1},
        "features": {"bias": {}, "state": {}}, "adaptation": {"gain": 2},
        "simulation": {"duration": 12, "sample": 0.1}, **sections}
    return {key: value for key, value in scenario.items() if value is not None}


def chain(n):
    """Masses on springs, with an input at every other one."""
    k = n // 2
    K = 2 * np.eye(k) - np.eye(k, k=1) - np.eye(k, k=-1)
    return pendulum(
        plant={"A": np.block([[0 * K, np.eye(k)], [-K, -0.1 * np.eye(k)]]),
               "B": np.eye(n)[:, k::2], "f": ["0.3*x1^3"] * len(range(k, n, 2))},
        reference={"lqr": {"Q": 1}}, command=None)


LOOPS = {
    "no actuator": pendulum(actuator=None),
    "no lag": pendulum(actuator={"limit": 4}),
    "no limit": pendulum(actuator={"bandwidth": 30}),
    "a lopsided range": pendulum(actuator={"range": [-3, 6], "bandwidth": 30}),
    "a second-order servo": pendulum(
        actuator={"limit": 4, "numerator": [1600], "denominator": [1, 56, 1600]}),
    "a hidden lag": pendulum("3*sin(x1) + w", "w(0) = 0\ndw/dt = 15*(u - w)\n"),
    "a hidden mode": pendulum(
        "3*sin(x1) + u + w(1)", "w(0) = [0; 0]\ndw/dt = [w(2); -100*w(1) - 4*w(2) + 20*x2]\n"),
    "a poor sensor": pendulum(
        sensor={"noise": 0.005, "bias": 0.02, "quantum": 0.01, "delay": [0.01, 0.03]}),
    "gusts": pendulum(disturbance=[
        {"type": "noise", "input": 1, "amplitude": 0.2, "bandwidth": 5},
        {"type": "pulse", "state": 2, "amplitude": 1, "start": 4, "end": 4.3}]),
    "Runge-Kutta": pendulum(controller={"period": 0.02, "delay": 0.03, "method": "rk4"}),
    "an integrator in the plant": pendulum(
        parameters={"a": {"uniform": [0.9, 1.1]}}, reference={"lqr": {"Q": 4}},
        plant={"A": [[0, "a"], [0, 0.5]], "B": [0, 1], "Bc": [-1, 0]}),
    "a reference of its own": pendulum(
        reference={"equations": "xr = 3*[sin(t); cos(t)]", "A": [[0, 1], [-4, -3]]}, command=None),
    "ten states": chain(10)}


@pytest.mark.parametrize("name", LOOPS)
def test_no_law_takes_the_state_out(mrac, name):
    scenario = LOOPS[name]
    laws = [mrac.write({"equations": text}, f"{law}.yaml").name for law, text in HOSTILE.items()]
    for case in mrac.results("batch", scenario, "--seeds", 2,
                             "--sweep", "adaptation.law=" + ",".join(["standard", *laws])):
        assert case["limiter/type"] == SHIELD and case["limiter/usable_radius"] > 0.4
        assert (case["status"] == DONE).all() and (case["guarantee"] == ESTIMATED).all()
        assert case["metrics/max_radius"].max() <= 1
    unlimited = {**scenario, "limiter": {"type": "none"}, "adaptation": {"law": "pumping.yaml"}}
    free = mrac.run(unlimited, status=None)
    assert "limiter/type" not in free and free["metrics/max_radius"] > 1


@pytest.mark.parametrize("equations", [
    "dx/dt = tf(1, [0.05 1], u)",
    "w(0) = 0\nnext(w, 0.1) = u\ndx/dt = u + 0.2*w",
    "w(0) = 0\nnext(w, 0.002) = w + 0.05*(u - w)\ndx/dt = u + w"])
def test_the_design_covers_hidden_states_that_follow_an_unlimited_input(mrac, equations):
    run = mrac.run(pendulum(
        plant={"states": 1, "inputs": 1, "A": 0, "B": 1, "equations": equations}, actuator=None,
        controller={"period": 0.01}, reference={"A": -2, "B": 2}, limiter={"type": "shield"},
        features=None, adaptation={"equations": HOSTILE["bang_bang"]}))
    assert run["guarantee"] == ESTIMATED and run["metrics/max_radius"] <= 1


@pytest.mark.parametrize("actuator", [{"delay": 0.01}, {"bandwidth": 60}])
def test_the_state_stays_inside_between_the_ticks(mrac, actuator):
    """The input can carry x across the ball in a tick, and reverses part of the way through it."""
    run = mrac.run(pendulum(
        plant={"A": 0, "B": 1}, actuator=actuator, controller={"period": 0.02},
        reference={"A": -80, "B": 80}, limiter={"type": "shield", "anti_windup": False},
        command=None, features=None, adaptation={"equations": HOSTILE["pumping"]}))
    assert run["guarantee"] == ESTIMATED and run["metrics/max_radius"] <= 1


PID = "I(0) = 0\ndI/dt = 3*(r - x1) + 5*(u_applied - u)\nu = -9*x1 - 4*x2 + I"
BURST = [{"type": "sine", "amplitude": 0.2, "omega": 1},
         {"type": "pulse", "amplitude": 0, "start": 2, "end": 4}]
OWN = {
    "a baseline": pendulum(baseline={"equations": PID}, reference="baseline", command=BURST),
    "a reference": pendulum(command=BURST, reference={
        "equations": "m(0) = [0; 0]\ndm/dt = [m(2); 4*(r - m(1)) - 3*m(2)]\nxr = m",
        "A": [[0, 1], [-4, -3]]}),
    "no error dynamics": pendulum(
        command=BURST, reference={"error": "x1 - r"}, features=None,
        adaptation={"equations": "u = -3*sin(x1) - 4*e - 3*x2"})}


@pytest.mark.parametrize("name", OWN)
def test_a_loop_of_the_users_comes_back_from_a_burst(mrac, name):
    calm, burst = (case.row(0) for case in mrac.results(
        "batch", OWN[name], "--seeds", 1, "--save", "all", "--set", "simulation.duration=20",
        "--sweep", "command.1.amplitude=0,100"))
    assert calm["metrics/limiter_time"] == 0 < burst["metrics/limiter_time"]
    assert burst["limiter/type"] == SHIELD and burst["metrics/max_radius"] <= 1
    assert np.abs(burst["signals/x"] - calm["signals/x"])[-10:].max() < 0.05


def test_an_idle_shield_changes_nothing(mrac):
    scenario = pendulum(command=BURST, sensor={"noise": 0.002})
    shielded, plain = (mrac.run({**scenario, "limiter": keys})
                       for keys in ({}, {"type": "reference"}))
    assert shielded["limiter/type"] == SHIELD and shielded["metrics/limiter_time"] == 0
    assert np.abs(shielded["signals/u"] - plain["signals/u"]).max() < 1e-9


@pytest.mark.parametrize("seed", [5, 15, 7])
def test_well_inside_the_ball_no_rollout_is_needed(mrac, seed):
    """The generated C shows the quadratic form that stands for the rollouts."""
    scenario = {**random_loop(seed)[0], "adaptation": {"gain": 2}}
    mrac("codegen", scenario, "-o", "c")
    text = re.search(r"\.idle = \{(.*?)\}", (mrac.folder / "c/controller.c").read_text(), re.S)[1]
    form, n = np.array(text.rstrip(", \n").split(","), float), scenario["plant"]["states"]
    at_rest = form.reshape(round(form.size**0.5), -1)[:n, :n]
    assert np.linalg.det(at_rest)**(-0.5 / n) > 0.5


def test_the_nonlinear_f16_is_overridden_only_under_a_law_that_diverges_alone(mrac, root):
    cases = mrac.results("batch", root / "scenarios" / "f16.yaml", "--seeds", 1,
                         "--set", "controller.period=0.02", "--set", "simulation.duration=10",
                         "--sweep", "adaptation.gain=0.3,30", "--sweep", "limiter.type=shield,none",
                         status=None)
    stable, stable_alone, unstable, unstable_alone = (case.row(0) for case in cases)
    assert stable["metrics/limiter_time"] == 0 and stable_alone["status"] == DONE
    assert unstable["metrics/max_radius"] <= 1 < unstable_alone["metrics/max_radius"]


def test_the_default_bandwidth_of_l1_suits_the_hardware(mrac):
    """The lag is the delay, half a tick, the servo's time constant and the estimator's period."""
    default, suited, fast = (
        mrac.run(pendulum(command=BURST, features=None,
                          adaptation={"law": "l1_piecewise", "parameters": given}))
        for given in ({}, {"bandwidth": np.pi / 4 / (0.03 + 0.01 + 1 / 30 + 0.02)},
                      {"bandwidth": 60}))
    assert default["signals/u"] == pytest.approx(suited["signals/u"], abs=1e-9)
    assert default["metrics/rate_limit_time"] == 0 < fast["metrics/rate_limit_time"]


def test_least_squares_does_not_learn_what_the_rate_limit_withheld(mrac):
    """It forgets nothing, so it would keep that error for good."""
    for seed in 4, 5:
        scenario, edge = random_loop(seed)
        calm, *bursts = (case["signals/x"][0, -20:] for case in mrac.results(
            "batch", {**scenario, "adaptation": {"law": "rls"}}, "--seeds", f"{seed}:{seed + 1}",
            "--save", "all", "--sweep", f"command.1.amplitude=0,{10 * edge},{1000 * edge}"))
        assert np.linalg.norm(bursts - calm, axis=-1).max() < 0.05


def test_a_law_that_drifts_is_restarted_and_the_user_is_told(mrac):
    scenario = pendulum(command=None, adaptation={"equations": "w(0) = 0\ndw/dt = 2\nf_hat = w"})
    cured, wound = (mrac.run({**scenario, "limiter": {"anti_windup": on}}, "--save", "weights")
                    for on in (True, False))
    falls = np.diff(cured["signals/states/w"].ravel()) < 0
    assert cured["metrics/law_restarts"] == falls.sum() > 1 and wound["metrics/law_restarts"] == 0
    assert wound["states/w"] == pytest.approx(24) and wound["metrics/max_radius"] <= 1
    assert "restarted the law" in mrac("run", scenario, "-o", "one.h5").stdout
    assert "law_restarts" in mrac("batch", scenario, "--seeds", 2, "-o", "two.h5").stdout


def test_a_scalar_plant_is_kept_inside_what_any_controller_could_keep(mrac):
    """Under dx/dt = 2x + u with |u| <= 1, nothing brings back an x beyond 1/2."""
    found = mrac.json("check", pendulum(
        plant={"A": 2, "B": 1}, reference={"A": -2, "B": 2}, limiter={"type": "shield"},
        actuator={"limit": 1}, controller={"period": 0.01}))
    assert 0.3 < found["limiter"]["usable_radius"] < 0.5


@pytest.mark.parametrize("bias, words", [
    (4.5, "impossible"), (3.9, "no design was found"), (0.5, "not a proof")])
def test_impossible_is_not_the_same_as_not_found(mrac, bias, words):
    """From rest, the actuator can hold the pendulum against any bias below its limit of 4."""
    scenario = pendulum("3*sin(x1) + u + b", parameters={"b": {"uniform": [0, bias]}})
    found = mrac.json("check", scenario)
    assert words in found["reason"] and ("impossible" in found["reason"]) == (bias > 4)
    assert found["limiter"]["type"] == (SHIELD if bias < 1 else REFERENCE)
    assert found["guarantee"] == ("estimated" if bias < 1 else "none")


def test_check_says_what_is_kept_and_what_that_rests_on(mrac):
    usable = mrac.json("check", pendulum())["limiter"]["usable_radius"]
    text = " ".join(mrac("check", pendulum()).stdout.split())
    assert "shield: it keeps the state in the ball" in text
    assert f"usable radius {usable:.4g}" in text
    assert "estimated: a search" in text and "holds" not in text


@pytest.mark.parametrize("edit, words", [
    ("plant.x0=[0.9, 0.4]", "x0 is outside"), ("perturbation.delay=0.03", "perturbed"),
    ("limiter.effectiveness=[1.1, 1.2]", "effectiveness leaves")])
def test_outside_its_design_the_verdict_is_void(mrac, edit, words):
    found = mrac.json("check", pendulum(), "--set", edit)
    assert found["guarantee"] == "void" and words in found["reason"]


def test_the_loops_that_get_no_shield_are_told_why(mrac):
    continuous = pendulum(controller=None)
    assert "controller.period would give it the shield" in mrac.json("check", continuous)["reason"]
    assert "needs a digital controller" in mrac.refusal(
        "check", {**continuous, "limiter": {"type": "shield"}})
    for timing in {}, {"controller": None}:
        delayed = mrac.json("check", pendulum("3*sin(delay(x1, 0.1)) + u", **timing))
        assert delayed["limiter"]["type"] == REFERENCE and "would give" not in delayed["reason"]
        assert "no shield for a plant whose equations have a delay" in delayed["reason"]
    stuck = mrac.json("check", pendulum(
        plant={"states": 2, "inputs": 1, "equations": "dx/dt = [x1; u]"}, features=None,
        reference={"error": "x2"}, command=None, adaptation={"equations": "u = -e"}))
    assert stuck.get("limiter", {}).get("type", NONE) == NONE and "backup" in stuck["reason"]


def test_the_proved_limiter_stays_where_it_was_chosen(mrac):
    assert "invariant:" in mrac("check", rocking(controller={"period": 0.001})).stdout
