"""Reductions of signals with jumps and narrow features, and of other metrics."""
import numpy as np
import pytest
from scipy import integrate, optimize, special

from reference.scenarios import METHODS, network, rocking

DECAY, RING, END = 0.2, np.sqrt(3.96), 40
TURNS = np.append(np.arange(0, END, np.pi / RING), END)
LOOPS = {**{method: {"simulation": {"duration": END, "method": method}} for method in METHODS},
         "digital": {"controller": {"period": 0.5}}}


def height(t):
    return 1 - np.exp(-DECAY * t) * (np.cos(RING * t) + DECAY / RING * np.sin(RING * t))


def speed(t):
    return 4 / RING * np.exp(-DECAY * t) * np.sin(RING * t)


def crossings(level):
    return np.array([optimize.brentq(lambda t: height(t) - level, a, b, xtol=1e-15)
                     for a, b in zip(TURNS, TURNS[1:])
                     if (height(a) - level) * (height(b) - level) < 0])


def time_above(level):
    times = np.append(crossings(level), END)
    return sum(b - a for a, b in zip(times[::2], times[1::2]))


def slowness(level):
    """The time spent near a level, for each unit of height."""
    return np.sum(1 / np.abs(speed(crossings(level))))


def oscillator(metrics, **sections):
    """Its step response is `height`. The controller's u is 4 r."""
    A = [[0, 1], [-4, -0.4]]
    return {"plant": {"A": A, "B": [0, 1]}, "reference": {"A": A, "B": [0, 4]},
            "command": {"type": "step"}, "simulation": {"duration": END},
            "metrics": {f"m{i}": text for i, text in enumerate(metrics)}, **sections}


def values(run, metrics):
    return {text: float(run[f"metrics/m{i}"]) for i, text in enumerate(metrics)}


def measure(mrac, metrics, **sections):
    return values(mrac.run(oscillator(metrics, **sections)), metrics)


TOP = height(TURNS[1])
EXACT = {
    "peak(sign(x2))": 1, "variation(sign(x2), 0.1, 40)": 50, "variation(sign(x2))": 50,
    "highest(x1 > 1.5)": 1, "lowest(x1 > 1.5)": 0, "highest(x1 > 1.7292)": 1,
    "highest(x1 > 1.7293)": 0, "integral(x1 > 1.7293)": 0, "mean(x1 < 2)": 1, "rms(sign(x2))": 1,
    "variation(x1 > 1.7292)": 2, "variation(abs(x1 - 0.5) < 1e-9)": 2 * len(crossings(0.5)),
    "highest(floor(10*x1))": 17, "variation(round(x1) == 2)": len(crossings(1.5)),
    "lowest(ceil(x1) ~= 2)": 0, "highest(min(x1, 1.2))": 1.2, "final(floor(t))": END,
    "highest(abs(t - 7.3) < 1e-9)": 1, "variation(floor(t), 0.5, 20.5)": 20,
    "highest(t >= 5, 0, 5)": 0, "lowest(t > 5, 5, 6)": 1, "variation(sin(50*t) > 0.99999)": 638,
    "variation(max(x1 - 1.7292, 0) > 0)": 2, "peak(sign(e(1))) <= 1": 1,
    "highest(x1 > 1.5 ? 2 : sqrt(1.5 - x1))": 2, "highest(u*(abs(x1 - 0.5) < 1e-6))": 4,
}
CLOSE = {
    "integral(abs(x1 - 0.5) < 0.001)": time_above(0.499) - time_above(0.501),
    "integral(abs(x1 - 0.5) < 1e-7)": 2e-7 * slowness(0.5),
    "variation(sum(abs(x1 - linspace(0.1, 0.2, 130)) < 1e-6))": 260,
    "integral(sum(max(0, 1 - abs(t - linspace(1, 2, 130))/1e-6)))": 130e-6,
    "integral(x1 > 0.5 && x1 < 0.50001)": 1e-5 * slowness(0.5),
    "integral(floor(1e3*x1) == 500)": time_above(0.5) - time_above(0.501),
    "mean(floor(2*x1))": sum(map(time_above, [0.5, 1, 1.5])) / END,
    "rms(x1 > 1.5)": np.sqrt(time_above(1.5) / END),
    "settling(x1 > 1.5, 0.5)": crossings(1.5)[-1],
    "highest(x1*(x1 < 1.3))": 1.3,
    "integral(abs(t - 7.3) < 1e-6)": 2e-6,
    "integral(mod(t, 1) < 1e-4)": END * 1e-4,
    "peak(mod(t, 0.7))": 0.7,
    "variation(mod(t, 3))": END + 13 * 3,
    "peak(exp(-((x1 - 0.5)/1e-5)^2))": 1,
    "integral(exp(-((x1 - 0.5)/1e-5)^2))": 1e-5 * np.sqrt(np.pi) * slowness(0.5),
    "integral(1/(1 + ((t - 7.3)/1e-7)^2))": np.pi * 1e-7,
    "integral(tanh((t - 7.3)/1e-6) - tanh((t - 7.3001)/1e-6))": 2e-4,
    "highest(t/40 + sech((t - 7.3)/1e-6))": 1 + 7.3 / 40,
    "variation(x1 + exp(-((t - 7.3)/1e-6)^2)) - variation(x1)": 2,
    "settling(exp(-((t - 7.3)/1e-4)^2), exp(-1), 7.2)": 0.1001,
    "integral(interp1([0.5,0.50001,0.50002], [0,1,0], x1))": 1e-5 * slowness(0.5),
    "integral(sum(exp(-(([1; 2]*t - 7.3)/1e-4).^2)))": 1.5e-4 * np.sqrt(np.pi),
    "peak(atan2(sin(t), cos(t)))": np.pi,
    "settling(x1 - 1, 0.001)": max(crossings(1.001)[-1], crossings(0.999)[-1]),
}


