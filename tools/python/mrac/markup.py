"""A table as HTML, Markdown or LaTeX. Every cell is escaped, so text stays text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from html import escape

from .words import printable

LATEX = {**{c: "\\" + c for c in "&%$#_{}"}, **{c: "{" + c + "}" for c in "[]*"},
         "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
         "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
         "–": r"\textendash{}", "−": "$-$", "∞": r"$\infty$", "\ufffd": "?"}


@dataclass
class Table:
    """The first `labels` columns are text, and the others numbers."""

    title: str
    caption: str
    heading: list[str]
    rows: list[list[str]]
    labels: int = 1

    def alignment(self) -> str:
        return "l" * self.labels + "r" * (len(self.heading) - self.labels)


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def html_text(text: str) -> str:
    return escape(printable(text))


def html(table: Table) -> str:
    def row(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f'<{tag} class="{side}">{html_text(cell)}</{tag}>'
                                for cell, side in zip(cells, table.alignment())) + "</tr>"

    body = "\n".join(row(cells, "td") for cells in table.rows)
    return (f'<p class="caption">{html_text(table.caption)}</p>\n<div class="wide"><table>\n'
            f"<thead>{row(table.heading, 'th')}</thead>\n<tbody>\n{body}\n</tbody></table></div>")


def markdown_text(text: str) -> str:
    """An underscore between two letters or digits has no meaning in Markdown."""
    return re.sub(r"[\\`*\[\]<>|$&~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def markdown(table: Table) -> str:
    rule = [":---" if side == "l" else "---:" for side in table.alignment()]
    heading, *rows = ([markdown_text(cell) for cell in row] for row in [table.heading, *table.rows])
    lines = ["| " + " | ".join(row) + " |" for row in [heading, rule, *rows]]
    return "\n".join([*lines, "", f"Table: {markdown_text(table.caption)}", ""])


def latex_text(text: str) -> str:
    return "".join(LATEX.get(c, c) for c in one_line(text))


def latex_numbers(text: str) -> str:
    def typeset(match: re.Match[str]) -> str:
        power = rf"\times10^{{{int(match[2])}}}" if match[2] else ""
        return f"${match[1]}{power}$"

    return re.sub(r"(-?\d+(?:\.\d+)?)(?:e([-+]\d+))?", typeset, latex_text(text))


def latex(table: Table) -> str:
    rows = [" & ".join(latex_text(cell) if side == "l" else latex_numbers(cell)
                       for cell, side in zip(row, table.alignment())) + r" \\"
            for row in table.rows]
    return "\n".join([
        r"% Needs \usepackage{booktabs}.", r"\begin{table*}", r"\centering\footnotesize",
        rf"\caption{{{latex_text(table.caption)}}}\smallskip",
        r"\setlength{\tabcolsep}{4pt}",
        rf"\begin{{tabular}}{{{table.alignment()}}}", r"\toprule",
        " & ".join(map(latex_text, table.heading)) + r" \\", r"\midrule", *rows, r"\bottomrule",
        r"\end{tabular}", r"\end{table*}", ""])
