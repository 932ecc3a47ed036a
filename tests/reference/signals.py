"""Commands and disturbances. Each maker returns a function of t, and the times of its edges."""
import math

import numpy as np

from .streams import uniforms


def _constant(s):
    return lambda t: 1.0, []


def _step(s):
    return lambda t: float(t >= s["start"]), [s["start"]]


def _pulse(s):
    return lambda t: float(s["start"] <= t < s["end"]), [s["start"], s["end"]]


def _square(s):
    half = s["period"] / 2
    return lambda t: 1.0 - 2 * (t // half % 2), half * np.arange(s["duration"] / half)


def _sine(s):
    return lambda t: math.sin(s["omega"] * t + s["phase"]), []


def _chirp(s):
    window, edges = _pulse(s)
    sweep = (s["omega_end"] - s["omega"]) / (2 * (s["end"] - s["start"]))

    def value(t):
        tau = t - s["start"]
        return window(t) * math.sin(s["omega"] * tau + sweep * tau**2 + s["phase"])
    return value, edges


def _noise(s):
    numbers = uniforms(s["seed"], s["path"], 256)
    omega = s["bandwidth"] * (np.arange(128) + numbers[0::2]) / 128
    phase = 2 * np.pi * numbers[1::2]
    return lambda t: np.cos(omega * t + phase).sum() / 8, []


def _table(s):
    times, values = s["points"].T
    if s.get("hold"):
        return lambda t: values[max(np.searchsorted(times, t, "right") - 1, 0)], times
    return lambda t: np.interp(t, times, values), times


def _expression(s):
    return lambda t: s["value"](t)[0], []


MAKERS = {"constant": _constant, "step": _step, "pulse": _pulse, "square": _square, "sine": _sine,
          "chirp": _chirp, "noise": _noise, "table": _table, "expression": _expression}


class Signals:
    """The sum of those signals of a section that have the key `target`."""

    def __init__(self, scenario, section, target, size, values, seed):
        self.size, self.parts, self.edges = size, [], []
        readers = {"type": str, "points": values.array, "value": values.function}
        for place, given in enumerate(scenario.get(section, [])):
            s = {"amplitude": 1, "start": 0, "phase": 0, "channel": 1, **given,
                 "duration": scenario["simulation"]["duration"]}
            if target in s:
                s = {key: readers.get(key, values.number)(value) for key, value in s.items()}
                value, edges = MAKERS[s["type"]](dict(s, seed=seed, path=f"{section}.{place}"))
                self.parts.append((int(s[target]) - 1, s["amplitude"], value))
                self.edges.extend(edges)

    def __call__(self, t):
        total = np.zeros(self.size)
        for index, amplitude, value in self.parts:
            total[index] += amplitude * value(t)
        return total
