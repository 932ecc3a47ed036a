#!/usr/bin/python3
"""The CPU time of a run of the two-link arm in equations, beside the same plant in C."""

import os
import resource
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MRAC = ROOT / os.environ.get("MRAC_BUILD", "build") / "tools" / "cli" / "mrac"
ROUNDS = 3

# The seeds of one timed batch, and its changes to the scenario.
LOOPS: dict[str, tuple[int, list[str]]] = {
    "As shipped, with 128 features": (30, []),
    "No features and no friction": (300, ["--set", "features=null", "--set", "plant.f=null"]),
}


def seconds_per_run(folder: Path, model: str, seeds: int, edits: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run([str(MRAC), "batch", str(ROOT / "scenarios" / "two_link_arm.yaml"), *edits,
                    "--set", f"plant.model={model}", "--plugin", "./arm.so", "--seeds", str(seeds),
                    "--jobs", "1", "--save", "metrics", "-o", "arm.h5", "--force", "--quiet"],
                   cwd=folder, check=True)
    return (resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before) / seeds


def main() -> None:
    print("| Loop | Equations | C | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-I", str(ROOT / "include"),
                        str(ROOT / "tools" / "bench" / "arm_in_c.c"), "-o", "arm.so", "-lm"],
                       cwd=folder, check=True)
        for name, loop in LOOPS.items():
            rounds = [[seconds_per_run(Path(folder), model, *loop)
                       for model in ("two_link_arm", "arm_in_c")] for _ in range(ROUNDS)]
            equations, in_c = (min(times[k] for times in rounds) for k in range(2))
            print(f"| {name} | {1e3 * equations:.2f} ms | {1e3 * in_c:.2f} ms "
                  f"| {equations / in_c:.2f} |", flush=True)


if __name__ == "__main__":
    main()
