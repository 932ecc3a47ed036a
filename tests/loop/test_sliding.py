"""Motion that slides along a jump, against closed forms."""
import numpy as np
import pytest

from reference.compare import DONE, assert_accurate
from reference.scenarios import WIDE, lag, network, rocking

PATHS = [("simulation.method=adams",), ("simulation.method=bdf",), ("controller.period=0.25",)]


def solve(mrac, scenario, path=()):
    run = mrac.run(scenario, *[word for setting in path for word in ("--set", setting)])
    assert run["status"] == DONE and run["metrics/steps"] < 3000
    return run


def uncontrolled(A, B, duration, **plant):
    n = len(A)
    return {"plant": {"A": A, "B": B, **plant}, "reference": {"A": -np.eye(n), "B": B},
            "adaptation": {"equations": "u = zeros(l, 1)"},
            "simulation": {"duration": duration, "sample": duration / 100}}


def coulomb(start, friction, time):
    """x'' = -x - friction sign(x') from rest: each half cycle loses twice the friction."""
    x, since = np.empty((len(time), 2)), 0
    while abs(start) > friction:
        centre, late = np.sign(start) * friction, time >= since
        phase = time[late] - since
        x[late] = np.c_[centre + (start - centre) * np.cos(phase), (centre - start) * np.sin(phase)]
        start, since = 2 * centre - start, since + np.pi
    x[time >= since] = start, 0
    return x


SPRING = [[0, 1], [-1, 0]]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("friction", [
    "-0.3*sign(x2)", "x2 > 0 ? -0.3 : 0.3", "0.3*(x2 < 0) - 0.3*(x2 > 0)",
    "-sign(x2)*(0.3 + 0*abs(x2)^0.5)"])
def test_a_mass_on_a_spring_sticks(mrac, friction, path):
    run = solve(mrac, uncontrolled(SPRING, [0, 1], 20, f=friction, x0=[2, 0]), path)
    assert_accurate(run, coulomb(2, 0.3, run["time"]))
    assert run["signals/x"][-1] == pytest.approx([-0.2, 0], abs=2e-6)
    assert run["signals/f"][-1] == pytest.approx(-0.2, abs=2e-6)


@pytest.mark.parametrize("path", PATHS)
def test_friction_in_two_joints(mrac, path):
    A = np.kron(np.eye(2), SPRING)
    scenario = uncontrolled(A, np.eye(4)[:, [1, 3]], 20, f=["-0.3*sign(x2)", "-0.25*sign(x4)"],
                            x0=[2, 0, -1.1, 0])
    run = solve(mrac, scenario, path)
    assert_accurate(run, np.c_[coulomb(2, 0.3, run["time"]), coulomb(-1.1, 0.25, run["time"])])


@pytest.mark.parametrize("path", PATHS)
def test_a_rising_force_breaks_the_friction(mrac, path):
    run = solve(mrac, uncontrolled([[0]], [1], 4, f="0.2*t - 0.3*sign(x1)"), path)
    assert_accurate(run, 0.1 * np.maximum(run["time"][:, None] - 1.5, 0)**2)


@pytest.mark.parametrize("path", PATHS)
def test_a_pulse_breaks_the_friction_and_it_sticks_again(mrac, path):
    scenario = uncontrolled([[0]], [1], 4, f="-0.5*sign(x1)")
    scenario["disturbance"] = [{"type": "pulse", "start": 1, "end": 1.6, "input": 1}]
    run = solve(mrac, scenario, path)
    assert_accurate(run, np.maximum(0.3 - 0.5 * abs(run["time"][:, None] - 1.6), 0))


