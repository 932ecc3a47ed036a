"""Numbers, matrices and expressions of a scenario."""
import math
import re

import numpy as np

from . import streams

FUNCTIONS = {**vars(math), "deg": math.pi / 180, "ln": math.log, "sign": np.sign, "pow": pow}


def _conditional(text):
    condition, mark, rest = text.partition("?")
    if not mark:
        return text
    chosen, _, other = rest.partition(":")
    return f"{chosen} if {condition} else {_conditional(other)}"


def _python(expression):
    """Translates bracket by bracket, innermost first; braces mark the finished ones."""
    text = "(" + str(expression).replace("^", "**").replace("&&", " and ") + ")"
    while "(" in text:
        text = re.sub(r"\(([^()]*)\)", lambda m: "{" + _conditional(m[1]) + "}", text)
    return text.replace("{", "(").replace("}", ")")


def listed(value):
    return value if isinstance(value, list) else [value]


class Values:
    """The parameters as `seed` draws them, or at their medians if it is None."""

    def __init__(self, parameters, seed=None):
        self.names = dict(FUNCTIONS)
        for name, value in parameters.items():
            if isinstance(value, dict):
                p = 0.5 if seed is None else streams.uniforms(seed, f"parameters.{name}", 1)[0]
                value = streams.quantile({k: self.array(v) for k, v in value.items()}, p)
            self.names[name] = self.number(value)

    def number(self, value):
        return float(eval(_python(value), self.names) if isinstance(value, str) else value)

    def array(self, value):
        return np.vectorize(self.number, otypes=[float])(np.array(value, object))

    def matrix(self, value, rows):
        return self.array(value).reshape(rows, -1)

    def vector(self, value, count):
        return self.array(value).ravel() * np.ones(count)

    def square(self, value, count):
        """A matrix, its diagonal, or a multiple of I."""
        array = self.array(value)
        return array if array.ndim == 2 else np.diag(array * np.ones(count))

    def function(self, expressions, states=()):
        """A function of t and x. `states` has the names of each state."""
        body = ", ".join(_python(item) for item in listed(expressions))
        lines = [f" {' = '.join(names)} = _x[{i}]" for i, names in enumerate(states)]
        scope = dict(self.names, _array=np.array)
        exec("\n".join(["def _f(t, _x=None):", *lines, f" return _array([{body}], float)"]), scope)
        return scope["_f"]
