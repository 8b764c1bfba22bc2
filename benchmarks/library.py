"""Halation's C API, and the scalar references, through ctypes."""

import ctypes
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, Structure, byref, c_double, c_int32, c_int64, c_size_t, c_void_p, sizeof
from enum import IntEnum
from functools import partial
from os import sched_getaffinity
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A NumPy array on the CPU, or a torch tensor on the GPU.
Array = Any
Reals = NDArray[np.float64]

TYPES = {
    "uint8": 1,
    "int8": 2,
    "uint16": 3,
    "int16": 4,
    "uint32": 5,
    "int32": 6,
    "uint64": 7,
    "int64": 8,
    "float32": 9,
    "float64": 10,
    "float16": 11,
    "bfloat16": 12,
    "complex64": 13,
}
CPU, CUDA = 1, 2


class View(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("type", c_int32),
        ("device", c_int32),
        ("rank", c_int32),
        ("shape", c_int64 * 8),
        ("strides", c_int64 * 8),
    )


class Execution(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("device", c_int32),
        ("threads", c_int32),
        ("cuda_context", c_void_p),
        ("cuda_stream", c_void_p),
        ("workspace", c_void_p),
        ("workspace_bytes", c_size_t),
    )


class StencilOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("border", c_int32),
        ("channels", c_int32),
        ("convolve", c_int32),
        ("region", c_int32),
        ("divisor", c_double),
        ("fill", c_double),
        ("anchor", c_int64 * 3),
        ("margin", c_int64 * 3),
        ("origin", c_int64 * 3),
        ("steps", c_int64),
        ("axes", c_int64),
        ("nan_rule", c_int32),
        ("alpha", c_int32),
        ("opaque", c_double),
        ("output_opaque", c_double),
    )


class FilterSpec(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("kind", c_int32),
        ("parameter_count", c_int32),
        ("parameters", c_double * 3),
        ("order", c_int64 * 3),
        ("truncate", c_double),
        ("percentile", c_double),
        ("rank", c_int64),
        ("footprint", ctypes.POINTER(View)),
    )


class Op(IntEnum):
    SUM = 0
    MEAN = 1
    PROD = 2
    PROD_NONZERO = 3
    MIN = 4
    MAX = 5
    ABSMAX = 6
    NORM1 = 7
    NORM2 = 8
    ARGMIN = 9
    ARGMAX = 10
    VAR = 11


class ReduceOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("op", c_int32),
        ("axis_count", c_int32),
        ("axes", c_int32 * 8),
        ("nan_rule", c_int32),
        ("last_index", c_int32),
        ("alpha", c_double),
        ("beta", c_double),
        ("indices", POINTER(View)),
    )


class CountOptions(Structure):
    _fields_ = (("struct_size", c_size_t), ("area", POINTER(View)), ("threshold", c_double))


class CountResults(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("counts", c_void_p),
        ("capacity", c_size_t),
        ("found", POINTER(c_size_t)),
        ("bins", POINTER(View)),
        ("first_bin", c_int64),
        ("outside", POINTER(View)),
        ("accumulate", c_int64),
        ("tally", c_void_p),
        ("mask", POINTER(View)),
        ("selected", POINTER(View)),
        ("indices", POINTER(View)),
        ("selected_found", POINTER(c_size_t)),
        ("total", POINTER(View)),
        ("list_attributes", POINTER(View)),
        ("list_counts", POINTER(View)),
    )


def address(array: Array) -> int:
    return int(array.ctypes.data if isinstance(array, np.ndarray) else array.data_ptr())


