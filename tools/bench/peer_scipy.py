"""The loop in NumPy, solved by SciPy's solve_ivp."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.integrate import solve_ivp
from scipy.special import erf

from history import whole_run
from loops import FILTER, Array, Loop, Solver, activation, advance_plant, deep_network
from loops import steps_per_tick

Rate = Callable[[float, Array, Array, float], Array]  # of t, y, the stored samples and `learning`


def network(loop: Loop) -> Callable[[Array], Array]:
    """Phi, but for the factor loop.scale."""
    sigma, n = activation(loop.workload.activation, np, erf), loop.states
    if loop.affine:
        return lambda y: np.concatenate((sigma(y[:n] @ loop.weights + loop.biases), y[:n], [1.0]))
    return lambda y: sigma(y[:n] @ loop.weights + loop.biases)


def make_rate(loop: Loop) -> Rate:
    features, f, head, inputs = network(loop), loop.f(math), len(loop.z0), len(loop.D)
    drive, end, recall = loop.scale * loop.D, head + inputs * loop.features, loop.recall_gain

    def small_rate(t: float, z: Array, f_hat: Array) -> Array:
        v = z.tolist() + (loop.amplitudes @ np.sin(loop.omegas * t)).tolist() + f_hat.tolist()
        return loop.M @ (*v, *f(v))

    def deep_rate(t: float, y: Array, samples: Array, learning: float) -> Array:
        f_hat, change = deep_network(loop, np, y[head:], y[:loop.states], drive @ y[:head])
        return np.concatenate((small_rate(t, y[:head], f_hat), change))

    def rate(t: float, y: Array, samples: Array, learning: float) -> Array:
        z, psi, out = y[:head], features(y), np.empty_like(y)
        out[:head] = small_rate(t, z, loop.scale * (y[head:end].reshape(inputs, -1) @ psi))
        np.multiply((drive @ z)[:, None], psi, out=out[head:end].reshape(inputs, -1))
        if recall:
            stored = samples[:, :-1]
            out[head:end] += recall * (samples[:, -1] - stored @ y[head:end]) @ stored
            out[head:end] *= learning
            out[end:] = FILTER * (loop.scale * psi - y[end:])
        return out

    return deep_rate if loop.workload.variant == "deep" else rate


def make_jacobian(loop: Loop, rate: Rate) -> Rate:
    """It is analytic in the weights."""
    features, head, inputs = network(loop), len(loop.z0), len(loop.D)
    end = head + inputs * loop.features

    def jacobian(t: float, y: Array, samples: Array, learning: float) -> Array:
        J, base = np.zeros((len(y), len(y))), rate(t, y, samples, learning)
        for j in range(head):
            shifted = y.copy()
            shifted[j] += 1e-7
            J[:, j] = (rate(t, shifted, samples, learning) - base) / 1e-7
        J[:head, head:end] = np.kron(loop.M[:, -2 * inputs:-inputs], loop.scale * features(y))
        if loop.recall_gain:
            stored = samples[:, :-1]
            J[head:end, head:end] = -learning * loop.recall_gain * stored.T @ stored
            J[end:, end:] = -FILTER * np.eye(loop.features)
        return J

    return jacobian


def digital_solver(loop: Loop, rate: Rate) -> Solver:
    step = advance_plant(loop.period, loop.f(math))
    ticks = round(loop.times[1] / loop.period)

    def solve(rtol: float, atol: Array) -> Array:
        y, x = loop.y0, [loop.z0[:loop.states]]
        for k in range(ticks * (len(loop.times) - 1)):
            change = rate(k * loop.period, y, y, 1.0)
            x.append(np.array(step(y[:2].tolist(), change[:2].tolist(), steps_per_tick(rtol))))
            y += loop.period * change
            y[:2] = x[-1]
        return np.array(x[::ticks])

    return solve


def solvers(loop: Loop) -> dict[str, Solver]:
    """The first is the one for a tight solution."""
    rate, variant = make_rate(loop), loop.workload.variant
    if loop.period:
        return {"SciPy RK4": digital_solver(loop, rate)}

    def advance(method: str, y: Array, times: Array, rtol: float, atol: Array, samples: Array,
                learning: float) -> tuple[Array, Array]:
        implicit = variant in ("stiff", "concurrent") and method not in ("DOP853", "RK45")
        try:
            solution = solve_ivp(rate, times[[0, -1]], y, method, t_eval=times, rtol=rtol,
                                 atol=atol, args=(samples, learning),
                                 **({"jac": make_jacobian(loop, rate)} if implicit else {}))
        except OverflowError:  # a loose tolerance let a trial step run away
            return np.full((len(times), loop.states), np.nan), y
        return solution.y[:loop.states].T, solution.y[:, -1]

    methods = ["LSODA", "BDF", "Radau"] if variant == "stiff" else ["DOP853", "RK45"]
    if variant != "stiff" and len(loop.y0) < 5000:  # LSODA reserves a dense Jacobian
        methods.append("LSODA")
    return {f"SciPy {method}": whole_run(loop, partial(advance, method)) for method in methods}
