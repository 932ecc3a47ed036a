"""Every part of the controller as C, against the simulated one on its recorded inputs."""
import re

import numpy as np
import pytest

from generated import PERIOD, Generated, swinging

ACTIVATIONS = ("step sign sigmoid tanh relu leaky_relu elu celu selu gelu silu softplus "
               "cos").split()

EVERY_BLOCK = {
    "bias": {"gain": 3}, "state": {}, "command": {"gain": 0},
    "expressions": {"terms": ["abs(x1)*x2", "sin(t) + x2^3", "2"]},
    "polynomial": {"degree": 3}, "rbf": {"centres": 5, "inputs": [2]},
    "network": {"width": 9, "activation": "celu", "alpha": 0.7, "inputs": ["x1"]}}


def two_inputs(**sections):
    """Its first state is an integrator, whose measurement is far off."""
    return swinging(**{
        "plant": {"A": [[0, 1, 0], [0, -1, 0.9], [0, 0.8, -1.1]], "Bc": [-1, 0, 0],
                  "B": [[0, 0], [0.2, 1], [-3, 0.3]], "x0": [0.1, 0.1, -0.2],
                  "f": ["0.3*sin(2*x2) + 0.2", "0.4*x2*x3"]},
        "reference": {"lqr": {"Q": [20, 1, 1]}},
        "sensor": {"bias": [9, 0.01, -0.02], "noise": 0.002},
        **sections})


def standard(**keys):
    return two_inputs(adaptation={"gain": 20, **keys}, actuator={"range": [-2, 1.5]})


def digital(method):
    return {"period": PERIOD, "delay": 0.004, "method": method, "effectiveness": [0.9, 1.2]}


ALL_OPTIONS = {
    "sigma": 0.1, "e_modification": 0.2, "dead_zone": 0.02, "hedge": True, "freeze_at": 2.305,
    "composite": {"gain": 0.5}, "concurrent": {"gain": 0.1, "size": 4, "period": 0.05},
    "projection": {"bound": 0.1}, "initial": np.arange(12).reshape(6, 2) / 500}
SERVOS = [{"range": [-1, 0.8], "bandwidth": 25, "rate": 2, "delay": 0.027}, {"limit": 1}]
UPDATES = """
    Theta(0) = 0.01 * randn(N, l)
    a(0) = x
    b(0) = Phi(1:2)
    count(0) = 0
    dTheta/dt = proj(Theta, learning * Gamma * (Phi * e' * P * B - Phi_f * (Theta'*Phi_f - y_f)'))
    next(Theta, 0.5) = 1.2 * Theta
    next(a, 0.02) = [b; t] + e
    next(b, 0.03) = a(1:2) / 2 + u_applied / 10
    next(count, 0.01) = count + 1
    f_hat = Theta' * features(xr) + b / 20 + sin(count) / 50 + rand_like
    rand_like = a(3) / 100
"""