@pytest.mark.parametrize("path", PATHS[:2])
def test_a_sliding_mode_law_stores_the_equivalent_control(mrac, path):
    scenario = lag(4, 0.04, {"A": 0, "f": "sin(t)", "x0": 1},
                   adaptation={"equations": "u = -2*sign(x)"})
    run = solve(mrac, scenario, path)
    time = run["time"][:, None]
    reaching = 2 - 2 * time - np.cos(time)
    assert_accurate(run, np.maximum(reaching, 0))
    assert run["signals/u"] == pytest.approx(np.where(reaching > 0, -2, -np.sin(time)), abs=1e-6)
    arrival = np.interp(0, -reaching[:, 0], time[:, 0])
    variation = 2 - np.sin(arrival) + (1 - np.sin(arrival)) + (1 - np.sin(4))
    assert run["metrics/control_variation"] == pytest.approx(variation, rel=1e-3)


def test_a_relay_behind_a_position_limit(mrac):
    scenario = lag(4, 0.04, {"A": 0, "f": "0.5*t", "x0": 0.2}, actuator={"limit": 1},
                   adaptation={"equations": "u = -20*sign(x)"})
    run = solve(mrac, scenario)
    time = run["time"][:, None]
    assert_accurate(run, np.where(time < 2, np.maximum(0.2 - time + time**2 / 4, 0),
                                  (time - 2)**2 / 4))


@pytest.mark.parametrize("omega", [1, 3, 5])
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("size, excess", [(1, 30), (1e-2, 1), (3e-4, 1)])
def test_drift_off_a_curved_surface_does_not_make_the_control_jump(mrac, size, excess, side, omega):
    """x slides on sin(omega t) under u = -push t/2, through the command's edges. From t = 2 the
    push is too strong, and u stays on one branch."""
    push = side * size
    law = f"u = {side}*(x - sin({omega}*t)) > 0 ? {-excess * push} : {push}"
    run = solve(mrac, lag(3, 0.04, {"A": 0, "f": f"{push}*t/2 + {omega}*cos({omega}*t)"},
                          adaptation={"equations": law}, actuator={"limit": size},
                          command={"type": "square", "period": 0.7}))
    time = run["time"][:, None]
    assert_accurate(run, np.sin(omega * time) + push * np.maximum(time - 2, 0)**2 / 4)
    assert run["metrics/control_variation"] == pytest.approx(excess * size, rel=0.01)


@pytest.mark.parametrize("omega", [1, 2, 3, 4])
@pytest.mark.parametrize("offset", [0, 2])
def test_the_control_jumps_once_where_a_limit_ends_the_sliding(mrac, offset, omega):
    """u = -t/2 until it meets the limit. With the offset, sign(0) is beyond the limit too."""
    run = solve(mrac, lag(3, 0.04, {"A": 0, "f": f"t/2 + {omega}*cos({omega}*t)"},
                          adaptation={"equations": f"u = -5*sign(x - sin({omega}*t)) - {offset}"},
                          actuator={"limit": 1}, metrics={"path": "variation(u, 0.5)"}))
    assert run["metrics/path"] == pytest.approx(5 + offset - 0.25, rel=1e-4)
    assert run["metrics/control_variation"] == pytest.approx(5 + offset, rel=1e-3)


@pytest.mark.parametrize("path", PATHS[:2])
def test_two_coupled_inputs_slide_together_and_one_leaves(mrac, path):
    """x1 slides from t = 0.2, x2 too from t = 0.6, and x2 leaves when f2 reaches 1."""
    scenario = uncontrolled(np.zeros((2, 2)), [[1, 0.5], [0.5, 1]], 4, x0=[0.3, 0.6],
                            f=[0, "max(t - 1, 0)"])
    scenario["adaptation"]["equations"] = "u = -sign(x)"
    run = solve(mrac, scenario, path)
    time = run["time"]
    x2 = np.interp(time, [0, 0.2, 0.6], [0.6, 0.3, 0]) + 0.375 * np.maximum(time - 2, 0)**2
    held = time <= 3.9
    assert_accurate({**run, "signals/x": run["signals/x"][held]},
                    np.c_[np.maximum(0.3 - 1.5 * time, 0), x2][held])


