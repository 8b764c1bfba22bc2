"""Products of matrices and vectors."""

from typing import Any, NamedTuple

from . import _native, _types
from ._arrays import Array, Library
from ._operands import checked_output, delivered, gather, stored_type
from ._reduce import Reduction

# Each type that has kernels, and the types that its products may be stored in, the usual one first.
_RESULTS = {
    "int8": ("int32", "int8", "int64"),
    "int32": ("int64", "int32"),
    "float16": ("float16", "float32"),
    "bfloat16": ("bfloat16", "float32"),
    **{name: (name,) for name in ("float32", "float64", "complex64", "complex128")},
}


def _as_factor(library: Library, array: Array, name: str) -> Array:
    source = library.type_of(array)
    if name == "int32" and source in ("uint32", "int64", "uint64") and all(array.shape):
        for op in ("min", "max"):
            extreme = Reduction(op, tuple(range(array.ndim)), False, "float64", False, 0)
            if not _types.holds(name, float(extreme.run(library, array))):
                raise ValueError(
                    "the factors of an integer product must fit int32; convert them to floats"
                )
    return library.converted(array, name)


class Product(NamedTuple):
    factor_type: str
    result_type: str
    alpha: complex
    beta: complex

    def run(
        self, library: Library, out: Array | None, a: Array, b: Array, c: Array | None = None
    ) -> Array:
        served = _RESULTS[self.factor_type]
        widest = "int64" if self.factor_type in _types.INTEGERS else served[-1]
        if self.result_type not in served:
            wide = self._replace(result_type=widest).run(library, None, a, b, c)
            return library.converted(wide, self.result_type, out)
        a, b = (_as_factor(library, factor, self.factor_type) for factor in (a, b))
        if c is not None and library.type_of(c) not in served:
            c = library.converted(c, widest)
        if out is None:
            out = library.empty(a, _native.gemm_shape(a.shape, b.shape), self.result_type)
        views = [None if array is None else library.export(array) for array in (a, b, c, out)]
        _native.gemm(
            views[0], views[1], views[2], views[3], self.alpha, self.beta, library.where(a)
        )
        return out


def _factor_type(names: list[str], numbers: list[Any]) -> str:
    """As in NumPy, a Python number changes only the kind of a type."""
    if not _types.INTEGERS.issuperset(names):
        name = _types.promoted(*names)
    elif any(isinstance(number, float) and not number.is_integer() for number in numbers):
        name = "float64"
    else:
        name = "int8" if {"int8", "bool"}.issuperset(names[:2]) else "int32"
    is_complex = any(isinstance(number, complex) for number in numbers)
    return _types.promoted(name, "complex64") if is_complex else name


def _multiply(
    operands: list[Any],
    alpha: complex,
    beta: complex,
    dtype: Any,
    out: Any,
    ranks: tuple[int, int] | None = None,
) -> Array:
    library, arrays = gather(*operands)
    a, b, *addend = arrays
    if ranks and (a.ndim, b.ndim) != ranks:
        raise ValueError(
            f"addmv takes a matrix and a vector, not shapes {tuple(a.shape)} and {tuple(b.shape)}"
        )
    shape = _native.gemm_shape(a.shape, b.shape)
    if addend and tuple(addend[0].shape) not in ((), (1,), tuple(shape)):
        raise ValueError(
            f"input has shape {tuple(addend[0].shape)} and the product has {tuple(shape)}"
        )
    names = [library.type_of(array) for array in arrays]
    numbers = [number.item() if hasattr(number, "item") else number for number in (alpha, beta)]
    if addend and type(operands[2]) in (int, float, complex):
        names, numbers = names[:2], [*numbers, operands[2]]
    factor_type = _factor_type(names, numbers)
    is_wide = factor_type == "int8" and "int64" in names
    target = None if out is None else checked_output(library, out, shape, arrays)
    result_type = stored_type(
        library, "int64" if is_wide else _RESULTS[factor_type][0], dtype, target
    )
    if factor_type in _types.COMPLEX and result_type not in _types.COMPLEX:
        raise TypeError(f"the product is complex, and cannot be stored as {result_type}")
    product = Product(factor_type, result_type, complex(numbers[0]), complex(numbers[1]))
    if library.is_lazy:
        from ._dask.products import lazy_product

        return lazy_product(product, shape, a, b, *addend)
    return delivered(library, library.call(a, product.run, library, target, *arrays), out)


def matmul(a: Array, b: Array, *, dtype: Any = None, out: Array | None = None) -> Array:
    """`a @ b`, with the shapes of `numpy.matmul`.

    Floats keep their precision: there is no TF32. Integers are exact, and saturate where they are
    stored: int8 gives int32, and the others, whose values must fit int32, give int64. `dtype` or
    `out` chooses another type.
    """
    return _multiply([a, b], 1, 0, dtype, out)


def addmv(
    input: Array,
    mat: Array,
    vec: Array,
    *,
    beta: complex = 1,
    alpha: complex = 1,
    dtype: Any = None,
    out: Array | None = None,
) -> Array:
    """`beta * input + alpha * (mat @ vec)`, as `torch.addmv`.

    `input` may be one number, or `out` itself. With a beta of 0 it is not read. The types are those
    of `matmul`.
    """
    return _multiply([mat, vec, input], alpha, beta, dtype, out, ranks=(2, 1))
