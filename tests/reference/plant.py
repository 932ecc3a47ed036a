"""The plant and its actuator."""
import numpy as np
from scipy.signal import tf2ss

from .values import listed

# The built-in models with their default parameters, from the published numbers.
MODELS = {
    "wing_rock": {
        "states": ["phi", "p"], "A": [[0, 1], [0, 0]], "B": [0, 1], "x0": [1, 0],
        "f": "0.8 + 0.2314*phi + 0.6918*p - 0.6245*abs(phi)*p + 0.0095*abs(p)*p + 0.0214*phi^3"},
    "delta_wing": {
        "states": ["phi", "p"], "A": [[0, 1], [-0.018, 0.015]], "B": [0, 1], "x0": ["10*deg", 0],
        "effectiveness": 0.75, "f": "(-0.062*abs(phi)*p + 0.009*abs(p)*p + 0.021*phi^3)/0.75"},
    "short_period": {
        "states": ["integral", "alpha", "q"], "B": [0, -0.04, -4.59], "Bc": [-1, 0, 0],
        "A": [[0, 1, 0], [0, -0.8060, 1], [0, -9.1486, -4.59]], "f": "-13.7229*alpha - 2.295*q"},
    "lateral_aircraft": {
        "states": ["phi", "beta", "p", "r"],
        "A": [[0, 0, 1, 0], [0.0487, -0.0829, 0, -1], [0, -4.546, -1.699, 0.1717],
              [0, 3.382, -0.0654, -0.0893]],
        "B": [[0, 0], [0, 0.0116], [27.276, 0.5758], [0.3952, -1.362]]},
    "helicopter": {"states": ["q"], "A": [[-0.61]], "B": [-6.65], "f": "-0.01*tanh(360*q/pi)"},
}


class Plant:
    def __init__(self, scenario, values):
        given = scenario["plant"]
        assert "parameters" not in given, "the reference knows only a model's defaults"
        given = {**MODELS.get(given.get("model"), {}), **given}
        self.n = n = len(listed(given["A"]))
        self.A, self.B = values.matrix(given["A"], n), values.matrix(given["B"], n)
        self.inputs = self.B.shape[1]
        self.Br = values.matrix(scenario["reference"].get("B", given.get("Bc")), n)
        self.Bc = values.matrix(given["Bc"], n) if "Bc" in given else 0 * self.Br
        self.x0 = values.vector(given.get("x0", 0), n)
        self.states = [[f"x{i + 1}", *given.get("states", [])[i:i + 1]] for i in range(n)]
        self.effectiveness = values.function(given.get("effectiveness", 1))
        self.f = values.function(given.get("f", 0), self.states)
        self.d = values.function(given.get("d", 0), self.states)


class Actuator:
    def __init__(self, given, values):
        self.limit = values.array(given.get("limit", np.inf))
        self.order = len(listed(given.get("denominator", 1))) - 1
        polynomials = [values.array(listed(given.get(key, 1)))
                       for key in ("numerator", "denominator")]
        A, B, C, D = tf2ss(*polynomials)
        k = self.order
        # Each state gets the size of the input, so that one tolerance serves them all.
        size = np.abs(np.linalg.eigvals(A)).max()**-np.arange(1.0, k + 1) if k else np.ones(0)
        self.A = A[:k, :k] * size / size[:, None]
        self.B, self.C, self.D = B[:k] / size[:, None], C[0, :k] * size, D[0, 0]

    def saturate(self, u):
        return np.minimum(np.maximum(u, -self.limit), self.limit)
