"""The tables of a report. Every number comes from the command's own summary."""

from __future__ import annotations

from collections.abc import Iterable

from .command import Json
from .markup import Table
from .words import counted, interval, number, settings_text


def median_of(case: Json, metric: str) -> str:
    return number(case["metrics"].get(metric, {}).get("median"), 3)


def outcomes_met(cases: list[Json]) -> list[str]:
    return ["diverged", *(outcome for outcome in ("failed", "left_ball")
                          if any(case.get(outcome) for case in cases))]


def spans(ranks: Iterable[int]) -> str:
    """Such as "1, 3–5"."""
    groups: list[list[int]] = []
    for rank in sorted(ranks):
        if groups and rank == groups[-1][-1] + 1:
            groups[-1].append(rank)
        else:
            groups.append([rank])
    return ", ".join(f"{group[0]}–{group[-1]}" if len(group) > 1 else str(group[0])
                     for group in groups) or "–"


def run_tables(summary: Json) -> list[Table]:
    def shown(value: float | list[float] | None) -> str:
        return ", ".join(map(number, value)) if isinstance(value, list) else number(value)

    caption = f"{summary['name']}, seed {summary['seed']}."
    return [Table(f"{noun.capitalize()}s", caption, [noun, "value"],
                  [[name, shown(value)] for name, value in summary[noun + "s"].items()])
            for noun in ("metric", "parameter") if summary[noun + "s"]]


def spread_table(summary: Json) -> Table:
    case = summary["cases"][0]
    rows = [[name, number(of["median"]), interval(of["interval"]),
             *(number(of[key]) for key in ("q05", "q95", "worst"))]
            for name, of in case["metrics"].items()]
    return Table("Metrics", f"{summary['name']}: {counted(case['runs'], 'run')}. Diverged and "
                 "failed runs count as the worst; a dash stands for no finite value.",
                 ["metric", "median", "95% interval", "5%", "95%", "worst"], rows)


def cases_table(summary: Json) -> Table:
    cases, outcomes = summary["cases"], outcomes_met(summary["cases"])
    rows = [[str(case["case"]), settings_text(case["settings"]) or case["label"], str(case["runs"]),
             number(case["median"]), interval(case["interval"]),
             *(str(case[outcome]) for outcome in outcomes)] for case in cases]
    table = Table("Cases", f"{summary['name']}: the median {summary['metric']} of each case.",
                  ["case", "settings", "runs", summary["metric"], "95% interval",
                   *(outcome.replace("_", " ") for outcome in outcomes)], rows, labels=2)
    if any("bound" in case["metrics"] for case in cases):
        table.heading.append("bound on l2_error")
        for row, case in zip(rows, cases):
            row.append(median_of(case, "bound"))
    return table


def rates_table(summary: Json) -> Table:
    names = list(dict.fromkeys(name for series in summary["series"] for name in series["rates"]))
    rows = [[series["label"], *(number(series["rates"].get(name), 3) for name in names)]
            for series in summary["series"]]
    return Table("Rates", "The slope of the logarithm of each error's rms value against that of "
                 f"the {summary['series'][0]['against']}.", ["series", *names], rows)


def ranking_table(summary: Json) -> Table:
    cases, outcomes = summary["cases"], outcomes_met(summary["cases"])
    ranks = {case["label"]: case["rank"] for case in cases}
    beside = {"control": "rms_control", "limiter": "limiter_time", "energy": "mean_feature_energy"}
    rows = [[str(case["rank"]) if case["runs"] else "–", case["contender"], number(case["median"]),
             interval(case["interval"]), spans(ranks[label] for label in case["ties"]),
             *(str(case[outcome]) for outcome in outcomes),
             *(median_of(case, metric) for metric in beside.values())] for case in cases]
    chosen = "".join(f" {case['contender']}: {settings_text(case['settings'])}."
                     for case in cases if case["settings"])
    caption = (f"{summary['name']}: medians of {counted(cases[0]['runs'], 'paired seed')}. Ties "
               "are the ranks that a case cannot be told from (Wilcoxon's test with Holm's "
               f"correction). The last three columns are {', '.join(beside.values())}."
               + (" The study is unfinished." if summary["pending"] else "")
               + (chosen and f" Settings, chosen by {summary['tuning_metric']} on other seeds:"
                             f"{chosen}"))
    return Table("Ranking", caption,
                 ["rank", "case", summary["metric"], "95% interval", "ties",
                  *(outcome.replace("_", " ") for outcome in outcomes), *beside], rows, labels=2)


def pairs_table(summary: Json) -> Table:
    names = {case["label"]: case["contender"] for case in summary["cases"]}
    rows = [[names[pair["a"]], names[pair["b"]], names.get(pair["better"], "tie"),
             number(pair["difference"]), interval(pair["interval"]), number(pair["p"], 2),
             number(pair["p_holm"], 2)] for pair in summary["pairs"]]
    return Table("Pairs", f"The median paired difference in {summary['metric']}.",
                 ["a", "b", "better", "a − b", "95% interval", "p", "p (Holm)"], rows, labels=3)


def tables(summary: Json) -> list[Table]:
    """The main table comes first."""
    if "status" in summary:
        return run_tables(summary)
    if "pairs" in summary:
        return [ranking_table(summary), pairs_table(summary)]
    if "series" in summary:
        return [cases_table(summary), rates_table(summary)]
    return [cases_table(summary) if len(summary["cases"]) > 1 else spread_table(summary)]
