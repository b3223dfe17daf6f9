"""Shared command line, seeded inputs and timer. Weights have shape (chain, L, n, 3)."""

import argparse
import json
import time

import numpy as np


def parse(modes=("default",), dtypes=("f64", "f32")):
    p = argparse.ArgumentParser()
    for name in ("n", "L", "batch"):
        p.add_argument(name, type=int)
    p.add_argument("--chain", type=int, default=1)
    p.add_argument("--dtype", choices=dtypes, default="f64")
    p.add_argument("--mode", choices=modes, default=modes[0])
    p.add_argument("--chunk", type=int, default=0, help="JAX peers: accumulate over chunks of this many rows")
    p.add_argument("--seconds", type=float, default=0.5, help="least time spent on steady-state calls")
    return p.parse_args()


def inputs(a):
    rng = np.random.default_rng(0)
    real = np.float64 if a.dtype == "f64" else np.float32
    x = rng.uniform(0, np.pi, (a.batch, a.n))
    y = rng.integers(0, 2, a.batch)
    w = rng.uniform(0, 2 * np.pi, (a.chain, a.L, a.n, 3))
    return x.astype(real), y, w.astype(real)


def ring(n, layer):
    return [(i, (i + layer % (n - 1) + 1) % n) for i in range(n)]


def margin_loss(d, y):
    """Two-class cross-entropy from d = <Z0> - <Z1>, and dloss/dd: one observable is enough."""
    s = 2.0 * y - 1
    return np.logaddexp(0, s * d).mean(), s / (1 + np.exp(-s * d)) / len(y)


def bench(peer, a, step):
    """Time step() -> (loss, grad), print one JSON line."""

    def timed():
        t = time.perf_counter()
        loss, grad = step()
        out = float(loss), np.asarray(grad)  # waits for asynchronous backends
        return time.perf_counter() - t, out

    first, (loss, grad) = timed()
    times = []
    while sum(times) < a.seconds or (len(times) < 5 and sum(times) < 2.5):
        times.append(timed()[0])
    cell = f"{a.n}-{a.L}-{a.batch}-{a.chain}"
    mode = a.mode + (f"+chunk{a.chunk}" if a.chunk else "")
    print(
        json.dumps(
            {
                "peer": peer,
                "mode": mode,
                "dtype": a.dtype,
                "cell": cell,
                "first_s": round(first, 3),
                "ms": round(1e3 * float(np.median(times)), 4),
                "min_ms": round(1e3 * min(times), 4),
                "reps": len(times),
                "loss": loss,
                "grad_norm": float(np.linalg.norm(grad)),
            }
        )
    )
