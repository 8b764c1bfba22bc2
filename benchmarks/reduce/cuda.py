"""The reductions' peers on the GPU."""

from functools import partial

import numpy as np
import torch

from ..library import Array, Op
from ..machine import Contender, NativePeers, Peers
from ..stencil.cuda import compiled

# cudnnReduceTensorOp_t.
CUDNN_OPS = {
    Op.SUM: 0,
    Op.PROD: 1,
    Op.MIN: 2,
    Op.MAX: 3,
    Op.ABSMAX: 4,
    Op.MEAN: 5,
    Op.NORM1: 6,
    Op.NORM2: 7,
    Op.PROD_NONZERO: 8,
}


def cudnn_reduce(
    native: NativePeers,
    op: Op,
    tensor: Array,
    out: Array,
    *,
    indices: Array | None = None,
    factors: tuple[float, float] = (1, 0),
    propagate_nan: bool = True,
) -> Contender:
    """Both have the axes N, C, H and W, with any strides. `factors` are alpha and beta."""
    layouts = np.array([[array.shape, array.stride()] for array in (tensor, out)], np.int32)
    arguments = [CUDNN_OPS[op], int(propagate_nan), layouts, np.array(factors, np.float32)]
    return native.bind(
        "cudnn_reduce", out, *arguments, tensor, out, 0 if indices is None else indices
    )


@compiled
def torch_sum(images: Array, axis: int) -> Array:
    return images.sum(dim=axis)


@compiled
def torch_per_channel_mean(images: Array) -> Array:
    return images.mean(dim=(0, 1, 2))


@compiled
def torch_grey(images: Array) -> Array:
    red, green, blue = images.unbind(dim=3)
    return ((red.short() + green + blue + 1) // 3).byte()


def channel_sum(native: NativePeers, images: Array, axis: int) -> Peers:
    logical = images.movedim(axis, 1)
    cudnn, out = (images.new_zeros(logical[:, :1].shape) for _ in range(2))
    return {
        "cuDNN": cudnn_reduce(native, Op.SUM, logical, cudnn),
        "torch": partial(torch.sum, images, dim=axis, out=out[:, 0]),
        "torch.compile": partial(torch_sum, images, axis),
    }


def per_channel_mean(native: NativePeers, images: Array) -> Peers:
    cudnn, out = images.new_zeros(1, 3, 1, 1), images.new_zeros(3)
    return {
        "cuDNN": cudnn_reduce(native, Op.MEAN, images.movedim(3, 1), cudnn),
        "torch": partial(torch.mean, images, dim=(0, 1, 2), out=out),
        "torch.compile": partial(torch_per_channel_mean, images),
    }


def grey(npp: NativePeers, images: Array) -> Peers:
    mean, luma = (images.new_zeros(images.shape[:3]) for _ in range(2))
    side = images.shape[1]
    return {
        "NPP ColorToGray": npp.bind("npp_channel_mean_u8", mean, images, mean, side),
        "NPP RGBToGray": npp.bind("npp_luma_u8", luma, images, luma, side),
        "torch.compile": partial(torch_grey, images),
    }


def reduce_peers(native: NativePeers, row: str, images: Array) -> Peers:
    if row == "reduce.per_channel_f32":
        return per_channel_mean(native, images)
    return channel_sum(native, images, 1 if row == "reduce.nchw64_f32" else 3)