def test_sliding_along_a_curved_surface(mrac):
    """The radius falls at unit speed to 1, and the state then circles."""
    push = "sign(x1^2 + x2^2 - 1)/hypot(x1, x2)"
    run = solve(mrac, uncontrolled([[0, -1], [1, 0]], [0, 1], 20, x0=[2, 0],
                                   d=[f"-x1*{push}", f"-x2*{push}"]))
    time = run["time"][:, None]
    assert_accurate(run, np.maximum(2 - time, 1) * np.c_[np.cos(time), np.sin(time)])


def test_a_state_at_rest_on_a_jump_that_does_not_attract_stays_there(mrac):
    run = solve(mrac, uncontrolled([[0, 1], [0, 0]], [0, 1], 2, f="-sign(x1) + (x2 > 0)"))
    assert not run["signals/x"].any()


@pytest.mark.parametrize("path", PATHS)
def test_a_branch_that_does_not_exist_past_its_threshold(mrac, path):
    scenario = uncontrolled([[0]], [1], 4, f="x1 > 0 ? -1 + 0*sqrt(x1) : -2", x0=1)
    run = solve(mrac, scenario, path)
    assert_accurate(run, np.minimum(1 - run["time"], 2 - 2 * run["time"])[:, None])


def test_a_twisting_controller_switches_without_end_in_a_finite_time(mrac):
    """x'' is -2 on the way in to x = 0 and -4 on the way out, so each swing is half the last."""
    scenario = uncontrolled([[0, 1], [0, 0]], [0, 1], 12, f="-3*sign(x1) - sign(x2)", x0=[1, 0])
    run = solve(mrac, scenario)
    exact, since, height = np.zeros((len(run["time"]), 2)), 0, 1.0
    while abs(height) > 1e-12:
        side, fall = np.sign(height), np.sqrt(abs(height))
        early, late = run["time"] - since, run["time"] - since - 1.5 * fall
        falling, rising = (early >= 0) & (early < fall), (early >= fall) & (late < 0)
        exact[falling] = np.c_[height - side * early**2, -2 * side * early][falling]
        exact[rising] = np.c_[2 * side * late**2 - height / 2, 4 * side * late][rising]
        since, height = since + 1.5 * fall, -height / 2
    assert_accurate(run, exact)


def test_super_twisting_rejects_a_smooth_disturbance(mrac):
    law = "w(0) = 0\ndw/dt = -1.1*sign(x)\nu = w - 1.5*sqrt(abs(x))*sign(x)"
    run = mrac.run(lag(8, 0.1, {"A": 0, "f": "0.5*sin(t)", "x0": 1}, adaptation={"equations": law}))
    late = run["time"] > 4
    assert abs(run["signals/x"][late]).max() < 1e-6
    assert run["signals/u"][late, 0] == pytest.approx(-0.5 * np.sin(run["time"][late]), abs=1e-4)


def test_a_relay_behind_a_lag_comes_to_rest_on_its_surface(mrac):
    run = mrac.run(lag(4, 0.1, {"A": 0, "f": 0.5, "x0": 1}, actuator={"bandwidth": 50},
                       adaptation={"equations": "u = -2*sign(x)"}))
    late = run["time"] > 2.5
    assert abs(run["signals/x"][late]).max() < 1e-6
    assert run["signals/u_actual"][late] == pytest.approx(-0.5, abs=1e-4)


def test_a_delayed_relay_oscillates(mrac):
    """dx/dt = -sign(x(t - 0.1)) is a triangle wave of height 0.1."""
    scenario = lag(4, 0.01, {"A": 0, "x0": 0.5}, actuator={"delay": 0.1},
                   adaptation={"equations": "u = -sign(x)"})
    run = solve(mrac, scenario)
    time = run["time"][:, None]
    assert_accurate(run, np.where(time < 0.7, np.minimum(0.6 - time, 0.5),
                                  0.1 - abs((time - 0.7) % 0.4 - 0.2)))


