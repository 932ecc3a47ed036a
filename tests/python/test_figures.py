"""What each kind of figure shows, read back from its artists."""

import tracemalloc
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from driving import AWKWARD, package_finds_the_command  # noqa: F401
from matplotlib.text import Text

import mrac as package

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text)}


def lines(figure, label):
    return [line for axes in figure.axes for line in axes.lines if line.get_label() == label]


def test_a_run_shows_every_signal_under_the_states_names(brief):
    brief["plant"]["states"] = ["roll", "rate"]
    results = package.run(brief)
    figure, case = package.plot(results), results[0]
    assert {"roll", "rate", "error ‖e‖", "control u", "f", "weights ‖θ‖", "limiter μ",
            "band"} <= texts(figure)
    for label, signal in [("plant", "x"), ("reference", "x_ref"), ("estimate", "f_hat"),
                          ("uncertainty", "f")]:
        np.testing.assert_array_equal(lines(figure, label)[0].get_ydata(),
                                      case.signals[signal][0, :, 0])
    assert {"on the reference", "on the state"} <= texts(figure)
    edge = lines(figure, "ellipsoid")[0].get_xydata()
    np.testing.assert_allclose(np.einsum("ki,ij,kj->k", edge, case["limiter/S"], edge), 1)
    np.testing.assert_allclose(np.hypot(*lines(figure, "ball")[0].get_data()), 4)


def test_the_phase_plane_of_chosen_states_is_the_ellipsoids_shadow(root):
    results = package.run(root / "scenarios/lateral_aircraft.yaml", set={"simulation.duration": 1})
    edge = lines(package.plot(results, states="r,x1"), "ellipsoid")[0]
    reach = np.sqrt(np.diag(np.linalg.inv(results[0]["limiter/S"])))
    np.testing.assert_allclose(edge.get_xydata().max(axis=0), reach[[3, 0]], rtol=1e-3)
    assert (edge.axes.get_xlabel(), edge.axes.get_ylabel()) == ("r", "phi")


def test_the_radial_limiters_band_is_at_the_balls_edge(brief):
    figure = package.plot(package.run(brief, set={"limiter": {"type": "radial", "band": 0.25}}))
    [band] = [patch for axes in figure.axes for patch in axes.patches]
    assert set(np.hypot(*band.get_xy().T).round(9)) == {3, 4}
    assert not lines(figure, "ellipsoid")


def test_the_reference_limiters_band_is_at_the_ellipsoids_edge(brief):
    results = package.run(brief, set={"limiter": {"type": "reference", "band": 0.25}})
    [band] = [patch.get_xy() for axes in package.plot(results).axes for patch in axes.patches]
    levels = np.einsum("ki,ij,kj->k", band, results[0]["limiter/S"], band)
    assert set(np.sqrt(levels).round(9)) == {0.75, 1}


def test_a_run_is_labelled_with_its_inputs_names_and_its_units(root):
    changes = {"simulation.duration": 1, "actuator": {"bandwidth": 50},
               "units": {"phi": "rad", "delta_r": "deg", "t": "min"}}
    figure = package.plot(package.run(root / "scenarios/lateral_aircraft.yaml", set=changes))
    assert {"phi (rad)", "delta_a", "delta_r (deg)", "f in delta_r", "time (min)"} <= texts(figure)


def test_a_diverged_run_says_when(risky):
    risky["parameters"]["start"] = 2
    figure = package.plot(package.run(risky), "run.png")
    assert any(f"diverged at t = {np.log(4 / 3) / 2:.4f}" in text for text in texts(figure))


def test_a_batch_counts_its_diverged_runs_as_the_worst(risky):
    results = package.batch(risky, 41)
    figure, case = package.plot(results, "batch.png"), results[0]
    assert f"{np.sum(case.parameters['start'] > 1)} of 41 diverged" in texts(figure)
    errors = np.nan_to_num(abs(case.signals["e"][:, 1:, 0]), nan=np.inf)
    np.testing.assert_allclose(lines(figure, "median")[0].get_ydata()[1:], np.sort(errors, 0)[20])


def test_ten_thousand_runs_are_not_loaded_at_once(risky):
    """The runs are at rest, which is quick, and known trajectories are then written in."""
    risky["parameters"]["start"] = {"uniform": [0, 0]}
    risky["simulation"] = {"duration": 1, "sample": 1e-3}
    results = package.batch(risky, 10_000, output="large.h5")
    with h5py.File("large.h5", "r+") as file:
        errors = file["cases/0/signals/e"]
        errors[...] = np.arange(1.0, 10_001)[:, None, None] * np.linspace(1, 2, 1001)[:, None]
        size = errors.size * 8
    tracemalloc.start()
    figure = package.plot(results)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 2
    np.testing.assert_allclose(lines(figure, "median")[0].get_ydata(),
                               5000.5 * np.linspace(1, 2, 1001))


