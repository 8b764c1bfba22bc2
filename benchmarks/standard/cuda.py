"""The peers of the library's rows on the GPU."""

from functools import partial

import cupy
import torch
from cupyx.scipy import ndimage
from torch.nn.functional import avg_pool2d

from ..library import Array
from ..machine import Contender, Machine, NativePeers, Peers
from ..stencil.cuda import compiled
from . import rows
from .halide_app import local_laplacian


@compiled
def tensor_of(image: Array, gains: Array, offsets: Array) -> Array:
    return (image * gains - offsets).permute(2, 0, 1).contiguous()


def box(a: Array) -> Array:
    radius = rows.GUIDED_RADIUS
    for axis, window in ((1, (2 * radius + 1, 1)), (2, (1, 2 * radius + 1))):
        ends = (a.narrow(axis, start, radius).flip(axis) for start in (0, -radius))
        a = avg_pool2d(torch.cat([next(ends), a, next(ends)], axis), window, 1)
    return a


@compiled
def guided(image: Array) -> Array:
    a = image.float()
    mean, squares = box(torch.stack([a, a * a]))
    rest = rows.EPSILON / (squares - mean * mean + rows.EPSILON)
    slope, offset = box(torch.stack([1 - rest, rest * mean]))
    return (slope * a + offset).round().byte()


def tensors(image: Array) -> Contender:
    mean, deviation = (torch.tensor(each, device="cuda") for each in (rows.MEAN, rows.DEVIATION))
    return partial(tensor_of, image, 1 / (255 * deviation), mean / deviation)


def resize(npp: NativePeers, image: Array, is_linear: bool) -> Contender:
    size = rows.two_thirds(image)
    out = image.new_zeros((*size, 3))
    return npp.bind("npp_resize", out, image, out, *image.shape[:2], *size, int(is_linear))


def colours(npp: NativePeers, luma: Array, chroma: Array) -> Contender:
    out = luma.new_zeros((*luma.shape, 3))
    return npp.bind("npp_from_nv12", out, luma, chroma, out, *luma.shape)


def library_peers(machine: Machine, npp: NativePeers, row: str, inputs: list[Array]) -> Peers:
    image = inputs[0]
    out = torch.zeros_like(image)
    match name := row.removeprefix("library."):
        case "resize_linear" | "resize_lanczos":
            return {"NPP": resize(npp, image, name == "resize_linear")}
        case "warp_affine":
            matrix = inputs[1].cpu().numpy()[::-1, [1, 0, 2]].copy()
            return {"NPP": npp.bind("npp_warp", out, image, out, *image.shape[:2], matrix)}
        case "nv12_to_rgb":
            return {"NPP": colours(npp, *inputs)}
        case "to_tensor":
            return {"torch.compile": tensors(image)}
        case "fused":
            first = colours(npp, *inputs)
            second = resize(npp, first(), is_linear=True)
            third = tensors(second())
            return {"NPP and torch.compile": lambda: [first(), second(), third()][-1]}
        case "guided":
            return {"torch.compile": partial(guided, image)}
        case "canny":
            return {
                "NPP": npp.bind("npp_canny", out, image, out, *image.shape, rows.LOW, rows.HIGH)
            }
        case "label":
            edges, diagonals = cupy.asarray(image), [[1] * 3] * 3
            return {"CuPy": lambda: ndimage.label(edges, diagonals)[0]}
        case "local_laplacian":
            return local_laplacian(machine, image)
        case _:
            return {}
