"""The plot of a run behind an actuator."""
import numpy as np

import mrac as package
from reference.scenarios import rocking


def test_it_shows_the_command_the_actual_input_and_its_limits(mrac, monkeypatch):
    monkeypatch.setenv("MRAC_COMMAND", str(mrac.binary))
    run = mrac.run(rocking(3, actuator={"range": [-1, 0.5], "bandwidth": 20, "rate": 5}))
    figure = package.plot(package.load(mrac.folder / "results.h5"))
    axes, = (axes for axes in figure.axes if axes.get_ylabel() == "delta_a")
    command, actual, low, high = axes.lines
    assert np.array_equal(command.get_ydata(), run["signals/u"][:, 0])
    assert np.array_equal(actual.get_ydata(), run["signals/u_actual"][:, 0])
    assert set(low.get_ydata()) == {-1} and set(high.get_ydata()) == {0.5}
    assert axes.get_ylim() == (-2.5, 2)
