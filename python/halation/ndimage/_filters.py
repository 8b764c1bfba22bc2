"""A filter is one call of the library, or several that are chained or combined."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from .. import _native, _types
from .._arrays import Array, Library
from .._reduce import Reduction

# The library filters so many axes at once.
MAX_AXES = 3


class Kind(IntEnum):
    """halation_filter_kind, and the two ways to give weights."""

    LINES = -1
    WEIGHTS = 0
    BOX = 3
    LAPLACE = 8
    MEDIAN = 10
    MINIMUM = 11
    MAXIMUM = 12
    RANK = 13
    PERCENTILE = 14
    OPEN = 15
    CLOSE = 16
    WHITE_TOPHAT = 17
    BLACK_TOPHAT = 18


class Border(IntEnum):
    """halation_border."""

    EDGE = 0
    CONSTANT = 1
    SYMMETRIC = 2
    REFLECT101 = 3
    WRAP = 4


class Side(NamedTuple):
    """A window along one axis."""

    axis: int
    size: int
    anchor: int  # the element that lies over the output
    border: Border

    def mirrored(self) -> "Side":
        return self._replace(anchor=self.size - 1 - self.anchor)


class Reach(NamedTuple):
    """How far a filter reads along an axis, for Dask."""

    halo: int | None  # None where there is no bound
    wraps: frozenset[bool]  # whether each of its borders does


def _joined(parts: Iterable["Filter"], join: Callable[[int, int], int]) -> dict[int, Reach]:
    reach: dict[int, Reach] = {}
    for part in parts:
        for axis, (halo, wraps) in part.reach.items():
            known = reach.get(axis, Reach(0, frozenset()))
            bound = None if halo is None or known.halo is None else join(halo, known.halo)
            reach[axis] = Reach(bound, wraps | known.wraps)
    return reach


class Filter(ABC):
    reach: dict[int, Reach]
    # Whether it gives only values of its input, so that what lies between steps keeps their type.
    selects = False
    has_constant_border = False

    def made_of(self, parts: Sequence["Filter"], join: Callable[[int, int], int]) -> None:
        self.parts = parts
        self.reach = _joined(parts, join)
        self.has_constant_border = any(part.has_constant_border for part in parts)

    def working_type(self, source: str, target: str) -> str:
        if self.selects:
            return source
        if target in _types.COMPLEX:
            return target
        narrow = ("bool", "uint8", "int8", "uint16", "int16", "float16", "bfloat16", "float32")
        return "float32" if source in narrow and target in narrow else "float64"

    @abstractmethod
    def __call__(
        self, library: Library, image: Array, target: str, out: Array | None = None
    ) -> Array:
        """The result, of the type `target`: in `out`, or a new array."""


class Identity(Filter):
    selects = True

    def __init__(self) -> None:
        self.reach = {}

    def __call__(
        self, library: Library, image: Array, target: str, out: Array | None = None
    ) -> Array:
        return library.converted(
            image, target, library.empty_like(image, target) if out is None else out
        )


class Window(Filter):
    def __init__(
        self,
        kind: Kind,
        sides: Sequence[Side],
        fill: float,
        skips_nan: bool,
        arrays: Sequence[Array] = (),
        rank: float = 0,
        steps: int = 1,
    ) -> None:
        """`arrays` has the weights, a line of them for each side, or a footprint."""
        axes, sizes, anchors, borders = zip(*sides, strict=True)
        if max(sizes) > 1 << 24:
            raise MemoryError(f"a window's side of {max(sizes)} is past the limit, 2**24")
        values: list[object] = [np.array(array, np.float64) for array in arrays]
        self.stencil = _native.Stencil(
            kind,
            axes,
            borders,
            anchors,
            () if values else sizes,
            values,
            fill,
            rank,
            skips_nan,
            steps,
        )
        self.selects = Kind.MEDIAN <= kind <= Kind.CLOSE
        self.has_constant_border = Border.CONSTANT in borders
        self.reach = {
            axis: Reach(
                steps * (2 if kind >= Kind.OPEN else 1) * max(anchor, size - 1 - anchor),
                frozenset([border == Border.WRAP]),
            )
            for axis, size, anchor, border in sides
        }

    def __call__(
        self, library: Library, image: Array, target: str, out: Array | None = None
    ) -> Array:
        if out is None:
            out = library.empty_like(image, target)
        self.stencil.run(library.export(image), library.export(out), library.where(image))
        return out


class Chain(Filter):
    def __init__(self, parts: Sequence[Filter]) -> None:
        self.made_of(parts, operator.add)
        self.selects = all(part.selects for part in parts)

    def __call__(
        self, library: Library, image: Array, target: str, out: Array | None = None
    ) -> Array:
        between = self.working_type(library.type_of(image), target)
        for part in self.parts[:-1]:
            image = part(library, image, between)
        return self.parts[-1](library, image, target, out)


def chain(parts: Sequence[Filter]) -> Filter:
    return Chain(parts) if len(parts) > 1 else parts[0] if parts else Identity()


class Combined(Filter):
    """`how` is add, subtract, magnitude, min or max."""

    def __init__(self, how: str, parts: Sequence[Filter], skips_nan: bool = False) -> None:
        self.made_of(parts, max)
        self.how, self.skips_nan = how, skips_nan
        self.selects = how in ("min", "max")

    def __call__(
        self, library: Library, image: Array, target: str, out: Array | None = None
    ) -> Array:
        between = self.working_type(library.type_of(image), target)
        results = (part(library, image, between) for part in self.parts)
        with np.errstate(all="ignore"):
            if self.selects:
                # PyTorch has no such function for most unsigned types.
                pick = Reduction(self.how, (0,), False, between, self.skips_nan, 0)
                total = reduce(
                    lambda a, b: pick.run(library, library.module.stack([a, b])), results
                )
            elif self.how == "magnitude":
                total = library.module.sqrt(reduce(operator.add, (each * each for each in results)))
            else:
                total = reduce(getattr(library.module, self.how), results)
        return library.converted(library.adopt(total), target, out)


class Widened(Filter):
    """For a constant border whose value the input's type does not hold."""

    def __init__(self, inner: Filter) -> None:
        self.made_of([inner], max)

    def __call__(
        self, library: Library, image: Array, target: str, out: Array | None = None
    ) -> Array:
        return self.parts[0](library, library.converted(image, "float64"), target, out)


