"""The workloads: their data, their right answers, and Halation's call."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import library
from .library import Array, Library, Reals, in_bands

BINS = 256

LAPLACE4 = np.zeros((5, 5))
LAPLACE4[2, :] += np.array([-1, 16, -30, 16, -1]) / 12
LAPLACE4[:, 2] += np.array([-1, 16, -30, 16, -1]) / 12


@dataclass(frozen=True)
class Sizes:
    image_side: int
    matrix_side: int
    events: int
    area_side: int = 1024

    def odd(self) -> "Sizes":
        return Sizes(self.image_side + 1, self.matrix_side + 1, self.events + 1, self.area_side + 1)


@dataclass(frozen=True)
class Workload:
    inputs: list[Array]
    expected: Reals
    output_type: str
    tolerance: float  # absolute, for Halation and its peers alike
    function: str
    arguments: Callable[[list[Array], Array], list[object]]

    def fewest_bytes(self) -> int:
        output = self.expected.size * np.dtype(self.output_type).itemsize
        return int(sum(array.nbytes for array in self.inputs) + output)


def uniform(seed: int, *shape: int) -> Array:
    return np.random.default_rng(seed).random(shape, np.float32)


def cross(sizes: Sizes, build: Library) -> Workload:
    image = uniform(1, sizes.image_side, sizes.image_side)

    def band(top: int, bottom: int) -> Reals:
        first = max(top - 2, 0)
        rows = image[first : bottom + 2]
        return build.reference("stencil", [rows, LAPLACE4], rows.shape)[
            top - first : bottom - first
        ]

    return Workload(
        inputs=[image],
        expected=np.concatenate(in_bands(len(image), band)),
        output_type="float32",
        tolerance=1e-5,
        function="filter",
        arguments=lambda inputs, out: library.filter_arguments(inputs[0], library.LAPLACE4, out),
    )


def channel_sum(sizes: Sizes, build: Library) -> Workload:
    image = uniform(1, sizes.image_side, sizes.image_side, 3)

    def band(top: int, bottom: int) -> Reals:
        return build.reference("sum", [image[top:bottom]], (bottom - top, sizes.image_side, 1))

    return Workload(
        inputs=[image],
        expected=np.concatenate(in_bands(len(image), band)),
        output_type="float32",
        tolerance=1e-6,
        function="reduce",
        arguments=lambda inputs, out: library.view_arguments(*inputs, out),
    )


def addmv_rows(sizes: Sizes, build: Library) -> Workload:
    side = sizes.matrix_side
    self, mat, vec = uniform(1, side), uniform(2, side, side), uniform(3, side) - np.float32(0.5)

    def band(top: int, bottom: int) -> Reals:
        return build.reference("addmv", [self[top:bottom], mat[top:bottom], vec], (bottom - top,))

    return Workload(
        inputs=[self, mat, vec],
        expected=np.concatenate(in_bands(side, band)),
        output_type="float32",
        tolerance=1e-3,
        function="addmv",
        arguments=lambda inputs, out: library.view_arguments(*inputs, out),
    )


def dense_count(sizes: Sizes, build: Library) -> Workload:
    generator = np.random.default_rng(1)
    columns = [
        generator.integers(0, limit, sizes.events, np.int32)
        for limit in (sizes.area_side, sizes.area_side, BINS)
    ] + [uniform(2, sizes.events)]
    area = uniform(3, sizes.area_side, sizes.area_side)

    def band(first: int, last: int) -> Reals:
        return build.reference(
            "count", [*(column[first:last] for column in columns), area], (BINS,)
        )

    return Workload(
        inputs=[*columns, area],
        expected=np.sum(in_bands(sizes.events, band), axis=0),
        output_type="int64",
        tolerance=0,
        function="count_events",
        arguments=lambda inputs, out: library.count_arguments(inputs[:4], inputs[4], out),
    )


@dataclass(frozen=True)
class Row:
    name: str
    make: Callable[[Sizes, Library], Workload]
    # For each device: times the peer's speed, and the share of the limit's.
    targets: dict[str, tuple[float, float]]


ROWS = [
    Row("stencil.cross_f32", cross, {"cpu": (2, 0.7), "cuda": (1.5, 0.9)}),
    Row("reduce.nhwc3_f32", channel_sum, {"cpu": (1.2, 0.8), "cuda": (1.05, 0.9)}),
    Row("addmv.rows_f32", addmv_rows, {"cpu": (1, 0.9), "cuda": (1.05, 0.95)}),
    Row("count.dense", dense_count, {"cpu": (1.1, 0), "cuda": (1.7, 0)}),
]
