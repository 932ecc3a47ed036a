"""The dispersed parameters, ranked by how strongly they drive the metric and each failure."""

from __future__ import annotations

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..command import Json
from ..labels import outcome_label, trend
from .style import BLUE, INK, VERMILION, literal

OUTCOMES_SHOWN, PARAMETERS_SHOWN = 3, 8  # what one row of panels has room for
ROW_HEIGHT = 0.16  # inches: one line of text


def height(ranked: list[Json]) -> float:
    return 0.9 + ROW_HEIGHT * len(ranked[0]["parameters"][:PARAMETERS_SHOWN]) if ranked else 0


def draw_outcome(axes: Axes, influences: list[Json], colour: str) -> None:
    """A marker is hollow if its interval takes in 0."""
    for row, each in enumerate(influences):
        axes.hlines(row, *each["interval"], color=colour, linewidth=1.2)
        axes.plot(each["correlation"], row, "o", color=colour, zorder=3,
                  markerfacecolor="white" if trend(each) == "–" else colour)
    names = [each["name"] + " (extremes)" * each["two_sided"] for each in influences]
    axes.set_yticks(range(len(names)), [literal(name, 24) for name in names])
    axes.tick_params(axis="y", length=0)
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.set(xlim=(-1.05, 1.05), ylim=(len(names) - 0.4, -0.6), xlabel="rank correlation")


def draw(figure: Figure, summary: Json, ranked: list[Json]) -> None:
    shown = ranked[:OUTCOMES_SHOWN]
    for axes, drivers in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown):
        draw_outcome(axes, drivers["parameters"][:PARAMETERS_SHOWN],
                     VERMILION if drivers["failure"] else BLUE)
        axes.set_title(literal(f"what drives {outcome_label(summary, drivers)}", 32))
