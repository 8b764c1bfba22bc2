"""What every function does: plans its filter, or finds it planned, and applies it."""

import warnings
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from .. import _threads, _types
from .._arrays import Array, Library
from .._libraries import library_of, on_host
from .._operands import checked_output
from ._arguments import ArgumentError
from ._filters import Filter, Truth, Widened, Window, of_complex

# It takes the input's rank, cval, whether to skip NaN, and the function's other arguments.
# Complex weights give the filters of their two parts.
Planner = Callable[..., Filter | tuple[Filter, Filter]]


_PLANS_KEPT = 64
# For a NumPy array and no output, where a plan is one call. On a small array, the steps that this
# leaves out take as long as the filter.
_shortcuts: dict[tuple[Any, ...], Callable[[Array, Array, int], None]] = {}


@lru_cache(_PLANS_KEPT)
def _planned(
    planner: Planner,
    rank: int,
    source: str,
    wanted: str | None,
    cval: Any,
    nan: str,
    *arguments: Any,
) -> tuple[Filter, str]:
    def parts(fill: float) -> list[Filter]:
        made = planner(rank, fill, _types.skips_nan(nan), *arguments)
        found = list(made) if isinstance(made, tuple) else [made]
        return [
            Widened(f) if f.has_constant_border and not _types.holds(source, fill) else f
            for f in found
        ]

    fill = complex(cval)
    if fill.imag and source not in _types.COMPLEX:
        raise ValueError("cval is complex, and the input is real")
    first, *more = parts(fill.real)
    if more or source in _types.COMPLEX:
        target = _types.promoted(wanted or source, "complex64")
        return of_complex(
            [first, *more], parts(fill.imag) if source in _types.COMPLEX else []
        ), target
    if wanted in _types.COMPLEX:
        raise TypeError("the output is complex, and neither the input nor the weights are")
    target = wanted or source
    if target == "bool" and not (first.selects and source == "bool"):
        return Truth(first), target
    return first, target


def hashable(value: Any) -> Any:
    if value is None or type(value) is int:
        return value
    if isinstance(value, list | tuple):
        return tuple(map(hashable, value))
    return hashable(on_host(value).tolist()) if is_array(value) else value


def is_array(output: Any) -> bool:
    return hasattr(output, "shape") and not isinstance(output, type | np.dtype)


def checked_image_output(library: Library, output: Array, image: Array) -> Array:
    if tuple(output.shape) != tuple(image.shape):
        raise ArgumentError(
            f"the output has shape {tuple(output.shape)} and the input has {tuple(image.shape)}"
        )
    return checked_output(library, output, image.shape, [image])


def _filter_chunk(key: tuple[Any, ...], library: Library, block: Array) -> Array:
    plan, target = _planned(*key)
    return plan(library, block, target)


def run(
    input: Any, output: Any, planner: Planner, *arguments: Any, real_only: bool = False
) -> Array:
    """`arguments` starts with cval and nan."""
    is_plain = output is None and type(input) is np.ndarray and input.flags.aligned
    if is_plain:
        try:
            shortcut = _shortcuts.get((planner, input.dtype, input.ndim, arguments))
        except TypeError:
            shortcut = None
        if shortcut:
            result = np.empty_like(input)
            shortcut(input, result, _threads.limit.get())
            return result
    library = library_of(input)
    image = library.adopt(input)
    source = library.type_of(image)
    if real_only and source in _types.COMPLEX:
        raise TypeError("complex numbers have no order, which this filter needs")
    out = wanted = None
    if output is not None:
        out = checked_image_output(library, output, image) if is_array(output) else None
        wanted = _types.name_of(output) if out is None else library.type_of(out)
    try:
        plan, target = _planned(planner, image.ndim, source, wanted, *arguments)
    except TypeError:
        # A list or an array among them is no key. Any other cause comes again.
        arguments = hashable(arguments)
        plan, target = _planned(planner, image.ndim, source, wanted, *arguments)
    if is_plain and type(plan) is Window and source != "bool" and library.export(image) is input:
        if len(_shortcuts) >= _PLANS_KEPT:
            _shortcuts.clear()
        _shortcuts[planner, image.dtype, image.ndim, arguments] = plan.stencil.run
    if wanted and wanted != target:
        if out is not None:
            raise ArgumentError("the result is complex, so the output must have a complex dtype")
        warnings.warn("promoting specified output dtype to complex", UserWarning, stacklevel=3)
    if library.is_lazy:
        from .._dask.filters import lazy_filter

        key = (planner, image.ndim, source, wanted, *arguments)
        return lazy_filter(partial(_filter_chunk, key), [image], plan.reach, target)
    result = library.call(image, plan, library, image, target, out)
    if out is None:
        return library.finish(result)
    library.assign(output, result)
    return output
