"""The peers of grid.filter on the GPU."""

import ctypes
from ctypes import Structure, byref, c_int, c_size_t, c_uint, c_void_p
from functools import cache, partial

import cupy
import numpy as np
import torch
from cupyx.scipy import ndimage

from ..library import Array
from ..machine import Contender, Peers, bound
from .cells import Cell
from .vendor import SUFFIXES, Pair, pointer, rows_of

REPLICATE = 2


class StreamContext(Structure):
    _fields_ = (
        ("stream", c_void_p),
        ("device", c_int),
        ("multiprocessors", c_int),
        ("threads_per_multiprocessor", c_int),
        ("threads_per_block", c_int),
        ("shared_bytes", c_size_t),
        ("major", c_int),
        ("minor", c_int),
        ("flags", c_uint),
        ("reserved", c_int),
    )


@cache
def npp() -> tuple[ctypes.CDLL, StreamContext]:
    card = cupy.cuda.runtime.getDeviceProperties(0)
    names = "multiProcessorCount maxThreadsPerMultiProcessor maxThreadsPerBlock sharedMemPerBlock"
    limits = (card[name] for name in [*names.split(), "major", "minor"])
    return ctypes.CDLL("libnppif.so.13"), StreamContext(None, 0, *limits)


@cache
def morphology() -> ctypes.CDLL:
    return ctypes.CDLL("libnppim.so.13")


def npp_peers(cell: Cell, image: Array, out: Array) -> Peers:
    library, context = npp()
    size, side, half = Pair(image.shape[1], len(image)), cell.side, cell.side // 2
    ending = f"_{SUFFIXES[cell.type]}{'16s' * (out.dtype != image.dtype)}_C{cell.channels}R_Ctx"
    # The functions that take weights of f32.
    floats = "" if cell.type == "f32" else "32f"

    def one(name: str, source: Array, target: Array, *own: object) -> Contender | None:
        owner, prefix = (morphology(), "nppi") if name == "ErodeBorder" else (library, "nppiFilter")
        function = getattr(owner, f"{prefix}{name}{ending}", None)
        words = [pointer(value) if isinstance(value, torch.Tensor) else value for value in own]
        places = [*rows_of(source), size, Pair(), *rows_of(target), size]
        arguments = [*places, *words, REPLICATE, context]
        return function and bound(function, arguments, target, source, *own)

    def two(names: tuple[str, str], row: list[object], column: list[object]) -> Contender | None:
        between = torch.empty_like(image)
        first, second = one(names[0], image, between, *row), one(names[1], between, out, *column)
        return first and second and (lambda: (first(), second())[1])

    square = [Pair(side, side), Pair(half, half)]
    lines = [Pair(side, 1), Pair(half, 0)], [Pair(1, side), Pair(0, half)]
    found: dict[str, Contender | None] = {}
    if cell.op in ("gaussian", "box"):
        line = torch.from_numpy(cell.line().astype(np.float32)).cuda()
        names = (f"RowBorder{floats}", f"ColumnBorder{floats}")
        found["NPP in two passes"] = two(names, [line, side, half], [line, side, half])
        if cell.op == "gaussian":
            found["NPP"] = one("GaussAdvancedBorder", image, out, side, line)
        else:
            found["NPP"] = one("BoxBorder", image, out, *square)
    elif cell.op == "erode":
        found["NPP"] = one("MinBorder", image, out, *square)
        found["NPP in two passes"] = two(("MinBorder",) * 2, [*lines[0]], [*lines[1]])
    elif cell.op == "erode_disk":
        mask = torch.from_numpy(cell.weights().astype(np.uint8)).cuda()
        found["NPP"] = one("ErodeBorder", image, out, mask, *square)
    elif cell.op != "median":
        # Flipped, since NPP convolves.
        weights = torch.from_numpy(np.flip(cell.weights()).copy()).cuda()
        found["NPP"] = one(f"Border{floats}", image, out, weights, *square)
    elif query := getattr(library, f"nppiFilterMedianBorderGetBufferSize{ending}", None):
        # NPP counts its scratch in 32 bits, and writes past it where that overflows.
        needed, corner = c_uint(), Pair(64, 64)
        query(corner, square[0], byref(needed), REPLICATE, context)
        if needed.value * size.x * size.y < 2**31 * corner.x * corner.y:
            query(size, square[0], byref(needed), REPLICATE, context)
            buffer = torch.empty(needed.value + 1, dtype=torch.uint8, device="cuda")
            found["NPP"] = one("MedianBorder", image, out, *square, buffer)
    return {name: peer for name, peer in found.items() if peer}


def through_f32(cell: Cell, image: Array, out: Array) -> Peers:
    source, target = (torch.empty_like(image, dtype=torch.float32) for _ in range(2))

    def converted(peer: Contender) -> Array:
        source.copy_(image)
        peer()
        return out.copy_(target)

    wide = peers(Cell(cell.op, cell.size, "f32", cell.form), source, target)
    return {f"{name} in f32": partial(converted, peer) for name, peer in wide.items()}


def peers(cell: Cell, image: Array, out: Array) -> Peers:
    if cell.type == "f16":
        return through_f32(cell, image, out)
    arrays = map(cupy.asarray, (image, out, cell.weights()))
    by_cupy: Peers = {"CuPy": partial(cell.by_ndimage, ndimage, *arrays)}
    has_npp = cell.axes == 2 and (out.dtype == image.dtype or cell.type == "u8")
    return by_cupy | (npp_peers(cell, image, out) if has_npp else {})
