"""The stencil's peers on the CPU."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from scipy import ndimage

from ..ipp import ipp
from ..library import Array
from ..machine import Contender, Machine, NativePeers, Peers
from . import rows
from .loops import loop_peers


def stencil_peers(machine: Machine, native: NativePeers, row: str, image: Array) -> Peers:
    def output() -> Array:
        return machine.place(np.zeros_like(image))

    def opencv(function: Array, *arguments: object) -> Array:
        return partial(function, image, *arguments, dst=output(), borderType=cv2.BORDER_REPLICATE)

    def intel(name: str, *arguments: Array | int) -> Contender:
        return ipp(machine, name, image, output(), *arguments)

    def scipy(function: Callable[..., Array], argument: object) -> Contender:
        return partial(function, image, argument, output=output(), mode="nearest")

    def weighted(weights: Array) -> Peers:
        floats = weights.astype(np.float32)
        return {
            "OpenCV": opencv(cv2.filter2D, -1, floats),
            "IPP": intel("ipp_weights", floats, len(floats)),
            "SciPy": scipy(ndimage.correlate, floats),
        }

    def blur(line: Array, sigma: float) -> Peers:
        """With no sigma, GaussianBlur's small kernels are the binomial ones."""
        return {
            "OpenCV": opencv(cv2.GaussianBlur, (len(line), len(line)), sigma),
            "OpenCV sepFilter2D": opencv(cv2.sepFilter2D, -1, line, line),
        }

    def binomial(line: Array) -> Peers:
        bits = len(line) - 1
        whole = (line * 2**bits).astype(np.int16)
        return blur(line, 0) | {"IPP": intel("ipp_separable_bytes", whole, len(line), bits)}

    match row:
        case "stencil.cross_f32":
            return weighted(rows.LAPLACE4) | loop_peers(machine, image, rows.LAPLACE4)
        case "stencil.binomial5_u8" | "stencil.binomial5_rgb8":
            return binomial(rows.BINOMIAL5)
        case "stencil.dense7_f32":
            return weighted(rows.DENSE7)
        case "stencil.gaussian4_f32":
            line = rows.GAUSSIAN.astype(np.float32)
            return blur(line, rows.SIGMA) | {
                "IPP": intel("ipp_gaussian", len(line), rows.SIGMA),
                "IPP separable": intel("ipp_separable_floats", line, len(line)),
                "SciPy": scipy(ndimage.gaussian_filter, rows.SIGMA),
            }
        case "stencil.median3_u8":
            return {
                "OpenCV": partial(cv2.medianBlur, image, 3, output()),
                "IPP": intel("ipp_median", 3),
                "SciPy": scipy(ndimage.median_filter, 3),
            }
        case "stencil.dilate15_u8":
            return {
                "OpenCV": opencv(cv2.dilate, np.ones((rows.DILATE_SIDE,) * 2, np.uint8)),
                "IPP": intel("ipp_maximum", rows.DILATE_SIDE),
                "SciPy": scipy(ndimage.maximum_filter, rows.DILATE_SIDE),
            }
        case "stencil.laplace3d_f32":
            out = output()
            arguments = [image, out, len(image), image.shape[1], machine.threads]
            loop = {"OpenMP loop": native.bind("laplace3d_loop", out, *arguments)}
            return loop | loop_peers(machine, image, rows.LAPLACE3D)
        case _:
            return binomial(np.array([1, 2, 1], np.float32) / 4)
