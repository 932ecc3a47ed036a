#!/usr/bin/python3
"""What other laws, a digital controller and a sweep's cases cost, beside the plain law."""

import tempfile
from functools import partial
from pathlib import Path

from batch import batch
from timing import Entry, take_turns, two_digits

LONG_RUN = ["--set=simulation.duration=120", "--set=adaptation.freeze_at=90"]
CHANGES = {
    "Concurrent learning, 60 samples, gain 0.1": "adaptation.concurrent={gain: 0.1, size: 60}",
    "Composite learning, gain 1": "adaptation.composite={gain: 1}",
    "The plain law written as equations": "adaptation.law=gradient",
    "A controller at 100 Hz": "controller.period=0.01",
}
CASES = 1000


def runs_entry(name: str, folder: Path, options: list[str]) -> Entry:
    return Entry(name, partial(batch, folder, threads=1, options=LONG_RUN + options))


def sweep_options(cases: int) -> list[str]:
    """Runs so short that what is left is setting up each case, and its arrays in the file."""
    gains = ",".join(str(100 + k) for k in range(cases))
    return ["--set=simulation={duration: 1e-6, sample: 1e-6}", f"--sweep=adaptation.gain={gains}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plain = runs_entry("The plain law", folder, [])
        others = [runs_entry(name, folder, [f"--set={change}"]) for name, change in CHANGES.items()]
        entries = [plain, *others]
        take_turns(entries)
        take_turns(entries)
        few, many = (min(batch(folder, 1, 1, sweep_options(cases)) for _ in range(5))
                     for cases in (CASES, 2 * CASES))
    rows = {entry.name: entry.seconds for entry in entries}
    rows["Setting up one case of a sweep"] = (many.seconds - few.seconds) / CASES
    print("| Work | ms | Against the plain law |\n|---|---|---|")
    for name, seconds in rows.items():
        print(f"| {name} | {two_digits(1000 * seconds)} | {two_digits(seconds / plain.seconds)}× |")
    print(f"A case holds {two_digits(1024 * (many.megabytes - few.megabytes) / CASES)} KB.")


if __name__ == "__main__":
    main()
