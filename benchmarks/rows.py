"""The workloads: their data, their right answers, and Halation's call."""

import numpy as np

from . import library
from .count_rows import COUNT_ROWS
from .library import Library, Reals, in_bands
from .reduce_rows import REDUCE_ROWS
from .stencil_rows import STENCIL_ROWS
from .workload import Row, Sizes, Workload, uniform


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


ROWS = [
    *STENCIL_ROWS,
    *REDUCE_ROWS,
    Row("addmv.rows_f32", addmv_rows, {"cpu": (1, 0.9), "cuda": (1.05, 0.95)}),
    *COUNT_ROWS,
]