def test_thirteen_activations_stand_in_rank_order_without_overlap(brief):
    results = package.compare(brief, "all", 6)
    figure = package.plot(results, "ranks.png")
    labels = figure.axes[0].get_yticklabels()
    medians = {case.label: np.median(case.metrics["rms_error"]) for case in results}
    shown = [medians[label.get_text()] for label in labels]
    assert len(shown) == 15 and shown == sorted(shown)
    boxes = [label.get_window_extent() for label in labels]
    assert all(upper.y0 > lower.y1 for upper, lower in zip(boxes, boxes[1:]))


def test_paired_differences_are_from_the_first(brief):
    results = package.compare(brief, ["tanh", "relu"], 8)
    ranking, differences = package.plot(results).axes[:2]
    errors = [results[label.get_text()].metrics["rms_error"] for label in ranking.get_yticklabels()]
    points = [line.get_xydata()[0] for line in differences.lines if line.get_marker() in "os"]
    assert len(points) >= 2 and differences.get_xscale() == "linear"
    for value, row in points:
        assert value == pytest.approx(np.median(errors[int(row)] - errors[0]))


def test_a_tuned_comparison_shows_the_settings(brief):
    results = package.compare(brief, ["tanh", "relu"], 4, sweep={"adaptation.gain": [1, 500]})
    assert {"tanh", "gain = 500", "rms tracking error, even seeds"} <= texts(
        package.plot(results, "t.png"))


def test_a_sweep_is_curves_in_numerical_order(brief):
    results = package.batch(brief, 3, sweep={"adaptation.gain": [50, 5, 500],
                                             "features.network.activation": ["relu", "cos"]})
    line = lines(package.plot(results, "curves.png"), "cos")[0]
    table = results.to_pandas()
    expected = table[table["features.network.activation"] == "cos"].groupby("adaptation.gain")
    np.testing.assert_allclose(line.get_ydata(), expected["rms_error"].median())
    assert line.axes.get_xscale() == "log"


def test_two_long_sweeps_are_a_heat_map(brief):
    results = package.batch(brief, 1, sweep={"features.network.sharpness": [8, 4, 2, 1],
                                             "adaptation.gain": [1, 3, 10, 30, 100]})
    expected = results.to_pandas().pivot(index="features.network.sharpness",
                                         columns="adaptation.gain", values="rms_error")
    np.testing.assert_allclose(package.plot(results).axes[0].images[0].get_array(), expected)


def test_approximation_error_has_log_axes_and_its_bound(root):
    results = package.approx(root / "scenarios/approx_cosines.yaml", activations="step",
                             widths=[64, 16], seeds=3, output="approx.h5")
    axes = package.plot("approx.h5", "approx.png").axes[0]
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    for line, metric in zip(axes.lines, ("l2_error", "bound"), strict=True):
        np.testing.assert_allclose(line.get_xydata(), [
            (case["width"], np.median(case.metrics[metric])) for case in results.cases[::-1]])


@pytest.mark.parametrize("start, command, options", [
    (0, "batch", {}), (2, "batch", {}), (2, "batch", {"save": "metrics"}),
    (2, "batch", {"sweep": {"plant.B": [1, 2]}}), (2, "compare", {"activations": "tanh"})])
def test_studies_without_spread_or_without_a_finite_run(risky, start, command, options):
    risky["parameters"]["start"] = start
    risky.update(domain={"radius": 1}, limiter={"type": "none"}, adaptation={"gain": 1e-9},
                 features={"network": {"width": 2}})
    figure = package.plot(getattr(package, command)(risky, seeds=2, **options), "odd.png")
    assert any("diverged" in text for text in texts(figure))


def test_an_unfinished_study_leaves_its_pending_runs_out(brief):
    package.batch(brief, 4, output="part.h5")
    with h5py.File("part.h5", "r+") as file:
        file["cases/0/status"][1:] = 0
    assert "0 of 1 diverged" in texts(package.plot("part.h5"))
    with pytest.raises(package.InputError, match="pending"):
        package.plot("part.h5", seed=2)


def test_users_text_stays_text(brief):
    results = package.batch(brief, 1, sweep={"name": [AWKWARD, "b\x1b$"]})
    package.plot(results, "names.svg")
    tree = ElementTree.parse("names.svg")
    assert not tree.findall(".//{*}script")
    assert f"{AWKWARD}  (1 seed)" in [text.text for text in tree.findall(".//{*}text")]
