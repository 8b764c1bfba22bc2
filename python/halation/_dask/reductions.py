"""Reductions and counts of chunks."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial, reduce
from typing import Any

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array

from .. import _types
from .._arrays import Array, Library
from .._count import Count
from .._libraries import library_of
from .._reduce import Reduction
from .chunks import Labels, Place, Result, chunked_axes, cut, map_chunks
from .states import Merger, State, merger_for


def _unchanged(state: State, **_: Any) -> State:
    return state


def _flattened(nested: Any) -> Iterator[State]:
    if isinstance(nested, list):
        for each in nested:
            yield from _flattened(each)
    else:
        yield nested


def _merge_all(
    merge: Callable[[State, State], State],
    finish: Callable[[State], Any],
    nested: Any,
    computing_meta: bool = False,
    **_: Any,
) -> Any:
    if computing_meta:
        return nested
    # As in a whole array, NaN and infinity pass without a word.
    with np.errstate(all="ignore"):
        return finish(reduce(merge, _flattened(nested)))


def _merged(
    states: Array,
    axes: Labels,
    keepdims: bool,
    merge: Callable[[State, State], State],
    finish: Callable[[State], Any],
) -> Array:
    """`states` only poses as an array: each of its blocks is a State."""
    rank = states.ndim - (0 if keepdims else len(axes))
    return da.reduction(
        states,
        chunk=_unchanged,
        combine=partial(_merge_all, merge, _unchanged),
        aggregate=partial(_merge_all, merge, finish),
        axis=axes,
        keepdims=keepdims,
        dtype=states.dtype,
        concatenate=False,
        name="merge",
        meta=meta_from_array(states, rank),
    )


def _reduce_chunk(
    reduction: Reduction, library: Library, _: Mapping[int, Place], block: Array
) -> list[Array]:
    return [reduction.run(library, block)]


def _start(merger: Merger, _: Library, places: Mapping[int, Place], block: Array) -> list[State]:
    with np.errstate(all="ignore"):
        return [merger.start(block, places)]


def _finish(merger: Merger, state: State) -> Array:
    reduction, value = merger.reduction, merger.finish(state)
    result = library_of(value).converted(value, reduction.result_type)
    return result.reshape(reduction.shape_from(result.shape))


def lazy_reduction(array: Array, reduction: Reduction) -> Array:
    labels = tuple(range(array.ndim))
    operands = [(array, labels)]
    cuts = {axis: cut(chunks) for axis, chunks in chunked_axes(operands).items()}
    if not any(axis in cuts for axis in reduction.axes):
        kept = tuple(axis for axis in labels if reduction.keepdims or axis not in reduction.axes)
        result = Result(kept, reduction.shape_from(array.shape), reduction.result_type)
        return map_chunks(
            reduction.op, partial(_reduce_chunk, reduction), operands, cuts, [result]
        )[0]
    merger = merger_for(reduction, _types.name_of(array.dtype))
    shape = reduction._replace(keepdims=True).shape_from(array.shape)
    result = Result(labels, shape, reduction.result_type, reduction.axes)
    (states,) = map_chunks(reduction.op, partial(_start, merger), operands, cuts, [result])
    return _merged(
        states, reduction.axes, reduction.keepdims, merger.merge, partial(_finish, merger)
    )


def _count_chunk(
    counting: Count,
    has_keys: bool,
    library: Library,
    _: Mapping[int, Place],
    values: Array,
    *more: Array,
) -> list[State]:
    area = more[0] if counting.level is None else None
    return [counting.run(library, values, area, more[-1] if has_keys else None)]


def _merge_counts(first: State, second: State) -> State:
    if len(first) == 1:
        return (first[0] + second[0],)
    keys, places = np.unique(np.concatenate([first[0], second[0]]), return_inverse=True)
    counts = np.zeros_like(keys, dtype=np.int64)
    # Each list has a key once.
    counts[places[: len(first[0])]] = first[1]
    counts[places[len(first[0]) :]] += second[1]
    return keys, counts


def lazy_count(counting: Count, values: Array, area: Array | None, by: Array | None) -> Any:
    labels = tuple(range(values.ndim))
    operands = [(array, labels) for array in (values, area, by) if array is not None]
    cuts = {axis: cut(chunks) for axis, chunks in chunked_axes(operands).items()}
    function = partial(_count_chunk, counting, by is not None)
    (states,) = map_chunks(
        "count", function, operands, cuts, [Result(labels, [1] * len(labels), "int64", labels)]
    )
    state = _merged(states, labels, False, _merge_counts, _unchanged).to_delayed().item()
    if by is None:
        return da.from_delayed(state[0], (), meta=meta_from_array(states, 0))
    return tuple(
        da.from_delayed(state[number], (np.nan,), meta=meta_from_array(like, 1))
        for number, like in enumerate((by, states))
    )
