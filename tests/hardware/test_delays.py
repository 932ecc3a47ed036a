"""Exact delays in a continuous loop."""
import math
import resource
import subprocess
import sys

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from reference.compare import DONE, misfit
from reference.scenarios import METHODS, network, rocking


def lagging(duration, **sections):
    """dx/dt = u, with u = -x."""
    return {"plant": {"A": 0, "B": 1, "x0": 1}, "reference": {"A": -1, "B": 1},
            "simulation": {"duration": duration, "sample": duration / 200}, **sections}


def steps_solution(times, delay):
    """dx/dt = -x(t - delay), from x = 1 with no input before t = delay."""
    return np.array([sum((k * delay - t)**k / math.factorial(k)
                         for k in range(min(int(t / delay), 60) + 1)) for t in times])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("place", ["actuator", "controller", "perturbation", "sensor"])
def test_the_polynomial_solution(mrac, place, method):
    """A sensor gives its first value before t = 0, which is the same solution one delay later."""
    run = mrac.run(lagging(10, **{place: {"delay": 1}}), "--set", f"simulation.method={method}")
    exact = steps_solution(run["time"] + (place == "sensor"), 1)
    assert np.abs(run["signals/x"][:, 0] - exact).max() < 1e-6


def test_delays_in_series_add_up(mrac):
    run = mrac.run(lagging(10, actuator={"delay": 0.3}, controller={"delay": 0.6},
                           perturbation={"delay": 0.1}))
    x = run["signals/x"][:, 0]
    assert np.abs(x - steps_solution(run["time"], 1)).max() < 1e-6
    for name, samples in [("u", 12), ("u_actual", 20)]:
        misses = np.abs(run["signals/" + name][:, 0] + np.r_[np.zeros(samples), x[:-samples]])
        assert np.median(misses) < 1e-7 and misses.max() < 1e-3  # the largest is on a kink


@pytest.mark.parametrize("delay", [1e-2, 1e-4, 1e-9])
def test_a_delay_far_shorter_than_a_step(mrac, delay):
    run = mrac.run(lagging(5, actuator={"delay": delay}))
    assert np.abs(run["signals/x"][:, 0] - steps_solution(run["time"], delay)).max() < 1e-6
    assert run["metrics/steps"] < 500


def test_a_dispersed_delay(mrac):
    scenario = lagging(5, parameters={"lag": {"loguniform": [1e-3, 1]}}, actuator={"delay": "lag"})
    case, = mrac.results("batch", scenario, "--seeds", 8, "--save", "all")
    for delay, x in zip(case["parameters/lag"], case["signals/x"]):
        assert np.abs(x[:, 0] - steps_solution(case["time"], delay)).max() < 1e-6


@pytest.mark.parametrize("gain, duration", [(4, 2000), (40, 300), (400, 60)])
@pytest.mark.parametrize("share", [0.98, 1.02])
def test_the_delay_margin_of_a_bias_weight(mrac, gain, duration, share):
    """With a = -1, b = 1, Ar = -2 and Q = 1 this is a PI loop, with kp = 1 and ki = gain/4."""
    omega = np.sqrt(gain / 4)
    margin = (np.pi / 2 + np.arctan2(omega, gain / 4) - np.arctan2(omega, 1)) / omega
    run = mrac.run({
        "plant": {"A": -1, "B": 1, "x0": 1}, "reference": {"A": -2, "B": 1},
        "features": {"bias": {}}, "adaptation": {"gain": gain},
        "actuator": {"delay": share * margin},
        "simulation": {"duration": duration, "sample": duration / 10000, "escape": 1e99}})
    quarters = np.abs(run["signals/x"][1:, 0]).reshape(4, -1).max(axis=1)
    assert quarters[3] < 0.9 * quarters[1] if share < 1 else quarters[3] > 1.1 * quarters[1]


@pytest.mark.parametrize("width", [8, 64])
def test_an_adaptive_loop_with_jumps_against_the_method_of_steps(mrac, width):
    delay, Ar = 0.05, np.array([[0, 1], [-4, -2.8]])
    run = mrac.run({
        "plant": {"A": [[0, 1], [0, 0]], "B": [0, 1], "f": "0.8 + sin(2*x1)", "x0": [0.5, 0]},
        "reference": {"A": Ar, "B": [0, 4]}, "command": {"type": "square", "period": 2},
        "domain": {"radius": 10}, "features": network(width), "adaptation": {"gain": 30},
        "actuator": {"delay": delay}, "simulation": {"duration": 3, "sample": 0.05}})

    def parts(start, z):
        r = 1 if (start + delay / 2) % 2 < 1 else -1
        phi = run["network/scale"] * np.tanh(run["network/weights"] @ z[:2] + run["network/biases"])
        return r, phi, Ar[1] @ z[:2] + 4 * r - z[4:] @ phi
    states, before = [np.r_[0.5, 0, 0.5, 0, np.zeros(width)]], None
    for start in run["time"][:-1]:
        def rate(t, z):
            r, phi, _ = parts(start, z)
            u = parts(start - delay, before(t - delay))[2] if before else 0
            return np.r_[z[1], u + 0.8 + np.sin(2 * z[0]), Ar @ z[2:4] + [0, 4 * r],
                         30 * phi * (run["design/P"][1] @ (z[:2] - z[2:4]))]
        before = solve_ivp(rate, (start, start + delay), states[-1], "DOP853", rtol=1e-11,
                           atol=1e-12, dense_output=True).sol
        states.append(before(start + delay))
    assert misfit(run["signals/x"], np.array(states)[:, :2], axis=0) < 1e-5
    assert (run["solver/moving_basis_steps"] > 0) == (width == 64)


