"""Minima, maxima, ranks and grey morphology."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays import Array
from .._libraries import on_host
from .._operands import checked_axes
from ._arguments import (
    ArgumentError,
    Axes,
    Frozen,
    Integers,
    Modes,
    Nan,
    box_sides,
    each,
    frozen,
    frozen_footprint,
    mirrored_origins,
    thawed,
    window_sides,
)
from ._filters import MAX_AXES, Chain, Combined, Filter, Identity, Kind, Side, Window
from ._linear import line
from ._run import run
from ._windows import extreme, squeezed

# The sides, and a footprint unless it is the whole box.
Shape = tuple[list[Side], Array | None]


def _sizes_and_mask(
    size: Any, footprint: Frozen | None, count: int
) -> tuple[Sequence[int], Array | None]:
    if footprint is not None:
        mask = thawed(footprint) != 0
        return mask.shape, mask
    if size is None:
        raise ArgumentError("give a size or a footprint")
    return each(size, count, "size"), None


def _shape(
    rank: int,
    size: Any,
    footprint: Frozen | None,
    mode: Modes,
    origin: Integers,
    axes: Axes,
    mirrors: bool = False,
) -> Shape:
    along = checked_axes(axes, rank)
    sizes, mask = _sizes_and_mask(size, footprint, len(along))
    if mask is not None and not mask.any():
        raise ValueError("an all-zero footprint is not supported")
    if mirrors and len(sizes) == len(along):
        origin, mask = mirrored_origins(origin, sizes), None if mask is None else np.flip(mask)
    if mask is None or mask.all():
        return box_sides(along, sizes, origin, mode), None
    return squeezed(window_sides(rank, along, mask.shape, origin, mode, "footprint"), mask)


def _extreme(rank: int, fill: float, skips_nan: bool, kind: Kind, *window: Any) -> Filter:
    return extreme(kind, *_shape(rank, *window), fill, skips_nan)


def _two_steps(rank: int, fill: float, skips_nan: bool, kind: Kind, *window: Any) -> Filter:
    sides, mask = shape = _shape(rank, *window)
    opens = kind in (Kind.OPEN, Kind.WHITE_TOPHAT)
    mirror = _shape(rank, *window, True)  # type: ignore[call-arg]
    if 0 < len(sides) <= MAX_AXES and mirror[0] == [side.mirrored() for side in sides]:
        return Window(kind, sides, fill, skips_nan, [] if mask is None else [mask])
    steps = [
        extreme(Kind.MINIMUM, *shape, fill, skips_nan),
        extreme(Kind.MAXIMUM, *mirror, fill, skips_nan),
    ]
    both = Chain(steps if opens else steps[::-1])
    if kind in (Kind.OPEN, Kind.CLOSE):
        return both
    return Combined("subtract", [Identity(), both] if opens else [both, Identity()])


def _ranked(
    rank: int,
    fill: float,
    skips_nan: bool,
    kind: Kind,
    which: float,
    size: Any,
    footprint: Frozen | None,
    mode: Modes,
    origin: Integers,
    axes: Axes,
) -> Filter:
    along = checked_axes(axes, rank)
    sizes, mask = _sizes_and_mask(size, footprint, len(along))
    sides = window_sides(rank, along, sizes, origin, mode, "footprint")
    points = math.prod(sizes) if mask is None else int(mask.sum())
    if kind == Kind.PERCENTILE:
        if not -100 <= which <= 100:
            raise ArgumentError(f"invalid percentile {which}; it is from -100 to 100")
        which += 100 * (which < 0)
    if points == 0 or (kind == Kind.RANK and not -points <= which < points):
        raise ArgumentError(f"the rank is not within the footprint's {points} elements")
    if mask is None or mask.all():
        sides, mask = [side for side in sides if side.size > 1], None
    else:
        sides, mask = squeezed(sides, mask)
    if len(sides) > MAX_AXES:
        raise NotImplementedError(
            "a rank is served along up to three axes; give `axes`, or a size of 1"
        )
    return (
        Window(kind, sides, fill, skips_nan, [] if mask is None else [mask], which)
        if sides
        else Identity()
    )


def _flat(footprint: Frozen | None, structure: Any) -> Frozen | None:
    if structure is None:
        return footprint
    heights = on_host(structure)
    mask = np.ones(heights.shape, bool) if footprint is None else thawed(footprint) != 0
    if mask.shape != heights.shape:
        raise ArgumentError(f"structure has shape {heights.shape} and footprint has {mask.shape}")
    if heights[mask].any():
        raise NotImplementedError("only a flat structure is served: give a footprint, or zeros")
    return frozen(mask)


def minimum_filter(
    input: Array,
    size: Integers | None = None,
    footprint: Array | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """The least value in a box of that `size`, or under a `footprint`."""
    window = size, frozen_footprint(size, footprint), mode, origin, axes
    return run(input, output, _extreme, cval, nan, Kind.MINIMUM, *window, real_only=True)


def minimum_filter1d(
    input: Array,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
    *,
    nan: Nan = "propagate",
) -> Array:
    """As `minimum_filter`, along one axis."""
    return run(
        input, output, line, cval, nan, Kind.MINIMUM, size, axis, mode, origin, real_only=True
    )


def maximum_filter(
    input: Array,
    size: Integers | None = None,
    footprint: Array | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """The largest value in a box of that `size`, or under a `footprint`."""
    window = size, frozen_footprint(size, footprint), mode, origin, axes
    return run(input, output, _extreme, cval, nan, Kind.MAXIMUM, *window, real_only=True)


def maximum_filter1d(
    input: Array,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
    *,
    nan: Nan = "propagate",
) -> Array:
    """As `maximum_filter`, along one axis."""
    return run(
        input, output, line, cval, nan, Kind.MAXIMUM, size, axis, mode, origin, real_only=True
    )


def median_filter(
    input: Array,
    size: Integers | None = None,
    footprint: Array | None = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """The median of a box of that `size`, or under a `footprint`. Of two, it is the larger."""
    window = size, frozen_footprint(size, footprint), mode, origin, axes
    return run(input, output, _ranked, cval, nan, Kind.MEDIAN, 0, *window, real_only=True)


def rank_filter(
    input: Array,
    rank: int,
    size: Integers | None = None,
    footprint: Array | None = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """The value in the window that has `rank` below it. -1 is the largest."""
    window = size, frozen_footprint(size, footprint), mode, origin, axes
    return run(
        input, output, _ranked, cval, nan, Kind.RANK, operator.index(rank), *window, real_only=True
    )


def percentile_filter(
    input: Array,
    percentile: float,
    size: Integers | None = None,
    footprint: Array | None = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """Of the n values in the window, that of rank `int(n * percentile / 100)`."""
    window = size, frozen_footprint(size, footprint), mode, origin, axes
    return run(
        input, output, _ranked, cval, nan, Kind.PERCENTILE, percentile, *window, real_only=True
    )


def grey_erosion(
    input: Array,
    size: Integers | None = None,
    footprint: Array | None = None,
    structure: Array | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """As `minimum_filter`. A `structure` must be flat."""
    window = size, _flat(frozen_footprint(size, footprint), structure), mode, origin, axes
    return run(input, output, _extreme, cval, nan, Kind.MINIMUM, *window, real_only=True)


def grey_dilation(
    input: Array,
    size: Integers | None = None,
    footprint: Array | None = None,
    structure: Array | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """As `maximum_filter`, with the window mirrored. A `structure` must be flat."""
    window = size, _flat(frozen_footprint(size, footprint), structure), mode, origin, axes
    return run(input, output, _extreme, cval, nan, Kind.MAXIMUM, *window, True, real_only=True)


def grey_opening(
    input: Array,
    size: Integers | None = None,
    footprint: Array | None = None,
    structure: Array | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """`grey_erosion`, and then `grey_dilation`."""
    window = size, _flat(frozen_footprint(size, footprint), structure), mode, origin, axes
    return run(input, output, _two_steps, cval, nan, Kind.OPEN, *window, real_only=True)


def grey_closing(
    input: Array,
    size: Integers | None = None,
    footprint: Array | None = None,
    structure: Array | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """`grey_dilation`, and then `grey_erosion`."""
    window = size, _flat(frozen_footprint(size, footprint), structure), mode, origin, axes
    return run(input, output, _two_steps, cval, nan, Kind.CLOSE, *window, real_only=True)


def white_tophat(
    input: Array,
    size: Integers | None = None,
    footprint: Array | None = None,
    structure: Array | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """The input minus its `grey_opening`."""
    window = size, _flat(frozen_footprint(size, footprint), structure), mode, origin, axes
    return run(input, output, _two_steps, cval, nan, Kind.WHITE_TOPHAT, *window, real_only=True)


def black_tophat(
    input: Array,
    size: Integers | None = None,
    footprint: Array | None = None,
    structure: Array | None = None,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """The input's `grey_closing` minus the input."""
    window = size, _flat(frozen_footprint(size, footprint), structure), mode, origin, axes
    return run(input, output, _two_steps, cval, nan, Kind.BLACK_TOPHAT, *window, real_only=True)
