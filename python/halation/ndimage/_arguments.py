"""SciPy's conventions for axes, modes, origins and footprints."""

import operator
import warnings
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from .._arrays import Array
from .._libraries import on_host
from ._filters import Border, Side

Axes: TypeAlias = int | Sequence[int] | None
Integers: TypeAlias = int | Sequence[int]
Modes: TypeAlias = str | Sequence[str]
Nan: TypeAlias = Literal["propagate", "skip"]
# An array as a key of a cache: its bytes, dtype and shape.
Frozen: TypeAlias = tuple[bytes, Any, tuple[int, ...]]

_BORDERS = {
    "nearest": Border.EDGE,
    "constant": Border.CONSTANT,
    "grid-constant": Border.CONSTANT,
    "reflect": Border.SYMMETRIC,
    "grid-mirror": Border.SYMMETRIC,
    "mirror": Border.REFLECT101,
    "wrap": Border.WRAP,
    "grid-wrap": Border.WRAP,
}


class ArgumentError(ValueError, RuntimeError):
    """A wrong argument for which SciPy raises RuntimeError. Code may catch either."""


def frozen(value: Any) -> Frozen:
    array = value if type(value) is np.ndarray else on_host(value)
    if array.dtype.hasobject:
        array = array.astype(np.float64)
    return array.tobytes(), array.dtype, array.shape


def thawed(array: Frozen) -> Array:
    return np.frombuffer(array[0], array[1]).reshape(array[2])


def frozen_footprint(size: Any, footprint: Any) -> Frozen | None:
    if footprint is None:
        return None
    if size is not None:
        warnings.warn("ignoring size because footprint is set", UserWarning, stacklevel=3)
    return frozen(footprint)


def is_sequence(value: Any) -> bool:
    return not isinstance(value, str) and np.iterable(value)


def each(value: Any, count: int, name: str) -> list[Any]:
    values = list(value) if is_sequence(value) else [value] * count
    if len(values) != count:
        raise ArgumentError(
            f"{name} has {len(values)} values for {count} axes; give one for all, or one for each"
        )
    return values


def border_of(mode: Any) -> Border:
    if not isinstance(mode, str) or mode not in _BORDERS:
        raise ArgumentError(
            f"the boundary mode {mode!r} is not supported; there are {', '.join(_BORDERS)}"
        )
    return _BORDERS[mode]


def side(axis: int, size: int, origin: int, mode: str) -> Side:
    size = operator.index(size)
    if size < 1:
        raise ArgumentError(f"the filter's size is {size}; give one from 1 up")
    anchor = size // 2 + operator.index(origin)
    if not 0 <= anchor < size:
        raise ValueError(
            f"invalid origin {origin}: for a size of {size} "
            f"it is from {-(size // 2)} to {(size - 1) // 2}"
        )
    return Side(axis, size, anchor, border_of(mode))


def box_sides(axes: Sequence[int], size: Any, origin: Integers, mode: Modes) -> list[Side]:
    """Sizes are in the order of `axes`, and one of 1 or less leaves its axis alone."""
    given = (
        each(value, len(axes), name)
        for name, value in [("size", size), ("origin", origin), ("mode", mode)]
    )
    return [side(axis, int(n), *rest) for axis, n, *rest in zip(axes, *given, strict=True) if n > 1]


def window_sides(
    rank: int, axes: Sequence[int], shape: Sequence[int], origin: Integers, mode: Modes, name: str
) -> list[Side]:
    """An array's axes lie along the image's in rising order, whatever the order of `axes`."""
    if len(shape) != len(axes) or 0 in shape:
        raise ArgumentError(
            f"{name}.ndim ({len(shape)}) must match len(axes) ({len(axes)}), and it cannot be empty"
        )
    if is_sequence(mode):
        raise ArgumentError(
            "A sequence of modes is not supported by a filter that is not separable"
        )
    origins = dict(
        zip(
            axes if len(axes) < rank else sorted(axes),
            each(origin, len(axes), "origin"),
            strict=True,
        )
    )
    return [
        side(axis, size, origins[axis], str(mode))
        for axis, size in zip(sorted(axes), shape, strict=True)
    ]


def mirrored_origins(origin: Integers, shape: Sequence[int]) -> list[int]:
    return [
        -offset - (1 - size % 2)
        for offset, size in zip(each(origin, len(shape), "origin"), shape, strict=True)
    ]
