"""How much of one core's floating-point peak a training step uses, at 6 qubits, 10 layers and 512 rows."""

import numpy as np
from numba import njit
from timing import median_seconds

from qohort import MultiVQCClassifier
from qohort.engine.fusion import fuse
from qohort.engine.kernels.lanes import LANES, splat, total

ROUNDS, ROWS, EPOCHS = 20_000_000, 512, 300
FLOPS_FOR_A_PAIR = 28 + 2 * 28 + 24  # the gate; undoing it on two states; three overlaps


@njit
def multiply_adds(factor: float) -> float:
    """Twelve independent chains, which keep every multiply-add unit busy."""
    a, b, c, d, e, f = splat(1.0), splat(2.0), splat(3.0), splat(4.0), splat(5.0), splat(6.0)
    g, h, i, j, k, m = splat(7.0), splat(8.0), splat(9.0), splat(10.0), splat(11.0), splat(12.0)
    x = splat(factor)
    for _ in range(ROUNDS):
        a, b, c, d, e, f = a * x + x, b * x + x, c * x + x, d * x + x, e * x + x, f * x + x
        g, h, i, j, k, m = g * x + x, h * x + x, i * x + x, j * x + x, k * x + x, m * x + x
    return total(a + b + c + d + e + f + g + h + i + j + k + m)


if __name__ == "__main__":
    multiply_adds(0.5)
    peak = ROUNDS * 12 * 2 * LANES / median_seconds(lambda: multiply_adds(0.5))

    rng = np.random.default_rng(0)
    X, y = rng.uniform(size=(ROWS, 6)), rng.integers(2, size=ROWS)
    model = MultiVQCClassifier(1, 6, 10, projection=None, early_stopping=False, batch_size=None, max_epochs=EPOCHS)
    pairs = sum(run.size // 2 for run in fuse(model.fit(X, y).circuits_[0])[0])
    reached = FLOPS_FOR_A_PAIR * pairs * ROWS * EPOCHS / median_seconds(lambda: model.fit(X, y))
    print(f"Peak {peak / 1e9:.0f} GFLOP/s; gates alone, over the whole fit, {reached / 1e9:.0f}: {reached / peak:.0%}")
