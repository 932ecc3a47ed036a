"""Targets with known answers, and stored networks evaluated by NumPy."""

import numpy as np
import yaml

from reference.features import ACTIVATIONS

SMOOTH = ["sigmoid", "tanh", "elu", "celu", "selu", "gelu", "silu", "softplus"]
LIPSCHITZ = SMOOTH + ["relu", "leaky_relu", "cos"]


def study(target, dimension, radius=1, network=None, **approx):
    scenario = {"target": target, "dimension": dimension, "domain": {"radius": radius},
                "approx": approx}
    return {**scenario, "features": {"network": network}} if network else scenario


def ball(dimension, count=20000, seed=0):
    """Uniform points of the unit ball."""
    generator = np.random.default_rng(seed)
    points = generator.normal(size=(count, dimension))
    lengths = generator.random((count, 1)) ** (1 / dimension)
    return lengths * points / np.linalg.norm(points, axis=1, keepdims=True)


def rms(values, axis=None):
    return np.sqrt(np.mean(np.square(values), axis=axis))


def slope(sizes, errors):
    return np.polyfit(np.log(sizes), np.log(errors), 1)[0]


def features(case, row, x):
    """Phi at the points x, from the file alone. It knows the blocks bias, state and network."""
    blocks = yaml.safe_load(case.attrs["scenario"])["features"]
    sigma = ACTIVATIONS[blocks["network"]["activation"]]
    inner = x @ case["network/weights"][row].T + case["network/biases"][row]
    parts = {"bias": np.ones((len(x), 1)), "state": x,
             "network": case["network/scale"] * sigma(inner)}
    return np.hstack([part for name, part in parts.items() if name in blocks])


def network(case, row, x):
    """The stored approximant at the points x: [points, outputs]."""
    return features(case, row, x) @ case["theta"][row]


class Cosines:
    """A random sum of cosines, whose spectral constants have closed forms."""

    def __init__(self, dimension, terms=4, radius=1.5):
        generator = np.random.default_rng(dimension)
        self.dimension, self.radius = dimension, radius
        self.omega = generator.normal(size=(terms, dimension)) * 2 / np.sqrt(dimension)
        self.amplitude = generator.normal(size=terms)
        self.phase = generator.uniform(-4, 4, terms)

    def scenario(self, **approx):
        terms = [{"amplitude": a, "omega": omega, "phase": phase}
                 for a, omega, phase in zip(self.amplitude, self.omega, self.phase)]
        return study(terms, self.dimension, self.radius, **approx)

    def __call__(self, x):
        return np.cos(x @ self.omega.T + self.phase) @ self.amplitude

    def constant(self, order):
        lengths = self.radius * np.linalg.norm(self.omega, axis=1)
        return np.abs(self.amplitude) @ lengths ** order
