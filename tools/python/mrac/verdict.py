"""What a results file shows, in a few sentences. The most important comes first."""

from __future__ import annotations

from .command import Json
from .words import counted, interval, losses, number, settings_text

GUARANTEES = {
    "holds": "The state is guaranteed to stay in the domain in {}.",
    "estimated": "In {}, the guarantee that the state stays in the domain rests on a bound that "
                 "was found by search.",
    "void": "In {}, the guarantee that the state stays in the domain is void; mrac check says why.",
}


def run_finding(summary: Json) -> str:
    metrics = summary["metrics"]
    if summary["status"] == "pending":
        return "The run has not finished."
    if summary["status"] != "ok":
        return f"The run {summary['status']} at t = {number(metrics['end_time'])} s."
    return (f"The tracking error has an rms value of {number(metrics['rms_error'])}, "
            f"{number(metrics['rms_error_tail'])} over the last quarter, and a peak of "
            f"{number(metrics['max_error'])}.")


def study_finding(summary: Json) -> str:
    ranked = [case for case in summary["cases"] if case["median"] is not None]
    if not ranked:
        return f"No case has a finite median {summary['metric']}."
    best = min(ranked, key=lambda case: case["median"])
    value = number(best["median"])
    if best["interval"] != [None, None]:
        value += f" (95% interval {interval(best['interval'])})"
    if len(summary["cases"]) == 1:
        return f"The median {summary['metric']} of {counted(best['runs'], 'run')} is {value}."
    return (f"Of {len(summary['cases'])} cases, the lowest median {summary['metric']} is {value}, "
            f"with {settings_text(best['settings'])}.")


def domain_notes(cases: list[Json]) -> list[str]:
    runs = sum(case["runs"] for case in cases)

    def share(count: int) -> str:
        return "this run" if runs == 1 else f"{count:,} of {runs:,} runs"

    counts = {text: sum(case["guarantees"][kind] for case in cases)
              for kind, text in GUARANTEES.items()}
    counts["The state left the ball in {}."] = sum(case.get("left_ball", 0) for case in cases)
    notes = [text.format(share(count)) for text, count in counts.items() if count]
    radius = max(case["clear_radius"] or 0 for case in cases)
    if radius:
        notes.append("The reference enters the limiter's band, so the limiter is fighting the "
                     f"command; a domain.radius above {number(radius)} clears it.")
    return notes


def verdict(summary: Json) -> list[str]:
    cases = summary["cases"]
    if "status" in summary:
        return [run_finding(summary), *domain_notes(cases)]
    sentences = [
        losses(cases) and f"{losses(cases)}; such runs count as the worst.",
        summary["pending"] and f"The study is unfinished: {counted(summary['pending'], 'run')} "
                               "pending, and left out.",
        summary.get("verdict") or study_finding(summary), summary.get("caveat")]
    return [*filter(None, sentences), *summary["warnings"], *domain_notes(cases)]
