"""Random streams."""
import numpy as np
from scipy.special import ndtri


def _mix(z):
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xbf58476d1ce4e5b9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94d049bb133111eb)
    return z ^ (z >> np.uint64(31))


def _fnv1a(name):
    value = 0xcbf29ce484222325
    for byte in name.encode():
        value = (value ^ byte) * 0x100000001b3 % 2**64
    return np.uint64(value)


def uniforms(seed, name, count):
    """U(0) to U(count - 1) of the stream that `seed` gives to `name`."""
    stream = _mix(_mix(np.array([seed], np.uint64)) ^ _fnv1a(name))
    counters = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9e3779b97f4a7c15)
    return ((_mix(stream ^ _mix(counters)) >> np.uint64(12)) + 0.5) / 2.0**52


def directions(numbers):
    normal = ndtri(numbers)
    return normal / np.linalg.norm(normal, axis=1, keepdims=True)


def quantile(distribution, p):
    (kind, (a, b)), = distribution.items()
    if kind == "normal":
        return a + b * ndtri(p)
    return a + (b - a) * p if kind == "uniform" else a * (b / a)**p
