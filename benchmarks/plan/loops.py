"""The planner's rows that no library has, by Numba and pystencils, as an expert writes them."""

from collections.abc import Callable

import numba
import numpy as np
import pystencils

from ..library import Array
from ..machine import Contender, Machine
from ..stencil.loops import compiled
from .rows import CX, CY, OMEGA, OPPOSITE, ORDER8, SHARES


def softmax(scores: Array, out: Array) -> None:
    for n in numba.prange(len(scores)):
        most = scores[n, 0]
        for k in range(1, 10):
            most = max(most, scores[n, k])
        total = np.float32(0)
        for k in range(10):
            out[n, k] = np.exp(scores[n, k] - most)
            total += out[n, k]
        for k in range(10):
            out[n, k] /= total


def depthwise(maps: Array, weights: Array, out: Array) -> None:
    """Each plane is copied into a frame of zeros, so that a row is one vectorised loop."""
    batch, channels, height, width = maps.shape
    for n in numba.prange(batch):
        framed = np.zeros((height + 2, width + 2), np.float32)
        for c in range(channels):
            for y in range(height):
                for x in range(width):
                    framed[y + 1, x + 1] = maps[n, c, y, x]
            w = weights[c].copy()
            for y in range(height):
                result = out[n, c, y]
                for x in range(width):
                    total = np.float32(0)
                    for j in range(3):
                        for i in range(3):
                            total += w[j, i] * framed[y + j, x + i]
                    result[x] = total


def lattice(f: Array, solid: Array, out: Array) -> None:
    """A row of each direction is streamed into a buffer, and then all collide in vectors."""
    _, height, width = f.shape
    for at in numba.prange(height):
        y = np.int64(at)
        g = np.empty((9, width))
        for q in range(9):
            row, own = f[q, (y - CY[q]) % height], g[q]
            middle = row[1 - CX[q] :]
            for x in range(width - 2):
                own[x + 1] = middle[x]
            own[0], own[-1] = row[-CX[q] % width], row[(-1 - CX[q]) % width]
        rho, ux, uy = np.empty(width), np.empty(width), np.empty(width)
        for x in range(width):
            east, west = g[1, x] + g[5, x] + g[8, x], g[3, x] + g[6, x] + g[7, x]
            rho[x] = east + west + g[0, x] + g[2, x] + g[4, x]
            ux[x] = (east - west) / rho[x]
            uy[x] = (g[2, x] + g[5, x] + g[6, x] - g[4, x] - g[7, x] - g[8, x]) / rho[x]
        for q in range(9):
            own, back, result, walls = g[q], g[OPPOSITE[q]], out[q, y], solid[y]
            cx, cy, share = CX[q], CY[q], SHARES[q]
            for x in range(width):
                cu = 3 * (cx * ux[x] + cy * uy[x])
                speed = ux[x] * ux[x] + uy[x] * uy[x]
                equilibrium = share * rho[x] * (1 + cu + cu * cu / 2 - 1.5 * speed)
                result[x] = back[x] if walls[x] else own[x] + OMEGA * (equilibrium - own[x])


def by_numba(machine: Machine, loop: Callable[..., None], inputs: list[Array]) -> Contender:
    numba.set_num_threads(machine.threads)
    function = compiled(loop, machine.threads > 1)
    out = machine.place(np.zeros_like(inputs[0]))

    def call() -> Array:
        function(*inputs, out)
        return out

    return call


def acoustic(machine: Machine, inputs: list[Array]) -> Contender:
    """pystencils' fields have ghost cells, which are filled beforehand and not timed."""
    padded = [machine.place(np.pad(field, 4)) for field in (*inputs, inputs[0])]
    arrays = dict(zip(("u", "p", "c2", "u1"), padded, strict=True))
    u, p, c2, u1 = pystencils.fields("u, p, c2, u1", **arrays)
    laplacian = 3 * ORDER8[4] * u.center + sum(
        ORDER8[4 + k] * sum(u[d, 0, 0] + u[0, d, 0] + u[0, 0, d] for d in (-k, k))
        for k in range(1, 5)
    )
    step = pystencils.Assignment(u1.center, 2 * u.center - p.center + c2.center * laplacian)
    config = pystencils.CreateKernelConfig(default_dtype="float32", ghost_layers=4)
    config.cpu.openmp.enable = True
    config.cpu.openmp.num_threads = machine.threads
    kernel = pystencils.create_kernel(step, config).compile()

    def call() -> Array:
        kernel(**arrays)
        return arrays["u1"][4:-4, 4:-4, 4:-4]

    return call
