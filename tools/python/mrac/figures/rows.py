"""A figure made of named rows, any of which a paper may want alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from matplotlib.figure import Figure

from ..command import InputError
from .style import new_figure

TITLE_HEIGHT = 0.2  # inches


class Row(NamedTuple):
    name: str
    height: float  # in inches; 0 if these results have nothing to show in it
    draw: Callable[[Figure], None]


def stack(rows: Sequence[Row], only: Sequence[str] | None) -> Figure:
    """The rows named in `only`, in that order, or else all of them."""
    present = {row.name: row for row in rows if row.height}
    for name in only or ():
        if name not in present:
            raise InputError(f"--only: this figure has no part {name!r}; "
                             f"it has: {', '.join(present)}")
    shown = [present[name] for name in dict.fromkeys(only or present)]
    heights = [row.height for row in shown]
    figure = new_figure(sum(heights) + TITLE_HEIGHT)
    if len(shown) == 1:
        shown[0].draw(figure)
        return figure
    for row, part in zip(shown, figure.subfigures(len(shown), 1, height_ratios=heights)):
        row.draw(part)
    return figure
