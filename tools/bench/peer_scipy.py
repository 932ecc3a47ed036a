"""The loop in NumPy, solved by SciPy's solve_ivp."""

from collections.abc import Callable

import numpy as np
from scipy.integrate import solve_ivp
from scipy.special import erf

from workloads import Array, Loop, activation


def solvers(loop: Loop, stiff: bool) -> dict[str, Callable[[float, Array], Array]]:
    """Each takes a relative tolerance and absolute ones, and returns x [time, state]."""
    sigma, n, head = activation(loop.activation, np, erf), loop.states, len(loop.z0)
    inputs, drive = len(loop.D), loop.scale * loop.D

    def rate(t: float, y: Array) -> Array:
        z = y[:head]
        psi = sigma(y[:n] @ loop.weights + loop.biases)
        f_hat = loop.scale * (y[head:].reshape(inputs, -1) @ psi)
        r = loop.amplitudes @ np.sin(loop.omegas * t)
        out = np.empty_like(y)
        out[:head] = loop.M @ np.concatenate((z, r, loop.f(z.tolist()), f_hat))
        np.multiply((drive @ z)[:, None], psi, out=out[head:].reshape(inputs, -1))
        return out

    def jacobian(t: float, y: Array) -> Array:
        J, base = np.zeros((len(y), len(y))), rate(t, y)
        for j in range(head):
            shifted = y.copy()
            shifted[j] += 1e-7
            J[:, j] = (rate(t, shifted) - base) / 1e-7
        psi = loop.scale * sigma(y[:n] @ loop.weights + loop.biases)
        J[:head, head:] = np.kron(loop.M[:, -inputs:], psi)
        return J

    def solver(method: str) -> Callable[[float, Array], Array]:
        def solve(rtol: float, atol: Array) -> Array:
            solution = solve_ivp(rate, loop.times[[0, -1]], loop.y0, method, t_eval=loop.times,
                                 rtol=rtol, atol=atol, **({"jac": jacobian} if stiff else {}))
            return np.asarray(solution.y[:n].T)
        return solve

    methods = ["LSODA", "BDF", "Radau"] if stiff else ["DOP853", "RK45"]
    if not stiff and len(loop.y0) < 5000:  # LSODA reserves a dense Jacobian
        methods.append("LSODA")
    return {f"SciPy {method}": solver(method) for method in methods}
