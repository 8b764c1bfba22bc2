"""Weighted sums."""

import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._arrays import Array
from .._operands import checked_axes, checked_axis
from ._arguments import (
    Axes,
    Frozen,
    Integers,
    Modes,
    Nan,
    box_sides,
    each,
    frozen,
    side,
    thawed,
    window_sides,
)
from ._filters import Combined, Filter, Identity, Kind, Window
from ._run import run
from ._windows import box, dense, groups, separable

Sigmas = float | Sequence[float]
_MAX_RADIUS = 1 << 23


def _with_parts(weights: Array, make: Callable[[Array], Filter]) -> Filter | tuple[Filter, Filter]:
    return (
        (make(weights.real), make(weights.imag))
        if np.iscomplexobj(weights)
        else make(weights.astype(np.float64))
    )


def _weighted(
    rank: int,
    fill: float,
    skips_nan: bool,
    given: Frozen,
    mode: str,
    origin: Integers,
    axes: Axes,
    convolves: bool,
) -> Filter | tuple[Filter, Filter]:
    weights = thawed(given)
    sides = window_sides(rank, checked_axes(axes, rank), weights.shape, origin, mode, "weights")
    if convolves:
        weights, sides = np.flip(weights), [each.mirrored() for each in sides]
    elif np.iscomplexobj(weights):
        weights = weights.conj()
    return _with_parts(weights, lambda part: dense(Kind.WEIGHTS, sides, part, fill, skips_nan))


def _bell(sigma: float, order: int, radius: int) -> Array:
    """The Gaussian over its own sum, or its derivative, for a correlation."""
    at = np.arange(-radius, radius + 1) / sigma
    bell = np.exp(-0.5 * at * at)
    hermite = np.polynomial.hermite_e.HermiteE.basis(order)
    return hermite(at) / sigma**order * bell / bell.sum()


def _gaussian(
    rank: int,
    fill: float,
    skips_nan: bool,
    sigma: Sigmas,
    order: Integers,
    mode: Modes,
    truncate: float,
    radius: Any,
    axes: Axes,
) -> Filter:
    along = checked_axes(axes, rank)
    named = {"sigma": sigma, "order": order, "mode": mode, "radius": radius}
    sides, lines = [], []
    for axis, width, degree, border, reach in zip(
        along, *(each(value, len(along), name) for name, value in named.items()), strict=True
    ):
        if not 0 <= width < math.inf:
            raise ValueError(f"sigma is {width}; give a number from 0 up")
        if width <= 1e-15:
            continue
        if reach is None:
            reach = int(min(truncate * float(width) + 0.5, _MAX_RADIUS))
        if not isinstance(reach, numbers.Integral) or int(reach) < 0:
            raise ValueError(f"the radius is {reach}; it must be a nonnegative integer")
        if int(reach) >= _MAX_RADIUS:
            raise MemoryError("the Gaussian's radius is past the limit, 2**23")
        if degree < 0:
            raise ValueError(f"the order is {degree}; it must be non-negative")
        sides.append(side(axis, 2 * int(reach) + 1, 0, border))
        lines.append(_bell(float(width), degree, int(reach)))
    return separable(sides, lines, fill, skips_nan)


def _derivatives(
    rank: int,
    fill: float,
    skips_nan: bool,
    order: int,
    sigma: Sigmas,
    mode: Modes,
    truncate: float,
    radius: Any,
    axes: Axes,
) -> Filter:
    """The Laplacian for the second order, and the gradient's magnitude for the first."""
    along = checked_axes(axes, rank)
    if order == 2 and len(along) < rank:
        sigmas = dict(zip(along, each(sigma, len(along), "sigma"), strict=True))
        sigma = [sigmas.get(axis, 0) for axis in range(rank)]
    parts = [
        _gaussian(
            rank,
            fill,
            skips_nan,
            sigma,
            [order * (other == axis) for other in range(rank)],
            border,
            truncate,
            radius,
            None,
        )
        for axis, border in zip(along, each(mode, len(along), "mode"), strict=True)
    ]
    return Combined("add" if order == 2 else "magnitude", parts) if parts else Identity()


def _uniform(
    rank: int,
    fill: float,
    skips_nan: bool,
    size: Integers,
    mode: Modes,
    origin: Integers,
    axes: Axes,
) -> Filter:
    return box(Kind.BOX, box_sides(checked_axes(axes, rank), size, origin, mode), fill, skips_nan)


def line(
    rank: int,
    fill: float,
    skips_nan: bool,
    kind: Kind,
    size: int,
    axis: int,
    mode: str,
    origin: int,
) -> Filter:
    return Window(kind, [side(checked_axis(axis, rank), size, origin, mode)], fill, skips_nan)