def view(array: Array, read_as: str | None = None) -> View:
    on_host = isinstance(array, np.ndarray)
    strides = [step // array.itemsize for step in array.strides] if on_host else array.stride()
    return View(
        address(array),
        TYPES[read_as or str(array.dtype).removeprefix("torch.")],
        CPU if on_host else CUDA,
        array.ndim,
        tuple(array.shape),
        tuple(strides),
    )


def view_arguments(*arrays: Array) -> list[object]:
    """Views, and then default options."""
    return [*(byref(view(array)) for array in arrays), None]


def stencil_options(axes: int) -> StencilOptions:
    return StencilOptions(sizeof(StencilOptions), divisor=1, anchor=(-1,) * 3, steps=1, axes=axes)


def reduce_arguments(
    tensor: Array,
    out: Array,
    op: Op,
    axes: list[int],
    *,
    factors: tuple[float, float] = (1, 0),
    skip_nan: bool = False,
    indices: Array | None = None,
) -> list[object]:
    options = ReduceOptions(
        sizeof(ReduceOptions), op, len(axes), tuple(axes), skip_nan, 0, *factors
    )
    if indices is not None:
        options.indices = ctypes.pointer(view(indices))
    return [byref(view(tensor)), byref(view(out)), byref(options)]


def bin_results(bins: Array) -> CountResults:
    return CountResults(sizeof(CountResults), bins=ctypes.pointer(view(bins)))


def list_results(counts: Array) -> CountResults:
    found = ctypes.pointer(c_size_t())
    return CountResults(sizeof(CountResults), address(counts), len(counts), found)


def column_results(attributes: View, counts: View) -> CountResults:
    return CountResults(
        sizeof(CountResults),
        found=ctypes.pointer(c_size_t()),
        list_attributes=ctypes.pointer(attributes),
        list_counts=ctypes.pointer(counts),
    )


def selection_results(columns: list[View], total: Array) -> CountResults:
    selected = (View * 4)(*columns)
    return CountResults(sizeof(CountResults), selected=selected, total=ctypes.pointer(view(total)))


def event_arguments(columns: list[View], area: Array, results: CountResults) -> list[object]:
    options = CountOptions(sizeof(CountOptions), ctypes.pointer(view(area)))
    return [(View * 4)(*columns), byref(options), byref(results)]


def pixel_arguments(image: Array, level: float, bins: Array) -> list[object]:
    options = CountOptions(sizeof(CountOptions), threshold=level)
    return [byref(view(image)), None, byref(options), byref(bin_results(bins))]


class RefusedError(Exception):
    """With Halation's message."""


class Library:
    def __init__(self, path: Path) -> None:
        self._c = ctypes.CDLL(str(path.resolve()))
        self._c.halation_last_error.restype = ctypes.c_char_p

    def bind(
        self,
        name: str,
        arguments: list[object],
        threads: int,
        allocate: Callable[[int], Array],
        result: Array,
    ) -> Callable[[], Array]:
        """A call of halation_NAME, with its workspace made beforehand."""
        execution = Execution(sizeof(Execution), threads=threads)
        needed = c_size_t()
        query = self._c[f"halation_{name}_workspace"]
        self._check(query(*arguments, byref(execution), byref(needed)))
        workspace = allocate(needed.value)
        execution.workspace, execution.workspace_bytes = address(workspace), needed.value
        function = partial(self._c[f"halation_{name}"], *arguments, byref(execution))

        def call(_kept_alive: Array = workspace) -> Array:
            if status := function():
                self._check(status)
            return result

        return call

    def reference(self, name: str, inputs: list[Array], shape: tuple[int, ...]) -> Reals:
        arrays = [*(np.ascontiguousarray(array, np.float64) for array in inputs), np.zeros(shape)]
        self._c[f"reference_{name}"](*(byref(view(array)) for array in arrays))
        return arrays[-1]

    def _check(self, status: int) -> None:
        if status != 0:
            raise RefusedError(self._c.halation_last_error().decode())


def on_every_core(compute: Callable[..., Reals], *arguments: Iterable[int]) -> list[Reals]:
    with ThreadPoolExecutor(len(sched_getaffinity(0))) as pool:
        return list(pool.map(compute, *arguments))


def in_bands(length: int, compute: Callable[[int, int], Reals]) -> list[Reals]:
    """Runs a reference on pieces small enough for its wide numbers."""
    edges = [length * band // 64 for band in range(65)]
    return on_every_core(compute, edges, edges[1:])
