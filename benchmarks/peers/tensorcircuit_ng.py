"""TensorCircuit-NG, jax backend, jit + vmap. Modes: layers unrolled or scanned; greedy or plain contraction."""

import jax
import jax.numpy as jnp
import tensorcircuit as tc
from common import parse, ring
from jax_common import bench_jax

a = parse(("scan", "unroll", "scan-plain", "unroll-plain"))
tc.set_backend("jax")
tc.set_dtype("complex128" if a.dtype == "f64" else "complex64")
if a.mode.endswith("plain"):
    tc.set_contractor("plain-experimental")


def rotate(c, x, w):
    for i in range(a.n):
        c.ry(i, theta=x[i])
        c.u(i, theta=w[i, 1], phi=w[i, 2], lbd=w[i, 0])  # Rot up to a global phase
    return c


def entangle(c, depth):
    for pair in ring(a.n, depth):
        c.cnot(*pair)
    return c


def row(x, w, outputs):
    c = tc.Circuit(a.n)
    if a.mode.startswith("unroll"):
        for depth in range(a.L):
            entangle(rotate(c, x, w[depth]), depth)
        state = c.state()
    else:
        rings = [
            lambda s, depth=depth: entangle(tc.Circuit(a.n, inputs=s), depth).state()
            for depth in range(min(a.L, a.n - 1))
        ]

        def layer(s, args):
            return jax.lax.switch(args[0], rings, rotate(tc.Circuit(a.n, inputs=s), x, args[1]).state()), None

        state = jax.lax.scan(layer, c.state(), (jnp.arange(a.L) % (a.n - 1), w))[0]
    signs = 1 - 2 * (jnp.arange(2**a.n)[:, None] >> (a.n - 1 - jnp.arange(outputs)) & 1)
    return (state.real**2 + state.imag**2) @ signs.astype(x.dtype)


bench_jax("tensorcircuit", a, lambda x, w, outputs: jax.vmap(lambda r: row(r, w, outputs))(x))