SCENARIOS = {
    **{f"standard with {key}": standard(**{key: value}) for key, value in ALL_OPTIONS.items()},
    "standard with everything": standard(**ALL_OPTIONS),
    "the same by rk4": {**standard(**ALL_OPTIONS), "controller": digital("rk4")},
    "no features": swinging(features=None, adaptation=None),
    "no domain and no command": swinging(domain=None, features={"state": {}}, command=None),
    "every block": swinging(features=EVERY_BLOCK, controller={"period": PERIOD, "method": "rk4"},
                            adaptation={"gain": 5, "projection": {"bound": 0.2}}),
    "a grid": swinging(features={"rbf": {"grid": 3}}),
    "a network of two states": two_inputs(features={"network": {"width": 4, "inputs": [3, 2]}}),
    "a closed-loop model": two_inputs(
        reference={"lqr": {"Q": 1}, "feedback": 5, "x0": [0, 0.2, 0]}),
    **{f"limiter {keys}": two_inputs(limiter=keys) for keys in [
        {"type": "invariant", "reference": False}, {"type": "radial"}, {"type": "reference"},
        {"type": "none"}, {"type": "invariant", "reference": False, "bound": "1 + abs(x2)"}]},
    "hedged": two_inputs(actuator=SERVOS, controller=digital("euler")),
    "hedged by rk4": two_inputs(actuator=SERVOS, controller=digital("rk4")),
    "hedged without a delay": two_inputs(actuator={"bandwidth": 30, "rate": 2}),
    "updates": two_inputs(
        actuator={"limit": 1}, controller=digital("rk4"),
        features={"bias": {"gain": 2}, "network": {"width": 5}},
        adaptation={"gain": 5, "equations": UPDATES, "projection": {"bound": 0.08},
                    "freeze_at": 2}),
    "output feedback": swinging(sensor={"output": ["x1 + x2"]}, limiter={"type": "none"},
                                adaptation={"law": "observer"}),
    **{name: swinging(features={"network": {"width": 6, "activation": name}},
                      limiter={"type": "none"}, simulation={"duration": 1})
       for name in ACTIVATIONS},
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_it_gives_the_simulated_u(mrac, name):
    code = Generated(mrac, SCENARIOS[name])
    assert code.report["cause"] is None
    assert code.replay("-fsanitize=bounds", "-fno-sanitize-recover") < 1e-9
    assert ("void hedge_rates(" in code.source) == name.startswith("hedged")


def test_those_are_all_the_activations_and_blocks(mrac):
    for topic, tested in (("activations", ACTIVATIONS), ("features", EVERY_BLOCK)):
        assert {entry["name"] for entry in mrac.json("list", topic)[topic]} == set(tested)


def test_an_integrators_measurement_is_not_read(mrac):
    code = Generated(mrac, two_inputs())
    assert re.search(r"y\[0\] +x1 \(not read", code.header)
    start = code.load()
    steps = [start(), start()]
    for _ in range(3):
        first, second = (step([y, 0.1, 0.2], [1]) for step, y in zip(steps, (0, np.nan)))
        assert first.tolist() == second.tolist()


def test_an_input_that_is_not_finite_is_skipped(mrac):
    code = Generated(mrac, two_inputs(controller=digital("rk4")))
    start = code.load()
    clean, faulty = start(), start()
    assert faulty([0, np.nan, 0], [1]).tolist() == [0, 0]
    for y, r in [([0, 0.1, np.inf], [1]), ([0, 0.1, 0.2], [np.nan])] * 2:
        u = clean([0, 0.1, 0.2], [1]).tolist()
        assert faulty([0, 0.1, 0.2], [1]).tolist() == u
        assert faulty(y, r).tolist() == u
    assert code.after_one_step([0, 0, 0], [0], """
        controller_step(&state, y, (double[]){__builtin_nan("")}, u);
        printf("%d %d", (int)state.tick, (int)state.skipped);""") == "1 1"


def test_an_option_that_is_off_leaves_no_trace(mrac):
    plain = Generated(mrac, swinging(limiter={"type": "none"})).source
    full = Generated(mrac, standard(**ALL_OPTIONS)).source
    for word in ("dead_zone", "mrac_project", "history", "sigma", "model_hedge", "kappa"):
        assert word in full and word not in plain


@pytest.mark.parametrize("options", [[], ["--float"]])
def test_the_header_gives_the_size_of_the_state(mrac, options):
    code = Generated(mrac, standard(**ALL_OPTIONS), *options)
    (code.folder / "size.c").write_text(
        '#include "controller.h"\n#include <stdio.h>\n'
        'int main(void) { return printf("%zu", sizeof(controller_state)) < 0; }\n')
    size = int(code.run("size.c"))
    assert size == code.report["state_bytes"] and f" {size} bytes" in code.header
    assert code.replay() < 1e-3


def test_a_run_that_is_solved_twice_is_recorded_once(mrac):
    code = Generated(mrac, swinging(metrics={"ts": "settling(x1 - final(x1), 0.05)"}))
    assert code.report["ticks"] == 3 / PERIOD + 1
    assert code.replay() < 1e-9


@pytest.mark.parametrize("limiter", ["none", "radial"])
def test_the_recording_ends_before_the_step_at_which_the_law_fails(mrac, limiter):
    """The rate is not finite from tick 51 on. The code then falls back, unlike the simulation."""
    law = "w(0) = 1\ndw/dt = sqrt(0.505 - t)\nf_hat = w"
    code = Generated(mrac, swinging(adaptation={"equations": law}, features=None,
                                    limiter={"type": limiter}))
    assert code.report["ticks"] == 51
    assert code.replay() < 1e-9
