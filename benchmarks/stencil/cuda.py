"""The stencil's peers on the GPU."""

from collections.abc import Callable
from functools import partial

import cupy
import numpy as np
import torch
from cupyx.scipy import ndimage

from ..library import Array
from ..machine import Contender, Machine, NativePeers, Peers
from . import rows

compiled = partial(torch.compile, dynamic=False, mode="max-autotune-no-cudagraphs")


@compiled
def torch_cross(image: Array) -> Array:
    padded = torch.nn.functional.pad(image[None], (2, 2, 2, 2), mode="replicate")[0]
    lines, columns = padded[2:-2], padded[:, 2:-2]
    near = lines[:, 1:-3] + lines[:, 3:-1] + columns[1:-3] + columns[3:-1]
    far = lines[:, :-4] + lines[:, 4:] + columns[:-4] + columns[4:]
    return (16 * near - far - 60 * image) * (1 / 12)


def shifted(array: Array, axis: int, offset: int) -> Array:
    """Continued by its edge. The compiler makes this arithmetic on indices."""
    extent = array.shape[axis]
    indices = (torch.arange(extent, device=array.device) + offset).clamp(0, extent - 1)
    return array.index_select(axis, indices)


@compiled
def torch_binomial5(image: Array) -> Array:
    def along(array: Array, axis: int) -> Array:
        far, near = (shifted(array, axis, -d).short() + shifted(array, axis, d) for d in (2, 1))
        return far + 4 * near + 6 * array.short()

    return ((along(along(image, 0), 1).int() + 128) >> 8).byte()


@compiled
def torch_laplace3d(volume: Array) -> Array:
    padded = torch.nn.functional.pad(volume[None], (1,) * 6, mode="replicate")[0]
    along_z = padded[:-2, 1:-1, 1:-1] + padded[2:, 1:-1, 1:-1]
    along_y = padded[1:-1, :-2, 1:-1] + padded[1:-1, 2:, 1:-1]
    along_x = padded[1:-1, 1:-1, :-2] + padded[1:-1, 1:-1, 2:]
    return along_z + along_y + along_x - 6 * volume


def stencil_peers(machine: Machine, native: NativePeers, row: str, image: Array) -> Peers:
    def npp(function: str, *arguments: Array | int) -> Contender:
        out = torch.zeros_like(image)
        return native.bind(f"npp_{function}", out, image, out, len(image), *arguments)

    def weights(values: Array, kind: str = "float32") -> Array:
        """Flipped, since NPP convolves."""
        return machine.place(np.flip(values).astype(kind))

    def with_cupy(function: Callable[..., object], argument: object) -> Contender:
        out = torch.zeros_like(image)
        call = partial(function, cupy.asarray(image), argument, output=cupy.asarray(out))
        return lambda: (call(mode="nearest"), out)[1]

    def correlate(values: Array) -> Contender:
        return with_cupy(ndimage.correlate, cupy.asarray(values.astype(np.float32)))

    match row:
        case "stencil.cross_f32":
            return {
                "NPP": npp("filter_f32", weights(rows.LAPLACE4), 5),
                "torch.compile": partial(torch_cross, image),
                "CuPy": correlate(rows.LAPLACE4),
            }
        case "stencil.binomial5_u8" | "stencil.binomial5_rgb8":
            channels = image[0, 0].numel()
            square = np.outer(rows.BINOMIAL5, rows.BINOMIAL5) * 256
            peers: Peers = {
                "NPP": npp("filter_u8", channels, weights(square, "int32"), 5, 256),
                "NPP Gauss": npp("gauss_u8", channels, weights(rows.BINOMIAL5), 5),
                "torch.compile": partial(torch_binomial5, image),
            }
            if channels == 1 and len(image) % 2 == 0:
                del peers["NPP Gauss"]  # NPP 13's result there is up to 88 from the right one
            return peers
        case "stencil.dense7_f32":
            return {
                "NPP": npp("filter_f32", weights(rows.DENSE7), 7),
                "CuPy": correlate(rows.DENSE7),
            }
        case "stencil.gaussian4_f32":
            line = [weights(rows.GAUSSIAN), len(rows.GAUSSIAN)]
            return {
                "NPP": npp("separable_f32", *line),
                "NPP Gauss": npp("gauss_f32", *line),
                "CuPy": with_cupy(ndimage.gaussian_filter, rows.SIGMA),
            }
        case "stencil.median3_u8":
            return {"NPP": npp("median_u8", 3), "CuPy": with_cupy(ndimage.median_filter, 3)}
        case "stencil.dilate15_u8":
            return {
                "NPP": npp("max_u8", rows.DILATE_SIDE),
                "NPP in two passes": npp("separable_max_u8", rows.DILATE_SIDE),
                "CuPy": with_cupy(ndimage.maximum_filter, rows.DILATE_SIDE),
            }
        case "stencil.laplace3d_f32":
            return {
                "torch.compile": partial(torch_laplace3d, image),
                "CuPy": correlate(rows.LAPLACE3D),
            }
        case _:
            # NPP's own 3x3 Gaussian has other weights.
            square = np.outer([1, 2, 1], [1, 2, 1])
            return {"NPP": npp("filter_u8", 1, weights(square, "int32"), 3, 16)}
