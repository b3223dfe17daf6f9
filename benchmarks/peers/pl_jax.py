"""PennyLane default.qubit + jax.jit backprop; batch by broadcasting or by vmap."""

import jax
import jax.numpy as jnp
import pennylane as qml
from common import parse
from jax_common import bench_jax

a = parse(("broadcast", "vmap"))
jax.config.update("jax_enable_x64", a.dtype == "f64")


@qml.qnode(qml.device("default.qubit", wires=a.n), interface="jax", diff_method="backprop")
def qnode(x, w, outputs):
    for depth in range(a.L):
        qml.AngleEmbedding(x, range(a.n), rotation="Y")
        qml.StronglyEntanglingLayers(w[depth : depth + 1], range(a.n), ranges=[depth % (a.n - 1) + 1])
    return [qml.expval(qml.Z(i)) for i in range(outputs)]


def circuit(x, w, outputs):
    def f(x):
        return jnp.stack(qnode(x, w, outputs), -1)

    return jax.vmap(f)(x) if a.mode == "vmap" else f(x)


bench_jax("pl_jax", a, circuit)