@pytest.mark.parametrize("loop", LOOPS)
def test_jumps_and_narrow_features(mrac, loop):
    found = measure(mrac, [*EXACT, *CLOSE, "integral(x1 > 1.7292)"], **LOOPS[loop])
    assert {text: found[text] for text in EXACT} == EXACT
    assert {text: found[text] for text in CLOSE} == pytest.approx(CLOSE, rel=2e-4)
    assert found["integral(x1 > 1.7292)"] == pytest.approx(time_above(1.7292), rel=0.01)


def test_random_bands_and_bumps(mrac):
    rng, known = np.random.default_rng(1), {}
    for level, width, start in rng.uniform([0.1, -8, 0], [1.4, -3, 0.2], (10, 3)):
        width = 10**width
        low, high = level - width, level + width
        dwell, passes = time_above(low) - time_above(high), len([*crossings(low), *crossings(high)])
        known[f"integral(abs(x1 - {level}) < {width}, {start})"] = dwell
        known[f"variation(y(1) > {low} && y(1) < {high})"] = passes
        known[f"integral(exp(-((x1 - {level})/{width})^2))"] = integrate.quad(
            lambda z: width * np.exp(-z * z) * slowness(level + width * z), -5, 5, epsrel=1e-5)[0]
    assert measure(mrac, known) == pytest.approx(known, rel=1e-3, abs=0)


def test_brief_visits_of_the_command_and_the_control(mrac):
    share = 2 * np.arccos(1 - 1e-6) / (2 * np.pi)
    known = {"mean(r > 1 - 1e-6, 0, 10*pi)": share, "mean(u > 4 - 4e-6, 0, 10*pi)": share,
             "mean(u_actual == 3, 0, 10*pi)": np.arccos(0.75) / np.pi,
             "mean(exp(1e6*(r - 1)), 0, 10*pi)": special.i0e(1e6)}
    found = measure(mrac, [*known, "peak(u_actual)"], actuator={"limit": 3},
                    command={"type": "sine", "omega": 1})
    assert found.pop("peak(u_actual)") == 3
    assert found == pytest.approx(known, rel=1e-4)


def test_friction_takes_its_sliding_value_while_the_mass_sticks(mrac):
    """The mass stops at t = sqrt(3) - 1. It sticks until the push, t - 1, passes 1 at t = 2."""
    stop = np.sqrt(3) - 1
    plant = {"states": ["v"], "inputs": ["force"], "x0": 2 * stop - stop**2 / 2, "A": -1, "B": 1,
             "equations": "friction = sign(v)\ndv/dt = t - 1 - friction + 0*force"}
    known = {"lowest(friction)": stop - 1, "variation(friction)": 2 * (2 - stop),
             "mean(friction, 1, 2)": 0.5, "final(friction, 0, 1.5)": 0.5,
             "rms(sign(-2*v), 1, 2)": np.sqrt(1 / 3), "integral(v == 0)": 2 - stop}
    run = mrac.run(oscillator(known, plant=plant, reference={"A": -1, "B": 1}, command=[],
                              outputs={"grip": "friction"},
                              simulation={"duration": 3, "sample": 0.25}))
    assert values(run, known) == pytest.approx(known, rel=1e-5)
    assert run["signals/grip"][3:9] == pytest.approx(np.arange(-0.25, 1.1, 0.25), abs=1e-6)


