"""The loop and an adaptive Dormand-Prince 5(4) solver, both compiled by Numba.

A rate takes t, y, the array for its result, the network, scratch for Phi and v, the stored samples
and `learning`.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from scipy.integrate import RK45

from history import whole_run
from loops import DEEP_WIDTH, FILTER, Array, Loop, Solver, activation, advance_plant, steps_per_tick

A, B, C, E, DENSE = (np.ascontiguousarray(getattr(RK45, name)) for name in "ABCEP")
compiled: Any = njit(fastmath=True, error_model="numpy")
inlined: Any = njit(fastmath=True, error_model="numpy", inline="always")


def compile_small_rate(loop: Loop) -> Any:
    """The rate of z, once f_hat is in its place in v."""
    f, M, amplitudes, omegas = compiled(loop.f(math)), loop.M, loop.amplitudes, loop.omegas
    head, inputs, commands = len(loop.z0), len(loop.D), len(loop.amplitudes)

    def small_rate(t: float, y: Array, v: Array, out: Array) -> None:
        for i in range(head + commands):
            v[i] = y[i] if i < head else 0.0
        for k in range(len(omegas)):
            wave = math.sin(omegas[k] * t)
            for i in range(commands):
                v[head + i] += amplitudes[i, k] * wave
        terms = f(v)
        for i in range(inputs):
            v[head + commands + inputs + i] = terms[i]
        for i in range(head):
            total = 0.0
            for k in range(M.shape[1]):
                total += M[i, k] * v[k]
            out[i] = total

    return inlined(small_rate)


def compile_recall(loop: Loop) -> Any:
    """Concurrent learning's part of the rates."""
    head, width, gain, scale = len(loop.z0), loop.features, loop.recall_gain, loop.scale

    def recall(y: Array, out: Array, psi: Array, samples: Array, learning: float) -> None:
        for j in range(width):
            out[head + width + j] = FILTER * (scale * psi[j] - y[head + width + j])
        for k in range(len(samples) if learning else 0):
            error = samples[k, width]
            for j in range(width):
                error -= samples[k, j] * y[head + j]
            for j in range(width):
                out[head + j] += gain * error * samples[k, j]

    return compiled(recall)


def compile_rate(loop: Loop) -> Any:
    sigma = compiled(activation(loop.workload.activation, np, math.erf))
    small_rate, recall, recalls = compile_small_rate(loop), compile_recall(loop), loop.recall_gain
    D, scale, affine = loop.D, loop.scale, loop.affine
    n, head, inputs, commands = loop.states, len(loop.z0), len(loop.D), len(loop.amplitudes)

    def rate(t: float, y: Array, out: Array, weights: Array, biases: Array, psi: Array, v: Array,
             samples: Array, learning: float) -> None:
        width = len(psi)
        for j in range(len(biases)):
            z = biases[j]
            for i in range(n):
                z += weights[i, j] * y[i]
            psi[j] = sigma(z)
        for i in range(n + 1 if affine else 0):
            psi[len(biases) + i] = y[i] if i < n else 1.0
        for i in range(inputs):
            drive, f_hat = 0.0, 0.0
            for k in range(head):
                drive += learning * scale * D[i, k] * y[k]
            theta, change = y[head + i * width:], out[head + i * width:]
            for j in range(width):
                f_hat += theta[j] * psi[j]
                change[j] = drive * psi[j]
            v[head + commands + i] = scale * f_hat
        small_rate(t, y, v, out)
        if recalls:
            recall(y, out, psi, samples, learning)

    return compiled(rate)


