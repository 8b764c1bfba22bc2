"""The arrays and peers of grid.reduce on the CPU: NumPy, its OpenBLAS, and OpenCV."""

from functools import partial

import cv2
import ml_dtypes
import numpy as np
from threadpoolctl import threadpool_limits

from ..library import Array, Op, Reals
from ..machine import Contender, Peers
from .grid import Cell

OPENCV_TYPES = ("u8", "i8", "u16", "i16", "i32", "f32", "f64")
# What cv2.reduce adds each type up in.
OPENCV_SUMS = {"u8": cv2.CV_32S, "u16": cv2.CV_64F, "i16": cv2.CV_64F, "f32": -1, "f64": -1}


def repeated(period: Reals, kind: str, count: int) -> Array:
    return np.resize(period.astype(getattr(ml_dtypes, kind, kind)), count)


def as_reals(array: Array) -> Reals:
    return np.asarray(array, np.float64)


def by_numpy(cell: Cell, array: Array) -> Peers:
    function = getattr(np, cell.op.name.lower())
    peers: Peers = {"NumPy": partial(function, array, axis=cell.axis)}
    if cell.type in ("f16", "bf16"):
        peers = {"NumPy in f32": lambda: function(array.astype(np.float32), axis=cell.axis)}
    if cell.op == Op.SUM and cell.type in ("f32", "f64"):
        rows = array if len(array) > 1 else array.reshape(-1, 1024)
        ones = np.ones(rows.shape[cell.axis], array.dtype)
        product = partial(np.matmul, *((rows, ones) if cell.axis else (ones, rows)))
        peers["OpenBLAS"] = product if rows is array else lambda: product().sum(keepdims=True)
    return peers


def by_opencv(cell: Cell, array: Array) -> Peers:
    if cell.type not in OPENCV_TYPES:
        return {}
    if cell.axes == "all":
        image = array.reshape(-1, 4096)
        whole: dict[Op, Contender] = {
            Op.SUM: lambda: cv2.sumElems(image)[0],
            Op.MAX: lambda: cv2.minMaxLoc(image)[1],
            Op.ARGMAX: lambda: np.dot(cv2.minMaxLoc(image)[3], (1, 4096)),
            Op.VAR: lambda: np.square(cv2.meanStdDev(image)[1]),
        }
        return {"OpenCV": lambda: np.array([whole[cell.op]()])}
    if cell.op == Op.ARGMAX:
        return {"OpenCV": partial(cv2.reduceArgMax, array, cell.axis)}
    if cell.op == Op.VAR or cell.type not in OPENCV_SUMS:
        return {}
    if cell.op == Op.MAX:
        return {"OpenCV": partial(cv2.reduce, array, cell.axis, cv2.REDUCE_MAX)}
    depth = OPENCV_SUMS[cell.type]
    return {"OpenCV": partial(cv2.reduce, array, cell.axis, cv2.REDUCE_SUM, dtype=depth)}


def peers(cell: Cell, array: Array) -> Peers:
    cv2.setNumThreads(1)
    threadpool_limits(1, "blas")
    return by_numpy(cell, array) | by_opencv(cell, array)
