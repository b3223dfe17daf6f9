"""Loss, chaining and jit shared by the JAX peers."""

import jax
import jax.numpy as jnp
from common import bench, inputs


def bench_jax(peer, a, circuit):
    """circuit(x (batch, n), w (L, n, 3), outputs) -> (batch, outputs)."""

    def chained(x, w):  # a scan, so that the circuit compiles once
        return jax.lax.scan(lambda z, wk: (circuit(z, wk, a.n), None), x, w)[0]

    def loss(w, x, y):
        z = circuit(x, w[0], 2) if a.chain == 1 else chained(x, w)
        return jax.nn.softplus((2 * y - 1) * (z[:, 0] - z[:, 1])).mean()

    def chunked(w, x, y):  # keeps the saved states in cache
        parts = x.reshape(-1, a.chunk, a.n), y.reshape(-1, a.chunk)
        losses, grads = jax.lax.map(lambda part: jax.value_and_grad(loss)(w, *part), parts)
        return losses.mean(), grads.mean(0)

    x, y, w = map(jnp.asarray, inputs(a))
    f = jax.jit(chunked if a.chunk else jax.value_and_grad(loss))
    bench(peer, a, lambda: f(w, x, y))
