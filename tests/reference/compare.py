"""Holds a run of mrac against the reference."""
import numpy as np

from .solution import Solution

DONE, DIVERGED, FAILED = 1, 2, 3
PROMISE, PROMISE_WITH_JUMPS = 1e-5, 1e-3


def misfit(found, exact, axis=None):
    """The largest error relative to the peak; with axis=0, each column against its own."""
    assert found.shape == exact.shape
    peak = np.abs(exact).max(axis=axis, initial=0)
    return np.max(np.abs(found - exact) / np.where(peak > 0, peak, 1), initial=0)


def assert_accurate(run, exact, within=PROMISE):
    assert run["status"] == DONE, f"the status is {run['status']}"
    error = misfit(run["signals/x"], exact, axis=0)
    assert error <= within, f"x is off by {error:.3g} of its peak"


def agree(mrac, scenario, within=PROMISE, methods=("auto",), **options):
    """Demands the promised accuracy from each method. Returns the last run and the reference."""
    solution = None
    for method in methods:
        run = mrac.run(scenario, "--save", "weights", "--set", f"simulation.method={method}")
        assert run["status"] == DONE, f"the status under {method} is {run['status']}"
        solution = solution or Solution(scenario, run, **options)
        assert_accurate(run, solution.signals["x"], within)
    return run, solution