class Truth(Filter):
    """To the library a bool is a byte, which a sum would take past 1."""

    def __init__(self, inner: Filter) -> None:
        self.made_of([inner], max)

    def __call__(
        self, library: Library, image: Array, target: str, out: Array | None = None
    ) -> Array:
        return library.converted(self.parts[0](library, image, "uint8"), target, out)


class Complex(Filter):
    """Each argument has the filters of the weights' real and any imaginary part."""

    def __init__(self, of_real: Sequence[Filter], of_imaginary: Sequence[Filter]) -> None:
        self.made_of([*of_real, *of_imaginary], max)
        self.filters = of_real, of_imaginary

    def __call__(
        self, library: Library, image: Array, target: str, out: Array | None = None
    ) -> Array:
        part_type = "float32" if target == "complex64" else "float64"
        images = [image.real, image.imag] if library.type_of(image) in _types.COMPLEX else [image]
        terms: tuple[list[Any], list[Any]] = ([], [])
        for side, (values, filters) in enumerate(zip(images, self.filters, strict=False)):
            for weights_side, part in enumerate(filters):
                term = part(library, library.adopt(values), part_type)
                terms[side ^ weights_side].append(-term if side & weights_side else term)
        with np.errstate(all="ignore"):
            real, imaginary = (library.adopt(reduce(operator.add, each)) for each in terms)
        return library.converted(library.complex(real, imaginary), target, out)


def of_complex(of_real: Sequence[Filter], of_imaginary: Sequence[Filter]) -> Filter:
    first = of_real[0]
    if isinstance(first, Combined) and first.how == "magnitude":
        # It is not linear, but each derivative is.
        pairs = zip(first.parts, of_imaginary[0].parts, strict=True)
        return Combined(first.how, [Complex([real], [imaginary]) for real, imaginary in pairs])
    return Complex(of_real, of_imaginary)
