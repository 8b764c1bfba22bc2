"""The workloads. Every border is 0, which is what the peers' ghost cells hold."""

from collections.abc import Callable
from ctypes import byref, sizeof
from functools import partial

import numpy as np

from ..library import Array, Library, Reals, StencilOptions, view
from ..plan.formula import formula
from ..workload import Row, Sizes, Workload, uniform

STEPS, VOLUME_STEPS, SMALL_STEPS = 64, 32, 10_000
SMALL_SIDE = 128
RATE = 0.125
# Of Gray and Scott's model: how fast each field spreads, the feed, and the kill.
SPREAD_U, SPREAD_V, FEED, KILL = 0.16, 0.08, 0.035, 0.065
CONSTANT_BORDER = 1
PLANE = "(a[y - 1, x] + a[y + 1, x] + a[y, x - 1] + a[y, x + 1] - 4 * a[y, x])"
VOLUME = """(a[z - 1, y, x] + a[z + 1, y, x] + a[z, y - 1, x] + a[z, y + 1, x]
  + a[z, y, x - 1] + a[z, y, x + 1] - 6 * a[z, y, x])"""
HEAT = """input start[{axes}]: {kind}
border constant(0)
iterate {steps} from a = start {{
  after[{axes}] = a[{axes}] + {rate} * {laplacian}
  next a = after
}}
output end = a
"""
GRAY_SCOTT = f"""input u0[y, x]: f32
input v0[y, x]: f32
border constant(0)
def laplacian(a, y, x) = {PLANE}
iterate {STEPS} from u = u0, v = v0 {{
  meets[y, x] = u[y, x] * v[y, x] * v[y, x]
  u1[y, x] = u[y, x] + {SPREAD_U} * laplacian(u, y, x) - meets[y, x] + {FEED} * (1 - u[y, x])
  v1[y, x] = v[y, x] + {SPREAD_V} * laplacian(v, y, x) + meets[y, x] - {FEED + KILL} * v[y, x]
  next u = u1, v = v1
}}
output u_end = u
output v_end = v
"""

Step = Callable[..., tuple[Array, ...]]


def steps_of(name: str) -> int:
    return {"heat3d_f32": VOLUME_STEPS, "small": SMALL_STEPS}.get(name, STEPS)


def neighbours(framed: Array) -> Array:
    """The sum of each cell's nearest, in a field that has a frame of one cell."""
    inside = [slice(1, -1)] * framed.ndim
    total: Array = 0
    for axis in range(framed.ndim):
        for side in (slice(None, -2), slice(2, None)):
            total = total + framed[(*inside[:axis], side, *inside[axis + 1 :])]
    return total


# These take NumPy's arrays, PyTorch's, or the peers' symbols.
def heat_step(laplacian: Callable[[Array], Array], a: Array) -> tuple[Array, ...]:
    return (a + RATE * laplacian(a),)


def gray_scott_step(laplacian: Callable[[Array], Array], u: Array, v: Array) -> tuple[Array, ...]:
    meets = u * v * v
    return (
        u + SPREAD_U * laplacian(u) - meets + FEED * (1 - u),
        v + SPREAD_V * laplacian(v) + meets - (FEED + KILL) * v,
    )


def step_of(name: str) -> Step:
    return gray_scott_step if name == "gray_scott" else heat_step


def expected(name: str, starts: list[Array]) -> dict[int, Reals]:
    """The first rows and the last, in f64, from as many more as the steps reach."""
    steps, rows = steps_of(name), 2

    def after(part: slice) -> Reals:
        fields = tuple(start[part].astype(np.float64) for start in starts)
        for _ in range(steps):
            fields = step_of(name)(lambda a: neighbours(np.pad(a, 1)) - 2 * a.ndim * a, *fields)
        return np.asarray(fields[0])

    return {
        0: after(slice(steps + rows))[:rows],
        len(starts[0]) - rows: after(slice(-steps - rows, None))[-rows:],
    }


def heat(name: str, sizes: Sizes, _build: Library) -> Workload:
    odd = sizes.image_side % 2
    shape = {
        "heat3d_f32": (sizes.volume_side if sizes.on_gpu else sizes.cube_side,) * 3,
        "small": (SMALL_SIDE + odd,) * 2,
    }.get(name, (sizes.image_side,) * 2)
    is_wide, is_plane = name == "heat_f64", len(shape) == 2
    start = uniform(1, *shape).astype(np.float64 if is_wide else np.float32)
    text = HEAT.format(
        axes="y, x" if is_plane else "z, y, x",
        kind="f64" if is_wide else "f32",
        steps=steps_of(name),
        rate=RATE,
        laplacian=PLANE if is_plane else VOLUME,
    )
    return formula(text, [start], start, expected(name, [start]), 1e-12 if is_wide else 2e-5)


def weights(name: str, sizes: Sizes, _build: Library) -> Workload:
    start = uniform(1, sizes.image_side, sizes.image_side)
    window = np.array([[0, RATE, 0], [RATE, 1 - 4 * RATE, RATE], [0, RATE, 0]], np.float32)
    options = StencilOptions(sizeof(StencilOptions), CONSTANT_BORDER, divisor=1, steps=STEPS)
    options.anchor[:2] = (1, 1)

    def arguments(placed: list[Array], out: Array) -> list[object]:
        return [byref(view(placed[0])), byref(view(window)), byref(view(out)), byref(options)]

    bands = expected(name, [start])
    return Workload([start], start.shape, "float32", bands, 2e-5, "stencil", arguments)


def gray_scott(name: str, sizes: Sizes, _build: Library) -> Workload:
    shape = (sizes.image_side,) * 2
    u, v = 1 - uniform(1, *shape) / 2, uniform(2, *shape) / 4
    return formula(GRAY_SCOTT, [u, v, np.zeros_like(v)], u, expected(name, [u, v]), 1e-4)


STEP_ROWS = [
    Row(f"steps.{name}", partial(make, name), {"cpu": (cpu, 0), "cuda": (cuda, 0)}, is_long=True)
    for name, make, cpu, cuda in (
        ("heat_f32", heat, 1.8, 5),
        ("heat_f64", heat, 1.5, 4),
        ("weights_f32", weights, 1.5, 4),
        ("heat3d_f32", heat, 1.3, 2),
        ("gray_scott", gray_scott, 1.3, 3),
        ("small", heat, 1.5, 2),
    )
]
