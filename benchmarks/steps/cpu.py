"""Devito, pystencils and Numba.

The first two keep their fields in frames of ghost cells, and go on from where the last call ended.
So only their first call, which is the one that is checked, starts from the inputs, and none pays
for a copy.
"""

import devito
import numba
import numpy as np
import pystencils

from ..library import Array
from ..machine import Contender, Machine, Peers
from ..stencil.loops import compiled
from .rows import RATE, SMALL_STEPS, step_of, steps_of


def by_devito(machine: Machine, name: str, starts: list[Array]) -> Contender:
    """With OpenMP, its advanced optimisations, and the blocks that its autotuner finds."""
    devito.configuration["log-level"] = "ERROR"
    grid = devito.Grid(starts[0].shape, dtype=starts[0].dtype.type)
    fields = [devito.TimeFunction(name=f"f{n}", grid=grid) for n in range(len(starts))]

    def laplacian(a: Array) -> Array:
        around = (a.subs(d, d + side * d.spacing) for d in grid.dimensions for side in (-1, 1))
        return sum(around) - 2 * grid.dim * a

    nexts = step_of(name)(laplacian, *fields)
    equations = [devito.Eq(a.forward, after) for a, after in zip(fields, nexts, strict=True)]
    operator = devito.Operator(equations, language="openmp", opt="advanced")
    given = {"time_M": steps_of(name) - 1, "nthreads": machine.threads}
    tuned = operator.arguments(autotune=("aggressive", "preemptive"), **given)
    given |= {key: value for key, value in tuned.items() if key.endswith("_blk0_size")}
    for field, start in zip(fields, starts, strict=True):
        field.data[0] = start

    def call() -> Array:
        operator.apply(**given)
        return np.asarray(fields[0].data[0])

    return call


def by_pystencils(machine: Machine, name: str, starts: list[Array]) -> Contender:
    """For fields of known size, with OpenMP."""
    rank, inside = starts[0].ndim, (slice(1, -1),) * starts[0].ndim
    sides = [[machine.place(np.pad(start, 1)) for start in starts] for _ in range(2)]
    names = [f"{side}{n}" for side in "ab" for n in range(len(starts))]
    turns = [dict(zip(names, a + b, strict=True)) for a, b in (sides, sides[::-1])]
    fields = pystencils.fields(", ".join(names), **turns[0])

    def laplacian(a: Array) -> Array:
        return (
            sum(a.neighbor(axis, side) for axis in range(rank) for side in (-1, 1)) - 2 * rank * a
        )

    nexts = step_of(name)(laplacian, *(field.center for field in fields[: len(starts)]))
    step = [
        pystencils.Assignment(b.center, after)
        for b, after in zip(fields[len(starts) :], nexts, strict=True)
    ]
    config = pystencils.CreateKernelConfig(default_dtype=str(starts[0].dtype), ghost_layers=1)
    config.cpu.openmp.enable = True
    config.cpu.openmp.num_threads = machine.threads
    kernel = pystencils.create_kernel(step, config).compile()

    def call() -> Array:
        for taken in range(steps_of(name)):
            kernel(**turns[taken % 2])
        return sides[0][0][inside]

    return call


def small_heat(start: Array, out: Array) -> None:
    """Threads would take longer to meet than a step does."""
    rows, columns = start.shape
    a = np.zeros((rows + 2, columns + 2), np.float32)
    b = a.copy()
    a[1:-1, 1:-1] = start
    for _ in range(SMALL_STEPS):
        for y in range(rows):
            above, own, below, result = a[y], a[y + 1], a[y + 2], b[y + 1]
            for x in range(columns):
                x1, x2 = numba.uint64(x + 1), numba.uint64(x + 2)
                around = above[x1] + below[x1] + own[x] + own[x2]
                result[x1] = own[x1] + np.float32(RATE) * (around - np.float32(4) * own[x1])
        a, b = b, a
    out[:] = a[1:-1, 1:-1]


def step_peers(machine: Machine, row: str, inputs: list[Array]) -> Peers:
    name = row.removeprefix("steps.")
    if name == "small":
        function, out = compiled(small_heat, False), np.zeros_like(inputs[0])

        def call() -> Array:
            function(inputs[0], out)
            return out

        return {"Numba": call}
    return {
        "Devito": by_devito(machine, name, inputs[:2]),
        "pystencils": by_pystencils(machine, name, inputs[:2]),
    }
