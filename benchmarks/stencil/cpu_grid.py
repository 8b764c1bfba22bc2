"""The peers of grid.filter on the CPU."""

from functools import partial

import cv2
import numpy as np
from scipy import ndimage

from ..library import Array
from ..machine import Contender, Peers
from .cells import Cell
from .ipp_grid import ipp_peers

DEPTHS = {"int16": cv2.CV_16S, "float32": cv2.CV_32F, "float64": cv2.CV_64F}


def opencv_peers(cell: Cell, image: Array, out: Array) -> Peers:
    def call(function: Array, *arguments: object) -> Contender:
        return partial(function, image, *arguments, dst=out, borderType=cv2.BORDER_REPLICATE)

    square = (cell.side, cell.side)
    match cell.op:
        case "gaussian":
            line = cell.line()
            return {
                "OpenCV": call(cv2.GaussianBlur, square, cell.size),
                "OpenCV sepFilter2D": call(cv2.sepFilter2D, -1, line, line),
            }
        case "box":
            return {"OpenCV": call(cv2.blur, square)}
        case "erode":
            return {"OpenCV": call(cv2.erode, np.ones(square, np.uint8))}
        case "erode_disk":
            return {"OpenCV": call(cv2.erode, cell.weights().astype(np.uint8))}
        case "dense":
            return {"OpenCV": call(cv2.filter2D, -1, cell.weights())}
        case "sobel_x":
            return {"OpenCV": call(cv2.Sobel, DEPTHS[str(out.dtype)], 1, 0)}
    serves = cell.type == "u8" or (cell.size <= 5 and cell.type != "f64")
    return {"OpenCV": partial(cv2.medianBlur, image, cell.size, out)} if serves else {}


def through_f32(cell: Cell, image: Array, out: Array) -> Peers:
    """None of them filters f16, and OpenCV's arithmetic converts it fastest."""
    source, target = (np.zeros(image.shape, np.float32) for _ in range(2))

    def converted(peer: Contender) -> Array:
        cv2.multiply(image, 1.0, source, dtype=cv2.CV_32F)
        peer()
        return cv2.multiply(target, 1.0, out, dtype=cv2.CV_16F)

    wide = peers(Cell(cell.op, cell.size, "f32", cell.form), source, target)
    return {name: partial(converted, peer) for name, peer in wide.items()}


def peers(cell: Cell, image: Array, out: Array) -> Peers:
    cv2.setNumThreads(1)
    if cell.type == "f16":
        return through_f32(cell, image, out)
    scipy: Peers = {"SciPy": partial(cell.by_ndimage, ndimage, image, out, cell.weights())}
    if cell.axes != 2:
        return scipy
    return opencv_peers(cell, image, out) | ipp_peers(cell, image, out) | scipy
