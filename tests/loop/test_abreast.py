"""Runs that are solved abreast: their accuracy, their metrics and their bits."""
import os

import numpy as np
import pytest

from reference.compare import FAILED, misfit
from reference.digital import DigitalLoop
from reference.scenarios import dense, network, rocking

ALONE = ("--set", "simulation.shortcuts=false", "--set", "simulation.tolerance=1e-11")
COUNTS = ("metrics/steps", "metrics/evaluations", "metrics/stiff_steps")

# Each term of f, as typed and in NumPy.
TERMS = {"abs(x1)*x2": lambda t, x: abs(x[0]) * x[1],
         "sin(3*x1 + t)": lambda t, x: np.sin(3 * x[0] + t),
         "max(x2, 0.1) - min(x1, -0.2)": lambda t, x: max(x[1], 0.1) - min(x[0], -0.2),
         "tanh(20*x2)": lambda t, x: np.tanh(20 * x[1]),
         "x1/(0.1 + x2^2)/5": lambda t, x: x[0] / (0.1 + x[1]**2) / 5,
         "interp1([-1,0,0.3,1],[0,1,-1,0],x1)":
             lambda t, x: np.interp(x[0], [-1, 0, 0.3, 1], [0, 1, -1, 0]),
         "sqrt(0.01 + x1^2)": lambda t, x: np.sqrt(0.01 + x[0]**2),
         "(sin(2*t + 1) > 0.3)": lambda t, x: float(np.sin(2 * t + 1) > 0.3)}


def was_abreast(run):
    return run["solver/abreast_steps"] > 0.5 * run["metrics/steps"]


def random_loop(seed):
    rng = np.random.default_rng(seed)
    names = [list(TERMS)[k] for k in (seed % len(TERMS), rng.integers(len(TERMS)))]
    sizes, gains = rng.uniform(-1, 1, 2).round(3), rng.uniform([3, 2], [8, 4]).round(3)
    period, omega = float(rng.choice([0.01, 0.02, 0.05])), round(rng.uniform(1, 3), 3)
    servo = {"delay": round(rng.uniform(0, 0.03), 4), "range": [-2.5, 3]}
    if seed % 2:
        servo.update(bandwidth=round(rng.uniform(20, 80), 1), rate=20)
    scenario = {
        "plant": {"A": [[0, 1], [0, 0]], "B": [0, 1], "x0": [0.5, 0],
                  "f": " + ".join(f"({size})*({name})" for size, name in zip(sizes, names))},
        "reference": {"A": [[0, 1], [-4, -2.8]], "B": [0, 4]},
        "command": {"type": "sine", "omega": omega},
        "adaptation": {"equations": f"u = {gains[0]}*(r - y(1)) - {gains[1]}*y(2)"},
        "controller": {"period": period, "delay": period * (seed % 3 == 0)}, "actuator": [servo],
        "sensor": {"noise": 0.01, "delay": round(rng.uniform(0, 0.02), 4) * (seed % 4 == 1)},
        "simulation": {"duration": 3, "sample": 0.037}}

    def plant(t, x, u):
        return [x[1], u[0] + sum(size * TERMS[name](t, x) for size, name in zip(sizes, names))]

    def step(t, y):
        return gains[0] * (np.sin(omega * t) - y[0]) - gains[1] * y[1]
    return scenario, plant, step


@pytest.mark.parametrize("seed", range(12))
def test_a_random_loop_keeps_the_promised_accuracy(mrac, seed):
    scenario, plant, step = random_loop(seed)
    run = mrac.run(scenario)
    exact = DigitalLoop(scenario, plant, [0.5, 0], step).signals(run["time"])
    assert was_abreast(run)
    for name, values in exact.items():
        assert misfit(run["signals/" + name], values, axis=0) < 1e-5, name


