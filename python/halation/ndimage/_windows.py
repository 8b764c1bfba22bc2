"""Filters of any number of axes, made of the library's, which have up to three."""

from collections.abc import Sequence

import numpy as np

from .._arrays import Array
from ._filters import MAX_AXES, Border, Chain, Combined, Filter, Identity, Kind, Side, Window, chain


def groups(sides: Sequence[Side], size: int = MAX_AXES) -> list[slice]:
    return [slice(first, first + size) for first in range(0, len(sides), size)]


def _in_one_call(parts: Sequence[Filter], skips_nan: bool) -> Filter:
    if skips_nan and len(parts) > 1:
        raise NotImplementedError("a sum that skips NaN is served along up to three axes")
    return chain(parts)


def separable(
    sides: Sequence[Side], lines: Sequence[Array], fill: float, skips_nan: bool
) -> Filter:
    # SciPy pads anew for each axis, which is the same only where a line leaves the fill as it is.
    pads_once = (
        fill == 0
        or all(side.border != Border.CONSTANT for side in sides)
        or all(abs(np.sum(line) - 1) < 1e-12 for line in lines[:-1])
    )
    passes = groups(sides, MAX_AXES if pads_once else 1)
    return _in_one_call(
        [Window(Kind.LINES, sides[part], fill, skips_nan, lines[part]) for part in passes],
        skips_nan,
    )


def box(kind: Kind, sides: Sequence[Side], fill: float, skips_nan: bool) -> Filter:
    """A mean, a minimum or a maximum."""
    passes = [Window(kind, sides[part], fill, skips_nan) for part in groups(sides)]
    return _in_one_call(passes, skips_nan and kind == Kind.BOX)


def squeezed(sides: Sequence[Side], window: Array) -> tuple[list[Side], Array]:
    """Without the axes along which it has one element, unless that leaves none."""
    kept = [side for side in sides if side.size > 1] or list(sides[:1])
    return kept, window.reshape([side.size for side in kept])


def dense(kind: Kind, sides: Sequence[Side], window: Array, fill: float, skips_nan: bool) -> Filter:
    """Weights, or the minimum or maximum under a footprint."""
    sides, window = squeezed(sides, window)
    if not sides:
        if kind == Kind.WEIGHTS:
            raise NotImplementedError("weights with no axes are not served")
        return Identity()
    if len(sides) <= MAX_AXES:
        return Window(kind, sides, fill, skips_nan, [window])
    is_sum = kind == Kind.WEIGHTS
    if is_sum and skips_nan:
        raise NotImplementedError("a sum that skips NaN is served along up to three axes")
    # Each layer of the window filters the image, which is then moved along the first axis.
    layers = []
    for index, layer in enumerate(window):
        if layer.any() or (is_sum and not window.any()):
            step = np.arange(len(window)) == index
            moved = Window(kind, sides[:1], fill * layer.sum() if is_sum else fill, False, [step])
            layers.append(Chain([dense(kind, sides[1:], layer, fill, skips_nan), moved]))
    return Combined(
        "add" if is_sum else "min" if kind == Kind.MINIMUM else "max", layers, skips_nan
    )


def extreme(
    kind: Kind, sides: Sequence[Side], footprint: Array | None, fill: float, skips_nan: bool
) -> Filter:
    """The minimum or maximum under a footprint, or with none in the whole box."""
    if footprint is None:
        return box(kind, sides, fill, skips_nan)
    return dense(kind, sides, footprint, fill, skips_nan)
