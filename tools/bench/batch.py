#!/usr/bin/python3
"""Measures `mrac batch`: thread scaling, the share of time spent writing, and growth with seeds.

Times are those of the whole process, with its start-up and its file.
"""

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MRAC = ROOT / os.environ.get("MRAC_BUILD", "build") / "tools" / "cli" / "mrac"

# The same arrays as the quick start, so the same writes, with almost nothing to simulate.
IDLE = ["--set=features=null", "--set=command=null", "--set=plant.f=0", "--set=plant.x0=[0, 0]",
        "--set=limiter.bound=1"]


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float


def batch(folder: Path, seeds: int, threads: int, options: list[str]) -> Cost:
    output = folder / "batch.h5"
    words = [str(MRAC), "batch", str(ROOT / "scenarios" / "wing_rock.yaml"), f"--seeds={seeds}",
             f"--jobs={threads}", f"--output={output}", "--quiet", *options]
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{' '.join(words)} failed")
    output.unlink()
    return Cost(seconds, usage.ru_maxrss / 1024)


def scaling(folder: Path, seeds: int, repeats: int) -> None:
    cpus = len(os.sched_getaffinity(0))
    counts = sorted({1, 2, cpus})
    rounds = [[batch(folder, seeds, count, []).seconds for count in counts] for _ in range(repeats)]
    best = [min(times) for times in zip(*rounds)]
    print(f"{seeds} seeds of the quick start on {cpus} CPUs, best of {repeats}")
    for count, seconds in zip(counts, best):
        print(f"  -j {count}: {seconds:.2f} s, {1000 * seconds / seeds:.2f} ms a run, "
              f"{best[0] / seconds:.2f} times one thread")
    idle = min(batch(folder, seeds, 1, IDLE) for _ in range(repeats)).seconds
    print(f"  writing: at most {idle / best[0]:.1%} of the time (a loop at rest, into a file of "
          f"the same size, takes {idle:.3f} s)")


def growth(folder: Path, sizes: list[int]) -> None:
    print("Growth with the number of seeds, on 2 threads")
    for seeds in sizes:
        cost = batch(folder, seeds, 2, [])
        print(f"  {seeds} seeds: {1000 * cost.seconds / seeds:.3f} ms a run, "
              f"peak memory {cost.megabytes:.1f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2000, help="for scaling and writing")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000],
                        help="the numbers of seeds for growth; 100,000 writes 0.7 GB")
    parser.add_argument("--folder", help="where to write; by default the temporary folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        scaling(Path(folder), options.seeds, options.repeats)
        growth(Path(folder), options.sizes)


if __name__ == "__main__":
    main()
