"""One case over many seeds: the error's quantiles, the metric's spread, and what drives it."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..command import InputError
from ..results import Array, Case
from ..words import counted, number
from .style import BLUE, GREY, INK, VERMILION, is_wide, legend_above, literal, new_figure

LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95, 1.0)
VALUES_AT_ONCE = 1_000_000  # 8 MB, so that memory does not grow with the study
PARAMETERS_SHOWN, PARAMETER_COLUMNS = 8, 4  # two rows of panels that are still legible
RASTER_FROM = 3000  # more points than this would bloat a vector file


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
    low, lower, median, upper, high, worst = fit_to_axis(axes, error_quantiles(case, done))
    axes.plot(time, median, color=BLUE, label="median", zorder=3)
    for bottom, top, alpha, label in (lower, upper, 0.35, "25–75%"), (low, high, 0.16, "5–95%"):
        axes.fill_between(time, bottom, top, color=BLUE, alpha=alpha, linewidth=0, label=label,
                          rasterized=len(time) > RASTER_FROM)
    axes.plot(time, worst, color=GREY, linewidth=0.5, label="largest")
    axes.set(xlabel="time (s)", ylabel="error ‖e‖", xlim=(0, time[-1]))
    legend_above(axes)


def draw_histogram(axes: Axes, values: Array, metric: str) -> None:
    finite = values[np.isfinite(values)]
    axes.set(xlabel=metric, ylabel="runs")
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
              bbox={"facecolor": "white", "linewidth": 0, "pad": 1})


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


def draw_parameters(figure: Figure, case: Case, names: list[str], metric: str, done: Array) -> None:
    columns = min(len(names), PARAMETER_COLUMNS)
    grid = figure.add_gridspec(-(-len(names) // columns), columns)
    values, lost = scores(case, metric)[done], case.status[done] != "ok"
    for i, name in enumerate(names):
        axes = figure.add_subplot(grid[i])
        draw_parameter(axes, case.parameters[name][done], values, lost)
        axes.set(xlabel=literal(name, 24), ylabel=None if i % columns else metric)
        axes.tick_params(which="both", labelleft=i % columns == 0)


def draw(case: Case, metric: str) -> tuple[Figure, str]:
    status = case.status
    done = status != "pending"
    if not done.any():
        raise InputError("there are no finished runs to plot yet")
    names = list(case.parameters)[:PARAMETERS_SHOWN]
    heights = [2.7, 1.7 * -(-len(names) // PARAMETER_COLUMNS)][:1 + bool(names)]
    figure = new_figure(sum(heights) + 0.2)
    parts = figure.subfigures(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
    if "e" in case.signals:
        over_time, spread = parts[0].subplots(1, 2, gridspec_kw={"width_ratios": [5, 3]})
        draw_error(over_time, case, done)
    else:
        spread = parts[0].subplots()
    draw_histogram(spread, scores(case, metric)[done], metric)
    note_losses(spread, status[done])
    if names:
        draw_parameters(parts[1], case, names, metric, done)
    pending = "" if done.all() else f"; {np.sum(~done):,} more pending"
    return figure, counted(int(done.sum()), "run") + pending
