"""The arrays and peers of grid.reduce on the GPU: PyTorch, and CuPy with CUB."""

from functools import partial

import cupy
import numpy as np
import torch

from ..library import Array, Op, Reals
from ..machine import Peers
from .grid import Cell

# PyTorch only stores and converts these.
STORED_TYPES = ("u16", "u32", "u64")


def repeated(period: Reals, kind: str, count: int) -> Array:
    once = torch.from_numpy(period).to(getattr(torch, kind))
    copies = -(-count // len(once))
    return once.view(torch.uint8).cuda().repeat(copies).view(once.dtype)[:count]


def as_reals(array: Array) -> Reals:
    host = array.cpu().double() if isinstance(array, torch.Tensor) else array.get()
    return np.asarray(host, np.float64)


def peers(cell: Cell, array: Array) -> Peers:
    found: Peers = {}
    # Both have a faster way for a whole array.
    axis = None if cell.axes == "all" else cell.axis
    if cell.type != "bf16":
        found["CuPy"] = partial(getattr(cupy, cell.op.name.lower()), cupy.asarray(array), axis=axis)
    if cell.type in STORED_TYPES and cell.op != Op.VAR:
        return found
    if cell.op != Op.VAR:
        function = {Op.SUM: torch.sum, Op.MAX: torch.amax, Op.ARGMAX: torch.argmax}[cell.op]
        found["torch"] = (
            partial(function, array) if axis is None else partial(function, array, axis)
        )
    elif cell.is_float:
        found["torch"] = partial(torch.var, array, axis, correction=0)
    else:
        found["torch in f32"] = lambda: torch.var(array.float(), axis, correction=0)
    return found
