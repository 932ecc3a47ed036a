"""Noise and turbulence have their stated rms and spectrum, and depend on the seed alone."""
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.signal import welch

from reference.scenarios import network, rocking

QUIET = {"plant": {"A": -1, "B": 1}, "reference": {"A": -1, "B": 0}}


def shares(signals, sample, edges):
    """The share of the power between each two frequencies in rad/s, over all seeds."""
    hertz, density = welch(signals, 1 / sample, nperseg=signals.shape[1], detrend=False)
    power = density.mean(axis=0) / density.mean(axis=0).sum()
    return np.histogram(2 * np.pi * hertz, edges, weights=power)[0]


def exact_shares(density, edges):
    parts = np.array([quad(density, low, high)[0] for low, high in zip(edges, edges[1:])])
    return parts / parts.sum()


GUST = {"type": "dryden", "sigma": 2, "length": 500, "speed": 250}


@pytest.mark.parametrize("signal, density, top", [
    ({"type": "noise", "amplitude": 2, "bandwidth": 8}, lambda w: 1, 8),
    ({"type": "noise", "amplitude": 2, "bandwidth": 8, "spectrum": "omega^2/(1 + omega^4)"},
     lambda w: w**2 / (1 + w**4), 8),
    (GUST, lambda w: (1 + 3 * (2 * w)**2) / (1 + (2 * w)**2)**2, 50),
    ({**GUST, "axis": "longitudinal"}, lambda w: 1 / (1 + (2 * w)**2), 50),
], ids=["flat", "shaped", "vertical gust", "longitudinal gust"])
def test_a_signals_rms_and_spectrum(mrac, signal, density, top):
    scenario = {**QUIET, "command": signal, "simulation": {"duration": 400, "sample": 0.05}}
    case, = mrac.results("batch", scenario, "--seeds", 20, "--save", "all")
    values, edges = case["signals/r"][:, :, 0], [0, 0.5, 1, 2, 4, top]
    assert np.sqrt(np.mean(values**2)) == pytest.approx(2, rel=0.03)
    assert shares(values, 0.05, edges) == pytest.approx(exact_shares(density, edges), abs=0.03)


@pytest.mark.parametrize("sections, top", [
    ({"controller": {"period": 0.1}, "sensor": {"noise": 0.3}}, 10 * np.pi),
    ({"sensor": {"noise": 0.3, "bandwidth": 8}}, 8)], ids=["digital", "continuous"])
def test_a_sensors_noise_is_flat_up_to_its_highest_frequency(mrac, sections, top):
    scenario = {**QUIET, **sections, "simulation": {"duration": 200, "sample": 0.1}}
    case, = mrac.results("batch", scenario, "--seeds", 10, "--save", "all")
    noise = (case["signals/y"] - case["signals/x"])[:, :, 0]
    assert np.sqrt(np.mean(noise**2)) == pytest.approx(0.3, rel=0.03)
    assert shares(noise, 0.1, np.linspace(0, top, 5)) == pytest.approx(0.25, abs=0.03)


def noisy(**sections):
    return rocking(2, **{
        "features": network(8), "limiter": {"type": "none"}, "controller": {"period": 0.01},
        "sensor": {"noise": [0.01, 0.02]}, "disturbance": {**GUST, "sigma": 0.1, "input": 1},
        **sections})


def test_every_contender_gets_the_same_noise(mrac):
    scenario = noisy()
    scenario["simulation"]["sample"] = 0.01
    cases = mrac.results("compare", scenario, "--activations", "tanh,relu", "--seeds", 6,
                         "--save", "all")
    first, *others = (case["signals/y"] - case["signals/x"] for case in cases)
    assert len(others) == 3 and not np.allclose(first[0], first[1], atol=1e-3)
    for other in others:
        assert other == pytest.approx(first, abs=1e-12)


@pytest.mark.parametrize("sections", [
    {}, {"controller": {}, "sensor": {"noise": 0.01, "bandwidth": 30, "delay": "lag/2"}}],
    ids=["digital", "continuous"])
def test_runs_repeat_to_the_bit_across_threads_shards_and_saves(mrac, sections):
    scenario = noisy(parameters={"lag": {"uniform": [0, 0.05]}},
                     actuator={"delay": "lag", "bandwidth": 30, "rate": 20}, **sections)
    study = ("batch", scenario, "--seeds", 6)
    whole, = mrac.results(*study, "--save", "all", "-j", 1)
    assert mrac.results(*study, "--save", "all", "-j", 3)[0].bits() == whole.bits()
    for shard in (0, 1):
        mrac(*study, "--save", "all", "--shard", f"{shard}/2", "-o", f"{shard}.h5")
    assert mrac.results("merge", "0.h5", "1.h5")[0].bits() == whole.bits()
    brief = mrac.results(*study, "--save", "metrics")[0].bits()
    assert brief.items() <= whole.bits().items()
