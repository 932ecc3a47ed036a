"""mrac margin against closed forms."""

import numpy as np
import pytest
from loops import exact_delay_margin, integral_loop, margin, margins


@pytest.mark.parametrize("gain", [4, 40, 400])
def test_the_delay_margin_of_a_pi_loop(mrac, gain):
    delay, up, down = margins(margin(mrac, integral_loop(gain, 50)))
    assert delay == pytest.approx(exact_delay_margin(gain), rel=0.015)
    assert (up, down) == (np.inf, 0)


@pytest.mark.parametrize("own", [{"actuator": {"delay": 0.1}}, {"perturbation": {"delay": 0.1}}])
def test_the_margin_is_what_is_left_beyond_the_scenarios_own_delay(mrac, own):
    delay, *_ = margins(margin(mrac, {**integral_loop(40, 50), **own}))
    assert delay + 0.1 == pytest.approx(exact_delay_margin(40), rel=0.015)


def test_gain_margins_of_an_unstable_plant_behind_a_delay(mrac):
    """The loop 3K e^(-sT) / (s - 1) needs 3K > 1, and 3K < |jw - 1| where atan(w) = wT."""
    crossover = 5
    scenario = {"plant": {"A": 1, "B": 1, "x0": 1}, "reference": {"A": -2, "B": 2},
                "actuator": {"delay": np.arctan(crossover) / crossover},
                "simulation": {"duration": 100}}
    _, up, down = margins(margin(mrac, scenario))
    assert [up, down] == pytest.approx([np.hypot(crossover, 1) / 3, 1 / 3], rel=0.02)


def test_a_broken_requirement_is_a_failure(mrac):
    """Under u = 2 - x, the factor K leaves x at 2K / (1 + K)."""
    scenario = {"plant": {"A": -1, "B": 1}, "reference": {"A": -2, "B": 2},
                "command": {"type": "constant", "amplitude": 1}, "simulation": {"duration": 40},
                "requirements": {"near": "abs(final(x1) - 1) < 0.2"}}
    _, up, down = margins(margin(mrac, scenario))
    assert [up, down] == pytest.approx([1.2 / 0.8, 0.8 / 1.2], rel=0.003)
    scenario["requirements"]["near"] = "final(x1) > 2"
    assert margins(margin(mrac, scenario, status=3)) == [0, 1, 1]
    assert "no margin" in mrac("summary", "results.h5").stdout


def test_it_says_which_rule_ended_each_search(mrac):
    """As above, with a requirement for each side. The loop 2/(s + 1) also has a delay margin."""
    scenario = {"plant": {"A": -1, "B": 1}, "reference": {"A": -3, "B": 3},
                "command": {"type": "constant", "amplitude": 1}, "simulation": {"duration": 30},
                "requirements": {"low": "mean(x1) > 0.8", "high": "mean(x1) < 1.2"}}
    summary = mrac.json("margin", scenario, "--seeds", 2, "-o", "a.h5")
    ends = {name: [(end["rule"], end["requirement"], end["runs"]) for end in found]
            for name, found in summary["cases"][0]["ended_by"].items()}
    assert ends == {"delay_margin": [("unstable", None, 2)],
                    "gain_margin_up": [("requirement", "high", 2)],
                    "gain_margin_down": [("requirement", "low", 2)]}
    assert "for the gain up, the requirement high is broken" in summary["verdict"]
    mrac("report", "a.h5", "-o", "a.html")
    assert ">the requirement low is broken</td>" in (mrac.folder / "a.html").read_text()


def test_each_seed_has_its_own_margin_and_the_least_is_the_worst(mrac):
    scenario = integral_loop(40, 30)
    scenario["parameters"] = {"lag": {"uniform": [0, 0.1]}}
    scenario["actuator"] = {"delay": "lag"}
    case, = mrac.results("margin", scenario, "--seeds", 10, "-j", 3)
    found, lag = case["metrics/delay_margin"], case["parameters/lag"]
    assert found + lag == pytest.approx(exact_delay_margin(40), rel=0.02)
    summary, = mrac.json("summary", "results.h5")["cases"]
    assert summary["worst_seeds"][0] == lag.argmax()
    assert summary["metrics"]["delay_margin"]["worst"] == found.min()
    assert summary["drivers"][0]["parameters"][0]["correlation"] < -0.95
    plain, = mrac.results("batch", scenario, "--seeds", 10)
    assert plain.bits().items() <= case.bits().items()
    assert margin(mrac, scenario, "--seed", 3)["metrics/delay_margin"] == found[3]


def test_a_run_that_diverges_has_no_margin(mrac, risky):
    case, = mrac.results("margin", risky, "--seeds", 12)
    lost = case["parameters/start"] > 1
    assert lost.any() and (case["metrics/delay_margin"][lost] == 0).all()
    summary, = mrac.json("summary", "results.h5")["cases"]
    assert summary["metrics"]["delay_margin"]["worst"] == 0


def limited_feedback(f_hat):
    return {"plant": {"A": -1, "B": 1, "f": 0.1}, "reference": {"A": -1, "B": 1},
            "adaptation": {"equations": f"f_hat = {f_hat}"}, "simulation": {"duration": 4}}


def test_a_sliding_law_survives_any_gain_and_no_delay(mrac):
    """A relay is passive, and so is the plant. Behind any delay, it has a limit cycle."""
    delay, up, _ = margins(margin(mrac, limited_feedback("0.3*sign(e)"), timeout=60))
    assert (delay, up) == (0, np.inf)


def test_a_kick_that_a_tiny_limit_weakens_is_not_taken_for_a_rejected_one(mrac):
    scenario = integral_loop(40, 50)
    scenario["plant"]["x0"] = 0
    delay, *_ = margins(margin(mrac, {**scenario, "actuator": {"limit": 1e-12}}))
    assert delay == pytest.approx(exact_delay_margin(40), rel=0.1)


@pytest.mark.slow
def test_a_loop_that_only_seems_to_slide_has_a_delay_margin(mrac):
    """The loop K/(s + 1) crosses over near K, with a quarter turn to spare."""
    delay, *_ = margins(margin(mrac, limited_feedback("clip(2e3*e, -0.3, 0.3)")))
    assert delay == pytest.approx(np.pi / 2 / 2e3, rel=0.02)


def test_one_seed_or_many(mrac, brief):
    assert "not both" in mrac.refusal("margin", brief, "--seed", 1, "--seeds", 2)


@pytest.mark.slow
def test_the_delay_margin_of_l1_control(mrac):
    """Hovakimyan and Cao's example, whose loop has 88.09 degrees of margin at 59.98 rad/s."""
    A = [[0, 1], [-1, -1.4]]
    scenario = {"plant": {"A": A, "B": [0, 1], "f": "2*x1 + 2*x2 + sin(pi*t)"},
                "reference": {"A": A, "B": [0, 1]},
                "command": {"type": "sine", "omega": "2/pi", "phase": "pi/2"},
                "adaptation": {"law": "l1", "gain": 1e6, "parameters": {"highest": 2}},
                "simulation": {"duration": 2, "sample": 1, "tolerance": 1e-3}}
    exact = np.radians(88.09) / 59.98
    cases = mrac.results("compare", scenario, "--laws", "l1", "--seeds", 1,
                         "--against", f"delay-margin={0.95 * exact},{1.02 * exact}")
    assert [case["survives_delay"][0] for case in cases if not case.attrs["baseline"]] == [1, 0]
