"""Threads that train one network together. Each runs the whole loop on its own copy of the weights.

A batch is cut into chunks by its size alone, and every thread adds up all the chunks' results in the same
order. So the copies stay equal, and the result does not depend on the number of threads.
"""

import os
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from qohort.engine.kernels.jit import inline
from qohort.engine.kernels.lanes import intrinsic

_let_others_run = types.ExternalFunction("SwitchToThread" if os.name == "nt" else "sched_yield", types.int32())


class Team(NamedTuple):
    rank: int
    meetings: np.ndarray
    """For each thread, how many meetings it has come to. Each count starts a cache line of its own."""
    results: np.ndarray
    """(2, chunks, loss + right + gradient). Meetings take turns, so no one writes where another still reads."""


@intrinsic
def _publish(_: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> ir.Value:
        builder.store_atomic(args[1], context.make_array(row)(context, builder, args[0]).data, "release", 8)
        return context.get_dummy_value()

    return types.none(row, types.int64), emit


@intrinsic
def _observe(_: Any, row: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list[ir.Value]) -> ir.Value:
        return builder.load_atomic(context.make_array(row)(context, builder, args[0]).data, "acquire", 8)

    return types.int64(row), emit


@inline
def whose_turn(team: Team) -> int:
    """Which half of `results` the next meeting is about."""
    return team.meetings[team.rank, 0] & 1


@inline
def meet(team: Team) -> None:
    """Returns once every thread has written its chunks. A sleeping lock would cost more than a whole step."""
    count = team.meetings[team.rank, 0] + 1
    _publish(team.meetings[team.rank], count)
    for rank in range(len(team.meetings)):
        while _observe(team.meetings[rank]) < count:
            _let_others_run()
