#!/usr/bin/env python3
"""Times mrac beside SciPy, Numba and diffrax, each at its own loosest tolerance that is accurate.

Peers that are not installed are left out. docs/performance.md describes the method.
"""

import os

# Before any numerical library starts its threads.
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import argparse  # noqa: E402
import importlib  # noqa: E402
import importlib.util  # noqa: E402
import math  # noqa: E402
import sys  # noqa: E402
import tempfile  # noqa: E402
import time  # noqa: E402
from collections.abc import Callable  # noqa: E402
from dataclasses import dataclass  # noqa: E402
from functools import partial  # noqa: E402
from pathlib import Path  # noqa: E402

import h5py  # noqa: E402
import numpy as np  # noqa: E402

import peer_scipy  # noqa: E402
from workloads import ACTIVATIONS, Array, Loop, Workload, call_mrac, load_loop  # noqa: E402

SETS = {
    "widths": [*(Workload("tanh", width) for width in (32, 256, 2048, 16384)),
               Workload("relu", 256)],
    "activations": [Workload(name, 256) for name in ACTIVATIONS if name not in ("tanh", "relu")],
    "plants": [Workload("tanh", 256, "two inputs"), Workload("tanh", 256, "stiff")],
}
FAMILIES = ("SciPy", "Numba", "diffrax")
RUNGS_PER_DECADE, TIGHTEST_RUNG, ROUNDS, ROUND_SECONDS = 8, 100, 4, 1.0


@dataclass
class Entry:
    """One contender at the tolerance that it needs."""

    name: str
    tolerance: float
    error: float
    repeat: Callable[[int], object]  # does that many runs
    seconds: float = math.inf

    def time(self) -> None:
        """Everyone is timed over about a second, so that a noisy machine treats them alike."""
        runs = max(1, round(ROUND_SECONDS / self.seconds))
        start = time.perf_counter()
        self.repeat(runs)
        self.seconds = min(self.seconds, (time.perf_counter() - start) / runs)


def loosest(solve: Callable[[float], Array], exact: Array, target: float) -> tuple[float, float]:
    """Descends a ladder of tolerances from ten times the target, faster while far off."""
    rung = round(-RUNGS_PER_DECADE * math.log10(10 * target))
    while True:
        tolerance = 10 ** (-rung / RUNGS_PER_DECADE)
        x = solve(tolerance)
        error = float(np.max(np.abs(x - exact))) if x.shape == exact.shape else 1.0
        if error <= target or rung >= TIGHTEST_RUNG:
            return tolerance, error
        excess = math.log10(error / target) if error < 1 else 3
        rung += max(1, int(RUNGS_PER_DECADE * (excess - 0.75) / 2))


def repeated(call: Callable[[], object], runs: int) -> None:
    for _ in range(runs):
        call()


def peer_entries(loop: Loop, workload: Workload, exact: Array) -> list[Entry]:
    """Each solver is tried with the weights under error control, and with them left out of it."""
    solvers = peer_scipy.solvers(loop, workload.variant == "stiff")
    for package in ("numba", "diffrax"):
        if workload.variant != "stiff" and importlib.util.find_spec(package):
            solvers.update(importlib.import_module(f"peer_{package}").solvers(loop))
    entries = []
    for name, solver in solvers.items():
        for label, slack in (("", 1.0), (", states only", 1e6)):
            if label and "LSODA" in name:  # it takes that for stiffness, and is far slower
                continue
            shape = np.where(np.arange(len(loop.y0)) < len(loop.z0), 1.0, slack)

            def solve(tolerance: float, solver: Callable[[float, Array], Array] = solver,
                      shape: Array = shape) -> Array:
                return solver(tolerance, tolerance * shape)

            tolerance, error = loosest(solve, exact, workload.target)
            if error <= workload.target:
                repeat = partial(repeated, partial(solve, tolerance))
                entries.append(Entry(name + label, tolerance, error, repeat))
    return entries


def finalists(entries: list[Entry]) -> list[Entry]:
    """After one run each: those near the fastest of their package."""
    for entry in entries:
        entry.time()
    return [entry for entry in entries
            if entry.seconds < 1.3 * min(other.seconds for other in entries
                                         if other.name.split()[0] == entry.name.split()[0])]


def mrac_entry(workload: Workload, exact: Array, folder: Path) -> Entry:
    scenario = workload.scenario()

    def solve(tolerance: float) -> Array:
        scenario["simulation"]["tolerance"] = tolerance
        with h5py.File(call_mrac("run", scenario, folder)) as file:
            return np.asarray(file["cases/0/signals/x"][0])

    def batch(runs: int) -> None:
        call_mrac("batch", scenario, folder, f"--seeds={runs}", "--jobs=1")

    tolerance, error = loosest(solve, exact, workload.target)
    if error > workload.target:
        raise SystemExit(f"mrac misses the accuracy of {workload.name}: {error:.2g}")
    entry = Entry("mrac", tolerance, error, batch)
    entry.time()
    entry.time()  # now with enough runs to share the process's start among them
    return entry


def measure(workload: Workload, folder: Path) -> str:
    loop = load_loop(workload, folder)
    reference = next(iter(peer_scipy.solvers(loop, workload.variant == "stiff").values()))
    tight = 1e-7 * workload.target
    exact = reference(tight, np.full(len(loop.y0), tight))
    ours = mrac_entry(workload, exact, folder)
    peers = finalists(peer_entries(loop, workload, exact))
    for _ in range(ROUNDS):  # in turn, so that a busy moment does not fall on one of them
        for entry in [ours, *peers]:
            entry.time()
    for entry in sorted([ours, *peers], key=lambda entry: entry.seconds):
        print(f"  {entry.name:28} {1000 * entry.seconds:9.2f} ms  tolerance {entry.tolerance:.1e}"
              f"  error {entry.error:.1e}", file=sys.stderr)
    cells = [f"{1000 * ours.seconds:.3g}"]
    for family in FAMILIES:
        times = [entry.seconds for entry in peers if entry.name.startswith(family)]
        cells.append(f"{1000 * min(times):.4g}" if times else "")
    lead = min(entry.seconds for entry in peers) / ours.seconds
    return f"| {workload.name} | {' | '.join(cells)} | {lead:.1f}× |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(SETS),
                        help=f"any of {', '.join(SETS)}, or ACTIVATION:WIDTH (default: all sets)")
    workloads = []
    for row in parser.parse_args().rows:
        name, _, width = row.partition(":")
        workloads += [Workload(name, int(width))] if width else SETS[name]
    print("| Network | mrac, ms | SciPy, ms | Numba, ms | diffrax, ms | Lead over the fastest |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for workload in workloads:
            print(measure(workload, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
