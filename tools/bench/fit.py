#!/usr/bin/env python3
"""Times `mrac approx` for one fit beside NumPy's lstsq on the same features, one thread each.

mrac's time is that of the whole process: start-up, the features, five regularised solutions, the
error on fresh points and the results file. NumPy's is the call to lstsq alone, on a matrix of the
same shape from the same network. Run it with the Python whose NumPy you want to measure.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")

import h5py  # noqa: E402
import numpy as np  # noqa: E402
from numpy.typing import NDArray  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
MRAC = ROOT / os.environ.get("MRAC_BUILD", "build") / "tools" / "cli" / "mrac"
SCENARIO = {"target": "exp(-x1^2) * sin(4*x2) + abs(x1)*x2", "dimension": 2,
            "domain": {"radius": 1}}

Array = NDArray[np.float64]


def target(x: Array) -> Array:
    values: Array = np.exp(-x[:, 0] ** 2) * np.sin(4 * x[:, 1]) + np.abs(x[:, 0]) * x[:, 1]
    return values


def disc(generator: np.random.Generator, count: int) -> Array:
    angle = generator.uniform(0, 2 * np.pi, count)
    radius = np.sqrt(generator.random(count))
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(folder: Path, width: int, repeats: int) -> None:
    (folder / "fit.json").write_text(json.dumps(SCENARIO))
    command = [str(MRAC), "approx", "fit.json", f"--widths={width}", "--jobs=1", "--save=all",
               "--output=fit.h5", "--force", "--quiet"]
    subprocess.run(command, cwd=folder, check=True)
    with h5py.File(folder / "fit.h5", "r") as file:
        case = file["cases/0"]
        weights, biases = case["network/weights"][0], case["network/biases"][0]
        scale, theta = case["network/scale"][()], case["theta"][0, :, 0]

    generator = np.random.default_rng(0)
    points, fresh = disc(generator, max(4096, 4 * width) * 9 // 8), disc(generator, 20000)
    matrix, values = scale * np.tanh(points @ weights.T + biases), target(points)
    solution = np.linalg.lstsq(matrix, values, rcond=None)[0]
    ours, theirs = [], []
    for _ in range(repeats):  # in turn, so that both meet the same load
        ours.append(timed(lambda: subprocess.run(command, cwd=folder, check=True)))
        theirs.append(timed(lambda: np.linalg.lstsq(matrix, values, rcond=None)))

    features = scale * np.tanh(fresh @ weights.T + biases)
    print(f"{len(points)} points, {width} tanh features, the best of {repeats}")
    for name, seconds, found in (("mrac approx", min(ours), theta),
                                 (f"NumPy {np.__version__} lstsq", min(theirs), solution)):
        error = np.sqrt(np.mean((features @ found - target(fresh)) ** 2))
        print(f"{name:24} {seconds:7.3f} s   l2 error on fresh points {error:.3e}")
    print(f"mrac takes {min(ours) / min(theirs):.2f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder), options.width, options.repeats)


if __name__ == "__main__":
    main()
