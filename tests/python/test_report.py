"""The report and its tables."""

import base64
import shlex
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from driving import AWKWARD, package_finds_the_command  # noqa: F401

import mrac as package
from mrac.markup import Table, latex, markdown


class Page(HTMLParser):
    """The text of each kind of element, and every attribute."""

    def __init__(self, path):
        super().__init__()
        self.texts, self.attributes, self.tag = {}, [], None
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tag = tag
        self.texts.setdefault(tag, [])
        self.attributes += attributes

    def handle_data(self, data):
        if data.strip():
            self.texts[self.tag].append(data)


@pytest.fixture
def comparison(mrac, brief):
    brief["name"] = AWKWARD
    return mrac.json("compare", brief, "--activations", "tanh,leaky_relu", "--seeds", 8,
                     "-o", "the study.h5")


def test_the_page_is_whole_and_its_command_reproduces_it(mrac, comparison):
    package.report("the study.h5", "page.html")
    page = Page("page.html")
    assert page.texts["title"] == page.texts["h1"] == [AWKWARD] and "script" not in page.texts
    assert page.texts["p"][1:3] == [comparison["verdict"], comparison["caveat"]]
    [picture] = [value for name, value in page.attributes if name in ("src", "href")]
    assert b"leaky_relu" in base64.b64decode(picture.removeprefix("data:image/svg+xml;base64,"))
    before = mrac.read("the study.h5")
    assert page.texts["pre"][-1] in [case.attrs["scenario"] for case in before]
    mrac(*shlex.split(page.texts["pre"][2])[1:], "--force")
    assert [case.bits() for case in mrac.read("the study.h5")] == [case.bits() for case in before]


def test_the_table_holds_the_medians_in_rank_order(mrac, comparison):
    package.report("the study.h5", "table.md")
    rows = [line.split(" | ") for line in Path("table.md").read_text().splitlines()[2:6]]
    medians = {case.attrs["label"]: np.median(case["metrics/rms_error"])
               for case in mrac.read("the study.h5")}
    assert [row[1] for row in rows] == sorted(medians, key=medians.get)
    assert [float(row[2]) for row in rows] == pytest.approx(sorted(medians.values()), rel=1e-3)


def test_names_stay_text_in_markdown_and_latex(comparison):
    for name, escaped in [
            ("table.md", r"\<script\>x\</script\> \$a\_\$ =1+1"),
            ("table.tex", r"\textless{}script\textgreater{}x\textless{}/script\textgreater{} "
                          r"\$a\_\$ =1+1")]:
        package.report("the study.h5", name)
        assert escaped in Path(name).read_text()


def test_cells_cannot_break_out_of_their_row():
    table = Table("", "", ["a", "b"], [["[x]|\n\\end{tabular} & 5% \x1b", "-1.5e-07 to ∞"]])
    assert markdown(table).splitlines()[2].startswith(r"| \[x\]\| \\end{tabular} \& 5% ")
    assert (r"{[}x{]}\textbar{} \textbackslash{}end\{tabular\} \& 5\% ? & "
            r"$-1.5\times10^{-7}$ to $\infty$ \\") in latex(table).splitlines()


def test_a_range_of_ranks_is_not_a_negative_number():
    assert r"$2$\textendash{}$3$" in latex(Table("", "", ["ties"], [["2–3"]], labels=0))


def test_diverged_runs_come_first(risky):
    results = package.batch(risky, 20)
    package.report(results, "page.html")
    diverged = np.sum(results[0].parameters["start"] > 1)
    assert Page("page.html").texts["p"][1].startswith(f"{diverged} of 20 runs diverged")


def test_a_run_without_signals_still_gets_its_tables(brief):
    results = package.run(brief, save="metrics")
    package.report(results, "page.html")
    page = Page("page.html")
    cells = page.texts["td"]
    assert "img" not in page.texts and "lam" in cells
    assert float(cells[cells.index("max_error") + 1]) == pytest.approx(
        results[0].metrics["max_error"][0], rel=1e-3)


def test_an_approximation_study_gets_its_rate(root):
    results = package.approx(root / "scenarios/approx_smooth.yaml", widths=[4, 8])
    package.report(results, "page.html")
    errors = [case.metrics["l2_error"][0] for case in results]
    cells = Page("page.html").texts["td"]
    assert cells[-3] == "tanh"
    assert float(cells[-2]) == pytest.approx(np.log2(errors[1] / errors[0]), rel=1e-2)


def test_one_state_as_the_metric_and_the_warnings_reach_the_page(mrac, brief):
    brief["parameters"], brief["features"] = {"lam": 1}, {"bias": {}}
    summary = mrac.json("batch", brief, "--seeds", 4, "--metric", "rms_state_error_2", "-o", "a.h5")
    package.report("a.h5", "page.html")
    assert summary["warnings"] and set(summary["warnings"]) <= set(Page("page.html").texts["p"])
