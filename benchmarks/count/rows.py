"""Threshold-count's workloads."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from .. import library
from ..library import Array, Library, Reals, in_bands, view
from ..workload import Maker, Row, Sizes, Workload, uniform

BINS = 256
SCATTERED_ATTRIBUTES = 1000
PIXEL_LEVEL = 127
# Odd, so that its multiples are distinct in 64 bits.
SCATTER = 0x2545F4914F6CDD1D


@lru_cache(maxsize=1)
def random_events(count: int, side: int, attributes: int) -> list[Array]:
    """x, y, attribute, value and the area. Half of the events are selected."""
    generator = np.random.default_rng(1)
    integers = [generator.integers(0, limit, count, np.int32) for limit in (side, side, attributes)]
    return [*integers, uniform(2, count), uniform(3, side, side)]


def reference_counts(build: Library, inputs: list[Array], bins: int) -> Array:
    *columns, area = inputs

    def band(first: int, last: int) -> Reals:
        return build.reference("count", [*(part[first:last] for part in columns), area], (bins,))

    return np.sum(in_bands(len(columns[0]), band), axis=0).astype(np.int64)


def reference_mask(build: Library, sizes: Sizes) -> Array:
    x, y, _, value, area = random_events(sizes.events, sizes.area_side, BINS)

    def band(first: int, last: int) -> Reals:
        own = slice(first, last)
        columns = [x[own], y[own], np.arange(last - first), value[own], area]
        return build.reference("count", columns, (last - first,))

    return np.concatenate(in_bands(sizes.events, band)) > 0


def dense(sizes: Sizes, build: Library) -> Workload:
    inputs = random_events(sizes.events, sizes.area_side, BINS)
    return Workload(
        inputs=inputs,
        output_shape=(BINS,),
        expected={0: reference_counts(build, inputs, BINS)},
        output_type="int64",
        tolerance=0,
        function="count_events",
        arguments=lambda placed, out: library.event_arguments(
            [view(column) for column in placed[:4]], placed[4], library.bin_results(out)
        ),
    )


def sparse(sizes: Sizes, build: Library) -> Workload:
    """A struct is a row of four words, and so is twice the size of a dense event."""
    ranked = random_events((sizes.events + 1) // 2, sizes.area_side, SCATTERED_ATTRIBUTES)
    x, y, rank, value, area = ranked
    keys = np.sort(np.random.default_rng(4).integers(0, 1 << 64, SCATTERED_ATTRIBUTES, np.uint64))
    attributes = keys.view(np.int64)
    structs = np.column_stack([x, y, attributes[rank], value.astype(np.float64).view(np.int64)])
    counts = reference_counts(build, ranked, SCATTERED_ATTRIBUTES)

    def arguments(placed: list[Array], out: Array) -> list[object]:
        types = ["uint64", "uint64", "uint64", "float64"]
        columns = [view(placed[0][:, field], name) for field, name in enumerate(types)]
        return library.event_arguments(columns, placed[1], library.list_results(out))

    return Workload(
        inputs=[structs, area.astype(np.float64)],
        output_shape=(SCATTERED_ATTRIBUTES, 2),
        expected={0: np.column_stack([attributes, counts])},
        output_type="int64",
        output_on_host=True,
        tolerance=0,
        function="count_events",
        arguments=arguments,
    )


def select(sizes: Sizes, build: Library) -> Workload:
    """The output has a row for each column. The last input takes the number selected."""
    inputs = random_events(sizes.events, sizes.area_side, BINS)
    mask = reference_mask(build, sizes)
    kept = np.stack([column[mask].view(np.int32) for column in inputs[:4]])

    def arguments(placed: list[Array], out: Array) -> list[object]:
        selected = [view(out[0]), view(out[1]), view(out[2]), view(out[3], "float32")]
        results = library.selection_results(selected, placed[5])
        return library.event_arguments([view(column) for column in placed[:4]], placed[4], results)

    return Workload(
        inputs=[*inputs, np.array([kept.shape[1]], np.int64)],
        output_shape=kept.shape,
        expected={0: kept},
        output_type="int32",
        tolerance=0,
        function="count_events",
        arguments=arguments,
    )


def with_wide_attributes(placed: list[Array]) -> list[library.View]:
    return [view(placed[0]), view(placed[1]), view(placed[2], "uint64"), view(placed[3])]


def spread(kinds: int | None, step: int, sizes: Sizes, build: Library) -> Workload:
    """A list of the counts of dense events, whose u64 attributes are multiples of `step`."""
    x, y, _, value, area = random_events(sizes.events, sizes.area_side, BINS)
    ranks = np.arange(sizes.events, dtype=np.uint64)
    if kinds:
        ranks = np.random.default_rng(5).integers(0, kinds, sizes.events, np.uint64)
    attribute = ranks * np.uint64(step)
    keys, counts = np.unique(attribute[reference_mask(build, sizes)], return_counts=True)

    def arguments(placed: list[Array], out: Array) -> list[object]:
        results = library.list_results(out)
        return library.event_arguments(with_wide_attributes(placed), placed[4], results)

    return Workload(
        inputs=[x, y, attribute.view(np.int64), value, area],
        output_shape=(len(keys), 2),
        expected={0: np.column_stack([keys.view(np.int64), counts])},
        output_type="int64",
        output_on_host=True,
        tolerance=0,
        function="count_events",
        arguments=arguments,
    )


def distinct(sizes: Sizes, build: Library) -> Workload:
    """The output's rows are the attributes and their counts."""
    on_host = spread(None, SCATTER, sizes, build)
    listed = np.ascontiguousarray(on_host.expected[0].T)

    def arguments(placed: list[Array], out: Array) -> list[object]:
        results = library.column_results(view(out[0], "uint64"), view(out[1]))
        return library.event_arguments(with_wide_attributes(placed), placed[4], results)

    return replace(
        on_host,
        output_shape=listed.shape,
        expected={0: listed},
        output_on_host=False,
        arguments=arguments,
    )


def image_u8(sizes: Sizes, build: Library) -> Workload:
    side = sizes.grey_bytes_side
    image = np.random.default_rng(1).integers(0, 256, (side, side), np.uint8)

    def band(top: int, bottom: int) -> Reals:
        return build.reference("count_pixels", [image[top:bottom], np.array([PIXEL_LEVEL])], (1,))

    return Workload(
        inputs=[image],
        output_shape=(1,),
        expected={0: np.sum(in_bands(side, band), axis=0)},
        output_type="int64",
        tolerance=0,
        function="count_image",
        arguments=lambda placed, out: library.pixel_arguments(placed[0], PIXEL_LEVEL, out),
    )


SPREADS: dict[str, Maker] = {
    "all equal": partial(spread, 1, 1),
    "256 dense": partial(spread, 256, 1),
    "1,000 scattered": partial(spread, 1000, SCATTER),
    "100,000 scattered": partial(spread, 100_000, SCATTER),
    "all distinct": partial(spread, None, SCATTER),
}

COUNT_ROWS = [
    Row("count.dense", dense, {"cpu": (1.3, 0), "cuda": (1.7, 0)}),
    Row("count.sparse", sparse, {"cpu": (1.3, 0), "cuda": (2.5, 0)}),
    Row("count.select", select, {"cpu": (1.3, 0), "cuda": (1.1, 0)}),
    Row("count.image_u8", image_u8, {"cpu": (4, 0.8), "cuda": (1, 0.9)}),
    Row("count.distinct", distinct, {"cpu": (2, 0), "cuda": (1, 0)}),
    Row("count.spreads", SPREADS, {}),
]
