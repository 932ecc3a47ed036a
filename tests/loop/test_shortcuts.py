"""Each shortcut runs where it should, and agrees with the general path."""
import os

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from reference.compare import misfit
from reference.scenarios import dense, lag, network, rocking

GENERAL = ("--set", "simulation.shortcuts=false")
FAST_ACTUATOR = {"numerator": [1e5], "denominator": [1, 1e5]}


def assert_general(run):
    assert run["solver/moving_basis_steps"] == run["solver/arrowhead_steps"] == 0
    assert run["network/rank"] == len(run["network/biases"])


def assert_same(run, general):
    assert_general(general)
    assert misfit(run["signals/x"], general["signals/x"], axis=0) < 1e-5
    assert misfit(run["signals/u"], general["signals/u"]) < 1e-4
    assert misfit(run["signals/theta"], general["signals/theta"]) < 1e-5


def both_ways(mrac, scenario):
    scenario["simulation"]["sample"] = 0.25
    run = mrac.run(scenario, "--save", "weights")
    assert_same(run, mrac.run(scenario, "--save", "weights", *GENERAL))
    return run


@pytest.mark.parametrize("scenario", [
    rocking(5, features=network(64)),
    rocking(5, features=network(64), actuator={"limit": 3},
            adaptation={"gain": 100, "hedge": True, "dead_zone": 0.01}),
    dense(2, duration=3, features=network(64))], ids=["plain", "hedged", "two inputs"])
def test_the_moving_basis(mrac, scenario):
    run = both_ways(mrac, scenario)
    assert run["solver/moving_basis_steps"] > 0.9 * run["metrics/steps"]


SPELLINGS = {
    "as shipped": "W(0) = zeros(N, 1); dW/dt = Gamma * Phi * e' * P * B; f_hat = W' * Phi",
    "transposed": "W(0) = zeros(1, N); dW/dt = gain * B' * P * e * Phi'; f_hat = W * Phi",
    "entry by entry": "W(0) = zeros(N, 1); s = sum(e .* (P * B)); dW/dt = s .* Phi .* gain;"
                      "f_hat = sum(Phi .* W)",
    "features(x)": "W(0) = zeros(N, 1); p = features(x); dW/dt = -gain * (-p) * (e' * P * B);"
                   "f_hat = p' * W",
    "leak first": "W(0) = zeros(N, 1); dW/dt = -0.5*W + gain * Phi * (e' * P * B); f_hat = W'*Phi",
    "normalised": "W(0) = zeros(N, 1); dW/dt = gain * Phi * (e' * P * B) / (1 + e' * e);"
                  "f_hat = W' * Phi",
    "damped by f_hat": "W(0) = zeros(N, 1); f_hat = W' * Phi;"
                       "dW/dt = gain * Phi * (e' * P * B - 0.01 * f_hat)"}


def typed_law(text):
    return rocking(3, features=network(320),
                   adaptation={"gain": 50, "equations": text.replace(";", "\n")})


@pytest.mark.parametrize("name", SPELLINGS)
def test_the_gradient_form_is_found_however_it_is_spelled(mrac, name):
    """Squaring W, to no effect, hides the form, so that the equations are solved as typed."""
    run = mrac.run(typed_law(SPELLINGS[name]))
    hidden = mrac.run(typed_law(SPELLINGS[name] + " + 1e-300 * sum(W .* W)"))
    assert run["solver/moving_basis_steps"] > 0.9 * run["metrics/steps"]
    assert hidden["solver/moving_basis_steps"] == 0
    assert misfit(run["signals/x"], hidden["signals/x"], axis=0) < 1e-5
    assert misfit(run["states/W"], hidden["states/W"]) < 1e-5


def test_the_gradient_form_is_found_behind_a_varying_multiple_of_unequal_gains(mrac):
    scenario = typed_law("W(0) = zeros(N, 1); G = (2 + sin(t)) * Gamma;"
                         "dW/dt = G * Phi * (e' * P * B); f_hat = W' * Phi")
    scenario["features"]["bias"] = {"gain": 3}
    run, general = mrac.run(scenario), mrac.run(scenario, *GENERAL)
    assert run["solver/moving_basis_steps"] > 0.9 * run["metrics/steps"]
    assert misfit(run["states/W"], general["states/W"]) < 1e-5


