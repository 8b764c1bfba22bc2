"""The stencil's workloads. Every border is the edge."""

from collections.abc import Callable
from ctypes import byref, c_double
from dataclasses import replace
from enum import IntEnum

import numpy as np

from ..library import Array, Library, Reals, on_every_core, view
from ..workload import Row, Sizes, Workload, uniform

BANDS = 8
BAND_ELEMENTS = 1 << 17


class Filter(IntEnum):
    BINOMIAL = 1
    LAPLACE4 = 2
    BOX = 3
    GAUSSIAN = 4
    SOBEL_X = 5
    MEDIAN = 10
    ERODE = 11
    DILATE = 12


LAPLACE4 = np.zeros((5, 5))
LAPLACE4[2, :] += np.array([-1, 16, -30, 16, -1]) / 12
LAPLACE4[:, 2] += np.array([-1, 16, -30, 16, -1]) / 12
LAPLACE3D = np.zeros((3, 3, 3), np.float32)
LAPLACE3D[:, 1, 1] = LAPLACE3D[1, :, 1] = LAPLACE3D[1, 1, :] = 1
LAPLACE3D[1, 1, 1] = -6
DENSE7 = (uniform(7, 7, 7) - np.float32(0.25)) / np.float32(12)
BINOMIAL5 = np.array([1, 4, 6, 4, 1], np.float32) / 16
SIGMA = 4
GAUSSIAN = np.exp(-0.5 * (np.arange(-4 * SIGMA, 4 * SIGMA + 1) / SIGMA) ** 2)
GAUSSIAN /= GAUSSIAN.sum()
DILATE_SIDE = 15


def random_bytes(*shape: int) -> Array:
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


def sampled(image: Array, halo: int, reference: Callable[[Array], Reals]) -> dict[int, Reals]:
    """The reference on bands of rows from the first to the last: all of them would take minutes."""
    rows = min(max(BAND_ELEMENTS // image[0].size, 1), len(image))
    tops = sorted({(len(image) - rows) * band // (BANDS - 1) for band in range(BANDS)})

    def band(top: int) -> Reals:
        first = max(top - halo, 0)
        exact = reference(image[first : top + rows + halo])[top - first :][:rows]
        return np.rint(exact) if image.dtype == np.uint8 else exact

    return dict(zip(tops, on_every_core(band, tops), strict=True))


def workload(
    image: Array,
    expected: dict[int, Reals],
    window: Array | tuple[Filter, float],
    calls_a_sample: int = 1,
) -> Workload:
    named = isinstance(window, tuple)
    given = [int(window[0]), c_double(window[1])] if named else [byref(view(window))]
    return Workload(
        inputs=[image],
        output_shape=image.shape,
        output_type=str(image.dtype),
        expected=expected,
        tolerance=0 if image.dtype == np.uint8 else 1e-5,
        function="filter" if named else "stencil",
        arguments=lambda inputs, out: [byref(view(inputs[0])), *given, byref(view(out)), None],
        # OpenCV rounds halves up, and NPP truncates.
        peer_rounding=1 if named and window[0] == Filter.BINOMIAL else 0,
        calls_a_sample=calls_a_sample,
    )


def filtered(build: Library, image: Array, kind: Filter, size: int, calls: int = 1) -> Workload:
    def reference(rows: Array) -> Reals:
        return build.reference("filter", [rows, np.array([kind, size])], rows.shape)

    halo = 4 * size if kind == Filter.GAUSSIAN else size // 2
    return workload(image, sampled(image, halo, reference), (kind, size), calls)


def weighted(build: Library, image: Array, weights: Array) -> Workload:
    def reference(rows: Array) -> Reals:
        return build.reference("stencil", [rows, weights], rows.shape)

    return workload(image, sampled(image, len(weights) // 2, reference), weights)


def floats(sizes: Sizes) -> Array:
    return uniform(1, sizes.image_side, sizes.image_side)


def grey_bytes(sizes: Sizes) -> Array:
    return random_bytes(sizes.grey_bytes_side, sizes.grey_bytes_side)


def cross(sizes: Sizes, build: Library) -> Workload:
    return filtered(build, floats(sizes), Filter.LAPLACE4, 5)


def binomial5_grey(sizes: Sizes, build: Library) -> Workload:
    return filtered(build, grey_bytes(sizes), Filter.BINOMIAL, 5)


def binomial5_rgb(sizes: Sizes, build: Library) -> Workload:
    return filtered(build, random_bytes(sizes.image_side, sizes.image_side, 3), Filter.BINOMIAL, 5)


def dense7(sizes: Sizes, build: Library) -> Workload:
    image = floats(sizes)
    return replace(weighted(build, image, DENSE7), multiply_adds=image.size * DENSE7.size)


def gaussian4(sizes: Sizes, build: Library) -> Workload:
    def reference(rows: Array) -> Reals:
        columns = build.reference("stencil", [rows, GAUSSIAN[:, None]], rows.shape)
        return build.reference("stencil", [columns, GAUSSIAN], rows.shape)

    image = floats(sizes)
    work = workload(image, sampled(image, 4 * SIGMA, reference), (Filter.GAUSSIAN, SIGMA))
    return replace(work, multiply_adds=image.size * 2 * len(GAUSSIAN))


def median3(sizes: Sizes, build: Library) -> Workload:
    return filtered(build, grey_bytes(sizes), Filter.MEDIAN, 3)


def dilate15(sizes: Sizes, build: Library) -> Workload:
    return filtered(build, grey_bytes(sizes), Filter.DILATE, DILATE_SIDE)


def laplace3d(sizes: Sizes, build: Library) -> Workload:
    volume = uniform(1, sizes.volume_depth, sizes.volume_side, sizes.volume_side)
    return weighted(build, volume, LAPLACE3D)


def small(sizes: Sizes, build: Library) -> Workload:
    image = random_bytes(sizes.small_side, sizes.small_side)
    return filtered(build, image, Filter.BINOMIAL, 3, calls=200)


STENCIL_ROWS = [
    Row("stencil.cross_f32", cross, {"cpu": (1.5, 0.8), "cuda": (1.3, 0.9)}),
    Row("stencil.binomial5_u8", binomial5_grey, {"cpu": (2, 0), "cuda": (3.5, 0.75)}),
    Row("stencil.binomial5_rgb8", binomial5_rgb, {"cpu": (2, 0), "cuda": (3, 0.7)}),
    Row("stencil.dense7_f32", dense7, {"cpu": (1.5, 0), "cuda": (4.5, 0)}),
    Row("stencil.gaussian4_f32", gaussian4, {"cpu": (1.5, 0), "cuda": (6, 0)}),
    Row("stencil.median3_u8", median3, {"cpu": (1.5, 0), "cuda": (5, 0.6)}),
    Row("stencil.dilate15_u8", dilate15, {"cpu": (2, 0), "cuda": (10, 0.35)}),
    Row("stencil.laplace3d_f32", laplace3d, {"cpu": (1, 0.7), "cuda": (1.1, 0.85)}),
    Row("stencil.small_u8", small, {"cpu": (1, 0), "cuda": (0.9, 0)}),
]
