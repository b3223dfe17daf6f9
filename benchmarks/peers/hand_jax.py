"""Hand-written JAX, lax.scan over layers, each CNOT ring as one permutation.

gates: one fused 2x2 (Rot . RY) per wire and row, the obvious simulator.
dense: in the Y basis the embedding is diagonal, so a layer is a phase and one shared 2^n matmul.
kron:  the same idea, with the matmuls factored over groups of up to five wires (for larger n).
"""

from functools import reduce

import jax
import jax.numpy as jnp
import numpy as np
from common import parse, ring
from jax_common import bench_jax

a = parse(("gates", "dense", "kron"))
jax.config.update("jax_enable_x64", a.dtype == "f64")
n, D = a.n, 2**a.n
SIGNS = 1.0 - 2 * (np.arange(D)[:, None] >> (n - 1 - np.arange(n)) & 1)
V = np.array([[1, 1], [1j, -1j]]) / np.sqrt(2)  # RY(x) = V RZ(x) V^H
GROUPS = [g.tolist() for g in np.array_split(np.arange(n), -(-n // 5))]


def destination(depth):
    index = np.arange(D)
    for c, t in ring(n, depth):
        index = index ^ ((index >> (n - 1 - c) & 1) << (n - 1 - t))
    return index


DEST = np.stack([destination(depth) for depth in range(a.L)]).astype(np.int32)
SOURCE = np.argsort(DEST).astype(np.int32)


@jax.custom_vjp
def permute(s, source, dest):  # the backward pass is a gather too, not a scatter
    return s.at[source].get(mode="promise_in_bounds")


permute.defvjp(
    lambda s, source, dest: (permute(s, source, dest), (source, dest)),
    lambda r, g: (permute(g, r[1], r[0]), None, None),
)


def rot(w):
    c, s = jnp.cos(w[..., 1] / 2), jnp.sin(w[..., 1] / 2)
    p, m = jnp.exp(-0.5j * (w[..., 0] + w[..., 2])), jnp.exp(0.5j * (w[..., 0] - w[..., 2]))
    return jnp.stack([p * c, -m * s, m.conj() * s, p.conj() * c], -1).reshape(*c.shape, 2, 2)


def phases(x):
    e = jnp.exp(-0.5j * x.T)
    return reduce(lambda p, q: (p[:, None] * q).reshape(-1, len(x)), jnp.stack([e, e.conj()], 1))


def apply_groups(matrices, s):
    for g, m in zip(GROUPS, matrices, strict=True):
        s = (m @ s.reshape(2 ** g[0], len(m), -1)).reshape(s.shape)
    return s


def gates(x, u, s):
    c, sn = jnp.cos(x.T / 2), jnp.sin(x.T / 2)

    def layer(s, args):
        u, source, dest = args
        for i in range(n):
            u0, u1 = u[i, :, 0, None, None], u[i, :, 1, None, None]
            t = s.reshape(2**i, 2, -1, len(x))
            s = ((u0 * c[i] + u1 * sn[i]) * t[:, :1] + (u1 * c[i] - u0 * sn[i]) * t[:, 1:]).reshape(s.shape)
        return permute(s, source, dest), None

    return jax.lax.scan(layer, s, (u, SOURCE, DEST))[0]


def dense(x, u, s):
    to_y, phase = reduce(np.kron, [V.conj().T] * n), phases(x)
    m = jax.vmap(lambda u, source: reduce(jnp.kron, u @ V)[source])(u, SOURCE)
    m = jnp.concatenate([to_y @ m[:-1], m[-1:]])
    return jax.lax.scan(lambda s, m: (m @ (phase * s), None), jnp.full_like(s, D**-0.5), m, unroll=True)[0]


def kron(x, u, s):
    to_y, phase = [reduce(np.kron, [V.conj().T] * len(g)) for g in GROUPS], phases(x)

    def layer(s, args):
        u, source, dest = args
        s = apply_groups([reduce(jnp.kron, [u[i] for i in g]) for g in GROUPS], phase * apply_groups(to_y, s))
        return permute(s, source, dest), None

    return jax.lax.scan(layer, s, (u @ V, SOURCE, DEST))[0]


def circuit(x, w, outputs):
    u = rot(w)
    s = globals()[a.mode](x, u, jnp.zeros((D, len(x)), u.dtype).at[0].set(1))  # batch is the last axis
    return (s.real**2 + s.imag**2).T @ SIGNS[:, :outputs]


bench_jax("hand_jax", a, circuit)
