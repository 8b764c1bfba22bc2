"""torch.compile of one step, which for a small field is replayed from a CUDA graph."""

from functools import partial

import torch
from torch.nn.functional import pad

from ..library import Array
from ..machine import Peers
from ..stencil.cuda import compiled
from .rows import neighbours, step_of, steps_of

GRAPH_STEPS = 500


def laplacian(a: Array) -> Array:
    return neighbours(pad(a, (1, 1) * a.ndim)) - 2 * a.ndim * a


def step_peers(row: str, inputs: list[Array]) -> Peers:
    name = row.removeprefix("steps.")
    torch.compiler.reset()
    step = compiled(partial(step_of(name), laplacian))

    def after(steps: int, *fields: Array) -> Array:
        for _ in range(steps):
            fields = step(*fields)
        return fields[0]

    if name != "small":
        return {"torch.compile": partial(after, steps_of(name), *inputs[:2])}
    field, graph = inputs[0].clone(), torch.cuda.CUDAGraph()
    after(2, field)
    with torch.cuda.graph(graph):
        field.copy_(after(GRAPH_STEPS, field))

    def replayed() -> Array:
        field.copy_(inputs[0])
        for _ in range(steps_of(name) // GRAPH_STEPS):
            graph.replay()
        return field

    return {"torch.compile in a graph": replayed}
