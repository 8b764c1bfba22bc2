"""Calls a function on each chunk of some arrays, with a halo."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate, count
from typing import Any, NamedTuple

import dask.array as da
from dask.array.overlap import ensure_minimum_chunksize, overlap
from dask.array.utils import meta_from_array
from dask.layers import ArrayBlockIdDep

from .. import _threads, _types
from .._arrays import Array
from .._libraries import library_of

# A label names an axis that several arrays have.
Labels = tuple[int, ...]
Operand = tuple[Array, Labels]


class Place(NamedTuple):
    """Of a chunk with its halo, along one axis."""

    first: int  # the chunk's own elements are from here
    end: int
    offset: int  # in the whole, of its index 0
    extent: int  # of the whole


class Cut(NamedTuple):
    chunks: tuple[int, ...]
    halo: int
    wraps: bool

    def places(self) -> list[Place]:
        starts = list(accumulate(self.chunks, initial=0))
        firsts = [self.halo if self.wraps or start > 0 else 0 for start in starts]
        return [
            Place(first, first + size, start - first, starts[-1])
            for size, start, first in zip(self.chunks, starts, firsts, strict=False)
        ]


class Result(NamedTuple):
    labels: Labels  # with every cut among them
    shape: Sequence[int]
    dtype: str
    reduced: Labels = ()  # those along which a chunk gives one element


def chunked_axes(operands: Sequence[Operand]) -> dict[int, tuple[int, ...]]:
    """The finest chunks along each axis that has several."""
    finest: dict[int, tuple[int, ...]] = {}
    for array, labels in operands:
        for label, chunks in zip(labels, array.chunks, strict=True):
            filled = tuple(size for size in chunks if size > 0)
            if len(filled) > len(finest.get(label, (0,))):
                finest[label] = filled
    return finest


def cut(chunks: tuple[int, ...], halo: int = 0, wraps: bool = False) -> Cut:
    """A halo comes from the next chunk alone, so smaller ones are joined."""
    chunks = ensure_minimum_chunksize(min(halo, sum(chunks)), chunks)
    return Cut(tuple(chunks), halo if len(chunks) > 1 else 0, wraps)


def own_part(array: Array, labels: Labels, places: Mapping[int, Place]) -> Array:
    """Without its halo."""
    parts = (slice(*places[label][:2]) if label in places else slice(None) for label in labels)
    return array[(*parts, ...)]


def _task(
    function: Callable[..., Sequence[Any]],
    places: Mapping[int, list[Place]],
    threads: int,
    index: tuple[int, ...],
    *blocks: Any,
) -> Sequence[Any]:
    arrays = []
    for block in blocks:
        # Dask nests a block in a list for each axis that is not the task's.
        while isinstance(block, list):
            (block,) = block
        arrays.append(library_of(block).adopt(block))
    library = library_of(arrays[0])
    own = {
        label: along[number] for (label, along), number in zip(places.items(), index, strict=True)
    }
    token = _threads.limit.set(threads)
    try:
        return library.call(arrays[0], function, library, own, *arrays)
    finally:
        _threads.limit.reset(token)


def _with_halos(array: Array, labels: Labels, cuts: Mapping[int, Cut]) -> Array:
    along = {position: cuts[label] for position, label in enumerate(labels) if label in cuts}
    array = array.rechunk(
        tuple(
            along[position].chunks if position in along else (extent,)
            for position, extent in enumerate(array.shape)
        )
    )
    depth = {position: each.halo for position, each in along.items() if each.halo}
    if not depth:
        return array
    wraps = {position: "periodic" if along[position].wraps else "none" for position in depth}
    return overlap(
        array, depth, {position: wraps.get(position, "none") for position in range(array.ndim)}
    )


def map_chunks(
    name: str,
    function: Callable[..., Sequence[Any]],
    operands: Sequence[Operand],
    cuts: Mapping[int, Cut],
    results: Sequence[Result],
) -> list[Array]:
    """`function(library, places, *blocks)` gives a block of each result. Other axes come whole."""
    index = tuple(cuts)
    chunks = {label: each.chunks for label, each in cuts.items()}
    arguments: list[Any] = [ArrayBlockIdDep(tuple(chunks.values())), index] if cuts else [(), None]
    unshared = count(-1, -1)
    for array, labels in operands:
        own = tuple(label if label in cuts else next(unshared) for label in labels)
        arguments += [_with_halos(array, labels, cuts), own]
    places = {label: each.places() for label, each in cuts.items()}
    like = operands[0][0]
    together = da.blockwise(
        partial(_task, function, places, _threads.limit.get()),
        index,
        *arguments,
        token=name,
        align_arrays=False,
        adjust_chunks=chunks,
        meta=meta_from_array(like, len(index)),
    )
    return [
        da.blockwise(
            operator.getitem,
            result.labels,
            *(together, index, number, None),
            token=f"{name}-result",
            align_arrays=False,
            new_axes={
                label: extent
                for label, extent in zip(result.labels, result.shape, strict=True)
                if label not in cuts
            },
            adjust_chunks={label: 1 for label in result.reduced if label in cuts},
            meta=meta_from_array(like, len(result.labels), _types.numpy_type(result.dtype)),
        )
        for number, result in enumerate(results)
    ]
