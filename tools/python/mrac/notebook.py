"""Results and summaries as tables in a notebook. All text passes through markup.py's escapes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from .markup import Table, html, html_text
from .tables import findings, main_table, requirement_tables
from .words import number

if TYPE_CHECKING:
    from .results import Case


def cell(value: Any) -> str:
    """A matrix is written as in a scenario, with a semicolon between rows."""
    if isinstance(value, list):
        flat = all(item is None or isinstance(item, (int, float)) for item in value)
        return (", " if flat else "; ").join(map(cell, value))
    if isinstance(value, dict):
        return ", ".join(f"{name} {cell(item)}" for name, item in value.items())
    return number(value) if value is None or isinstance(value, float) else str(value)


def entries(values: dict[str, Any], prefix: str = "") -> Iterator[list[str]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from entries(value, f"{prefix}{name}.")
        else:
            yield [prefix + name, cell(value)]


class Summary(dict[str, Any]):
    """What a command prints with --json: a dict that a notebook shows as tables."""

    def _repr_html_(self) -> str:
        if "cases" not in self:  # of check, bound or codegen
            return html(Table("", "", ["name", "value"], list(entries(self)), labels=2))
        return "\n".join([*(f"<p>{html_text(text)}</p>" for text in findings(self)),
                          *map(html, [*requirement_tables(self), main_table(self)])])


def cases_html(cases: Sequence[Case]) -> str:
    rows = [[str(case.index), case.label, ", ".join(case.signals), str(len(case.seeds))]
            for case in cases]
    return html(Table("", cases[0].name, ["case", "label", "signals", "seeds"], rows, labels=3))