def test_a_metric_within_a_reduction(mrac):
    last, mean = height(END), integrate.quad(height, 0, END, limit=200)[0] / END
    spread = np.sqrt(integrate.quad(lambda t: (height(t) - mean)**2, 0, END, limit=200)[0] / END)
    settled = max(crossings(1.02 * last)[-1], crossings(0.98 * last)[-1])
    times = np.linspace(0, END, 400001)
    outside = np.hypot(height(times) - last, speed(times) - speed(END)) > 0.1
    known = {"settling(y(1) - final(y(1)), 0.02*final(x1))": settled,
             "rms(x1 - mean(x1))": spread,
             "integral(x1 - mean(x1) > m1)": time_above(mean + spread),
             "peak(miss, m0)": 0.02 * last,
             "highest(x1/max_control)": TOP / 4,
             "settling(y - final(y), 0.1)": times[outside][-1],
             "peak(x1, settling(x1, 0.1))": np.nan}
    outputs = {"miss": "x1 - final(x1)", "swing": "mean(x) - mean(x1)"}
    run = mrac.run(oscillator(known, outputs=outputs))
    assert values(run, known) == pytest.approx(known, rel=2e-4, nan_ok=True)
    assert run["signals/miss"] == pytest.approx(run["signals/x"][:, 0] - last, abs=1e-5)
    assert run["signals/swing"] == pytest.approx(run["signals/x"].mean(axis=1) - mean, abs=1e-5)


@pytest.mark.parametrize("sections", [
    {}, {"controller": {"period": 0.05}, "sensor": {"noise": 0.01, "delay": 0.02}},
    {"actuator": {"delay": 0.03, "limit": 1}}, "sliding"], ids=str)
def test_no_metric_changes_another_or_the_run(mrac, sections):
    scenario = {**rocking(5, features=network(64)), **({} if sections == "sliding" else sections)}
    if sections == "sliding":
        scenario["plant"] = {**scenario["plant"], "f": "-3*sign(x2)"}
    texts = ["peak(sign(x2))", "rms(u)", "integral(abs(x1 - 0.1) < 1e-3, 1, 4)", "variation(x2)",
             "mean(x2*x1 + tanh(30*u))", "settling(x1 - final(x1), 0.01)", "variation(x2 > x1)"]
    metrics = {f"m{i}": text for i, text in enumerate(texts)}
    together, = mrac.results("run", {**scenario, "metrics": dict(reversed(metrics.items()))})
    for chosen in [{}, *({name: text} for name, text in metrics.items())]:
        alone, = mrac.results("run", {**scenario, "metrics": chosen})
        assert alone.bits().items() <= together.bits().items()


def test_a_costly_signal_is_reduced_once_the_run_is_known_to_finish(mrac):
    known = {"variation(floor(300*t), 0, 39.999)": 11999, "peak(t/m0)": END / 11999}
    assert measure(mrac, known) == pytest.approx(known, rel=1e-12)
    scenario = oscillator(["rms(sin(x1))"], simulation={"duration": END, "escape": 1e12})
    scenario["plant"]["f"] = "2*x2"
    assert np.isnan(mrac.run(scenario, status=None)["metrics/m0"])


@pytest.mark.parametrize("friction", ["sign(x2)", "(x2 == 0 ? clip(push, -1, 1) : sign(x2))"])
@pytest.mark.parametrize("mass", [1e-3, 1, 1e3])
def test_a_state_that_sticks_at_zero_between_ticks_is_not_searched_for_features(mrac, friction,
                                                                                mass):
    """The mass breaks away at t = 1, and then x2 = (t - 1)^2/(2 mass)."""
    run = mrac.run({
        "plant": {"A": [[0, 1], [0, 0]], "B": [0, 1], "states": 2,
                  "equations": f"push = t + u\ndx/dt = [x2; (push - {friction})/{mass}]"},
        "reference": {"A": [[0, 1], [-4, -2.8]], "B": [0, 4]}, "controller": {"period": 0.01},
        "adaptation": {"equations": "u = 0"}, "simulation": {"duration": 2},
        "metrics": {"travel": "integral(x2)", "far": "peak(e)", "path": "variation(x1)",
                    "work": "integral(sign(x2)*x2)"}}, timeout=20)
    found = [mass * run[f"metrics/{name}"] for name in ("travel", "far", "path", "work")]
    assert found == pytest.approx([1 / 6, np.hypot(1 / 6, 1 / 2), 1 / 6, 1 / 6], rel=1e-5)
