"""The workloads: their data, their right answers, and Halation's call."""

import numpy as np

from . import library
from .library import Library, Reals, in_bands
from .reduce_rows import REDUCE_ROWS
from .stencil_rows import STENCIL_ROWS
from .workload import Row, Sizes, Workload, uniform

BINS = 256


def addmv_rows(sizes: Sizes, build: Library) -> Workload:
    side = sizes.matrix_side
    self, mat, vec = uniform(1, side), uniform(2, side, side), uniform(3, side) - np.float32(0.5)

    def band(top: int, bottom: int) -> Reals:
        return build.reference("addmv", [self[top:bottom], mat[top:bottom], vec], (bottom - top,))

    return Workload(
        inputs=[self, mat, vec],
        output_shape=(side,),
        expected={0: np.concatenate(in_bands(side, band))},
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
        output_shape=(BINS,),
        expected={0: np.sum(in_bands(sizes.events, band), axis=0)},
        output_type="int64",
        tolerance=0,
        function="count_events",
        arguments=lambda inputs, out: library.count_arguments(inputs[:4], inputs[4], out),
    )


ROWS = [
    *STENCIL_ROWS,
    *REDUCE_ROWS,
    Row("addmv.rows_f32", addmv_rows, {"cpu": (1, 0.9), "cuda": (1.05, 0.95)}),
    Row("count.dense", dense_count, {"cpu": (1.1, 0), "cuda": (1.7, 0)}),
]
