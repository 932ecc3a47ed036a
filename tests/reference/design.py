"""What the controller's designer works out, on the median plant."""
import numpy as np
from scipy import linalg

from .plant import Plant
from .values import Values


def least_squares(a, b):
    return np.linalg.lstsq(a, b, rcond=None)[0]


class Design:
    def __init__(self, scenario):
        self.values = values = Values(scenario.get("parameters", {}))
        plant = Plant(scenario, values)
        reference, controller = scenario["reference"], scenario.get("controller", {})
        self.n, self.inputs, self.m = plant.n, plant.inputs, plant.Br.shape[1]
        self.states, self.B, self.Bc, self.Br = plant.states, plant.B, plant.Bc, plant.Br
        self.A = plant.A
        self.effectiveness = values.vector(controller.get("effectiveness", 1), self.inputs)
        self.assumed = plant.B * self.effectiveness
        self.Ar = self._reference_matrix(reference, plant.A)
        self.Kx = self._gain(controller.get("Kx"), self.Ar - plant.A)
        self.Kr = self._gain(controller.get("Kr"), self.Br - self.Bc)
        self.L = values.square(reference.get("feedback", 0), self.n)
        Q = values.square(scenario.get("adaptation", {}).get("Q", 1), self.n)
        self.P = linalg.solve_continuous_lyapunov((self.Ar - self.L).T, -Q)
        domain = scenario.get("domain", {"radius": np.nan})
        self.extent = values.number(domain["radius"]) * values.vector(domain.get("scale", 1),
                                                                      self.n)

    def _reference_matrix(self, reference, A):
        if "A" in reference:
            return self.values.matrix(reference["A"], self.n)
        Q = self.values.square(reference["lqr"]["Q"], self.n)
        R = self.values.square(reference["lqr"].get("R", 1), self.inputs)
        cost = linalg.solve_continuous_are(A, self.assumed, Q, R)
        return A - self.assumed @ np.linalg.solve(R, self.assumed.T @ cost)

    def _gain(self, given, target):
        if given is None:
            return least_squares(self.assumed, target)
        return self.values.matrix(given, self.inputs)

    def limiter_rates(self):
        """alpha0 and kappa0."""
        poles = np.linalg.eigvals(self.Ar)
        columns = np.sum((self.B / self.extent[:, None])**2, axis=0)
        return -0.2 * poles.real.max(), 5 * np.abs(poles).max() / columns
