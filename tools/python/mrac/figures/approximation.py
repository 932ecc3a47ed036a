"""An approximation study: the error against the width, or the samples, beside its bound."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

from ..command import Json
from ..results import Array
from ..words import number, short_key
from . import sweep
from .curves import Chart, Curve, arrange
from .style import numbers

BOUNDED_METRIC = "l2_error"
DECADES_SHOWN = 6  # a bound this far above the error would flatten it, so it is given in words


def log_bounds(cases: list[Json]) -> Array:
    """A bound may be too large for a double, and then only its logarithm is known."""
    stated = numbers(case["theory"].get("log10_bound") for case in cases)
    bounds = numbers(case["metrics"].get("bound", {}).get("median") for case in cases)
    with np.errstate(divide="ignore"):
        return np.where(np.isnan(stated), np.log10(bounds), stated)


def curve(summary: Json, series: Json) -> Curve:
    size, metric = series["against"], summary["metric"]
    cases = sorted((summary["cases"][i] for i in series["cases"]), key=lambda case: case[size])
    median, low, high = (numbers(case["metrics"].get(metric, {}).get(name) for case in cases)
                         for name in ("median", "q05", "q95"))
    if summary["seeds"] == 1:
        low = high = np.full(len(cases), np.nan)
    notes = [short_key(part) for part in series["label"].split(", ")]
    if series["rates"].get(metric) is not None:
        notes.append(f"slope {series['rates'][metric]:.2f}".replace("-", "−"))
    exponents, bound = log_bounds(cases), None
    if metric == BOUNDED_METRIC and np.isfinite(exponents).any():
        if np.any(10.0**np.minimum(np.nanmax(exponents) - DECADES_SHOWN, 300) < median):
            bound = 10**exponents
        else:
            notes.append(f"bound above 1e{number(np.floor(np.nanmin(exponents)), 9)}")
    return Curve(", ".join(notes), numbers(case[size] for case in cases), median, low, high,
                 numbers(map(sweep.lost_runs, cases)), bound)


def draw(summary: Json) -> Figure:
    panels = arrange([curve(summary, series) for series in summary["series"]])
    chart = Chart(panels, summary["series"][0]["against"], summary["metric"], "5–95% of the seeds",
                  logarithmic=True, context=len(panels) > 1)
    if len(chart.curves) == 1:
        chart.panels = {chart.curves[0].label: chart.curves}
    elif all(len(curve.x) == 1 for curve in chart.curves):
        return sweep.draw(summary)
    return sweep.draw_chart(chart)