DIGITAL = {"period": 0.01}
LOOPS = {
    "plain": rocking(controller=DIGITAL),
    "limited": rocking(controller=DIGITAL, command={"type": "square", "amplitude": 5, "period": 3},
                       adaptation={"gain": 50, "sigma": 0.01, "projection": {"bound": 1}},
                       actuator={"limit": 8, "bandwidth": 50, "rate": 150}),
    "a law that the shield restarts": rocking(
        controller={"period": 0.01, "delay": 0.02},
        actuator={"limit": 20, "bandwidth": 50, "rate": 200},
        adaptation={"equations": "w(0) = 0\ndw/dt = 30\nf_hat = w"}),
    "frozen, with a table and noise": rocking(
        controller=DIGITAL, adaptation={"gain": 50, "freeze_at": 2.505},
        command={"type": "table", "points": [[0, 0], [1.234, 1], [3, -1]]},
        disturbance={"type": "noise", "input": 1, "amplitude": 0.2, "bandwidth": 10}),
    "two inputs": dense(3, controller=DIGITAL, sensor={"noise": 1e-3}),
    "a controller that takes its own ticks": rocking(
        controller={"period": 0.01, "method": "rk4"}, features=network(8),
        adaptation={"law": "rls", "gain": 10}),
    "least squares": rocking(controller=DIGITAL, features=network(13), sensor={"noise": 1e-4},
                             adaptation={"law": "rls", "gain": 10, "freeze_at": 3}),
    "a network that each run computes": rocking(controller=DIGITAL, features=network(200)),
    "a plant with hidden states": rocking(controller=DIGITAL, plant={
        "states": 2, "x0": [1, 0],
        "equations": "w(0) = [0.1 0.2; 0.3 0.4]\ndw/dt = [-1 2; 0 -3]*w + x*[1 2]\n"
                     "dx/dt = [x2; u + 0.1*w(1, 2) - 0.2*w(2, 1)]",
        "A": [[0, 1], [0, 0]], "B": [0, 1]}),
    "an error of its own": rocking(
        controller=DIGITAL, reference={"equations": "yd = sin(t)", "error": "x1 - yd"},
        command=None, features=None, adaptation={"equations": "u = -9*e - 4*(x2 - der(yd))"}),
    "an activation of its own": rocking(
        controller=DIGITAL, activations={"own": "z > 0 ? z + sin(z)^2 : -0.1"},
        features={"network": {"width": 12, "activation": "own"}}),
    "named networks": rocking(
        controller=DIGITAL, features=None,
        networks={"a": {"inputs": 2, "width": 11}, "b": {"inputs": 1, "width": 3}},
        adaptation={"equations": "p = [a(x); b(r)]\nW(0) = zeros(14, 1)\n"
                                 "dW/dt = 20*p*e'*P*B\nf_hat = W'*p"}),
    "a limiter that predicts the model's next state": {
        "plant": {"A": "[zeros(2), eye(2); zeros(2, 4)]", "B": "[zeros(2); eye(2)]",
                  "x0": [0.1, 0.2, 0.3, 0.4]},
        "reference": {"A": "[zeros(2), eye(2); -4*eye(2), -3*eye(2)]", "B": "[zeros(2); 4*eye(2)]"},
        "command": {"type": "sine", "omega": 1, "channel": 2}, "domain": {"radius": 5},
        "features": {"command": {}}, "adaptation": {"gain": 10}, "controller": DIGITAL,
        "simulation": {"duration": 2}},
    "reductions": rocking(controller=DIGITAL, outputs={"twice": "2*u"}, metrics={
        "late": "rms(e, 1.005, 3)", "last": "final(x1, 0, 2.2)", "swing": "peak(x1 - mean(x1))"})}
CONTINUOUS = {
    "plain": rocking(),
    "kinked, leaking and frozen": rocking(
        features=network(activation="relu"), adaptation={"gain": 50, "sigma": 0.1, "freeze_at": 3}),
    "at its limits": rocking(command={"type": "square", "amplitude": 1.2, "period": 12},
                             duration=12, adaptation={"gain": 50, "projection": {"bound": 20}},
                             actuator={"limit": 8, "bandwidth": 50, "rate": 150}),
    "two inputs": dense(3, features=network(20)),
    "least squares": rocking(features=network(9),
                             adaptation={"law": "least_squares", "gain": 10}),
    "layers": rocking(features=None, adaptation={"law": "deep", "gain": 5}),
    **{name: {**LOOPS[name], "controller": {}}
       for name in ("a plant with hidden states", "an error of its own", "reductions")}}
for name, loop in CONTINUOUS.items():
    LOOPS["continuous, " + name] = {
        **loop, "simulation": {**loop["simulation"], "method": "runge_kutta"}}


@pytest.mark.parametrize("name", LOOPS)
def test_every_array_is_that_of_a_run_alone(mrac, name):
    run, alone = (mrac.run(LOOPS[name], "--save", "weights", *more) for more in ((), ALONE))
    assert was_abreast(run) and not was_abreast(alone)
    for key, values in alone.items():
        if np.asarray(values).dtype.kind == "f" and key not in COUNTS and "solver/" not in key:
            within = 1e-4 if name.startswith("continuous") and key != "signals/x" else 1e-5
            within = 1e-3 if key.endswith("_time") or "fit_error" in key else within
            assert misfit(np.nan_to_num(run[key]), np.nan_to_num(values)) < within, key


