"""Numbers, counts and users' text, as figures and reports show them."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Sequence

from .command import Json


def printable(text: str) -> str:
    """The text with control characters, other than line breaks, replaced."""
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") and c != "\n" else c
                   for c in text)


def number(value: float | None, digits: int = 4) -> str:
    return "–" if value is None or math.isnan(value) else f"{value:.{digits}g}"


def aligned(value: float | None, digits: int = 4) -> str:
    """With its trailing zeros, so that the numbers of a column show the same precision."""
    return f"{value:#.{digits}g}".removesuffix(".") if value else number(value)


def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.3g}%"


def interval(ends: Sequence[float | None]) -> str:
    """A summary gives null for an end that is unbounded, and for both when seeds are too few."""
    low, high = ends
    if low is None and high is None:
        return "–"
    return f"{'−∞' if low is None else number(low)} to {'∞' if high is None else number(high)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def losses(cases: Sequence[Json]) -> str:
    """Such as "3 of 100 runs diverged"; empty if every run finished."""
    runs = counted(sum(case["runs"] for case in cases), "run")
    counts = {outcome: sum(case[outcome] for case in cases) for outcome in ("diverged", "failed")}
    return ", ".join(f"{count:,} of {runs} {outcome}" for outcome, count in counts.items() if count)


def short_key(key: str) -> str:
    """The usual keys without their sections. A block's own gain keeps its, to tell it apart."""
    if key == "adaptation.gain":
        return "gain"
    if key.startswith("parameters."):
        return key.removeprefix("parameters.").removesuffix(".value")
    if key.endswith(".gain"):
        return key
    return key.removeprefix("features.network.").removeprefix("adaptation.parameters.")


def settings_text(settings: dict[str, str]) -> str:
    return ", ".join(value if short_key(key) in ("activation", "contender")
                     else f"{short_key(key)} = {value}"
                     for key, value in settings.items())
