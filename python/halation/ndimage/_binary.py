"""Binary morphology."""

import itertools
import operator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from .. import _types
from .._arrays import Array, Library
from .._operands import checked_axes, gather
from ._arguments import (
    ArgumentError,
    Axes,
    Frozen,
    Integers,
    frozen,
    mirrored_origins,
    thawed,
    window_sides,
)
from ._filters import MAX_AXES, Filter, Kind, Reach, Window
from ._run import checked_image_output, hashable, is_array
from ._windows import extreme, squeezed

# More iterations than this stop as soon as nothing changes, which on a GPU is a wait for each.
_MAX_BLIND_STEPS = 64


class Step(NamedTuple):
    kind: Kind
    once: Filter | None  # none for a structure with no element
    all_at_once: Filter | None


class Morphology(NamedTuple):
    kinds: tuple[Kind, ...]
    rank: int
    structure: Frozen | None
    iterations: int
    border_value: bool
    origin: Integers
    axes: Axes

    def reach(self) -> dict[int, Reach]:
        times = self.iterations * len(self.kinds)
        once = _steps(self)[0].once
        return {
            axis: Reach(times * (halo or 0) if times > 0 else None, wraps)
            for axis, (halo, wraps) in (once.reach if once else {}).items()
        }

    def run(
        self, library: Library, image: Array, mask: Array | None = None, out: Array | None = None
    ) -> Array:
        image = library.converted(image, "bool")
        mask = None if mask is None else library.converted(mask, "bool")
        steps = _steps(self)
        for step in steps:
            if mask is None and step.all_at_once:
                if step is steps[-1] and out is not None:
                    return step.all_at_once(library, image, library.type_of(out), out)
                image = step.all_at_once(library, image, "bool")
            else:
                image = self._repeated(library, step, image, mask)
        return image if out is None else library.converted(image, library.type_of(out), out)

    def _repeated(self, library: Library, step: Step, image: Array, mask: Array | None) -> Array:
        for _ in range(self.iterations) if self.iterations > 0 else itertools.count():
            if step.once:
                after = step.once(library, image, "bool")
            else:
                after = library.module.full_like(image, step.kind == Kind.MINIMUM)
            if mask is not None:
                after = library.module.where(mask, after, image)
            if not 0 < self.iterations <= _MAX_BLIND_STEPS and bool((after == image).all()):
                return after
            image = after
        return image


@lru_cache(64)
def _steps(given: Morphology) -> list[Step]:
    along = checked_axes(given.axes, given.rank)
    structure = (
        generate_binary_structure(len(along), 1)
        if given.structure is None
        else thawed(given.structure) != 0
    )
    fill = float(given.border_value)
    steps = []
    for kind in given.kinds:
        mask, origin = structure, given.origin
        if kind == Kind.MAXIMUM and mask.ndim == len(along):
            mask, origin = np.flip(mask), mirrored_origins(origin, mask.shape)
        sides = window_sides(given.rank, along, mask.shape, origin, "constant", "structure")
        sides, mask = squeezed(sides, mask)
        once = all_at_once = None
        if mask.any():
            once = extreme(kind, sides, None if mask.all() else mask, fill, False)
            if 0 < given.iterations <= _MAX_BLIND_STEPS and 0 < len(sides) <= MAX_AXES:
                all_at_once = Window(
                    kind, sides, fill, False, [] if mask.all() else [mask], steps=given.iterations
                )
        steps.append(Step(kind, once, all_at_once))
    return steps


def _binary(
    kinds: tuple[Kind, ...],
    input: Array,
    structure: Array | None,
    iterations: int,
    mask: Array | None,
    output: Any,
    border_value: int,
    origin: Integers,
    axes: Axes,
) -> Array:
    library, arrays = gather(input) if mask is None else gather(input, mask)
    image = arrays[0]
    if arrays[-1].shape != image.shape:
        raise ArgumentError(
            f"mask has shape {tuple(arrays[-1].shape)} and the input has {tuple(image.shape)}"
        )
    # As in SciPy, the result is bool whatever dtype is asked for.
    out = checked_image_output(library, output, image) if is_array(output) else None
    if library.type_of(image) in _types.COMPLEX or (
        out is not None and library.type_of(out) in _types.COMPLEX
    ):
        raise TypeError("complex numbers are neither true nor false here")
    morphology = Morphology(
        kinds,
        image.ndim,
        None if structure is None else frozen(structure),
        operator.index(iterations),
        bool(border_value),
        hashable(origin),
        hashable(axes),
    )
    if library.is_lazy:
        from .._dask.filters import lazy_filter

        return lazy_filter(partial(Morphology.run, morphology), arrays, morphology.reach(), "bool")
    result = library.call(
        image, morphology.run, library, image, None if mask is None else arrays[1], out
    )
    if out is None:
        return library.finish(result)
    library.assign(output, result)
    return output


def generate_binary_structure(rank: int, connectivity: int) -> Array:
    """The 3 x 3 x ... neighbours that differ from the centre along up to `connectivity` axes."""
    steps = np.abs(np.indices([3] * max(rank, 0)) - 1).sum(axis=0)
    return np.asarray(steps <= max(connectivity, 1))


def binary_erosion(
    input: Array,
    structure: Array | None = None,
    iterations: int = 1,
    mask: Array | None = None,
    output: Any = None,
    border_value: int = 0,
    origin: Integers = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """True where all is nonzero under the `structure`, which is by default a cross.

    It repeats `iterations` times, or for 0 until nothing changes. Only elements where `mask` is
    true may change. `brute_force` has no effect.
    """
    kinds = (Kind.MINIMUM,)
    return _binary(kinds, input, structure, iterations, mask, output, border_value, origin, axes)


def binary_dilation(
    input: Array,
    structure: Array | None = None,
    iterations: int = 1,
    mask: Array | None = None,
    output: Any = None,
    border_value: int = 0,
    origin: Integers = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """True where any is nonzero under the mirrored `structure`. The rest is as `binary_erosion`."""
    kinds = (Kind.MAXIMUM,)
    return _binary(kinds, input, structure, iterations, mask, output, border_value, origin, axes)


def binary_opening(
    input: Array,
    structure: Array | None = None,
    iterations: int = 1,
    output: Any = None,
    origin: Integers = 0,
    mask: Array | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """`binary_erosion`, and then `binary_dilation`."""
    kinds = (Kind.MINIMUM, Kind.MAXIMUM)
    return _binary(kinds, input, structure, iterations, mask, output, border_value, origin, axes)


def binary_closing(
    input: Array,
    structure: Array | None = None,
    iterations: int = 1,
    output: Any = None,
    origin: Integers = 0,
    mask: Array | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """`binary_dilation`, and then `binary_erosion`."""
    kinds = (Kind.MAXIMUM, Kind.MINIMUM)
    return _binary(kinds, input, structure, iterations, mask, output, border_value, origin, axes)