@pytest.mark.parametrize("features", [network(WIDE),
                                      {"expressions": {"terms": ["sign(x2)"]}, "bias": {}}])
def test_an_adaptive_loop_with_friction_is_the_limit_of_a_smooth_one(mrac, features):
    def loop(sign):
        text = mrac.write(rocking(10, features=features, adaptation={"gain": 2}, plant={
            "A": [[0, 1], [0, 0]], "B": [0, 1], "f": "-1.5*sign(x2)", "x0": [1, 0]})).read_text()
        return text.replace("sign(x2)", sign)
    run, smooth = solve(mrac, loop("sign(x2)")), mrac.run(loop("tanh(x2/1e-7)"))
    assert np.sum(abs(run["signals/x"][1:, 1]) < 1e-9) > 5
    assert_accurate(run, smooth["signals/x"])


@pytest.mark.parametrize("path", PATHS)
def test_samples_do_not_change_a_sliding_run(mrac, path):
    scenario = rocking(6, plant={"A": [[0, 1], [0, 0]], "B": [0, 1], "f": "-1.5*sign(x2)"},
                       adaptation={"gain": 2})
    ends = [mrac.run(scenario, "--set", path[0], "--set", f"simulation.sample={sample}")
            for sample in (6, 0.01)]
    assert ends[0]["signals/x"][-1].tobytes() == ends[1]["signals/x"][-1].tobytes()
    assert ends[0]["metrics/rms_error"] == ends[1]["metrics/rms_error"]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("friction", [
    "x2 == 0 ? clip(0.5*t, -1.5, 1.5) : sign(x2)",
    "abs(x2) > 0 ? x2/abs(x2) : clip(0.5*t, -1.5, 1.5)",
    "x2 > 0 ? 1 : x2 < 0 ? -1 : clip(0.5*t, -1.5, 1.5)", "~x2 && 0.5*t <= 1.5 ? 0.5*t : sign(x2)"])
def test_static_friction_holds_beyond_kinetic(mrac, friction, path):
    """A push of t/2 meets a friction of 1, which stops the mass, and breaks the 1.5 at t = 3."""
    scenario = uncontrolled([[0, 1], [0, 0]], [0, 1], 4, f=f"0.5*t - ({friction})", x0=[0, 0.3])
    scenario["metrics"] = {"stuck": "integral(x2 == 0)"}
    run = solve(mrac, scenario, path)
    stop = 2 - np.sqrt(2.8)
    early, late = np.minimum(run["time"], stop), np.maximum(run["time"] - 3, 0)
    assert_accurate(run, np.c_[0.3*early - early**2/2 + early**3/12 + late**2/4 + late**3/12,
                               0.3 - early + early**2/4 + late/2 + late**2/4])
    assert run["metrics/stuck"] == pytest.approx(3 - stop, rel=1e-5)


def test_an_equality_is_true_while_the_motion_slides(mrac):
    scenario = uncontrolled(np.zeros((2, 2)), [1, 0], 4, f="0.5*t - sign(x1)", d=[0, "x1 == 0"],
                            x0=[0.3, 0])
    assert solve(mrac, scenario)["signals/x"][-1, 1] == pytest.approx(np.sqrt(2.8), rel=1e-5)


@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("law", [
    "-x/norm(x)", "-1/norm(x)*x", "-B'*P*x/norm(B'*P*x)", "-x/hypot(x(1), x(2))",
    "norm(x) > 0 ? -x/norm(x) : [0; 0]", "-x/(norm(x) + 1e-12)", "-x/sum(x.^2)^0.5",
    "-x*(x'*x)^(-1/2)", "-x/(norm(x) + 1e-12*exp(-t))"])
