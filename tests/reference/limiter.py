"""The limiter, given its ellipsoid."""
import math

import numpy as np
from scipy import linalg

from .design import least_squares


class Limiter:
    def __init__(self, scenario, design, plant, S, auto_bound):
        given, values = scenario.get("limiter", {}), design.values
        self.S, self.BS = S, plant.B.T @ S
        self.band = given.get("band", 0.1)
        self.shape = np.diag(design.extent**-2.0) if given.get("type") == "radial" else S
        self.rho = (values.function(given["bound"], design.states) if "bound" in given
                    else lambda t, x: auto_bound)
        times = np.linspace(0, values.number(scenario["simulation"]["duration"]), 401)
        seen = np.array([plant.effectiveness(t) * np.ones(plant.inputs) for t in times])
        low, high = given.get("effectiveness", (seen.min(axis=0), seen.max(axis=0)))
        alpha0, kappa0 = design.limiter_rates()
        self.kappa = kappa0 / low
        closed = plant.A + plant.B @ least_squares(plant.B, design.Ar - plant.A)
        certificate = closed.T @ S + S @ closed - 2 * self.BS.T @ np.diag(kappa0) @ self.BS
        self.alpha = -linalg.eigh(certificate, S, eigvals_only=True).max()
        total = np.sum(high * np.ones(plant.inputs))
        self.delta = (self.alpha if self.alpha > 0 else alpha0) / total

    def __call__(self, t, x):
        """mu and u_rec."""
        w = min((math.sqrt(x @ self.shape @ x) - 1 + self.band) / self.band, 1)
        if w <= 0:
            return 0, 0
        s, rho, W = self.BS @ x, self.rho(t, x), x @ self.S @ x
        return w * w * (3 - 2 * w), -self.kappa * s - rho**2 * s / np.hypot(rho * s, self.delta * W)
