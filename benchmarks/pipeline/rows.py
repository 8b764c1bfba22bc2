"""The pipelines' workloads: examples/pipelines/, with their default params and plans."""

from ctypes import byref
from dataclasses import replace

import numpy as np

from ..library import Array, Library, Reals, view
from ..stencil import rows as stencil_rows
from ..stencil.rows import floats, random_bytes, sampled
from ..workload import Row, Sizes, Workload

LEVEL = 200
SIGMAS = 3
AMOUNT = 1.5
HARRIS_K = 0.04
REGIONS_A_SIDE = 16
SMOOTH, DIFFERENCE, BINOMIAL = (1, 2, 1), (-1, 0, 1), (1, 4, 6, 4, 1)


def separable(image: Array, down: tuple[int, ...], across: tuple[int, ...], border: Array) -> Array:
    """NumPy's `reflect` is reflect101."""
    for axis, weights in enumerate((down, across)):
        margins = [(0, 0)] * image.ndim
        margins[axis] = (len(weights) // 2,) * 2
        padded = np.pad(image, margins, border).swapaxes(0, axis)
        terms = (w * padded[i : i + image.shape[axis]] for i, w in enumerate(weights))
        image = sum(terms, np.zeros((), image.dtype)).swapaxes(0, axis)
    return image


def workload(
    name: str, inputs: list[Array], output: Array, expected: dict[int, Reals], tolerance: float
) -> Workload:
    """`output` is a model of the result."""

    def arguments(placed: list[Array], out: Array) -> list[object]:
        result = out.reshape(()) if name == "edges" else out
        return [name.encode(), byref(view(placed[0])), byref(view(placed[-1])), byref(view(result))]

    return Workload(inputs, output.shape, str(output.dtype), expected, tolerance, "pipe", arguments)


def colour_bytes(sizes: Sizes) -> Array:
    return random_bytes(sizes.image_side, sizes.image_side, 3)


def edges(sizes: Sizes, _build: Library) -> Workload:
    photo = colour_bytes(sizes)
    grey = np.rint(photo @ np.array([77, 150, 29], np.float32) / 256).astype(np.int16)
    gx, gy = (
        separable(grey, SMOOTH, DIFFERENCE, "edge"),
        separable(grey, DIFFERENCE, SMOOTH, "edge"),
    )
    strong: Array = np.array([np.count_nonzero(abs(gx) + abs(gy) > LEVEL)])
    # OpenCV's grey has slightly other weights.
    return replace(
        workload("edges", [photo], strong, {0: strong}, 0), peer_rounding=strong[0] / 200
    )


def spots(sizes: Sizes, _build: Library) -> Workload:
    side = sizes.image_side
    frame = np.random.default_rng(1).poisson(1000, (side, side)).astype(np.uint16)
    bands = (np.arange(side) * REGIONS_A_SIDE // side).astype(np.uint8)
    region = bands[:, None] * np.uint8(REGIONS_A_SIDE) + bands
    local = separable(frame.astype(np.int32), (1,) * 7, (1,) * 7, "reflect") / 49
    counts: Array = np.bincount(region[frame > local + SIGMAS * np.sqrt(local)], minlength=256)
    # f32 decides otherwise for about one pixel in fifty million.
    return workload("spots", [frame, region], counts, {0: counts}, 2)


def unsharp(sizes: Sizes, _build: Library) -> Workload:
    def reference(rows: Array) -> Array:
        blurred = np.rint(separable(rows.astype(float), BINOMIAL, BINOMIAL, "reflect") / 256)
        return np.clip(rows + AMOUNT * (rows - blurred), 0, 255)

    photo = colour_bytes(sizes)
    # OpenCV rounds the blur's halves up.
    return replace(
        workload("unsharp", [photo], photo, sampled(photo, 2, reference), 0), peer_rounding=2
    )


def harris(sizes: Sizes, _build: Library) -> Workload:
    def reference(rows: Array) -> Array:
        gx = separable(rows.astype(float), SMOOTH, DIFFERENCE, "reflect") / 12
        gy = separable(rows.astype(float), DIFFERENCE, SMOOTH, "reflect") / 12
        xx, yy, xy = (
            separable(p, (1, 1, 1), (1, 1, 1), "reflect") for p in (gx * gx, gy * gy, gx * gy)
        )
        return xx * yy - xy * xy - HARRIS_K * (xx + yy) ** 2

    grey = floats(sizes)
    return workload("harris", [grey], grey, sampled(grey, 2, reference), 1e-6)


def cross(sizes: Sizes, build: Library) -> Workload:
    built_in = stencil_rows.cross(sizes, build)
    own = workload(
        "cross", built_in.inputs, built_in.inputs[0], built_in.expected, built_in.tolerance
    )
    return replace(own, built_in=built_in)


PIPE_ROWS = [
    Row("pipe.edges", edges, {"cpu": (4, 0), "cuda": (6, 0.75)}),
    Row("pipe.spots", spots, {"cpu": (4, 0), "cuda": (7, 0)}),
    Row("pipe.unsharp", unsharp, {"cpu": (3, 0), "cuda": (5.5, 0)}),
    Row("pipe.harris", harris, {"cpu": (4, 0), "cuda": (4.5, 0.75)}),
    Row("pipe.cross", cross, {"cpu": (0.95, 0), "cuda": (0.95, 0)}),
]
