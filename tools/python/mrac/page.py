"""The report: one HTML page that loads nothing and runs no script."""

from __future__ import annotations

import base64
from importlib import resources

from .command import InputError, Json
from .figures import draw, render
from .markup import Table, html, html_text, latex, markdown
from .results import Results
from .tables import findings, requirement_tables, solver_tables, tables
from .words import counted

ROWS_UNFOLDED = 30  # about a screenful; a longer table starts folded
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def element(tag: str, text: str) -> str:
    return f"<{tag}>{html_text(text)}</{tag}>"


def folded(label: str, content: str) -> str:
    return f"<details>{element('summary', label)}\n{content}\n</details>"


def figure_section(results: Results, summary: Json) -> list[str]:
    try:
        figure = draw(results, summary, title="")
    except InputError as error:  # the tables are still worth having
        return [element("p", f"There is no figure: {error}.")]
    picture = base64.b64encode(render(figure, "svg", outlines=True)).decode()
    return [f'<img alt="The figure of this {html_text(results.mode)}" '
            f'style="width: {figure.get_figwidth() * 7.5:.0f}rem" '
            f'src="data:image/svg+xml;base64,{picture}">']


def table_section(table: Table, main: bool) -> list[str]:
    long = len(table.rows) > ROWS_UNFOLDED
    parts = [element("h2", table.title),
             folded(counted(len(table.rows), "row"), html(table)) if long else html(table)]
    if main:
        parts += [folded("As Markdown", element("pre", markdown(table))),
                  folded("As LaTeX", element("pre", latex(table)))]
    return parts


def command_section(results: Results, summary: Json) -> list[str]:
    commands = "\n".join([*results.sources, results.command])
    parts = ["<h2>To reproduce</h2>", element("pre", commands)]
    case = summary["cases"][0]
    if case["replay"]:
        run = "this run" if "status" in summary else "the worst run"
        of = f" of {case['label']}" if len(results) > 1 else ""
        parts += [element("p", f"To repeat {run}{of} from the results file alone:"),
                  element("pre", case["replay"])]
    return parts


def scenario_section(results: Results, summary: Json) -> list[str]:
    case = results[summary["cases"][0]["case"]]
    note = f"Case {case.index}: {case.label}."
    return ["<h2>Scenario</h2>", element("p", note) if len(results) > 1 else "",
            element("pre", case.scenario)]


def page(results: Results, summary: Json) -> str:
    style = (resources.files("mrac") / "report.css").read_text(encoding="utf-8")
    origin = (f"mrac {results.version} {results.mode} · {counted(len(results), 'case')} · "
              f"{counted(summary['seeds'], 'seed')} · {summary['file']}")
    return "\n".join([
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        element("title", summary["name"]), f"<style>\n{style}</style>\n</head>\n<body>",
        element("h1", summary["name"]), f'<p class="caption">{html_text(origin)}</p>',
        '<div class="verdict">', *(element("p", text) for text in findings(summary)), "</div>",
        *(part for table in requirement_tables(summary) for part in table_section(table, True)),
        *figure_section(results, summary),
        *(part for i, table in enumerate(tables(summary)) for part in table_section(table, i == 0)),
        *command_section(results, summary), *scenario_section(results, summary),
        *(part for table in solver_tables(summary) for part in table_section(table, False)),
        "</body>\n</html>\n"])
