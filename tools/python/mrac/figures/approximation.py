"""An approximation study: the error against the width, or the samples, beside its bound."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from ..command import Json
from ..labels import metric_label
from ..words import short_key
from . import sweep
from .curves import Chart, arrange

BOUNDED_METRIC = "l2_error"
DECADES_SHOWN = 6  # a bound this far above the error would flatten it, so it is given in words


def log_bound(case: Json) -> float:
    """NaN if there is none. A bound too large for a double is known only by its logarithm."""
    bound = case["metrics"].get("bound", {}).get("median")
    return np.log10(bound) if bound else case["theory"].get("log10_bound") or np.nan


def spread(summary: Json, case: Json) -> tuple[float | None, float | None]:
    metric = case["metrics"].get(summary["metric"], {}) if summary["seeds"] > 1 else {}
    return metric.get("q05"), metric.get("q95")


def shown_bound(summary: Json, case: Json) -> float | None:
    exponent = log_bound(case)
    near = case["median"] and exponent < np.log10(case["median"]) + DECADES_SHOWN
    return 10**exponent if near and summary["metric"] == BOUNDED_METRIC else None


def label(summary: Json, series: Json) -> str:
    notes = [short_key(part) for part in series["label"].split(", ")]
    if series["rates"].get(summary["metric"]) is not None:
        notes.append(f"slope {series['rates'][summary['metric']]:.2f}".replace("-", "−"))
    cases = [summary["cases"][i] for i in series["cases"]]
    hidden = [log_bound(case) for case in cases if shown_bound(summary, case) is None]
    if summary["metric"] == BOUNDED_METRIC and np.isfinite(hidden).any():
        notes.append(f"bound {'≥' if len(hidden) == len(cases) else 'goes beyond'} "
                     f"1e{np.floor(np.nanmin(hidden)):.0f}")
    return ", ".join(notes)


def draw(summary: Json) -> Figure:
    """Each case becomes a point of a sweep: over the size or, if that is fixed, what was swept."""
    cases = [dict(case, interval=spread(summary, case), bound=shown_bound(summary, case))
             for case in summary["cases"]]
    if len(cases) == len(summary["series"]) > 1:
        chart = sweep.chart(summary, cases, metric_label(summary))
    else:
        size = summary["series"][0]["against"]
        sized = [dict(case, settings={size: str(case[size])}) for case in cases]
        sizes = sweep.swept_values(sized)[size]
        panels = arrange([sweep.curve(label(summary, series), [sized[i] for i in series["cases"]],
                                      size, sizes) for series in summary["series"]])
        chart = Chart(panels, size, metric_label(summary), "", context=len(panels) > 1)
    return sweep.draw_chart(replace(chart, band="5–95% of the seeds", logarithmic=True))
