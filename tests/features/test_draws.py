"""Seeds, sampling laws and normalisation."""
import numpy as np
import pytest
from scipy import stats

from reference.compare import agree, misfit
from reference.features import ACTIVATIONS, draw_network
from reference.scenarios import dense, lag, network, rocking
from reference.values import Values

SAMPLINGS = ["box", "sphere", "gaussian"]


def drawn(mrac, seed=0, n=3, **keys):
    """beta w, beta b and c, with w acting on y."""
    scenario = dense(0, n, 1, duration=1e-3, features=network(**keys), limiter={"type": "none"})
    run = mrac.run(scenario, "--seed", seed)
    extent = 2 * np.array(scenario["domain"]["scale"])
    return run["network/weights"] * extent, run["network/biases"], run["network/scale"]


@pytest.mark.parametrize("seed", [0, 2**64 - 1])
@pytest.mark.parametrize("activation", ["tanh", "cos"])
@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_the_network_is_the_documented_function_of_the_seed(mrac, sampling, activation, seed):
    keys = {"width": 50, "sampling": sampling, "activation": activation, "sharpness": 2}
    for found, exact in zip(drawn(mrac, seed, **keys), draw_network(keys, 3, seed)):
        assert misfit(found, exact) < 1e-12


@pytest.mark.parametrize("keys, w_law, b_law", [
    ({}, stats.uniform(-3, 6), stats.uniform(-3, 6)),
    ({"mollification": 2, "sharpness": 1}, stats.uniform(-1.5, 3), stats.uniform(-1.5, 3)),
    # Archimedes: each coordinate of a point on the sphere in three dimensions is uniform.
    ({"sampling": "sphere"}, stats.uniform(-3, 6), stats.uniform(-3, 6)),
    ({"sampling": "gaussian"}, stats.norm(0, 3), stats.norm(0, 3)),
    ({"activation": "cos"}, stats.uniform(-3, 6), stats.uniform(0, 2 * np.pi))])
def test_sampling_laws(mrac, keys, w_law, b_law):
    w, b, _ = drawn(mrac, width=5000, **keys)
    assert min(stats.kstest(column, w_law.cdf).pvalue for column in w.T) > 1e-3
    assert stats.kstest(b, b_law.cdf).pvalue > 1e-3
    assert np.abs(np.corrcoef(np.c_[w, b].T) - np.eye(4)).max() < 0.06


def test_activations_share_a_draw_and_a_wider_network_extends_it(mrac):
    narrow, wide = drawn(mrac, width=10), drawn(mrac, width=100, activation="relu")
    assert np.array_equal(narrow[0], wide[0][:10]) and np.array_equal(narrow[1], wide[1][:10])


def test_seeds_that_other_generators_confuse_differ(mrac):
    seeds = [0, 1, 4357, 2**32, 2**32 + 1, 2**63]
    biases = np.concatenate([drawn(mrac, seed, width=20)[1] for seed in seeds])
    assert len(set(biases)) == len(biases)


@pytest.mark.parametrize("index, activation", list(enumerate(ACTIVATIONS)))
def test_the_energy_averages_one_over_the_ball(mrac, index, activation):
    n, width = 1 + index % 4, 20000
    w, b, scale = drawn(mrac, n=n, width=width, activation=activation,
                        sampling=SAMPLINGS[index % 3], sharpness=1 + index % 5)
    rng = np.random.default_rng(index)
    y = rng.normal(size=(width, n))
    y *= (rng.uniform(size=width)**(1 / n) / np.linalg.norm(y, axis=1))[:, None]
    energies = width * (scale * ACTIVATIONS[activation](np.sum(w * y, axis=1) + b))**2
    assert energies.mean() == pytest.approx(1, abs=4 * stats.sem(energies) + 0.005)


def test_the_scale_depends_on_the_width_and_not_on_the_seed(mrac):
    assert drawn(mrac, 1, width=25)[2] == pytest.approx(2 * drawn(mrac, 2, width=100)[2])
    assert drawn(mrac, normalize="none")[2] == 1


DISPERSED = {"a": {"uniform": [0.5, 1]}, "b": {"normal": [0.3, 0.1]},
             "c": {"loguniform": [20, 200]}}


def test_parameters_are_the_documented_function_of_seed_and_name(mrac):
    scenario = lag(0.1, plant={"f": "a + b + c"}, parameters=DISPERSED)
    case, = mrac.results("batch", scenario, "--seeds", 20)
    for name in DISPERSED:
        exact = [Values(DISPERSED, seed).names[name] for seed in range(20)]
        assert case["parameters/" + name] == pytest.approx(exact, rel=1e-12)


@pytest.mark.parametrize("seed", [1, 2])
def test_the_plant_sees_the_draw_and_the_controller_the_median(mrac, seed):
    scenario = rocking(
        2, seed=seed, parameters=DISPERSED,
        plant={"A": [[0, 1], ["b", "-a"]], "B": [0, "2*a"], "effectiveness": "a + b",
               "f": "b*x1^2", "x0": ["b", 0]},
        controller={"effectiveness": "a"}, actuator={"numerator": "c", "denominator": [1, "c"]},
        command=[{"type": "step", "amplitude": "8*a", "start": "b"}],
        disturbance=[{"type": "noise", "amplitude": "b", "bandwidth": 5, "input": 1}],
        adaptation={"gain": "c", "hedge": True, "composite": {"gain": 0.1}})
    run, exact = agree(mrac, scenario, tolerance=1e-9)
    assert run["metrics/limiter_time"] > 0
    assert misfit(run["design/Kx"], exact.loop.design.Kx) < 1e-12
    assert misfit(run["signals/f"], exact.signals["f"]) < 1e-4


def test_each_noise_signal_has_its_own_stream(mrac):
    command = [{"type": "noise", "bandwidth": 20, "channel": channel} for channel in (1, 2)]
    scenario = lag(40, command=command, reference={"A": -1, "B": [[1, 1]]})
    noises = np.hstack([mrac.run(scenario, "--seed", seed)["signals/r"] for seed in (0, 1)])
    assert np.abs(np.corrcoef(noises.T) - np.eye(4)).max() < 0.3
