"""The workloads of addmv and GEMM. Their inputs are what is added, the left and the right."""

from collections.abc import Callable
from ctypes import byref
from dataclasses import replace
from functools import partial

import numpy as np

from ..library import Array, Library, Reals, on_every_core, view, view_arguments
from ..workload import Row, Sizes, Workload, uniform

BANDS = 8
NARROW = 16
SMALL = 16
MIDDLING = 256


def centred(seed: int, kind: str, *shape: int) -> Array:
    values = uniform(seed, *shape)
    values -= np.float32(0.5)
    return values.astype(kind, copy=False)


def reference(build: Library, left: Array, right: Array) -> Reals:
    operands = [matrix[None, ..., None] for matrix in (left, right)]
    return build.reference("product", operands, (len(left), right.shape[1]))


def sampled(length: int, band: Callable[[int], Reals]) -> dict[int, Reals]:
    starts = [(length - 1) * index // (BANDS - 1) for index in range(BANDS)]
    return dict(zip(starts, on_every_core(band, starts), strict=True))


def tolerance(kind: str, depth: int) -> float:
    """Many roundings of a sum of that many centred terms, and far less than a term."""
    roundings = 0.25 if kind == "float16" else 16
    return float(roundings * np.finfo(kind).eps * depth**0.5)


def addmv(build: Library, mat: Array) -> Workload:
    rows, columns = mat.shape
    kind = str(mat.dtype)
    self, vec = centred(1, kind, rows), centred(3, kind, columns)

    def band(row: int) -> Reals:
        product: Reals = reference(build, mat[row : row + 1], vec[:, None])[0] + float(self[row])
        return product

    return Workload(
        inputs=[self, mat, vec],
        output_shape=(rows,),
        expected=sampled(rows, band),
        output_type=kind,
        tolerance=tolerance(kind, columns),
        peer_rounding=tolerance(kind, columns),
        function="addmv",
        arguments=lambda inputs, out: view_arguments(*inputs, out),
    )


def square(by_columns: bool, sizes: Sizes, build: Library) -> Workload:
    mat = centred(2, "float32", sizes.matrix_side, sizes.matrix_side)
    return addmv(build, mat.T if by_columns else mat)


def square_of_halves(sizes: Sizes, build: Library) -> Workload:
    return addmv(build, centred(2, "float16", sizes.half_matrix_side, sizes.half_matrix_side))


def square_of_complex(sizes: Sizes, _build: Library) -> Workload:
    """As many bytes as the square of f32. The reference is NumPy's, in c128."""
    side = sizes.half_matrix_side // 2 + sizes.half_matrix_side % 2
    self, mat, vec = (
        centred(seed, "float32", *shape, 2).view(np.complex64)[..., 0]
        for seed, shape in enumerate([(side,), (side, side), (side,)])
    )
    return Workload(
        inputs=[self, mat, vec],
        output_shape=(side,),
        expected=sampled(side, lambda row: mat[row : row + 1] @ vec.astype(complex) + self[row]),
        output_type="complex64",
        tolerance=tolerance("float32", 4 * side),
        peer_rounding=tolerance("float32", 4 * side),
        function="addmv",
        arguments=lambda inputs, out: view_arguments(*inputs, out),
    )


def square_of_bytes(sizes: Sizes, build: Library) -> Workload:
    """As many bytes as the square of f32."""
    side = 2 * sizes.matrix_side - sizes.matrix_side % 2
    generator = np.random.default_rng(1)
    mat, vec = (generator.integers(-128, 128, shape, np.int8) for shape in ((side, side), side))
    self = generator.integers(-1000, 1000, side, np.int32)
    return Workload(
        inputs=[self, mat, vec],
        output_shape=(side,),
        expected=sampled(
            side, lambda row: reference(build, mat[row : row + 1], vec[:, None])[0] + self[row]
        ),
        output_type="int32",
        tolerance=0,
        function="addmv",
        arguments=lambda inputs, out: view_arguments(*inputs, out),
    )


def narrow(tall: bool, sizes: Sizes, build: Library) -> Workload:
    shape = (sizes.long_side, NARROW) if tall else (NARROW, sizes.long_side)
    return addmv(build, centred(2, "float32", *shape))


def gemm(left: Array, right: Array, band: Callable[[int], Reals]) -> Workload:
    kind = str(left.dtype)
    return Workload(
        inputs=[left, right],
        output_shape=left.shape,
        expected=sampled(len(left), band),
        output_type=kind,
        tolerance=tolerance(kind, left.shape[-1]),
        function="gemm",
        # The peak of halves is that of tensor cores, which is not measured.
        multiply_adds=0 if kind == "float16" else left.size * right.shape[-1],
        arguments=lambda inputs, out: [
            *(byref(view(matrix)) for matrix in inputs),
            None,
            *view_arguments(out),
        ],
    )


def square_product(kind: str, sizes: Sizes, build: Library) -> Workload:
    left, right = (centred(seed, kind, sizes.product_side, sizes.product_side) for seed in (1, 2))
    return gemm(left, right, lambda row: reference(build, left[row : row + 1], right))


def middling_product(sizes: Sizes, build: Library) -> Workload:
    side = MIDDLING + sizes.product_side % 2
    return square_product("float32", replace(sizes, product_side=side), build)


def small_products(sizes: Sizes, build: Library) -> Workload:
    left, right = (centred(seed, "float32", sizes.products, SMALL, SMALL) for seed in (1, 2))
    return gemm(left, right, lambda index: reference(build, left[index], right[index])[None])


LINALG_ROWS = [
    Row("addmv.rows_f32", partial(square, False), {"cpu": (1, 0.85), "cuda": (1, 0.9)}),
    Row("addmv.columns_f32", partial(square, True), {"cpu": (1, 0.85), "cuda": (1, 0.9)}),
    Row("addmv.tall_f32", partial(narrow, True), {"cpu": (1, 0.8), "cuda": (1.5, 0.9)}),
    Row("addmv.wide_f32", partial(narrow, False), {"cpu": (1, 0.85), "cuda": (1, 0.9)}),
    Row("addmv.rows_f16", square_of_halves, {"cpu": (0, 0.75), "cuda": (1, 0.9)}),
    Row("addmv.rows_c64", square_of_complex, {"cpu": (1, 0.8), "cuda": (1, 0.85)}),
    Row("addmv.rows_i8", square_of_bytes, {"cpu": (0, 0.7), "cuda": (0, 0.8)}),
    Row(
        "gemm.square_f32", partial(square_product, "float32"), {"cpu": (0.95, 0), "cuda": (0.9, 0)}
    ),
    Row(
        "gemm.square_f64", partial(square_product, "float64"), {"cpu": (0.95, 0), "cuda": (0.95, 0)}
    ),
    Row(
        "gemm.square_f16", partial(square_product, "float16"), {"cpu": (0.9, 0), "cuda": (0.95, 0)}
    ),
    Row("gemm.small_f32", middling_product, {"cpu": (0.95, 0), "cuda": (0.9, 0)}),
    Row("gemm.batch16_f32", small_products, {"cpu": (1, 0), "cuda": (2, 0.75)}),
]
