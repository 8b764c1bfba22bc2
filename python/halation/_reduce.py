"""Reductions over any axes."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from . import _native, _types
from ._arrays import Array, Library
from ._operands import checked_axes, checked_output, delivered, gather, stored_type

# In the order of halation_reduce_op.
Op: TypeAlias = Literal[
    "sum",
    "mean",
    "prod",
    "prod_nonzero",
    "min",
    "max",
    "absmax",
    "norm1",
    "norm2",
    "argmin",
    "argmax",
    "var",
    "std",
]
OPS: tuple[str, ...] = get_args(Op)
EXTREMES = ("min", "max", "absmax")


class Reduction(NamedTuple):
    op: str
    axes: tuple[int, ...]  # rising
    keepdims: bool
    result_type: str
    skips_nan: bool
    ddof: float

    def shape_from(self, shape: Iterable[int]) -> list[int]:
        if self.keepdims:
            return [1 if axis in self.axes else n for axis, n in enumerate(shape)]
        return [n for axis, n in enumerate(shape) if axis not in self.axes]

    def run(self, library: Library, array: Array, out: Array | None = None) -> Array:
        if self.result_type == "bool" and not (
            self.op in EXTREMES and library.type_of(array) == "bool"
        ):
            return library.converted(
                self._replace(result_type="float64").run(library, array), "bool", out
            )
        if out is None:
            out = library.empty(array, self.shape_from(array.shape), self.result_type)
        views = library.export(array), library.export(out)
        where = library.where(array)
        _native.reduce(*views, OPS.index(self.op), self.axes, self.skips_nan, self.ddof, where)
        return out


def _usual_type(op: str, source: str) -> str:
    if source == "bool" and op in EXTREMES:
        return source
    return _types.LONG_NAMES[_native.reduce_type(OPS.index(op), _types.SHORT_NAMES[source])]


def reduce(
    array: Array,
    op: Op = "sum",
    axis: int | Iterable[int] | None = None,
    *,
    keepdims: bool = False,
    dtype: Any = None,
    out: Array | None = None,
    nan: Literal["propagate", "skip"] = "propagate",
    ddof: float = 0,
) -> Array:
    """Reduces an array over some of its axes, or by default all.

    op: sum, mean, prod, prod_nonzero, min, max, absmax, norm1, norm2, argmin, argmax, var or std.
        An index counts through the reduced axes in C order, and is the first of any that tie.
    keepdims: leaves the reduced axes in the result, with extent 1.
    dtype, out: the result's type, or its array. By default a float keeps its type. Integers are
        added up exactly, into int64, and saturate where they are stored.
    nan: "skip" takes a NaN as absent.
    ddof: var and std divide by the number of values less this.
    """
    if op not in OPS:
        hint = _native.suggestion(str(op), OPS, f"; there are {', '.join(OPS)}")
        raise ValueError(f"there is no reduction {op!r}{hint}")
    if ddof and op not in ("var", "std"):
        raise ValueError(f"ddof is {ddof}, but only var and std take one")
    library, (array,) = gather(array)
    source = library.type_of(array)
    if source in _types.COMPLEX:
        raise TypeError("reductions take real numbers; pass the real and imaginary parts")
    axes = tuple(sorted(checked_axes(axis, array.ndim)))
    reduction = Reduction(op, axes, bool(keepdims), source, _types.skips_nan(nan), float(ddof))
    shape = reduction.shape_from(array.shape)
    target = None if out is None else checked_output(library, out, shape, [array])
    reduction = reduction._replace(
        result_type=stored_type(library, _usual_type(op, source), dtype, target)
    )
    if library.is_lazy:
        from ._dask.reductions import lazy_reduction

        return lazy_reduction(array, reduction)
    return delivered(library, library.call(array, reduction.run, library, array, target), out)
