"""Filters of chunks."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from .._arrays import Array, Library
from ..ndimage._filters import Reach
from .chunks import Place, Result, chunked_axes, cut, map_chunks, own_part


def _filter_chunk(
    function: Callable[..., Array], library: Library, places: Mapping[int, Place], *blocks: Array
) -> list[Array]:
    return [own_part(function(library, *blocks), tuple(range(blocks[0].ndim)), places)]


def lazy_filter(
    function: Callable[..., Array], arrays: Sequence[Array], reach: Mapping[int, Reach], dtype: str
) -> Array:
    """`function(library, *blocks)` filters arrays of one shape."""
    labels = tuple(range(arrays[0].ndim))
    operands = [(array, labels) for array in arrays]
    cuts = {}
    for axis, chunks in chunked_axes(operands).items():
        halo, wraps = reach.get(axis, Reach(0, frozenset()))
        if halo is None or len(wraps) > 1:
            cause = (
                "it repeats until nothing changes"
                if halo is None
                else "its modes mix wrap with others"
            )
            raise ValueError(
                f"this filter cannot be cut along axis {axis}, since {cause}; "
                f"rechunk({{{axis}: -1}})"
            )
        cuts[axis] = cut(chunks, halo, True in wraps)
    result = Result(labels, arrays[0].shape, dtype)
    return map_chunks("filter", partial(_filter_chunk, function), operands, cuts, [result])[0]
