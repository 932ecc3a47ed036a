#!/usr/bin/python3
"""How one run's time and memory grow with the width: stiff or not, and without the subspace."""

import tempfile
from pathlib import Path

from batch import batch
from timing import two_digits

VARIANTS: dict[str, list[str]] = {
    "Quick start": [],
    "Stiff": ["--set=actuator={numerator: 1e5, denominator: [1, 1e5]}"],
    "In full": ["--set=simulation.subspace=false"],
}


def main() -> None:
    print(f"| Width | {' | '.join(VARIANTS)} |")
    print("|---" * (1 + len(VARIANTS)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for width in (10_000, 100_000, 1_000_000):
            wide = [f"--set=features.network.width={width}"]
            costs = [batch(Path(folder), 1, 1, wide + more) for more in VARIANTS.values()]
            cells = " | ".join(f"{two_digits(cost.seconds)} s, {two_digits(cost.megabytes)} MB"
                               for cost in costs)
            print(f"| {width:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
