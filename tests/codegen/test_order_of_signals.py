"""Blocks that read each other's signals, which no order of whole blocks can serve."""
import numpy as np
import pytest

from generated import PERIOD, Generated, swinging


def shielded(baseline, **sections):
    """The command limiter reads xr, and the baseline and its copy read the limiter's r."""
    return {"plant": {"A": 0, "B": 1}, "baseline": {"equations": baseline}, "reference": "baseline",
            "command": {"type": "square", "amplitude": 5, "period": 2}, "domain": {"radius": 2},
            "controller": {"period": PERIOD}, "simulation": {"duration": 3, "sample": PERIOD},
            **sections}


def test_the_baseline_reads_this_ticks_command(mrac):
    code = Generated(mrac, shielded("b(0) = 3*r\ndb/dt = -b\nu = 2*(r - x) + b/10"))
    assert "command_limiter" in code.source
    step = code.load()()
    for k, (x, r) in enumerate([(0, 0.1), (0.02, -0.3), (0.01, 0.2)]):
        assert step([x], [r]) == pytest.approx(2 * (r - x) + 0.03 * (1 - PERIOD)**k, abs=1e-15)


@pytest.mark.parametrize("method", ["euler", "rk4"])
def test_it_does_so_while_the_command_is_cut(mrac, method):
    scenario = shielded("I(0) = r/9\ndI/dt = r - x + u_applied - u\nu = 2*(r - x) + I",
                        controller={"period": PERIOD, "method": method})
    assert Generated(mrac, scenario).replay() < 1e-9


# Each is a scenario whose law has the term {}, a derivative, and that derivative written out.
PUSHING = "f_hat = 30*sin(3*t) + {}/10"
DERIVATIVES = {
    "of the baseline's loop": (shielded("u = 2*(r - x)"), {}, "der(xr)", "2*(r - xr)"),
    "under an authority": (shielded("u = 2*(r - x)"), {"authority": 20}, "der(xr)", "2*(r - xr)"),
    "of the copy's state": (
        shielded("I(0) = 0\ndI/dt = r - x + u_applied - u\nu = 2*(r - x) + I"), {},
        "der(xr(2))", "(r - xr(1))"),
    "the second": (swinging(limiter={"reference": False}, controller=None), {},
                   "der(der(xr(1)))", "(4*(r - xr(1)) - 2.8*xr(2))"),
    "of a command that may be cut": (
        shielded("u = 2*(r - x)", command={"type": "sine", "amplitude": 0.1, "omega": 2}), {},
        "der(r)", "0.2*cos(2*t)")}


@pytest.mark.parametrize("name", DERIVATIVES)
def test_der_leaves_out_what_follows_from_u(mrac, name):
    scenario, keys, *terms = DERIVATIVES[name]
    ours, expected = (
        mrac.run({**scenario, "features": None, "outputs": {"share": "mu"},
                  "adaptation": {"equations": PUSHING.format(term), **keys}},
                 "--set", "simulation.tolerance=1e-10") for term in terms)
    assert expected["signals/share"].max() > 0
    np.testing.assert_allclose(ours["signals/u"], expected["signals/u"], atol=2e-6)
