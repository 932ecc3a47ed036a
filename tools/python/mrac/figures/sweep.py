"""A sweep: curves against one key, or a heat map over two."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib import colors
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..command import Json
from ..convert import typed
from ..labels import key_label, metric_label
from ..words import number, settings_text
from . import curves
from .curves import Chart, Curve
from .style import COLOURS, FAINT, WIDTH, is_wide, literal, new_figure, numbers

CELLS_LABELLED = 12  # along each side; beyond this, there is no room for numbers


def is_numeric(values: Sequence[str]) -> bool:
    return all(isinstance(value, float) and np.isfinite(value) for value in map(typed, values))


def swept_values(cases: Sequence[Json]) -> dict[str, list[str]]:
    """The keys that vary, each with its values. The one that best serves as x comes first."""
    found = {key: list(dict.fromkeys(case["settings"][key] for case in cases))
             for key in cases[0]["settings"]}
    ordered = sorted(found, key=lambda key: (len(found[key]) == 1, not is_numeric(found[key]),
                                             -len(found[key])))
    return {key: sorted(found[key], key=float) if is_numeric(found[key]) else found[key]
            for i, key in enumerate(ordered) if i == 0 or len(found[key]) > 1}


def grouped(cases: Sequence[Json], keys: Sequence[str]) -> dict[str, list[Json]]:
    groups: dict[str, list[Json]] = {}
    for case in cases:
        label = settings_text({key: case["settings"][key] for key in keys})
        groups.setdefault(label, []).append(case)
    return groups


def lost_runs(case: Json) -> int:
    return case.get("diverged", 0) + case.get("failed", 0)


def curve(label: str, cases: list[Json], key: str, values: list[str]) -> Curve:
    numeric = is_numeric(values)
    positions = {value: float(value) if numeric else i for i, value in enumerate(values)}
    cases = sorted(cases, key=lambda case: positions[case["settings"][key]])
    low, high = (numbers(case.get("interval", (None, None))[end] for case in cases)
                 for end in (0, 1))
    bounds = numbers(case.get("bound") for case in cases)
    return Curve(label, numbers(positions[case["settings"][key]] for case in cases),
                 numbers(case["median"] for case in cases), low, high,
                 numbers(map(lost_runs, cases)), bounds if np.isfinite(bounds).any() else None)


def chart(summary: Json, cases: Sequence[Json], y_label: str) -> Chart:
    """One key runs along x, the one with the fewest values colours, and the others make panels."""
    swept = swept_values(cases)
    key, *others = swept
    colouring = sorted((other for other in others if len(swept[other]) <= len(COLOURS)),
                       key=lambda other: len(swept[other]))[:1]
    splitting = [other for other in others if other not in colouring]
    panels = {title: [curve(label, line, key, swept[key])
                      for label, line in grouped(members, colouring).items()]
              for title, members in grouped(cases, splitting).items()}
    return Chart(panels, key_label(summary, key), y_label, "95% interval of the median",
                 () if is_numeric(swept[key]) else swept[key],
                 context=len(panels) > 1 and not colouring)


def label_cell(axes: Axes, case: Json, position: tuple[int, int], shade: float) -> None:
    lines = [number(case["median"], 3), f"{lost_runs(case)} lost" if lost_runs(case) else ""]
    axes.text(*position, "\n".join(filter(None, lines)), ha="center", va="center", fontsize=7,
              color="white" if shade < 0.5 else "black")


def heat_map(summary: Json, swept: dict[str, list[str]], label: str) -> Figure:
    cases = summary["cases"]
    (x_key, xs), (y_key, ys) = swept.items()
    positions = [(xs.index(case["settings"][x_key]), ys.index(case["settings"][y_key]))
                 for case in cases]
    grid = np.full((len(ys), len(xs)), np.nan)
    for (column, row), case in zip(positions, cases):
        grid[row, column] = np.nan if case["median"] is None else case["median"]
    figure = new_figure(3.6, min(WIDTH, 2.2 + 0.65 * len(xs)))
    axes = figure.subplots()
    norm = colors.LogNorm() if is_wide(grid, 10) else colors.Normalize()
    image = axes.imshow(grid, origin="lower", aspect="auto", cmap="cividis", norm=norm,
                        interpolation="nearest")
    figure.colorbar(image, label=literal(label, 60)).outline.set_visible(False)
    axes.set(xlabel=literal(key_label(summary, x_key)), ylabel=literal(key_label(summary, y_key)),
             facecolor=FAINT)
    axes.grid(False)
    for axis, values in (axes.xaxis, xs), (axes.yaxis, ys):
        step = -(-len(values) // CELLS_LABELLED)
        axis.set_ticks(range(0, len(values), step), [literal(v, 12) for v in values[::step]])
    for position, case in zip(positions, cases):
        if max(grid.shape) <= CELLS_LABELLED:
            label_cell(axes, case, position, 1 if case["median"] is None else norm(case["median"]))
        elif lost_runs(case):
            axes.plot(*position, "x", color="white", markersize=3, markeredgewidth=0.6)
    return figure


def draw_chart(plan: Chart) -> Figure:
    figure = new_figure(plan.height, WIDTH if len(plan.panels) > 1 else 5.4)
    curves.draw(figure, plan)
    return figure


def draw(summary: Json) -> Figure:
    cases, label = summary["cases"], f"median {metric_label(summary)}"
    swept = swept_values(cases)
    if len(swept) == 2 and all(is_numeric(values) and len(values) > 3 for values in swept.values()):
        return heat_map(summary, swept, label)
    return draw_chart(chart(summary, cases, label))
