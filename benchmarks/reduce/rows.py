"""The reductions' workloads."""

from functools import lru_cache, partial
from math import prod

import numpy as np

from .. import library
from ..library import Array, Library, Op, Reals, in_bands
from ..workload import Row, Sizes, Workload, uniform

BANDS = 16
WORST_CHANNELS = (2, 4, 5, 8, 17, 255, 1024)


@lru_cache(maxsize=1)
def random_values(count: int) -> Array:
    return uniform(1, count)


def batch(sizes: Sizes, channels: int, planar: bool) -> Array:
    """As many images as fill a large array, with the axes in the order of their memory."""
    side = sizes.plane_side
    images = max(1, round(sizes.batch_bytes / (4 * channels * side**2)))
    shape = (images, channels, side, side) if planar else (images, side, side, channels)
    return random_values(sizes.batch_bytes // 3)[: prod(shape)].reshape(shape)


def over_channels(build: Library, images: Array, op: Op, planar: bool) -> Workload:
    """The output has a row for each row of each image."""
    axis = 1 if planar else 3
    pixels = np.moveaxis(images, axis, 3)
    count, height, width, _ = pixels.shape
    request = np.array([op, 1])

    def row(index: int) -> Reals:
        return build.reference("reduce", [pixels[divmod(index, height)], request], (1, width))

    def arguments(inputs: list[Array], out: Array) -> list[object]:
        return library.reduce_arguments(inputs[0], out.reshape(count, height, width), op, [axis])

    rows = [(count * height - 1) * band // (BANDS - 1) for band in range(BANDS)]
    is_bytes = images.dtype == np.uint8
    return Workload(
        inputs=[images],
        output_shape=(count * height, width),
        expected={index: row(index) for index in rows},
        output_type="int64" if op == Op.ARGMAX else str(images.dtype),
        tolerance=0.5 if is_bytes else 1e-7 * images.shape[axis] if op == Op.SUM else 0,
        peer_rounding=1 if is_bytes else 1e-6 * images.shape[axis],
        function="reduce",
        arguments=arguments,
    )


def channels_of_batch(
    op: Op, channels: int, planar: bool, sizes: Sizes, build: Library
) -> Workload:
    return over_channels(build, batch(sizes, channels, planar), op, planar)


def three_channel_sum(sizes: Sizes, build: Library) -> Workload:
    image = uniform(1, 1, sizes.image_side, sizes.image_side, 3)
    return over_channels(build, image, Op.SUM, planar=False)


def grey(sizes: Sizes, build: Library) -> Workload:
    """A pixel's channels are close, so that a peer which weighs them as luma can be checked too."""
    generator = np.random.default_rng(1)
    shape = (1, sizes.image_side, sizes.image_side)
    levels = generator.integers(0, 254, (*shape, 1), np.uint8)
    image = levels + generator.integers(0, 3, (*shape, 3), np.uint8)
    return over_channels(build, image, Op.MEAN, planar=False)


def per_channel_mean(sizes: Sizes, build: Library) -> Workload:
    images = batch(sizes, 3, planar=False)
    pixels = images.reshape(-1, 3)

    def band(first: int, last: int) -> Reals:
        return build.reference("reduce", [pixels[first:last], np.array([Op.SUM, 0])], (3,))

    return Workload(
        inputs=[images],
        output_shape=(3,),
        expected={0: np.sum(in_bands(len(pixels), band), axis=0) / len(pixels)},
        output_type="float32",
        tolerance=1e-7,
        peer_rounding=1e-5,
        function="reduce",
        arguments=lambda inputs, out: library.reduce_arguments(inputs[0], out, Op.MEAN, [0, 1, 2]),
    )


WORST_CASES = {
    f"{op.name.lower()}, {'nchw' if planar else 'nhwc'}{channels}": partial(
        channels_of_batch, op, channels, planar
    )
    for planar in (False, True)
    for channels in WORST_CHANNELS
    for op in (Op.SUM, Op.MAX, Op.ARGMAX)
}

REDUCE_ROWS = [
    Row("reduce.nhwc3_f32", three_channel_sum, {"cpu": (1.2, 0.8), "cuda": (1, 0.9)}),
    Row(
        "reduce.nhwc64_f32",
        partial(channels_of_batch, Op.SUM, 64, False),
        {"cpu": (0.95, 0.8), "cuda": (1, 0.9)},
    ),
    Row(
        "reduce.nchw64_f32",
        partial(channels_of_batch, Op.SUM, 64, True),
        {"cpu": (1, 0.8), "cuda": (1, 0.9)},
    ),
    Row("reduce.per_channel_f32", per_channel_mean, {"cpu": (1.2, 0.8), "cuda": (1, 0.9)}),
    Row("reduce.mean_rgb8", grey, {"cpu": (1.2, 0.7), "cuda": (1.1, 0.9)}),
    Row("reduce.worst_f32", WORST_CASES, {"cpu": (0, 0.5), "cuda": (0, 0.7)}),
]
