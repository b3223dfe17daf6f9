"""From angles to fused gates, and from a gate's torque back to the slope of each angle in it."""

import numpy as np

from qohort.engine.kernels.jit import inline, kernel
from qohort.engine.kernels.lanes import Pack, add_to, clear, cos_sin, load, splat
from qohort.engine.kernels.layout import Record
from qohort.engine.kernels.quaternions import Quaternion, conjugate, load_rotor, multiply, store_rotor

Torque = tuple[Pack, Pack, Pack]


@kernel
def make_rotors(turns: np.ndarray, tape: np.ndarray, rotors: np.ndarray) -> None:
    for turn in turns:
        cos, sin = cos_sin(load(tape, turn.source) * (0.5 * turn.scale) + 0.5 * turn.offset)
        store_rotor(rotors, turn.rotor, (cos, sin * turn.x, sin * turn.y, sin * turn.z))


@inline
def fuse(product: Record, factors: np.ndarray, rotors: np.ndarray) -> Quaternion:
    fused = load_rotor(rotors, factors[product.first])
    for at in range(product.first + 1, product.end):
        fused = multiply(load_rotor(rotors, factors[at]), fused)
    return fused


@inline
def share_torque(product: Record, torque: Torque, factors: np.ndarray, rotors: np.ndarray, torques: np.ndarray) -> None:
    """Each factor feels the torque on the product, turned back through the factors after it."""
    x, y, z = torque
    for at in range(product.end - 1, product.first_learning - 1, -1):
        index = factors[at]
        add_to(torques, 3 * index, x)
        add_to(torques, 3 * index + 1, y)
        add_to(torques, 3 * index + 2, z)
        if at > product.first_learning:
            rotor = load_rotor(rotors, index)
            _, x, y, z = multiply(multiply(conjugate(rotor), (splat(0.0), x, y, z)), rotor)


@inline
def take_torque(torques: np.ndarray, index: int) -> Torque:
    """The torque gathered on a rotor, which then starts again from zero."""
    torque = load(torques, 3 * index), load(torques, 3 * index + 1), load(torques, 3 * index + 2)
    clear(torques, 3 * index, 3 * index + 3)
    return torque


@kernel
def gather_slopes(turns: np.ndarray, torques: np.ndarray, slopes: np.ndarray) -> None:
    for turn in turns:
        x, y, z = take_torque(torques, turn.rotor)
        add_to(slopes, turn.source, (x * turn.x + y * turn.y + z * turn.z) * turn.scale)
