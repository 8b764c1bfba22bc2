"""The stencil's peers on the CPU."""

from functools import partial

import cv2
import numpy as np

from . import stencil_rows as rows
from .library import Array
from .machine import Machine, NativePeers, Peers


def stencil_peers(machine: Machine, native: NativePeers, row: str, image: Array) -> Peers:
    def output() -> Array:
        return machine.place(np.zeros_like(image))

    def opencv(function: Array, *arguments: object) -> Array:
        return partial(function, image, *arguments, dst=output(), borderType=cv2.BORDER_REPLICATE)

    def blur(line: Array, sigma: float) -> Peers:
        """With no sigma, GaussianBlur's small kernels are the binomial ones."""
        return {
            "OpenCV": opencv(cv2.GaussianBlur, (len(line), len(line)), sigma),
            "OpenCV sepFilter2D": opencv(cv2.sepFilter2D, -1, line, line),
        }

    match row:
        case "stencil.cross_f32":
            return {"OpenCV": opencv(cv2.filter2D, -1, rows.LAPLACE4.astype(np.float32))}
        case "stencil.binomial5_u8" | "stencil.binomial5_rgb8":
            return blur(rows.BINOMIAL5, 0)
        case "stencil.dense7_f32":
            return {"OpenCV": opencv(cv2.filter2D, -1, rows.DENSE7)}
        case "stencil.gaussian4_f32":
            return blur(rows.GAUSSIAN.astype(np.float32), rows.SIGMA)
        case "stencil.median3_u8":
            return {"OpenCV": partial(cv2.medianBlur, image, 3, output())}
        case "stencil.dilate15_u8":
            return {"OpenCV": opencv(cv2.dilate, np.ones((rows.DILATE_SIDE,) * 2, np.uint8))}
        case "stencil.laplace3d_f32":
            out = output()
            arguments = [image, out, len(image), image.shape[1], machine.threads]
            return {"OpenMP loop": native.bind("laplace3d_loop", out, *arguments)}
        case _:
            return blur(np.array([1, 2, 1], np.float32) / 4, 0)
