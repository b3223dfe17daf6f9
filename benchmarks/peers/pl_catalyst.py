"""Catalyst qjit + lightning.qubit adjoint; the batch loop is compiled too.

The chain rule is written out: catalyst.value_and_grad of the whole loss crashed the 0.15.0 compiler.
"""

import catalyst
import jax.numpy as jnp
import pennylane as qml
from common import bench, inputs, parse

a = parse(dtypes=("f64",))
x, y, w = map(jnp.asarray, inputs(a))
dev = qml.device("lightning.qubit", wires=a.n)


def gates(x, w):
    @catalyst.for_loop(0, a.L, 1)
    def one_layer(depth):
        @catalyst.for_loop(0, a.n, 1)
        def rotate(i):
            qml.RY(x[i], i)
            qml.RZ(w[depth, i, 0], i)
            qml.RY(w[depth, i, 1], i)
            qml.RZ(w[depth, i, 2], i)

        @catalyst.for_loop(0, a.n, 1)
        def entangle(i):
            qml.CNOT([i, (i + depth % (a.n - 1) + 1) % a.n])

        rotate()
        entangle()

    one_layer()


@qml.qnode(dev, diff_method="adjoint")
def head(x, w):
    gates(x, w)
    return qml.expval(qml.Hamiltonian([1.0, -1.0], [qml.Z(0), qml.Z(1)]))


@qml.qnode(dev, diff_method="adjoint")
def hidden(x, w):
    gates(x, w)
    return [qml.expval(qml.Z(i)) for i in range(a.n)]


@qml.qnode(dev, diff_method="adjoint")
def weighted(x, w, dz):  # one adjoint pass gives the vector-Jacobian product
    gates(x, w)
    return qml.expval(qml.Hamiltonian(dz, [qml.Z(i) for i in range(a.n)]))


@qml.qjit
def f(w, x, s):
    @catalyst.for_loop(0, a.batch, 1)
    def rows(b, loss, grad):
        z = [x[b]]
        for k in range(a.chain - 1):
            z.append(jnp.stack(hidden(z[k], w[k])))
        margin = s[b] * head(z[-1], w[-1])
        dz = s[b] / (1 + jnp.exp(-margin)) / a.batch
        for k in reversed(range(a.chain)):
            argnums = [0, 1] if k else [1]
            if k == a.chain - 1:
                g = [dz * j for j in catalyst.grad(head, argnums=argnums)(z[k], w[k])]
            else:
                g = catalyst.grad(weighted, argnums=argnums)(z[k], w[k], dz)
            dz, grad = g[0], grad.at[k].add(g[-1])
        return loss + jnp.log(1 + jnp.exp(margin)) / a.batch, grad

    return rows(0.0, jnp.zeros_like(w))


s = 2.0 * y - 1
bench("pl_catalyst", a, lambda: f(w, x, s))
