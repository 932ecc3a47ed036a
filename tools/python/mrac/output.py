"""Figures and reports as files. Matplotlib is slow to import, so that waits until it is used."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .command import InputError, PathLike
from .files import write
from .results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def format_of(output: PathLike, formats: Collection[str]) -> str:
    suffix = Path(output).suffix.lower()[1:]
    if suffix not in formats:
        raise InputError(f"{os.fspath(output)}: the name must end with one of ."
                         + ", .".join(formats))
    return suffix


def opened(results: Results | PathLike) -> Results:
    return results if isinstance(results, Results) else Results(results)


def names(given: str | Sequence[str] | None) -> Sequence[str] | None:
    return given.replace(",", " ").split() if isinstance(given, str) else given


def plot(results: Results | PathLike, output: PathLike | None = None, *, force: bool = False,
         metric: str | None = None, case: int | str | None = None, seed: int | None = None,
         states: str | Sequence[str] | None = None, only: str | Sequence[str] | None = None,
         title: str | None = None) -> Figure:
    """The figure that `mrac plot` draws. With `output`, it is also saved as PNG, SVG or PDF."""
    from .figures import FORMATS, draw, render
    suffix = format_of(output, FORMATS) if output else ""
    study = opened(results)
    figure = draw(study, study.summary(metric), case=case, seed=seed, states=names(states),
                  only=names(only), title=title)
    if output:
        write(output, render(figure, suffix), force=force, source=study.path)
    return figure


def report(results: Results | PathLike, output: PathLike, *, force: bool = False,
           metric: str | None = None) -> None:
    """Writes a self-contained page (.html), or the requirements and the main table (.md, .tex)."""
    from .markup import latex, markdown
    from .page import page
    from .tables import main_table, requirement_tables
    suffix = format_of(output, ("html", "md", "tex"))
    study = opened(results)
    summary = study.summary(metric)
    if suffix == "html":
        text = page(study, summary)
    else:
        shown = [*requirement_tables(summary), main_table(summary)]
        text = "\n".join(map(markdown if suffix == "md" else latex, shown))
    write(output, text.encode("utf-8", "replace"), force=force, source=study.path)