@pytest.mark.parametrize("seen, command", [
    ("u", "sin(2*t)"), ("sign(x2 + 0.1)", "sin(2*t)"), ("floor(5*x1 + 0.1)", "sin(2*t)"),
    ("x1", "abs(sin(2*t + 0.1))")])
def test_what_each_run_evaluates_for_itself_is_up_to_date(mrac, seen, command):
    """A double integrator under a held u is stepped exactly, from tick to tick."""
    rate = "abs" in command
    run = mrac.run({
        "plant": {"A": [[0, 1], [0, 0]], "B": [0, 1], "x0": [0.5, 0]},
        "reference": {"A": [[0, 1], [-4, -2.8]], "B": [0, 4]}, "controller": DIGITAL,
        "command": {"type": "expression", "value": command},
        "sensor": {"output": ["x1", "x2", seen]}, "simulation": {"duration": 4, "sample": 0.1},
        "adaptation": {"equations": "u = 4*(r - y(1)) - 3*y(2) - 0.3*y(3)" + " + der(r)" * rate}})
    names = {"sign": np.sign, "floor": np.floor, "sin": np.sin}
    x1, x2, u = 0.5, 0, 0
    for k, t in enumerate(0.01 * np.arange(401)):
        assert k % 10 or run["signals/x"][k // 10] == pytest.approx([x1, x2], abs=1e-7), t
        names.update(t=t, x1=x1, x2=x2, u=u)
        u = 4 * (eval(command, names) - x1) - 3 * x2 - 0.3 * eval(seen, names)
        u += rate * 2 * np.cos(2 * t + 0.1) * np.sign(np.sin(2 * t + 0.1))
        x1, x2 = x1 + 0.01 * x2 + 0.01**2 / 2 * u, x2 + 0.01 * u


# Each shape of z = (x1 - centre)/width, and its area in widths.
BUMPS = {"max(0, 1 - {z}^2)": 4 / 3, "max(0, 1 - {z}^4)": 8 / 5, "max(0, 1 - abs({z}))": 1,
         "exp(-{z}^2)": np.sqrt(np.pi), "sech({z})": np.pi, "({z}^2 < 1)": 2,
         "interp1([-9 0 1 9], [1 1 0 0], min(abs({z}), 9))": 1,
         "exp(-min(abs({z}), 30)^2)": np.sqrt(np.pi), "(min(abs({z}), 3) < 1)": 2,
         "(exp(-{z}^2) > 0.5)": 2 * np.sqrt(np.log(2)), "({z}/(1 + {z}^2) > 0.4)": 1.5,
         "exp(-max({z}, -40)^2)": np.sqrt(np.pi),
         "clip(2 - {z}^2, 0, 1)": (8 * np.sqrt(2) - 4) / 3, "(1 - tanh({z})^2)": 2,
         "sign(max(0, min(1, max(0, 2 - hypot(3*asinh({z}), 0.3))) - 0.7))":
             2 * np.sinh(np.sqrt(1.3**2 - 0.3**2) / 3),
         "sign(clip(1.5 - 2*abs({z}), 0, 1))*sign(max(0, 1.3 - 2*abs({z})))": 1.3}


@pytest.mark.parametrize("method", ["digital", "runge_kutta", "auto"])
@pytest.mark.parametrize("shape", BUMPS)
def test_a_bump_is_found_anywhere_in_a_step(mrac, shape, method):
    """x1 = t, and x2 gathers the bump."""
    case, = mrac.results("batch", {
        "parameters": {"centre": {"uniform": [1, 2]}, "width": {"loguniform": [1e-4, 1e-2]}},
        "plant": {"A": "zeros(2)", "B": [0, 1], "d": [1, 0],
                  "f": shape.format(z="((x1 - centre)/width)") + "/width"},
        "reference": {"A": "-eye(2)", "B": [0, 1]}, "adaptation": {"equations": "u = 0"},
        "command": {"type": "sine", "omega": 3},
        "controller": {"period": 0.1} if method == "digital" else {},
        "simulation": {"duration": 3, "sample": 3, "method": method.replace("digital", "auto")}},
        "--seeds", "50:200", "-j", 1, "--save", "all")
    is_alone = method == "auto" or "asinh" in shape  # its argument moves too fast for a group
    assert is_alone or np.mean(case["solver/abreast_steps"] > 0) > 0.5
    assert case["signals/x"][:, -1, 1] == pytest.approx(BUMPS[shape], rel=1e-5)


DISPERSED = rocking(
    2, controller=DIGITAL, features=network(20), sensor={"noise": 1e-3},
    parameters={"phase": {"uniform": [0, 6]}, "lag": {"uniform": [0, 0.03]},
                "size": {"loguniform": [0.1, 30]}},
    plant={"A": [[0, 1], [0, "-size/100"]], "B": [0, 1], "x0": [1, 0],
           "f": "size*abs(x1)*sin(x2) + 0.1*sign(x2 + 0.3)"},
    command={"type": "expression", "value": "t < 1 ? sin(2*t + phase) : 1"},
    actuator={"delay": "lag"})


UNSAMPLED = {key: DISPERSED[key] for key in DISPERSED.keys() - {"controller", "sensor"}}
UNSAMPLED.update(actuator={"bandwidth": "30 + 1000*lag"},
                 simulation={"duration": 2, "method": "runge_kutta"})


@pytest.mark.parametrize("loop", [DISPERSED, UNSAMPLED], ids=["digital", "continuous"])
@pytest.mark.parametrize("simd", ["avx512", "avx2", "portable"])
def test_a_seeds_bits_depend_on_nothing_else(mrac, simd, loop):
    """Not on its neighbours, their number, the threads, the command or what is stored."""
    options = {"env": dict(os.environ, MRAC_SIMD=simd), "status": None}
    every, = mrac.results("batch", loop, "--seeds", 20, "-j", 1, "--save", "all", **options)
    watched = {**loop, "metrics": {"late": "peak(u, 0.5)"}}
    few, = mrac.results("batch", watched, "--seeds=5:12", "-j3", "--save=metrics", **options)
    assert np.mean(was_abreast(every)) > 0.5
    metrics = [key for key in every if key.startswith("metrics/")]
    assert len(metrics) > 15
    for key in metrics:
        assert np.array_equal(every[key][5:12], few[key], equal_nan=True), key
    one = mrac.run(loop, "--seed", 17, **options)
    for key in (*metrics, "signals/x", "signals/u", "theta"):
        assert np.array_equal(every[key][17], one[key], equal_nan=True), key


def test_a_run_that_diverges_leaves_the_others_alone(mrac):
    """x = exp(a t), and the limit is 100."""
    case, = mrac.results("batch", {
        "parameters": {"a": {"uniform": [-1, 3]}}, "plant": {"A": "a", "B": 1, "x0": 1},
        "reference": {"A": -1, "B": 1}, "adaptation": {"equations": "u = 0"},
        "controller": DIGITAL, "simulation": {"duration": 4, "escape": 100}},
        "--seeds", 24, "-j", 1, status=None)
    a = case["parameters/a"]
    ends = np.where(4 * a > np.log(100), np.log(100) / a, 4)
    assert 4 < np.sum(ends < 4) < 20
    assert case["metrics/end_time"] == pytest.approx(ends, rel=1e-6)


@pytest.mark.parametrize("more", [(), ALONE], ids=["abreast", "alone"])
@pytest.mark.parametrize("delay", [0, 0.02])
def test_a_reduction_of_a_held_signal_is_that_of_its_samples(mrac, delay, more):
    loop = rocking(controller={"period": 0.01, "delay": delay}, sensor={"noise": 0.001}, metrics={
        "effort": "rms(u)", "swing": "variation(u)", "seen": "mean(y(1)^2)", "most": "peak(f_hat)"})
    loop["simulation"]["sample"] = 0.01
    run = mrac.run(loop, *more)
    u, y, f_hat = (run[f"signals/{name}"][:-1, 0] for name in ("u", "y", "f_hat"))
    assert [run[f"metrics/{name}"] for name in ("effort", "swing", "seen", "most")] == \
        pytest.approx([np.sqrt(np.mean(u**2)), abs(np.diff(u)).sum(), np.mean(y**2),
                       abs(f_hat).max()], rel=1e-9)
    only_u = mrac.run({**loop, "metrics": {"effort": "rms(u)"}}, "--save", "metrics", *more)
    assert only_u["metrics/effort"] == run["metrics/effort"]


def summing(equations, command, **more):
    """The plant sums u over 100 ticks, each of which is sampled."""
    return {"plant": {"A": 0, "B": 1}, "reference": {"A": -1, "B": 1}, "controller": DIGITAL,
            "command": command, "adaptation": {"equations": equations},
            "simulation": {"duration": 1, "sample": 0.01}, **more}


TICKS = np.arange(101)
SINE = {"type": "sine", "omega": 1}


@pytest.mark.parametrize("start", [0.3, 0.1 * 3, 0.7 - 0.4])
def test_an_edge_within_rounding_of_a_tick_does_not_repeat_it(mrac, start):
    """The law's state counts the ticks."""
    run = mrac.run(summing("w(0) = 0\ndw/dt = 1\nu = w + r", {"type": "step", "start": start}))
    assert was_abreast(run)
    assert run["signals/u"][:, 0] == pytest.approx(0.01 * TICKS + (TICKS >= 30), abs=1e-12)


@pytest.mark.parametrize("size", [1, 40])
def test_a_law_may_compute_its_own_next_state(mrac, size):
    """Each Euler step multiplies p + iv by 1 - i Ts, and u is the next p."""
    run = mrac.run(summing(f"p(0) = ones({size}, 1)\nv(0) = zeros({size}, 1)\n"
                           "dp/dt = v\ndv/dt = -p\nu = mean(p + Ts*v)", SINE))
    assert was_abreast(run)
    assert run["signals/u"][:, 0] == pytest.approx(((1 - 0.01j)**(TICKS + 1)).real, abs=1e-12)


@pytest.mark.parametrize("save", ["metrics", "all"])
@pytest.mark.parametrize("features, value", [
    ({"command": {}}, "features(2*x)"),
    ({"expressions": {"terms": ["x1*sin(t)"]}}, "jacobian(Phi, x)")])
def test_features_at_another_point_have_the_time_and_command_of_the_tick(
        mrac, features, value, save):
    """The value is sin(t), which is used at once and through a rate."""
    run = mrac.run(summing(f"w(0) = 0\ndw/dt = {value}\nu = w + {value}", SINE, features=features,
                           metrics={"sum": "final(x1)"}), "--save", save)
    sines = np.sin(0.01 * TICKS[:-1])
    w = 0.01 * (sines.cumsum() - sines)
    assert save == "metrics" or was_abreast(run)
    assert run["metrics/sum"] == pytest.approx(0.01 * np.sum(w + sines))


def test_a_value_that_u_does_not_need_is_that_of_the_latest_tick(mrac):
    loop = summing("s = r^2\nw(0) = 0\ndw/dt = s\nu = w", SINE, metrics={"level": "mean(law.s)"})
    run, squares = mrac.run({**loop, "outputs": {"s": "law.s"}}), np.sin(0.01 * TICKS)**2
    assert was_abreast(run)
    assert run["signals/s"].ravel() == pytest.approx(squares, abs=1e-12)
    assert mrac.run(loop, "--save=metrics")["metrics/level"] == pytest.approx(squares[:-1].mean())


def test_a_constant_rate_holds_between_the_ends_of_a_step(mrac):
    """x1 = t. With a state as wide as w, the run takes no Runge-Kutta step of its own."""
    run = mrac.run({
        "plant": {"A": [[0, 0], [0, -1]], "B": [0, 1], "d": [1, 0], "x0": [0, 1]},
        "reference": {"A": "-eye(2)", "B": [0, 1]},
        "adaptation": {"equations": "w(0) = ones(40, 1)\ndw/dt = -w\nu = mean(w)"},
        "simulation": {"duration": 2, "sample": 0.037, "method": "runge_kutta"}})
    assert was_abreast(run)
    assert run["signals/x"][:, 0] == pytest.approx(run["time"], abs=1e-12)


def test_a_peak_just_after_a_tick_counts(mrac):
    """x1 = exp(-t) falls between the ticks, at which its integrator x2 jumps."""
    run = mrac.run({
        "plant": {"A": [[-1, 0], [1, 0]], "B": [1, 0], "Bc": [0, -1], "x0": [1, 0]},
        "reference": {"lqr": {"Q": 1}}, "command": {"type": "constant", "amplitude": 0.5},
        "domain": {"radius": 10, "scale": [1, 0.1]}, "limiter": {"type": "none"},
        "adaptation": {"equations": "u = 0"}, "controller": {"period": 0.05},
        "simulation": {"duration": 1.5}})
    x1 = np.exp(-0.05 * np.arange(31))
    x2 = 0.05 * np.cumsum(x1 - 0.5)
    assert was_abreast(run)
    assert run["metrics/max_radius"] == pytest.approx(np.hypot(x1[1:], x2[:-1] / 0.1).max() / 10)


@pytest.mark.parametrize("most", [60, 150, 390])
def test_max_steps_is_exact(mrac, most):
    """Each of the 400 ticks takes a step at least."""
    run = mrac.run(LOOPS["plain"], "--set", f"simulation.max_steps={most}", status=None)
    assert (run["status"], run["metrics/steps"]) == (FAILED, most)
