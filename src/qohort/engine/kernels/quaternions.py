"""All the arithmetic of gates and their gradients is the quaternion product.

The *rotor* (w, x, y, z) is the gate w - i(xX + yY + zZ). A pair of amplitudes (w - iz, y - ix) is the
first column of that matrix, so applying a gate to the pair is a product too.
"""

import numpy as np

from qohort.engine.kernels.jit import inline
from qohort.engine.kernels.lanes import Pack, load, store

Quaternion = tuple[Pack, Pack, Pack, Pack]


@inline
def multiply(a: Quaternion, b: Quaternion) -> Quaternion:
    aw, ax, ay, az = a
    bw, bx, by, bz = b
    return (
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


@inline
def conjugate(a: Quaternion) -> Quaternion:
    w, x, y, z = a
    return w, -x, -y, -z


@inline
def load_pair(state: np.ndarray, zero: int, one: int) -> Quaternion:
    """Amplitude p is the two packs from 2p on: its real part and minus its imaginary part."""
    return load(state, 2 * zero), load(state, 2 * one + 1), load(state, 2 * one), load(state, 2 * zero + 1)


@inline
def store_pair(state: np.ndarray, zero: int, one: int, pair: Quaternion) -> None:
    w, x, y, z = pair
    store(state, 2 * zero, w)
    store(state, 2 * zero + 1, z)
    store(state, 2 * one, y)
    store(state, 2 * one + 1, x)


@inline
def load_rotor(rotors: np.ndarray, index: int) -> Quaternion:
    return load_pair(rotors, 2 * index, 2 * index + 1)


@inline
def store_rotor(rotors: np.ndarray, index: int, rotor: Quaternion) -> None:
    store_pair(rotors, 2 * index, 2 * index + 1, rotor)
