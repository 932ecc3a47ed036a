#!/usr/bin/python3
"""How one run's time and memory grow with the width: stiff or not, and without the subspace."""

import tempfile
from pathlib import Path

from batch import batch

VARIANTS: dict[str, list[str]] = {
    "Quick start": [],
    "Stiff": ["actuator={numerator: 1e5, denominator: [1, 1e5]}"],
    "In full": ["simulation.subspace=false"],
}


def main() -> None:
    print(f"| Width | {' | '.join(VARIANTS)} |")
    print("|---" * (1 + len(VARIANTS)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for width in (10_000, 100_000, 1_000_000):
            wide = [f"features.network.width={width}"]
            costs = [batch(Path(folder), 1, 1, wide + more) for more in VARIANTS.values()]
            cells = " | ".join(f"{cost.seconds:.3g} s, {cost.megabytes:.0f} MB" for cost in costs)
            print(f"| {width:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
