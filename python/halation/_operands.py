"""The arrays of one call: its inputs in one library, their axes, and its checked outputs."""

import operator
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _native, _types
from ._arrays import NUMPY, Array, Library, Stream
from ._libraries import library_of

# Of the search for a shared element, which may take exponential time. Past it, none is assumed,
# and the library still gives the right result.
_MAX_OVERLAP_WORK: Any = 10_000
_MIXED_DEVICES = "one array is on the GPU and another on the host; they must be in one place"


def checked_axis(axis: int, rank: int) -> int:
    if not -rank <= operator.index(axis) < rank:
        raise np.exceptions.AxisError(axis, rank)
    return operator.index(axis) % rank


def checked_axes(axes: int | Iterable[int] | None, rank: int) -> list[int]:
    """In their given order. None is all."""
    if axes is None:
        return list(range(rank))
    found = [checked_axis(axis, rank) for axis in (axes if isinstance(axes, Iterable) else [axes])]
    if len(set(found)) < len(found):
        raise ValueError(f"axes must be unique, and {axes} names one twice")
    return found


def _is_on_gpu(library: Library, array: Array) -> bool:
    return isinstance(library.where(array), Stream)


def gather(*values: Any) -> tuple[Library, list[Array]]:
    """Numbers and lists go where the arrays are. An array never changes its device."""
    if len(values) == 1:
        library = library_of(values[0])
        return library, [library.adopt(values[0])]
    owners = [library_of(value) for value in values]
    arrays = [owner.adopt(value) for owner, value in zip(owners, values, strict=True)]
    others = [index for index, owner in enumerate(owners) if owner is not NUMPY]
    if not others:
        return NUMPY, arrays
    library, like = owners[others[0]], arrays[others[0]]
    for index, (owner, value) in enumerate(zip(owners, values, strict=True)):
        if owner is library:
            continue
        if owner is not NUMPY:
            raise TypeError(f"arrays of {library.name} and {owner.name} cannot be mixed")
        if isinstance(value, np.ndarray) and value.ndim and _is_on_gpu(library, like):
            raise ValueError(_MIXED_DEVICES)
        arrays[index] = library.from_host(like, arrays[index])
    return library, arrays


def _stand_in(library: Library, array: Array) -> Array:
    """It has the same addresses, wherever those are, and must never be read."""
    if type(array) is np.ndarray:
        return array
    address, size, shape, strides = _native.layout(library.export(array))
    interface = {
        "version": 3,
        "typestr": f"|V{size}",
        "data": (address or 1, True),
        "shape": tuple(shape),
        "strides": tuple(size * stride for stride in strides),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def _share_elements(first: Array, second: Array) -> bool:
    try:
        return np.shares_memory(first, second, max_work=_MAX_OVERLAP_WORK)
    except np.exceptions.TooHardError:
        return False


def _are_one(first: Array, second: Array) -> bool:
    return (first.ctypes.data, first.shape, first.strides, first.itemsize) == (
        second.ctypes.data,
        second.shape,
        second.strides,
        second.itemsize,
    )


def checked_output(
    library: Library,
    out: Any,
    shape: Sequence[int],
    inputs: Sequence[Array],
    other_outputs: Sequence[Array] = (),
) -> Array:
    """`out` as an array to write. It may be an input itself, but no other part of one."""
    owner = library_of(out)
    if library.is_lazy:
        owner = library
    elif owner is not library:
        if hasattr(out, "shape") and _is_on_gpu(owner, out) != any(
            _is_on_gpu(library, each) for each in inputs
        ):
            raise ValueError(_MIXED_DEVICES)
        raise TypeError(f"the output must be an array of {library.name}, as the input is")
    array = owner.adopt_output(out)
    if tuple(array.shape) != tuple(shape):
        raise ValueError(
            f"the output has shape {tuple(array.shape)} and the result has {tuple(shape)}"
        )
    own = _stand_in(library, array)
    for other in (_stand_in(library, each) for each in inputs):
        if _share_elements(own, other) and not _are_one(own, other):
            raise ValueError("the output overlaps an input; give the input itself, or other memory")
    if any(_share_elements(own, _stand_in(library, other)) for other in other_outputs):
        raise ValueError("two outputs overlap")
    return array


def stored_type(library: Library, usual: str, dtype: Any, target: Array | None) -> str:
    """That of a result, for a function that takes both `dtype` and `out`."""
    asked = usual if dtype is None else _types.name_of(dtype)
    if target is None:
        return asked
    if dtype is not None and library.type_of(target) != asked:
        raise TypeError(f"dtype is {asked} and the output is {library.type_of(target)}")
    return library.type_of(target)


def delivered(library: Library, result: Array, out: Any) -> Array:
    """What a call returns, of a new array or one from checked_output()."""
    if out is None:
        return library.finish_number(result)
    library.assign(out, result)
    return out
