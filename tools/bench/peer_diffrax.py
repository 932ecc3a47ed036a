"""The loop in JAX, solved by diffrax under one jit."""

from collections.abc import Callable
from typing import Any

import diffrax
import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import erf

from workloads import Array, Loop, activation

jax.config.update("jax_enable_x64", True)


def solvers(loop: Loop) -> dict[str, Callable[[float, Array], Array]]:
    sigma, n, head = activation(loop.activation, jnp, erf), loop.states, len(loop.z0)

    def rate(t: Any, y: Any, _: None) -> Any:
        z = y[:head]
        psi = loop.scale * sigma(loop.biases + sum(z[i] * loop.weights[i] for i in range(n)))
        f_hat = (y[head:].reshape(len(loop.D), -1) * psi).sum(axis=1)
        r = (loop.amplitudes * jnp.sin(loop.omegas * t)).sum(axis=1)
        v = jnp.concatenate([z, r, jnp.stack(loop.f(z)), f_hat])
        return jnp.concatenate([(loop.M * v).sum(axis=1),
                                jnp.outer((loop.D * z).sum(axis=1), psi).ravel()])

    def solver(method: Any) -> Callable[[float, Array], Array]:
        def solve(rtol: float, atol: Array) -> Any:
            return diffrax.diffeqsolve(
                diffrax.ODETerm(rate), method, 0.0, loop.times[-1], 1e-3, jnp.asarray(loop.y0),
                saveat=diffrax.SaveAt(ts=loop.times, fn=lambda t, y, args: y[:n]),
                stepsize_controller=diffrax.PIDController(rtol=rtol, atol=atol),
                max_steps=2 ** 20, throw=False).ys

        jitted = jax.jit(solve)
        return lambda rtol, atol: np.asarray(jitted(rtol, atol))

    return {f"diffrax {type(method).__name__}": solver(method)
            for method in (diffrax.Tsit5(), diffrax.Dopri8())}
