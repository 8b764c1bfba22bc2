"""Counts the values that pass a threshold."""

import math
import operator
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from . import _native, _types
from ._arrays import Array, Library
from ._operands import gather

# In the order of halation_comparison.
Comparison: TypeAlias = Literal[">", ">=", "<", "<=", "==", "!="]
_COMPARISONS: tuple[str, ...] = get_args(Comparison)
_OPERATORS = (operator.gt, operator.ge, operator.lt, operator.le, operator.eq, operator.ne)
# Room for more keys than this is made only once they are known to be there.
_FIRST_ROOM = 1 << 24
_MAX_AREA = 1 << 31


class Count(NamedTuple):
    comparison: int
    level: float | None  # or else an array is the threshold

    def run(
        self, library: Library, values: Array, area: Array | None, by: Array | None
    ) -> tuple[Array, ...]:
        """The keys and their counts, or without `by` one count."""
        comparison, level = self
        types = {library.type_of(array) for array in (values, area) if array is not None}
        # The kernels compare nothing wider than an f64 holds.
        if types & {"int64", "uint64"} or (area is not None and math.prod(area.shape) >= _MAX_AREA):
            other: Array = level if area is None else area
            passes = _OPERATORS[comparison](values, other) & (values == values) & (other == other)
            values, area, comparison, level = library.adopt(passes), None, 0, 0

        def call(keys: Array | None, counts: Array) -> int:
            image, labels, levels, found = (
                None if array is None else library.export(array)
                for array in (values, by, area, keys)
            )
            where = library.where(values)
            return _native.count(
                image,
                labels,
                levels,
                float(level or 0),
                comparison,
                found,
                library.export(counts),
                where,
            )

        if by is None:
            total = library.empty(values, [1], "int64")
            call(None, total)
            return (total.reshape(()),)
        key_type = library.type_of(by)
        room = min(math.prod(by.shape), 256 ** np.dtype(key_type).itemsize, _FIRST_ROOM)
        while True:
            keys, counts = (library.empty(by, [room], name) for name in (key_type, "int64"))
            found = call(keys, counts)
            if found == room:
                return keys, counts
            if found < room:
                return _trimmed(library, keys, found), _trimmed(library, counts, found)
            room = found


def _trimmed(library: Library, array: Array, length: int) -> Array:
    """A copy, since a slice would keep all the room alive."""
    name = library.type_of(array)
    return library.converted(array[:length], name, library.empty(array, [length], name))


def _rounded(number: float, name: str) -> float:
    """By Halation's own conversion, since NumPy alone has no bfloat16."""
    wide = np.array(number)
    narrow = (np.empty((), np.uint16),) if name == "bfloat16" else np.empty((), name)
    _native.copy(wide, narrow, 1)
    _native.copy(narrow, wide, 1)
    return float(wide)


def count(
    values: Array, threshold: Array, by: Array | None = None, *, comparison: Comparison = ">"
) -> Array:
    """Counts the values that are above a threshold, or that pass another `comparison` with it.

    threshold: a number, or an array that broadcasts to the values. NaN on either side never counts.
        As in NumPy, a Python float is first rounded to the values' own float type.
    by: an integer key for each value, or an array of them that broadcasts. The result is then the
        keys that have a count, in rising order, and their counts. On a GPU, that call waits.
    """
    if comparison not in _COMPARISONS:
        raise ValueError(f"comparison is {comparison!r}; give one of {' '.join(_COMPARISONS)}")
    is_number = isinstance(threshold, int | float | np.integer | np.floating)
    library, arrays = gather(
        values, *([] if is_number else [threshold]), *([] if by is None else [by])
    )
    values, shape = arrays[0], tuple(arrays[0].shape)
    if any(library.type_of(array) in _types.COMPLEX for array in arrays):
        raise TypeError("complex numbers have no order, and are no keys")
    for array in arrays:
        if np.broadcast_shapes(tuple(array.shape), shape) != shape:
            raise ValueError(
                f"shape {tuple(array.shape)} does not broadcast to the values' {shape}"
            )
    spread = [
        library.call(values, library.module.broadcast_to, array, shape) for array in arrays[1:]
    ]
    area = None if is_number else spread[0]
    by = None if by is None else spread[-1]
    if by is not None and library.type_of(by) not in _types.INTEGERS:
        raise TypeError(f"by is {library.type_of(by)}; keys are integers")
    level = (
        threshold.item() if isinstance(threshold, np.number) else threshold if is_number else None
    )
    source = library.type_of(values)
    if type(threshold) is float and source not in (*_types.INTEGERS, "float64"):
        level = _rounded(threshold, source)
    counting = Count(_COMPARISONS.index(comparison), level)
    if library.is_lazy:
        from ._dask.reductions import lazy_count

        return lazy_count(counting, values, area, by)
    results = library.call(values, counting.run, library, values, area, by)
    return library.finish_number(results[0]) if by is None else tuple(map(library.finish, results))