GAINS, MIX = np.array([[1], [4]]), np.array([[1, 2], [0, 1]])
SQUARE_RATES = {
    "Gamma * (Phi*s - W)": lambda W, Phi, s: GAINS * (Phi @ s - W),
    "Gamma*Phi*s - W": lambda W, Phi, s: GAINS * Phi @ s - W,
    "(Phi*s - W) * Gamma": lambda W, Phi, s: (Phi @ s - W) * GAINS.T,
    "Gamma * (s'*Phi' - W')'": lambda W, Phi, s: GAINS * (Phi @ s - W),
    "Gamma * (s'*Phi' - W)": lambda W, Phi, s: GAINS * ((Phi @ s).T - W),
    "Gamma * (Phi*s - W')": lambda W, Phi, s: GAINS * (Phi @ s - W.T),
    "Gamma * (Phi*s - W*[1 2; 0 1])": lambda W, Phi, s: GAINS * (Phi @ s - W @ MIX),
    "Gamma * (Phi*s - W*diag(s))": lambda W, Phi, s: GAINS * (Phi @ s - W * s),
    "Gamma * (Phi*s - diag(s)*W)": lambda W, Phi, s: GAINS * (Phi @ s - s.T * W),
    "Gamma * Phi * (s - Phi'*W)": lambda W, Phi, s: GAINS * Phi @ (s - Phi.T @ W),
    "Gamma * Phi * (s - (W*Phi)')": lambda W, Phi, s: GAINS * Phi @ (s - (W @ Phi).T)}


@pytest.mark.parametrize("rate", SQUARE_RATES)
def test_a_law_that_only_resembles_the_gradient_form_is_solved_as_typed(mrac, rate):
    """W is square, so its shape does not show which way round it is. Some do have the form."""
    def rates(t, z):
        x, W, s = z[0], z[1:].reshape(2, 2), np.array([[np.cos(t), z[0]]])
        Phi = np.array([[1], [x]])
        return [1 - x - (W.T @ Phi).sum(), *SQUARE_RATES[rate](W, Phi, s).ravel()]
    law = f"W(0) = zeros(2, 2)\ns = [cos(t), x]\ndW/dt = {rate}\nf_hat = sum(W' * Phi)"
    run = mrac.run(lag(2, 0.1, {"f": 1}, features={"bias": {"gain": 1}, "state": {}},
                       adaptation={"gain": 4, "equations": law}))
    exact = solve_ivp(rates, (0, 2), np.zeros(5), t_eval=run["time"], rtol=1e-10, atol=1e-12).y
    assert misfit(run["signals/x"][:, 0], exact[0]) < 1e-5
    assert misfit(run["states/W"].ravel(), exact[1:, -1]) < 1e-5


def blocks(bias_gain):
    return {"bias": {"gain": bias_gain}, **network(320)}


LEAKS = {
    "sigma": rocking(5, features=network(320), adaptation={"gain": 50, "sigma": 0.02}),
    "a strong leak": rocking(5, features=network(1024), adaptation={"gain": 50, "sigma": 0.5}),
    "e-modification in a dead zone": rocking(5, features=network(320), adaptation={
        "gain": 50, "e_modification": 0.5, "dead_zone": 0.05}),
    "frozen": rocking(5, features=network(320),
                      adaptation={"gain": 50, "sigma": 0.1, "freeze_at": 2.6}),
    "unequal gains": rocking(5, features=blocks(3), adaptation={"gain": 50, "sigma": 0.1}),
    "a block that does not adapt": rocking(5, features=blocks(0), adaptation={
        "gain": 50, "sigma": 0.1, "initial": [[0.5]] + [[0.01]] * 320}),
    "two inputs": dense(2, duration=3, features=blocks(3),
                        adaptation={"gain": 20, "sigma": 0.05, "e_modification": 0.3}),
    "a factor that would underflow": rocking(
        60, features=network(320), adaptation={"gain": 50, "sigma": 0.3})}


@pytest.mark.parametrize("name", LEAKS)
def test_the_moving_basis_with_a_leak(mrac, name):
    run = both_ways(mrac, LEAKS[name])
    assert run["solver/moving_basis_steps"] > 0.9 * run["metrics/steps"]


def test_a_leak_alone_decays_each_block_at_its_own_gain(mrac):
    """At rest, where the features are zero, theta = theta(0) exp(-gain sigma t)."""
    scenario = rocking(20, plant={"A": [[0, 1], [0, 0]], "B": [0, 1]}, command=None,
                       features={"state": {"gain": 0.2}, "expressions": {"terms": ["x1"] * 318}},
                       adaptation={"gain": 15, "sigma": 1, "initial": [[1]] * 320})
    run = mrac.run(scenario, "--save", "weights")
    t = np.linspace(0, 20, 81)
    exact = np.exp(-np.outer(t, [0.2] * 2 + [15] * 318))
    assert np.abs(np.sort(run["signals/theta"][..., 0]) - np.sort(exact)).max() < 1e-6
    assert run["solver/moving_basis_steps"] > 0


