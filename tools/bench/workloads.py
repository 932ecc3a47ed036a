"""The loops that the speed benchmark runs, in a form that mrac and its peers share."""

import json
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import yaml
from numpy.typing import NDArray

Array = NDArray[np.float64]
ROOT = Path(__file__).resolve().parents[2]
MRAC = ROOT / os.environ.get("MRAC_BUILD", "build") / "tools" / "cli" / "mrac"
ACTIVATIONS = "step sign sigmoid tanh relu leaky_relu elu celu selu gelu silu softplus cos".split()


def wing_rock(x: Any) -> tuple[Any, ...]:
    return (0.8 + 0.2314 * x[0] + 0.6918 * x[1] - 0.6245 * abs(x[0]) * x[1]
            + 0.0095 * abs(x[1]) * x[1] + 0.0214 * x[0] ** 3,)


def lateral(x: Any) -> tuple[Any, ...]:
    return (0.02 + 0.1 * x[0] * x[2] - 0.3 * x[1], 0.05 - 0.5 * x[1] * abs(x[3]) + 0.2 * x[0] ** 2)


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


@dataclass(frozen=True)
class Workload:
    activation: str
    width: int
    variant: str = ""  # "", "two inputs" or "stiff"

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.activation, str(self.width), self.variant]))

    @property
    def target(self) -> float:
        """The error allowed in x. Jumping activations are promised a thousand times less."""
        return 1e-3 if self.activation in ("step", "sign") else 1e-6

    def scenario(self) -> dict[str, Any]:
        scenario: dict[str, Any] = yaml.safe_load((ROOT / "scenarios/wing_rock.yaml").read_text())
        scenario["features"] = {
            "network": {"activation": self.activation, "width": self.width, "seed": 0}}
        if self.variant == "two inputs":
            scenario.update(LATERAL)
        if self.variant == "stiff":
            scenario["actuator"] = {"numerator": [1e5], "denominator": [1, 1e5]}
        return scenario


def call_mrac(command: str, scenario: dict[str, Any], folder: Path, *options: str) -> Path:
    source, results = folder / "bench.json", folder / "bench.h5"
    source.write_text(json.dumps(scenario))
    subprocess.run([MRAC, command, source, "-o", results, "--force", "--quiet", *options],
                   check=True)
    return results


@dataclass
class Loop:
    """dz/dt = M [z, r, f, f_hat] and dTheta/dt = Psi (D z)', with z = [x, x_ref, actuator].

    The limiter and the projection stay idle in these runs, so the peers are spared them.
    """

    activation: str
    f: Callable[[Any], tuple[Any, ...]]
    M: Array
    D: Array
    amplitudes: Array  # [commands, sines]
    omegas: Array
    weights: Array  # [states, width]
    biases: Array
    scale: float
    times: Array
    z0: Array
    states: int = field(init=False)
    y0: Array = field(init=False)

    def __post_init__(self) -> None:
        self.states = len(self.weights)
        self.y0 = np.concatenate([self.z0, np.zeros(len(self.D) * len(self.biases))])


def head_matrix(scenario: dict[str, Any], design: dict[str, Array]) -> Array:
    A, B = (np.array(scenario["plant"][key], float) for key in "AB")
    Br = np.array(scenario["reference"]["B"], float)
    Kx, Kr, Ar = design["Kx"], design["Kr"], design["Ar"]
    if "actuator" not in scenario:
        return np.block([[A + B @ Kx, 0 * A, B @ Kr, B, -B], [0 * A, Ar, Br, 0 * B, 0 * B]])
    pole, one = scenario["actuator"]["numerator"][0], np.eye(len(Kx))
    return np.block([[A, 0 * A, B, 0 * Br, B, 0 * B], [0 * A, Ar, 0 * B, Br, 0 * B, 0 * B],
                     [pole * Kx, 0 * Kx, -pole * one, pole * Kr, 0 * one, -pole * one]])


def load_loop(workload: Workload, folder: Path) -> Loop:
    """Takes the gains and the network from a run, so that everyone solves the same problem."""
    scenario = workload.scenario()
    with h5py.File(call_mrac("run", scenario, folder)) as file:
        case = file["cases/0"]
        assert case["metrics/limiter_time"][0] == 0 and case["metrics/projection_time"][0] == 0
        design = {key: case["design"][key][...] for key in ("Kx", "Kr", "P", "Ar")}
        weights, biases = case["network/weights"][0], case["network/biases"][0]
        scale, times = float(case["network/scale"][()]), case["time"][...]
    M, x0 = head_matrix(scenario, design), scenario["plant"]["x0"]
    drive = scenario["adaptation"]["gain"] * np.array(scenario["plant"]["B"]).T @ design["P"]
    extra = len(M) - 2 * len(x0)
    amplitudes = np.zeros((design["Kr"].shape[1], len(scenario["command"])))
    for k, sine in enumerate(scenario["command"]):
        amplitudes[sine.get("channel", 1) - 1, k] = sine["amplitude"]
    return Loop(workload.activation, lateral if workload.variant == "two inputs" else wing_rock, M,
                np.hstack([drive, -drive, np.zeros((len(drive), extra))]), amplitudes,
                np.array([sine["omega"] for sine in scenario["command"]], float),
                np.ascontiguousarray(weights.T), biases, scale, times,
                np.concatenate([x0, x0, np.zeros(extra)]))


def activation(name: str, xp: Any, erf: Any) -> Callable[[Any], Any]:
    """An activation written for the array library `xp`. Numba compiles it for scalars."""
    formulas: dict[str, Callable[[Any], Any]] = {
        "step": lambda z: xp.minimum(xp.maximum(z * 5e5 + 0.5, 0.0), 1.0),
        "sign": lambda z: xp.minimum(xp.maximum(z * 1e6, -1.0), 1.0),
        "sigmoid": lambda z: 1 / (1 + xp.exp(-z)),
        "tanh": lambda z: xp.tanh(z),
        "relu": lambda z: xp.maximum(z, 0.0),
        "leaky_relu": lambda z: xp.maximum(z, 0.01 * z),
        "elu": lambda z: xp.maximum(z, 0.0) + xp.exp(xp.minimum(z, 0.0)) - 1,
        "selu": lambda z: 1.0507009873554805 * (
            xp.maximum(z, 0.0) + 1.6732632423543772 * (xp.exp(xp.minimum(z, 0.0)) - 1)),
        "gelu": lambda z: 0.5 * z * (1 + erf(z * 0.7071067811865476)),
        "silu": lambda z: z / (1 + xp.exp(-z)),
        "softplus": lambda z: xp.log1p(xp.exp(z)),
        "cos": lambda z: xp.cos(z),
    }
    return formulas["elu" if name == "celu" else name]
