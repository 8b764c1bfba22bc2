"""The peers of the planner's rows on the GPU."""

from collections.abc import Callable
from functools import partial
from itertools import product

import cupy
import numpy as np
import torch
from cupyx.scipy import ndimage, signal
from torch.nn.functional import avg_pool2d, conv2d, pad

from ..library import Array
from ..machine import Machine, NativePeers, Peers
from ..stencil.cuda import compiled
from . import applications, rows
from .spellings import SPELLINGS


def padded(image: Array, sides: tuple[int, ...], mode: str) -> Array:
    return pad(image[None], sides, mode=mode)[0]


@compiled
def gamma(photo: Array) -> Array:
    return (255 * (photo / 255) ** (1 / 2.2)).round().byte()


@compiled
def softmax(scores: Array) -> Array:
    return scores.softmax(1)


@compiled
def stereo(left: Array, right: Array) -> Array:
    height, width = left.shape
    candidates = torch.arange(rows.DISPARITIES, device=left.device)[:, None]
    columns = (torch.arange(width, device=left.device) - candidates).clamp(min=0)
    differences = (left.short() - right[:, columns].transpose(0, 1)).abs()
    framed = pad(differences, (rows.BLOCK_SIDE // 2,) * 4, mode="replicate")
    down: Array = sum(framed[:, j : j + height] for j in range(rows.BLOCK_SIDE))
    costs: Array = sum(down[:, :, i : i + width] for i in range(rows.BLOCK_SIDE))
    return costs.argmin(0).byte()


@compiled
def nl_means(image: Array) -> Array:
    g = image.float()
    height, width = g.shape
    framed = padded(g, (rows.SEARCH_SIDE // 2,) * 4, "reflect")
    offsets = product(range(rows.SEARCH_SIDE), repeat=2)
    others = torch.stack([framed[j : j + height, i : i + width] for j, i in offsets])
    squares = pad((g - others) ** 2, (rows.PATCH_SIDE // 2,) * 4, mode="reflect")
    distances = avg_pool2d(avg_pool2d(squares, (rows.PATCH_SIDE, 1), 1), (1, rows.PATCH_SIDE), 1)
    weights = (distances / -(rows.STRENGTH**2)).exp()
    return ((weights * others).sum(0) / weights.sum(0)).round().byte()


@compiled
def acoustic(u: Array, p: Array, c2: Array) -> Array:
    framed = pad(u, (4,) * 6)
    side = len(u)
    laplacian = sum(
        w * (framed[k : k + side, 4:-4, 4:-4] + framed[4:-4, k : k + side, 4:-4])
        + w * framed[4:-4, 4:-4, k : k + side]
        for k, w in enumerate(rows.ORDER8)
    )
    return 2 * u - p + c2 * laplacian


@compiled
def lattice(f: Array, solid: Array) -> Array:
    g = [f[q].roll((rows.CY[q], rows.CX[q]), (0, 1)) for q in range(9)]
    rho = sum(g)
    ux, uy = (sum(c[q] * g[q] for q in range(9) if c[q]) / rho for c in (rows.CX, rows.CY))

    def plane(q: int) -> Array:
        cu = 3 * (rows.CX[q] * ux + rows.CY[q] * uy)
        equilibrium = rows.SHARES[q] * rho * (1 + cu + cu * cu / 2 - 1.5 * (ux * ux + uy * uy))
        return torch.where(
            solid != 0, g[rows.OPPOSITE[q]], g[q] + rows.OMEGA * (equilibrium - g[q])
        )

    return torch.stack([plane(q) for q in range(9)])


@cupy.fuse()  # type: ignore[untyped-decorator]
def above_mean(g: Array, m: Array) -> Array:
    return (g > cupy.rint(m) - rows.ADAPTIVE_OFFSET) * cupy.uint8(255)


@cupy.fuse()  # type: ignore[untyped-decorator]
def above_sauvola(g: Array, m: Array, q: Array) -> Array:
    deviation = cupy.sqrt(cupy.maximum(q - m * m, 0))
    return (g > m * (1 + rows.SAUVOLA_K * (deviation / 127.5 - 1))) * cupy.uint8(255)


def by_cupy(name: str, g: Array) -> Array:
    if name == "tophat":
        return ndimage.white_tophat(g, footprint=DISK, mode="nearest")
    mode = "nearest" if name == "adaptive" else "mirror"
    mean = partial(ndimage.uniform_filter, size=rows.MEAN_SIDE, output=cupy.float32, mode=mode)
    if name == "adaptive":
        return above_mean(g, mean(g))
    return above_sauvola(g, mean(g), mean(cupy.square(g, dtype=cupy.uint16)))


DISK = cupy.asarray(rows.disk(rows.DISK_RADIUS))


def by_npp(npp: NativePeers, name: str, inputs: list[Array]) -> Callable[[], Array]:
    image = inputs[0]
    height, width = image.shape[:2]
    out = result = torch.zeros_like(image)
    own: list[Array | int] = []
    if name == "integral":
        out = image.new_zeros((height + 1, width + 1), dtype=torch.int32)
        result = out[1:, 1:]
    elif name == "bilateral":
        own = [rows.BILATERAL_RADIUS, rows.BILATERAL_RANGE, rows.BILATERAL_SPACE]
    elif name == "match":
        side = rows.TEMPLATE_SIDE
        out = result = image.new_zeros((height - side + 1, width - side + 1), dtype=torch.float32)
        own = [inputs[1], side]
    return npp.bind(f"npp_{name}", result, image, out, height, width, *own)


def plan_peers(npp: NativePeers, row: str, inputs: list[Array]) -> Peers:
    family, name = row.split(".")
    if family == "spelling":
        arrays = map(cupy.asarray, inputs)
        return {"CuPy": partial(SPELLINGS[name].by_arrays, cupy, ndimage, *arrays)}
    if name in ("adaptive", "sauvola", "tophat"):
        return {"CuPy": partial(by_cupy, name, cupy.asarray(inputs[0]))}
    if name in ("integral", "flip", "bilateral", "match"):
        return {"NPP": by_npp(npp, name, inputs)}
    if name == "depthwise":
        maps, weights = inputs
        torch.backends.cudnn.benchmark = True
        direct = partial(
            torch.cudnn_convolution, maps, weights[:, None], (1, 1), (1, 1), (1, 1), len(weights)
        )
        return {
            "cuDNN": partial(direct, benchmark=True, deterministic=False, allow_tf32=False),
            "PyTorch": partial(conv2d, maps, weights[:, None], padding=1, groups=len(weights)),
        }
    formulas = (gamma, softmax, stereo, nl_means, acoustic, lattice)
    form = next(each for each in formulas if each.__name__ == name)
    return {"torch.compile": partial(form, *inputs)}


def application_peers(
    machine: Machine, native: Callable[[], NativePeers], row: str, inputs: list[Array]
) -> Peers:
    arrays = list(map(cupy.asarray, inputs))
    image = arrays[0]
    if row == "language.recursive":
        taps = cupy.array([[1 - applications.DECAY, 0], [1, -applications.DECAY]], cupy.float32)
        smooth = partial(signal.lfilter, *taps)
        return {"CuPy": lambda: cupy.ascontiguousarray(smooth(smooth(image)[:, ::-1])[:, ::-1])}
    if row == "language.mean_by":
        return {"CuPy": partial(ndimage.mean, *arrays, cupy.arange(256))}
    if row == "language.labels":
        return {"CuPy": lambda: ndimage.label(image)[0]}
    points = machine.place(np.zeros((applications.POINTS, 2), np.int64))
    total = machine.place(np.zeros(1, np.int64))
    arguments = [inputs[0], *image.shape, applications.LEVEL, points, total]
    return {
        "CUB": native().bind("cub_where", points, *arguments),
        "CuPy": lambda: cupy.argwhere(image > applications.LEVEL),
    }
