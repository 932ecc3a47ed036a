"""The scenarios that the speed benchmark runs."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("MRAC_BUILD", "build")
ACTIVATIONS = "step sign sigmoid tanh relu leaky_relu elu celu selu gelu silu softplus cos".split()

LATERAL = {
    "plant": {
        "A": [[0, 0, 1, 0], [0.0487, -0.0829, 0, -1], [0, -4.546, -1.699, 0.1717],
              [0, 3.382, -0.0654, -0.0893]],
        "B": [[0, 0], [0, 0.0116], [27.276, 0.5758], [0.3952, -1.362]],
        "f": ["0.02 + 0.1*x1*x3 - 0.3*x2", "0.05 - 0.5*x2*abs(x4) + 0.2*x1^2"],
        "x0": [0.5, 0.1, 0, 0],
    },
    "reference": {"lqr": {"Q": [1, 1, 0.01, 1], "R": 10},
                  "B": [[0, 0], [0, 0.0116], [27.276, 0.5758], [0.3952, -1.362]]},
    "command": [{"type": "sine", "amplitude": 0.2, "omega": 0.7, "channel": 1},
                {"type": "sine", "amplitude": 0.2, "omega": 1.1, "channel": 2}],
    "domain": {"radius": 3},
    "adaptation": {"gain": 5, "projection": {"bound": 50}},
}

# Each is a shipped scenario, and the sections that replace its own.
VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "": ("wing_rock", {}),
    "two inputs": ("wing_rock", LATERAL),
    "stiff": ("wing_rock", {"actuator": {"numerator": [1e5], "denominator": [1, 1e5]}}),
    "100 Hz": ("wing_rock", {"controller": {"period": 0.01}}),
    "deep": ("wing_rock", {"adaptation": {"law": "deep", "gain": 20}, "features": None}),
    "concurrent": ("freeze_concurrent", {}),
    "lekang_lamperski": ("lekang_lamperski", {}),
    "two-link arm": ("two_link_arm", {}),
}


@dataclass(frozen=True)
class Workload:
    activation: str
    width: int
    variant: str = ""

    @property
    def name(self) -> str:
        network = f"{self.activation} {self.width:,}" if self.width else ""
        return ", ".join(filter(None, [network, self.variant]))

    @property
    def target(self) -> float:
        """The error allowed in x, whose size is about 1 but for Lekang and Lamperski's 10."""
        if self.activation in ("step", "sign"):
            return 1e-3
        return 1e-5 if self.variant == "lekang_lamperski" else 1e-6

    def scenario(self) -> dict[str, Any]:
        name, changes = VARIANTS[self.variant]
        shipped = yaml.safe_load((ROOT / "scenarios" / f"{name}.yaml").read_text())
        shipped["features"]["network"].update(activation=self.activation, width=self.width, seed=0)
        return {**shipped, **changes}


def call_mrac(build: Path, command: str, scenario: dict[str, Any], folder: Path,
              *options: str) -> Path:
    source, results = folder / "bench.json", folder / "bench.h5"
    source.write_text(json.dumps(scenario))
    subprocess.run([build / "tools" / "cli" / "mrac", command, source, "-o", results, "--force",
                    "--quiet", *options], check=True)
    return results
