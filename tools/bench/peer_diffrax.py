"""The loop in JAX, solved by diffrax under one jit."""

from typing import Any

import diffrax
import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import erf

from history import whole_run
from loops import FILTER, Array, Loop, Solver, activation, advance_plant, deep_network
from loops import steps_per_tick

jax.config.update("jax_enable_x64", True)


def make_rate(loop: Loop) -> Any:
    """Small products are written as sums, which XLA fuses."""
    sigma, n, head = activation(loop.workload.activation, jnp, erf), loop.states, len(loop.z0)
    f, end = loop.f(jnp), head + len(loop.D) * loop.features

    def small_rate(t: Any, z: Any, f_hat: Any) -> Any:
        v = jnp.concatenate([z, (loop.amplitudes * jnp.sin(loop.omegas * t)).sum(axis=1), f_hat])
        return (loop.M * jnp.concatenate([v, jnp.stack(f(v))])).sum(axis=1)

    def deep_rate(t: Any, y: Any, _: Any) -> Any:
        f_hat, change = deep_network(loop, jnp, y[head:], y[:n], (loop.D * y[:head]).sum(axis=1))
        return jnp.concatenate([small_rate(t, y[:head], f_hat), change])

    def rate(t: Any, y: Any, memory: Any) -> Any:
        z = y[:head]
        phi = loop.scale * sigma(loop.biases + sum(z[i] * loop.weights[i] for i in range(n)))
        if loop.affine:
            phi = jnp.concatenate([phi, z[:n], jnp.ones(1)])
        small = small_rate(t, z, (y[head:end].reshape(len(loop.D), -1) * phi).sum(axis=1))
        change = jnp.outer((loop.D * z).sum(axis=1), phi).ravel()
        if not loop.recall_gain:
            return jnp.concatenate([small, change])
        stored, targets, learning = memory
        change += loop.recall_gain * (targets - stored @ y[head:end]) @ stored
        return jnp.concatenate([small, learning * change, FILTER * (phi - y[end:])])

    return deep_rate if loop.workload.variant == "deep" else rate


def digital_solver(loop: Loop, rate: Any) -> Solver:
    step, ticks = advance_plant(loop.period, loop.f(jnp)), round(loop.times[1] / loop.period)
    times = loop.period * np.arange(ticks * (len(loop.times) - 1) + 1)

    def solve(y0: Any, steps: int) -> Any:
        def tick(y: Any, t: Any) -> tuple[Any, Any]:
            change = rate(t, y, None)
            x = jnp.stack(step(y, change, steps))
            return jnp.concatenate([x, (y + loop.period * change)[2:]]), y[:2]

        return jax.lax.scan(tick, y0, times)[1][::ticks]

    run = jax.jit(solve, static_argnums=1)
    return lambda rtol, atol: np.asarray(run(loop.y0, steps_per_tick(rtol)))


def solvers(loop: Loop) -> dict[str, Solver]:
    rate = make_rate(loop)
    if loop.period:
        return {"diffrax RK4": digital_solver(loop, rate)}

    def solver(method: Any) -> Solver:
        @jax.jit  # type: ignore[misc]
        def solve(y: Any, times: Any, rtol: Any, atol: Any, samples: Any, learning: Any) -> Any:
            saved = [diffrax.SubSaveAt(ts=times, fn=lambda t, y, args: y[:loop.states]),
                     diffrax.SubSaveAt(t1=True)]
            return diffrax.diffeqsolve(
                diffrax.ODETerm(rate), method, times[0], times[-1], 1e-3, y,
                (samples[:, :-1], samples[:, -1], learning), saveat=diffrax.SaveAt(subs=saved),
                stepsize_controller=diffrax.PIDController(rtol=rtol, atol=atol),
                max_steps=2 ** 20, throw=False).ys

        def advance(*arguments: Any) -> tuple[Array, Array]:
            x, last = solve(*arguments)
            return np.asarray(x), np.asarray(last)[0]

        return whole_run(loop, advance)

    return {f"diffrax {type(method).__name__}": solver(method)
            for method in (diffrax.Tsit5(), diffrax.Dopri8())}
