"""The two star-shaped stencils, by the compilers that Python's users have for them."""

from collections.abc import Callable
from functools import cache

import numba
import numpy as np
import pystencils

from ..library import Array
from ..machine import Machine, Peers

NEAR, FAR, CENTRE = (np.float32(weight / 12) for weight in (16, -1, -60))


def cross(image: Array, out: Array) -> None:
    """The ends of a row are apart, so that the loop between them is vectorised."""
    height, width = image.shape
    for y in numba.prange(height):
        at = np.int64(y)
        row, result = image[at], out[at]
        up, down = image[max(at - 1, 0)], image[min(at + 1, height - 1)]
        top, bottom = image[max(at - 2, 0)], image[min(at + 2, height - 1)]
        for x in range(width - 4):
            near = up[x + 2] + down[x + 2] + row[x + 1] + row[x + 3]
            far = top[x + 2] + bottom[x + 2] + row[x] + row[x + 4]
            result[x + 2] = NEAR * near + FAR * far + CENTRE * row[x + 2]
        for x in (0, 1, width - 2, width - 1):
            near = up[x] + down[x] + row[max(x - 1, 0)] + row[min(x + 1, width - 1)]
            far = top[x] + bottom[x] + row[max(x - 2, 0)] + row[min(x + 2, width - 1)]
            result[x] = NEAR * near + FAR * far + CENTRE * row[x]


def laplace3d(volume: Array, out: Array) -> None:
    depth, height, width = volume.shape
    six = np.float32(6)
    for plane in numba.prange(depth):
        z = np.int64(plane)
        for y in range(height):
            row, result = volume[z, y], out[z, y]
            front, back = volume[max(z - 1, 0), y], volume[min(z + 1, depth - 1), y]
            up, down = volume[z, max(y - 1, 0)], volume[z, min(y + 1, height - 1)]
            for x in range(width - 2):
                around = front[x + 1] + back[x + 1] + up[x + 1] + down[x + 1]
                result[x + 1] = around + row[x] + row[x + 2] - six * row[x + 1]
            for x in (0, width - 1):
                around = front[x] + back[x] + up[x] + down[x]
                result[x] = around + row[max(x - 1, 0)] + row[min(x + 1, width - 1)] - six * row[x]


@cache
def compiled(loop: Callable[..., None], is_parallel: bool) -> Callable[..., object]:
    function: Callable[..., object] = numba.njit(
        parallel=is_parallel, fastmath=True, error_model="numpy"
    )(loop)
    return function


def by_pystencils(machine: Machine, image: Array, weights: Array) -> Callable[[], Array]:
    """Its fields have ghost cells, which are filled beforehand and not timed."""
    halo = len(weights) // 2
    padded = machine.place(np.pad(image, halo, "edge"))
    out = machine.place(np.zeros_like(padded))
    source, target = pystencils.fields("source, target", source=padded, target=out)
    total = sum(
        float(weights[tap]) * source[tuple(int(index) - halo for index in tap)]
        for tap in zip(*np.nonzero(weights), strict=True)
    )
    config = pystencils.CreateKernelConfig(default_dtype="float32", ghost_layers=halo)
    config.cpu.openmp.enable = True
    config.cpu.openmp.num_threads = machine.threads
    kernel = pystencils.create_kernel(pystencils.Assignment(target.center, total), config).compile()
    interior = out[(slice(halo, -halo),) * image.ndim]

    def call() -> Array:
        kernel(source=padded, target=out)
        return interior

    return call


def loop_peers(machine: Machine, image: Array, weights: Array) -> Peers:
    numba.set_num_threads(machine.threads)
    loop = compiled(cross if image.ndim == 2 else laplace3d, machine.threads > 1)
    out = machine.place(np.zeros_like(image))

    def by_numba() -> Array:
        loop(image, out)
        return out

    return {"Numba": by_numba, "pystencils": by_pystencils(machine, image, weights)}
