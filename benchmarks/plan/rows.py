"""The workloads of pipes/. Each is checked against NumPy, on bands of its rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from math import inf
from pathlib import Path

import numpy as np

from ..library import Array, Library, Reals
from ..pipeline.rows import separable
from ..stencil.rows import Filter, filtered, random_bytes
from ..workload import Row, Sizes, Workload, uniform
from .formula import formula

BANDS, BAND_ROWS = 3, 4
GAUSSIAN_SIGMA, GAUSSIAN_SIDE = 3, 25
MEAN_SIDE, ADAPTIVE_OFFSET, SAUVOLA_K = 51, 10, 0.2
DISK_RADIUS = 20
BILATERAL_RADIUS, BILATERAL_RANGE, BILATERAL_SPACE = 4, 25, 3
TEMPLATE_SIDE = 16
DISPARITIES, BLOCK_SIDE = 64, 9
SEARCH_SIDE, PATCH_SIDE, STRENGTH = 7, 7, 10
ORDER8 = (-1 / 560, 8 / 315, -1 / 5, 8 / 5, -205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560)
OMEGA = 1.2
CX, CY = (0, 1, 0, -1, 0, 1, -1, -1, 1), (0, 0, 1, 0, -1, 1, 1, -1, -1)
OPPOSITE = (0, 3, 4, 1, 2, 7, 8, 5, 6)
SHARES = (4 / 9, *[1 / 9] * 4, *[1 / 36] * 4)


def source(name: str) -> str:
    return (Path(__file__).parent / "pipes" / f"{name}.pipe").read_text()


def banded(
    arrays: list[Array], halo: int, reference: Callable[..., Array], rows: int = 0
) -> dict[int, Reals]:
    """The reference on the first, the middle and the last of so many rows."""
    last = (rows or len(arrays[0])) - BAND_ROWS
    bands = {}
    for top in (last * band // (BANDS - 1) for band in range(BANDS)):
        first = max(top - halo, 0)
        parts = (array[first : top + BAND_ROWS + halo].astype(float) for array in arrays)
        bands[top] = reference(*parts)[top - first :][:BAND_ROWS].astype(float)
    return bands


def disk(radius: int) -> Array:
    squares = np.arange(-radius, radius + 1) ** 2
    return squares[:, None] + squares <= radius**2


def shifts(image: Array, footprint: Array, border: Array) -> Iterator[tuple[int, Array]]:
    """The squared distance of each offset, and the image there."""
    radius = len(footprint) // 2
    padded = np.pad(image, radius, border)
    for j, i in np.argwhere(footprint):
        yield (j - radius) ** 2 + (i - radius) ** 2, padded[j:, i:][: len(image), : image.shape[1]]


def box(image: Array, side: int, border: str) -> Array:
    return separable(image, (1,) * side, (1,) * side, border)


def scene(sizes: Sizes, *channels: int) -> Array:
    """Waves under noise, since a filter that keeps edges would leave pure noise alone."""
    y, x = np.ogrid[: sizes.frame_rows, : sizes.frame_columns]
    waves = (108 + 100 * np.sin(x / 37) * np.cos(y / 23)).astype(np.uint8)
    noise = random_bytes(*waves.shape, *channels) // 8
    return waves.reshape(waves.shape + (1,) * len(channels)) + noise


def on_scene(name: str, image: Array, halo: int, reference: Callable[[Array], Array]) -> Workload:
    return formula(source(name), [image], image, banded([image], halo, reference), 0)


def small(sizes: Sizes, build: Library) -> Workload:
    image = random_bytes(sizes.small_side, sizes.small_side)
    built_in = filtered(build, image, Filter.BINOMIAL, 5, calls=200)
    own = formula(source("small"), [image], image, built_in.expected, 0)
    return replace(own, built_in=built_in, calls_a_sample=built_in.calls_a_sample)


def gaussian_by(name: str) -> Callable[[Sizes, Library], Workload]:
    def make(sizes: Sizes, build: Library) -> Workload:
        image = uniform(1, sizes.frame_rows, sizes.frame_columns)
        built_in = filtered(build, image, Filter.GAUSSIAN, GAUSSIAN_SIGMA)
        own = formula(source(name), [image], image, built_in.expected, built_in.tolerance)
        return replace(own, built_in=built_in if sizes.on_gpu else None)

    return make


def adaptive(sizes: Sizes, _build: Library) -> Workload:
    def reference(g: Array) -> Array:
        return 255 * (g > np.rint(box(g, MEAN_SIDE, "edge") / MEAN_SIDE**2) - ADAPTIVE_OFFSET)

    work = on_scene("adaptive", scene(sizes), MEAN_SIDE // 2, reference)
    return replace(work, odd_share=1e-3)


def sauvola(sizes: Sizes, _build: Library) -> Workload:
    def reference(g: Array) -> Array:
        m, q = (box(term, MEAN_SIDE, "reflect") / MEAN_SIDE**2 for term in (g, g * g))
        return 255 * (g > m * (1 + np.float32(SAUVOLA_K) * (np.sqrt(q - m * m) / 127.5 - 1)))

    return replace(on_scene("sauvola", scene(sizes), MEAN_SIDE // 2, reference), odd_share=1e-3)


def tophat(sizes: Sizes, _build: Library) -> Workload:
    def under_disk(pick: np.ufunc, image: Array) -> Array:
        result = image.copy()
        for _, shifted in shifts(image, disk(DISK_RADIUS), "edge"):
            pick(result, shifted, out=result)
        return result

    def reference(g: Array) -> Array:
        return g - under_disk(np.maximum, under_disk(np.minimum, g.astype(np.uint8)))

    return on_scene("tophat", scene(sizes), 2 * DISK_RADIUS, reference)


def integral(sizes: Sizes, _build: Library) -> Workload:
    # Dark enough that the peers' sums do not wrap.
    image = scene(sizes) // 4
    sums = image.cumsum(0, np.int32).cumsum(1, np.int32)
    return formula(source("integral"), [image], sums, banded([sums], 0, np.copy), 0)


def gamma(sizes: Sizes, _build: Library) -> Workload:
    work = on_scene("gamma", scene(sizes, 3), 0, lambda p: np.rint(255 * (p / 255) ** (1 / 2.2)))
    return replace(work, peer_rounding=1 if sizes.on_gpu else 0)


def flip(sizes: Sizes, _build: Library) -> Workload:
    return on_scene("flip", scene(sizes, 3), 0, lambda p: p[:, ::-1])


def bilateral(sizes: Sizes, _build: Library) -> Workload:
    def reference(g: Array) -> Array:
        total, weights = np.zeros_like(g), np.zeros_like(g)
        for squared, other in shifts(g, disk(BILATERAL_RADIUS), "reflect"):
            weight = np.exp(
                -(squared / BILATERAL_SPACE**2 + ((other - g) / BILATERAL_RANGE) ** 2) / 2
            )
            total, weights = total + weight * other, weights + weight
        return total / weights

    work = on_scene("bilateral", scene(sizes), BILATERAL_RADIUS, reference)
    # NPP's window is a square, and its border the edge.
    return replace(work, tolerance=0.501, peer_rounding=16 if sizes.on_gpu else 1)


def match(sizes: Sizes, _build: Library) -> Workload:
    image = scene(sizes)
    template = image[100:, 200:][:TEMPLATE_SIDE, :TEMPLATE_SIDE].copy()
    model = np.empty(np.subtract(image.shape, TEMPLATE_SIDE - 1), np.float32)

    def reference(g: Array) -> Array:
        windows = np.lib.stride_tricks.sliding_window_view(g, template.shape)
        return ((windows - template) ** 2).sum((2, 3))

    expected = banded([image], TEMPLATE_SIDE, reference, len(model))
    # OpenCV takes an FFT in f32, and NPP has only the normalised distance.
    rounding = inf if sizes.on_gpu else 64
    inputs = [image, template, np.zeros((), np.int64)]
    return formula(source("match"), inputs, model, expected, 0, rounding)


def stereo(sizes: Sizes, _build: Library) -> Workload:
    left = scene(sizes)
    right = np.roll(left, -DISPARITIES // 3, 1)

    def reference(first: Array, second: Array) -> Array:
        columns = np.arange(first.shape[1])
        costs = (abs(first - second[:, np.maximum(columns - d, 0)]) for d in range(DISPARITIES))
        return np.argmin([box(cost, BLOCK_SIDE, "edge") for cost in costs], 0)

    expected = banded([left, right], BLOCK_SIDE // 2, reference)
    # StereoBM matches gradients, counts in sixteenths, and leaves out the sides.
    return formula(source("stereo"), [left, right], left, expected, 0, 0 if sizes.on_gpu else inf)


def nl_means(sizes: Sizes, _build: Library) -> Workload:
    def reference(g: Array) -> Array:
        total, weights = np.zeros_like(g), np.zeros_like(g)
        for _, other in shifts(g, np.ones((SEARCH_SIDE,) * 2), "reflect"):
            distance = box((g - other) ** 2, PATCH_SIDE, "reflect") / PATCH_SIDE**2
            weight = np.exp(-distance / STRENGTH**2)
            total, weights = total + weight * other, weights + weight
        return total / weights

    work = on_scene("nl_means", scene(sizes), (SEARCH_SIDE + PATCH_SIDE) // 2, reference)
    # OpenCV tabulates its weights coarsely, drops the small ones, and mirrors the image alone.
    return replace(work, tolerance=0.501, peer_rounding=1 if sizes.on_gpu else 16)


def softmax(sizes: Sizes, _build: Library) -> Workload:
    def reference(a: Array) -> Array:
        return np.exp(a) / np.exp(a).sum(1, keepdims=True)

    scores = 8 * uniform(1, sizes.short_rows, 10)
    return formula(source("softmax"), [scores], scores, banded([scores], 0, reference), 1e-6)


def depthwise(sizes: Sizes, _build: Library) -> Workload:
    maps = uniform(1, sizes.feature_batch, 64, sizes.feature_side, sizes.feature_side)
    weights = uniform(2, 64, 3, 3)

    def reference(a: Array) -> Array:
        padded = np.pad(a, [(0, 0), (0, 0), (1, 1), (1, 1)])
        side = sizes.feature_side
        return sum(
            weights[:, j, i, None, None] * padded[..., j : j + side, i : i + side]
            for j, i in product(range(3), repeat=2)
        )

    return formula(source("depthwise"), [maps, weights], maps, banded([maps], 0, reference), 1e-5)


def acoustic(sizes: Sizes, _build: Library) -> Workload:
    def reference(u: Array, p: Array, c2: Array) -> Array:
        padded = np.pad(u, 4)
        taps = product(range(3), enumerate(ORDER8, -4))
        laplacian = sum(w * np.roll(padded, -k, axis)[4:-4, 4:-4, 4:-4] for axis, (k, w) in taps)
        return 2 * u - p + c2 * laplacian

    fields = [uniform(seed, *(sizes.cube_side,) * 3) for seed in range(3)]
    return formula(source("acoustic"), fields, fields[0], banded(fields, 4, reference), 1e-5)


def lattice(sizes: Sizes, _build: Library) -> Workload:
    side = sizes.lattice_side
    f = np.array(SHARES)[:, None, None] * (1 + uniform(1, 9, side, side) / 10)
    solid = (random_bytes(side, side) < 16).astype(np.uint8)
    g = [np.roll(f[q], (CY[q], CX[q]), (0, 1)) for q in range(9)]
    rho = sum(g)
    ux, uy = (sum(c * plane for c, plane in zip(along, g, strict=True)) / rho for along in (CX, CY))

    def plane(q: int) -> Array:
        cu = 3 * (CX[q] * ux + CY[q] * uy)
        equilibrium = SHARES[q] * rho * (1 + cu + cu * cu / 2 - 1.5 * (ux * ux + uy * uy))
        return np.where(solid, g[OPPOSITE[q]], g[q] + OMEGA * (equilibrium - g[q]))[None]

    return formula(source("lattice"), [f, solid], f, {q: plane(q) for q in (0, 1, 7)}, 1e-12)


PLAN_ROWS = [
    Row(f"plan.{name}", make, {"cpu": (cpu, 0), "cuda": (cuda, 0)})
    for name, make, cpu, cuda in (
        ("small", small, 0.7, 0.7),
        ("gaussian", gaussian_by("gaussian"), 1.2, 0.8),
        ("gaussian_table", gaussian_by("gaussian_table"), 1.2, 0.8),
        ("adaptive", adaptive, 1, 4),
        ("sauvola", sauvola, 2, 4),
        ("tophat", tophat, 1.5, 8),
        ("integral", integral, 0.8, 0.8),
        ("gamma", gamma, 1, 1),
        ("flip", flip, 0.8, 1),
        ("bilateral", bilateral, 0.8, 1),
        ("match", match, 0.6, 1),
        ("stereo", stereo, 1, 3),
        ("nl_means", nl_means, 1, 3),
        ("softmax", softmax, 1, 1),
        ("depthwise", depthwise, 1, 1),
        ("acoustic", acoustic, 1.1, 1.5),
        ("lattice", lattice, 1.2, 1.5),
    )
]
