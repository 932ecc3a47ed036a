"""One case over many seeds: outputs and errors, the metric's spread, and what drives it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..command import InputError, Json
from ..labels import axis_label, error_label, metric_label, time_label
from ..results import Array, Case
from ..words import counted, number
from . import drivers, envelopes
from .envelopes import RASTER_FROM, VALUES_AT_ONCE, draw_bands
from .rows import Row, stack
from .style import BLUE, GREY, INK, ON_WHITE, VERMILION, is_wide, legend_above, literal

LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95, 1.0)
PARAMETERS_SHOWN, PARAMETER_COLUMNS = 8, 4  # two rows of panels that are still legible


def quantiles(values: Array) -> Array:
    """LEVELS along the first axis. A NaN, left by a run that was lost, counts as infinite."""
    huge = 1e300  # interpolating up to a true infinity would give NaN
    found = np.quantile(np.where(np.isnan(values), huge, values), LEVELS, axis=0)
    return np.where(found > 1e200, np.inf, found)


def error_quantiles(case: Case, done: Array) -> Array:
    """LEVELS of the error's norm at each time. It reads a few samples of all runs at once."""
    step = max(1, VALUES_AT_ONCE // (len(case.seeds) * len(case.states)))
    blocks = []
    for first in range(0, len(case.time), step):
        errors = case.read("signals/e", samples=slice(first, first + step))
        blocks.append(quantiles(np.sqrt(np.einsum("ktn,ktn->kt", errors, errors))[done]))
    return np.hstack(blocks)


def fit_to_axis(axes: Axes, bands: Array) -> Array:
    """Scales the axis to what most samples show, and brings 0 and infinity to just beyond it."""
    shown = bands[:-1][np.isfinite(bands[:-1]) & (bands[:-1] > 0)]
    if not shown.size:
        return bands
    top = min(1.3 * bands[np.isfinite(bands)].max(), 10 * shown.max())
    bottom = min(np.quantile(shown, 0.01) / 1.5, top / 12)
    axes.set(yscale="log", ylim=(bottom, top))
    return np.where(bands[-1] > 0, np.clip(bands, bottom / 1e3, top * 1e3), np.nan)


def draw_error(axes: Axes, case: Case, done: Array) -> None:
    time = case.time
    *bands, worst = fit_to_axis(axes, error_quantiles(case, done))
    draw_bands(axes, time, bands)
    axes.plot(time, worst, color=GREY, linewidth=0.5, label="largest")
    axes.set(xlabel=literal(time_label(case.units)), xlim=(0, time[-1]),
             ylabel=literal(error_label(case.units, case.states)))
    legend_above(axes)


def draw_histogram(axes: Axes, values: Array, label: str) -> None:
    finite = values[np.isfinite(values)]
    axes.set(xlabel=literal(label), ylabel="runs")
    axes.locator_params(axis="y", integer=True)
    axes.locator_params(axis="x", nbins=5)
    if not finite.size:
        return
    count = int(np.clip(2 * np.sqrt(finite.size), 6, 40))
    margin = 0 if np.ptp(finite) > 1e-9 * abs(finite[0]) else 0.1 * abs(finite[0]) or 0.5
    edges = np.linspace(finite.min() - margin, finite.max() + margin, count + 1)
    if is_wide(finite):
        edges = np.geomspace(finite.min(), finite.max(), count + 1)
        axes.set_xscale("log")
    axes.hist(finite, edges, color=BLUE, alpha=0.55, edgecolor="white", linewidth=0.4)
    median = quantiles(values)[LEVELS.index(0.5)]
    if np.isfinite(median):
        axes.axvline(median, color=INK, linewidth=0.9, label=f"median {number(median, 3)}")
        legend_above(axes)


def note_losses(axes: Axes, status: Array) -> None:
    lines = [f"{np.sum(status == outcome):,} of {len(status):,} {outcome}"
             for outcome in ("diverged", "failed") if outcome == "diverged" or outcome in status]
    axes.set_ylim(top=axes.get_ylim()[1] * (1 + 0.1 * len(lines)))
    axes.text(1, 0.99, "\n".join(lines), transform=axes.transAxes, ha="right", va="top",
              color=GREY if np.all(status == "ok") else VERMILION,
              bbox=ON_WHITE)


def draw_parameter(axes: Axes, drawn: Array, values: Array, lost: Array) -> None:
    """Lost runs have no value, so they stand along the top edge."""
    dots = {"rasterized": len(drawn) > RASTER_FROM, "linestyle": "none"}
    axes.plot(drawn, values, marker="o", color=BLUE, markeredgewidth=0, alpha=0.6,
              markersize=np.clip(40 / np.sqrt(len(drawn)), 1.2, 4), **dots)
    if lost.any():
        axes.plot(drawn[lost], np.ones(lost.sum()), marker="x", color=VERMILION, markersize=3,
                  markeredgewidth=0.6, transform=axes.get_xaxis_transform(), clip_on=False, **dots)
    axes.set_xscale("log" if is_wide(drawn) and np.median(drawn) < drawn.max() / 4 else "linear")
    axes.set_yscale("log" if is_wide(values) else "linear")


def scores(case: Case, metric: str) -> Array:
    """A metric for each seed. NAME_I is entry I of the vector NAME."""
    if metric in case.metrics:
        return case.metrics[metric]
    name, _, entry = metric.rpartition("_")
    return case.metrics[name][:, int(entry) - 1]


def draw_parameters(figure: Figure, case: Case, names: list[str], summary: Json,
                    done: Array) -> None:
    columns = min(len(names), PARAMETER_COLUMNS)
    grid = figure.add_gridspec(-(-len(names) // columns), columns)
    values, lost = scores(case, summary["metric"])[done], case.status[done] != "ok"
    for i, name in enumerate(names):
        axes = figure.add_subplot(grid[i])
        draw_parameter(axes, case.parameters[name][done], values, lost)
        axes.set(xlabel=literal(axis_label(case.units, name), 24),
                 ylabel=None if i % columns else literal(metric_label(summary), 20))
        axes.tick_params(which="both", labelleft=i % columns == 0)


def draw_spread(figure: Figure, case: Case, summary: Json, done: Array) -> None:
    if "e" in case.signals:
        over_time, spread = figure.subplots(1, 2, gridspec_kw={"width_ratios": [5, 3]})
        draw_error(over_time, case, done)
    else:
        spread = figure.subplots()
    draw_histogram(spread, scores(case, summary["metric"])[done], metric_label(summary))
    note_losses(spread, case.status[done])


def draw(case: Case, summary: Json, only: Sequence[str] | None) -> tuple[Figure, str]:
    done = case.status != "pending"
    if not done.any():
        raise InputError("there are no finished runs to plot yet")
    own: Json = next((each for each in summary["cases"] if each["case"] == case.index), {})
    ranked = own.get("drivers", [])
    strongest = [each["name"] for outcome in ranked[:1] for each in outcome["parameters"]]
    names = (strongest or list(case.parameters))[:PARAMETERS_SHOWN]
    signals = envelopes.pick(case, own.get("requirements", {}))
    figure = stack([
        Row("outputs", envelopes.height(signals),
            lambda part: envelopes.draw(part, case, signals, done)),
        Row("error", 2.7, lambda part: draw_spread(part, case, summary, done)),
        Row("parameters", 1.7 * -(-len(names) // PARAMETER_COLUMNS),
            lambda part: draw_parameters(part, case, names, summary, done)),
        Row("drivers", drivers.height(ranked), lambda part: drivers.draw(part, summary, ranked))],
        only)
    pending = "" if done.all() else f"; {np.sum(~done):,} more pending"
    return figure, counted(int(done.sum()), "run") + pending
