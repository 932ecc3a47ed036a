#!/usr/bin/python3
"""Times every shipped scenario and law through the command, Python and the C API, on one thread.

Each is continuous and digital, and has 16 and 1,024 units if it has a network. The command and
Python run a batch, and the C API calls mrac_run for one seed after another. The times are in ms:
one for the design of the loop, and then for a run without that.
"""

import argparse
import ctypes
import json
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from timing import cpu_seconds, two_digits
from workloads import BUILD, ROOT

os.environ["MRAC_COMMAND"] = str(BUILD / "tools" / "cli" / "mrac")
sys.path.insert(0, str(ROOT / "tools" / "python"))
import mrac  # noqa: E402
from mrac.command import call  # noqa: E402

Settings = dict[str, Any]
WIDTHS = (16, 1024)
BATCH_SECONDS, MOST_SEEDS = 0.4, 64
MOST_STEPS = 200000  # a loop that a digital controller makes unstable must end soon
FEATURELESS_LAWS = ("deep", "hidden_layer", "l1", "l1_piecewise")
QUADRATIC_LAWS = ("least_squares", "rls")  # their covariance would have a million entries

library = ctypes.CDLL(str(BUILD / "src" / "libmrac.so"))


def api(name: str, *arguments: Any) -> ctypes.c_void_p:
    function = getattr(library, f"mrac_{name}")
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments))


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = cpu_seconds()
    result = work()
    return cpu_seconds() - start, result


def through_api(path: Path, settings: Settings) -> tuple[float, int, float]:
    """The time to design the loop, the seeds that were run, and their time. A refusal runs none."""
    error = ctypes.create_string_buffer(1 << 16)
    scenario = api("scenario_load", bytes(path), None, error)
    for key, value in settings.items():
        api("scenario_set", scenario, key.encode(), json.dumps(value).encode(), error)
    design, model = timed(lambda: api("model_new", scenario, 0, error))
    seeds, seconds = 0, 0.0
    if model:
        runner = api("runner_new", model, error)
        while seconds < BATCH_SECONDS and seeds < MOST_SEEDS:
            seconds += timed(lambda: api("run", runner, ctypes.c_uint64(seeds), error))[0]
            seeds += 1
        api("runner_free", runner)
        api("model_free", model)
    api("scenario_free", scenario)
    return design, seeds, seconds


def variants(name: str, path: Path, settings: Settings,
             widths: tuple[int, ...]) -> Iterator[tuple[str, Path, Settings]]:
    given = yaml.safe_load(path.read_text())
    shipped_period = (given.get("controller") or {}).get("period")
    for period in (None, shipped_period or 0.01):
        timing = {"controller.period": period} if period != shipped_period else {}
        for width in widths or (0,):
            size = {"features.network.width": width} if width else {}
            yield (f"{name} | {'digital' if period else 'continuous'} | {width or ''}", path,
                   {"simulation.max_steps": MOST_STEPS, **settings, **timing, **size})


def rows() -> Iterator[tuple[str, Path, Settings]]:
    for path in sorted((ROOT / "scenarios").glob("*.yaml")):
        given = yaml.safe_load(path.read_text())
        has_network = "network" in (given.get("features") or {})
        if "simulation" in given:
            yield from variants(path.stem, path, {}, WIDTHS if has_network else ())
    for law in sorted(path.stem for path in (ROOT / "models" / "laws").glob("*.yaml")):
        settings = {"adaptation.law": law, "simulation.duration": 10,
                    "adaptation.gain": None if law == "l1_piecewise" else 50}
        widths = () if law in FEATURELESS_LAWS else WIDTHS[:1] if law in QUADRATIC_LAWS else WIDTHS
        yield from variants(f"law {law}", ROOT / "scenarios" / "wing_rock.yaml",
                            settings if widths else {**settings, "features": None}, widths)


def measure(path: Path, settings: Settings, folder: Path) -> str:
    design, seeds, in_c = through_api(path, settings)
    if not seeds:
        return "refused | | | | |"
    words = ["batch", str(path), f"--seeds={seeds}", "--jobs=1", "--save=metrics", "--force",
             f"--output={folder / 'command.h5'}",
             *(f"--set={key}={json.dumps(value)}" for key, value in settings.items())]
    command, _ = timed(lambda: call(*words))
    python, results = timed(lambda: mrac.batch(path, seeds, jobs=1, save="metrics", set=settings))
    steps = results[0]["metrics/steps"].mean()
    times = [design, (command - design) / seeds, (python - design) / seeds, in_c / seeds]
    return f"{seeds} | {steps:,.0f} | {' | '.join(two_digits(1000 * each) for each in times)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the rows that contain one of these")
    words = parser.parse_args().words
    warnings.simplefilter("ignore")
    print("| Work | Controller | Width | Seeds | Steps | Design | Command | Python | C API |")
    print(9 * "|---" + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, path, settings in rows():
            if not words or any(word in name for word in words):
                print(f"| {name} | {measure(path, settings, Path(folder))} |", flush=True)


if __name__ == "__main__":
    main()