@pytest.mark.parametrize("features, sigma",
                         [(network(320), 0.02), (blocks(5), 0.02), (blocks(0), 0)],
                         ids=["leak", "unequal gains", "a block that does not adapt"])
def test_the_moving_basis_closes_at_the_projection_and_opens_again(mrac, features, sigma):
    plant = {"A": [[0, 1], [0, 0]], "B": [0, 1], "f": "0.1 + 3*exp(-(t - 3)^2)"}
    run = both_ways(mrac, rocking(40, plant=plant, features=features, adaptation={
        "gain": 50, "sigma": sigma, "projection": {"bound": 2}}))
    assert 0.95 * 2 < run["signals/theta_norm"].max() < 2 * (1 + 1e-6)
    assert 0 < run["solver/moving_basis_steps"] < run["metrics/steps"]
    assert not sigma or run["solver/moving_basis_steps"] > 0.3 * run["metrics/steps"]


def test_a_stiff_leak_is_left_to_bdf(mrac):
    scenario = rocking(5, features=network(320), adaptation={"gain": 50, "sigma": 1e3})
    run = mrac.run(scenario)
    assert misfit(run["signals/x"], mrac.run(scenario, *GENERAL)["signals/x"], axis=0) < 1e-5
    assert run["solver/moving_basis_steps"] == 0 and run["metrics/steps"] < 3000


def test_the_subspace(mrac):
    assert both_ways(mrac, rocking(3, features=network(4000)))["network/rank"] < 400


@pytest.mark.parametrize("width", [8, 200])
@pytest.mark.parametrize("sections", [
    {"actuator": FAST_ACTUATOR}, {"adaptation": {"gain": 1e6, "sigma": 0.1}},
    {"adaptation": {"gain": 500, "composite": {"gain": 100}}}],
    ids=["actuator", "leak", "composite"])
def test_the_arrowhead_against_the_dense_and_the_matrix_free_jacobian(mrac, width, sections):
    run = both_ways(mrac, rocking(2, features=network(width), **sections))
    assert run["solver/arrowhead_steps"] == run["metrics/stiff_steps"] > 100


@pytest.mark.parametrize("options", [(), GENERAL], ids=["shortcuts", "general"])
def test_bdf_hands_back_to_adams(mrac, options):
    plant = {"model": "wing_rock", "f": "t > 1 && t < 2 ? -1e6*x2 : 0.8"}
    scenario = rocking(30, plant=plant, features=network(64), limiter={"type": "none"})
    run = mrac.run(scenario, *options)
    assert run["solver/returns_from_bdf"] >= 1
    assert 0 < run["metrics/stiff_steps"] < 0.5 * run["metrics/steps"]


@pytest.mark.parametrize("sections", [{}, {"actuator": FAST_ACTUATOR}], ids=["smooth", "stiff"])
def test_a_newer_sundials_loses_only_the_moving_basis(mrac, compile_library, sections):
    scenario = rocking(2, features=network(4000), **sections)
    scenario["simulation"]["sample"] = 0.25
    environment = dict(os.environ, LD_PRELOAD=str(compile_library("tests/loop/newer_sundials.c")),
                       ASAN_OPTIONS="verify_asan_link_order=0")
    run = mrac.run(scenario, "--save", "weights", env=environment)
    assert_same(run, mrac.run(scenario, "--save", "weights", *GENERAL))
    assert run["solver/moving_basis_steps"] == 0 and run["network/rank"] < 400
    assert (run["solver/arrowhead_steps"] > 0) == bool(sections)


def chain(states, inputs, width):
    """A chain of stable lags, whose size moves every allocation of the solver."""
    A = -np.eye(states) + 0.5 * np.eye(states, k=1)
    B = np.eye(states)[:, -inputs:]
    return {"plant": {"A": A, "B": B, "x0": [0.01] * states}, "reference": {"A": A, "B": B},
            "domain": {"radius": 4}, "limiter": {"type": "none"}, "features": network(width),
            "adaptation": {"gain": 1}, "simulation": {"duration": 0.1, "sample": 0.1}}


@pytest.mark.slow
def test_clean_up_is_safe_at_many_sizes(mrac):
    """glibc overwrites freed memory here, so that a use after free crashes. The sanitizers' pass
    sees each allocation on its own."""
    random = np.random.default_rng(11)
    sizes = [(78, 2, 256)] + [(n, min(n, 1 + n % 3), int(random.integers(1, 300)))
                              for n in range(1, 100, 3)]
    for size in sizes:
        run = mrac.run(chain(*size), env=dict(os.environ, MALLOC_PERTURB_="165"))
        assert run["metrics/end_time"] == 0.1