def test_the_perturbations_gain_acts_on_the_input_alone(mrac):
    run = mrac.run(lagging(2, perturbation={"gain": 3}))
    assert run["signals/x"][:, 0] == pytest.approx(np.exp(-3 * run["time"]), abs=1e-6)
    assert np.array_equal(run["signals/u"], -run["signals/x"])


@pytest.mark.parametrize("controller", [{}, {"period": 0.05}], ids=["continuous", "digital"])
def test_memory_does_not_grow_with_the_duration(mrac, controller):
    def peak_kilobytes(duration):
        scenario = rocking(duration, features=network(8), adaptation={"gain": 1, "sigma": 0.1},
                           limiter={"type": "none"}, controller=controller,
                           actuator={"delay": 0.02}, sensor={"delay": 0.03})
        scenario["simulation"]["sample"] = duration
        words = mrac.words("run", scenario, "-o", "long.h5", "--force")
        script = (f"import resource, subprocess; subprocess.run({words}, capture_output=True); "
                  f"print(resource.getrusage({resource.RUSAGE_CHILDREN}).ru_maxrss)")
        peak = int(subprocess.check_output([sys.executable, "-c", script], cwd=mrac.folder))
        assert mrac.read("long.h5")[0]["status"] == DONE
        return peak
    assert peak_kilobytes(3000) < peak_kilobytes(30) + 2000


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("places", [["actuator"], ["sensor"], ["sensor", "actuator"]])
@pytest.mark.parametrize("bump, area", [
    ("max(0, 1 - abs(z))", 1), ("max(0, 1 - z^2)^3", 32 / 35), ("exp(-z^2)", math.pi**0.5),
    ("sin(z)^4/z^4", 2 * math.pi / 3)])
def test_a_narrow_bump_comes_out_of_a_delay(mrac, method, places, bump, area):
    """x1 is the time, and x2 gathers what the sensor measures."""
    scenario = {"plant": {"A": "zeros(2)", "B": [0, 1], "d": [1, 0]}, "reference": {"A": "-eye(2)"},
                "sensor": {"output": [bump.replace("z", "((x1 - 6.3)/0.002)")]},
                "adaptation": {"equations": "u = y"},
                "simulation": {"duration": 10, "method": method}}
    for place in places:
        scenario.setdefault(place, {})["delay"] = 0.7
    assert mrac.run(scenario)["signals/x"][-1, 1] == pytest.approx(0.002 * area, rel=1e-5)


@pytest.mark.parametrize("method", ["adams", "bdf"])
def test_sliding_on_a_signal_that_comes_out_of_a_short_delay(mrac, method):
    """Each step is nearly as long as the delay, so the surface's speed is read past the records."""
    scenario = lagging(4, adaptation={"equations": "u = -3*sign(x - delay(cos(t), 0.001))"})
    run = mrac.run(scenario, "--set", f"simulation.method={method}")
    assert misfit(run["signals/x"][:, 0], np.cos(np.maximum(run["time"] - 0.001, 0))) < 1e-5


def test_updates_keep_to_the_ticks_of_a_period_that_was_typed_rounded(mrac):
    law = "count(0) = 0\nnext(count, 0.1) = count + 1\nu = 0"
    scenario = lagging(19.95, controller={"period": 0.016666667}, adaptation={"equations": law})
    assert mrac.run(scenario)["states/count"] == 199


COUNTERS = "a(0) = 0\nb(0) = 0\nnext(a, 1) = a + 1\nnext(b, {period}) = b + 1\n"


@pytest.mark.parametrize("period", ["0.3333333", "0.33333333333333", "0.3333334", "1/3"])
@pytest.mark.parametrize("place", ["adaptation", "plant"])
def test_updates_that_nearly_coincide_happen_once_each(mrac, place, period):
    rest = {"adaptation": "u = 0", "plant": "dx/dt = u - x"}[place]
    scenario = lagging(3.95, adaptation={"equations": "u = 0"})
    if place == "plant":
        scenario["plant"] = {"states": 1, "inputs": 1}
    scenario[place]["equations"] = COUNTERS.format(period=period) + rest
    run = mrac.run(scenario)
    assert (run["states/a"], run["states/b"]) == (3, 11)


def test_an_update_of_the_plant_beside_a_tick_does_not_repeat_the_tick(mrac):
    plant = "a(0) = 0\nnext(a, 0.1) = a + 1\ndx/dt = u - x"
    scenario = lagging(3.94, plant={"states": 1, "inputs": 1, "equations": plant},
                       controller={"period": 0.016666667},
                       adaptation={"equations": "ticks(0) = 0\nticks(k+1) = ticks + 1\nu = 0"})
    run = mrac.run(scenario)
    assert (run["states/a"], run["states/ticks"]) == (39, 236)


def test_concurrent_learning_keeps_to_the_ticks_of_a_period_that_was_typed_rounded(mrac, root):
    exact, rounded = (
        mrac.run(root / "scenarios/freeze_concurrent.yaml", "--set", f"controller.period={period}",
                 "--set", "adaptation.concurrent.period=0.1")["metrics/rms_error"]
        for period in ("1/60", "0.016666667"))
    assert rounded == pytest.approx(exact, rel=1e-2)


def test_a_sampled_reference_beside_a_plant_with_no_updates(mrac):
    reference = "h(0) = 0\nnext(h, 0.1) = r\nxr(0) = 0\ndxr/dt = h - xr"
    run = mrac.run(lagging(1, plant={"states": 1, "equations": "dx/dt = u"},
                           reference={"A": -1, "equations": reference}, command={"type": "step"},
                           controller={"period": 0.02}))
    assert run["signals/x_ref"][-1, 0] == pytest.approx(1 - math.exp(-0.9), rel=1e-5)
