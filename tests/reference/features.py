"""Activations and feature blocks."""
import itertools

import numpy as np
from scipy import special

from .streams import directions, uniforms
from .values import listed


def _elu(z, alpha):
    return np.where(z > 0, z, alpha * np.expm1(np.minimum(z, 0)))


ACTIVATIONS = {
    "step": lambda z: np.clip(0.5 + z / 2e-6, 0, 1),
    "sign": lambda z: np.clip(z / 1e-6, -1, 1),
    "sigmoid": special.expit,
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "leaky_relu": lambda z, alpha=0.01: np.where(z > 0, z, alpha * z),
    "elu": lambda z, alpha=1: _elu(z, alpha),
    "celu": lambda z, alpha=1: alpha * _elu(z / alpha, 1),
    "selu": lambda z: 1.0507009873554805 * _elu(z, 1.6732632423543772),
    "gelu": lambda z: z * special.ndtr(z),
    "silu": lambda z: z * special.expit(z),
    "softplus": lambda z: np.logaddexp(z, 0),
    "cos": np.cos,
}


def draw_network(block, inputs, seed):
    """beta w and beta b, which act on y."""
    numbers = uniforms(seed, "network", block["width"] * (inputs + 1)).reshape(-1, inputs + 1)
    sampling, beta = block.get("sampling", "box"), block.get("sharpness", 3)
    side = 1 + 1 / block.get("mollification", np.inf)
    drawn = special.ndtri(numbers) if sampling == "gaussian" else side * (2 * numbers - 1)
    w = directions(numbers[:, :-1]) if sampling == "sphere" else drawn[:, :-1]
    periodic = block.get("activation") == "cos"
    return beta * w, 2 * np.pi * numbers[:, -1] if periodic else beta * drawn[:, -1]


def _centres(block, inputs, seed):
    if "grid" in block:
        axis = np.linspace(-1, 1, block["grid"])
        return np.array(list(itertools.product(axis, repeat=inputs))), axis[1] - axis[0]
    numbers = uniforms(seed, "rbf", block["centres"] * (inputs + 1)).reshape(-1, inputs + 1)
    centres = directions(numbers[:, :-1]) * numbers[:, -1:]**(1 / inputs)
    return centres, 2 / block["centres"]**(1 / inputs)


class Features:
    """Phi(t, x, r), and the diagonal of Gamma."""

    ORDER = ["bias", "state", "command", "expressions", "polynomial", "rbf", "network"]

    def __init__(self, scenario, design, seed, network_scale):
        self.design, self.seed, self.network_scale = design, seed, network_scale
        given = scenario.get("features", {})
        self.blocks, gains = [], []
        for name in sorted(given, key=self.ORDER.index):
            self.blocks.append(getattr(self, "_" + name)(given[name]))
            gain = given[name].get("gain", scenario.get("adaptation", {}).get("gain"))
            count = len(self.blocks[-1](0, np.ones(design.n), np.ones(design.m)))
            gains += [design.values.number(gain)] * count
        self.gains = np.array(gains)

    def __call__(self, t, x, r):
        return np.concatenate([block(t, x, r) for block in self.blocks] or [[]])

    def _inputs(self, block):
        index = {name: i for i, names in enumerate(self.design.states)
                 for name in (*names, i + 1)}
        return np.array([index[name] for name in listed(block["inputs"])]
                        if "inputs" in block else range(self.design.n))

    def _bias(self, block):
        return lambda t, x, r: [1.0]

    def _state(self, block):
        return lambda t, x, r: x

    def _command(self, block):
        return lambda t, x, r: r

    def _expressions(self, block):
        terms = self.design.values.function(block["terms"], self.design.states)
        return lambda t, x, r: terms(t, x)

    def _polynomial(self, block):
        powers = np.array([np.bincount(factors, minlength=self.design.n)
                           for degree in range(1, block["degree"] + 1) for factors in
                           itertools.combinations_with_replacement(self._inputs(block), degree)])
        return lambda t, x, r: np.prod(x**powers, axis=1)

    def _rbf(self, block):
        seen, extent = self._inputs(block), self.design.extent
        centres, spacing = _centres(block, len(seen), block.get("seed", self.seed))
        factor = -0.5 / block.get("spread", spacing)**2
        return lambda t, x, r: np.exp(factor * (((x / extent)[seen] - centres)**2).sum(axis=1))

    def _network(self, block):
        seen = self._inputs(block)
        w, b = draw_network(block, len(seen), block.get("seed", self.seed))
        weights = np.zeros((len(b), self.design.n))
        weights[:, seen] = w / self.design.extent[seen]
        sigma = ACTIVATIONS[block.get("activation", "tanh")]
        alpha = [block["alpha"]] if "alpha" in block else []
        scale = 1 if block.get("normalize") == "none" else self.network_scale
        return lambda t, x, r: scale * sigma(weights @ x + b, *alpha)
