"""The loop and an adaptive Dormand-Prince 5(4) solver, both compiled by Numba."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from scipy.integrate import RK45

from workloads import Array, Loop, activation

A, B, C, E, DENSE = (np.ascontiguousarray(getattr(RK45, name)) for name in "ABCEP")
compiled: Any = njit(fastmath=True, error_model="numpy")


def compile_rate(loop: Loop) -> Any:
    sigma, f = compiled(activation(loop.activation, np, math.erf)), compiled(loop.f)
    M, D, amplitudes, omegas, scale = loop.M, loop.D, loop.amplitudes, loop.omegas, loop.scale
    n, head, inputs, commands = loop.states, len(loop.z0), len(loop.D), len(loop.amplitudes)

    def rate(t: float, y: Array, out: Array, weights: Array, biases: Array, psi: Array,
             v: Array) -> None:
        width = len(biases)
        for j in range(width):
            z = biases[j]
            for i in range(n):
                z += weights[i, j] * y[i]
            psi[j] = sigma(z)
        for i in range(head + commands):
            v[i] = y[i] if i < head else 0.0
        for k in range(len(omegas)):
            wave = math.sin(omegas[k] * t)
            for i in range(commands):
                v[head + i] += amplitudes[i, k] * wave
        uncertainty = f(y)
        for i in range(inputs):
            drive, f_hat = 0.0, 0.0
            for k in range(head):
                drive += scale * D[i, k] * y[k]
            theta, change = y[head + i * width:], out[head + i * width:]
            for j in range(width):
                f_hat += theta[j] * psi[j]
                change[j] = drive * psi[j]
            v[head + commands + i] = uncertainty[i]
            v[head + commands + inputs + i] = scale * f_hat
        for i in range(head):
            total = 0.0
            for k in range(M.shape[1]):
                total += M[i, k] * v[k]
            out[i] = total

    return compiled(rate)


def combine_source(y: Array, h: float, factors: Array, count: int, K: Array, out: Array) -> None:
    for j in range(len(y)):
        out[j] = y[j] + h * factors[0] * K[0, j]
    for k in range(1, count):
        factor = h * factors[k]
        for j in range(len(y)):
            out[j] += factor * K[k, j]


combine = compiled(combine_source)


def solvers(loop: Loop) -> dict[str, Callable[[float, Array], Array]]:
    rate, n, room = compile_rate(loop), loop.states, loop.M.shape[1]

    def integrate(y0: Array, times: Array, weights: Array, biases: Array, rtol: float,
                  atol: Array) -> Array:
        y, trial, K = y0.copy(), y0.copy(), np.zeros((7, len(y0)))
        psi, v, x = np.empty(len(biases)), np.empty(room), np.empty((len(times), n))
        t, h, sample = 0.0, 1e-3, 0
        rate(t, y, K[0], weights, biases, psi, v)
        while sample < len(times):
            for stage in range(1, 7):
                combine(y, h, A[stage] if stage < 6 else B, stage, K, trial)
                when = t + h * (C[stage] if stage < 6 else 1)
                rate(when, trial, K[stage], weights, biases, psi, v)
            square = 0.0
            for j in range(len(y)):
                error = (E[0] * K[0, j] + E[2] * K[2, j] + E[3] * K[3, j] + E[4] * K[4, j]
                         + E[5] * K[5, j] + E[6] * K[6, j])
                square += (h * error / (atol[j] + rtol * abs(trial[j]))) ** 2
            size = math.sqrt(square / len(y)) + 1e-30
            if size <= 1:
                while sample < len(times) and times[sample] <= t + h:
                    s = (times[sample] - t) / h
                    for i in range(n):
                        x[sample, i] = y[i]
                        for k in range(7):
                            p = DENSE[k]
                            share = s * (p[0] + s * (p[1] + s * (p[2] + s * p[3])))
                            x[sample, i] += h * K[k, i] * share
                    sample += 1
                t, y, trial = t + h, trial, y
                for j in range(len(y)):
                    K[0, j] = K[6, j]
            h *= min(5.0, max(0.2, 0.9 * size ** -0.2))
        return x

    run = compiled(integrate)
    return {"Numba DP5": lambda rtol, atol: np.asarray(
        run(loop.y0, loop.times, loop.weights, loop.biases, rtol, atol))}
