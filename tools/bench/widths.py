#!/usr/bin/python3
"""Measures how one run's time and memory grow with the width, for a stiff loop and a mild one."""

import tempfile
from pathlib import Path

from batch import batch

STIFF = ["actuator={numerator: 1e5, denominator: [1, 1e5]}"]


def main() -> None:
    print("| Width | Time, s | Memory, MB | Stiff: time, s | Stiff: memory, MB |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for width in (10_000, 100_000, 1_000_000):
            wide = [f"features.network.width={width}"]
            costs = [batch(Path(folder), 1, 1, settings) for settings in (wide, wide + STIFF)]
            cells = " | ".join(f"{cost.seconds:.3g} | {cost.megabytes:.0f}" for cost in costs)
            print(f"| {width:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