def test_a_unit_vector_slides_at_the_origin(mrac, law, start):
    """The disturbance lies along x0, so the motion is straight."""
    direction = np.array([0.6, 0.8])
    scenario = uncontrolled(np.zeros((2, 2)), np.eye(2), 4, x0=start * direction,
                            f=["0.3*cos(t)", "0.4*cos(t)"])
    scenario["adaptation"]["equations"] = f"u = {law}"
    run = solve(mrac, scenario)
    time = run["time"][:, None]
    size = np.maximum(start - time + 0.5 * np.sin(time), 0)
    assert run["signals/x"] == pytest.approx(size * direction, abs=1e-6)
    exact = -np.where(size > 0, 1, 0.5 * np.cos(time)) * direction
    assert run["signals/u"][1:] == pytest.approx(exact[1:], abs=1e-3)


@pytest.mark.parametrize("friction", ["-0.3*x2/abs(x2)", "-abs(x2)*0.3/x2", "-0.3*x2/norm([x2; 0])",
                                      "-0.3/abs(x2)*x2"])
def test_friction_written_as_a_quotient(mrac, friction):
    run = solve(mrac, uncontrolled(SPRING, [0, 1], 20, f=friction, x0=[2, 0]))
    assert_accurate(run, coulomb(2, 0.3, run["time"]))


def test_static_friction_on_a_norm_is_not_taken_for_kinetic(mrac):
    scenario = uncontrolled(np.zeros((2, 2)), np.eye(2), 4, x0=[0.3, 0.1], f=[
        f"norm(x) == 0 ? {push} - clip({push}, -1.5, 1.5) : {push} - x{i}/norm(x)"
        for i, push in [(1, "0.5*t"), (2, "0.1*t")]])
    scenario["simulation"]["max_steps"] = 20000
    mrac("run", scenario, "-o", "stalled.h5", status=1)


@pytest.mark.parametrize("size, period", [(2.5, None), (1.3, None), (3.4, None), (2.5, 0.25)])
def test_nested_jumps_on_one_surface_are_crossed(mrac, size, period):
    """A table is looked up as in Stevens and Lewis, "Aircraft Control and Simulation", so a chain
    of switches changes at each knot. Each entry equals its knot, so x'' = -x."""
    scenario = uncontrolled(np.zeros((2, 2)), [0, 1], 30, x0=[size, 0])
    del scenario["plant"]["A"], scenario["plant"]["B"]
    scenario["reference"]["B"] = [0, 1]
    scenario["plant"].update(states=2, inputs=1, equations="""
        dx/dt = [x(2); u - look_up(-4:4, look_up(-4:4, look_up(-4:4, x(1))))]
        function y = look_up(T, s)
          k = fix(s);
          if k <= -4, k = -3; end
          if k >= 4, k = 3; end
          next = k + fix(1.1*sign(s - k));
          if next < -4, next = -4; elseif next > 4, next = 4; end
          y = T(k + 5) + abs(s - k)*(T(next + 5) - T(k + 5));
        end""")
    run = solve(mrac, scenario, [f"controller.period={period}"] if period else ())
    assert_accurate(run, size * np.c_[np.cos(run["time"]), -np.sin(run["time"])])


def test_many_surfaces_may_be_crossed_at_once_but_not_slid_on(mrac):
    """Each state falls from 1 at the speed 1 + push, and goes on from 0 at push - 1 if it can."""
    def falling(push):
        return {"plant": {"states": 34, "inputs": 1, "x0": "ones(34, 1)",
                          "equations": f"dx/dt = u - sign(x) - {push}"},
                "reference": {"equations": "xr = zeros(34, 1)"},
                "adaptation": {"equations": "u = 0"}, "simulation": {"duration": 1}}
    assert solve(mrac, falling(3))["signals/x"][-1] == pytest.approx(-1.5, abs=1e-5)
    assert "more than 32 surfaces" in mrac("run", falling(0.5), "-o", "f.h5", status=1).stderr
