"""Wide, smooth networks are solved in a subspace, and nobody should be able to tell."""
import pytest
from reference.compare import DIVERGED, agree, misfit
from reference.scenarios import dense, network, rocking

WIDTH = 4000
FAST = {"numerator": 1e5, "denominator": [1, 1e5]}
REDUCED = {
    **{name: rocking(features=network(WIDTH, activation=name))
       for name in ("sigmoid", "tanh", "gelu", "silu", "softplus", "cos")},
    "frozen": rocking(features=network(WIDTH), adaptation={"gain": 500, "freeze_at": 2}),
    "projected": rocking(features=network(WIDTH), adaptation={
        "gain": 50, "e_modification": 0.1, "projection": {"bound": 0.5}}),
    "stiff": rocking(features=network(WIDTH), actuator=FAST),
    "limited": rocking(features=network(WIDTH, sharpness=1), domain={"radius": 1.5}),
    "among other blocks": dense(2, features={"bias": {"gain": 3}, "rbf": {"centres": 5},
                                             **network(WIDTH, inputs=[3, 1])}),
}
IN_FULL = {
    "kinked": rocking(features=network(WIDTH, activation="relu")),
    "too sharp": rocking(features=network(WIDTH, sharpness=20)),
    "leaves the ball": rocking(features=network(WIDTH), adaptation={"gain": 0.1},
                               disturbance={"type": "step", "amplitude": 6, "input": 1}),
    "learns": rocking(1, features=network(WIDTH), adaptation={"gain": 5, "composite": {"gain": 1}}),
}


def both_ways(mrac, scenario):
    return mrac.run(scenario), mrac.run(scenario, "--set", "simulation.subspace=false")


@pytest.mark.parametrize("name", REDUCED)
def test_the_subspace_gives_the_full_solution(mrac, name):
    reduced, full = both_ways(mrac, REDUCED[name])
    assert reduced["network/rank"] <= 400 and full["network/rank"] == WIDTH
    for array in ("signals/x", "signals/f_hat", "signals/theta_norm", "theta",
                  "metrics/mean_feature_energy", "metrics/rms_error"):
        assert misfit(reduced[array], full[array]) < 1e-5, array


@pytest.mark.parametrize("path", ["avx512", "avx2", "portable"])
def test_the_weights_history_agrees_with_scipy(mrac, monkeypatch, path):
    monkeypatch.setenv("MRAC_SIMD", path)
    run, exact = agree(mrac, rocking(1, features=network(WIDTH)), method="DOP853")
    assert run["network/rank"] <= 400
    assert misfit(run["signals/theta"], exact.signals["theta"]) < 1e-5


@pytest.mark.parametrize("name", IN_FULL)
def test_it_steps_aside(mrac, name):
    default, full = both_ways(mrac, IN_FULL[name])
    assert default["network/rank"] == WIDTH
    assert all(default[array].tobytes() == full[array].tobytes() for array in full)


def test_a_divergence_is_followed_in_full(mrac):
    scenario = rocking(features=network(WIDTH), limiter={"type": "none"}, adaptation={"gain": 0.01})
    scenario["plant"]["f"] = "10*x1^3"
    default, full = both_ways(mrac, scenario)
    assert default["status"] == DIVERGED
    assert default["metrics/end_time"] == full["metrics/end_time"]


def test_the_same_bits_in_a_batch_of_runs_inside_and_outside_the_ball(mrac):
    scenario = rocking(2, features=network(WIDTH), adaptation={"gain": 0.1},
                       parameters={"push": {"uniform": [0, 8]}},
                       disturbance={"type": "constant", "amplitude": "push", "input": 1})
    batch = mrac.results("batch", scenario, "--seeds", 6, "-j", 2)[0]
    runs = [mrac.run(scenario, "--seed", seed) for seed in range(6)]
    assert {run["network/rank"] == WIDTH for run in runs} == {True, False}
    assert [run["signals/e"].tobytes() for run in runs] == [e.tobytes() for e in batch["signals/e"]]
