"""PennyLane default.qubit + torch backprop, broadcast over the batch. The reference answer."""

import pennylane as qml
import torch
from common import bench, inputs, parse

a = parse(dtypes=("f64",))  # default.qubit keeps a complex128 state under torch
torch.set_num_threads(1)
x, y, w = map(torch.tensor, inputs(a))
w.requires_grad_()


@qml.qnode(qml.device("default.qubit", wires=a.n), interface="torch", diff_method="backprop")
def circuit(x, w, outputs):
    for depth in range(a.L):
        qml.AngleEmbedding(x, range(a.n), rotation="Y")
        qml.StronglyEntanglingLayers(w[depth : depth + 1], range(a.n), ranges=[depth % (a.n - 1) + 1])
    return [qml.expval(qml.Z(i)) for i in range(outputs)]


def step():
    z = x
    for k in range(a.chain):
        z = torch.stack(circuit(z, w[k], 2 if k == a.chain - 1 else a.n), -1)
    loss = torch.nn.functional.cross_entropy(z, y)
    return loss.item(), torch.autograd.grad(loss, w)[0]


bench("pl_torch", a, step)
