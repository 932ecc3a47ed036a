"""The margins that `check` prints, against closed forms and against the simulated loop."""
import numpy as np
import pytest
import yaml

from reference.scenarios import dense


def first_order(a, k, **sections):
    """dx/dt = a x + u, with u = -k x."""
    return {"plant": {"A": a, "B": 1, "x0": 1}, "reference": {"A": a - k, "B": 1},
            "simulation": {"duration": 1}, **sections}


def margins(mrac, scenario):
    return mrac.json("check", scenario)["linear_margins"]


@pytest.mark.parametrize("place", ["actuator", "sensor", "controller"])
def test_an_integrator_behind_a_delay(mrac, place):
    found, = margins(mrac, first_order(0, 4, **{place: {"delay": 0.1}}))
    assert found == pytest.approx({"gain_up": np.pi / 0.8, "gain_down": 0, "crossover": 4,
                                   "phase": 90 - np.degrees(0.4), "delay": np.pi / 8 - 0.1})


def test_an_unstable_plant_has_a_least_gain(mrac):
    found, = margins(mrac, first_order(3, 5))
    assert found == pytest.approx({"gain_up": None, "gain_down": 0.6, "crossover": 4,
                                   "phase": np.degrees(np.arctan(4 / 3)),
                                   "delay": np.arctan(4 / 3) / 4})


@pytest.mark.parametrize("ticks, most", [(0, 2), (1, 1)])
def test_a_sampled_integrator(mrac, ticks, most):
    """x(k + 1) = x(k) - g x(k - ticks) is stable for g below `most`."""
    found, = margins(mrac, first_order(0, 4, controller={"period": 0.1, "delay": 0.1 * ticks}))
    assert found["gain_up"] == pytest.approx(most / 0.4)


@pytest.mark.parametrize("period", [0.01, 0.1, 0.125])
def test_a_gain_of_zero_at_the_nyquist_frequency_sets_no_margin(mrac, period):
    """x(k + 1) = x(k) - g (x(k) + x(k - 1))/2 is stable for g between 0 and 2."""
    found, = margins(mrac, first_order(0, 4, controller={"period": period, "delay": period / 2}))
    assert found["gain_down"] == 0 and found["gain_up"] == pytest.approx(0.5 / period)


def test_an_unstable_loop_has_none(mrac):
    for sections in [{"actuator": {"delay": 0.4}}, {"controller": {"period": 0.51}}]:
        scenario = first_order(0, 4, **sections)
        assert margins(mrac, scenario) == []
        assert "unstable behind this hardware" in mrac("check", scenario).stdout


def test_each_input_of_an_ideal_optimal_loop_has_kalmans_margins(mrac):
    scenario = dense(2)
    scenario["reference"] = {"lqr": {"Q": 500}}
    del scenario["command"]
    found = margins(mrac, scenario)
    assert len(found) == 2
    assert all(each["gain_up"] is None and each["gain_down"] <= 0.5 for each in found)
    assert all(each["phase"] >= 60 for each in found)


@pytest.mark.parametrize("key, margin", [("gain", "gain_up"), ("delay", "delay")])
def test_the_f16_behind_its_hardware_fails_at_its_margins(mrac, root, key, margin):
    scenario = yaml.safe_load((root / "scenarios/f16_hardware.yaml").read_text())
    scenario.update(features={}, command=[], limiter={"type": "none"}, sensor={"delay": 0.013},
                    actuator={"bandwidth": 20.2}, simulation={"duration": 100, "escape": 1e99})
    scenario["plant"].update(effectiveness=1, f=0, x0=[0, 0.01, 0])
    found, = margins(mrac, scenario)
    for share in (0.99, 1.01):
        run = mrac.run({**scenario, "perturbation": {key: share * found[margin]}})
        quarters = np.abs(run["signals/x"][1:, 1]).reshape(4, -1).max(axis=1)
        assert (quarters[3] > quarters[1]) == (share > 1)


def state_feedback(A, B, K, **sections):
    A, B, K = np.array(A), np.array([B]).T, np.array([K])
    return {"plant": {"A": A, "B": B}, "reference": {"A": A - B @ K, "B": B},
            "simulation": {"duration": 1}, **sections}


def test_a_lightly_damped_mode_sets_the_delay_margin(mrac):
    scenario = state_feedback([[0, 1, 0, 0], [0, -0.1, 0, 0], [0, 0, 0, 1], [0, 0, -300, -0.02]],
                              [0, 1, 0, 0.05], [0.2, 0.7, 0.2, 0.7])
    assert margins(mrac, scenario)[0]["delay"] == pytest.approx(0.1221, abs=5e-5)
    assert margins(mrac, {**scenario, "actuator": {"delay": 0.18}}) == []


def test_the_delay_margin_of_a_slowly_sampled_loop(mrac):
    """The figures are from the eigenvalues of the lifted model."""
    first, second = (margins(mrac, state_feedback([[0, 1], [6, 0]], [0, 1], [15, 5],
                                                  controller={"period": period}))[0]
                     for period in (0.2, 0.3))
    assert [first["gain_up"], first["gain_down"], first["delay"], second["delay"]] == pytest.approx(
        [2.0398, 0.4, 0.11634, 0.08026], rel=1e-4)


@pytest.mark.parametrize("numerator, bandwidth", [([900], None), ([900], 25), ([0.5, 9, 900], 25),
                                                  ([0.5, 9, 900], None)])
def test_an_actuators_transfer_function(mrac, numerator, bandwidth):
    """At the gain margin, the characteristic polynomial has a root on the imaginary axis."""
    actuator = {"numerator": numerator, "denominator": [1, 3, 900]}
    found, = margins(mrac, first_order(-1, 1, actuator={**actuator, "bandwidth": bandwidth}))
    poles = np.polymul([1, 4, 903, 900], [1 / bandwidth, 1] if bandwidth else [1])
    roots = np.roots(np.polyadd(poles, found["gain_up"] * np.array(numerator)))
    assert roots.real.max() == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("method", ["euler", "rk4"])
@pytest.mark.parametrize("key, margin", [("gain", "gain_up"), ("delay", "delay")])
def test_a_digital_controllers_own_integrators(mrac, method, key, margin):
    """It has two in a chain, and the plant reads the first. The run fails at the margins."""
    scenario = {"plant": {"A": [[-1, 0.5, 0], [1, 0, 0], [0, 1, 0]], "B": [1, 0, 0],
                          "Bc": [0, -1, -1], "x0": [1, 0, 0]},
                "reference": {"A": [[-4, -5, -2], [1, 0, 0], [0, 1, 0]]},
                "controller": {"period": 0.1, "method": method}, "sensor": {"delay": 0.03},
                "simulation": {"duration": 100}}
    found, = margins(mrac, scenario)
    for share in (0.99, 1.01):
        run = mrac.run({**scenario, "perturbation": {key: share * found[margin]}})
        quarters = np.abs(run["signals/x"][1:, 0]).reshape(4, -1).max(axis=1)
        assert (quarters[3] > quarters[1]) == (share > 1)


@pytest.mark.parametrize("controller", [{}, {"period": 0.01}])
def test_a_gain_of_one_at_rest(mrac, controller):
    """k/(s + 1) stands any delay up to k = 1. Just beyond, it crosses over at sqrt(k^2 - 1)."""
    assert margins(mrac, first_order(-1, 1, controller=controller))[0]["delay"] is None
    found, = margins(mrac, first_order(-1, 1.0001, controller=controller))
    omega = np.sqrt(1.0001**2 - 1)
    assert found["delay"] == pytest.approx((np.pi - np.arctan(omega)) / omega, rel=1e-4)