def _edges(rank: int, fill: float, skips_nan: bool, middle: int, axis: int, mode: Modes) -> Filter:
    first = checked_axis(axis, rank)
    modes = each(mode, rank, "mode")
    sides = [
        side(own, 3, 0, modes[own]) for own in sorted(range(rank), key=lambda own: own != first)
    ]
    return separable(sides, [[-1, 0, 1]] + [[1, middle, 1]] * (rank - 1), fill, skips_nan)


def _laplace(rank: int, fill: float, skips_nan: bool, mode: Modes, axes: Axes) -> Filter:
    sides = box_sides(checked_axes(axes, rank), 3, 0, mode)
    parts = [Window(Kind.LAPLACE, sides[part], fill, skips_nan) for part in groups(sides)]
    return Combined("add", parts) if len(parts) > 1 else parts[0] if parts else Identity()


def correlate(
    input: Array,
    weights: Array,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """Sums the neighbours of each element, times their weights."""
    return run(input, output, _weighted, cval, nan, frozen(weights), mode, origin, axes, False)


def correlate1d(
    input: Array,
    weights: Array,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    nan: Nan = "propagate",
) -> Array:
    """As `correlate`, along one axis."""
    return run(input, output, _weighted, cval, nan, frozen(weights), mode, origin, (axis,), False)


def convolve(
    input: Array,
    weights: Array,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """As `correlate`, with the weights mirrored."""
    return run(input, output, _weighted, cval, nan, frozen(weights), mode, origin, axes, True)


def convolve1d(
    input: Array,
    weights: Array,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    nan: Nan = "propagate",
) -> Array:
    """As `convolve`, along one axis."""
    return run(input, output, _weighted, cval, nan, frozen(weights), mode, origin, (axis,), True)


def gaussian_filter(
    input: Array,
    sigma: Sigmas,
    order: Integers = 0,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | Sequence[int | None] | None = None,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """Blurs by a Gaussian, or by its derivative of that `order`.

    It reaches `truncate` sigmas, or else `radius` elements. A sigma of 0 leaves its axis alone.
    """
    return run(input, output, _gaussian, cval, nan, sigma, order, mode, truncate, radius, axes)


def gaussian_filter1d(
    input: Array,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
    nan: Nan = "propagate",
) -> Array:
    """As `gaussian_filter`, along one axis."""
    return run(input, output, _gaussian, cval, nan, sigma, order, mode, truncate, radius, (axis,))


def gaussian_laplace(
    input: Array,
    sigma: Sigmas,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    truncate: float = 4.0,
    radius: int | Sequence[int | None] | None = None,
) -> Array:
    """The sum of a Gaussian's second derivatives along the axes."""
    return run(
        input, output, _derivatives, cval, "propagate", 2, sigma, mode, truncate, radius, axes
    )


def gaussian_gradient_magnitude(
    input: Array,
    sigma: Sigmas,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    truncate: float = 4.0,
    radius: int | Sequence[int | None] | None = None,
) -> Array:
    """The root of the sum of the squares of a Gaussian's first derivatives."""
    return run(
        input,
        output,
        _derivatives,
        cval,
        "propagate",
        1,
        sigma,
        mode,
        truncate,
        radius,
        axes,
    )


def uniform_filter(
    input: Array,
    size: Integers = 3,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Integers = 0,
    *,
    axes: Axes = None,
    nan: Nan = "propagate",
) -> Array:
    """The mean of a box around each element."""
    return run(input, output, _uniform, cval, nan, size, mode, origin, axes)


def uniform_filter1d(
    input: Array,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
    *,
    nan: Nan = "propagate",
) -> Array:
    """As `uniform_filter`, along one axis."""
    return run(input, output, line, cval, nan, Kind.BOX, size, axis, mode, origin)


def sobel(
    input: Array, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0
) -> Array:
    """Weights of -1 0 1 along `axis`, and 1 2 1 along the others. Give a signed `output`."""
    return run(input, output, _edges, cval, "propagate", 2, axis, mode)


def prewitt(
    input: Array, axis: int = -1, output: Any = None, mode: Modes = "reflect", cval: complex = 0.0
) -> Array:
    """Weights of -1 0 1 along `axis`, and 1 1 1 along the others. Give a signed `output`."""
    return run(input, output, _edges, cval, "propagate", 1, axis, mode)


def laplace(
    input: Array,
    output: Any = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
) -> Array:
    """Weights of 1 -2 1 along each axis, summed. A signed `output` keeps the sign."""
    return run(input, output, _laplace, cval, "propagate", mode, axes)
