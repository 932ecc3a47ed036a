"""Commands, disturbances and actuators."""
import numpy as np
import pytest

from reference.compare import agree, misfit
from reference.scenarios import METHODS, NARROW, dense, lag, network, rocking

POINTS = [[0.21, 0.3], [0.93, -1], [1.37, 0.5], [1.37, -0.5], [1.71, 0.2]]
SIGNALS = {
    "constant": {"amplitude": -0.4},
    "step": {"amplitude": 0.5, "start": 0.77},
    "pulse": {"amplitude": "2*pi/10", "start": 0.31, "end": 1.13},
    "square": {"amplitude": 0.5, "period": 0.73},
    "sine": {"amplitude": 0.5, "omega": 4, "phase": "30*deg"},
    "chirp": {"start": 0.21, "end": 1.83, "omega": 1, "omega_end": 12, "phase": 0.4},
    "noise": {"amplitude": 0.3, "bandwidth": 15},
    "table": {"amplitude": 0.5, "points": POINTS},
    "table held": {"points": POINTS, "hold": True},
    "expression": {"value": "exp(-t)*cos(3*t^2)"},
}


def signal(name, **target):
    return {"type": name.split()[0], **SIGNALS[name], **target}


@pytest.mark.parametrize("name", SIGNALS)
def test_each_signal_as_a_command_and_as_both_disturbances(mrac, name):
    scenario = rocking(2, seed=11, command=[signal(name)], features=network(NARROW),
                       disturbance=[signal(name, input=1), signal(name, state=1)])
    run, exact = agree(mrac, scenario, methods=METHODS, tolerance=1e-9)
    assert misfit(run["signals/r"], exact.signals["r"]) < 1e-9


def test_signals_add_up_on_their_own_channels(mrac):
    command = [signal(name, channel=1 + i % 3) for i, name in enumerate(SIGNALS)]
    disturbance = [signal("sine", input=2), signal("square", state=4), signal("noise", state=4)]
    run, exact = agree(mrac, dense(4, commands=3, duration=2, command=command,
                                   disturbance=disturbance), tolerance=1e-9)
    assert misfit(run["signals/r"], exact.signals["r"]) < 1e-9


def test_a_table_from_a_file_equals_its_points(mrac):
    mrac.write("time,value\n" + "".join(f"{t},{value}\n" for t, value in POINTS), "r.csv")
    from_file = mrac.run(lag(command=[{"type": "table", "file": "r.csv"}]))
    inline = mrac.run(lag(command=[{"type": "table", "points": POINTS}]))
    assert np.array_equal(from_file["signals/x"], inline["signals/x"])


def test_noise_has_its_rms_value_and_nothing_above_its_band(mrac):
    run = mrac.run(lag(400, 0.1, command=[{"type": "noise", "amplitude": 3, "bandwidth": 4}]))
    r = run["signals/r"][:, 0]
    power = np.abs(np.fft.rfft(r * np.hanning(len(r))))**2
    above = 2 * np.pi * np.fft.rfftfreq(len(r), 0.1) > 4.2
    assert np.sqrt(np.mean(r**2)) == pytest.approx(3, rel=0.1)
    assert power[above].sum() < 1e-6 * power.sum()


@pytest.mark.parametrize("actuator", [
    {"limit": [0.2, 0.3]},
    {"numerator": [3], "denominator": [4]},
    {"numerator": [60], "denominator": [2, 60]},
    {"numerator": [0.5, 30], "denominator": [1, 30]},
    {"numerator": [900], "denominator": [1, 42, 900], "limit": 0.25},
    {"numerator": [1, -100, 64000], "denominator": [1, 120, 4800, 64000]},
], ids=["limit", "gain", "lag", "feedthrough", "limited second order", "third order with zeros"])
def test_each_actuator(mrac, actuator):
    agree(mrac, dense(5, 3, duration=2, actuator=actuator), methods=METHODS, tolerance=1e-9)


def test_a_plant_that_changes_in_time_and_has_an_unmatched_term(mrac):
    scenario = dense(6, 3, duration=2)
    scenario["plant"].update(states=["a", "b", "c"], effectiveness=["1 + 0.4*sin(3*t)", 0.8],
                             f=["a*cos(t)", "b > 0 ? b^2 : 0"], d=["0.2*c*x1", 0, "0.1*sin(2*t)"])
    run, exact = agree(mrac, scenario, methods=METHODS)
    assert misfit(run["signals/f"], exact.signals["f"]) < 1e-5