def compile_deep_rate(loop: Loop) -> Any:
    """Row k of the scratch holds what enters layer k, and row 4 + k the drive on what leaves it."""
    small_rate, D, head, n = compile_small_rate(loop), loop.D, len(loop.z0), loop.states
    shapes, row = tuple(loop.layers), DEEP_WIDTH + 1
    starts = tuple(head + sum(rows * columns for rows, columns in shapes[:k]) for k in range(4))

    def rate(t: float, y: Array, out: Array, weights: Array, biases: Array, work: Array, v: Array,
             samples: Array, learning: float) -> None:
        for i in range(n):
            work[i] = y[i]
        for k in range(4):
            rows, columns = shapes[k]
            work[k * row + rows - 1] = 1.0
            for j in range(columns):
                total = 0.0
                for i in range(rows):
                    total += y[starts[k] + i * columns + j] * work[k * row + i]
                work[(k + 1) * row + j] = math.tanh(total) if k < 3 else total
        v[head + 1] = work[4 * row]
        small_rate(t, y, v, out)
        work[7 * row] = 0.0
        for i in range(head):
            work[7 * row] += D[0, i] * y[i]
        for k in range(3, -1, -1):
            rows, columns = shapes[k]
            for i in range(rows):
                entering, total = work[k * row + i], 0.0
                for j in range(columns):
                    out[starts[k] + i * columns + j] = entering * work[(4 + k) * row + j]
                    total += y[starts[k] + i * columns + j] * work[(4 + k) * row + j]
                if k > 0:
                    work[(3 + k) * row + i] = total * (1 - entering * entering)

    return compiled(rate)


def combine_source(y: Array, h: float, factors: Array, count: int, K: Array, out: Array) -> None:
    for j in range(len(y)):
        out[j] = y[j] + h * factors[0] * K[0, j]
    for k in range(1, count):
        factor = h * factors[k]
        for j in range(len(y)):
            out[j] += factor * K[k, j]


combine = compiled(combine_source)


def adaptive_solver(loop: Loop, rate: Any, scratch: int) -> Solver:
    n, room = loop.states, loop.M.shape[1]

    def integrate(weights: Array, biases: Array, y0: Array, times: Array, rtol: float, atol: Array,
                  samples: Array, learning: float) -> tuple[Array, Array]:
        y, trial, K = y0.copy(), y0.copy(), np.zeros((7, len(y0)))
        psi, v, x = np.empty(scratch), np.empty(room), np.empty((len(times), n))
        t, h, sample = times[0], 1e-3, 0
        rate(t, y, K[0], weights, biases, psi, v, samples, learning)
        while sample < len(times):
            h = min(h, times[-1] + 1e-13 - t)
            for stage in range(1, 7):
                combine(y, h, A[stage] if stage < 6 else B, stage, K, trial)
                when = t + h * (C[stage] if stage < 6 else 1)
                rate(when, trial, K[stage], weights, biases, psi, v, samples, learning)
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
        return x, y

    run = compiled(integrate)
    return whole_run(loop, lambda *arguments: run(loop.weights, loop.biases, *arguments))


def digital_solver(loop: Loop, rate: Any) -> Solver:
    step, period = compiled(advance_plant(loop.period, compiled(loop.f(math)))), loop.period
    ticks, count, room = round(loop.times[1] / period), len(loop.times), loop.M.shape[1]

    def integrate(weights: Array, biases: Array, y: Array, steps: int) -> Array:
        change, psi, v, x = y.copy(), biases.copy(), np.empty(room), np.empty((count, 2))
        for k in range(ticks * (count - 1) + 1):
            if k % ticks == 0:
                x[k // ticks] = y[:2]
            rate(k * period, y, change, weights, biases, psi, v, weights, 1.0)
            y[0], y[1] = step(y, change, steps)
            for j in range(2, len(y)):
                y[j] += period * change[j]
        return x

    run = compiled(integrate)
    return lambda rtol, atol: run(loop.weights, loop.biases, loop.y0, steps_per_tick(rtol))


def solvers(loop: Loop) -> dict[str, Solver]:
    if loop.period:
        return {"Numba RK4": digital_solver(loop, compile_rate(loop))}
    if loop.workload.variant == "deep":
        return {"Numba DP5": adaptive_solver(loop, compile_deep_rate(loop), 8 * (DEEP_WIDTH + 1))}
    return {"Numba DP5": adaptive_solver(loop, compile_rate(loop), loop.features)}
