"""The workloads, on a photograph that is mirrored out to a frame. SciPy checks bands of each."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from skimage import data

from ..library import Array, Library
from ..plan.formula import formula
from ..plan.rows import banded
from ..workload import Row, Sizes, Workload

MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
GUIDED_RADIUS, EPSILON = 8, 400
LOW, HIGH = 50, 150
TURN = np.radians(10)
PHOTO, GREY = "input image[y, x, c]: u8", "input image[y, x]: u8"
VIDEO = "input luma[y, x]: u8\ninput chroma[v, u, k = 2]: u8"
TWO_THIRDS = "max(2 * extent(y) // 3, 1), max(2 * extent(x) // 3, 1)"
NORMS = f"const mean = {MEAN}\nconst deviation = {DEVIATION}"


def call(names: str, head: str, result: str) -> str:
    return "".join(f"use {name}\n" for name in names.split()) + f"{head}\noutput result = {result}"


def photo(sizes: Sizes) -> Array:
    source: Array = data.astronaut()
    more = [(0, sizes.frame_rows), (0, sizes.frame_columns), (0, 0)]
    return np.pad(source, more, "symmetric")[: sizes.frame_rows, : sizes.frame_columns].copy()


def grey(sizes: Sizes) -> Array:
    return photo(sizes)[..., 1].copy()


def two_thirds(image: Array) -> tuple[int, int]:
    return 2 * len(image) // 3, 2 * image.shape[1] // 3


def resized(image: Array, rows: Array, lobes: int) -> Array:
    """Those rows of it at two thirds. One lobe stands for straight lines."""
    for axis, places in enumerate((rows, np.arange(two_thirds(image)[1]))):
        extent = image.shape[axis]
        source = (places + 0.5) * extent / (2 * extent // 3) - 0.5
        taps = np.floor(source).astype(int) + np.arange(1 - lobes, lobes + 1)[:, None]
        apart = taps - source
        weights = np.sinc(apart) * np.sinc(apart / lobes) if lobes > 1 else 1 - abs(apart)
        picked = np.moveaxis(image, axis, 0)[taps.clip(0, extent - 1)]
        image = np.moveaxis(np.einsum("kn,kn...->n...", weights / weights.sum(0), picked), 0, axis)
    return image.clip(0, 255)


def resize(name: str, lobes: int, sizes: Sizes) -> Workload:
    image = photo(sizes)
    model = np.empty((*two_thirds(image), 3), np.uint8)
    tops = (0, len(model) // 2, len(model) - 4)
    expected = {top: resized(image, top + np.arange(4), lobes) for top in tops}
    work = formula(
        call(name, PHOTO, f"{name}(image, {TWO_THIRDS})"), [image], model, expected, 0.51
    )
    # The vendors' Lanczos has three lobes, and NPP places its samples otherwise.
    return replace(work, peer_mean=5 if sizes.on_gpu else 1)


def resize_linear(sizes: Sizes, _build: Library) -> Workload:
    return resize("resize_linear", 1, sizes)


def resize_lanczos(sizes: Sizes, _build: Library) -> Workload:
    return resize("resize_lanczos", 4, sizes)


def warp_affine(sizes: Sizes, _build: Library) -> Workload:
    image = photo(sizes)
    turn = np.array([[np.cos(TURN), np.sin(TURN)], [-np.sin(TURN), np.cos(TURN)]])
    centre = np.array(image.shape[:2]) / 2
    matrix = np.column_stack([turn, centre - turn @ centre])

    def band(top: int) -> Array:
        offset = matrix @ (top, 0, 1)
        shape = (4, image.shape[1])
        return np.dstack(
            [
                ndimage.affine_transform(plane, turn, offset, shape, float, 1, "grid-constant")
                for plane in image.transpose(2, 0, 1)
            ]
        )

    head = f"{PHOTO}\ninput matrix[p = 2, q = 3]: f64"
    text = call(
        "warp_affine", head, "warp_affine(image, matrix, max(extent(y), 1), max(extent(x), 1))"
    )
    expected = {top: band(top) for top in (0, len(image) // 2, len(image) - 4)}
    return replace(formula(text, [image, matrix], image, expected, 0.51), peer_mean=1)


def video(sizes: Sizes) -> tuple[list[Array], Array]:
    """A frame, whose sides NPP needs to be multiples of 4, and its colours."""
    rows, columns = (side + -side % 4 for side in (sizes.frame_rows, sizes.frame_columns))
    image = photo(replace(sizes, frame_rows=rows, frame_columns=columns))
    luma = image[..., 1].copy()
    chroma = (128 + (image[::2, ::2, ::-2].astype(int) - luma[::2, ::2, None]) // 2).astype(
        np.uint8
    )
    tints = (chroma - np.float32(128)) @ np.array([[0, -0.391, 2.018], [1.596, -0.813, 0]], "f4")
    lights = 1.164 * np.maximum(luma[..., None] - np.float32(16), 0)
    return [luma, chroma], (lights + tints.repeat(2, 0).repeat(2, 1)).clip(0, 255)


def nv12_to_rgb(sizes: Sizes, _build: Library) -> Workload:
    planes, colours = video(sizes)
    text = call("nv12_to_rgb", VIDEO, "nv12_to_rgb(luma, chroma)")
    work = formula(text, planes, colours.astype(np.uint8), banded([colours], 0, np.copy), 0.85)
    # NPP takes luma to be from 0 to 255.
    return replace(work, peer_mean=16 if sizes.on_gpu else 1)


def normalised(image: Array) -> Array:
    return ((image / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)


def to_tensor(sizes: Sizes, _build: Library) -> Workload:
    image = photo(sizes)
    tensor = normalised(image)
    text = call("to_tensor", f"{PHOTO}\n{NORMS}", "to_tensor(image, mean, deviation)")
    return formula(text, [image], tensor.astype(np.float32), {0: tensor}, 1e-5)


def fused(sizes: Sizes, _build: Library) -> Workload:
    planes, colours = video(sizes)
    tensor = normalised(resized(np.rint(colours), np.arange(two_thirds(colours)[0]), 1))
    text = call(
        "nv12_to_rgb resize_linear to_tensor",
        f"{VIDEO}\n{NORMS}",
        f"to_tensor(resize_linear(nv12_to_rgb(luma, chroma), {TWO_THIRDS}), mean, deviation)",
    )
    level = 1 / 255 / min(DEVIATION)
    work = formula(text, planes, tensor.astype(np.float32), {0: tensor}, 1.51 * level)
    return replace(work, peer_mean=level * (16 if sizes.on_gpu else 1))


def clahe(sizes: Sizes, _build: Library) -> Workload:
    """OpenCV is its reference, here and in the tests."""
    image = grey(sizes)
    return formula(call("clahe", GREY, "clahe(image)"), [image], image, {}, 0.5)


def guided(sizes: Sizes, _build: Library) -> Workload:
    def box(a: Array) -> Array:
        return ndimage.uniform_filter(a, 2 * GUIDED_RADIUS + 1)

    def reference(a: Array) -> Array:
        slope = 1 - EPSILON / (box(a * a) - box(a) ** 2 + EPSILON)
        return box(slope) * a + box((1 - slope) * box(a))

    image = grey(sizes)
    text = call("guided", GREY, f"guided(image, {GUIDED_RADIUS}, {EPSILON})")
    return formula(text, [image], image, banded([image], 2 * GUIDED_RADIUS, reference), 0.51)


def edges_of(image: Array) -> Array:
    gy, gx = (ndimage.sobel(image.astype(np.int32), axis, mode="nearest") for axis in range(2))
    size = abs(gx) + abs(gy)
    framed = np.pad(size, 1)

    def beats(j: int, i: int, ties: int) -> Array:
        before, after = (
            framed[1 + s * j :, 1 + s * i :][: len(gx), : gx.shape[1]] for s in (-1, 1)
        )
        return (size > before) & (size + ties > after)

    rise = (abs(gy) << 15) - 13573 * abs(gx)
    directions = [rise < 0, rise > abs(gx) << 16, (gx ^ gy) < 0]
    ridge = np.select(directions, [beats(0, 1, 1), beats(1, 0, 1), beats(1, -1, 0)], beats(1, 1, 0))
    labels, count = ndimage.label(ridge & (size > LOW), np.ones((3, 3)))
    levels = np.zeros(count + 1, np.uint8)
    levels[labels[ridge & (size > HIGH)]] = 255
    return levels[labels]


def canny(sizes: Sizes, _build: Library) -> Workload:
    image = grey(sizes)
    text = call("canny", GREY, f"canny(image, {LOW}, {HIGH})")
    work = formula(text, [image], image, {0: edges_of(image).astype(float)}, 0)
    # The vendors break ties otherwise, and NPP follows no weak edge far.
    return replace(work, odd_share=0.1 if sizes.on_gpu else 0.01)


def label(sizes: Sizes, _build: Library) -> Workload:
    edges = edges_of(grey(sizes))
    labels = ndimage.label(edges, np.ones((3, 3)))[0]
    text = call("label", GREY, "label(image, connectivity = 2)")
    # OpenCV numbers them by blocks of 2 by 2.
    return formula(text, [edges], labels, {0: labels.astype(float)}, 0, 0 if sizes.on_gpu else 1000)


def local_laplacian(sizes: Sizes, _build: Library) -> Workload:
    """The tests have its reference."""
    image = photo(sizes)
    work = formula(call("local_laplacian", PHOTO, "local_laplacian(image)"), [image], image, {}, 0)
    # The app has other pyramids, and scales the colours where this adds to them.
    return replace(work, peer_mean=8)


LIBRARY_ROWS = [
    Row(f"library.{make.__name__}", make, {"cpu": (cpu, 0), "cuda": cuda})
    for make, cpu, cuda in (
        (resize_linear, 1, (1, 0)),
        (resize_lanczos, 1.5, (1.5, 0)),
        (warp_affine, 1, (1, 0)),
        (nv12_to_rgb, 1, (1, 0)),
        (to_tensor, 3, (1, 0)),
        (fused, 2, (2, 0)),
        (clahe, 1, (0, 0.2)),
        (guided, 2, (3, 0)),
        (canny, 1.3, (1, 0)),
        (label, 0.8, (1.5, 0)),
        (local_laplacian, 1, (1, 0)),
    )
]
